//! Borrows the columns that R's `read_column()` and `read_frame()` prepare.

use std::borrow::Cow;

use extendr_api::prelude::*;
use leakguard_core::frame::{Column, Frame, MISSING, Values};
use leakguard_core::split::{Dataset, Structure};
use leakguard_core::target::Target;
use leakguard_core::{Result, fail};

use crate::from_r::from_r;
use crate::raw::{self, Atomic};

/// A list's element of that name, or `NULL`.
pub fn field(list: &Robj, name: &str) -> Robj {
    let found = list.as_list().and_then(|list| list.iter().find(|(key, _)| *key == name));
    found.map_or_else(Robj::default, |(_, value)| value)
}

/// Lets a part of `owner` be borrowed for as long as `owner` is.
pub fn within<'a>(_owner: &'a Robj, part: &Robj) -> Option<Atomic<'a>> {
    // SAFETY: `owner` keeps its parts alive, and R neither moves nor changes them during a call.
    unsafe { std::mem::transmute::<Option<Atomic<'_>>, Option<Atomic<'a>>>(raw::atomic(part)) }
}

pub fn column(prepared: &Robj) -> Result<Column<'_>> {
    column_within(prepared, prepared)
}

pub fn column_within<'a>(owner: &'a Robj, prepared: &Robj) -> Result<Column<'a>> {
    let name: String = from_r(&field(prepared, "name"))?;
    let meaning = from_r(&field(prepared, "meaning"))?;
    let labels = field(prepared, "labels");
    match within(owner, &field(prepared, "values")) {
        Some(Atomic::Integers(codes)) if !labels.is_null() => {
            let from_one = |&code: &i32| match code {
                raw::NA_INTEGER => MISSING,
                // A code below one ends up past every label, and is refused there.
                _ => (code as u32).wrapping_sub(1).min(MISSING - 1),
            };
            let codes: Vec<u32> = codes.iter().map(from_one).collect();
            Column::categorical(&name, meaning, codes, from_r::<Vec<String>>(&labels)?)
        }
        Some(Atomic::Doubles(values)) => Column::numeric(&name, meaning, Cow::Borrowed(values)),
        Some(Atomic::Integers(values) | Atomic::Logicals(values)) => {
            let values: Vec<f64> = values.iter().copied().map(raw::widen).collect();
            Column::numeric(&name, meaning, values)
        }
        _ => fail!(BadInput, "Column `{name}` holds neither numbers nor categories."),
    }
}

pub fn frame(prepared: &Robj) -> Result<Frame<'_>> {
    frame_within(prepared, prepared)
}

pub fn frame_within<'a>(owner: &'a Robj, prepared: &Robj) -> Result<Frame<'a>> {
    let columns = field(prepared, "columns").as_list().unwrap_or_default();
    let columns = columns.values().map(|column| column_within(owner, &column));
    Frame::new(from_r(&field(prepared, "n_rows"))?, columns.collect::<Result<_>>()?)
}

/// For rows that are only compared, where an infinite value is as good as any other. It saves a
/// pass over the numbers.
pub fn unchecked_frame(prepared: &Robj) -> Result<Frame<'_>> {
    let read = |column: Robj| match within(prepared, &field(&column, "values")) {
        Some(Atomic::Doubles(values)) => Ok(Column {
            name: from_r(&field(&column, "name"))?,
            meaning: from_r(&field(&column, "meaning"))?,
            values: Values::Numbers(values.into()),
            has_missing: true,
        }),
        _ => column_within(prepared, &column),
    };
    let columns = field(prepared, "columns").as_list().unwrap_or_default();
    Frame::new(
        from_r(&field(prepared, "n_rows"))?,
        columns.values().map(read).collect::<Result<_>>()?,
    )
}

pub fn target(prepared: &Robj) -> Result<Target<'_>> {
    column(prepared).map(Target::from)
}

/// From R's `read_structure()`. The long vectors are copied whole, which serde cannot do.
pub fn structure(prepared: &Robj) -> Result<Structure> {
    let (groups, times) = (field(prepared, "groups"), field(prepared, "times"));
    Ok(Structure {
        groups: match raw::atomic(&groups) {
            Some(Atomic::Integers(codes)) => Some(codes.iter().map(|&code| code as u32).collect()),
            _ => from_r(&groups)?,
        },
        times: raw::doubles(&times).map_or_else(|_| from_r(&times), |all| Ok(Some(all.into())))?,
        gap: from_r::<Option<f64>>(&field(prepared, "gap"))?.unwrap_or(0.0),
        known_groups: from_r(&field(prepared, "known_groups")).unwrap_or(false),
    })
}

/// From `list(predictors = <frame>, target = <column>, structure = <list>)`.
pub fn dataset(prepared: &Robj) -> Result<Dataset<'_>> {
    Ok(Dataset {
        predictors: frame_within(prepared, &field(prepared, "predictors"))?,
        target: column_within(prepared, &field(prepared, "target"))?.into(),
        structure: structure(&field(prepared, "structure"))?,
    })
}
