//! A fitted forest, and its out-of-bag error.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bootstrap::OutOfBag;
use super::prediction::PredictionStrategy;
use super::ranks::{LevelOrder, RankTable};
use super::traverse::add_votes;
use super::tree::{Node, Tree};
use crate::data::features::{FeatureKind, Features};
use crate::data::target::Predictions;
use crate::learn::blocks::afford_predictions;
use crate::learn::contributions::Form;
use crate::learn::permuted::PermutedPredictor;
use crate::learn::tree::binning::Bins;
use crate::learn::{Detail, HeldOut, Link, Model, TrainingSet};
use crate::metric::{Metric, Scoring, score};
use crate::store::payload::require;
use crate::{Context, Result};

pub const OUT_OF_BAG: &str = "out_of_bag";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForestModel {
    pub(super) bins: Vec<Bins>,
    pub(super) prediction: PredictionStrategy,
    pub(super) trees: Vec<Tree>,
}

impl ForestModel {
    /// Forgets the cuts that no split uses, which on a wide table would outweigh the trees.
    pub(super) fn drop_unused_cuts(&mut self) {
        let n_nodes: usize = self.trees.iter().map(|tree| tree.nodes.0.len()).sum();
        if self.bins.iter().map(Bins::count).sum::<usize>() < n_nodes / 2 {
            return;
        }
        let mut used = vec![Vec::new(); self.bins.len()];
        let is_numeric = |node: &Node| {
            node.is_split() && matches!(self.bins.get(node.column()), Some(Bins::Cuts(_)))
        };
        let nodes = self.trees.iter().flat_map(|tree| &tree.nodes.0).copied().map(Node::from_bytes);
        nodes.filter(is_numeric).for_each(|node| used[node.column()].push(node.cut()));
        for (bins, used) in self.bins.iter_mut().zip(&mut used) {
            let Bins::Cuts(cuts) = bins else { continue };
            used.sort_unstable();
            used.dedup();
            cuts.0 = used.iter().map(|&cut| cuts.0[usize::from(cut)]).collect();
        }
        for bytes in self.trees.iter_mut().flat_map(|tree| &mut tree.nodes.0) {
            let node = Node::from_bytes(*bytes);
            let used = used.get(node.column()).filter(|_| node.is_split());
            if let Some(Ok(cut)) = used.map(|used| used.binary_search(&node.cut())) {
                *bytes = Node::split(node.column() as u32, cut as u16, node.left()).to_bytes();
            }
        }
    }

    /// Scores each training row by the trees that did not draw it, if there are any.
    pub(super) fn score_out_of_bag(
        &self,
        out_of_bag: &[OutOfBag],
        table: &RankTable,
        set: &TrainingSet,
        context: &Context,
    ) -> Result<Option<(Detail, HeldOut)>> {
        let target = set.target();
        let count = |row| out_of_bag.iter().filter(|tree| tree.contains(row)).count() as f64;
        let n_votes = Array1::from_iter((0..target.n_rows()).map(count));
        let scored: Vec<usize> = (0..n_votes.len()).filter(|&row| n_votes[row] > 0.0).collect();
        if scored.is_empty() {
            return Ok(None);
        }
        let means = self.sum_votes(table, out_of_bag, context)? / n_votes.insert_axis(Axis(1));
        let predictions = self.prediction.predict(means.select(Axis(0), &scored));
        let rows: Vec<u32> = scored.iter().map(|&row| row as u32).collect();
        let scores = score(&target.take(&rows), &predictions, &Scoring::default());
        let shown = Metric::all(target).into_iter().zip(scores).filter(|it| it.0.stands_alone);
        let (labels, values) = shown.map(|(metric, score)| (metric.name.into(), score)).unzip();
        let scores = Detail { name: OUT_OF_BAG.into(), labels, values };
        Ok(Some((scores, HeldOut::at(set, &rows, predictions))))
    }

    /// With no `out_of_bag` rows given, every tree votes on every row.
    fn sum_votes(
        &self,
        table: &RankTable,
        out_of_bag: &[OutOfBag],
        context: &Context,
    ) -> Result<Array2<f64>> {
        let (n_rows, n_sums) = (table.ranks.nrows(), self.prediction.n_sums());
        afford_predictions(n_rows, 2 * n_sums, context)?;
        let mut sums = Array2::zeros((n_rows, n_sums));
        let trees: Vec<_> = self.trees.iter().zip((0..).map(|i| out_of_bag.get(i))).collect();
        add_votes(&trees, table, &self.prediction, &mut sums, context).map(|()| sums)
    }
}

impl Model for ForestModel {
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions> {
        let sums = self.sum_votes(&RankTable::new(&self.bins, features, context)?, &[], context)?;
        Ok(self.prediction.predict(sums / self.trees.len() as f64))
    }

    fn permuted<'a>(
        &'a self,
        features: &'a Features,
        by_column: &'a [Vec<usize>],
        context: &'a Context,
    ) -> Result<Option<PermutedPredictor<'a>>> {
        let table = RankTable::new(&self.bins, features, context)?;
        super::permuted::permuted(&self.trees, &self.prediction, table, by_column, context)
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        require(!kinds.is_empty() && kinds.len() == self.bins.len())?;
        require(self.bins.iter().zip(kinds).all(|(bins, &kind)| bins.matches(kind)))?;
        require(self.prediction.matches(width) && !self.trees.is_empty())?;
        let (orders, n_columns) = LevelOrder::all(&self.bins);
        let n_level_ranks = orders.iter().map(|order| order.n_levels + 1).sum();
        let classes = self.prediction.many_classes();
        require(self.trees.par_iter().all(|tree| tree.is_valid(n_columns, n_level_ranks, classes)))
    }

    /// A forest of format 1 has no covers.
    fn form(&self) -> Form<'_> {
        match self.prediction {
            _ if self.trees[0].covers.is_empty() => Form::Opaque,
            PredictionStrategy::TwoClasses => Form::Trees(self, Link::Share),
            _ => Form::Trees(self, Link::Identity),
        }
    }
}
