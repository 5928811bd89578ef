//! What a score depends on besides outcomes and predictions.

use std::sync::Arc;

use serde::Serialize;

use super::threshold::{ThresholdRule, called};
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
    /// The predicted classes, if the target has any.
    pub(super) called: Vec<u32>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) blocks: Vec<u8>,
    pub(super) left_out: Vec<u32>,
}

impl CustomRows {
    pub(super) fn new(truth: Vec<f64>, predictions: Predictions, threshold: Option<f64>) -> Self {
        let called = (0..truth.len()).map(|row| called(&predictions, row, threshold)).collect();
        Self { truth, predictions, called, weights: None, blocks: Vec::new(), left_out: Vec::new() }
    }
}

/// Whether the metric is lower for good predictions than for bad ones. `None` if a trial cannot
/// tell them apart. `n_classes` is zero for numbers.
pub fn is_loss(metric: &CustomMetric, n_classes: usize) -> Option<bool> {
    let width = n_classes.max(1);
    let n_rows = 4 * n_classes.max(2);
    let truth = |row: usize| if n_classes == 0 { row + 1 } else { row % n_classes };
    // One row of each class stays right, since some metrics are undefined without any.
    let wrong =
        |row| if n_classes == 0 { n_rows - row } else { truth(row + usize::from(row >= width)) };
    let score = |guess: &dyn Fn(usize) -> usize| {
        let value = |class, row: usize| match n_classes {
            0 => guess(row) as f64 + if row % 2 == 0 { -0.01 } else { 0.01 },
            _ => 0.1 / width as f64 + 0.9 * f64::from(guess(row) == class),
        };
        let values = (0..width * n_rows).map(|at| value(at / n_rows, at % n_rows)).collect();
        let outcomes = (0..n_rows).map(|row| truth(row) as f64).collect();
        metric(CustomRows::new(outcomes, Predictions { n_rows, width, values }, None)).pop()
    };
    score(&truth)?.partial_cmp(&score(&wrong)?).filter(|it| it.is_ne()).map(|it| it.is_lt())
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
