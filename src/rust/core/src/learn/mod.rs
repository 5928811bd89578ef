//! Learners: a specification is a [`Learner`], and what it learns is a [`Model`].

pub mod baseline;
mod blocks;
pub mod contributions;
pub mod default_steps;
mod fitted;
pub mod kernel;
pub mod linear;
mod link;
mod mean_variance;
pub mod permuted;
pub mod registry;
mod training_set;
pub mod tree;

use serde::Deserialize;

pub use self::fitted::{Detail, Fitted, HeldOut};
pub use self::link::Link;
use self::permuted::PermutedPredictor;
pub use self::training_set::TrainingSet;
use crate::data::features::{FeatureKind, Features};
use crate::data::target::{Predictions, Task};
use crate::{Context, Result, Warning, fail};

/// What was made from a model, with the warnings of its fit.
pub struct WithWarnings<T> {
    pub value: T,
    pub warnings: Vec<Warning>,
}

impl<T> WithWarnings<T> {
    pub fn quiet(value: T) -> Self {
        Self { value, warnings: Vec::new() }
    }
}

/// What candidates are trained on, and the rows that they are to predict.
#[derive(Clone, Copy)]
pub struct Fold<'a> {
    pub set: &'a TrainingSet<'a>,
    pub held_out: &'a Features<'a>,
    /// Receives a candidate's position and its predictions, from any thread, in any order.
    pub sink: &'a (dyn Fn(usize, Result<WithWarnings<Predictions>>) + Sync),
    pub context: &'a Context,
}

impl Fold<'_> {
    pub fn report(&self, position: usize, fitted: Result<Fitted<impl Model>>) {
        let predicted = fitted.and_then(|Fitted { model, warnings, .. }| {
            Ok(WithWarnings { value: model.predict(self.held_out, self.context)?, warnings })
        });
        (self.sink)(position, predicted)
    }
}

pub trait Learner: Sized + Sync {
    type Model: Model;

    /// The registry refuses any other task.
    const TASKS: &[Task] = &[Task::Regression, Task::Classification];
    /// Such a learner gets no imputation by default.
    const TAKES_MISSING: bool = false;

    /// Refuses too many training rows. Tuning asks first, because its folds are smaller.
    fn check_rows(&self, _n_rows: usize) -> Result<()> {
        Ok(())
    }

    /// Every learner uses the set's case weights.
    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<Self::Model>>;

    /// Reports each candidate's predictions, which equal those of its own `fit`. Override it
    /// to share work between candidates. An error returned here fails every unreported candidate.
    fn assess(candidates: &[&Self], fold: &Fold) -> Result<()> {
        for (position, candidate) in candidates.iter().enumerate() {
            fold.context.check()?;
            fold.report(position, candidate.fit(fold.set, fold.context));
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

pub trait Model: Sync {
    /// A row's prediction does not depend on the other rows, to the last bit.
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions>;

    fn std_dev(&self, _features: &Features, _context: &Context) -> Result<Predictions> {
        fail!(BadInput, "Only `learner_gp()` predicts a standard deviation.")
    }

    fn decision_values(&self, _features: &Features, _context: &Context) -> Result<Predictions> {
        fail!(BadInput, "Only a classifying `learner_svm()` has decision values.")
    }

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
}
