//! Looks results up, and notes the jobs behind those that are not there yet.
//!
//! Planning is written as if every result were at hand. A function that lacks one returns `None`
//! (see [`Pending`]), and its caller goes on through its other parts, so that one round gathers all
//! the jobs that can run side by side.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::job::{Job, Key, Product, Results};
use super::plan::{Candidate, LearnerRef, Scope, Single, Study};
use super::scorer::{Assessment, Folds};
use crate::{Context, Error, Result};

/// `None` while waiting for jobs.
pub(super) type Pending<T> = Option<T>;

/// The error is that of a candidate that failed.
pub(super) type Assessed<'a> = Result<Cow<'a, Assessment>>;

pub(super) struct Planner<'a> {
    pub(super) study: &'a Study<'a>,
    pub(super) context: &'a Context,
    /// What a race has left out, and why.
    pub(super) dropped: Vec<(&'a Single, &'static str)>,
    pub(super) most_rows: Option<usize>,
    pub(super) jobs: Vec<Job>,
    results: &'a Results,
    job_positions: FxHashMap<Key, usize>,
}

impl<'a> Planner<'a> {
    pub fn new(study: &'a Study<'a>, results: &'a Results, context: &'a Context) -> Self {
        let (jobs, job_positions, most_rows) =
            (Vec::new(), FxHashMap::default(), study.plan.most_rows);
        Self { study, context, dropped: Vec::new(), most_rows, results, jobs, job_positions }
    }

    /// Trains the candidate on the scope's training rows, and scores it on its held-out rows.
    pub(super) fn assess(
        &mut self,
        scope: &Scope,
        candidate: &'a Candidate,
        keep_predictions: bool,
    ) -> Pending<Assessed<'a>> {
        match (candidate, self.why_dropped(candidate)) {
            (_, Some(_)) => Some(Err(Error::FitFailed("It was dropped in the race.".into()))),
            (Candidate::Single(single), _) => self.assess_single(scope, single, keep_predictions),
            (Candidate::Stack(stack), _) => self.assess_stack(scope, stack),
        }
    }

    /// The assessment of each, with its predictions. It fails if any does.
    pub(super) fn predict<'s>(
        &mut self,
        each: impl Iterator<Item = (&'s Scope, &'a Candidate)>,
    ) -> Pending<Result<Folds<'a>>> {
        let assessed = all_ready(each.map(|(scope, pick)| self.assess(scope, pick, true)))?;
        Some(assessed.into_iter().collect())
    }

    pub(super) fn why_dropped(&self, candidate: &Candidate) -> Option<&'static str> {
        let Candidate::Single(single) = candidate else { return None };
        self.dropped.iter().find(|(dropped, _)| *dropped == single).map(|&(_, why)| why)
    }

    pub(super) fn assess_single(
        &mut self,
        scope: &Scope,
        single: &Single,
        keep_predictions: bool,
    ) -> Pending<Assessed<'a>> {
        Some(self.product(scope, single, keep_predictions)?.and_then(|product| match product {
            Product::Assessed(assessment) => Ok(Cow::Borrowed(assessment)),
            Product::Fitted(..) => Err(Error::Internal("A fit came for a score.".into())),
        }))
    }

    pub(super) fn product(
        &mut self,
        scope: &Scope,
        single: &Single,
        keep_predictions: bool,
    ) -> Pending<Result<&'a Product>> {
        let scope = &scope.limited(self.most_rows);
        match self.results.get(Key::new(scope, &single.steps, &single.learner)) {
            Some(Ok(Product::Assessed(found)))
                if keep_predictions && found.predictions.is_none() => {}
            Some(found) => return Some(found.as_ref().map_err(Error::clone)),
            None => {}
        }
        self.request(scope, single, keep_predictions);
        None
    }

    fn request(&mut self, scope: &Scope, single: &Single, keep_predictions: bool) {
        let external = matches!(single.learner, LearnerRef::External(_));
        let key = Key::of(&(scope, &single.steps, external));
        let position = *self.job_positions.entry(key).or_insert(self.jobs.len());
        if position == self.jobs.len() {
            let (scope, steps) = (scope.clone(), single.steps.clone());
            self.jobs.push(Job { scope, steps, learners: Vec::new(), keep_predictions });
        }
        self.jobs[position].keep_predictions |= keep_predictions;
        let learners = &mut self.jobs[position].learners;
        if !learners.contains(&single.learner) {
            learners.push(single.learner.clone());
        }
    }
}

/// Runs every item, so that all note their jobs, and is ready only if all are.
pub(super) fn all_ready<T>(items: impl Iterator<Item = Pending<T>>) -> Pending<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}

/// `?` for the inner result of a `Pending<Result<_>>`.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Some(Err(error)),
        }
    };
}
pub(super) use attempt;
