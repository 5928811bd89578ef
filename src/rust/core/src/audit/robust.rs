//! Centres and spreads that gross errors cannot move.

use crate::numeric::bits::{from_sort_key, sort_key};

/// Values read for a centre or a spread.
const VALUES_READ: usize = 64;

/// Ignores `NaN`, and gives it if there is nothing else.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut present = Vec::with_capacity(values.size_hint().1.unwrap_or(VALUES_READ));
    present.extend(values.filter(|value| !value.is_nan()).map(sort_key));
    let place = (share * present.len() as f64) as usize;
    if present.is_empty() { f64::NAN } else { from_sort_key(*present.select_nth_unstable(place).1) }
}

/// The median, and the distance from it that 70% of the other values lie within. The distance is
/// `NaN` for a constant.
pub fn centre_and_spread(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let centre = quantile(values.clone().filter(|value| !value.is_nan()).take(VALUES_READ), 0.5);
    let distances = values.map(|value| (value - centre).abs()).filter(|&distance| distance > 0.0);
    (centre, quantile(distances.take(VALUES_READ), 0.7))
}

/// Centres and scales in place, and gives both numbers. `farthest` keeps each row's greatest size.
pub fn standardise(values: &mut [f64], farthest: &mut [f64]) -> (f64, f64) {
    let (centre, spread) = centre_and_spread(values.iter().copied());
    for (value, farthest) in values.iter_mut().zip(farthest) {
        let standard = (*value - centre) / spread;
        *value = if standard.is_finite() { standard } else { 0.0 };
        *farthest = farthest.max(value.abs());
    }
    (centre, spread)
}

/// Cauchy's weights for robust regression, on the scale of the residuals' upper quartile.
pub fn cauchy_weights(residuals: &[f64]) -> impl Iterator<Item = f64> {
    let scale = 2.0 * misfit(residuals).max(1e-9);
    residuals.iter().map(move |residual| 1.0 / (1.0 + (residual / scale).powi(2)))
}

pub fn misfit(residuals: &[f64]) -> f64 {
    quantile(residuals.iter().map(|residual| residual.abs()), 0.75)
}

/// A weight that keeps a row's standardised values within five spreads. Scaling a row leaves an
/// exact equation exact, and bounds what a wrong one can do.
pub fn leverage_weight(farthest: f64) -> f64 {
    (5.0 / farthest).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_ignores_gaps_ties_and_gross_errors() {
        let mut values: Vec<f64> = (0..80).map(|at| 10.0 + f64::from(at * at).sin()).collect();
        (values[0], values[5], values[9]) = (f64::NAN, 1e30, -1e30);
        let (centre, spread) = centre_and_spread(values.into_iter());
        assert!((centre - 10.0).abs() < 0.6 && (0.5..1.5).contains(&spread), "{centre} {spread}");
        assert_eq!(centre_and_spread([0.0, 0.0, 3.0, 0.0, 0.0].into_iter()), (0.0, 3.0));
        assert!(centre_and_spread([2.0, f64::NAN, 2.0].into_iter()).1.is_nan());
    }
}
