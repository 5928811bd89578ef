//! Whether two columns agree, and how much that says.

use super::hash::counts;
use crate::data::frame::Column;
use std::cmp::Ordering;

/// The rows that a column's variety is estimated on.
const SAMPLE_ROWS: usize = 512;
/// A column with more distinct runs of [`RUN`] steps than this follows no simple pattern.
const MOST_PATTERNS: usize = 32;
const RUN: usize = 8;
/// The share of steps that may be discordant in a monotone relation, as after a few corrections.
const DISCORDANT_SHARE: f64 = 0.02;
const FEWEST_CONCORDANT: usize = 3;

/// The sign of the change in a column from one row to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Unknown,
    Down,
    Level,
    Up,
}

impl Step {
    pub const ALL: [Self; 4] = [Self::Unknown, Self::Down, Self::Level, Self::Up];

    pub fn of(order: Option<Ordering>) -> Self {
        Self::ALL[order.map_or(0, |order| (2 - order as i8) as usize)]
    }

    /// Without a branch on the values, whose direction is as good as random.
    #[inline]
    pub fn from_to(from: f64, to: f64) -> Self {
        let (down, level, up) = (from > to, from == to, from < to);
        Self::ALL[usize::from(down) + 2 * usize::from(level) + 3 * usize::from(up)]
    }

    pub fn between(column: &Column, from: u32, to: u32) -> Self {
        Self::from_to(column.number(from), column.number(to))
    }

    /// From each row of `column` to the next.
    pub fn along(column: &Column) -> impl Iterator<Item = Self> {
        (1..column.n_rows() as u32).map(|row| Self::between(column, row - 1, row))
    }
}

/// If one column is a monotone function of the other, or the same classes under other labels, the
/// number of steps that show it. These are the counts of Kendall's tau, on successive rows.
pub fn is_monotone(steps: impl Iterator<Item = (Step, Step)>) -> Option<usize> {
    let mut table = [[0usize; 4]; 4];
    steps.for_each(|(a, b)| table[a as usize][b as usize] += 1);
    let [_, [_, down_down, down_level, down_up], from_level, [_, up_down, up_level, up_up]] = table;
    let [_, level_down, level_level, level_up] = from_level;
    let (same, opposite) = (down_down + up_up, down_up + up_down);
    let (merged, divided) = (down_level + up_level, level_down + level_up);
    let concordant = same.max(opposite);
    let discordant = same.min(opposite) + merged.min(divided);
    let is_relabelled = merged + divided == 0 && level_level >= RUN;
    let is_ordered = discordant as f64 <= DISCORDANT_SHARE * concordant as f64;
    (concordant >= FEWEST_CONCORDANT && (is_ordered || is_relabelled)).then_some(concordant)
}

/// Ids, dates and designs run in simple patterns, in which unrelated tables agree.
pub fn is_irregular(column: &Column) -> bool {
    let steps: Vec<Step> = Step::along(column).take(SAMPLE_ROWS).collect();
    let pattern = |run: &[Step]| run.iter().fold(0, |pattern, &step| 4 * pattern + step as u64);
    counts(steps.windows(RUN).map(pattern)).len() > MOST_PATTERNS.min(steps.len() * 2 / 3)
}

/// Evenly spaced rows to estimate [`match_chance`] on.
pub fn sample_rows(n_rows: usize) -> impl Iterator<Item = u32> {
    (0..n_rows as u32).step_by((n_rows / SAMPLE_ROWS) | 1)
}

/// The chance that two of `n_rows` rows have the same hash (Simpson's index), from a sample.
pub fn match_chance(sample: impl IntoIterator<Item = u64>, n_rows: usize) -> f64 {
    let sizes: Vec<f64> = counts(sample).into_values().map(f64::from).collect();
    let pairs = |size: f64| size * (size - 1.0);
    let equal: f64 = sizes.iter().copied().map(pairs).sum();
    (equal / pairs(sizes.iter().sum())).max(1.0 / n_rows as f64)
}
