//! The errors from which a prediction of a transformed target is brought back as a mean.

use super::plan::Study;
use crate::data::target::Predictions;
use crate::learn::registry::NativeLearner;
use crate::learn::tree::boost::{Boost, Loss};
use crate::learn::{TrainingSet, WithWarnings};
use crate::preprocess::{Errors, Restoration};
use crate::{Context, Error, Result};

/// With this many rows for each feature, a linear model's residuals stand for its errors.
const ROWS_PER_FEATURE: usize = 5;

impl Study<'_> {
    /// The plain inverse gives the median, which is what absolute error rewards.
    pub(super) fn needs_smearing(&self, restoration: &Restoration) -> bool {
        restoration.needs_errors() && self.plan.metric.name != "mae"
    }

    /// One for each learner of a family. A flexible model's residuals are far smaller than its
    /// errors, so it is fitted once more, without a validation set.
    pub(super) fn restorations(
        &self,
        family: &[&NativeLearner],
        set: &TrainingSet,
        plain: &Restoration,
        context: &Context,
    ) -> Result<Vec<Restoration>> {
        if !self.needs_smearing(plain) {
            return Ok(vec![plain.clone(); family.len()]);
        }
        let measure = |fitted: &TrainingSet, checked: &TrainingSet, are_held_out: bool| {
            let observed = checked.numbers()?;
            let weights = checked.weights();
            let smear = |position: usize, outcome: WithWarnings<Predictions>| {
                let errors =
                    Errors { observed, predicted: &outcome.value.values, weights, are_held_out };
                Ok(match family[position] {
                    // A quantile of the transformed target is the transform of its quantile.
                    NativeLearner::Boost(Boost { loss: Some(Loss::Quantile), .. }) => plain.clone(),
                    _ => plain.smeared(&errors),
                })
            };
            Ok(NativeLearner::assess(family, fitted, checked.features, context, smear))
        };
        use NativeLearner::{ElasticNet, Huber, Ols, Ridge};
        let is_rigid = matches!(family[0], Ols(_) | Ridge(_) | Huber(_) | ElasticNet(_))
            && set.features.n_rows() >= ROWS_PER_FEATURE * set.features.n_features();
        let validate = || set.with_validation(context, |inner, held| measure(inner, held, true));
        let found = match (!is_rigid).then(validate) {
            // Too few groups or times leave no validation set.
            None | Some(Err(Error::BadInput(_))) => measure(set, set, false)?,
            Some(found) => found.unwrap_or_else(|cause| vec![Err(cause); family.len()]),
        };
        context.check()?;
        Ok(found.into_iter().map(|each| each.unwrap_or_else(|_| plain.clone())).collect())
    }
}
