//! Under time, a comparison's baseline is the best of the mean and the naive forecasts.

use std::borrow::Cow;

use super::plan::Scope;
use super::planner::Planner;
use super::scorer::Scorer;
use super::tuning::Evaluation;
use crate::Result;
use crate::data::target::{Predictions, Target};
use crate::learn::WithWarnings;
use crate::learn::baseline::Constant;
use crate::split::naive::{Forecaster, Naive};

impl Planner<'_> {
    /// Gives the last candidate, the baseline, the scores of the best method.
    pub(super) fn strengthen_baseline(
        &self,
        scopes: &[Scope],
        evaluation: &mut Evaluation,
    ) -> Result<Naive> {
        let (study, last) = (self.study, evaluation.performances.len() - 1);
        let forecaster = match &study.data.target {
            Target::Numeric(values) if last > 0 => Forecaster::new(values, &study.data.structure),
            _ => None,
        };
        let Some(forecaster) = forecaster else { return Ok(Naive::Mean) };
        let (mut folds, mut rows, mut means) = (Vec::new(), Vec::new(), Vec::new());
        for scope in scopes {
            self.context.check()?;
            let (training, scorer) = study.sides(scope)?;
            let mean = Constant::of(training.target(), training.weights()).0[0];
            rows.extend(&scorer.rows);
            means.resize(rows.len(), mean);
            folds.push((scorer, mean));
        }
        let weights = study.data.weights.as_deref();
        let method = forecaster.best(&rows, &means, weights, study.plan.metric.name);
        if method != Naive::Mean {
            let assess = |(scorer, mean): (Scorer, f64)| {
                let values = Predictions::numeric(forecaster.forecasts(method, &scorer.rows, mean));
                scorer.assess(WithWarnings::quiet(values), false).map(Cow::Owned)
            };
            let splits = folds.into_iter().map(assess).collect();
            evaluation.performances[last] =
                evaluation.performance(splits, &study.plan.candidates[last]);
        }
        Ok(method)
    }
}
