//! A tree as the list of its splits, in the order in which they were made.
//!
//! Split `k` moves some rows of one leaf to the new leaf `k + 1`. So rows find their leaves in one
//! sweep per split, which has no branch and takes 32 rows an instruction.

use serde::{Deserialize, Serialize};

use super::settings::MAX_LEAVES;
use crate::numeric::simd::vectorised;

/// The rows of `leaf` whose bin in `column` lies in `low..=high` move to the new leaf.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Split {
    pub leaf: u8,
    pub column: u32,
    pub low: u8,
    pub high: u8,
}

impl Split {
    #[inline(always)]
    pub fn moves(&self, bin: u8) -> bool {
        bin.wrapping_sub(self.low) <= self.high.wrapping_sub(self.low)
    }

    /// Call it within [`vectorised`].
    #[inline(always)]
    pub fn apply(self, new_leaf: u8, bins: &[u8], leaves: &mut [u8]) {
        for (leaf, &bin) in leaves.iter_mut().zip(bins) {
            // The new leaf has the highest number, and a maximum cannot become a branch.
            *leaf = (*leaf).max(new_leaf * u8::from((*leaf == self.leaf) & self.moves(bin)));
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tree {
    pub splits: Vec<Split>,
    /// What each leaf adds to the score.
    pub values: Vec<f64>,
    /// The training rows in each leaf. A node's cover is the sum over its leaves.
    pub covers: Vec<u32>,
}

impl Tree {
    pub fn is_valid(&self, n_columns: usize) -> bool {
        let n_leaves = self.splits.len() + 1;
        let is_sound = |(at, split): (usize, &Split)| {
            usize::from(split.leaf) <= at && (split.column as usize) < n_columns
        };
        n_leaves <= MAX_LEAVES
            && (self.values.len(), self.covers.len()) == (n_leaves, n_leaves)
            && self.values.iter().all(|value| value.is_finite())
            && self.covers.iter().all(|&cover| cover > 0)
            && self.splits.iter().enumerate().all(is_sound)
    }
}

/// Finds the leaf of each row, given each column's bins of those rows.
pub fn route<'a>(splits: &[Split], bins: impl Fn(usize) -> &'a [u8], leaves: &mut [u8]) {
    leaves.fill(0);
    vectorised!(for (at, split) in splits.iter().enumerate() {
        split.apply(at as u8 + 1, bins(split.column as usize), leaves);
    });
}

/// The leaves' values in a table that any byte can index.
pub fn by_leaf(values: &[f64]) -> [f32; MAX_LEAVES] {
    let mut table = [0.0; MAX_LEAVES];
    table.iter_mut().zip(values).for_each(|(slot, &value)| *slot = value as f32);
    table
}
