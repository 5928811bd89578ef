//! The errors from which a prediction of a transformed target is brought back as a mean.

use std::sync::{Mutex, PoisonError};

use super::plan::Study;
use crate::data::target::{Predictions, Target};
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
        let found = Mutex::new(vec![plain.clone(); family.len()]);
        let measure = |fitted: &TrainingSet, checked: &TrainingSet, are_held_out: bool| {
            let Target::Numeric(observed) = checked.target() else { return Ok(()) };
            let sink = |position: usize, outcome: Result<WithWarnings<Predictions>>| {
                let Ok(WithWarnings { value, .. }) = outcome else { return };
                let (predicted, weights) = (&value.values, checked.weights());
                // A quantile of the transformed target is the transform of its quantile.
                if matches!(
                    family[position],
                    NativeLearner::Boost(Boost { loss: Some(Loss::Quantile), .. })
                ) {
                    return;
                }
                let smeared = plain.smeared(&Errors { observed, predicted, weights, are_held_out });
                found.lock().unwrap_or_else(PoisonError::into_inner)[position] = smeared;
            };
            NativeLearner::assess(family, fitted, checked.features, &sink, context)
        };
        if self.needs_smearing(plain) {
            use NativeLearner::{ElasticNet, Huber, Ols, Ridge};
            let is_rigid = matches!(family[0], Ols(_) | Ridge(_) | Huber(_) | ElasticNet(_))
                && set.features.n_rows() >= ROWS_PER_FEATURE * set.features.n_features();
            let validate =
                || set.with_validation(context, |inner, held| measure(inner, held, true));
            // Too few groups or times leave no validation set.
            if let None | Some(Err(Error::BadInput(_))) = (!is_rigid).then(validate) {
                measure(set, set, false).ok();
            }
            context.check()?;
        }
        Ok(found.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
