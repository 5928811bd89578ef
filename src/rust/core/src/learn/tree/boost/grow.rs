//! Grows one tree, best leaf first.

use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::columns::BinnedColumn;
use super::histogram::{
    Cut, GradientPair, Histogram, Search, Sums, accumulate, drain_into, padded_width,
};
use super::segment::{Segment, each};
use super::settings::Options;
use super::tree::Split;
use crate::numeric::bits::mix;
use crate::numeric::simd::vectorised;
use crate::runtime::seed::Generator;

/// Columns that share a sweep over the rows.
const SWEEP_COLUMNS: usize = 4;

/// The least work that is worth another thread, in additions to a histogram.
const TASK_ADDITIONS: usize = 50_000;

/// One of the tree's columns, with its running sums in every leaf.
#[derive(Default)]
struct ColumnSums {
    column: usize,
    running: Vec<Sums>,
    /// For the two leaves that were searched last.
    cuts: [Cut; 2],
}

#[derive(Clone, Copy, Default)]
struct Leaf {
    n_rows: usize,
    gain: f32,
    split: Split,
}

pub struct TreeGrower<'a> {
    options: Options,
    pub table: &'a [BinnedColumn],
    sums: Vec<ColumnSums>,
    leaves: Vec<Leaf>,
}

impl<'a> TreeGrower<'a> {
    pub fn new(options: Options, table: &'a [BinnedColumn]) -> Self {
        Self { options, table, sums: Vec::new(), leaves: Vec::new() }
    }

    /// Leaves each row of the segments in its leaf. `penalty` is in quantised units.
    pub fn grow(
        &mut self,
        segments: &mut [&mut Segment],
        class: usize,
        penalty: f32,
        generator: &mut Generator,
    ) -> Vec<Split> {
        self.draw_columns(class, generator);
        let n_rows = segments.iter().map(|segment| segment.rows.len()).sum();
        self.leaves = vec![Leaf { n_rows, ..Leaf::default() }];
        self.search(segments, 0, None, penalty, generator.random());
        let mut splits = Vec::new();
        loop {
            let best = self.leaves.iter().max_by(|a, b| a.gain.total_cmp(&b.gain));
            let Some(&Leaf { split, .. }) = best.filter(|best| best.gain > 0.0) else { break };
            let (old, new) = (usize::from(split.leaf), self.leaves.len());
            let bins = &self.table[split.column as usize].bins;
            let moved = each(segments).map(|segment| segment.split(split, new as u8, bins)).sum();
            let stayed = self.leaves[old].n_rows - moved;
            self.leaves[old] = Leaf { n_rows: stayed, ..Leaf::default() };
            self.leaves.push(Leaf { n_rows: moved, ..Leaf::default() });
            splits.push(split);
            if self.leaves.len() == self.options.max_leaves {
                break;
            }
            if moved.max(stayed) >= 2 * self.options.min_leaf_size {
                let (smaller, larger) = if moved < stayed { (new, old) } else { (old, new) };
                self.search(segments, smaller, Some(larger), penalty, generator.random());
            }
        }
        splits
    }

    fn draw_columns(&mut self, class: usize, generator: &mut Generator) {
        let suits = |&at: &usize| self.table[at].class.is_none_or(|only| only == class);
        let mut usable: Vec<usize> = (0..self.table.len()).filter(suits).collect();
        let count = (self.options.given.column_share * usable.len() as f64).ceil() as usize;
        let (drawn, _) = usable.partial_shuffle(generator, count);
        self.sums.resize_with(drawn.len(), ColumnSums::default);
        self.sums.iter_mut().zip(drawn).for_each(|(sums, column)| sums.column = *column);
    }

