//! Finds out-of-sample predictions for a final fit's postprocessor, with as few refits as will do.

use super::plan::{Candidate, Scope, Stack};
use super::planner::{Pending, Planner, all_ready, ready};
use super::scorer::predictions_of;
use crate::data::frame::all_finite;
use crate::data::target::Predictions;
use crate::learn::HeldOut;
use crate::postprocess::{OutOfSample, Postprocessor};
use crate::split::groups::Grouping;
use crate::store::payload::POSTPROCESSOR;
use crate::{Error, Warning};

/// Refits go on until so many rows or groups have been held out,
const ENOUGH_HELD_OUT: usize = 2000;
/// or until they have trained on about so many rows in all.
const MOST_REFITTED_ROWS: usize = 200_000;

/// The single candidates that a final fit blends, with their weights.
type Weighted<'a> = [(f64, &'a Candidate)];

impl<'a> Planner<'a> {
    /// A fit that cannot be validated, such as one on a single group, goes without intervals and
    /// calibration. The text says why.
    pub(super) fn postprocessor(
        &mut self,
        blend: &Weighted<'a>,
        free: Option<&HeldOut>,
        warnings: &mut Vec<Warning>,
    ) -> Pending<(Postprocessor, Option<String>)> {
        let (settings, data) = (&self.study.plan.postprocess, &self.study.data);
        if let Some(packed) = &settings.ready {
            return Ok((POSTPROCESSOR.unpack(&packed.0)?, None));
        }
        let task = data.target.task();
        let is_at_hand = self.is_validated() && settings.uses_predictions(task);
        let sample = match free.filter(|free| all_finite(&free.predictions.values)) {
            Some(free) => Ok(OutOfSample::new(data, free.rows.clone(), free.predictions.clone())),
            None if is_at_hand || settings.needs_predictions(task) => {
                ready(self.out_of_fold(blend))?
            }
            None => return Ok((Postprocessor::without_rows(settings.rule), None)),
        };
        match sample {
            Ok(sample) => Ok((Postprocessor::fit(&sample, data, settings), None)),
            Err(fatal @ (Error::Interrupted | Error::Internal(_))) => Err(Some(fatal)),
            Err(cause) if settings.rule.recall.is_some() => Err(Some(Error::BadInput(format!(
                "`recall` needs out-of-fold predictions to set the threshold on. {cause}"
            )))),
            Err(cause) => {
                if data.target.n_classes().is_some() && settings.needs_predictions(task) {
                    let message = format!(
                        "There are no out-of-fold predictions to calibrate on or to check a \
                         threshold against. {cause}"
                    );
                    warnings.push(Warning::new("uncalibrated", message));
                }
                Ok((Postprocessor::without_rows(settings.rule), Some(cause.to_string())))
            }
        }
    }

    /// Whether tuning or stacking has run the inner folds already.
    fn is_validated(&self) -> bool {
        let candidates = &self.study.plan.candidates[..];
        matches!(candidates, [_, _, ..] | [Candidate::Stack(Stack { weights: None, .. })])
    }

    /// From the inner folds on which the whole blend could be fitted.
    fn out_of_fold(&mut self, blend: &Weighted<'a>) -> Pending<OutOfSample> {
        let scopes = self.inner_scopes(&Scope::default())?;
        let count = if self.is_validated() { scopes.len() } else { self.n_refits(scopes.len()) };
        // Under time, the last folds are the most like the future.
        let scopes = &scopes[scopes.len() - count..];
        let folds = all_ready(scopes.iter().map(|scope| self.blended(scope, blend)))?;
        let (mut rows, mut parts) = (Vec::new(), Vec::new());
        for (scope, fold) in scopes.iter().zip(&folds) {
            if let Ok(predictions) = fold {
                rows.extend(self.study.sides(scope)?.1.rows);
                parts.push(predictions);
            }
        }
        match &folds[0] {
            Err(cause) if parts.is_empty() => Err(Some(cause.clone())),
            _ => Ok(OutOfSample::new(&self.study.data, rows, Predictions::stacked(&parts))),
        }
    }

    fn blended(&mut self, scope: &Scope, blend: &Weighted<'a>) -> Pending<Predictions> {
        let members = self.predict(blend.iter().map(|&(_, member)| (scope, member)))?;
        let parts = predictions_of(&members)?;
        let mut blended = Predictions::zeros(parts[0].n_rows, parts[0].width);
        blend.iter().zip(parts).for_each(|((weight, _), own)| blended.add_weighted(*weight, own));
        Ok(blended)
    }

    /// What tells about a class is its rarest, and about new groups the number of groups.
    fn n_refits(&self, n_folds: usize) -> usize {
        let data = &self.study.data;
        let n_rows = data.target.n_rows();
        let groups = data.structure.binding_groups().map(|groups| Grouping::new(groups).count);
        let units = groups.unwrap_or(n_rows).min(data.target.informative_rows());
        let wanted = (ENOUGH_HELD_OUT * n_folds).div_ceil(units.max(1));
        wanted.min(MOST_REFITTED_ROWS / n_rows.max(1)).clamp(1, n_folds)
    }
}
