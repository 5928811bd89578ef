//! Candidates scored on the same splits, and the choice between them.

use serde::Serialize;

use super::plan::{Candidate, LearnerRef, Scope, Single};
use super::planner::{Assessed, Pending, Planner, all_ready, attempt};
use super::scorer::Scorer;
use crate::data::target::Predictions;
use crate::learn::registry::NativeLearner;
use crate::metric::{BlockSums, Metric, mean_and_error, some_lack_a_class};
use crate::{Error, Result};

/// Predictions up to this many are kept whatever the size of the data.
const SMALL_PREDICTIONS: usize = 1 << 21;

/// One candidate's record. The vectors follow [`Metric::all`].
#[derive(Clone, Serialize)]
pub struct Performance {
    /// Of all held-out rows together, which decides. `NaN` for a candidate that failed anywhere.
    pub pooled: Vec<f64>,
    /// Over the splits where the metric is defined.
    pub mean: Vec<f64>,
    pub std_error: Vec<f64>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Serialize)]
pub struct Failure {
    pub split: u32,
    pub error: Error,
}

pub(super) struct Evaluation<'a> {
    pub scopes: Vec<Scope>,
    /// By candidate, then by split.
    pub assessed: Vec<Vec<Assessed<'a>>>,
    pub performances: Vec<Performance>,
    /// The held-out rows of all splits, if they are ranked together.
    pub joined: Option<Scorer<'a>>,
}

impl Evaluation<'_> {
    /// The sums of one assessment per split.
    ///
    /// Ranks are taken within folds where that uses every row, because the models of different folds
    /// differ in level: a fold with few positives trains on more of them, which biases an AUC across
    /// folds downwards (Parker, Günter and Bedo, 2007). The baseline is nothing but that level, so
    /// its rows all tie; it would otherwise score 0 under leave-one-out, and any guess would beat it.
    pub fn pool(&self, folds: &[&Assessed], is_baseline: bool) -> Result<BlockSums> {
        let folds = folds.iter().map(|fold| fold.as_deref().map_err(Error::clone));
        let folds: Vec<_> = folds.collect::<Result<_>>()?;
        let mut pooled = folds[0].sums.clone();
        folds[1..].iter().for_each(|fold| pooled.merge(&fold.sums));
        if let Some(Scorer { blocks, rows, truth }) = &self.joined {
            let mut scores = Predictions::zeros(rows.len(), truth.width());
            if !is_baseline {
                let parts: Vec<_> = folds.iter().map(|f| f.predictions()).collect::<Result<_>>()?;
                let column = |class| parts.iter().flat_map(move |part| part.column(class));
                scores.values = (0..scores.width).flat_map(column).copied().collect();
            }
            pooled.rank(blocks, rows, truth, &scores);
        }
        Ok(pooled)
    }

    pub fn pool_candidate(&self, at: usize, candidates: &[Candidate]) -> Result<BlockSums> {
        let is_baseline = matches!(
            &candidates[at],
            Candidate::Single(Single {
                learner: LearnerRef::Native(NativeLearner::Baseline(_)),
                ..
            })
        );
        self.pool(&Vec::from_iter(&self.assessed[at]), is_baseline)
    }
}

