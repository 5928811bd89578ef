//! A forest's settings, their defaults, and the sizes that are refused.

use serde::{Deserialize, Serialize};

use super::tree::{MAX_COLUMNS, MAX_ROWS};
use crate::learn::TrainingSet;
use crate::{Result, fail};

/// The most trees times rows. At the default node size such a forest takes about 2.7 GB.
const MAX_TREE_ROWS: usize = 500_000_000;

/// A factor can take two columns of ranks.
const MAX_FEATURES: usize = MAX_COLUMNS / 2;

/// How many features a node chooses its split from: at least one, and at most all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mtry {
    Count(u32),
    /// Of all features, rounded down.
    Share(f64),
    /// The square root of the number of features, rounded down.
    Sqrt,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    pub trees: u32,
    /// By default, the square root of the number of features, rounded up.
    pub mtry: Option<Mtry>,
    /// A node of this many samples or fewer is not split. By default 5, or 10 for classes.
    pub min_node_size: Option<u32>,
    /// The most splits between the root and a leaf.
    pub max_depth: Option<u32>,
}

/// When a node stays a leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StoppingRule {
    pub min_node_size: u32,
    pub max_depth: u32,
}

impl StoppingRule {
    #[inline(always)]
    pub fn allows_split(&self, weight: u32, depth: u32) -> bool {
        (weight > self.min_node_size) & (depth < self.max_depth)
    }

    /// A rule that allows whatever either allows.
    pub fn loosest(self, other: Self) -> Self {
        Self {
            min_node_size: self.min_node_size.min(other.min_node_size),
            max_depth: self.max_depth.max(other.max_depth),
        }
    }
}

/// Settings made definite for one training set.
#[derive(Clone, Copy, Debug)]
pub struct ForestOptions {
    pub trees: usize,
    pub mtry: usize,
    pub stopping: StoppingRule,
}

impl Forest {
    pub(super) fn options(&self, set: &TrainingSet) -> Result<ForestOptions> {
        self.check_size(set)?;
        let n_features = set.features.n_features();
        let mtry = match self.mtry {
            Some(Mtry::Count(count)) => count as usize,
            // The nudge makes 0.29 of 100 features 29.
            Some(Mtry::Share(share)) => (share * n_features as f64 + 1e-9) as usize,
            Some(Mtry::Sqrt) => n_features.isqrt(),
            None => (n_features - 1).isqrt() + 1,
        };
        let usual_size = if set.target().n_classes().is_some() { 10 } else { 5 };
        let stopping = StoppingRule {
            min_node_size: self.min_node_size.unwrap_or(usual_size),
            max_depth: self.max_depth.unwrap_or(u32::MAX),
        };
        Ok(ForestOptions { trees: self.trees as usize, mtry: mtry.clamp(1, n_features), stopping })
    }

    fn check_size(&self, set: &TrainingSet) -> Result<()> {
        let features = set.features;
        let (n_rows, n_features) = (features.n_rows(), features.n_features());
        if n_rows == 0 || n_features == 0 || self.trees == 0 {
            fail!(
                BadInput,
                "`learner_forest()` needs at least one row, one predictor and one tree."
            );
        }
        if n_rows > MAX_ROWS || n_features > MAX_FEATURES {
            fail!(
                TooLarge,
                "`learner_forest()` takes at most {MAX_ROWS} rows and {MAX_FEATURES} predictors, \
                 not {n_rows} and {n_features}. Fit it to a sample."
            );
        }
        let levels = (0..n_features).map(|feature| features.kind(feature).n_levels());
        // Every tree stores a rank per level, as well as its nodes.
        self.check_times_trees(levels.sum(), "factor levels")?;
        self.check_times_trees(n_rows, "rows")
    }

    pub(super) fn check_times_trees(&self, size: usize, what: &str) -> Result<()> {
        let most = MAX_TREE_ROWS / size.max(1);
        if self.trees as usize > most {
            fail!(
                TooLarge,
                "A forest of {} trees on {size} {what} is past the limit of 500 million for trees \
                 times {what}. Set `trees` to {most} or fewer.",
                self.trees
            );
        }
        Ok(())
    }
}
