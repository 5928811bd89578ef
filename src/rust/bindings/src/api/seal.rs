//! Recognising rows, for the seal, its ledger and the app.

use leakguard_core::Result;
use leakguard_core::data::frame::Frame;
use leakguard_core::data::identity::hash::{digest, name_key};
use leakguard_core::data::identity::{Table, match_rows};
use leakguard_core::seal::{DeclaredTable, Look, SealedTable, TrainingRecord, kept_looks};
use leakguard_core::store::format1::seal as format1;
use leakguard_core::store::payload::{OPENING, TRAINING_RECORD};

use crate::entry::{UncheckedFrame, optional, part};
use crate::raw::{self, Atomic, View, field, items};
use crate::value::{Value, one_based};

/// From R's `declared_table()`.
fn declared_table(prepared: View<'_>) -> Result<DeclaredTable<'_>> {
    let UncheckedFrame(frame) = part(prepared, "frame")?;
    let names = match raw::atomic(field(prepared, "names")) {
        Some(Atomic::Integers(numbers)) => numbers.iter().map(|&number| number as u32).collect(),
        Some(Atomic::Strings(texts)) => {
            texts.iter().map(|text| raw::text(text).map_or(0, name_key)).collect()
        }
        _ => (1..=frame.n_rows as u32).collect(),
    };
    let (group, time) = (optional(prepared, "group")?, optional(prepared, "time")?);
    Ok(DeclaredTable { table: Table { frame, has_target: true }, names, group, time })
}

/// From R's `sealed_table()`.
fn sealed_table(prepared: View<'_>) -> Result<SealedTable<'_>> {
    let rows = |name| part::<_, Vec<usize>>(prepared, name);
    Ok(SealedTable::new(declared_table(prepared)?, &rows("test")?, &rows("withheld")?))
}

borrowed_arguments! {
    DeclaredTable<'a> => declared_table,
    SealedTable<'a> => sealed_table,
}

/// A ledger keeps the `reason` for a look, and the record only whether it was `explained`.
fn read_look(entry: View) -> Result<Look> {
    let bytes = raw::bytes(field(entry, "rows"))?;
    let opening = match OPENING.open(bytes)? {
        (1, body) => format1::opening(body),
        _ => Some(OPENING.unpack(bytes)?),
    };
    let opening = opening.filter(|it| it.rows.is_sound()).ok_or_else(|| OPENING.damaged())?;
    let has_reason = !field(entry, "reason").is_null() || part(entry, "explained") == Ok(true);
    Ok(Look { opening, key: part(entry, "look")?, has_reason })
}

entry_points!(
    mod seal;

    fn rs_training_record(call: &Call, rows: DeclaredTable) {
        let record = call.compute(|_| TRAINING_RECORD.pack(&TrainingRecord::new(&rows)))?;
        Ok(Value::Bytes(record.0))
    }

    fn rs_seal_breach(call: &Call, training: View, table: SealedTable) {
        let bytes = raw::bytes(field(training, "record"))?;
        let outline = raw::bytes(field(training, "outline")).unwrap_or_default();
        let same_group: bool = part(training, "same_group")?;
        let same_time: bool = part(training, "same_time")?;
        call.run(|_| {
            let outline = TRAINING_RECORD.open(outline).unwrap_or_default().1;
            let record = match TRAINING_RECORD.open(bytes)? {
                (1, body) => format1::training_record(body, outline, &table),
                _ => Some(TRAINING_RECORD.unpack(bytes)?),
            };
            let record = record.filter(|record| record.rows.is_sound());
            let mut record = record.ok_or_else(|| TRAINING_RECORD.damaged())?;
            // A group or time that was read from another column says nothing of the seal's.
            record.groups.take_if(|_| !same_group);
            record.latest.take_if(|_| !same_time);
            Ok(table.breach(&record))
        })
    }

    /// A ledger may name a look by a digest of either format. Today's comes first.
    fn rs_look_keys(call: &Call, frame: Frame) {
        let (columns, digests) = (Vec::from_iter(&frame.columns), [digest, format1::digest]);
        call.run(|_| Ok(digests.map(|it| format!("{:016x}", it(frame.n_rows, &columns))).to_vec()))
    }

    fn rs_look_history(call: &Call, table: SealedTable, all: View, keys: Vec<_>, sampled: bool) {
        let earlier: Vec<Look> = items(all).map(read_look).collect::<Result<_>>()?;
        call.run(|context| table.history(&earlier, &keys, sampled, context))
    }

    fn rs_kept_looks(_: &Call, ages: &[f64]) {
        Ok(one_based(&kept_looks(ages)))
    }

    fn rs_match_rows(call: &Call, new: UncheckedFrame, old: UncheckedFrame) {
        let [new, old] = [new.0, old.0].map(|frame| Table { frame, has_target: false });
        let rows = call.compute(|_| Ok(match_rows(&new, &old)))?;
        let number = |row: Option<u32>| row.map_or(raw::NA_INTEGER, |row| row as i32 + 1);
        Ok(Value::Integers(rows.into_iter().map(number).collect()))
    }
);
