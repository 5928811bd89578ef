//! Recognising rows, for the seal and its ledger.

use extendr_api::prelude::*;
use leakguard_core::Result;
use leakguard_core::payload::{Payload, unpack};
use leakguard_core::seal::{
    Fingerprint, OpenedRows, Record, Rows, Sealed, Table, hash_text, look_key,
};
use serde::Serialize;

use crate::columns::{self, field};
use crate::from_r::from_r;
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

/// From `list(frame =, names =, group =, time =)`, already taken apart.
struct Parts([Robj; 4]);

impl Parts {
    fn new(list: &Robj) -> Self {
        Self(["frame", "names", "group", "time"].map(|name| field(list, name)))
    }

    fn rows(&self) -> Result<Rows<'_>> {
        let [frame, names, group, time] = &self.0;
        let optional = |column| (!Robj::is_null(column)).then(|| columns::column(column));
        let frame = columns::unchecked_frame(frame)?;
        let mut names = name_hashes(names);
        names.extend(names.len() as u64 + 1..=frame.n_rows as u64);
        let (group, time) = (optional(group).transpose()?, optional(time).transpose()?);
        Ok(Rows { frame, names, group, time })
    }
}

#[derive(Serialize)]
struct Recorded {
    record: Payload,
    hashes: Option<Payload>,
}

#[extendr]
fn rs_training_record(control: Robj, rows: Robj) -> Robj {
    guard(control, |call| {
        let parts = Parts::new(&rows);
        let rows = parts.rows()?;
        call.run(|_| {
            let (record, all) = Record::new(&rows);
            let bytes = |all: Vec<u64>| {
                all.into_iter().map(u64::to_le_bytes).collect::<Vec<_>>().into_flattened()
            };
            Ok(Recorded { record: Payload::pack(&record)?, hashes: all.map(bytes).map(Payload) })
        })
    })
}

#[extendr]
fn rs_seal_breach(control: Robj, training: Robj, ours: Robj, withheld: Robj, n_test: Robj) -> Robj {
    guard(control, |call| {
        let record: Record = unpack(raw::bytes(&field(&training, "record"))?)?;
        let flag = |name| from_r(&field(&training, name));
        let record = record.keeping(flag("same_group")?, flag("same_time")?);
        let word = |bytes: &[u8]| u64::from_le_bytes(std::array::from_fn(|index| bytes[index]));
        let all: Option<Vec<u64>> = (raw::bytes(&field(&training, "hashes")).ok())
            .map(|bytes| bytes.chunks_exact(8).map(word).collect());
        let (ours, withheld) = (Parts::new(&ours), Parts::new(&withheld));
        let (development, withheld) = (ours.rows()?, withheld.rows()?);
        let sealed = Sealed { development, withheld, n_test: from_r(&n_test)? };
        call.run(|_| Ok(sealed.breach(&record, all.as_deref())))
    })
}

#[extendr]
fn rs_table_fingerprint(control: Robj, frame: Robj) -> Robj {
    guard(control, |call| {
        let frame = columns::frame(&frame)?;
        call.run(|_| Payload::pack(&Fingerprint::new(&frame)))
    })
}

#[extendr]
fn rs_look_key(control: Robj, frame: Robj) -> Robj {
    guard(control, |call| {
        let frame = columns::frame(&frame)?;
        call.run(|_| Ok(look_key(&frame)))
    })
}

#[derive(Serialize)]
struct Compared {
    rows: Payload,
    overlaps: Vec<bool>,
}

#[extendr]
fn rs_compare_openings(control: Robj, table: Robj, earlier: Robj) -> Robj {
    guard(control, |call| {
        let fingerprint = unpack(raw::bytes(&field(&table, "fingerprint"))?)?;
        let positions = from_r(&field(&table, "positions"))?;
        let (test, development) = (field(&table, "test"), field(&table, "development"));
        let (test, development) = (columns::frame(&test)?, columns::frame(&development)?);
        let earlier = earlier.as_list().unwrap_or_default();
        let earlier: Vec<OpenedRows> =
            earlier.values().map(|rows| unpack(raw::bytes(&rows)?)).collect::<Result<_>>()?;
        call.run(|context| {
            let table = Table::new(fingerprint, positions, test, development);
            let overlaps = earlier.iter().map(|rows| context.check().and(table.overlaps(rows)));
            let overlaps = overlaps.collect::<Result<_>>()?;
            Ok(Compared { rows: Payload::pack(&table.opened_rows())?, overlaps })
        })
    })
}

extendr_module! {
    mod seal;
    fn rs_training_record;
    fn rs_seal_breach;
    fn rs_table_fingerprint;
    fn rs_look_key;
    fn rs_compare_openings;
}
