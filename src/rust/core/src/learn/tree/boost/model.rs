//! A boosted model: base scores, and the trees that add to them.

use serde::{Deserialize, Serialize};

use super::columns::Column;
use super::settings::MAX_LEAVES;
use super::tree::{Tree, route};
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::all_finite;
use crate::data::target::Predictions;
use crate::learn::baseline::Constant;
use crate::learn::blocks::predict_blocks;
use crate::learn::contributions::Form;
use crate::learn::{Link, Model};
use crate::store::payload::require;
use crate::{Context, Result};

/// Rows that go through the trees together.
const BLOCK_ROWS: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoostModel {
    /// Only those that some split uses.
    pub(super) columns: Vec<Column>,
    /// One for a number or for the log odds of two classes, and otherwise one per class.
    pub(super) base_scores: Vec<f64>,
    /// Round by round; tree `t` adds to score `t % base_scores.len()`.
    #[serde(with = "crate::store::bulk")]
    pub(super) trees: Vec<Tree>,
    pub(super) link: Link,
}

impl Model for BoostModel {
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions> {
        let width = self.link.width(self.base_scores.len());
        predict_blocks(features.n_rows(), width, BLOCK_ROWS, context, |rows| {
            let read = |column: &Column| column.read(features, rows.clone());
            let bins: Vec<Vec<u8>> = self.columns.iter().map(read).collect();
            let mut scores = Constant(self.base_scores.clone()).repeated(rows.len());
            let (mut leaves, mut values) = (vec![0; rows.len()], [0.0; MAX_LEAVES]);
            for (tree, class) in self.trees.iter().zip((0..scores.width).cycle()) {
                route(&tree.splits, |column| &bins[column], &mut leaves);
                values[..tree.values.len()].copy_from_slice(&tree.values);
                for (score, &leaf) in scores.column_mut(class).iter_mut().zip(&leaves) {
                    *score += values[usize::from(leaf)];
                }
            }
            Ok(self.link.apply(scores).values)
        })
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        require(!self.base_scores.is_empty() && self.link.is_valid(self.base_scores.len(), width))?;
        require(all_finite(&self.base_scores))?;
        require(self.columns.iter().all(|column| column.matches(kinds)))?;
        require(self.trees.iter().all(|tree| tree.is_valid(self.columns.len())))
    }

    fn form(&self) -> Form<'_> {
        Form::Trees(self, self.link.clone())
    }
}
