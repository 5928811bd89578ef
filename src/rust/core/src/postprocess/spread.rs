//! How the size of a model's errors varies with its prediction and with the predictors.
//!
//! The mean root of an absolute error is a product of curves, each of one column. They are added one
//! at a time, while some column's bins differ by more than chance. The root keeps a few large errors
//! from deciding.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::out_of_sample::OutOfSample;
use crate::data::bins::Bins;
use crate::data::frame::{Frame, Values};
use crate::numeric::order::{distinct, sorted};
use crate::numeric::vector::mean;

const MOST_CURVES: usize = 8;
const MOST_BINS: usize = 10;
const ROWS_PER_BIN: usize = 25;
/// Two bins of the prediction are one if the mean error falls this many times as far as they lie
/// apart, or if they differ by less than this share of the mean absolute error.
const STEEPEST_FALL: f64 = 4.0;
const LEAST_GAP: f64 = 1e-3;
/// The quantiles of a column are taken from about this many of its values.
const QUANTILE_SAMPLE: usize = 200;
/// The columns that go on after the first test.
const SHORTLIST: usize = 12;
/// The chance of a curve for the prediction, and of one for any predictor, if errors do not vary.
const ALPHA: f64 = 0.02;
/// The bound on the log of one step's factor, and of their product.
const MOST_LOG_STEP: f64 = 2.0;
const MOST_LOG_ROOT: f64 = 5.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spread(Vec<Curve>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Curve {
    /// `None` for the prediction.
    column: Option<u32>,
    bins: Bins,
    /// The log of each bin's factor on the root.
    logs: Vec<f64>,
}

/// A column at the rows of the errors.
struct Binned {
    column: Option<u32>,
    bins: Bins,
    values: Vec<f64>,
    bin_of: Vec<u8>,
}

/// Errors, with the columns that might explain their size.
pub struct SpreadProblem<'a> {
    sample: &'a OutOfSample,
    roots: Vec<f64>,
    shortlist: Vec<Binned>,
    n_predictors: usize,
}

impl<'a> SpreadProblem<'a> {
    pub fn new(sample: &'a OutOfSample, errors: &[f64], predictors: &Frame) -> Self {
        let roots = errors.iter().map(|error| error.abs().sqrt()).collect();
        let n_predictors = predictors.columns.len();
        let mut problem = Self { sample, roots, shortlist: Vec::new(), n_predictors };
        let entries = problem.entries(|_| true);
        let ratios = problem.ratios(&entries, &vec![0.0; errors.len()]);
        let most = (errors.len() / ROWS_PER_BIN).clamp(2, MOST_BINS);
        let binned = |column: Option<u32>| match column.map(|at| &predictors.columns[at as usize]) {
            None => Binned::of_predictions(&sample.predictions.values, errors, most),
            Some(own) => {
                let values: Vec<f64> = sample.rows.iter().map(|&row| own.number(row)).collect();
                let are_codes = matches!(own.values, Values::Categories { .. });
                Binned::new(column, quantile_bins(&values, are_codes, most), values)
            }
        };
        let columns: Vec<_> =
            [None].into_iter().chain((0..n_predictors as u32).map(Some)).collect();
        let tested =
            |&column: &Option<u32>| (problem.test(&binned(column), &entries, &ratios).0, column);
        let mut ranked: Vec<(f64, Option<u32>)> = columns.par_iter().map(tested).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        if ranked[0].0 < ALPHA {
            problem.shortlist = ranked.iter().take(SHORTLIST).map(|it| binned(it.1)).collect();
        }
        problem
    }

    /// The spread of the clusters that are `included`, and what it expects of every error.
    pub fn fit(&self, included: impl Fn(u32) -> bool) -> (Spread, Vec<f64>) {
        let (entries, mut curves) = (self.entries(included), Vec::new());
        let mut logs = vec![0.0; self.roots.len()];
        while curves.len() < MOST_CURVES {
            let ratios = self.ratios(&entries, &logs);
            let tested = self.shortlist.iter().map(|it| (self.test(it, &entries, &ratios), it));
            let best = tested.min_by(|a, b| a.0.0.total_cmp(&b.0.0));
            let Some(((_, heights), best)) = best.filter(|it| it.0.0 < ALPHA) else { break };
            let pairs = logs.iter_mut().zip(&best.values);
            pairs.for_each(|(log, &value)| *log += best.bins.interpolate(&heights, value));
            curves.push(Curve { column: best.column, bins: best.bins.clone(), logs: heights });
        }
        (Spread(curves), logs.into_iter().map(size).collect())
    }

    /// Cluster by cluster.
    fn entries(&self, included: impl Fn(u32) -> bool) -> Vec<usize> {
        let clusters = &self.sample.clusters;
        let mut entries: Vec<usize> =
            (0..clusters.len()).filter(|&e| included(clusters[e])).collect();
        entries.sort_by_key(|&entry| clusters[entry]);
        entries
    }

