//! From decision values to class probabilities.

use faer::Mat;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::numeric::cholesky::solve_block;
use crate::numeric::logistic::fit_logistic;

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

    /// Platt's (1999) fit to held-out decision values. Its targets are drawn in from 0 and 1, so it
    /// is finite for separable classes. `None` unless both classes are there.
    pub fn fit(decisions: &[f64], is_later: &[bool], weights: &[f64]) -> Option<Self> {
        let side =
            |side| weights.iter().zip(is_later).filter(|it| *it.1 == side).map(|it| it.0).sum();
        let (later, earlier): (f64, f64) = (side(true), side(false));
        if later == 0.0 || earlier == 0.0 {
            return None;
        }
        let targets = [1.0 / (earlier + 2.0), (later + 1.0) / (later + 2.0)];
        let cases = is_later.iter().zip(weights).map(|(&is, &w)| (targets[usize::from(is)], w));
        let x = Array2::from(Vec::from_iter(decisions.iter().map(|&decision| [1.0, decision])));
        let flat = Self { slope: 0.0, intercept: ((later + 1.0) / (earlier + 1.0)).ln() };
        // The priors only give the start, and keep the Hessian positive.
        let priors = [(flat.intercept, 1e-12), (flat.slope, 1e-12)];
        let fit = fit_logistic(&x, &Vec::from_iter(cases), &priors, 1e-12);
        // A machine that does worse than chance on held-out rows knows nothing; it is not inverted.
        Some(if fit[1] > 0.0 { Self { slope: fit[1], intercept: fit[0] } } else { flat })
    }

    pub fn probability(&self, decision: f64) -> f64 {
        let logit = self.slope * decision + self.intercept;
        (1.0 / (1.0 + (-logit).exp())).clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
    }
}

/// The second method of Wu, Lin and Weng (2004): the `p` that sums to one and minimises
/// `pᵀQp = Σ (r_ba p_a - r_ab p_b)²`, where `r_ab` is the probability of `a` within its pair with `b`.
/// It is proportional to `(Q + 11ᵀ)⁻¹ 1`.
pub struct Coupling {
    system: Mat<f64>,
    shares: Vec<f64>,
}

impl Coupling {
    pub fn new(n_classes: usize) -> Self {
        Self { system: Mat::zeros(n_classes, n_classes), shares: vec![0.0; n_classes] }
    }

    /// `probabilities` are those of the later class of each of [`pairs`].
    pub fn couple(&mut self, mut probabilities: impl Iterator<Item = f64>) -> &[f64] {
        let Self { system, shares } = self;
        let count = shares.len();
        if count == 2 {
            let later = probabilities.next().unwrap_or(0.5);
            shares.copy_from_slice(&[1.0 - later, later]);
            return shares;
        }
        shares.fill(1.0);
        system.fill(1.0);
        for ((a, b), later) in pairs(count).zip(probabilities) {
            system[(a, a)] += later * later;
            system[(b, b)] += (1.0 - later) * (1.0 - later);
            system[(b, a)] -= later * (1.0 - later);
        }
        solve_block(system.as_mut(), shares);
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
