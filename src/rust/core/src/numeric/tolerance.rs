//! The rounding that is allowed for in what R code has computed.

use super::matrix::array;
use super::vector::range;

/// As shares of the largest magnitude.
const SAME_VALUE: f64 = 1e-8;
const SAME_KEY: f64 = 1e-9;
/// Some engines work in single precision.
const SUM_OF_PROBABILITIES: f64 = 1e-4;
const LEAST_PROBABILITY: f64 = -1e-9;

fn largest_magnitude(values: &[f64]) -> f64 {
    let (low, high) = range(values);
    high.max(-low).max(f64::MIN_POSITIVE)
}

/// A missing value equals nothing.
pub fn are_equal(values: &[f64], reference: &[f64]) -> bool {
    let allowed = SAME_VALUE * largest_magnitude(reference);
    values.len() == reference.len()
        && values.iter().zip(reference).all(|(value, other)| (value - other).abs() <= allowed)
}

/// Whole numbers that are equal for values that differ only by rounding, on the scale of `reference`.
pub fn rounded_keys(values: &[f64], reference: &[f64]) -> Vec<f64> {
    let size = largest_magnitude(reference);
    values.iter().map(|value| (value / size / SAME_KEY).round()).collect()
}

/// `values` has a column for each class.
pub fn are_probabilities(values: &[f64], n_rows: usize) -> bool {
    let is_whole = |sum: f64| (sum - 1.0).abs() < SUM_OF_PROBABILITIES;
    values.iter().all(|&value| value >= LEAST_PROBABILITY)
        && array(values, n_rows).rows().into_iter().all(|row| is_whole(row.sum()))
}
