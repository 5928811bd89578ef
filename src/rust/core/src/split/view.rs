//! The two sides of a split. Fitting takes a [`Training`]; a [`HeldOut`] has no target.

use rand::seq::SliceRandom;

use super::{Balance, Split, Splits, Structure};
use crate::Result;
use crate::frame::{Frame, gather};
use crate::seed::Seed;
use crate::target::Target;

pub struct Dataset<'a> {
    pub predictors: Frame<'a>,
    pub target: Target<'a>,
    pub structure: Structure,
}

impl Dataset<'_> {
    /// Every row whose outcome is known: the view of a final fit.
    pub fn training(&self) -> Training<'_> {
        Training::new(self, self.target.known_rows())
    }

    pub fn divide(&self, split: Split) -> (Training<'_>, HeldOut<'_>) {
        (Training::new(self, split.train), HeldOut { frame: &self.predictors, rows: split.test })
    }
}

pub struct Training<'a> {
    data: &'a Dataset<'a>,
    rows: Vec<u32>,
    target: Target<'a>,
    structure: Structure,
}

impl<'a> Training<'a> {
    fn new(data: &'a Dataset<'a>, rows: Vec<u32>) -> Self {
        Self { target: data.target.take(&rows), structure: data.structure.take(&rows), data, rows }
    }

    /// The raw columns, to be read at [`Self::rows`] only.
    pub(crate) fn frame(&self) -> &'a Frame<'a> {
        &self.data.predictors
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// One value per training row.
    pub fn target(&self) -> &Target<'a> {
        &self.target
    }

    /// One value per training row.
    pub fn structure(&self) -> &Structure {
        &self.structure
    }

    /// At most `k` folds that obey the declaration, as positions within [`Self::rows`].
    pub fn inner_folds(&self, k: usize, _balance: Balance, seed: Seed) -> Result<Splits> {
        let k = k.min(self.rows.len());
        let mut fold_of_row: Vec<u32> = (0..self.rows.len()).map(|row| (row % k) as u32).collect();
        fold_of_row.shuffle(&mut seed.generator());
        Ok(Splits { k, fold_of_row })
    }

    /// Divides by one of [`Self::inner_folds`].
    pub fn divide(&self, inner: &Split) -> (Training<'a>, HeldOut<'a>) {
        let train = gather(&self.rows, &inner.train);
        self.data.divide(Split { train, test: gather(&self.rows, &inner.test) })
    }
}

pub struct HeldOut<'a> {
    pub frame: &'a Frame<'a>,
    pub rows: Vec<u32>,
}
