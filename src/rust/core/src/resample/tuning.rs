//! Candidates scored on the same splits, and the choice between them.

use serde::Serialize;

use super::plan::{Candidate, Scope};
use super::planner::{Pending, Planner, all_ok, all_ready};
use super::scorer::{Assessed, Folds, Scorer, pooled_sums, predictions_of};
use crate::data::target::Predictions;
use crate::learn::registry::NativeLearner;
use crate::metric::{BlockSums, Metric, mean_and_error, some_lack_a_class};
use crate::{Error, Result, fail};

/// Predictions up to this many are kept whatever the size of the data.
const SMALL_PREDICTIONS: usize = 1 << 21;

/// One candidate's record. The vectors follow [`Metric::all`].
#[derive(Serialize)]
pub struct Performance {
    /// Of all held-out rows together, which decides. `NaN` for a candidate that failed anywhere.
    pooled: Vec<f64>,
    /// Over the splits where the metric is defined.
    mean: Vec<f64>,
    std_error: Vec<f64>,
    /// Split after split.
    scores: Vec<f64>,
    failure: Option<Failure>,
    #[serde(skip)]
    pub(super) sums: Result<BlockSums>,
}

#[derive(Serialize)]
struct Failure {
    split: u32,
    error: Error,
}

pub(super) struct Evaluation<'a> {
    pub performances: Vec<Performance>,
    /// The held-out rows of all splits, if they are ranked together.
    pub joined: Option<Scorer<'a>>,
    metric: Metric,
    n_metrics: usize,
}

impl Evaluation<'_> {
    /// The sums of one assessment per split.
    ///
    /// Ranks are taken within folds where that uses every row, because the models of different folds
    /// differ in level: a fold with few positives trains on more of them, which biases an AUC across
    /// folds downwards (Parker, Günter and Bedo, 2007). The baseline is nothing but that level, so
    /// its rows all tie; it would otherwise score 0 under leave-one-out, and any guess would beat it.
    pub fn pool(&self, folds: &Folds, candidate: &Candidate) -> Result<BlockSums> {
        let mut pooled = pooled_sums(folds);
        if let Some(Scorer { blocks, rows, truth }) = &self.joined {
            let scores = match candidate.native() {
                Some(NativeLearner::Baseline(_)) => Predictions::zeros(rows.len(), truth.width()),
                _ => Predictions::stacked(&predictions_of(folds)?),
            };
            pooled.rank(blocks, rows, truth, &scores);
        }
        Ok(pooled)
    }

    pub fn performance(&self, splits: Vec<Result<Assessed>>, candidate: &Candidate) -> Performance {
        let unscored = vec![f64::NAN; self.n_metrics];
        let scores = splits.iter().flat_map(|it| it.as_ref().map_or(&unscored, |it| &it.scores));
        let scores = Vec::from_iter(scores.copied());
        let failure = (0..).zip(&splits).find_map(|(split, assessed)| {
            Some(Failure { split, error: assessed.as_ref().err()?.clone() })
        });
        let summarise = |metric: usize| {
            let own = scores[metric..].iter().step_by(self.n_metrics).copied();
            mean_and_error(&Vec::from_iter(own.filter(|it| failure.is_none() && !it.is_nan())))
        };
        let (mean, std_error) = (0..self.n_metrics).map(summarise).unzip();
        let folds: Result<Folds> = splits.into_iter().collect();
        let sums = folds.and_then(|folds| self.pool(&folds, candidate));
        let pooled = sums.as_ref().map_or(unscored, BlockSums::scores);
        Performance { pooled, mean, std_error, scores, failure, sums }
    }

    /// The best pooled score; the first of equals. A candidate that failed on any split cannot win.
    pub fn winner(&self, n_rivals: usize) -> Result<usize> {
        let metric = self.metric;
        let performances = &self.performances[..n_rivals];
        let loss = |it: &Performance| metric.gain(0.0, it.pooled[metric.position()]);
        let losses = performances.iter().map(loss).enumerate();
        let best = losses.filter(|(_, loss)| !loss.is_nan()).min_by(|a, b| a.1.total_cmp(&b.1));
        match (best, &performances[0].failure) {
            (Some((winner, _)), _) => Ok(winner),
            (_, Some(first)) if performances.iter().all(|it| it.failure.is_some()) => {
                Err(first.error.clone())
            }
            _ => fail!(
                BadInput,
                "`metric` is undefined, since the held-out rows do not differ in the target. \
                 Choose another metric, or other splits."
            ),
        }
    }

    pub fn choice(self) -> Result<Choice> {
        let chosen = self.winner(self.performances.len())? as u32;
        Ok(Choice { chosen, performances: self.performances })
    }
}

