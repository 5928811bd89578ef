//! Recognising rows, for the seal and its ledger.

use extendr_api::prelude::*;
use leakguard_core::Result;
use leakguard_core::payload::Payload;
use leakguard_core::seal::{Record, Rows, hash_text};
use serde::Serialize;

use crate::columns;
use crate::guard::guard;
use crate::raw::{self, Atomic};

/// Row names that are numbers hash alike, whether R holds them as integers or as text. The suffix
/// that R gives a repeated row, as in `7.1`, is ignored.
fn name_hashes(names: &Robj) -> Vec<u64> {
    let of_text = |text: &str| {
        let stem = text.split_once('.').map_or(text, |(stem, _)| stem);
        stem.parse().unwrap_or_else(|_| hash_text(text.as_bytes()))
    };
    match raw::atomic(names) {
        Some(Atomic::Integers(numbers)) => numbers.iter().map(|&number| number as u64).collect(),
        Some(Atomic::Strings(texts)) => {
            texts.iter().map(|text| raw::text(text).map_or(0, of_text)).collect()
        }
        _ => Vec::new(),
    }
}

fn rows<'a>(frame: &'a Robj, names: &Robj, group: &'a Robj, time: &'a Robj) -> Result<Rows<'a>> {
    let optional = |column: &'a Robj| (!column.is_null()).then(|| columns::column(column));
    let frame = columns::frame(frame)?;
    let mut names = name_hashes(names);
    names.extend(names.len() as u64 + 1..=frame.n_rows as u64);
    Ok(Rows {
        frame,
        names,
        group: optional(group).transpose()?,
        time: optional(time).transpose()?,
    })
}

#[derive(Serialize)]
struct Recorded {
    record: Payload,
    hashes: Option<Payload>,
}

#[extendr]
fn rs_training_record(control: Robj, frame: Robj, names: Robj, group: Robj, time: Robj) -> Robj {
    guard(control, |call| {
        let rows = rows(&frame, &names, &group, &time)?;
        call.run(|_| {
            let (record, all) = Record::new(&rows);
            let bytes =
                |all: Vec<u64>| Payload(all.into_iter().flat_map(u64::to_le_bytes).collect());
            Ok(Recorded { record: Payload::pack(&record)?, hashes: all.map(bytes) })
        })
    })
}

extendr_module! {
    mod seal;
    fn rs_training_record;
}
