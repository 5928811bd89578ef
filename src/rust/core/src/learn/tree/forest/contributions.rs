//! A forest's trees, as TreeSHAP reads them. With many classes, each is read once for each class.

use ndarray::Array2;

use super::model::ForestModel;
use super::prediction::PredictionStrategy;
use super::ranks::{LevelOrder, RankTable};
use crate::data::features::Features;
use crate::learn::contributions::tree_shap::{Ensemble, Node, Split, add_trees};
use crate::learn::contributions::{Explanation, Trees};
use crate::store::payload::damaged;
use crate::{Context, Result};

struct Ranked<'a> {
    model: &'a ForestModel,
    sources: &'a [u32],
    /// Column by column.
    ranks: Array2<u16>,
    codes: Vec<Vec<u32>>,
    /// For each column that is an order of a factor.
    orders: Vec<Option<LevelOrder>>,
}

impl Trees for ForestModel {
    fn explain(
        &self,
        features: &Features,
        sources: &[u32],
        n_columns: usize,
        context: &Context,
    ) -> Result<Explanation> {
        let table = RankTable::new(&self.bins, features, context)?;
        let mut orders = vec![None; table.ranks.ncols()];
        table.orders.iter().for_each(|&order| orders[order.column] = Some(order));
        let (ranks, codes) = (table.ranks.t().as_standard_layout().into_owned(), table.codes);
        let base = vec![0.0; self.prediction.n_sums()];
        let explanation = Explanation::zeros(features.n_rows(), n_columns, base);
        add_trees(&Ranked { model: self, sources, ranks, codes, orders }, explanation, context)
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
                let feature =
                    self.orders[node.column()].map_or(node.column(), |order| order.feature);
                let (column, source) = (node.column() as u32, self.sources[feature]);
                let (low, high, inside) = (0, node.cut(), node.left());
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
        let Some(order) = self.orders[column] else {
            let all = self.ranks.as_slice().expect("standard layout");
            return bins.copy_from_slice(&all[column * self.ranks.ncols() + start..][..bins.len()]);
        };
        let tree = &self.model.trees[index % self.model.trees.len()];
        for (bin, &code) in bins.iter_mut().zip(&self.codes[order.feature][start..]) {
            *bin = u16::from_le_bytes(tree.level_ranks.0[order.offset + code as usize]);
        }
    }
}
