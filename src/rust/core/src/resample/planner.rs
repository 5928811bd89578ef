//! Looks results up, and notes the jobs behind those that are not there yet.
//!
//! Planning is written as if every result were at hand. A function that lacks one stops (see
//! [`Pending`]), and its caller goes on through its other parts, so that one round gathers all the
//! jobs that can run side by side.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::job::{Job, Product, Results, key};
use super::plan::{Candidate, LearnerRef, Scope, Single, Study};
use super::scorer::{Assessed, Folds};
use crate::{Context, Error, Result};

/// A result whose error is `None` while it waits for jobs, so `?` passes on a wait or a failure.
pub(super) type Pending<T> = std::result::Result<T, Option<Error>>;

pub(super) struct Planner<'a> {
    pub(super) study: &'a Study<'a>,
    pub(super) context: &'a Context,
    /// What a race has left out, and why.
    pub(super) dropped: Vec<(&'a Candidate, &'static str)>,
    pub(super) most_rows: Option<usize>,
    pub(super) jobs: Vec<Job>,
    results: &'a Results,
    job_positions: FxHashMap<u128, usize>,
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
        if self.why_dropped(candidate).is_some() {
            return Err(Some(Error::FitFailed("It was dropped in the race.".into())));
        }
        match candidate {
            Candidate::Stack(stack) => self.assess_stack(scope, stack),
            Candidate::Single(single) => match self.product(scope, single, keep_predictions)? {
                Product::Assessed(assessment) => Ok(Cow::Borrowed(assessment)),
                Product::Fitted(_) => Err(Some(Error::Internal("A fit came for a score.".into()))),
            },
        }
    }

    /// The assessment of each, with its predictions. It fails if any does.
    pub(super) fn predict<'s>(
        &mut self,
        each: impl Iterator<Item = (&'s Scope, &'a Candidate)>,
    ) -> Pending<Folds<'a>> {
        all_ok(each.map(|(scope, pick)| self.assess(scope, pick, true)))
    }

    pub(super) fn why_dropped(&self, candidate: &Candidate) -> Option<&'static str> {
        self.dropped.iter().find(|(dropped, _)| *dropped == candidate).map(|&(_, why)| why)
    }

    /// With `keep`, an assessment has its predictions.
    pub fn product(&mut self, scope: &Scope, single: &Single, keep: bool) -> Pending<&'a Product> {
        let scope = scope.limited(self.most_rows);
        match self.results.get(&scope, single) {
            Some(Ok(Product::Assessed(found))) if keep && found.predictions.is_none() => {}
            Some(found) => return Ok(found.as_ref().map_err(Error::clone)?),
            None => {}
        }
        self.request(scope, single, keep);
        Err(None)
    }

    fn request(&mut self, scope: Scope, single: &Single, keep_predictions: bool) {
        let external = matches!(single.learner, LearnerRef::External(_));
        let shared = key(&(&scope, &single.steps, external));
        let position = *self.job_positions.entry(shared).or_insert(self.jobs.len());
        if position == self.jobs.len() {
            let steps = single.steps.clone();
            self.jobs.push(Job { scope, steps, learners: Vec::new(), keep_predictions });
        }
        let job = &mut self.jobs[position];
        job.keep_predictions |= keep_predictions;
        if !job.learners.contains(&single.learner) {
            job.learners.push(single.learner.clone());
        }
    }
}

/// Passes on a wait, and leaves a failure to the caller.
pub(super) fn ready<T>(item: Pending<T>) -> Pending<Result<T>> {
    item.map(Ok).or_else(|failure| failure.map(Err).ok_or(None))
}

/// Runs every item, so that all note their jobs, and is ready only if all are.
pub(super) fn all_ready<T>(items: impl Iterator<Item = Pending<T>>) -> Pending<Vec<Result<T>>> {
    Vec::from_iter(items).into_iter().map(ready).collect()
}

/// The same, and it fails if any does.
pub(super) fn all_ok<T>(items: impl Iterator<Item = Pending<T>>) -> Pending<Vec<T>> {
    Ok(all_ready(items)?.into_iter().collect::<Result<_>>()?)
}
