//! The table of metrics. R reads it too, so a new metric is one more record here.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::interval::{self, Jackknife};
use super::sums::{ABSOLUTE, COST, CUSTOM, CUSTOM_WEIGHT, Overall, SQUARED, Sum, WEIGHT};
use crate::data::target::{Target, Task};

/// R names a metric, and gets the record without its functions.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Metric {
    pub name: &'static str,
    pub label: &'static str,
    /// Completes "RMSE is ...".
    meaning: &'static str,
    /// `None` for a metric of any task.
    pub task: Option<Task>,
    /// The best and the worst possible score, which give the direction too.
    pub(super) best: f64,
    pub(super) worst: f64,
    /// False for a metric that adds up row by row. True where a row's term depends on the other
    /// rows' predictions, as a rank does.
    pub needs_predictions: bool,
    /// False for a metric that says little without a threshold, a cost or the caller's function.
    pub stands_alone: bool,
    /// Whether it may depend on which class a row is called.
    pub reads_calls: bool,
    #[serde(skip)]
    pub(super) formula: fn(&Overall, Sum) -> f64,
    #[serde(skip)]
    pub(super) interval: fn(&Jackknife) -> (f64, f64),
}

/// Within a task, this is the order of every vector of scores. Metrics of any task come first.
pub const METRICS: [Metric; 15] = [
    CUSTOM_LOSS,
    CUSTOM_SCORE,
    RMSE,
    MAE,
    R2,
    ACCURACY,
    BALANCED_ACCURACY,
    AUC,
    LOG_LOSS,
    BRIER,
    PR_AUC,
    F1,
    PRECISION,
    RECALL,
    EXPECTED_COST,
];

/// The metric that selects in each task unless the user names one.
pub const DEFAULT_METRICS: [Metric; 2] = [RMSE, LOG_LOSS];

pub const RMSE: Metric = Metric {
    name: "rmse",
    label: "RMSE",
    meaning: "the size of a typical error, with large errors counting more. Lower is better.",
    task: Some(Task::Regression),
    best: 0.0,
    worst: f64::INFINITY,
    needs_predictions: false,
    stands_alone: true,
    reads_calls: false,
    formula: |overall, sum| (sum(SQUARED) / sum(WEIGHT)).sqrt() * overall.scale,
    interval: interval::rmse,
};

pub const MAE: Metric = Metric {
    name: "mae",
    label: "MAE",
    meaning: "the mean size of an error. Lower is better.",
    formula: |overall, sum| sum(ABSOLUTE) / sum(WEIGHT) * overall.scale,
    interval: interval::mae,
    ..RMSE
};

pub const R2: Metric = Metric {
    name: "r2",
    label: "R-squared",
    meaning: "the share of the target's variation that is predicted. The best is 1.",
    best: 1.0,
    worst: f64::NEG_INFINITY,
    formula: Overall::r2,
    interval: interval::r2,
    ..RMSE
};

pub const ACCURACY: Metric = Metric {
    name: "accuracy",
    label: "accuracy",
    meaning: "the share of rows whose class is predicted correctly.",
    task: Some(Task::Classification),
    best: 1.0,
    worst: 0.0,
    needs_predictions: false,
    stands_alone: true,
    reads_calls: true,
    formula: Overall::accuracy,
    interval: interval::accuracy,
};

pub const BALANCED_ACCURACY: Metric = Metric {
    name: "balanced_accuracy",
    label: "balanced accuracy",
    meaning: "the share predicted correctly, with each class counting the same.",
    formula: Overall::mean_recall,
    interval: interval::balanced_accuracy,
    ..ACCURACY
};

pub const AUC: Metric = Metric {
    name: "auc",
    label: "AUC",
    meaning: "how often a row of a class ranks above a row of another. Guessing scores 0.5.",
    needs_predictions: true,
    reads_calls: false,
    formula: Overall::auc,
    interval: interval::auc,
    ..ACCURACY
};

pub const LOG_LOSS: Metric = Metric {
    name: "log_loss",
    label: "log loss",
    meaning: "how little probability the true class gets. Lower is better, and 0 is perfect.",
    task: Some(Task::Classification),
    formula: |_, sum| sum(ABSOLUTE) / sum(WEIGHT),
    interval: interval::log_loss,
    ..RMSE
};

pub const BRIER: Metric = Metric {
    name: "brier",
    label: "Brier score",
    meaning: "the squared error of the probabilities. Lower is better.",
    worst: 1.0,
    formula: |_, sum| sum(SQUARED) / sum(WEIGHT),
    interval: interval::brier,
    ..LOG_LOSS
};

const PR_AUC: Metric = Metric {
    name: "pr_auc",
    label: "average precision",
    meaning: "the area under the precision-recall curve. Guessing scores the share of positives.",
    formula: Overall::average_precision,
    interval: interval::of_positives,
    ..AUC
};

const F1: Metric = Metric {
    name: "f1",
    label: "F1",
    meaning: "the harmonic mean of precision and recall. The best is 1.",
    stands_alone: false,
    formula: Overall::f1,
    interval: interval::f1,
    ..ACCURACY
};

const PRECISION: Metric = Metric {
    name: "precision",
    label: "precision",
    meaning: "the share of the flagged rows that are positive.",
    formula: Overall::precision,
    interval: interval::precision,
    ..F1
};

const RECALL: Metric = Metric {
    name: "recall",
    label: "recall",
    meaning: "the share of the positive rows that are flagged.",
    formula: Overall::recall,
    interval: interval::of_positives,
    ..F1
};

const EXPECTED_COST: Metric = Metric {
    name: "cost",
    label: "cost per row",
    meaning: "the mean cost of wrong decisions, where a false alarm costs 1. Lower is better.",
    stands_alone: false,
    reads_calls: true,
    formula: |overall, sum| sum(COST) / sum(WEIGHT) * overall.scale,
    interval: interval::cost,
    ..LOG_LOSS
};

const CUSTOM_LOSS: Metric = Metric {
    name: "custom_loss",
    label: "custom loss",
    meaning: "the metric that was given as a function. Lower is better.",
    task: None,
    best: f64::NEG_INFINITY,
    worst: f64::INFINITY,
    needs_predictions: false,
    stands_alone: false,
    reads_calls: true,
    formula: |_, sum| sum(CUSTOM) / sum(CUSTOM_WEIGHT),
    interval: interval::symmetric,
};

const CUSTOM_SCORE: Metric = Metric {
    name: "custom_score",
    label: "custom score",
    meaning: "the metric that was given as a function. Higher is better.",
    best: f64::INFINITY,
    worst: f64::NEG_INFINITY,
    ..CUSTOM_LOSS
};

impl Metric {
    pub fn all(target: &Target) -> Vec<Self> {
        Self::of_task(target.task()).collect()
    }

    pub(super) fn of_task(task: Task) -> impl Iterator<Item = Self> {
        METRICS.into_iter().filter(move |metric| metric.task.is_none_or(|own| own == task))
    }

    /// Where the metric stands in a vector of scores.
    pub fn position(self) -> usize {
        let metrics = Self::of_task(self.task.unwrap_or(Task::Regression));
        metrics.take_while(|metric| metric.name != self.name).count()
    }

    /// How much better `score` is than `other`; negative when it is worse.
    pub fn gain(self, score: f64, other: f64) -> f64 {
        if self.best < self.worst { other - score } else { score - other }
    }
}

impl<'de> Deserialize<'de> for Metric {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let found = METRICS.into_iter().find(|metric| metric.name == name);
        found.ok_or_else(|| D::Error::custom(format!("unknown metric `{name}`")))
    }
}
