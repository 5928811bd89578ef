//! Permutation importance: how much worse a score gets when one raw column is shuffled.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::frame::{Column, Frame};
use crate::metric::{Metric, score};
use crate::seed::Seed;
use crate::target::{Predictions, Target};
use crate::{Context, Result, fail};

/// A predictor dominates when it has this share of all the importance.
const DOMINANT_SHARE: f64 = 0.8;
const NEAR_PERFECT_R2: f64 = 0.98;
const NEAR_PERFECT_AUC: f64 = 0.99;

/// The scores of one model on one set of rows, each in the order of [`Metric::all`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shuffled {
    pub intact: Vec<f64>,
    /// Column by column, and within a column repeat by repeat.
    pub shuffled: Vec<Vec<f64>>,
}

/// Every column is shuffled in the same orders, so that chance does not decide their ranking.
pub fn permutation(n_rows: usize, repeat: usize, seed: Seed) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..n_rows as u32).collect();
    rows.shuffle(&mut seed.child("permutation", repeat).generator());
    rows
}

pub fn shuffled_scores(
    predict: impl Fn(&Frame) -> Result<Predictions> + Sync,
    frame: &Frame,
    truth: &Target,
    repeats: usize,
    seed: Seed,
    context: &Context,
) -> Result<Shuffled> {
    let score_of = |frame: &Frame| -> Result<Vec<f64>> {
        let mut predictions = predict(frame)?;
        // The last classes of `truth` may be ones that the model never saw.
        predictions.width = truth.width();
        predictions.values.resize(frame.n_rows * truth.width(), 0.0);
        Ok(score(truth, &predictions))
    };
    let n_jobs = frame.columns.len() * repeats;
    context.expect_work(n_jobs);
    let shuffled = (0..n_jobs).into_par_iter().map(|job| {
        context.check()?;
        let (column, repeat) = (job / repeats, job % repeats);
        let mut columns: Vec<Column> = frame.columns.iter().map(Column::borrowed).collect();
        columns[column] = frame.columns[column].take(&permutation(frame.n_rows, repeat, seed));
        let scores = score_of(&Frame { n_rows: frame.n_rows, columns })?;
        context.finish_work(1);
        Ok(scores)
    });
    Ok(Shuffled { intact: score_of(frame)?, shuffled: shuffled.collect::<Result<_>>()? })
}

#[derive(Debug, Serialize)]
pub struct Importance {
    pub importance: Vec<f64>,
    /// Over folds if there are several, else over repeats.
    pub std_error: Vec<f64>,
    /// The metric with nothing shuffled.
    pub score: f64,
    /// The column that carries a near-perfect score almost alone.
    pub dominant: Option<u32>,
}

pub fn summarise(folds: &[Shuffled], metric: Metric, repeats: usize) -> Result<Importance> {
    let at = metric.position();
    let folds: Vec<&Shuffled> = folds.iter().filter(|fold| fold.intact[at].is_finite()).collect();
    let Some(first) = folds.first() else {
        fail!(BadInput, "`metric` is undefined on these rows: their target does not vary.");
    };
    let of_column = |column: usize| {
        let losses = |fold: &Shuffled| -> Vec<f64> {
            let scores = &fold.shuffled[column * repeats..][..repeats];
            scores.iter().map(|scores| metric.gain(fold.intact[at], scores[at])).collect()
        };
        let by_fold = || folds.iter().map(|fold| mean_and_error(&losses(fold)).0).collect();
        mean_and_error(&if folds.len() == 1 { losses(first) } else { by_fold() })
    };
    let (importance, std_error): (Vec<f64>, _) =
        (0..first.shuffled.len() / repeats).map(of_column).unzip();

    let intact = |metric: Metric| {
        let scores = folds.iter().map(|fold| fold.intact[metric.position()]);
        mean_and_error(&scores.filter(|score| score.is_finite()).collect::<Vec<_>>()).0
    };
    let is_near_perfect = match metric {
        Metric::Rmse | Metric::Mae | Metric::R2 => intact(Metric::R2) >= NEAR_PERFECT_R2,
        _ => intact(Metric::Auc) >= NEAR_PERFECT_AUC,
    };
    let total: f64 = importance.iter().map(|value| value.max(0.0)).sum();
    let dominant = importance.iter().position(|&value| value > DOMINANT_SHARE * total);
    let dominant = dominant.filter(|_| is_near_perfect).map(|column| column as u32);
    Ok(Importance { importance, std_error, score: intact(metric), dominant })
}

fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (count - 1.0) / count).sqrt())
}