/// The outcome of tuning within a scope.
#[derive(Serialize)]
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
        scopes: Vec<Scope>,
        candidates: &'a [Candidate],
        winner_predicts: bool,
    ) -> Pending<Result<Evaluation<'a>>> {
        let data = &self.study.data;
        let rounds = scopes.len().div_ceil(self.study.plan.inner_folds.max(10));
        let kept = data.target.n_rows() * data.target.width() * candidates.len() * rounds;
        let room = SMALL_PREDICTIONS.max(data.target.n_rows() * data.predictors.columns.len() / 2);
        let keep = winner_predicts && (kept <= room || candidates.len() == 1);
        let mut assessed = self.assess_all(&scopes, candidates, keep)?;
        let lacks_a_class = |folds: &Vec<Assessed>| {
            some_lack_a_class(folds.iter().flatten().map(|fold| fold.sums.class_counts()))
        };
        // Only a metric that selects is worth fitting again for.
        let ranks_across = (keep || self.study.plan.metric.needs_predictions)
            && assessed.iter().any(lacks_a_class);
        if ranks_across && !keep {
            assessed = self.assess_all(&scopes, candidates, true)?;
        }
        let joined = attempt!(ranks_across.then(|| self.join(&scopes)).transpose());
        let mut evaluation = Evaluation { scopes, assessed, performances: Vec::new(), joined };
        let n_metrics = Metric::all(&data.target).len();
        for at in 0..candidates.len() {
            let pooled = evaluation.pool_candidate(at, candidates);
            let pooled = pooled.map_or_else(|_| vec![f64::NAN; n_metrics], |sums| sums.scores());
            evaluation.performances.push(Performance::new(&evaluation.assessed[at], pooled));
        }
        Some(Ok(evaluation))
    }

    fn assess_all(
        &mut self,
        scopes: &[Scope],
        candidates: &'a [Candidate],
        keep: bool,
    ) -> Pending<Vec<Vec<Assessed<'a>>>> {
        all_ready(candidates.iter().map(
            |candidate| match self.check_refit(&scopes[0], candidate) {
                Ok(()) => all_ready(scopes.iter().map(|scope| self.assess(scope, candidate, keep))),
                Err(error) => Some(vec![Err(error); scopes.len()]),
            },
        ))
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
        match (candidate, fold.parent()) {
            (
                Candidate::Single(Single { learner: LearnerRef::Native(learner), .. }),
                Some(whole),
            ) if learner.check_rows(self.study.data.target.n_rows()).is_err() => {
                learner.check_rows(self.study.sides(&whole)?.0.rows().len())
            }
            _ => Ok(()),
        }
    }

    /// The best pooled score; the first of equals. A candidate that failed on any split cannot win.
    pub(super) fn winner(&self, performances: &[Performance]) -> Result<usize> {
        let metric = self.study.plan.metric;
        let loss =
            |performance: &Performance| metric.gain(0.0, performance.pooled[metric.position()]);
        let losses = performances.iter().map(loss).enumerate();
        let best = losses.filter(|(_, loss)| !loss.is_nan()).min_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(winner, _)| winner).ok_or_else(|| {
            let failures: Option<Vec<_>> =
                performances.iter().map(|s| s.failure.as_ref()).collect();
            match failures.as_deref() {
                Some([first, ..]) => first.error.clone(),
                _ => Error::BadInput(
                    "`metric` is undefined, since the held-out rows do not differ in the target. \
                     Choose another metric, or other splits."
                        .into(),
                ),
            }
        })
    }

    pub(super) fn inner_scopes(&self, scope: &Scope) -> Result<Vec<Scope>> {
        self.context.check()?;
        let (training, _) = self.study.sides(scope)?;
        let folds = self.study.inner_folds(scope, &training)?;
        Ok((0..folds.count()).map(|fold| scope.fold(fold)).collect())
    }

    /// Chooses by inner folds of the scope's training rows.
    pub(super) fn choose(
        &mut self,
        scope: &Scope,
        candidates: &'a [Candidate],
    ) -> Pending<Result<Choice>> {
        if candidates.len() == 1 {
            return Some(Ok(Choice { chosen: 0, performances: Vec::new() }));
        }
        let scopes = attempt!(self.inner_scopes(scope));
        let is_final = !scope.has_held_out_rows();
        let keep =
            is_final && self.study.plan.postprocess.uses_predictions(self.study.data.target.task());
        let Evaluation { performances, .. } = attempt!(self.evaluate(scopes, candidates, keep)?);
        Some(
            self.winner(&performances).map(|winner| Choice { chosen: winner as u32, performances }),
        )
    }
}

impl Performance {
    pub(super) fn new(splits: &[Assessed], pooled: Vec<f64>) -> Self {
        let failure = splits.iter().enumerate().find_map(|(split, assessed)| {
            let error = assessed.as_ref().err()?.clone();
            Some(Failure { split: split as u32, error })
        });
        let summarise = |metric: usize| {
            let scores = splits.iter().flatten().map(|assessed| assessed.scores[metric]);
            let scores = scores.filter(|score| failure.is_none() && !score.is_nan());
            mean_and_error(&scores.collect::<Vec<_>>())
        };
        let (mean, std_error) = (0..pooled.len()).map(summarise).unzip();
        Self { pooled, mean, std_error, failure }
    }
}
