//! A run of rows with their scores and gradients: the unit of work for a thread.
//!
//! Segments do not depend on the number of threads, and their sums are added in order, so neither
//! do the results.

use std::ops::Range;

use rand::Rng;
use rayon::prelude::*;

use super::histogram::GradientPair;
use super::objective::{Objective, Rows, exp_neg};
use super::settings::MAX_LEAVES;
use super::tree::{Split, route};
use crate::numeric::simd::vectorised;
use crate::runtime::seed::Generator;

pub const SEGMENT_ROWS: usize = 4096;

/// The fewest segments that are worth another thread.
const TASK_SEGMENTS: usize = 8;

/// Rows to a word of flags.
const WORD: usize = 64;

#[derive(Default)]
pub struct Segment {
    pub rows: Range<usize>,
    outcomes: Vec<f32>,
    weights: Vec<f32>,
    /// Class by class, as are the probabilities, which only many classes need.
    scores: Vec<f32>,
    probabilities: Vec<f32>,
    gradients: Vec<f32>,
    hessians: Vec<f32>,
    /// Each row's leaf in the present tree, padded to whole words.
    leaves: Vec<u8>,
    /// A bit for each row that the present tree grows on.
    sampled: Vec<u64>,
    quantised: Vec<GradientPair>,
    /// The sampled rows of one leaf, and their gradients.
    pub selected: Vec<u16>,
    pub selected_pairs: Vec<GradientPair>,
}

/// The gradient sum, Hessian sum and row count of a leaf.
pub type LeafSums = [f32; 3];

impl Segment {
    pub fn new(start: usize, outcomes: &[f32], weights: &[f32], base_scores: &[f32]) -> Self {
        let n = outcomes.len();
        Self {
            rows: start..start + n,
            outcomes: outcomes.to_vec(),
            weights: weights.to_vec(),
            scores: base_scores.iter().flat_map(|&score| vec![score; n]).collect(),
            gradients: vec![0.0; n],
            hessians: vec![0.0; n],
            leaves: vec![0; n.next_multiple_of(WORD)],
            ..Self::default()
        }
    }

