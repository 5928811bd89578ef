//! Borrows the columns that R's `read_column()` and `read_frame()` prepare.

use leakguard_core::data::frame::{Column, Frame, MISSING};
use leakguard_core::data::target::Target;
use leakguard_core::split::{Buffer, Dataset, Structure};
use leakguard_core::{Result, fail};

use crate::entry::{UncheckedFrame, optional, part};
use crate::from_r::from_r;
use crate::raw::{self, Atomic, View, field, items};

borrowed_arguments! {
    Column<'a> => |it| column(it, true),
    Frame<'a> => |it| frame(it, true),
    UncheckedFrame<'a> => |it| frame(it, false).map(UncheckedFrame),
    Target<'a> => |it| Column::read(it).map(Target::from),
    Structure => structure,
    Dataset<'a> => |it| dataset_of(part(it, "predictors")?, it),
}

fn column(prepared: View<'_>, is_checked: bool) -> Result<Column<'_>> {
    let (name, column_type): (&str, _) = (part(prepared, "name")?, part(prepared, "meaning")?);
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
        Some(Atomic::Doubles(values)) if is_checked => Column::numeric(name, column_type, values),
        Some(Atomic::Doubles(values)) => Ok(Column::unchecked(name, column_type, values)),
        Some(Atomic::Integers(values) | Atomic::Logicals(values)) => {
            let values: Vec<f64> = values.iter().copied().map(raw::widen).collect();
            Column::numeric(name, column_type, values)
        }
        _ => fail!(BadInput, "Column `{name}` holds neither numbers nor categories."),
    }
}

fn frame(prepared: View<'_>, is_checked: bool) -> Result<Frame<'_>> {
    let columns = items(field(prepared, "columns")).map(|it| column(it, is_checked));
    Frame::new(part(prepared, "n_rows")?, columns.collect::<Result<_>>()?)
}

/// A list's vector of that name, if it is there. It is copied whole, which serde cannot do.
pub fn numbers(list: View, name: &str) -> Result<Option<Vec<f64>>> {
    Ok(optional::<_, &[f64]>(list, name)?.map(Vec::from))
}

/// From R's `read_structure()`.
fn structure(prepared: View) -> Result<Structure> {
    let codes = |name| match raw::atomic(field(prepared, name)) {
        Some(Atomic::Integers(codes)) => Ok(Some(codes.iter().map(|&code| code as u32).collect())),
        _ => part(prepared, name),
    };
    let buffer = |buffer: View| -> Result<Buffer> {
        let (x, y): (&[f64], &[f64]) = (part(buffer, "x")?, part(buffer, "y")?);
        Ok(Buffer { x: x.into(), y: y.into(), radius: part(buffer, "radius")? })
    };
    Ok(Structure {
        groups: codes("groups")?,
        crossed: codes("crossed")?,
        times: numbers(prepared, "times")?,
        outcome_times: numbers(prepared, "outcome_times")?,
        buffer: field(prepared, "buffer").unless_null().map(buffer).transpose()?,
        gap: optional(prepared, "gap")?.unwrap_or_default(),
        known_groups: part(prepared, "known_groups").unwrap_or(false),
    })
}

/// From `list(predictors, target, weights, structure)`, once its predictors have been read.
pub fn dataset_of<'a>(predictors: Frame<'a>, prepared: View<'a>) -> Result<Dataset<'a>> {
    let target = part(prepared, "target")?;
    let structure = part(prepared, "structure")?;
    Ok(Dataset { predictors, target, weights: numbers(prepared, "weights")?, structure })
}
