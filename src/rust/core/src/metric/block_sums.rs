//! Per-block sums, from which the scores under any weighting of the blocks follow.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use super::blocks::{Blocks, Partition, Unit};
use super::placement::placements;
use super::scoring::{CustomMetric, CustomRows};
use super::sums::{
    ABSOLUTE, COST, CUSTOM, CUSTOM_WEIGHT, Class, NUMERIC_SUMS, Overall, ROWS, SQUARED, Sum,
    WEIGHT, WEIGHT_SQUARED, ranked_classes,
};
use super::threshold::called;
use crate::data::target::{Predictions, Target, Task};
use crate::numeric::weighted::weight_at;

/// The log loss of a row whose own class was given this probability.
#[inline]
pub fn log_loss(given: f64) -> f64 {
    const SMALLEST_PROBABILITY: f64 = 1e-15;
    -given.clamp(SMALLEST_PROBABILITY, 1.0).ln()
}

/// The rows of one fold, as they fall into the blocks of one partition.
struct Fold<'a> {
    block_of: &'a [u8],
    truth: &'a Target<'a>,
    predictions: &'a Predictions,
    weights: Option<&'a [f64]>,
    threshold: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockSums {
    pub(super) task: Task,
    /// Zero for regression.
    n_classes: usize,
    scale: f64,
    /// One per partition of the [`Blocks`].
    pub(super) partitions: Vec<PartitionSums>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PartitionSums {
    pub unit: Unit,
    pub capacity: Vec<u32>,
    /// In the whole data, which bounds the distinct rows however often each is scored.
    pub n_rows: usize,
    /// Whether folds were merged, so that some rows were scored by models that others trained.
    pub is_cross_validated: bool,
    /// A row for each sum, and a column for each block.
    sums: Array2<f64>,
}

impl BlockSums {
    /// One fold. `truth` is known, and like `predictions` has one entry for each of `rows`.
    pub fn new(blocks: &Blocks, rows: &[u32], truth: &Target, predictions: &Predictions) -> Self {
        let mut sums = Self::unranked(blocks, rows, truth, predictions, None);
        sums.rank(blocks, rows, truth, predictions);
        sums
    }

    /// Without the metrics of ranks, which are most of the work. Rows are called at `threshold`, or
    /// else as the scoring's rule says.
    pub fn unranked(
        blocks: &Blocks,
        rows: &[u32],
        truth: &Target,
        predictions: &Predictions,
        threshold: Option<f64>,
    ) -> Self {
        let weights = blocks.scoring.weights_of(rows);
        let rule = blocks.scoring.rule;
        let weights = weights.as_deref();
        let threshold = threshold.or_else(|| rule.for_comparing((truth, predictions, weights)));
        let sum_over = |partition: &Partition| {
            let mut sums = PartitionSums {
                unit: partition.unit,
                capacity: partition.capacity.clone(),
                n_rows: partition.block_of_row.len(),
                is_cross_validated: false,
                sums: Array2::zeros((n_sums(truth), partition.capacity.len())),
            };
            let block_of = &partition.blocks_of(rows);
            let fold = Fold { block_of, truth, predictions, weights, threshold };
            match truth {
                Target::Classes { codes, .. } => sums.add_losses(&fold, codes, blocks),
                Target::Numeric(values) => sums.add_errors(&fold, values, blocks),
            }
            sums.count_rows(&fold);
            if let Some(metric) = &blocks.scoring.custom {
                sums.add_custom(&fold, metric);
            }
            sums
        };
        let (task, n_classes) = (truth.task(), truth.n_classes().unwrap_or(0));
        let partitions = blocks.partitions.iter().map(sum_over).collect();
        Self { task, n_classes, scale: blocks.scale, partitions }
    }

    /// Sets the sums that need the predictions, by ranking these rows against each other.
    pub fn rank(&mut self, blocks: &Blocks, rows: &[u32], truth: &Target, scores: &Predictions) {
        let Target::Classes { codes, .. } = truth else { return };
        let weights = blocks.scoring.weights_of(rows);
        for (sums, partition) in self.partitions.iter_mut().zip(&blocks.partitions) {
            sums.set_placements(&partition.blocks_of(rows), codes, scores, weights.as_deref());
        }
    }

    /// The size of one fold's sums.
    pub fn bytes(blocks: &Blocks, target: &Target) -> usize {
        let sums = n_sums(target);
        blocks.partitions.iter().map(|partition| (8 * sums + 4) * partition.capacity.len()).sum()
    }

    /// Adds another fold that was summed over the same blocks.
    pub fn merge(&mut self, other: &BlockSums) {
        for (ours, theirs) in self.partitions.iter_mut().zip(&other.partitions) {
            ours.is_cross_validated = true;
            ours.sums += &theirs.sums;
        }
    }

    pub fn class_counts(&self) -> Vec<u32> {
        let rows = |class| self.partitions[0].total(Class::Rows.of(class));
        (0..self.n_classes).map(|class| rows(class) as u32).collect()
    }

    pub(super) fn overall(&self) -> Overall {
        Overall::new(self.n_classes, self.scale, &|sum| self.partitions[0].total(sum))
    }
}

fn n_sums(target: &Target) -> usize {
    target.n_classes().map_or(NUMERIC_SUMS, |n_classes| Class::Rows.of(n_classes))
}

impl PartitionSums {
    pub fn n_blocks(&self) -> usize {
        self.capacity.len()
    }

    pub fn column(&self, sum: usize) -> &[f64] {
        self.sums.row(sum).to_slice().expect("rows are contiguous")
    }

    pub fn total(&self, sum: usize) -> f64 {
        self.column(sum).iter().sum()
    }

    /// The blocks that have rows.
    pub fn occupied(&self) -> Vec<usize> {
        (0..self.n_blocks()).filter(|&block| self.column(ROWS)[block] > 0.0).collect()
    }

    /// The score without each occupied block in turn.
    pub fn jackknife(&self, score: impl Fn(Sum) -> f64) -> Vec<f64> {
        let totals = Vec::from_iter((0..self.sums.nrows()).map(|sum| self.total(sum)));
        let without = |block: usize| score(&|sum| totals[sum] - self.sums[[sum, block]]);
        self.occupied().into_iter().map(without).collect()
    }

    #[inline]
    fn add(&mut self, sum: usize, block: u8, value: f64) {
        self.sums[[sum, block as usize]] += value;
    }

    fn count_rows(&mut self, fold: &Fold) {
        let Some(weights) = fold.weights else {
            let counts = self.sums.row(WEIGHT).to_owned();
            self.sums.row_mut(ROWS).assign(&counts);
            self.sums.row_mut(WEIGHT_SQUARED).assign(&counts);
            return;
        };
        for (&block, weight) in fold.block_of.iter().zip(weights) {
            self.add(ROWS, block, 1.0);
            self.add(WEIGHT_SQUARED, block, weight * weight);
        }
    }

    fn add_errors(&mut self, fold: &Fold, truth: &[f64], blocks: &Blocks) {
        let shrink = 1.0 / blocks.scale;
        let mut by_block = [[0.0; NUMERIC_SUMS - WEIGHT]; 256];
        let rows = fold.block_of.iter().zip(truth).zip(fold.predictions.column(0));
        for (row, ((&block, observed), predicted)) in rows.enumerate() {
            let (error, y) = ((observed - predicted) * shrink, (observed - blocks.centre) * shrink);
            let terms = [1.0, error * error, error.abs(), y, y * y, error, error.powi(3)];
            let (sums, weight) =
                (by_block[block as usize].iter_mut(), weight_at(fold.weights, row));
            sums.zip(terms).for_each(|(sum, term)| *sum += weight * term);
        }
        for (block, sums) in by_block[..self.n_blocks()].iter().enumerate() {
            (WEIGHT..).zip(sums).for_each(|(sum, &value)| self.add(sum, block as u8, value));
        }
    }

    fn add_losses(&mut self, fold: &Fold, truth: &[u32], blocks: &Blocks) {
        let predictions = fold.predictions;
        let per_miss = blocks.scoring.rule.cost_ratio.unwrap_or(1.0);
        for (row, (&block, &code)) in fold.block_of.iter().zip(truth).enumerate() {
            let (class, weight) = (code as usize, weight_at(fold.weights, row));
            let miss = |k: usize| (predictions.column(k)[row] - f64::from(k == class)).powi(2);
            let call = called(predictions, row, fold.threshold);
            let cost = f64::from(call != code) * if class == 1 { per_miss } else { 1.0 };
            self.add(WEIGHT, block, weight);
            self.add(SQUARED, block, weight * 0.5 * (0..predictions.width).map(miss).sum::<f64>());
            self.add(ABSOLUTE, block, weight * log_loss(predictions.column(class)[row]));
            self.add(COST, block, weight * cost / blocks.scale);
            self.add(Class::Rows.of(class), block, 1.0);
            self.add(Class::Weight.of(class), block, weight);
            self.add(Class::Called.of(call as usize), block, weight);
            self.add(Class::Correct.of(class), block, weight * f64::from(call == code));
        }
    }

    /// Shares the metric's value among the blocks by their jackknife pseudo-values, so that it can
    /// be pooled and resampled like a mean. Where it is undefined, the fold adds nothing.
    fn add_custom(&mut self, fold: &Fold, metric: &CustomMetric) {
        let (occupied, weights) = (self.occupied(), self.column(WEIGHT).to_vec());
        let left_out = occupied.iter().filter(|_| occupied.len() > 1);
        let values = metric(CustomRows {
            weights: fold.weights.map(Vec::from),
            blocks: fold.block_of.to_vec(),
            left_out: left_out.map(|&block| block as u32).collect(),
            ..CustomRows::new(fold.truth.to_numbers(), fold.predictions.clone(), fold.threshold)
        });
        let defined = |at: usize| values.get(at).copied().filter(|value| value.is_finite());
        let Some(whole) = defined(0) else { return };
        let total: f64 = weights.iter().sum();
        let effect = |(at, &block): (usize, &usize)| {
            (total - weights[block]) * (whole - defined(at + 1).unwrap_or(whole))
        };
        let effects: Vec<f64> = occupied.iter().enumerate().map(effect).collect();
        let level = whole - effects.iter().sum::<f64>() / total;
        for (&block, effect) in occupied.iter().zip(effects) {
            self.add(CUSTOM, block as u8, weights[block] * level + effect);
            self.add(CUSTOM_WEIGHT, block as u8, weights[block]);
        }
    }

    fn set_placements(
        &mut self,
        block_of: &[u8],
        truth: &[u32],
        predictions: &Predictions,
        weights: Option<&[f64]>,
    ) {
        for class in ranked_classes(predictions.width) {
            let of_ranks = Class::Positives.of(class)..Class::Rows.of(class + 1);
            self.sums.slice_axis_mut(Axis(0), of_ranks.into()).fill(0.0);
            let is_positive = |row: usize| truth[row] as usize == class;
            let placed = placements(predictions.column(class), is_positive, weights);
            for (row, (&block, placed)) in block_of.iter().zip(placed.iter().flatten()).enumerate()
            {
                let (side, ranks) = if is_positive(row) {
                    (Class::Positives, Class::PositivePlacements)
                } else {
                    (Class::Negatives, Class::NegativePlacements)
                };
                let weight = weight_at(weights, row);
                self.add(side.of(class), block, weight);
                self.add(ranks.of(class), block, weight * placed.rank);
                self.add(Class::Precisions.of(class), block, weight * placed.precision);
            }
        }
    }
}
