//! A small forest and a penalised linear model, cross-validated on a sample in milliseconds.
//!
//! The checks of a study ask many times how well some predictors do on some folds. The loss is the
//! squared error, which for classes is the Brier score. Each fold encodes and shortlists columns
//! from its own training rows, so noise scores like the baseline however wide the table is.

mod encoding;
mod fold;
mod losses;
mod sample;

use rayon::prelude::*;

use self::fold::{Fold, Trial};
pub use self::losses::RowLosses;
pub use self::sample::sample_rows;
use crate::data::target::{Predictions, Target};
use crate::metric::{Metric, Scoring, scorer};
use crate::runtime::seed::Seed;
use crate::split::{Balance, Dataset, Splits, Splitter, Structure};
use crate::{Context, Error, Result};

pub struct QuickModel<'a> {
    data: &'a Dataset<'a>,
    folds: Vec<Fold<'a>>,
    /// Errors are measured in this unit, so that their squares cannot overflow.
    unit: f64,
}

/// At most `k`, or `None` if the rows cannot be split so.
pub fn folds(
    target: &Target,
    structure: &Structure,
    k: usize,
    seed: Seed,
) -> Result<Option<Splits>> {
    match Splitter::new(target, structure, Balance::Target, seed, &Context::default())
        .at_most_folds(k)
    {
        Err(Error::BadInput(_)) => Ok(None),
        made => made.map(Some),
    }
}

impl<'a> QuickModel<'a> {
    /// `data` is small and has no missing target, as after [`sample_rows`] and [`Dataset::take`].
    /// No two splits test the same row.
    pub fn new(data: &'a Dataset<'a>, splits: &Splits, seed: Seed) -> Self {
        let fold = |index| Fold::new(data, splits.get(index), seed.child("quick fold", index));
        let folds = (0..splits.count()).map(fold).filter(Fold::has_both_sides).collect();
        Self { data, folds, unit: losses::unit(&data.target) }
    }

    /// Of the training mean, or the training shares of the classes.
    pub fn baseline(&self) -> RowLosses {
        self.pool(&self.folds.iter().map(Fold::baseline).collect::<Vec<_>>())
    }

    /// The best of the forest, the linear model and the baseline on all predictors.
    pub fn assess(&self, context: &Context) -> Result<RowLosses> {
        self.best(&Vec::from_iter(0..self.data.predictors.columns.len()), false, context)
    }

    /// The same on these columns, with permutation importance, at about twice the cost.
    pub fn explain(&self, columns: &[usize], context: &Context) -> Result<RowLosses> {
        self.best(columns, true, context)
    }

    fn best(&self, columns: &[usize], explains: bool, context: &Context) -> Result<RowLosses> {
        let unit = explains.then_some(self.unit);
        let run = |fold: &Fold| fold.trials(columns, unit, context);
        let by_fold: Vec<[Trial; 2]> = self.folds.par_iter().map(run).collect::<Result<_>>()?;
        let (forest, linear): (Vec<_>, Vec<_>) = by_fold.into_iter().map(Into::into).unzip();
        let mut best = self.baseline();
        for assessment in [self.pool(&forest), self.pool(&linear)] {
            if assessment.loss() < best.loss() {
                best = assessment;
            }
        }
        Ok(best)
    }

    fn pool(&self, trials: &[Trial]) -> RowLosses {
        let (n_rows, width) = (self.data.target.n_rows(), self.data.target.width());
        let n_tests = self.folds.iter().map(|fold| fold.test_rows.len() as f64).sum::<f64>();
        let (mut by_row, mut predictions) =
            (vec![f64::NAN; n_rows], Predictions::zeros(n_rows, width));
        let mut importance = vec![0.0; self.data.predictors.columns.len()];
        for (fold, trial) in self.folds.iter().zip(trials) {
            let errors = losses::squared_errors(&fold.truth, &trial.predictions, self.unit);
            for (at, row) in fold.test_rows.iter().map(|&row| row as usize).enumerate() {
                by_row[row] = errors[at];
                for class in 0..width {
                    predictions.column_mut(class)[row] = trial.predictions.column(class)[at];
                }
            }
            trial.rises.iter().for_each(|&(column, rise)| importance[column] += rise / n_tests);
        }
        RowLosses { losses: by_row, predictions, importance }
    }

    /// An assessment's value of any metric, over the rows that the folds test.
    pub fn score(&self, assessment: &RowLosses, metric: Metric) -> f64 {
        let rows = assessment.tested_rows();
        let predictions = assessment.predictions.take(&rows);
        scorer(&self.data.target.take(&rows), metric, &Scoring::default())(&predictions)
    }
}