    /// Finds the best split of `leaf` from its rows, and that of its `sibling` by subtraction.
    fn search(
        &mut self,
        segments: &mut [&mut Segment],
        leaf: usize,
        sibling: Option<usize>,
        penalty: f32,
        random: u64,
    ) {
        each(segments).for_each(|segment| segment.select(leaf as u8));
        let (options, table, leaves, segments) =
            (self.options, self.table, &self.leaves, &*segments);
        let searched = || [leaf].into_iter().chain(sibling).enumerate();
        let additions = SWEEP_COLUMNS * (leaves[leaf].n_rows + size_of::<Histogram>() / 8);
        let sweeps = self.sums.par_chunks_mut(SWEEP_COLUMNS);
        let empty = || [[GradientPair::default(); 264]; SWEEP_COLUMNS];
        let sweep = |histograms: &mut [Histogram; SWEEP_COLUMNS], group: &mut [ColumnSums]| {
            fill_histograms(histograms, group, table, segments);
            vectorised!(for (sums, histogram) in group.iter_mut().zip(histograms) {
                let column = &table[sums.column];
                sums.take(histogram, padded_width(column), leaf, sibling);
                for (slot, at) in searched() {
                    let key = random ^ mix((2 * sums.column + slot) as u64);
                    let random = options.given.random_cuts.then_some(key);
                    let least = options.min_leaf_size as f32 - 0.5;
                    let share = least / leaves[at].n_rows as f32;
                    sums.cuts[slot] = sums.best_cut(column, at, share, penalty, random);
                }
            });
        };
        sweeps.with_min_len(TASK_ADDITIONS.div_ceil(additions)).for_each_init(empty, sweep);
        for (slot, at) in searched() {
            let gain = |sums: &&ColumnSums| sums.cuts[slot].gain.to_bits();
            // Steps that are fitted again for early stopping may leave no column.
            let Some(best) = self.sums.iter().max_by_key(gain) else { continue };
            let (Cut { gain, low, high }, column) = (best.cuts[slot], best.column as u32);
            self.leaves[at].gain = gain;
            self.leaves[at].split = Split { leaf: at as u8, column, low, high };
        }
    }
}

impl ColumnSums {
    /// Empties the histogram into the running sums of `leaf`. Its parent's are under the lower of
    /// the two children's numbers.
    #[inline(always)]
    fn take(
        &mut self,
        histogram: &mut Histogram,
        width: usize,
        leaf: usize,
        sibling: Option<usize>,
    ) {
        let other = sibling.unwrap_or(leaf);
        let (old, new) = (leaf.min(other) * width, leaf.max(other) * width);
        if self.running.len() < new + width {
            self.running.resize(new + width, Sums::default());
        }
        let (earlier, later) = self.running.split_at_mut(new);
        drain_into(histogram, &mut later[..width]);
        if sibling.is_some() {
            let pairs = earlier[old..][..width].iter_mut().zip(later);
            if leaf > other {
                pairs.for_each(|(parent, child)| *parent = *parent - *child);
            } else {
                pairs.for_each(|(parent, child)| (*parent, *child) = (*child, *parent - *child));
            }
        }
    }

    #[inline(always)]
    fn best_cut(
        &self,
        column: &BinnedColumn,
        leaf: usize,
        least_share: f32,
        penalty: f32,
        random: Option<u64>,
    ) -> Cut {
        if least_share > 0.5 {
            return Cut::default();
        }
        let width = padded_width(column);
        let running = &self.running[leaf * width..][..width];
        Search::new(running[column.n_bins], least_share, penalty).best_cut(column, running, random)
    }
}

#[inline(never)]
fn fill_histograms(
    histograms: &mut [Histogram],
    group: &[ColumnSums],
    table: &[BinnedColumn],
    segments: &[&mut Segment],
) {
    use std::array::from_fn;
    for segment in segments {
        let bins = |at: usize| &table[group[at].column].bins[segment.rows.clone()];
        let (rows, pairs) = (&segment.selected[..], &segment.selected_pairs[..]);
        match group.len() {
            1 => accumulate::<1>(histograms, from_fn(bins), rows, pairs),
            2 => accumulate::<2>(histograms, from_fn(bins), rows, pairs),
            3 => accumulate::<3>(histograms, from_fn(bins), rows, pairs),
            _ => accumulate::<SWEEP_COLUMNS>(histograms, from_fn(bins), rows, pairs),
        }
    }
}