    /// Puts each row in its leaf, given each column's bins of the whole table.
    pub fn route<'a>(&mut self, splits: &[Split], bins: impl Fn(usize) -> &'a [u8]) {
        route(splits, |at| &bins(at)[self.rows.clone()], &mut self.leaves[..self.rows.len()]);
    }

    pub fn score(&self, class: usize, row: usize) -> f32 {
        self.scores[class * self.rows.len() + row - self.rows.start]
    }

    /// Each row's leaf, residual and weight.
    pub fn residuals(&self) -> impl Iterator<Item = (u8, f64, f64)> {
        let residual = |row: usize| f64::from(self.outcomes[row] - self.scores[row]);
        (0..self.rows.len()).map(move |at| (self.leaves[at], residual(at), self.weights[at].into()))
    }

    /// The softmax of the scores.
    pub fn update_probabilities(&mut self) {
        let n = self.rows.len();
        self.probabilities.clone_from(&self.scores);
        let (highest, totals) = (&mut self.gradients, &mut self.hessians);
        highest.fill(f32::MIN);
        totals.fill(0.0);
        vectorised!({
            for class in self.probabilities.chunks(n) {
                highest.iter_mut().zip(class).for_each(|(most, x)| *most = most.max(*x));
            }
            for class in self.probabilities.chunks_mut(n) {
                for ((x, most), total) in class.iter_mut().zip(&*highest).zip(&mut *totals) {
                    *x = exp_neg(most - *x);
                    *total += *x;
                }
            }
            for class in self.probabilities.chunks_mut(n) {
                class.iter_mut().zip(&*totals).for_each(|(x, total)| *x /= total);
            }
        });
    }

    pub fn loss(&mut self, objective: Objective) -> f64 {
        let is_softmax = matches!(objective, Objective::Softmax { .. });
        if is_softmax {
            self.update_probabilities();
        }
        let fitted = if is_softmax { &self.probabilities } else { &self.scores };
        objective.loss(Rows { outcomes: &self.outcomes, weights: &self.weights, fitted })
    }

    /// Returns the sums of the absolute gradients and of the Hessians.
    pub fn update_gradients(&mut self, objective: Objective, class: usize) -> [f64; 2] {
        let is_softmax = matches!(objective, Objective::Softmax { .. });
        let fitted = if is_softmax { &self.probabilities } else { &self.scores };
        let fitted = &fitted[class * self.rows.len()..];
        let rows = Rows { outcomes: &self.outcomes, weights: &self.weights, fitted };
        vectorised!({
            objective.gradients(class, rows, &mut self.gradients, &mut self.hessians);
            [sum_of_sizes(&self.gradients), sum_of_sizes(&self.hessians)]
        })
    }

    /// Puts all rows in the root, and draws each with a chance of `share`, in 256ths.
    pub fn start_tree(&mut self, scales: [f32; 2], share: usize, mut generator: Generator) {
        let n = self.rows.len();
        self.leaves.fill(0);
        // Going up the binary digits of the share, a one halves the chance of being left out, and a
        // zero that of being drawn.
        let digit = |word: u64, digit: usize, random: u64| match share >> digit & 1 {
            1 => word | random,
            _ => word & random,
        };
        let mut draw = |start: usize| {
            let word = (0..8).fold(0, |word, at| digit(word, at, generator.random()));
            (if share >= 256 { u64::MAX } else { word }) >> (WORD - WORD.min(n - start))
        };
        self.sampled.clear();
        self.sampled.extend((0..n).step_by(WORD).map(&mut draw));
        self.quantised.resize(n, GradientPair::default());
        vectorised!({
            let rows = self.quantised.iter_mut().zip(&self.gradients).zip(&self.hessians);
            for ((pair, gradient), hessian) in rows {
                *pair = GradientPair::rounded(gradient * scales[0], hessian * scales[1]);
            }
        });
    }

    /// Makes the split, and counts the rows that move.
    pub fn split(&mut self, split: Split, new_leaf: u8, column: &[u8]) -> usize {
        let bins = &column[self.rows.clone()];
        vectorised!({
            split.apply(new_leaf, bins, &mut self.leaves);
            let count = |run: &[u8]| run.iter().map(|&at| u8::from(at == new_leaf)).sum::<u8>();
            let runs = self.leaves.chunks_exact(WORD);
            runs.map(|run| usize::from(count(run))).sum()
        })
    }

    /// Gathers the sampled rows of a leaf.
    pub fn select(&mut self, leaf: u8) {
        let (mut selected, mut count) = (std::mem::take(&mut self.selected), 0);
        selected.resize(self.leaves.len() + 8, 0);
        vectorised!({
            let words = self.leaves.chunks_exact(WORD).zip(&self.sampled);
            for (at, (leaves, sampled)) in words.enumerate() {
                let mut word = flags_of(leaves, leaf) & sampled;
                let end = count + word.count_ones() as usize;
                // Eight at a time, past the end if need be, so that few branches are missed.
                while count < end {
                    for slot in &mut selected[count..count + 8] {
                        *slot = (at * WORD) as u16 + word.trailing_zeros() as u16;
                        word &= word.wrapping_sub(1);
                    }
                    count += 8;
                }
                count = end;
            }
        });
        self.selected_pairs.clear();
        let quantised = &self.quantised[..];
        self.selected_pairs.extend(selected[..count].iter().map(|&at| quantised[usize::from(at)]));
        self.selected = selected;
    }

    pub fn leaf_sums(&self, n_leaves: usize) -> Vec<LeafSums> {
        let mut sums = [[0.0; 3]; MAX_LEAVES];
        for ((&leaf, &g), &h) in self.leaves.iter().zip(&self.gradients).zip(&self.hessians) {
            let sum = &mut sums[usize::from(leaf)];
            *sum = [sum[0] + g, sum[1] + h, sum[2] + 1.0];
        }
        sums[..n_leaves].to_vec()
    }

    pub fn add_to_scores(&mut self, class: usize, steps: &[f32; MAX_LEAVES]) {
        let n = self.rows.len();
        for (score, &leaf) in self.scores[class * n..][..n].iter_mut().zip(&self.leaves) {
            *score += steps[usize::from(leaf)];
        }
    }
}

pub fn each<T: Send>(segments: &mut [T]) -> impl IndexedParallelIterator<Item = &mut T> {
    segments.par_iter_mut().with_min_len(TASK_SEGMENTS)
}

/// A bit for each of 64 rows that is in the leaf. The product gathers a bit from each byte.
#[inline(always)]
fn flags_of(leaves: &[u8], leaf: u8) -> u64 {
    let (mut flags, mut word) = ([[0; 8]; 8], 0);
    for (flag, &of_row) in flags.as_flattened_mut().iter_mut().zip(&leaves[..WORD]) {
        *flag = u8::from(of_row == leaf);
    }
    for (at, eight) in flags.into_iter().enumerate() {
        word |= u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * at);
    }
    word
}

#[inline(always)]
fn sum_of_sizes(values: &[f32]) -> f64 {
    let mut lanes = [0.0_f32; 16];
    let chunks = values.chunks_exact(lanes.len());
    let rest = chunks.remainder();
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value.abs());
    }
    lanes.iter().chain(rest).map(|value| f64::from(value.abs())).sum()
}
