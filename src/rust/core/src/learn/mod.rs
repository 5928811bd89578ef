//! Learners: a specification is a [`Learner`], and what it learns is a [`Model`].

pub mod baseline;
mod blocks;
pub mod contributions;
pub mod default_steps;
mod held_out;
pub mod kernel;
pub mod linear;
pub mod permuted;
pub mod registry;
mod training_set;
pub mod tree;

use serde::{Deserialize, Serialize};

pub use self::held_out::HeldOut;
use self::permuted::PermutedPredictor;
pub use self::training_set::TrainingSet;
use crate::data::features::{FeatureKind, Features};
use crate::data::target::{Predictions, Task};
use crate::{Context, Error, Result, Warning, fail};

/// A model, or whatever was made from it, with the warnings of its fit.
pub struct WithWarnings<T> {
    pub value: T,
    pub warnings: Vec<Warning>,
}

impl<T> WithWarnings<T> {
    pub fn quiet(value: T) -> Self {
        Self { value, warnings: Vec::new() }
    }

    pub fn try_map<U>(self, convert: impl FnOnce(T) -> Result<U>) -> Result<WithWarnings<U>> {
        Ok(WithWarnings { value: convert(self.value)?, warnings: self.warnings })
    }
}

impl<M: Model> WithWarnings<M> {
    pub fn predict(self, rows: &Features, context: &Context) -> Result<WithWarnings<Predictions>> {
        self.try_map(|model| model.predict(Output::Prediction, rows, context))
    }
}

pub type Validated<M> = (WithWarnings<M>, Option<HeldOut>);

/// Receives a candidate's position and its held-out predictions, from any thread, in any order.
pub type Sink<'a> = dyn Fn(usize, Result<WithWarnings<Predictions>>) + Sync + 'a;

pub trait Learner: Sized + Sync {
    type Model: Model;

    /// The registry refuses any other task, and case weights that the learner would ignore.
    const TASKS: &[Task] = &[Task::Regression, Task::Classification];
    const USES_WEIGHTS: bool = false;
    /// Such a learner gets no imputation by default.
    const TAKES_MISSING: bool = false;

    /// Refuses too many training rows. Tuning asks first, because its folds are smaller.
    fn check_rows(&self, _n_rows: usize) -> Result<()> {
        Ok(())
    }

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<WithWarnings<Self::Model>>;

    /// The same fit, with out-of-sample predictions of a few thousand rows if it has them nearly
    /// for free. Without them, calibration and intervals cost refits.
    fn fit_with_held_out(
        &self,
        set: &TrainingSet,
        context: &Context,
    ) -> Result<Validated<Self::Model>> {
        Ok((self.fit(set, context)?, None))
    }

    /// Gives `sink` each candidate's predictions, which equal those of its own `fit`. Override it
    /// to share work between candidates. An error returned here fails every unreported candidate.
    fn assess(
        candidates: &[&Self],
        set: &TrainingSet,
        held_out: &Features,
        sink: &Sink,
        context: &Context,
    ) -> Result<()> {
        for (position, candidate) in candidates.iter().enumerate() {
            context.check()?;
            sink(
                position,
                candidate.fit(set, context).and_then(|fit| fit.predict(held_out, context)),
            );
        }
        Ok(())
    }
}

/// What a model can be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    /// A number, or a probability for each class. Every model gives it.
    Prediction,
    StdDev,
    Decision,
}

impl Output {
    /// Refuses every kind but the plain prediction. A model calls it after the kinds that it has.
    pub fn require_prediction(self) -> Result<()> {
        match self {
            Self::Prediction => Ok(()),
            Self::StdDev => fail!(BadInput, "Only `learner_gp()` predicts a standard deviation."),
            Self::Decision => {
                fail!(BadInput, "Only a classifying `learner_svm()` has decision values.")
            }
        }
    }
}

pub trait Model: Sync {
    /// A row's prediction does not depend on the other rows, to the last bit.
    fn predict(
        &self,
        output: Output,
        features: &Features,
        context: &Context,
    ) -> Result<Predictions>;

    /// After this passes on a decoded model, predicting from such features cannot panic or hang.
    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()>;

    /// A quicker way than predicting afresh after each shuffle, if the model has one. `by_column`
    /// lists the features made from each raw column.
    fn permuted<'a>(
        &'a self,
        _features: &'a Features,
        _by_column: &'a [Vec<usize>],
        _context: &'a Context,
    ) -> Result<Option<PermutedPredictor<'a>>> {
        Ok(None)
    }

    /// What its contributions can be computed from.
    fn form(&self) -> contributions::Form<'_> {
        contributions::Form::Opaque
    }

    /// Readable facts about the fit, given the names of its features.
    fn details(&self, _names: &[String]) -> Vec<Detail> {
        Vec::new()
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

/// The error of a learner that was given the other kind of target.
pub fn wrong_task(learner: &str, needs: &str) -> Error {
    Error::BadInput(format!("`{learner}()` needs a {needs} target."))
}
