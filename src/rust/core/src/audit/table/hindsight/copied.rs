//! Traces a column's values to the targets that they repeat. Where nearly every target is distinct,
//! that finds a lag in any unit or calendar, and a rolling minimum, maximum or median.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocked;
use crate::audit::table::Table;
use crate::audit::{Finding, Profile};
use crate::split::Structure;
use crate::{Result, wording};

const ROWS_READ: usize = 2000;
const LEAST_DISTINCT: f64 = 0.9;
/// The first rows' sources may lie before the table.
const LEAST_TRACED: f64 = 0.7;
const FEWEST_SOURCES: usize = 5;
/// Values that are equal by chance come from later rows as often as from unfinished ones.
const LEAST_RATIO_TO_LATER: usize = 10;

/// The predictors that repeat unfinished targets.
pub fn findings(table: &Table, times: &[f64], delay: &Structure) -> Result<Vec<Finding>> {
    let known_at = delay.outcome_times.as_deref().unwrap_or(times);
    // For each value of the target, the row in which it is first known.
    let mut first_rows = FxHashMap::<u64, u32>::default();
    for &row in &table.known_rows {
        let first = first_rows.entry(table.input.target.key(row)).or_insert(row);
        if known_at[row as usize] < known_at[*first as usize] {
            *first = row;
        }
    }
    if (first_rows.len() as f64) < LEAST_DISTINCT * table.known_rows.len() as f64 {
        return Ok(Vec::new());
    }
    table.judge_each(|&Profile { column, .. }| {
        let rows = column.present((0..times.len() as u32).step_by(times.len().div_ceil(ROWS_READ)));
        let mut traced = 0;
        let mut later = 0;
        let mut unfinished = Vec::new();
        for &row in &rows {
            let Some(&source) = first_rows.get(&column.key(row)) else { continue };
            traced += 1;
            if times[source as usize] >= times[row as usize] {
                later += 1;
            } else if !delay.is_finished(source, times[row as usize]) {
                unfinished.push(source);
            }
        }
        let sources = FxHashSet::from_iter(&unfinished).len();
        let convinces = traced as f64 >= LEAST_TRACED * rows.len() as f64
            && sources >= FEWEST_SOURCES.max(LEAST_RATIO_TO_LATER * later);
        let rows = wording::rows(unfinished.len(), rows.len());
        let evidence = format!("repeats an earlier `{}` in {rows}", table.input.target.name);
        convinces.then(|| blocked(&column.name, &evidence, delay))
    })
}
