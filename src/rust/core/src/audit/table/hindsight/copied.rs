//! Traces a column's values to the targets that they repeat. Where nearly every target is distinct,
//! that finds a lag in any unit or calendar, and a rolling minimum, maximum or median.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::frame::Column;
use crate::split::Structure;

const ROWS_READ: usize = 2000;
const LEAST_DISTINCT: f64 = 0.9;
/// The first rows' sources may lie before the table.
const LEAST_TRACED: f64 = 0.7;
const FEWEST_SOURCES: usize = 5;
/// Values that are equal by chance come from later rows as often as from unfinished ones.
const LEAST_RATIO_TO_LATER: usize = 10;

pub struct Sources<'a> {
    delay: &'a Structure,
    times: &'a [f64],
    /// For each value of the target, the row in which it is first known.
    rows: FxHashMap<u64, u32>,
}

impl<'a> Sources<'a> {
    pub fn new(target: &Column, known_rows: &[u32], delay: &'a Structure) -> Option<Self> {
        let times = delay.times.as_deref()?;
        let known_at = delay.outcome_times.as_deref().unwrap_or(times);
        let mut rows = FxHashMap::<u64, u32>::default();
        for &row in known_rows {
            let first = rows.entry(target.key(row)).or_insert(row);
            if known_at[row as usize] < known_at[*first as usize] {
                *first = row;
            }
        }
        let is_distinct = rows.len() as f64 >= LEAST_DISTINCT * known_rows.len() as f64;
        is_distinct.then_some(Self { delay, times, rows })
    }

    /// If `column` repeats unfinished targets: in how many rows, of how many that were read.
    pub fn unfinished_in(&self, column: &Column) -> Option<(usize, usize)> {
        let rows = (0..self.times.len() as u32).step_by(self.times.len().div_ceil(ROWS_READ));
        let (mut read, mut traced, mut later, mut unfinished) = (0, 0, 0, Vec::new());
        for row in rows.filter(|&row| !column.is_missing(row as usize)) {
            read += 1;
            let Some(&source) = self.rows.get(&column.key(row)) else { continue };
            traced += 1;
            let time = self.times[row as usize];
            if self.times[source as usize] >= time {
                later += 1;
            } else if !self.delay.is_finished(source, time) {
                unfinished.push(source);
            }
        }
        let sources = FxHashSet::from_iter(&unfinished).len();
        let convinces = traced as f64 >= LEAST_TRACED * read as f64
            && sources >= FEWEST_SOURCES.max(LEAST_RATIO_TO_LATER * later);
        convinces.then_some((unfinished.len(), read))
    }
}
