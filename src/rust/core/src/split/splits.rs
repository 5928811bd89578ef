//! A set of splits, stored compactly and expanded one at a time.

use serde::Deserialize;

/// Ascending, zero-based rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub train: Vec<u32>,
    pub test: Vec<u32>,
}

/// Whether folds may look at the target to spread it evenly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Balance {
    Target,
    Blind,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Splits {
    pub(super) k: usize,
    pub(super) fold_of_row: Vec<u32>,
}

impl Splits {
    pub fn count(&self) -> usize {
        self.k
    }

    pub fn get(&self, index: usize) -> Split {
        let rows = 0..self.fold_of_row.len() as u32;
        let (test, train) = rows.partition(|&row| self.fold_of_row[row as usize] as usize == index);
        Split { train, test }
    }
}
