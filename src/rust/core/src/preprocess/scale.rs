//! Centring and scaling by the population standard deviation.

use crate::numeric::simd::vectorised;
use crate::numeric::vector::{fold_lanes, greater, lesser};

/// The mean and the reciprocal of `sqrt(sum((x - mean)^2) / n)`, skipping `NaN`. A constant column
/// gets the factor zero. Values are first brought into [-1, 1], so no offset or unit costs digits.
pub(crate) fn standardiser(values: &[f64]) -> (f64, f64) {
    vectorised!({
        let (lower, higher) = (|low, x| lesser(x, low), |high, x| greater(x, high));
        let low = fold_lanes(values, f64::INFINITY, lower, lower);
        let high = fold_lanes(values, f64::NEG_INFINITY, higher, higher);
        let (middle, shrink) = (low.midpoint(high), 1.0 / (high / 2.0 - low / 2.0));
        if !shrink.is_finite() {
            return (middle, 0.0);
        }
        let n = sum_known(values, |_| 1.0);
        let mean = sum_known(values, |x| (x - middle) * shrink) / n;
        let variance = sum_known(values, |x| ((x - middle) * shrink - mean).powi(2)) / n;
        let factor = shrink / variance.sqrt();
        (middle + mean / shrink, if factor.is_finite() { factor } else { 0.0 })
    })
}

/// [`standardiser`], with the weighted mean and variance if there are `weights`.
pub(crate) fn weighted_standardiser(values: &[f64], weights: Option<&[f64]>) -> (f64, f64) {
    let (center, factor) = standardiser(values);
    let Some(weights) = weights.filter(|_| factor > 0.0) else { return (center, factor) };
    let known = values.iter().zip(weights).filter(|(x, _)| !x.is_nan());
    let known = known.map(|(x, weight)| ((x - center) * factor, weight));
    let total: f64 = known.clone().map(|(_, weight)| weight).sum();
    let mean = known.clone().map(|(z, weight)| weight * z).sum::<f64>() / total;
    let variance = known.map(|(z, weight)| weight * (z - mean).powi(2)).sum::<f64>() / total;
    let scaled = factor / variance.sqrt();
    (center + mean / factor, if scaled.is_finite() { scaled } else { 0.0 })
}

/// Mean zero and variance one, with missing values at the mean; or all zero.
pub(super) fn standardised(values: &[f64], weights: Option<&[f64]>) -> Vec<f64> {
    let (center, factor) = weighted_standardiser(values, weights);
    values.iter().map(|x| if x.is_nan() { 0.0 } else { (x - center) * factor }).collect()
}

#[inline(always)]
fn sum_known(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    fold_lanes(values, 0.0, |sum, x| sum + if x.is_nan() { 0.0 } else { term(x) }, |a, b| a + b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offset_and_unit_do_not_matter() {
        for (offset, unit) in [(0.0, 1.0), (1e9, 1.0), (0.0, 1e-20), (0.0, 5e306)] {
            let at = |x: f64| offset + unit * x;
            let (center, factor) = standardiser(&[at(2.0), f64::NAN, at(4.0), at(6.0)]);
            assert!(((at(20.0) - center) * factor - 96f64.sqrt()).abs() < 1e-9);
        }
        assert_eq!(standardiser(&[0.1; 40]), (0.1, 0.0));
    }
}
