//! The settings of boosting, their defaults, and the sizes that are refused.

use serde::{Deserialize, Serialize};

use crate::learn::TrainingSet;
use crate::{Result, fail};

/// A row's leaf is kept in a byte.
pub const MAX_LEAVES: usize = 256;

/// The most trees over all classes.
pub const MAX_TREES: usize = 1_000_000;

/// By default a tree takes this share of the rows, but no more than [`USUAL_MOST_ROWS`].
const USUAL_ROW_SHARE: f64 = 0.8;
const USUAL_MOST_ROWS: f64 = 250_000.0;

/// The loss for a numeric target. Classes have the log loss.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    Squared,
    Huber,
    Quantile,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boost {
    /// The number of rounds; by default, early stopping finds it.
    pub trees: Option<usize>,
    pub learning_rate: Option<f64>,
    pub max_leaves: Option<usize>,
    pub min_leaf_size: Option<usize>,
    pub penalty: f64,
    pub row_share: Option<f64>,
    pub column_share: f64,
    /// Whether a node tries one random cut per column (Geurts, Ernst and Wehenkel, 2006).
    pub random_cuts: bool,
    pub loss: Option<Loss>,
    pub quantile: f64,
}

/// The settings as given, and those that have defaults made definite for one training set.
#[derive(Clone, Copy)]
pub struct Options {
    pub given: Boost,
    pub learning_rate: f64,
    pub max_leaves: usize,
    pub min_leaf_size: usize,
    pub row_share: f64,
}

impl Boost {
    pub(super) fn options(&self, set: &TrainingSet) -> Options {
        let n_rows = set.features.n_rows();
        // Long tables bear large steps and large trees, and would take long without them.
        let rate_for_size = (0.03 * (n_rows as f64 / 1000.0).powf(0.25)).clamp(0.03, 0.2);
        let usual_rate = if self.trees.is_some() { 0.1 } else { rate_for_size };
        let usual_size = match self.loss {
            // A leaf's quantile is biased towards its middle unless several rows lie beyond it.
            Some(Loss::Quantile) => {
                ((5.0 / self.quantile.min(1.0 - self.quantile)) as usize).min(n_rows / 5).max(1)
            }
            _ => (n_rows / 2000).clamp(3, 20),
        };
        let usual_share = USUAL_ROW_SHARE.min(USUAL_MOST_ROWS / n_rows as f64);
        Options {
            given: *self,
            learning_rate: self.learning_rate.unwrap_or(usual_rate),
            max_leaves: self.max_leaves.unwrap_or((n_rows.isqrt() / 4).clamp(4, 63)),
            min_leaf_size: self.min_leaf_size.unwrap_or(usual_size),
            row_share: self.row_share.unwrap_or(usual_share),
        }
    }

    pub(super) fn check(&self, set: &TrainingSet) -> Result<()> {
        if set.features.n_features() == 0 {
            fail!(BadInput, "`learner_boost()` needs at least one predictor.");
        }
        if self.loss.is_some() && set.target().n_classes().is_some() {
            fail!(BadInput, "`loss` is for a numeric target. Leave it out to predict classes.");
        }
        if self.max_leaves.is_some_and(|leaves| !(2..=MAX_LEAVES).contains(&leaves)) {
            fail!(BadInput, "`max_leaves` must be between 2 and {MAX_LEAVES}.");
        }
        let most = MAX_TREES / set.target().width();
        if self.trees.is_some_and(|trees| trees > most) {
            fail!(
                TooLarge,
                "The limit is a million for trees times classes. Set `trees` to {most} or fewer."
            );
        }
        Ok(())
    }
}
