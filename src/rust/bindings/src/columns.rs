//! Borrows the columns that R's `read_column()` and `read_frame()` prepare.

use std::borrow::Cow;

use leakguard_core::data::frame::{Column, Frame, MISSING, Values};
use leakguard_core::data::target::Target;
use leakguard_core::split::{Buffer, Dataset, Structure};
use leakguard_core::{Result, fail};

use crate::from_r::from_r;
use crate::raw::{self, Atomic, View, field, items};

pub fn column<'a>(prepared: impl Into<View<'a>>) -> Result<Column<'a>> {
    let prepared = prepared.into();
    let name: &str = from_r(field(prepared, "name"))?;
    let column_type = from_r(field(prepared, "meaning"))?;
    let labels = field(prepared, "labels");
    match raw::atomic(field(prepared, "values")) {
        Some(Atomic::Integers(codes)) if !labels.is_null() => {
            let from_one = |&code: &i32| match code {
                raw::NA_INTEGER => MISSING,
                // A code below one ends up past every label, and is refused there.
                _ => (code as u32).wrapping_sub(1).min(MISSING - 1),
            };
            let codes: Vec<u32> = codes.iter().map(from_one).collect();
            Column::categorical(name, column_type, codes, from_r::<Vec<String>>(labels)?)
        }
        Some(Atomic::Doubles(values)) => Column::numeric(name, column_type, Cow::Borrowed(values)),
        Some(Atomic::Integers(values) | Atomic::Logicals(values)) => {
            let values: Vec<f64> = values.iter().copied().map(raw::widen).collect();
            Column::numeric(name, column_type, values)
        }
        _ => fail!(BadInput, "Column `{name}` holds neither numbers nor categories."),
    }
}

pub fn frame<'a>(prepared: impl Into<View<'a>>) -> Result<Frame<'a>> {
    read_frame(prepared.into(), column)
}

/// For rows that are only compared, where an infinite value is as good as any other. It saves a
/// pass over the numbers.
pub fn unchecked_frame<'a>(prepared: impl Into<View<'a>>) -> Result<Frame<'a>> {
    read_frame(prepared.into(), |prepared| match raw::atomic(field(prepared, "values")) {
        Some(Atomic::Doubles(values)) => Ok(Column {
            name: from_r(field(prepared, "name"))?,
            column_type: from_r(field(prepared, "meaning"))?,
            values: Values::Numbers(values.into()),
            has_missing: true,
        }),
        _ => column(prepared),
    })
}

fn read_frame<'a>(
    prepared: View<'a>,
    read: impl Fn(View<'a>) -> Result<Column<'a>>,
) -> Result<Frame<'a>> {
    let n_rows: usize = from_r(field(prepared, "n_rows"))?;
    let columns = items(field(prepared, "columns"));
    Frame::new(n_rows, columns.map(read).collect::<Result<_>>()?)
}

pub fn target<'a>(prepared: impl Into<View<'a>>) -> Result<Target<'a>> {
    column(prepared).map(Target::from)
}

/// From R's `read_structure()`. The long vectors are copied whole, which serde cannot do.
pub fn structure<'a>(prepared: impl Into<View<'a>>) -> Result<Structure> {
    let prepared = prepared.into();
    let codes = |name| match raw::atomic(field(prepared, name)) {
        Some(Atomic::Integers(codes)) => Ok(Some(codes.iter().map(|&code| code as u32).collect())),
        _ => from_r(field(prepared, name)),
    };
    let numbers = |values: View| raw::doubles(values).map(Vec::from);
    let times = |name| field(prepared, name).unless_null().map(numbers).transpose();
    let buffer = |buffer: View| -> Result<Buffer> {
        let (x, y) = (numbers(field(buffer, "x"))?, numbers(field(buffer, "y"))?);
        Ok(Buffer { x, y, radius: from_r(field(buffer, "radius"))? })
    };
    Ok(Structure {
        groups: codes("groups")?,
        crossed: codes("crossed")?,
        times: times("times")?,
        outcome_times: times("outcome_times")?,
        buffer: field(prepared, "buffer").unless_null().map(buffer).transpose()?,
        gap: from_r::<Option<_>>(field(prepared, "gap"))?.unwrap_or_default(),
        known_groups: from_r(field(prepared, "known_groups")).unwrap_or(false),
    })
}

/// The list's case `weights`, if it has any.
pub fn weights<'a>(prepared: impl Into<View<'a>>) -> Result<Option<Vec<f64>>> {
    field(prepared, "weights").unless_null().map(|it| raw::doubles(it).map(Vec::from)).transpose()
}

/// From `list(predictors = <frame>, target = <column>, structure = <list>)`.
pub fn dataset<'a>(prepared: impl Into<View<'a>>) -> Result<Dataset<'a>> {
    let prepared = prepared.into();
    dataset_of(frame(field(prepared, "predictors"))?, prepared)
}

/// The same, once its predictors have been read.
pub fn dataset_of<'a>(predictors: Frame<'a>, prepared: View<'a>) -> Result<Dataset<'a>> {
    Ok(Dataset {
        predictors,
        target: target(field(prepared, "target"))?,
        weights: weights(prepared)?,
        structure: structure(field(prepared, "structure"))?,
    })
}
