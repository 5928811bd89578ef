//! A model, with what its fit tells beside it. Only the model is stored.

use serde::{Deserialize, Serialize};

use super::TrainingSet;
use crate::Warning;
use crate::data::frame::gather;
use crate::data::target::Predictions;

#[derive(Debug, Serialize, Deserialize)]
pub struct Fitted<M> {
    pub model: M,
    pub warnings: Vec<Warning>,
    pub details: Vec<Detail>,
    /// If the set [wants them](TrainingSet::wants_held_out), and the fit has them nearly for free.
    /// Without them, calibration and intervals cost refits.
    pub held_out: Option<HeldOut>,
}

impl<M> Fitted<M> {
    pub fn new(model: M) -> Self {
        Self { model, warnings: Vec::new(), details: Vec::new(), held_out: None }
    }

    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Fitted<N> {
        let Self { model, warnings, details, held_out } = self;
        Fitted { model: convert(model), warnings, details, held_out }
    }
}

/// Shown in R as `model$details[[name]]`: `values` named by `labels`, if any. A whole multiple of
/// `labels` makes a matrix with one row per label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detail {
    pub name: String,
    pub labels: Vec<String>,
    pub values: Vec<f64>,
}

impl Detail {
    pub fn number(name: &str, value: f64) -> Self {
        Self { name: name.into(), labels: Vec::new(), values: vec![value] }
    }
}

/// Predictions of a few thousand training rows, each made as if its row had been left out.
#[derive(Debug, Serialize, Deserialize)]
pub struct HeldOut {
    /// Their numbers in the dataset.
    pub rows: Vec<u32>,
    pub predictions: Predictions,
}

impl HeldOut {
    /// For the rows at these positions of the set.
    pub fn at(set: &TrainingSet, positions: &[u32], predictions: Predictions) -> Self {
        Self { rows: gather(set.rows(), positions), predictions }
    }
}
