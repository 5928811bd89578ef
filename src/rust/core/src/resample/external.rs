//! The steps before and after a learner that the caller fits.

use serde::{Deserialize, Serialize};

use super::external_column::ExternalColumn;
use super::job::{Job, Product, Results};
use super::model::{Part, Predictor};
use super::plan::{LearnerRef, Study};
use crate::data::selection::FrameView;
use crate::data::target::{Predictions, Target};
use crate::learn::{Fitted, TrainingSet, WithWarnings};
use crate::preprocess::{Errors, Recipe, Restoration, Step};
use crate::split::{Split, Training};
use crate::{Context, Error, Result, Warning};

/// All that an external learner may see of a job.
#[derive(Serialize)]
pub struct ExternalInput {
    learners: Vec<u32>,
    x: Vec<ExternalColumn>,
    /// The raw column behind each of `x`.
    sources: Vec<u32>,
    /// Numbers, or class codes.
    y: Vec<f64>,
    weights: Option<Vec<f64>>,
    /// Inner folds of the training rows; empty if there are too few groups or times to make any.
    folds: Vec<Split>,
    /// `None` in a final fit.
    held_out: Option<Vec<ExternalColumn>>,
    /// The rows on either side, for a learner that reads the caller's own columns.
    rows: Vec<u32>,
    held_out_rows: Vec<u32>,
    seed: u32,
    /// Whether the caller is to fit once more, and give its predictions of the last of `folds`.
    needs_errors: bool,
}

#[derive(Deserialize)]
pub struct ExternalOutput {
    error: Option<String>,
    warnings: Vec<String>,
    predictions: Option<Predictions>,
    validation: Option<Validation>,
}

#[derive(Deserialize)]
struct Validation {
    /// Positions among the training rows.
    rows: Vec<u32>,
    predicted: Vec<f64>,
}

impl Validation {
    fn smear(&self, plain: &Restoration, training: &Training) -> Restoration {
        let checked = training.subset(&self.rows);
        let Target::Numeric(observed) = checked.target() else { return plain.clone() };
        let (predicted, weights) = (&self.predicted, checked.weights());
        plain.smeared(&Errors { observed, predicted, weights, are_held_out: true })
    }
}

impl Study<'_> {
    /// An error is the job's failure, to be recorded by [`Self::fail_external`].
    pub fn prepare_external(&self, job: &Job, context: &Context) -> Result<ExternalInput> {
        let (training, held_out) = self.sides(&job.scope)?;
        let prepared = self.prepare(job, &training, context)?;
        let (features, recipe) = (prepared.features(), prepared.recipe());
        let seed = self.seed(&job.scope).child("learner", 0);
        let set = TrainingSet::prepared(&job.steps, &training, &prepared, &features, seed);
        let folds = set.inner_folds(self.plan.inner_folds);
        let folds = folds.map(|folds| (0..folds.count()).map(|fold| folds.get(fold)).collect());
        let unseen = FrameView::new(&self.data.predictors, Some(&held_out.rows));
        let unseen = ExternalColumn::all(&recipe, &recipe.apply(unseen)?, unseen)?;
        Ok(ExternalInput {
            learners: job.learners.iter().filter_map(external_id).collect(),
            x: ExternalColumn::all(&recipe, &features, prepared.training().predictors())?,
            sources: recipe.sources(),
            y: set.target().to_numbers(),
            weights: set.weights().map(Vec::from),
            folds: folds.unwrap_or_default(),
            held_out: job.scope.has_held_out_rows().then_some(unseen),
            rows: prepared.training().rows().to_vec(),
            held_out_rows: held_out.rows.clone(),
            seed: (set.seed.0 >> 33) as u32,
            needs_errors: self.needs_smearing(&recipe.restoration),
        })
    }

    pub fn fail_external(job: &Job, error: Error) -> Result<Results> {
        Results::of(job, Err(error))
    }

    /// Takes one output per learner of the job.
    pub fn finish_external(
        &self,
        job: &Job,
        outputs: Vec<ExternalOutput>,
        context: &Context,
    ) -> Result<Results> {
        let (training, scorer) = self.sides(&job.scope)?;
        let product = |(output, id): (ExternalOutput, u32)| {
            let warned = output.warnings.into_iter();
            let warnings = warned.map(|text| Warning::new("custom_learner", text)).collect();
            let fitted_recipe = || -> Result<Recipe> {
                let prepared = self.prepare(job, &training, context)?;
                let mut recipe = prepared.recipe();
                if let Some(validation) = &output.validation {
                    recipe.restoration = validation.smear(&recipe.restoration, prepared.training());
                }
                Ok(recipe)
            };
            match (output.error, output.predictions) {
                (Some(cause), _) => Err(Error::FitFailed(cause)),
                (None, Some(mut value)) => {
                    if job.steps.iter().any(Step::changes_target) {
                        fitted_recipe()?.restoration.restore(&mut value);
                    }
                    let outcome = WithWarnings { value, warnings };
                    scorer.assess(outcome, job.keep_predictions).map(Product::Assessed)
                }
                (None, None) => {
                    let part =
                        Part { recipe: fitted_recipe()?, predictor: Predictor::External(id) };
                    Ok(Product::Fitted(Box::new(Fitted { warnings, ..Fitted::new(part) })))
                }
            }
        };
        let ids = job.learners.iter().filter_map(external_id);
        Results::of(job, Ok(outputs.into_iter().zip(ids).map(product).collect()))
    }
}

fn external_id(learner: &LearnerRef) -> Option<u32> {
    if let LearnerRef::External(id) = learner { Some(*id) } else { None }
}
