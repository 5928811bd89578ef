//! Centring and scaling by the population standard deviation.

use crate::numeric::simd::vectorised;
use crate::numeric::vector::extremes;

/// The mean and the reciprocal of `sqrt(sum((x - mean)^2) / n)`, skipping `NaN`. A constant column
/// gets the factor zero. Values are first brought into [-1, 1], so no offset or unit costs digits.
pub(crate) fn standardiser(values: &[f64]) -> (f64, f64) {
    let (low, high, _) = extremes(values);
    let (middle, shrink) = (low.midpoint(high), 1.0 / (high / 2.0 - low / 2.0));
    if !shrink.is_finite() {
        return (middle, 0.0);
    }
    vectorised!({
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

/// Independent accumulators let the compiler vectorise the sum.
#[inline(always)]
fn sum_known(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let add = |sum: f64, &x: &f64| sum + if x.is_nan() { 0.0 } else { term(x) };
    let (chunks, mut lanes) = (values.chunks_exact(16), [0.0; 16]);
    let rest = chunks.remainder().iter().fold(0.0, add);
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(sum, x)| *sum = add(*sum, x));
    }
    lanes.into_iter().fold(rest, |total, sum| total + sum)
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
