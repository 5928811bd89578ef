//! Runs the jobs of native learners.

use std::mem::discriminant;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use rayon::prelude::*;

use super::job::{Job, Product, Results};
use super::model::{Part, Predictor};
use super::plan::{LearnerRef, Study};
use super::scorer::Assessment;
use crate::data::selection::FrameView;
use crate::data::target::Predictions;
use crate::learn::contributions::Form;
use crate::learn::registry::NativeLearner;
use crate::learn::{TrainingSet, WithWarnings};
use crate::metric::BlockSums;
use crate::preprocess::{AppliedTo, PreparedSet, prepare};
use crate::runtime::memory::afford;
use crate::split::Training;
use crate::{Context, Error, Result, fail};

impl Study<'_> {
    /// Each thread takes one job at a time. With a parallel iterator over the jobs, a waiting
    /// thread would start further ones, and hold the memory of them all.
    pub fn run_jobs(&self, jobs: &[Job], context: &Context) -> Result<Results> {
        let outer = jobs.iter().filter(|job| job.scope.is_outer());
        let bytes = outer
            .map(|job| job.learners.len() * BlockSums::bytes(self.blocks(), &self.data.target));
        afford(bytes.sum(), "Keeping the scores of these candidates")?;
        context.expect_work(jobs.len());
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut results = Results::default();
            while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
                context.check()?;
                results.absorb(Results::of(job, self.run_job(job, context))?);
                context.finish_work(1);
            }
            Ok(results)
        };
        let threads = 0..rayon::current_num_threads().min(jobs.len());
        context.expect_jobs_at_once(threads.len());
        let shares: Result<Vec<Results>> = threads.into_par_iter().map(work).collect();
        let mut results = Results::default();
        shares?.into_iter().for_each(|share| results.absorb(share));
        Ok(results)
    }

    pub(super) fn prepare<'t>(
        &self,
        job: &Job,
        training: &'t Training<'t>,
        context: &'t Context,
    ) -> Result<PreparedSet<'t>> {
        if training.rows().is_empty() {
            fail!(FitFailed, "There are no training rows with a known target.");
        }
        let assessing = job.scope.has_held_out_rows();
        let applied_to = if assessing { AppliedTo::SameFrame } else { AppliedTo::NewData };
        prepare(&job.steps, training, applied_to, self.seed(&job.scope), context)
    }

    fn run_job(&self, job: &Job, context: &Context) -> Result<Vec<Result<Product>>> {
        let learners = job.learners.iter().map(|learner| match learner {
            LearnerRef::Native(learner) => Ok(learner),
            LearnerRef::External(_) => Err(Error::Internal("An R learner came to Rust.".into())),
        });
        let learners: Vec<&NativeLearner> = learners.collect::<Result<_>>()?;
        let (training, scorer) = self.sides(&job.scope)?;
        let prepared = self.prepare(job, &training, context)?;
        let (features, recipe) = (prepared.features(), prepared.recipe());
        let seed = self.seed(&job.scope).child("learner", 0);
        let mut set = TrainingSet::prepared(&job.steps, &training, &prepared, &features, seed);
        if !job.scope.has_held_out_rows() {
            set.uses_held_out = self.plan.postprocess.uses_predictions(self.data.target.task());
            let fit = |learner: &&NativeLearner| {
                let fitted = learner.fit(&set, context)?;
                let mut recipe = recipe.clone();
                recipe.restoration =
                    self.restorations(&[learner], &set, &recipe.restoration, context)?.remove(0);
                if let Form::Linear(_) = fitted.model.as_model().form() {
                    recipe.means = set.mean_variances().iter().map(|it| it.mean).collect();
                }
                let part = |model| Part { recipe, predictor: Predictor::Native(Box::new(model)) };
                Ok(Product::Fitted(Box::new(fitted.map(part))))
            };
            return Ok(learners.iter().map(fit).collect());
        }

        let unseen = recipe.apply(FrameView::new(&self.data.predictors, Some(&scorer.rows)))?;
        let mut products = Vec::new();
        for family in learners.chunk_by(|a, b| discriminant(*a) == discriminant(*b)) {
            let start = Instant::now();
            let restorations = self.restorations(family, &set, &recipe.restoration, context)?;
            let score = |position: usize, mut outcome: WithWarnings<Predictions>| {
                restorations[position].restore(&mut outcome.value);
                scorer.assess(outcome, job.keep_predictions)
            };
            let assessed = NativeLearner::assess(family, &set, &unseen, context, score);
            let seconds = start.elapsed().as_secs_f64() / family.len() as f64;
            let timed = |assessed| Product::Assessed(Assessment { seconds, ..assessed });
            products.extend(assessed.into_iter().map(|each| each.map(timed)));
        }
        Ok(products)
    }
}
