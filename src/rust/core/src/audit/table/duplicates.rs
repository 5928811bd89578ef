//! Exact copies of rows, as the splits find them.

use super::Table;
use crate::audit::{Finding, Severity, Topic};
use crate::data::frame::{Column, Frame};
use crate::data::target::Target;
use crate::split::copies::{self, Copies};
use crate::{Result, wording};

/// Whether equal rows are copies or coincidences is judged on rows picked by position. A table of
/// up to this many cells is first put in an order of its own, so that the given order cannot
/// matter.
const CELLS_REORDERED: usize = 2_000_000;

/// As [`copies::find_equal`], on the predictors. The rows of a set share an `original`, which
/// need not be the earliest of them.
pub fn find(table: &Table) -> Result<Option<Copies>> {
    let predictors = &table.input.predictors;
    let target = Target::from(table.input.target.borrowed());
    if predictors.n_rows * predictors.columns.len() > CELLS_REORDERED {
        return copies::find_equal(predictors, &target, table.context);
    }
    let columns = table.columns.iter().filter(|it| it.is_predictor).map(|it| it.column.borrowed());
    let by_name = Frame::new(predictors.n_rows, columns.collect())?;
    if !copies::may_repeat(&by_name) {
        return Ok(None);
    }
    let mut order: Vec<u32> = (0..predictors.n_rows as u32).collect();
    order.sort_unstable_by_key(|&row| (table.row_hashes[row as usize], row));
    let found = copies::find_equal(&by_name.take(&order), &target.take(&order), table.context)?;
    Ok(found.map(|found| {
        let mut original = vec![0; order.len()];
        for (&row, &first) in order.iter().zip(&found.original) {
            original[row as usize] = order[first as usize];
        }
        Copies { original, ..found }
    }))
}

pub fn finding(table: &Table) -> Result<Option<Finding>> {
    let Some(copies) = find(table)? else { return Ok(None) };
    let input = table.input;
    let differs =
        |column: &Column, row| column.key(row) != column.key(copies.original[row as usize]);
    let parted = |row: &u32| input.group.as_ref().is_none_or(|group| differs(group, *row));
    if !copies.repeats().any(|row| parted(&row)) {
        return Ok(None);
    }
    let mut ignored = copies.ignored.clone();
    ignored.sort();
    let names = wording::names(&ignored);
    let conflicts = copies.repeats().any(|row| differs(&input.target, row));
    let message = format!(
        "{} of {} rows repeat another row in every predictor{}, more than chance explains{}. A \
         copy on each side of a split is scored from memory. leakguard's splits keep copies \
         together; if they are a mistake, remove them.",
        wording::count(copies.repeats().count()),
        wording::count(copies.original.len()),
        if ignored.is_empty() { String::new() } else { format!(" but {names}") },
        if conflicts { ", and some differ in the target" } else { "" },
    );
    // Under time, the same things recur at later times, and forecasting them is the task.
    let severity = if input.time.is_some() { Severity::Info } else { Severity::Warn };
    Ok(Some(Topic::Split.finding(severity, "duplicates", "Duplicate rows", message)))
}
