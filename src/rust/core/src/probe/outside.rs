//! Whether numbers from outside the user's function were taken from the data.

use rustc_hash::FxHashSet;

use super::perturb::are_varied;
use crate::numeric::bits::exact_key;
use crate::numeric::median::median;
use crate::numeric::vector::range;

/// A person types a few short numbers. One that summarises a column was computed from it.
pub fn are_typed(numbers: &[f64], columns: &[&[f64]]) -> bool {
    const MOST_NUMBERS: usize = 3;
    const MOST_DIGITS: usize = 3;
    let is_short = |number: &f64| format!("{number:.*e}", MOST_DIGITS - 1).parse() == Ok(*number);
    let summarise = |column: &&[f64]| {
        let (low, high) = range(column);
        let summaries = [low, median(column), high];
        numbers.iter().any(|number| ![0.0, 1.0].contains(number) && summaries.contains(number))
    };
    numbers.len() <= MOST_NUMBERS
        && numbers.iter().all(is_short)
        && !columns.iter().filter(|column| are_varied(column)).any(summarise)
}

/// Where targets are distinct, a column that repeats most of them is a copy, whatever its name.
pub fn copies_target(column: &[f64], target: &[f64]) -> bool {
    const DISTINCT_SHARE: f64 = 0.9;
    let keys = |values: &[f64]| {
        Vec::from_iter(values.iter().filter(|it| !it.is_nan()).map(|&it| exact_key(it)))
    };
    let known = keys(target);
    let targets = FxHashSet::from_iter(&known);
    let repeated = FxHashSet::from_iter(keys(column).into_iter().filter(|it| targets.contains(it)));
    targets.len() as f64 >= DISTINCT_SHARE * known.len() as f64
        && 2 * repeated.len() > column.len().min(known.len())
}
