//! Out-of-sample predictions that a fit gives nearly for free, which spare it any refit.

use serde::{Deserialize, Serialize};

use super::TrainingSet;
use crate::data::frame::gather;
use crate::data::target::Predictions;

/// Predictions of some training rows, each made as if its row had been left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldOut {
    /// Their numbers in the dataset.
    pub rows: Vec<u32>,
    pub predictions: Predictions,
}

impl HeldOut {
    /// For the rows at these positions of a set whose rows are exchangeable.
    pub fn at(set: &TrainingSet, positions: &[u32], predictions: Predictions) -> Self {
        Self { rows: gather(set.rows(), positions), predictions }
    }

    /// From the errors of a numeric target at these positions.
    pub(super) fn of_errors(
        set: &TrainingSet,
        target: &[f64],
        (positions, errors): (Vec<u32>, Vec<f64>),
    ) -> Self {
        let predicted =
            positions.iter().zip(errors).map(|(&at, error)| target[at as usize] - error);
        Self::at(set, &positions, Predictions::numeric(predicted.collect()))
    }
}
