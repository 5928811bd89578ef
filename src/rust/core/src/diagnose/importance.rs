//! Permutation importance: how much worse a score gets when one raw column is shuffled.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::frame::Frame;
use crate::data::target::{Predictions, Target, Task};
use crate::learn::Output;
use crate::metric::{AUC, Metric, R2, Scoring, mean_and_error, score, scorer};
use crate::numeric::order::distinct;
use crate::resample::FittedModel;
use crate::runtime::seed::Seed;
use crate::{Context, Result, fail};

/// Each of a study's splits costs a fit.
const MOST_SPLITS: usize = 5;
/// A predictor dominates when it has this share of all the importance.
const DOMINANT_SHARE: f64 = 0.8;
const NEAR_PERFECT_R2: f64 = 0.98;
const NEAR_PERFECT_AUC: f64 = 0.99;

/// The scores of one model on one set of rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shuffled {
    /// Every metric of [`Metric::all`].
    pub intact: Vec<f64>,
    /// The measured metric, repeat by repeat and within a repeat column by column.
    pub shuffled: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
pub struct Shuffling {
    metric: Metric,
    repeats: usize,
    max_rows: usize,
    seed: u64,
}

/// Every column is shuffled in the same orders, so that chance does not decide their ranking.
pub fn permutation(n_rows: usize, repeat: usize, seed: Seed) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..n_rows as u32).collect();
    rows.shuffle(&mut seed.child("permutation", repeat).generator());
    rows
}

/// The rows to measure in the first few held-out sets, of these sizes. They share `max_rows`.
pub fn sample_held_out(sizes: &[usize], how: &Shuffling) -> Vec<Vec<u32>> {
    let sizes = &sizes[..sizes.len().min(MOST_SPLITS)];
    let sample = |&size: &usize| {
        let drawn = permutation(size, how.repeats, Seed(how.seed));
        distinct(drawn.into_iter().take(how.max_rows.div_ceil(sizes.len()).max(2)))
    };
    sizes.iter().map(sample).collect()
}

pub fn shuffled_scores(
    model: &FittedModel,
    frame: &Frame,
    (truth, scoring): (&Target, &Scoring),
    &Shuffling { metric, repeats, seed, .. }: &Shuffling,
    context: &Context,
) -> Result<Shuffled> {
    // The last classes of `truth` may be ones that the model never saw.
    let widen = |mut predictions: Predictions| {
        predictions.width = truth.width();
        predictions.values.resize(frame.n_rows * truth.width(), 0.0);
        predictions
    };
    let (n_columns, score_of) = (frame.columns.len(), scorer(truth, metric, scoring));
    context.expect_work(n_columns * repeats);
    model.with_permuted(frame, context, |permuted| {
        // Rounded as the shuffles are, so that a column that changes nothing scores exactly zero.
        let intact = match n_columns {
            0 => model.output(Output::Prediction, frame, Vec::new(), context)?,
            _ => permuted(0, &Vec::from_iter(0..frame.n_rows as u32))?,
        };
        let of_repeat = |repeat: usize| {
            let order = permutation(frame.n_rows, repeat, Seed(seed));
            let of_column = |column: usize| {
                context.check()?;
                let score = score_of(&widen(permuted(column, &order)?));
                context.finish_work(1);
                Ok(score)
            };
            (0..n_columns).into_par_iter().map(of_column).collect()
        };
        let shuffled = (0..repeats).into_par_iter().map(of_repeat).collect::<Result<_>>()?;
        Ok(Shuffled { intact: score(truth, &widen(intact), scoring), shuffled })
    })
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

pub fn summarise(folds: &[Shuffled], metric: Metric, task: Task) -> Result<Importance> {
    let at = metric.position();
    let folds: Vec<&Shuffled> = folds.iter().filter(|fold| fold.intact[at].is_finite()).collect();
    let Some(first) = folds.first() else {
        fail!(BadInput, "`metric` is undefined on these rows: their target does not vary.");
    };
    let of_column = |column: usize| {
        let losses = |fold: &Shuffled| -> Vec<f64> {
            let loss = |scores: &Vec<f64>| metric.gain(fold.intact[at], scores[column]);
            fold.shuffled.iter().map(loss).collect()
        };
        let by_fold = || folds.iter().map(|fold| mean_and_error(&losses(fold)).0).collect();
        mean_and_error(&if folds.len() == 1 { losses(first) } else { by_fold() })
    };
    let (importance, std_error): (Vec<f64>, _) =
        (0..first.shuffled.first().map_or(0, Vec::len)).map(of_column).unzip();

    let intact = |metric: Metric| {
        let scores = folds.iter().map(|fold| fold.intact[metric.position()]);
        mean_and_error(&scores.filter(|score| score.is_finite()).collect::<Vec<_>>()).0
    };
    let is_near_perfect = match task {
        Task::Regression => intact(R2) >= NEAR_PERFECT_R2,
        Task::Classification => intact(AUC) >= NEAR_PERFECT_AUC,
    };
    let total: f64 = importance.iter().map(|value| value.max(0.0)).sum();
    let dominant = importance.iter().position(|&value| value > DOMINANT_SHARE * total);
    let dominant = dominant.filter(|_| is_near_perfect).map(|column| column as u32);
    Ok(Importance { importance, std_error, score: intact(metric), dominant })
}
