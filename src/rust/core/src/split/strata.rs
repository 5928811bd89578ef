//! Stratified sampling of independent rows: every part gets its share of each class or quantile.

use rand::Rng;
use rand::seq::SliceRandom;

use super::sides::{TEST, TRAIN, VALIDATION};
use crate::data::frame::tabulate;
use crate::data::target::Target;
use crate::numeric::order::sorted;
use crate::runtime::seed::Generator;

/// Quantiles of a longer target are those of this many of its values.
const QUANTILE_SAMPLE: usize = 1 << 13;
/// Labels are shuffled in tiles of about this many rows, which fit the processor's cache.
const TILE: usize = 1 << 14;

pub(super) struct Strata {
    pub of_row: Vec<u32>,
    pub sizes: Vec<usize>,
}

impl Strata {
    /// Classes, or about `bins` quantile bins of a numeric target (from 2 to 20).
    pub fn new(target: &Target, bins: usize) -> Self {
        let (of_row, count): (Vec<u32>, _) = match target {
            Target::Classes { codes, labels } => (codes.to_vec(), labels.len()),
            Target::Numeric(values) => {
                let cuts = quantile_cuts(values, bins);
                let bin = |value: &f64| cuts.iter().map(|cut| u32::from(cut < value)).sum::<u32>();
                (values.iter().map(bin).collect(), cuts.len() + 1)
            }
        };
        let sizes = tabulate(&of_row, count).into_iter().map(|size| size as usize).collect();
        Self { of_row, sizes }
    }

    pub fn one(n_rows: usize) -> Self {
        Self { of_row: vec![0; n_rows], sizes: vec![n_rows] }
    }

    /// Systematic assignment through all strata, so that any run of them is even to within a row.
    pub fn folds(&self, k: usize, random: &mut Generator) -> Vec<u32> {
        let mut folds: Vec<u32> = (0..k as u32).collect();
        folds.shuffle(random);
        self.shuffle_within(folds.into_iter().cycle().take(self.of_row.len()).collect(), random)
    }

    /// Exactly `counts` training, validation and test rows.
    pub fn parts(&self, counts: [usize; 3], random: &mut Generator) -> Vec<u32> {
        let mut left = self.sizes.clone();
        let test = apportion(&mut left, counts[2], random);
        let validation = apportion(&mut left, counts[1], random);
        let mut labels = Vec::with_capacity(self.of_row.len());
        for stratum in 0..left.len() {
            for (part, counts) in [(TRAIN, &left), (VALIDATION, &validation), (TEST, &test)] {
                labels.extend(std::iter::repeat_n(part, counts[stratum]));
            }
        }
        self.shuffle_within(labels, random)
    }

    /// `labels` holds each stratum's labels in turn; its rows take them in random order.
    fn shuffle_within(&self, mut labels: Vec<u32>, random: &mut Generator) -> Vec<u32> {
        let (mut next, mut start) = (Vec::with_capacity(self.sizes.len()), 0);
        for &size in &self.sizes {
            labels[start..start + size].shuffle(random);
            next.push(start);
            start += size;
        }
        let take = |&stratum: &u32| {
            next[stratum as usize] += 1;
            labels[next[stratum as usize] - 1]
        };
        self.of_row.iter().map(take).collect()
    }
}

/// Upper ends of all bins but the last. A target with few values gets a bin for each.
fn quantile_cuts(values: &[f64], bins: usize) -> Vec<f64> {
    let bins = [20, 10, 4].into_iter().find(|&round| round <= bins).unwrap_or(2);
    let sorted = sorted(scattered(values.len(), QUANTILE_SAMPLE).map(|at| values[at]));
    let distinct = sorted.chunk_by(|a, b| a == b).map(|run| run[0]);
    let mut cuts: Vec<f64> = distinct.take(bins.max(10) + 1).collect();
    if cuts.len() > bins.max(10).min(sorted.len() / 2) {
        cuts = (1..bins).map(|bin| sorted[(bin * sorted.len()).div_ceil(bins) - 1]).collect();
        cuts.dedup();
    }
    cuts
}

/// A jittered systematic sample of at most `most` ascending positions below `length`. The jitter
/// (Fibonacci hashing) keeps it out of step with any cycle in the data.
pub(crate) fn scattered(length: usize, most: usize) -> impl ExactSizeIterator<Item = usize> {
    let count = length.min(most);
    (0..count).map(move |index| {
        let (start, end) = (index * length / count, (index + 1) * length / count);
        start + ((index as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33) as usize % (end - start)
    })
}

/// Takes `wanted` rows from the strata by Hamilton's largest remainders, and a stratum's last row
/// only when there is no other, so that the training side sees every class.
fn apportion(left: &mut [usize], wanted: usize, random: &mut Generator) -> Vec<usize> {
    let total: usize = left.iter().sum();
    let mut taken: Vec<usize> = left.iter().map(|size| size * wanted / total).collect();
    let mut order: Vec<usize> = (0..left.len()).collect();
    order.shuffle(random);
    order.sort_by_key(|&stratum| std::cmp::Reverse(left[stratum] * wanted % total));
    left.iter_mut().zip(&taken).for_each(|(left, taken)| *left -= taken);
    let mut owed = wanted - taken.iter().sum::<usize>();
    for reserve in [1, 0] {
        let mut open = order.clone();
        while owed > 0 && !open.is_empty() {
            open.retain(|&stratum| left[stratum] > reserve);
            for &stratum in open.iter().take(owed) {
                left[stratum] -= 1;
                taken[stratum] += 1;
            }
            owed -= owed.min(open.len());
        }
    }
    taken
}

/// Even folds in random order. Long data repeats one shuffled tile, cut afresh each time, which
/// costs a copy where a whole shuffle would miss the cache on every row.
pub(super) fn shuffled_folds(n_rows: usize, k: usize, random: &mut Generator) -> Vec<u32> {
    let mut shuffled = |length: usize| {
        let mut labels: Vec<u32> = (0..k as u32).cycle().take(length).collect();
        labels.shuffle(random);
        labels
    };
    let width = TILE.next_multiple_of(k);
    let mut labels = shuffled(n_rows % width);
    let tile = shuffled(if n_rows < width { 0 } else { width });
    labels.reserve_exact(n_rows - labels.len());
    for _ in 0..n_rows / width {
        let (head, tail) = tile.split_at(random.random_range(0..width));
        labels.extend_from_slice(tail);
        labels.extend_from_slice(head);
    }
    labels
}
