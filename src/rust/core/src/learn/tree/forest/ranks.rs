//! The rows as a forest sees them: a 16-bit rank for every number, and for every order of a factor.

use ndarray::{Array2, ArrayViewMut2, Axis, azip};
use rayon::prelude::*;

use super::tree::Tree;
use crate::data::features::Features;
use crate::learn::tree::binning::Bins;
use crate::{Context, Result};

/// The most levels whose given order is searched. Beyond this it is that of arbitrary codes.
const MAX_GIVEN_ORDER: u32 = 1024;

/// One order of a factor's levels, which has a column of ranks to itself.
#[derive(Clone, Copy)]
pub struct LevelOrder {
    pub feature: usize,
    pub n_levels: usize,
    pub column: usize,
    pub keeps_given_order: bool,
    /// Where its ranks start among a tree's ranks of levels.
    pub offset: usize,
}

impl LevelOrder {
    /// Every order of every factor, and the number of columns. Each feature has the column of its
    /// own number; after those come columns for the given orders of unordered factors.
    pub fn all(bins: &[Bins]) -> (Vec<Self>, usize) {
        let (mut orders, mut n_columns, mut offset) = (Vec::new(), bins.len(), 0);
        for (feature, bins) in bins.iter().enumerate() {
            let &Bins::Levels { levels, is_ordered } = bins else { continue };
            let n_levels = bins.count();
            let mut push = |column, keeps_given_order| {
                orders.push(Self { feature, n_levels, column, keeps_given_order, offset });
                offset += n_levels + 1;
            };
            push(feature, is_ordered || levels <= 2);
            if !is_ordered && (3..=MAX_GIVEN_ORDER).contains(&levels) {
                push(n_columns, true);
                n_columns += 1;
            }
        }
        (orders, n_columns)
    }
}

pub struct RankTable {
    /// Row by row, so that a node reads all its features from one place. Zero for factors.
    pub ranks: Array2<u16>,
    pub orders: Vec<LevelOrder>,
    /// For each column, the order that it holds, if any.
    pub order_of: Vec<Option<LevelOrder>>,
    /// For each feature that is a factor, the rows' levels; `n_levels` for an unseen one.
    pub codes: Vec<Vec<u32>>,
}

impl RankTable {
    /// There is at least one feature.
    pub fn new(bins: &[Bins], features: &Features, context: &Context) -> Result<Self> {
        let (orders, n_columns) = LevelOrder::all(bins);
        let block_rows = ((1 << 20) / n_columns).clamp(64, 1 << 15);
        let mut ranks = Array2::zeros((features.n_rows(), n_columns));
        let blocks: Vec<_> = ranks.axis_chunks_iter_mut(Axis(0), block_rows).collect();
        blocks.into_par_iter().enumerate().try_for_each(|(index, mut block)| {
            let mut values = vec![0.0; block.nrows()];
            for feature in (0..bins.len()).filter(|&j| matches!(bins[j], Bins::Cuts(_))) {
                features.read(feature, index * block_rows, &mut values);
                let found = bins[feature].assign(&values);
                azip!((rank in block.column_mut(feature), &bin in &found) *rank = bin as u16);
            }
            context.check()
        })?;
        let codes = bins.par_iter().enumerate().map(|(feature, bins)| match bins {
            Bins::Levels { .. } => bins.assign(&features.column(feature)),
            Bins::Cuts(_) => Vec::new(),
        });
        let mut order_of = vec![None; n_columns];
        orders.iter().for_each(|&order| order_of[order.column] = Some(order));
        Ok(Self { ranks, orders, order_of, codes: codes.collect() })
    }

    pub fn feature_of(&self, column: usize) -> usize {
        self.order_of[column].map_or(column, |order| order.feature)
    }

    /// As that tree sees it.
    #[inline(always)]
    pub fn rank(&self, tree: &Tree, row: usize, column: usize) -> u16 {
        let Some(order) = &self.order_of[column] else { return self.ranks[[row, column]] };
        let level = self.codes[order.feature][row] as usize;
        u16::from_le_bytes(tree.level_ranks.0[order.offset + level])
    }

    /// The ranks, row after row.
    pub fn flat(&self) -> &[u16] {
        self.ranks.as_slice().expect("row-major")
    }

    /// Writes one tree's ranks for the factors into `copy`, a copy of the rows from `start` on.
    /// `level_ranks` has `n_levels + 1` entries for each order in turn.
    pub fn rank_levels(&self, level_ranks: &[[u8; 2]], start: usize, copy: &mut [u16]) {
        // Enough rows to loop over quickly, and few enough to stay in the cache for every factor.
        const ROWS: usize = 256;
        let shape = (copy.len() / self.ranks.ncols(), self.ranks.ncols());
        let mut copy = ArrayViewMut2::from_shape(shape, copy).expect("whole rows");
        for (index, mut block) in copy.axis_chunks_iter_mut(Axis(0), ROWS).enumerate() {
            for order in &self.orders {
                let table = &level_ranks[order.offset..];
                let codes = &self.codes[order.feature][start + index * ROWS..][..block.nrows()];
                azip!((rank in block.column_mut(order.column), &code in codes) {
                    *rank = u16::from_le_bytes(table[code as usize]);
                });
            }
        }
    }
}
