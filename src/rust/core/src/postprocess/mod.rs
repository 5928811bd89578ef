//! What is fitted to a model's out-of-sample predictions, and stored with it: calibration, the
//! threshold between two classes, and prediction intervals.

mod calibrator;
mod conformal;
mod out_of_sample;
mod spread;

use serde::{Deserialize, Serialize};

use self::calibrator::{Calibrator, Gain};
pub use self::conformal::{Bounds, Conformal, MOST_ERRORS};
pub use self::out_of_sample::OutOfSample;
use crate::data::frame::tabulate;
use crate::data::target::{Predictions, Target, Task};
use crate::metric::{Metric, ThresholdRule, called};
use crate::numeric::order::sorted;
use crate::split::Dataset;
use crate::store::payload::Payload;

/// The predictions that are kept, to compare later ones with.
pub const USUAL_PREDICTIONS: usize = 400;

/// By default, nothing is done.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub rule: ThresholdRule,
    pub calibrate: Calibrate,
    pub intervals: bool,
    /// What a comparison of the same rows has fitted already.
    pub ready: Option<Payload>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Calibrate {
    #[default]
    Never,
    /// If the predictions for it cost no refit.
    IfAtHand,
    Always,
}

impl Settings {
    /// Decides on calibration where the user has not. Unless it is needed, a model that is chosen
    /// for its own calls keeps them.
    pub fn settle(&mut self, selecting: Metric, is_needed: bool) {
        let calls_likeliest = self.rule.prior().is_none() && self.rule.recall.is_none();
        self.calibrate = match self.calibrate {
            Calibrate::IfAtHand if is_needed => Calibrate::Always,
            Calibrate::IfAtHand if selecting.reads_calls && calls_likeliest => Calibrate::Never,
            unchanged => unchanged,
        };
    }

    /// Whether a cost or a recall is set on the commoner of two classes, where it works backwards.
    pub fn seeks_common_class(&self, target: &Target) -> bool {
        let Target::Classes { codes, labels } = target else { return false };
        self.rule.cost_ratio.or(self.rule.recall).is_some()
            && matches!(tabulate(codes, labels.len())[..], [first, second] if second > first)
    }

    /// Whether out-of-sample predictions would be used, if they cost no refit.
    pub fn uses_predictions(&self, task: Task) -> bool {
        let calibrates = task == Task::Classification && self.calibrate != Calibrate::Never;
        self.needs_predictions(task) || (calibrates && self.ready.is_none())
    }

    pub fn needs_predictions(&self, task: Task) -> bool {
        self.ready.is_none()
            && match task {
                Task::Regression => self.intervals,
                Task::Classification => {
                    self.calibrate == Calibrate::Always || self.rule.is_fitted()
                }
            }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Postprocessor {
    calibrator: Option<Calibrator>,
    pub threshold: Option<f64>,
    pub conformal: Option<Conformal>,
    /// Some predictions of rows like the training rows, as [`Self::outcomes`], ascending.
    #[serde(with = "crate::store::bulk")]
    pub usual: Vec<f64>,
}

#[derive(Serialize)]
pub struct Summary {
    threshold: Option<f64>,
    calibration: Option<Gain>,
    intervals: Option<conformal::Summary>,
}

impl Postprocessor {
    pub fn fit(sample: &OutOfSample, data: &Dataset, settings: &Settings) -> Self {
        let calibrates = settings.calibrate != Calibrate::Never;
        let mut fitted = Self::for_classes(sample, data, settings.rule, calibrates);
        fitted.conformal = settings.intervals.then(|| Conformal::fit(sample, data)).flatten();
        fitted.keep_usual(sample.sample(USUAL_PREDICTIONS).pooled(&data.predictors));
        fitted
    }

    /// For a model without out-of-sample predictions.
    pub fn without_rows(rule: ThresholdRule) -> Self {
        Self { threshold: rule.prior(), ..Self::default() }
    }

    /// The calibrator and the threshold alone.
    pub fn for_classes(
        sample: &OutOfSample,
        data: &Dataset,
        rule: ThresholdRule,
        calibrates: bool,
    ) -> Self {
        let mut fitted = Self::without_rows(rule);
        fitted.calibrator = calibrates.then(|| Calibrator::fit(sample)).flatten();
        if rule.is_fitted() && sample.count() > 0 {
            let calibrated = fitted.calibrated(sample.pooled(&data.predictors));
            fitted.threshold = rule.choose((&sample.truth, &calibrated, sample.weights.as_deref()));
        }
        fitted
    }

    pub fn keep_usual(&mut self, uncalibrated: Predictions) {
        self.usual = sorted(Self::outcomes(&self.calibrated(uncalibrated)));
    }

    /// One number a row: the prediction, the positive class's probability, or the likeliest of many
    /// classes.
    pub fn outcomes(predictions: &Predictions) -> Vec<f64> {
        match predictions.width {
            width @ 1..=2 => predictions.column(width - 1).to_vec(),
            _ => (0..predictions.n_rows).map(|row| called(predictions, row, None).into()).collect(),
        }
    }

    pub fn calibrated(&self, mut predictions: Predictions) -> Predictions {
        self.calibrator.iter().for_each(|calibrator| calibrator.apply(&mut predictions));
        predictions
    }

    pub fn calibrates(&self) -> bool {
        self.calibrator.is_some()
    }

    pub fn summary(&self) -> Summary {
        Summary {
            threshold: self.threshold,
            calibration: self.calibrator.as_ref().map(|calibrator| calibrator.gain),
            intervals: self.conformal.as_ref().map(Conformal::summary),
        }
    }

    pub fn is_valid(&self, width: usize) -> bool {
        self.calibrator.iter().all(|calibrator| width > 1 && calibrator.is_valid())
            && self.conformal.iter().all(|conformal| width == 1 && conformal.is_valid())
    }
}
