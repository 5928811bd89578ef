//! What a score depends on besides outcomes and predictions.

use std::sync::Arc;

use serde::Serialize;

use super::threshold::ThresholdRule;
use crate::data::frame::gather;
use crate::data::target::Predictions;
use crate::numeric::weighted::unit_mean;

#[derive(Clone, Default)]
pub struct Scoring {
    /// One for each row that a score may name, with a mean of one.
    weights: Option<Arc<[f64]>>,
    pub rule: ThresholdRule,
    pub custom: Option<CustomMetric>,
}

/// The caller's metric: its value on all the rows, and then without each of the blocks `left_out`.
/// A value that is missing or not finite is undefined.
pub type CustomMetric = Arc<dyn Fn(CustomRows) -> Vec<f64> + Send + Sync>;

#[derive(Serialize)]
pub struct CustomRows {
    /// Numbers, or class codes.
    pub(super) truth: Vec<f64>,
    pub(super) predictions: Predictions,
    /// Empty for numbers.
    pub(super) called: Vec<u32>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) blocks: Vec<u8>,
    pub(super) left_out: Vec<u32>,
}

impl Scoring {
    pub fn new(
        weights: Option<Vec<f64>>,
        rule: ThresholdRule,
        custom: Option<CustomMetric>,
    ) -> Self {
        Self { weights: weights.map(|weights| unit_mean(weights).into()), rule, custom }
    }

    pub fn weights_of(&self, rows: &[u32]) -> Option<Vec<f64>> {
        self.weights.as_ref().map(|weights| gather(weights, rows))
    }
}
