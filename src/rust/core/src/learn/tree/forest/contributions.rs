//! A forest's trees, as TreeSHAP reads them. With many classes, each is read once for each class.

use super::model::ForestModel;
use super::prediction::PredictionStrategy;
use super::ranks::RankTable;
use crate::data::selection::FrameView;
use crate::learn::contributions::tree_shap::{Ensemble, Node, Split, add_trees};
use crate::learn::contributions::{Explain, Explanation};
use crate::preprocess::Recipe;
use crate::store::payload::damaged;
use crate::{Context, Result};

struct Ranked<'a> {
    model: &'a ForestModel,
    sources: &'a [u32],
    table: RankTable,
    /// The ranks of the table, column by column.
    columns: Vec<Vec<u16>>,
}

impl Explain for ForestModel {
    fn explain(&self, recipe: &Recipe, view: FrameView, context: &Context) -> Result<Explanation> {
        let features = &recipe.apply(view)?;
        let sources = &recipe.sources();
        let table = RankTable::new(&self.bins, features, context)?;
        let columns = table.ranks.columns().into_iter().map(|column| column.to_vec()).collect();
        let base = vec![0.0; self.prediction.n_sums()];
        let explanation = Explanation::zeros(features.n_rows(), view.n_columns(), base);
        add_trees(&Ranked { model: self, sources, table, columns }, explanation, context)
    }
}

impl Ensemble for Ranked<'_> {
    fn n_trees(&self) -> usize {
        self.model.trees.len() * self.model.prediction.n_sums()
    }

    fn tree(&self, index: usize) -> Result<(usize, Vec<Node>)> {
        let ForestModel { trees, prediction, .. } = self.model;
        let (tree, score) = (&trees[index % trees.len()], index / trees.len());
        let unit =
            if let PredictionStrategy::Number { unit, .. } = *prediction { unit } else { 1.0 };
        let mut covers = tree.leaf_covers().into_iter().filter(|&cover| cover > 0);
        let convert = |position| {
            let node = tree.node(position);
            if node.is_split() {
                let feature = self.table.feature_of(node.column());
                let (column, source) = (node.column() as u32, self.sources[feature]);
                let low = 0;
                let high = node.cut();
                let inside = node.left();
                return Ok(Node::Split(Split { column, source, low, high, inside }));
            }
            let mut vote = 0.0;
            prediction.vote(tree, node, |sum, own| vote += if sum == score { own } else { 0.0 });
            let cover = covers.next().ok_or_else(damaged)?.into();
            Ok(Node::Leaf { value: vote / trees.len() as f64 * unit, cover })
        };
        Ok((score, (0..tree.nodes.0.len()).map(convert).collect::<Result<_>>()?))
    }

    #[inline(always)]
    fn read(&self, index: usize, column: usize, start: usize, bins: &mut [u16]) {
        if self.table.order_of[column].is_none() {
            return bins.copy_from_slice(&self.columns[column][start..][..bins.len()]);
        }
        let tree = &self.model.trees[index % self.model.trees.len()];
        (start..).zip(bins).for_each(|(row, bin)| *bin = self.table.rank(tree, row, column));
    }
}
