//! A boosted model: base scores, and the trees that add to them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::columns::{BinnedTable, Column};
use super::objective::Objective;
use super::settings::{MAX_LEAVES, Options};
use super::tree::{Tree, route};
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::all_finite;
use crate::data::target::Predictions;
use crate::learn::blocks::predict_blocks;
use crate::learn::contributions::Form;
use crate::learn::{Detail, Model, Output};
use crate::numeric::softmax::softmax;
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
    /// `None` for a number.
    pub(super) n_classes: Option<usize>,
    details: Vec<Detail>,
}

impl BoostModel {
    pub(super) fn new(
        table: &BinnedTable,
        base_scores: Vec<f64>,
        mut trees: Vec<Tree>,
        options: &Options,
        objective: Objective,
    ) -> Self {
        let (mut columns, mut positions) = (Vec::new(), vec![None; table.columns.len()]);
        for split in trees.iter_mut().flat_map(|tree| &mut tree.splits) {
            let at = split.column as usize;
            split.column = *positions[at].get_or_insert_with(|| {
                columns.push(table.columns[at].column.clone());
                columns.len() as u32 - 1
            });
        }
        let details = vec![
            Detail::number("trees", (trees.len() / base_scores.len()) as f64),
            Detail::number("learning_rate", options.learning_rate),
            Detail::number("max_leaves", options.max_leaves as f64),
        ];
        let n_classes = match objective {
            Objective::Binary => Some(2),
            Objective::Softmax { n_classes } => Some(n_classes),
            _ => None,
        };
        Self { columns, base_scores, trees, n_classes, details }
    }

    /// The scores of some rows, score by score.
    pub(super) fn scores(&self, features: &Features, rows: Range<usize>) -> Vec<f64> {
        let n = rows.len();
        let read = |column: &Column| column.read(features, rows.clone());
        let bins: Vec<Vec<u8>> = self.columns.iter().map(read).collect();
        let mut scores: Vec<f64> =
            self.base_scores.iter().flat_map(|&base| vec![base; n]).collect();
        let (mut leaves, mut values) = (vec![0; n], [0.0; MAX_LEAVES]);
        for (tree, class) in self.trees.iter().zip((0..self.base_scores.len()).cycle()) {
            route(&tree.splits, |column| &bins[column], &mut leaves);
            values[..tree.values.len()].copy_from_slice(&tree.values);
            for (score, &leaf) in scores[class * n..][..n].iter_mut().zip(&leaves) {
                *score += values[usize::from(leaf)];
            }
        }
        scores
    }

    /// From the scores of `n` rows to their predictions.
    pub(super) fn link(&self, mut scores: Vec<f64>, n: usize) -> Vec<f64> {
        if let Some(n_classes) = self.n_classes {
            // Of two classes, the first has no score of its own.
            scores.splice(0..0, vec![0.0; n * n_classes - scores.len()]);
            (0..scores.len()).rev().for_each(|at| scores[at] -= scores[at % n]);
            softmax(&mut scores, n);
        }
        scores
    }
}

impl Model for BoostModel {
    fn predict(
        &self,
        output: Output,
        features: &Features,
        context: &Context,
    ) -> Result<Predictions> {
        output.require_prediction()?;
        let width = self.n_classes.unwrap_or(1);
        predict_blocks(features.n_rows(), width, BLOCK_ROWS, context, |rows| {
            Ok(self.link(self.scores(features, rows.clone()), rows.len()))
        })
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        let n_scores = if width == 2 { 1 } else { width };
        require(self.n_classes.unwrap_or(1) == width && self.base_scores.len() == n_scores)?;
        require(all_finite(&self.base_scores))?;
        require(self.columns.iter().all(|column| column.matches(kinds)))?;
        require(self.trees.iter().all(|tree| tree.is_valid(self.columns.len())))
    }

    fn form(&self) -> Form<'_> {
        self.as_trees()
    }

    fn details(&self, _names: &[String]) -> Vec<Detail> {
        self.details.clone()
    }
}
