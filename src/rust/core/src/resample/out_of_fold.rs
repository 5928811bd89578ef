//! Finds out-of-sample predictions for a final fit's postprocessor, with as few refits as will do.

use super::plan::{Candidate, Scope};
use super::planner::{Pending, Planner, all_ready, attempt};
use super::scorer::predictions_of;
use crate::data::frame::all_finite;
use crate::data::target::Predictions;
use crate::learn::HeldOut;
use crate::postprocess::{OutOfSample, Postprocessor};
use crate::split::groups::Grouping;
use crate::store::payload::POSTPROCESSOR;
use crate::{Error, Result, Warning};

/// Refits go on until so many rows or groups have been held out,
const ENOUGH_HELD_OUT: usize = 2000;
/// or until they have trained on about so many rows in all.
const MOST_REFITTED_ROWS: usize = 200_000;

/// A final fit, as its postprocessor sees it.
pub(super) struct Sources<'a> {
    /// The single candidates that it blends, with their weights.
    pub blend: Vec<(f64, &'a Candidate)>,
    pub free: Option<&'a HeldOut>,
    /// Whether tuning or stacking has run its inner folds already.
    pub is_validated: bool,
}

impl<'a> Planner<'a> {
    /// A fit that cannot be validated, such as one on a single group, goes without intervals and
    /// calibration. The text says why.
    pub(super) fn postprocessor(
        &mut self,
        sources: &Sources<'a>,
        warnings: &mut Vec<Warning>,
    ) -> Pending<Result<(Postprocessor, Option<String>)>> {
        let (settings, data) = (&self.study.plan.postprocess, &self.study.data);
        if let Some(ready) = &settings.ready {
            return Some(POSTPROCESSOR.unpack(&ready.0).map(|ready| (ready, None)));
        }
        let task = data.target.task();
        let is_at_hand = sources.is_validated && settings.uses_predictions(task);
        let sample = match sources.free.filter(|free| all_finite(&free.predictions.values)) {
            Some(free) => Ok(OutOfSample::new(data, free.rows.clone(), free.predictions.clone())),
            None if is_at_hand || settings.needs_predictions(task) => self.out_of_fold(sources)?,
            None => return Some(Ok((Postprocessor::without_rows(settings.rule), None))),
        };
        Some(match sample {
            Ok(sample) => Ok((Postprocessor::fit(&sample, data, settings), None)),
            Err(fatal @ (Error::Interrupted | Error::Internal(_))) => Err(fatal),
            Err(cause) if settings.rule.recall.is_some() => Err(Error::BadInput(format!(
                "`recall` needs out-of-fold predictions to set the threshold on. {cause}"
            ))),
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
        })
    }

    /// From the inner folds on which the whole blend could be fitted.
    fn out_of_fold(&mut self, sources: &Sources<'a>) -> Pending<Result<OutOfSample>> {
        let scopes = attempt!(self.inner_scopes(&Scope::default()));
        let count = if sources.is_validated { scopes.len() } else { self.n_refits(scopes.len()) };
        // Under time, the last folds are the most like the future.
        let scopes = &scopes[scopes.len() - count..];
        let folds = all_ready(scopes.iter().map(|scope| self.blended(scope, &sources.blend)))?;
        let (mut rows, mut parts) = (Vec::new(), Vec::new());
        for (scope, fold) in scopes.iter().zip(&folds) {
            if let Ok(predictions) = fold {
                rows.extend(attempt!(self.study.sides(scope)).1.rows);
                parts.push(predictions);
            }
        }
        Some(match &folds[0] {
            Err(cause) if parts.is_empty() => Err(cause.clone()),
            _ => Ok(OutOfSample::new(&self.study.data, rows, Predictions::stacked(&parts))),
        })
    }

    fn blended(
        &mut self,
        scope: &Scope,
        blend: &[(f64, &'a Candidate)],
    ) -> Pending<Result<Predictions>> {
        let members = attempt!(self.predict(blend.iter().map(|&(_, member)| (scope, member)))?);
        let parts = attempt!(predictions_of(&members));
        let mut blended = Predictions::zeros(parts[0].n_rows, parts[0].width);
        blend.iter().zip(parts).for_each(|((weight, _), own)| blended.add_weighted(*weight, own));
        Some(Ok(blended))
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
