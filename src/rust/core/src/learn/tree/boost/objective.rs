//! The losses: where the score starts, its gradients, and what a validation set is scored by.
//!
//! Training runs in single precision, on a numeric target that is centred and scaled.

use std::f32::consts::LOG2_E;

use super::settings::{Boost, Loss};
use crate::data::target::Target;
use crate::learn::Link;
use crate::numeric::float::Float;
use crate::numeric::weighted::weighted_quantile;

/// Huber's threshold of 1.345 standard deviations, in median absolute residuals.
const HUBER_THRESHOLD: f64 = 1.345 / 0.6745;

/// Keeps a class that has no rows from an infinite score.
const PRIOR_ROWS: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub enum Objective {
    Squared,
    /// Outliers keep a Hessian of one, or a leaf of them alone would take an unbounded step.
    Huber {
        threshold: f32,
    },
    /// Leaves take the quantile of their residuals, since the Hessian is zero.
    Quantile {
        level: f32,
    },
    Binary,
    Softmax {
        n_classes: usize,
    },
}

impl Objective {
    pub fn new(settings: &Boost, target: &Target) -> Self {
        match (target.n_classes(), settings.loss.unwrap_or(Loss::Squared)) {
            (Some(2), _) => Self::Binary,
            (Some(n_classes), _) => Self::Softmax { n_classes },
            (None, Loss::Squared) => Self::Squared,
            (None, Loss::Huber) => Self::Huber { threshold: f32::INFINITY },
            (None, Loss::Quantile) => Self::Quantile { level: settings.quantile as f32 },
        }
    }

    /// The number of scores of a row, and of trees in a round.
    pub fn n_scores(self) -> usize {
        if let Self::Softmax { n_classes } = self { n_classes } else { 1 }
    }

    pub fn link(self) -> Link {
        let n_classes = match self {
            Self::Binary => 2,
            Self::Softmax { n_classes } => n_classes,
            _ => return Link::Identity,
        };
        Link::LogOdds { present: (0..n_classes as u32).collect(), n_classes }
    }

    /// The best constant scores.
    pub fn base_scores(self, target: &Target, weights: &[f32]) -> Vec<f64> {
        let weights = weights.iter().map(|&weight| f64::from(weight));
        match (target, self) {
            (Target::Numeric(values), Self::Squared) => {
                let total: f64 = weights.clone().sum();
                let first = values[0];
                let pulls = values.iter().zip(weights).map(|(y, w)| (y - first) * (w / total));
                vec![first + pulls.sum::<f64>()]
            }
            (Target::Numeric(values), _) => {
                let level = if let Self::Quantile { level } = self { level } else { 0.5 };
                let mut pairs = Vec::from_iter(values.iter().copied().zip(weights));
                vec![weighted_quantile(&mut pairs, level.into())]
            }
            (Target::Classes { codes, labels }, _) => {
                let mut totals = vec![PRIOR_ROWS; labels.len()];
                codes.iter().zip(weights).for_each(|(&code, w)| totals[code as usize] += w);
                match self {
                    Self::Binary => vec![(totals[1] / totals[0]).ln()],
                    _ => totals.iter().map(|total| (total / totals[0]).ln()).collect(),
                }
            }
        }
    }

    /// Huber's loss for these absolute residuals and their weights.
    pub fn huber(sizes: &mut [(f64, f64)]) -> Self {
        // Where most rows fit exactly, the others must still be heard.
        let mean = sizes.iter().map(|size| size.0).sum::<f64>() / sizes.len() as f64;
        let median =
            Some(weighted_quantile(sizes, 0.5)).filter(|&median| median > 0.0).unwrap_or(mean);
        Self::Huber { threshold: ((HUBER_THRESHOLD * median) as f32).max(f32::MIN_POSITIVE) }
    }

    /// Fills in each row's weighted gradient and Hessian. For many classes, `fitted` holds the
    /// probabilities of `class`; otherwise the scores.
    #[inline(always)]
    pub fn gradients(self, class: usize, rows: Rows, gradients: &mut [f32], hessians: &mut [f32]) {
        let out = gradients.iter_mut().zip(hessians);
        match self {
            Self::Squared => rows.each(out, |y, score| (score - y, 1.0)),
            Self::Huber { threshold } => {
                rows.each(out, |y, score| ((score - y).min(threshold).max(-threshold), 1.0))
            }
            Self::Quantile { level } => {
                rows.each(out, |y, score| (f32::from(u8::from(y < score)) - level, 1.0));
            }
            Self::Binary => rows.each(
                out,
                #[inline(always)]
                |y, score| {
                    let odds = exp_neg(score.abs());
                    let lesser = odds / (1.0 + odds);
                    (if score < 0.0 { lesser } else { 1.0 - lesser } - y, lesser * (1.0 - lesser))
                },
            ),
            Self::Softmax { n_classes } => {
                // Friedman's factor, for scores that all move at once.
                let (class, factor) = (class as f32, n_classes as f32 / (n_classes as f32 - 1.0));
                rows.each(out, |y, p| (p - f32::from(u8::from(y == class)), factor * p * (1.0 - p)))
            }
        }
    }

    /// The weighted loss. For many classes, `fitted` holds all probabilities, class by class.
    /// Huber's threshold moves from round to round, so the absolute error stands in for it.
    pub fn loss(self, Rows { outcomes, weights, fitted }: Rows) -> f64 {
        let of_row = |row: usize| {
            let (y, score) = (outcomes[row], fitted[row]);
            match self {
                Self::Squared => (y - score).powi(2),
                Self::Huber { .. } => (y - score).abs(),
                Self::Quantile { level } => (level * (y - score)).max((level - 1.0) * (y - score)),
                Self::Binary => score.max(0.0) - y * score + (1.0 + exp_neg(score.abs())).ln(),
                Self::Softmax { .. } => -fitted[y as usize * outcomes.len() + row].max(1e-15).ln(),
            }
        };
        (0..outcomes.len()).map(|row| f64::from(weights[row] * of_row(row))).sum()
    }
}

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub outcomes: &'a [f32],
    pub weights: &'a [f32],
    pub fitted: &'a [f32],
}

impl Rows<'_> {
    #[inline(always)]
    fn each<'o>(
        self,
        out: impl Iterator<Item = (&'o mut f32, &'o mut f32)>,
        derivatives: impl Fn(f32, f32) -> (f32, f32),
    ) {
        let rows = self.outcomes.iter().zip(self.fitted).zip(self.weights);
        for (((&y, &fitted), weight), (gradient, hessian)) in rows.zip(out) {
            let (first, second) = derivatives(y, fitted);
            (*gradient, *hessian) = (weight * first, weight * second);
        }
    }
}

/// `exp(-x)` for `x >= 0`.
#[inline(always)]
pub fn exp_neg(x: f32) -> f32 {
    (x * LOG2_E).exp2_neg::<false>()
}