/// The outcome of tuning within a scope.
#[derive(Default, Serialize)]
pub struct Choice {
    pub chosen: u32,
    /// Empty when there was only one candidate.
    pub performances: Vec<Performance>,
}

impl<'a> Planner<'a> {
    /// With `winner_predicts`, the caller will want the winner's predictions. They are kept for all
    /// candidates while that takes less room than the data; past that, the winner runs again.
    pub(super) fn evaluate(
        &mut self,
        scopes: &[Scope],
        candidates: &'a [Candidate],
        winner_predicts: bool,
    ) -> Pending<Evaluation<'a>> {
        let data = &self.study.data;
        let rounds = scopes.len().div_ceil(self.study.plan.inner_folds.max(10));
        let kept = data.target.n_rows() * data.target.width() * candidates.len() * rounds;
        let room = SMALL_PREDICTIONS.max(data.target.n_rows() * data.predictors.columns.len() / 2);
        let keep = winner_predicts && (kept <= room || candidates.len() == 1);
        let mut assessed = self.assess_all(scopes, candidates, keep)?;
        let lacks_a_class = |folds: &Vec<Result<Assessed>>| {
            some_lack_a_class(folds.iter().flatten().map(|fold| fold.sums.class_counts()))
        };
        // Only a metric that selects is worth fitting again for.
        let ranks_across = (keep || self.study.plan.metric.needs_predictions)
            && assessed.iter().any(lacks_a_class);
        if ranks_across && !keep {
            assessed = self.assess_all(scopes, candidates, true)?;
        }
        let joined = ranks_across.then(|| self.join(scopes)).transpose()?;
        let metric = self.study.plan.metric;
        let n_metrics = Metric::all(&data.target).len();
        let mut evaluation = Evaluation { performances: Vec::new(), joined, metric, n_metrics };
        for (splits, candidate) in assessed.into_iter().zip(candidates) {
            evaluation.performances.push(evaluation.performance(splits, candidate));
        }
        Ok(evaluation)
    }

    fn assess_all(
        &mut self,
        scopes: &[Scope],
        candidates: &'a [Candidate],
        keep: bool,
    ) -> Pending<Vec<Vec<Result<Assessed<'a>>>>> {
        all_ok(candidates.iter().map(|candidate| match self.check_refit(&scopes[0], candidate) {
            Ok(()) => all_ready(scopes.iter().map(|scope| self.assess(scope, candidate, keep))),
            Err(error) => Ok(vec![Err(error); scopes.len()]),
        }))
    }

    fn join(&self, scopes: &[Scope]) -> Result<Scorer<'a>> {
        let (_, mut joined) = self.study.sides(&scopes[0])?;
        for scope in &scopes[1..] {
            self.context.check()?;
            joined.rows.extend(self.study.sides(scope)?.1.rows);
        }
        Ok(Scorer { truth: self.study.data.target.take(&joined.rows), ..joined })
    }

    /// A candidate is not tuned on inner folds if it would refuse the rows that they divide.
    fn check_refit(&self, fold: &Scope, candidate: &Candidate) -> Result<()> {
        let n_rows = self.study.data.target.n_rows();
        match (candidate.native(), fold.parent()) {
            (Some(learner), Some(whole)) if learner.check_rows(n_rows).is_err() => {
                learner.check_rows(self.study.sides(&whole)?.0.rows().len())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn inner_scopes(&self, scope: &Scope) -> Result<Vec<Scope>> {
        self.context.check()?;
        let (training, _) = self.study.sides(scope)?;
        let folds = self.study.inner_folds(scope, &training)?;
        Ok((0..folds.count()).map(|fold| scope.fold(fold)).collect())
    }

    /// Chooses by inner folds of the scope's training rows.
    pub(super) fn choose(&mut self, scope: &Scope, candidates: &'a [Candidate]) -> Pending<Choice> {
        if candidates.len() == 1 {
            return Ok(Choice::default());
        }
        let scopes = self.inner_scopes(scope)?;
        let is_final = !scope.has_held_out_rows();
        let keep =
            is_final && self.study.plan.postprocess.uses_predictions(self.study.data.target.task());
        Ok(self.evaluate(&scopes, candidates, keep)?.choice()?)
    }
}
