//! Designs that look like derivation. Where one could explain a pattern, the pattern is no proof.
//!
//! If each plant, patient or shop has one outcome, then whatever tells them apart settles the
//! outcome too, and repeating their rows adds no evidence.

use super::{FEW_LEVELS, Predictor};
use crate::audit::leakage::Thresholds;
use crate::audit::leakage::pair::Levels;
use crate::numeric::order::sorted;

/// Fewer levels than this may have equal rows by the design of the classes.
pub const FEWEST_ENTITIES: usize = 10;
/// With fewer rows to a level, the column labels rows, not entities or kinds of outcome.
pub const ROWS_PER_LEVEL: usize = 3;

/// In so few rows, a close and honest predictor may happen to make no error.
pub fn is_small(n_rows: usize, thresholds: &Thresholds) -> bool {
    n_rows < 3 * thresholds.proof_rows
}

/// Whether the predictor is known to be a label, or has many values with about as many rows each.
pub fn labels_entities(predictor: &Predictor) -> bool {
    let mut counts = predictor.pair.x.counts.clone();
    let middle = counts.len() / 2;
    let usual = *counts.select_nth_unstable(middle).1;
    let equal = counts.iter().filter(|&&count| count == usual).count();
    let even = counts.iter().max() <= counts.iter().min().map(|least| least + 1).as_ref();
    let planned = counts.len() >= FEWEST_ENTITIES && (even || 4 * equal >= 3 * counts.len());
    usual > 1 && (predictor.is_label || planned)
}

/// Whether a few uneven numbers each recur, as one measurement of each entity does. Codes, counts
/// and scores mostly lie one step apart.
pub fn repeats_measurements(levels: &Levels) -> bool {
    let (k, n) = (levels.n_levels(), levels.counts.iter().sum::<u32>() as usize);
    if !levels.is_numeric() || !(5..=FEW_LEVELS).contains(&k) || n < ROWS_PER_LEVEL * k {
        return false;
    }
    let gaps = sorted((1..k).map(|at| levels.number(at) - levels.number(at - 1)));
    gaps[gaps.len() / 2] > 1.5 * gaps[0]
}
