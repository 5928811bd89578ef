//! The versioned, checksummed wrapping of a saved pipeline.

use extendr_api::prelude::*;
use leakguard_core::payload::{Payload, unpack};

use crate::from_r::from_r;
use crate::guard::guard;
use crate::raw;
use crate::to_r::to_r;

#[extendr]
fn rs_pack_bytes(control: Robj, bytes: Robj) -> Robj {
    guard(control, |_| to_r(&Payload::pack(&from_r::<Payload>(&bytes)?)?))
}

#[extendr]
fn rs_unpack_bytes(control: Robj, bytes: Robj) -> Robj {
    guard(control, |_| to_r(&unpack::<Payload>(raw::bytes(&bytes)?)?))
}

extendr_module! {
    mod files;
    fn rs_pack_bytes;
    fn rs_unpack_bytes;
}
