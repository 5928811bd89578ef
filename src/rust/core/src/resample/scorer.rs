//! The only holder of held-out targets: it sees predictions, and no learner sees it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::data::target::{Predictions, Target};
use crate::learn::WithWarnings;
use crate::metric::{BlockSums, Blocks, residuals};
use crate::{Error, Result, Warning};

/// How one candidate did on one set of held-out rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Assessment {
    pub scores: Vec<f64>,
    pub sums: BlockSums,
    pub predictions: Option<Predictions>,
    pub warnings: Vec<Warning>,
    /// Its share of its job's time. Only a time budget reads it.
    pub seconds: f64,
}

impl Assessment {
    /// For an assessment that was asked to keep them.
    pub fn predictions(&self) -> Result<&Predictions> {
        self.predictions.as_ref().ok_or_else(|| Error::Internal("Predictions were lost.".into()))
    }
}

pub(super) type Assessed<'a> = Cow<'a, Assessment>;

/// One for each split.
pub(super) type Folds<'a> = Vec<Assessed<'a>>;

pub(super) fn pooled_sums(folds: &Folds) -> BlockSums {
    let mut pooled = folds[0].sums.clone();
    folds[1..].iter().for_each(|fold| pooled.merge(&fold.sums));
    pooled
}

pub(super) fn predictions_of<'f>(folds: &'f Folds) -> Result<Vec<&'f Predictions>> {
    folds.iter().map(|fold| fold.predictions()).collect()
}

pub(super) struct Scorer<'a> {
    /// The same for all folds of a scope, so that their sums can be pooled.
    pub blocks: Cow<'a, Blocks>,
    pub rows: Vec<u32>,
    pub truth: Target<'static>,
}

impl Scorer<'_> {
    /// Residuals whose squares count by the rows' case weights.
    pub fn weighted_residuals(&self, predictions: &Predictions) -> Vec<f64> {
        let mut errors = residuals(&self.truth, predictions);
        let weights = self.blocks.scoring.weights_of(&self.rows).unwrap_or_default();
        errors.iter_mut().zip(weights.iter().cycle()).for_each(|(error, w)| *error *= w.sqrt());
        errors
    }

    pub fn assess(&self, outcome: WithWarnings<Predictions>, keep: bool) -> Result<Assessment> {
        let WithWarnings { value: predictions, warnings } = outcome;
        predictions.check_usable(self.rows.len(), self.truth.width())?;
        let sums = BlockSums::new(&self.blocks, &self.rows, &self.truth, &predictions);
        let predictions = keep.then_some(predictions);
        Ok(Assessment { scores: sums.scores(), sums, predictions, warnings, seconds: 0.0 })
    }
}
