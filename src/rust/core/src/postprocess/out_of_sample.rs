//! Predictions of rows that their models had not seen, beside the outcomes.

use rayon::prelude::*;

use crate::data::bins::sample_positions;
use crate::data::frame::{Frame, gather};
use crate::data::identity::hash::{combine, counts};
use crate::data::target::{Predictions, Target};
use crate::metric::clusters;
use crate::numeric::vector::{mean, rows_where};
use crate::numeric::weighted::{unit_mean, weight_at};
use crate::runtime::seed::Seed;
use crate::split::Dataset;
use crate::split::groups::Grouping;

/// The mean of fewer rows would owe too much to their own outcomes, which other folds trained on.
const FEWEST_POOLED: f64 = 10.0;
const LEAST_POOLED_SHARE: f64 = 0.05;

/// One entry per prediction. With repeated splits, a row has several.
pub struct OutOfSample {
    /// Each entry's row in the dataset.
    pub rows: Vec<u32>,
    pub truth: Target<'static>,
    pub predictions: Predictions,
    pub(super) weights: Option<Vec<f64>>,
    /// Each entry's group, stretch of time or row, numbered from zero.
    pub(super) clusters: Vec<u32>,
}

impl OutOfSample {
    pub fn new(data: &Dataset, rows: Vec<u32>, predictions: Predictions) -> Self {
        let clusters = clusters(&data.structure.take(&rows));
        Self {
            truth: data.target.take(&rows),
            weights: data.weights.as_ref().map(|weights| unit_mean(gather(weights, &rows))),
            clusters: Grouping::new(clusters.as_ref().unwrap_or(&rows)).of_row,
            rows,
            predictions,
        }
    }

    pub fn take(&self, entries: &[u32]) -> Self {
        Self {
            rows: gather(&self.rows, entries),
            truth: self.truth.take(entries),
            predictions: self.predictions.take(entries),
            weights: self.weights.as_ref().map(|weights| unit_mean(gather(weights, entries))),
            clusters: Grouping::new(&gather(&self.clusters, entries)).of_row,
        }
    }

    pub(super) fn sample(&self, most: usize) -> Self {
        self.take(&sample_positions(self.count(), most, Seed(0)))
    }

    /// The final model gives rows with equal predictors one prediction, which held-out ones scatter
    /// around. Where many rows are alike, their mean stands for it.
    pub(super) fn pooled(&self, predictors: &Frame) -> Predictions {
        let hash = |&row: &u32| {
            predictors.columns.iter().fold(0, |hash, column| combine(hash, column.key(row)))
        };
        let hashes: Vec<u64> = self.rows.par_iter().with_min_len(1024).map(hash).collect();
        let least = FEWEST_POOLED.max(LEAST_POOLED_SHARE * self.count() as f64);
        let mut pooled = self.predictions.clone();
        for (common, _) in counts(hashes.clone()).iter().filter(|it| f64::from(*it.1) >= least) {
            let entries = rows_where(hashes.len(), |entry| hashes[entry] == *common);
            for values in pooled.values.chunks_mut(hashes.len()) {
                let mean = mean(gather(values, &entries));
                entries.iter().for_each(|&entry| values[entry as usize] = mean);
            }
        }
        pooled
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(super) fn weight(&self, entry: usize) -> f64 {
        weight_at(self.weights.as_deref(), entry)
    }

    pub(super) fn n_distinct_rows(&self) -> usize {
        Grouping::new(&self.rows).count
    }
}
