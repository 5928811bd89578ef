//! Scores a postprocessor as part of its model: each split is calibrated, and its threshold chosen,
//! on the predictions of the other splits' rows. Under time, those are the earlier ones.

use std::borrow::Cow;

use rayon::prelude::*;

use super::plan::Study;
use super::scorer::{Assessment, Folds, predictions_of};
use crate::data::frame::gather;
use crate::data::target::Predictions;
use crate::metric::BlockSums;
use crate::postprocess::{OutOfSample, Postprocessor};
use crate::{Context, Result};

pub(super) struct CrossFitted<'a> {
    /// Of all the splits.
    pub postprocessor: Postprocessor,
    /// Their scores are those after postprocessing. Their predictions are still the candidate's own,
    /// which rank across splits as the final model's will: its one curve keeps their order.
    pub folds: Folds<'a>,
    /// Split after split.
    pub calibrated: Predictions,
}

impl Study<'_> {
    /// `rows` are those that each split holds out.
    pub(super) fn cross_fit<'a>(
        &self,
        folds: Folds<'a>,
        rows: &[Vec<u32>],
        context: &Context,
    ) -> Result<CrossFitted<'a>> {
        let settings = &self.plan.postprocess;
        let parts = predictions_of(&folds)?;
        let sample = OutOfSample::new(&self.data, rows.concat(), Predictions::stacked(&parts));
        let whole = Postprocessor::fit(&sample, &self.data, settings);
        if !whole.calibrates() && !settings.rule.is_fitted() {
            let calibrated = Predictions::stacked(&parts);
            return Ok(CrossFitted { postprocessor: whole, folds, calibrated });
        }
        let assess = |at: usize| {
            context.check()?;
            let others = sample.take(&self.entries_apart_from(&rows[at], &sample));
            let own =
                Postprocessor::for_classes(&others, &self.data, settings.rule, whole.calibrates());
            let (rows, truth) = (&rows[at], self.data.target.take(&rows[at]));
            let predictions = own.calibrated(parts[at].clone());
            let threshold = own.threshold.or_else(|| settings.rule.expected(&predictions));
            let mut sums =
                BlockSums::unranked(self.blocks(), rows, &truth, &predictions, threshold);
            sums.rank(self.blocks(), rows, &truth, &predictions);
            let assessed = Assessment { scores: sums.scores(), sums, ..folds[at].as_ref().clone() };
            Ok((Cow::Owned(assessed), predictions))
        };
        let (folds, parts): (_, Vec<_>) =
            (0..folds.len()).into_par_iter().map(assess).collect::<Result<_>>()?;
        let calibrated = Predictions::stacked(&Vec::from_iter(&parts));
        Ok(CrossFitted { postprocessor: whole, folds, calibrated })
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