    /// Each root over what is expected of it, with a mean of one among the `entries`.
    fn ratios(&self, entries: &[usize], logs: &[f64]) -> Vec<f64> {
        let ratios: Vec<f64> =
            self.roots.iter().zip(logs).map(|(r, log)| r * (-log).exp()).collect();
        let weights = || entries.iter().map(|&entry| (self.sample.weight(entry), ratios[entry]));
        let mean =
            weights().map(|(w, r)| w * r).sum::<f64>() / weights().map(|it| it.0).sum::<f64>();
        ratios.iter().map(|ratio| if mean > 0.0 { ratio / mean } else { 1.0 }).collect()
    }

    /// The chance of bins this unequal, by a cluster-robust score test with Bonferroni's
    /// correction. And each bin's log factor, shrunk as by James and Stein.
    fn test(&self, binned: &Binned, entries: &[usize], ratios: &[f64]) -> (f64, Vec<f64>) {
        const SLOTS: usize = MOST_BINS + 2;
        let [mut weights, mut excesses, mut variances] = [[0.0; SLOTS]; 3];
        let clusters = &self.sample.clusters;
        for cluster in entries.chunk_by(|&a, &b| clusters[a] == clusters[b]) {
            let mut totals = [0.0; SLOTS];
            for &entry in cluster {
                let (bin, weight) = (usize::from(binned.bin_of[entry]), self.sample.weight(entry));
                weights[bin] += weight;
                totals[bin] += weight * (ratios[entry] - 1.0);
            }
            for bin in 0..SLOTS {
                excesses[bin] += totals[bin];
                variances[bin] += totals[bin] * totals[bin];
            }
        }
        let used = || (0..SLOTS).filter(|&bin| variances[bin] > 0.0);
        let statistic: f64 = used().map(|bin| excesses[bin].powi(2) / variances[bin]).sum();
        let degrees = used().count() as f64 - 1.0;
        let chance = ChiSquared::new(degrees).ok().filter(|_| statistic > degrees);
        let n_tests = if binned.column.is_some() { self.n_predictors as f64 } else { 1.0 };
        // Past the smallest chances, the larger statistic still wins.
        let chance = chance.map_or(1.0, |law| n_tests * law.sf(statistic).max(1e-200 / statistic));
        let log = |bin: usize| {
            let mean = 1.0 + excesses[bin] / (weights[bin] + 1.0);
            (1.0 - degrees / statistic) * mean.ln().clamp(-MOST_LOG_STEP, MOST_LOG_STEP)
        };
        (chance, (0..binned.bins.count()).map(log).collect())
    }
}

impl Binned {
    fn new(column: Option<u32>, bins: Bins, values: Vec<f64>) -> Self {
        let bin_of = values.iter().map(|&value| bins.bin(value) as u8).collect();
        Self { column, bins, values, bin_of }
    }

    /// A held-out prediction moves a little against its own outcome, which the model lacked. Where
    /// predictions differ by little else, close bins would read the errors off them.
    fn of_predictions(predicted: &[f64], errors: &[f64], most: usize) -> Self {
        let close = Self::new(None, quantile_bins(predicted, false, most), predicted.to_vec());
        let mean_error = |bin: u8| {
            mean(errors.iter().zip(&close.bin_of).filter(|it| *it.1 == bin).map(|it| *it.0))
        };
        let mut knots = Vec::from_iter(close.bins.values.iter().zip((0..).map(mean_error)));
        let least_gap = LEAST_GAP * mean(errors.iter().map(|error| error.abs()));
        knots.dedup_by(|next, kept| {
            next.0 - kept.0 < least_gap.max((kept.1 - next.1) / STEEPEST_FALL)
        });
        let bins = Bins { values: knots.iter().map(|knot| *knot.0).collect(), are_codes: false };
        Self::new(None, bins, close.values)
    }
}

fn quantile_bins(values: &[f64], are_codes: bool, most: usize) -> Bins {
    let spaced = values.iter().step_by((values.len() / QUANTILE_SAMPLE).max(1));
    Bins::new(&sorted(spaced.copied().filter(|value| !value.is_nan())), are_codes, most)
}

fn size(log_root: f64) -> f64 {
    (2.0 * log_root.clamp(-MOST_LOG_ROOT, MOST_LOG_ROOT)).exp()
}

impl Spread {
    /// The relative size of a row's error. The frame has every one of [`Self::columns`].
    pub fn at(&self, predictors: &Frame, row: usize, predicted: f64) -> f64 {
        let log = |Curve { column, bins, logs }: &Curve| {
            let cell = |at: u32| predictors.columns[at as usize].number(row as u32);
            bins.interpolate(logs, column.map_or(predicted, cell))
        };
        size(self.0.iter().map(log).sum())
    }

    /// The predictors that it reads, ascending.
    pub fn columns(&self) -> Vec<u32> {
        distinct(self.0.iter().filter_map(|curve| curve.column))
    }

    pub fn is_constant(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_valid(&self) -> bool {
        self.0.iter().all(|curve| curve.logs.len() == curve.bins.count())
    }
}
