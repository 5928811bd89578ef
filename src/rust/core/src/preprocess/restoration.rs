//! Steps that change what a learner predicts, and the way back to the target as it was given.

use serde::{Deserialize, Serialize};

use crate::data::target::{Predictions, Target};
use crate::numeric::matrix::{array_mut, normalise_rows};
use crate::numeric::vector::extremes;
use crate::numeric::weighted::weight_at;
use crate::split::Training;
use crate::{Result, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transform {
    Log,
    Log1p,
    Sqrt,
}

impl Transform {
    fn apply(self, target: &Target) -> Result<Target<'static>> {
        let Target::Numeric(values) = target else {
            fail!(BadInput, "`target_transform` needs a numeric target, and this one has classes.");
        };
        let (name, function, needs, advice): (_, fn(f64) -> f64, _, _) = match self {
            Self::Log => {
                ("log", f64::ln, "above 0", "Use \"log1p\" or \"sqrt\" if there are zeros")
            }
            Self::Log1p => ("log1p", f64::ln_1p, "above -1", "Leave it out"),
            Self::Sqrt => ("sqrt", f64::sqrt, "of at least 0", "Leave it out"),
        };
        let transformed = Vec::from_iter(values.iter().copied().map(function));
        if let Some(row) = transformed.iter().position(|value| !value.is_finite()) {
            let value = values[row];
            fail!(
                BadInput,
                "`target_transform = \"{name}\"` needs a target {needs}, but it has the value \
                 {value}. {advice}."
            );
        }
        Ok(Target::Numeric(transformed.into()))
    }
}

/// A model's errors on the transformed scale.
pub struct Errors<'a> {
    pub observed: &'a [f64],
    pub predicted: &'a [f64],
    pub weights: Option<&'a [f64]>,
    /// The mean of a few held-out errors is mostly chance, so only their spread is used.
    pub are_held_out: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Restoration {
    #[default]
    Unchanged,
    /// The inverse of a transformed mean is too low, by Jensen's inequality. `smearing` makes up
    /// for it (Duan, 1983): `log mean(exp(error))` before `exp`, or `mean(error²)` after squaring.
    Inverse { transform: Transform, smearing: f64 },
    /// By Bayes' rule, each class's probability is divided by the rate at which it was sampled.
    Priors { rates: Vec<f64> },
}

impl Restoration {
    /// What the target cannot fall below.
    pub fn floor(&self) -> f64 {
        match self {
            Self::Inverse { transform: Transform::Log1p, .. } => -1.0,
            Self::Inverse { .. } => 0.0,
            Self::Unchanged | Self::Priors { .. } => f64::NEG_INFINITY,
        }
    }

    pub fn restore(&self, predictions: &mut Predictions) {
        match *self {
            Self::Unchanged => {}
            Self::Inverse { transform, smearing } => {
                for value in &mut predictions.values {
                    *value = match transform {
                        Transform::Log => (*value + smearing).exp(),
                        Transform::Log1p => (*value + smearing).exp_m1(),
                        Transform::Sqrt => value.clamp(0.0, f64::INFINITY).powi(2) + smearing,
                    };
                }
            }
            Self::Priors { ref rates } => {
                let mut table = array_mut(&mut predictions.values, predictions.n_rows);
                for (mut class, &rate) in table.columns_mut().into_iter().zip(rates) {
                    class /= rate;
                }
                normalise_rows(table);
            }
        }
    }

    /// Other rows as the learner met its own: with the transformed target, or weighted so that the
    /// classes have their shares after rebalancing.
    pub fn align<'a>(&self, rows: Training<'a>) -> Result<Training<'a>> {
        Ok(match (self, rows.target()) {
            (Self::Inverse { transform, .. }, target) => {
                let transformed = transform.apply(target)?;
                rows.with_target(transformed)
            }
            (Self::Priors { rates }, Target::Classes { codes, .. }) => {
                let weight = |(row, &code)| rates[code as usize] * weight_at(rows.weights(), row);
                let weights = codes.iter().enumerate().map(weight).collect();
                rows.with_weights(weights)
            }
            _ => rows,
        })
    }

    pub fn needs_errors(&self) -> bool {
        matches!(self, Self::Inverse { .. })
    }

    /// The same, for a model that makes such errors.
    pub fn smeared(&self, errors: &Errors) -> Self {
        let &Self::Inverse { transform, .. } = self else { return self.clone() };
        // One wild extrapolation would otherwise set the factor for every row.
        let (lowest, highest, _) = extremes(errors.observed);
        let reach = (highest - lowest) / 2.0;
        let fits = errors.predicted.iter().map(|fit| fit.max(lowest - reach).min(highest + reach));
        let rows = Vec::from_iter(errors.observed.iter().zip(fits).map(|(y, fit)| (y - fit, fit)));
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            let weighted = |(at, &(error, fit))| weight_at(errors.weights, at) * term(error, fit);
            rows.iter().enumerate().map(weighted).sum::<f64>() / rows.len() as f64
        };
        let centre = if errors.are_held_out { mean(&|error, _| error) } else { 0.0 };
        // A model's own noise raises its restored predictions by itself, and must not count twice.
        let covariance = mean(&|error, fit| (error - centre) * fit);
        let noise = if errors.are_held_out { (-covariance).max(0.0) } else { 0.0 };
        let spread = match transform {
            Transform::Sqrt => mean(&|error, _| (error - centre).powi(2)) - 2.0 * noise,
            _ => mean(&|error, _| (error - centre).exp()).ln() - noise,
        };
        let smearing = if errors.are_held_out { spread.max(0.0) } else { spread };
        Self::Inverse { transform, smearing: if smearing.is_finite() { smearing } else { 0.0 } }
    }

    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Unchanged => true,
            Self::Inverse { smearing, .. } => smearing.is_finite(),
            Self::Priors { rates } => rates.iter().all(|&rate| rate.is_finite() && rate > 0.0),
        }
    }
}
