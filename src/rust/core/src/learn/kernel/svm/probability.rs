//! From decision values to class probabilities.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::numeric::cholesky::factorise_block;

/// No pair of classes is ever decided with more certainty than this.
const LEAST_PROBABILITY: f64 = 1e-7;

/// The pairs `(a, b)` with `a < b < count`, in the order of their machines.
pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

/// `1 / (1 + exp(-(slope * f + intercept)))`: the probability of a pair's later class.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sigmoid {
    pub slope: f64,
    pub intercept: f64,
}

impl Sigmoid {
    /// Gives a row on the margin a probability of 0.88.
    pub const UNCALIBRATED: Self = Self { slope: 2.0, intercept: 0.0 };

    /// Platt's (1999) fit to held-out decision values, by Newton's method with step halving. Its
    /// targets are drawn in from 0 and 1, so it is finite for separable classes. `None` unless both
    /// classes are there.
    pub fn fit(decisions: &[f64], is_later: &[bool], weights: &[f64]) -> Option<Self> {
        let side =
            |side| weights.iter().zip(is_later).filter(|it| *it.1 == side).map(|it| it.0).sum();
        let (later, earlier): (f64, f64) = (side(true), side(false));
        if later == 0.0 || earlier == 0.0 {
            return None;
        }
        let targets = [1.0 / (earlier + 2.0), (later + 1.0) / (later + 2.0)];
        let rows = || {
            let rows = decisions.iter().zip(is_later).zip(weights);
            rows.map(|((&f, &is), &weight)| (f, targets[usize::from(is)], weight))
        };
        let loss = |at: Self| -> f64 {
            let each = |(z, t): (f64, f64)| z.max(0.0) + (-z.abs()).exp().ln_1p() - t * z;
            rows().map(|(f, target, weight)| weight * each((at.logit(f), target))).sum()
        };
        let flat = Self { slope: 0.0, intercept: ((later + 1.0) / (earlier + 1.0)).ln() };
        let (mut fit, mut least) = (flat, loss(flat));
        for _ in 0..100 {
            let (mut by_slope, mut by_intercept) = (0.0, 0.0);
            let (mut ff, mut f1, mut ones) = (1e-12, 0.0, 1e-12);
            for (f, target, weight) in rows() {
                let probability = fit.probability(f);
                let (error, weight) =
                    (weight * (target - probability), weight * probability * (1.0 - probability));
                (by_slope, by_intercept) = (by_slope + error * f, by_intercept + error);
                (ff, f1, ones) = (ff + weight * f * f, f1 + weight * f, ones + weight);
            }
            let determinant = ff * ones - f1 * f1;
            let slope = (ones * by_slope - f1 * by_intercept) / determinant;
            let intercept = (ff * by_intercept - f1 * by_slope) / determinant;
            if (slope * by_slope + intercept * by_intercept).abs() < 1e-10 {
                break;
            }
            let trials = (0..30).map(|halvings| 0.5_f64.powi(halvings)).map(|share| Self {
                slope: fit.slope + share * slope,
                intercept: fit.intercept + share * intercept,
            });
            match trials.map(|trial| (trial, loss(trial))).find(|&(_, loss)| loss < least) {
                Some(better) => (fit, least) = better,
                None => break,
            }
        }
        // A machine that does worse than probability on held-out rows knows nothing; it is not inverted.
        Some(if fit.slope > 0.0 { fit } else { flat })
    }

    fn logit(&self, decision: f64) -> f64 {
        self.slope * decision + self.intercept
    }

    pub fn probability(&self, decision: f64) -> f64 {
        (1.0 / (1.0 + (-self.logit(decision)).exp()))
            .clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
    }
}

/// The second method of Wu, Lin and Weng (2004): the `p` that sums to one and minimises
/// `pᵀQp = Σ (r_ba p_a - r_ab p_b)²`, where `r_ab` is the probability of `a` within its pair with `b`.
/// It is proportional to `(Q + 11ᵀ)⁻¹ 1`.
pub struct Coupling {
    system: Mat<f64>,
    shares: Mat<f64>,
}

impl Coupling {
    pub fn new(n_classes: usize) -> Self {
        Self { system: Mat::zeros(n_classes, n_classes), shares: Mat::zeros(n_classes, 1) }
    }

    /// `probabilities` are those of the later class of each of [`pairs`].
    pub fn couple(&mut self, mut probabilities: impl Iterator<Item = f64>) -> &[f64] {
        let Self { system, shares } = self;
        let count = shares.nrows();
        if count == 2 {
            let later = probabilities.next().unwrap_or(0.5);
            shares.col_as_slice_mut(0).copy_from_slice(&[1.0 - later, later]);
            return shares.col_as_slice(0);
        }
        shares.fill(1.0);
        system.fill(1.0);
        for ((a, b), later) in pairs(count).zip(probabilities) {
            system[(a, a)] += later * later;
            system[(b, b)] += (1.0 - later) * (1.0 - later);
            system[(b, a)] -= later * (1.0 - later);
        }
        if factorise_block(system.as_mut()) {
            system.solve_lower_triangular_in_place(shares.as_mut());
            system.transpose().solve_upper_triangular_in_place(shares.as_mut());
        }
        let shares = shares.col_as_slice_mut(0);
        shares.iter_mut().for_each(|share| *share = share.max(f64::EPSILON));
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        shares
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coupling_recovers_consistent_probabilities() {
        let truth = [0.5, 0.05, 0.3, 0.15];
        let probabilities = pairs(4).map(|(a, b)| truth[b] / (truth[a] + truth[b]));
        for (found, expected) in Coupling::new(4).couple(probabilities).iter().zip(truth) {
            assert!((found - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn a_sigmoid_meets_platts_targets_on_separable_classes() {
        let fit = Sigmoid::fit(&[-1.0, -1.0, -1.0, 2.0], &[false, false, false, true], &[1.0; 4])
            .unwrap();
        assert!((fit.probability(-1.0) - 1.0 / 5.0).abs() < 1e-6);
        assert!((fit.probability(2.0) - 2.0 / 3.0).abs() < 1e-6);
    }

    #[test]
    fn a_sigmoid_is_never_inverted_nor_fitted_to_one_class() {
        let fit = Sigmoid::fit(&[1.0, 1.0, -1.0], &[false, false, true], &[1.0; 3]).unwrap();
        assert_eq!(fit.slope, 0.0);
        assert!(Sigmoid::fit(&[1.0, 2.0], &[true, true], &[1.0; 2]).is_none());
    }
}
