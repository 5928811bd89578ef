//! Scores and their intervals, read from block sums.

use serde::Serialize;
use statrs::statistics::Statistics;

use super::block_sums::{BlockSums, PartitionSums};
use super::blocks::{Blocks, Unit};
use super::interval::{Jackknife, jackknife_variance};
use super::scoring::Scoring;
use super::table::Metric;
use crate::data::target::{Predictions, Target};

const FEWEST_BLOCKS: usize = 4;

/// `lower` and `upper` are `NaN` when the interval is withheld.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub metric: &'static str,
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
}

impl BlockSums {
    /// Every metric of [`Metric::all`], `NaN` where undefined.
    pub fn scores(&self) -> Vec<f64> {
        let overall = self.overall();
        let sums = &self.partitions[0];
        let score = |metric: Metric| (metric.formula)(&overall, &|sum| sums.total(sum));
        Metric::of_task(self.task).map(score).collect()
    }

    /// Every score with its interval, for a model that was not picked on these rows.
    pub fn estimates(&self) -> Vec<Estimate> {
        self.estimates_around(&self.scores())
    }

    /// Why no score has an interval, if so.
    pub fn too_few_blocks(&self) -> Option<String> {
        let sums = self.partitions.iter().find(|sums| sums.occupied().len() < FEWEST_BLOCKS)?;
        let units = match sums.unit {
            Unit::Row => "rows",
            Unit::Group => "groups",
            Unit::Time => "stretches of time",
        };
        let count = sums.occupied().len();
        Some(format!("An interval needs at least {FEWEST_BLOCKS} {units}, and there are {count}."))
    }

    /// The variances of two crossed entities add (two-way clustering), so the larger is raised to
    /// their sum. The smaller keeps its own, which has its own degrees of freedom.
    fn crossing_inflation(
        &self,
        sums: &PartitionSums,
        left_out: impl Fn(&PartitionSums) -> Vec<f64>,
    ) -> f64 {
        let entities = || self.partitions.iter().filter(|it| it.unit == Unit::Group);
        if sums.unit != Unit::Group || entities().count() < 2 {
            return 1.0;
        }
        let variance = |sums: &PartitionSums| jackknife_variance(sums, &left_out(sums));
        let inflation = entities().map(variance).sum::<f64>() / variance(sums);
        if inflation <= 2.0 { inflation } else { 1.0 }
    }

    pub(super) fn estimates_around(&self, values: &[f64]) -> Vec<Estimate> {
        let (overall, is_withheld) = (self.overall(), self.too_few_blocks().is_some());
        let estimate = |(metric, &value): (Metric, &f64)| {
            let left_out =
                |sums: &PartitionSums| sums.jackknife(|it| (metric.formula)(&overall, it));
            let widen = |(low, high): (f64, f64), sums: &PartitionSums| {
                let inflation = self.crossing_inflation(sums, left_out);
                let (n_classes, left_out) = (overall.n_classes, left_out(sums));
                let scale = overall.scale;
                let jackknife = Jackknife { sums, n_classes, scale, value, left_out, inflation };
                let (lower, upper) = (metric.interval)(&jackknife);
                (lower.is_finite() && upper.is_finite()).then(|| (low.min(lower), high.max(upper)))
            };
            let hull = (!is_withheld && value.is_finite())
                .then(|| self.partitions.iter().try_fold((value, value), widen));
            let (lower, upper) = hull.flatten().unwrap_or((f64::NAN, f64::NAN));
            Estimate { metric: metric.name, value, lower, upper }
        };
        Metric::of_task(self.task).zip(values).map(estimate).collect()
    }
}

/// Every metric of [`Metric::all`], `NaN` where undefined.
pub fn score(truth: &Target, predictions: &Predictions, scoring: &Scoring) -> Vec<f64> {
    let rows = Vec::from_iter(0..truth.n_rows() as u32);
    BlockSums::new(&Blocks::single(truth, scoring), &rows, truth, predictions).scores()
}

/// One metric of many sets of predictions for the same outcomes.
pub fn scorer<'a>(
    truth: &'a Target,
    metric: Metric,
    scoring: &Scoring,
) -> impl Fn(&Predictions) -> f64 + Sync + use<'a> {
    let (blocks, rows) = (Blocks::single(truth, scoring), Vec::from_iter(0..truth.n_rows() as u32));
    let truth = truth.borrowed();
    move |predictions| {
        let mut sums = BlockSums::unranked(&blocks, &rows, &truth, predictions, None);
        if metric.needs_predictions {
            sums.rank(&blocks, &rows, &truth, predictions);
        }
        sums.scores()[metric.position()]
    }
}

/// Predictions less outcomes. Classes are columns of 0 and 1, so the squares give the Brier score.
pub(crate) fn residuals(truth: &Target, predictions: &Predictions) -> Vec<f64> {
    let mut errors = predictions.clone();
    for row in 0..truth.n_rows() {
        match truth {
            Target::Numeric(values) => errors.values[row] -= values[row],
            Target::Classes { codes, .. } => errors.column_mut(codes[row] as usize)[row] -= 1.0,
        }
    }
    errors.values
}

/// The mean of some scores, and its standard error.
pub(crate) fn mean_and_error(values: &[f64]) -> (f64, f64) {
    (values.mean(), values.std_dev() / (values.len() as f64).sqrt())
}
