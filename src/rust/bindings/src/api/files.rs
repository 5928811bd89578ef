//! The versioned, checksummed wrapping of a saved pipeline.

use extendr_api::prelude::*;
use leakguard_core::payload::{Payload, checked_body};

use crate::guard::guard;
use crate::raw;
use crate::to_r::to_r;

#[extendr]
fn rs_pack_bytes(control: Robj, bytes: Robj) -> Robj {
    guard(control, |_| to_r(&Payload::wrap(raw::bytes(&bytes)?)))
}

#[extendr]
fn rs_unpack_bytes(control: Robj, bytes: Robj) -> Robj {
    guard(control, |_| Ok(Raw::from_bytes(checked_body(raw::bytes(&bytes)?)?).into()))
}

extendr_module! {
    mod files;
    fn rs_pack_bytes;
    fn rs_unpack_bytes;
}
