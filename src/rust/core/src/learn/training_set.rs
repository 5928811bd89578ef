//! All that a learner may see.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::mean_variance::MeanVariance;
use crate::data::bins::sample_positions;
use crate::data::features::Features;
use crate::data::selection::ValuesView;
use crate::data::target::Target;
use crate::postprocess::MOST_ERRORS;
use crate::preprocess::{Action, AppliedTo, PreparedSet, Step, encoding_folds, prepare};
use crate::runtime::seed::Seed;
use crate::split::{Balance, Split, Splits, Training};
use crate::{Context, Result, fail};

/// A validation set is the last of this many inner folds: under time, the latest rows.
const VALIDATION_FOLDS: usize = 5;

/// The prepared training rows of one job.
pub struct TrainingSet<'a> {
    pub features: &'a Features<'a>,
    /// The same for every candidate of a job, so a result does not depend on its companions.
    pub seed: Seed,
    /// Whether out-of-sample predictions of the rows would be put to use.
    pub uses_held_out: bool,
    training: &'a Training<'a>,
    /// The steps that made the set, and the rows that they were given.
    origin: (&'a [Step], &'a Training<'a>),
    mean_variances: OnceLock<Vec<MeanVariance>>,
}

impl<'a> TrainingSet<'a> {
    /// For features that no step has made.
    pub fn new(training: &'a Training<'a>, features: &'a Features<'a>, seed: Seed) -> Self {
        Self {
            features,
            seed,
            uses_held_out: false,
            training,
            origin: (&[], training),
            mean_variances: OnceLock::new(),
        }
    }

    pub fn prepared(
        steps: &'a [Step],
        given: &'a Training<'a>,
        set: &'a PreparedSet<'a>,
        features: &'a Features<'a>,
        seed: Seed,
    ) -> Self {
        Self { origin: (steps, given), ..Self::new(set.training(), features, seed) }
    }

    /// One known outcome per row of `features`.
    pub fn target(&self) -> &Target<'a> {
        self.training.target()
    }

    /// The target, for a learner of regression alone.
    pub fn numbers(&self) -> Result<&[f64]> {
        let Target::Numeric(values) = self.target() else {
            fail!(BadInput, "This learner needs a numeric target.");
        };
        Ok(values)
    }

    /// One positive case weight per row.
    pub fn weights(&self) -> Option<&[f64]> {
        self.training.weights()
    }

    /// One for each feature. A linear fit and its recipe share the pass.
    pub fn mean_variances(&self) -> &[MeanVariance] {
        // Computed outside the lock, since a waiting thread of rayon's may take up another caller.
        if let Some(mean_variances) = self.mean_variances.get() {
            return mean_variances;
        }
        let of = |feature| MeanVariance::of(self.features, feature, self.weights());
        let mean_variances = (0..self.features.n_features()).into_par_iter().map(of).collect();
        self.mean_variances.get_or_init(|| mean_variances)
    }

    /// Folds of the set's own rows that obey the declaration. The steps have seen them all.
    pub fn inner_folds(&self, k: usize) -> Result<Splits> {
        self.training.inner_folds(k, Balance::Target, self.seed.child("lesson folds", 0))
    }

    /// [`Self::inner_folds`] for a target encoding within the learner.
    pub fn encoding_folds(&self) -> Result<Splits> {
        encoding_folds(self.training, VALIDATION_FOLDS, self.seed)
    }

    /// False when groups, copies or time tie rows together.
    pub fn rows_are_independent(&self) -> bool {
        self.training.structure().rows_are_independent()
    }

    /// Whether leaving a row out of the learner alone leaves it out of the whole pipeline: nothing
    /// ties rows together, and no step has read the target or changed the rows.
    pub fn rows_are_exchangeable(&self) -> bool {
        let (steps, given) = self.origin;
        let has_levels = |at: usize, least: u32| match given.predictors().column(at).values {
            ValuesView::Categories { labels, .. } => labels.len() >= least as usize,
            ValuesView::Numbers(_) => false,
        };
        let ignores_target = |step: &Step| match step.action {
            Action::TargetEncode { min_levels, .. } => {
                !(0..given.predictors().n_columns()).any(|at| has_levels(at, min_levels))
            }
            Action::Impute { .. } | Action::Scale {} | Action::OneHot {} | Action::Pca(_) => true,
            _ => false,
        };
        self.rows_are_independent() && steps.iter().all(ignores_target)
    }

    pub fn wants_held_out(&self) -> bool {
        self.uses_held_out && self.rows_are_exchangeable()
    }

    /// A random sample of the rows, large enough for prediction intervals. Ascending.
    pub fn sample_positions(&self) -> Vec<u32> {
        sample_positions(self.rows().len(), MOST_ERRORS, self.seed.child("held out", 0))
    }

    /// The rows' numbers in the dataset.
    pub(super) fn rows(&self) -> &[u32] {
        self.training.rows()
    }

    /// Lends `work` an inner training set and its validation set, split as the declaration says.
    /// The steps are fitted again on the first alone, so its features can differ from this set's.
    pub fn with_validation<T: Send>(
        &self,
        context: &Context,
        work: impl Fn(&TrainingSet, &TrainingSet) -> Result<T> + Sync,
    ) -> Result<T> {
        Ok(self.with_folds(VALIDATION_FOLDS, 1, context, work)?.remove(0))
    }

    /// [`Self::with_validation`] for each of `k` folds, last first, until `enough` rows are held out.
    pub fn with_folds<T: Send>(
        &self,
        k: usize,
        enough: usize,
        context: &Context,
        work: impl Fn(&TrainingSet, &TrainingSet) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (steps, given) = self.origin;
        let seed = self.seed.child("validation", 0);
        let folds = given.inner_folds(k, Balance::Target, seed)?;
        let (mut splits, mut held_out) = (Vec::new(), 0);
        while held_out < enough && splits.len() < folds.count() {
            let split = folds.get(folds.count() - 1 - splits.len());
            held_out += split.test.len();
            splits.push(split);
        }
        let lend = |split: &Split| {
            let (inner, held_out) = (given.subset(&split.train), given.subset(&split.test));
            let set = prepare(steps, &inner, AppliedTo::SameFrame, seed, context)?;
            let (features, recipe) = (set.features(), set.recipe());
            let held_out = recipe.restoration.align(held_out)?;
            let unseen = recipe.apply(held_out.predictors())?;
            let inner = TrainingSet::prepared(steps, &inner, &set, &features, seed);
            work(&inner, &TrainingSet::new(&held_out, &unseen, seed))
        };
        splits.par_iter().with_max_len(1).map(lend).collect()
    }
}
