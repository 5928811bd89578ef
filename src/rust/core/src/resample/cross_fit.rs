//! Scores a postprocessor as part of its model: each split is calibrated, and its threshold chosen,
//! on the predictions of the other splits' rows. Under time, those are the earlier ones.

use std::borrow::Cow;

use rayon::prelude::*;

use super::plan::Study;
use super::planner::Assessed;
use super::scorer::Assessment;
use crate::data::frame::gather;
use crate::data::target::Predictions;
use crate::metric::BlockSums;
use crate::postprocess::{OutOfSample, Postprocessor};
use crate::{Context, Error, Result};

pub(super) struct CrossFitted<'a> {
    /// Of all the splits.
    pub postprocessor: Postprocessor,
    /// Their scores are those after postprocessing. Their predictions are still the candidate's own,
    /// which rank across splits as the final model's will: its one curve keeps their order.
    pub splits: Vec<Assessed<'a>>,
    pub calibrated: Vec<Predictions>,
}

impl Study<'_> {
    /// From one assessment per split, with its predictions.
    pub(super) fn cross_fit<'a>(
        &self,
        splits: Vec<Assessed<'a>>,
        context: &Context,
    ) -> Result<CrossFitted<'a>> {
        let (settings, held_out) = (&self.plan.postprocess, self.splits()?);
        let sound = splits.iter().map(|split| split.as_deref().map_err(Error::clone));
        let sound: Vec<&Assessment> = sound.collect::<Result<_>>()?;
        let parts: Vec<_> = sound.iter().map(|it| it.predictions()).collect::<Result<_>>()?;
        let rows: Vec<Vec<u32>> = (0..splits.len()).map(|at| held_out.get(at).test).collect();
        let sample = OutOfSample::new(&self.data, rows.concat(), Predictions::stacked(&parts));
        let whole = Postprocessor::fit(&sample, &self.data, settings);
        if !whole.calibrates() && !settings.rule.is_fitted() {
            let calibrated = parts.into_iter().cloned().collect();
            return Ok(CrossFitted { postprocessor: whole, splits, calibrated });
        }
        let blocks = self.blocks();
        let assess = |at: usize| {
            context.check()?;
            let others = sample.take(&self.entries_apart_from(&rows[at], &sample));
            let own = Postprocessor::for_classes(&others, settings.rule, whole.calibrates());
            let (rows, truth) = (&rows[at], self.data.target.take(&rows[at]));
            let predictions = own.calibrated(parts[at].clone());
            let sums = match own.threshold.or_else(|| settings.rule.expected(&predictions)) {
                None => BlockSums::new(blocks, rows, &truth, &predictions),
                threshold => BlockSums::at_threshold(blocks, rows, &truth, &predictions, threshold),
            };
            let assessed = Assessment { scores: sums.scores(), sums, ..sound[at].clone() };
            Ok((Ok(Cow::Owned(assessed)), predictions))
        };
        let (splits, calibrated) =
            (0..splits.len()).into_par_iter().map(assess).collect::<Result<_>>()?;
        Ok(CrossFitted { postprocessor: whole, splits, calibrated })
    }

    /// The entries whose outcomes may shape the predictions of these rows.
    fn entries_apart_from(&self, rows: &[u32], sample: &OutOfSample) -> Vec<u32> {
        let structure = &self.data.structure;
        let mut is_own = vec![false; self.data.target.n_rows()];
        rows.iter().for_each(|&row| is_own[row as usize] = true);
        let times = structure.times.as_ref().map(|times| gather(times, rows)).unwrap_or_default();
        let start = times.into_iter().fold(f64::INFINITY, f64::min);
        let is_apart = |row: u32| !is_own[row as usize] && structure.is_finished(row, start);
        (0..).zip(&sample.rows).filter(|it| is_apart(*it.1)).map(|it| it.0).collect()
    }
}
