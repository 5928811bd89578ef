//! The data, and the view of its training rows that all fitting takes.

use std::borrow::Cow;

use super::{Balance, Split, Splits, Splitter, Structure};
use crate::data::frame::{Frame, gather};
use crate::data::selection::FrameView;
use crate::data::target::Target;
use crate::numeric::weighted::unit_mean;
use crate::runtime::seed::Seed;
use crate::{Context, Result};

pub struct Dataset<'a> {
    pub predictors: Frame<'a>,
    /// Its variant is the task.
    pub target: Target<'a>,
    /// One positive case weight per row.
    pub weights: Option<Vec<f64>>,
    pub structure: Structure,
}

impl Dataset<'_> {
    /// Every row whose outcome is known: the view of a final fit.
    pub fn training(&self) -> Training<'_> {
        let all = Training {
            frame: &self.predictors,
            rows: (0..self.target.n_rows() as u32).collect(),
            is_whole: true,
            target: self.target.borrowed(),
            weights: self.weights.clone().map(unit_mean),
            structure: Cow::Borrowed(&self.structure),
        };
        if self.target.has_missing() { all.subset(&self.target.known_rows()) } else { all }
    }

    /// A copy of the given rows.
    pub fn take(&self, rows: &[u32]) -> Dataset<'static> {
        Dataset {
            predictors: self.predictors.take(rows),
            target: self.target.take(rows),
            weights: self.weights.as_ref().map(|weights| gather(weights, rows)),
            structure: self.structure.take(rows),
        }
    }

    /// The training view of a split, and its held-out rows.
    pub fn divide(&self, Split { train, test }: Split) -> (Training<'_>, Vec<u32>) {
        let training = Training {
            frame: &self.predictors,
            is_whole: false,
            target: self.target.take(&train),
            weights: self.weights.as_ref().map(|weights| unit_mean(gather(weights, &train))),
            structure: Cow::Owned(self.structure.take(&train)),
            rows: train,
        };
        (training, test)
    }
}

/// Every accessor gives one value per training row, and none reaches another row.
#[derive(Clone)]
pub struct Training<'a> {
    frame: &'a Frame<'a>,
    rows: Vec<u32>,
    is_whole: bool,
    target: Target<'a>,
    weights: Option<Vec<f64>>,
    structure: Cow<'a, Structure>,
}

impl<'a> Training<'a> {
    pub fn predictors(&self) -> FrameView<'_> {
        FrameView::new(self.frame, (!self.is_whole).then_some(&self.rows))
    }

    /// The rows' numbers in the dataset.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn target(&self) -> &Target<'a> {
        &self.target
    }

    /// With a mean of one over these rows.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    pub fn structure(&self) -> &Structure {
        &self.structure
    }

    /// At most `k` folds that obey the declaration, as positions within [`Self::rows`].
    pub fn inner_folds(&self, k: usize, balance: Balance, seed: Seed) -> Result<Splits> {
        let context = &Context::default();
        Splitter::new(&self.target, &self.structure, balance, seed, context).at_most_folds(k)
    }

    /// The rows at these positions, such as one side of one of [`Self::inner_folds`].
    pub fn subset(&self, positions: &[u32]) -> Self {
        Self {
            frame: self.frame,
            rows: gather(&self.rows, positions),
            is_whole: false,
            target: self.target.take(positions),
            weights: self.weights().map(|weights| unit_mean(gather(weights, positions))),
            structure: Cow::Owned(self.structure.take(positions)),
        }
    }

    /// A [`Self::subset`] in which positions may repeat. Later folds keep a row's copies together.
    pub fn resampled(&self, positions: &[u32]) -> Self {
        let mut resampled = self.subset(positions);
        if self.structure.rows_are_independent() {
            resampled.structure.to_mut().groups = Some(positions.to_vec());
        }
        resampled
    }

    pub fn with_target(self, target: Target<'a>) -> Self {
        Self { target, ..self }
    }

    pub fn with_weights(self, weights: Vec<f64>) -> Self {
        Self { weights: Some(unit_mean(weights)), ..self }
    }
}
