//! A boosted model's trees, as TreeSHAP reads them.

use rayon::prelude::*;

use super::model::BoostModel;
use crate::data::selection::FrameView;
use crate::learn::contributions::tree_shap::{Ensemble, Node, Split, add_trees};
use crate::learn::contributions::{Explain, Explanation};
use crate::preprocess::Recipe;
use crate::{Context, Result};

struct Binned<'a> {
    model: &'a BoostModel,
    sources: &'a [u32],
    bins: Vec<Vec<u8>>,
}

impl Explain for BoostModel {
    fn explain(&self, recipe: &Recipe, view: FrameView, context: &Context) -> Result<Explanation> {
        let features = &recipe.apply(view)?;
        let sources = &recipe.sources();
        let n_rows = features.n_rows();
        let bins = self.columns.par_iter().map(|column| column.read(features, 0..n_rows)).collect();
        let explanation = Explanation::zeros(n_rows, view.n_columns(), self.base_scores.clone());
        add_trees(&Binned { model: self, sources, bins }, explanation, context)
    }
}

impl Ensemble for Binned<'_> {
    fn n_trees(&self) -> usize {
        self.model.trees.len()
    }

    fn tree(&self, index: usize) -> Result<(usize, Vec<Node>)> {
        let tree = &self.model.trees[index];
        let leaf = |at: usize| Node::Leaf { value: tree.values[at], cover: tree.covers[at].into() };
        // Where each leaf is among the nodes so far.
        let (mut nodes, mut places) = (vec![leaf(0)], vec![0]);
        for split in &tree.splits {
            let (old, inside, column) = (usize::from(split.leaf), nodes.len(), split.column);
            let source = self.sources[self.model.columns[column as usize].feature];
            let (low, high) = (split.low.into(), split.high.into());
            nodes[places[old]] = Node::Split(Split { column, source, low, high, inside });
            nodes.extend([leaf(places.len()), leaf(old)]);
            places.push(inside);
            places[old] = inside + 1;
        }
        Ok((index % self.model.base_scores.len(), nodes))
    }

    #[inline(always)]
    fn read(&self, _: usize, column: usize, start: usize, bins: &mut [u16]) {
        bins.iter_mut().zip(&self.bins[column][start..]).for_each(|(to, &bin)| *to = bin.into());
    }
}
