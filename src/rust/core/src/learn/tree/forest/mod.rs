//! Breiman's random forest, for numbers and for class probabilities.
//!
//! Each tree is grown on a bootstrap sample. Each node takes the split that most lowers the variance
//! or the Gini impurity among `mtry` features drawn at random. The forest predicts the average over
//! trees of the leaf's mean, or of its class shares.
//!
//! As in grf, a kind of forest is a [`relabeling`], a [`splitting`] rule and a [`prediction`]
//! strategy, which the [`trainer`] puts together. A new kind adds a variant to those that differ.

mod bootstrap;
mod contributions;
mod feature_sampler;
mod grow;
mod level_order;
mod model;
mod permuted;
mod prediction;
mod ranks;
mod relabeling;
mod row_cache;
mod scan;
mod search;
mod settings;
mod splitting;
#[cfg(test)]
mod tests;
mod trainer;
mod traverse;
mod tree;

use std::sync::OnceLock;

use self::grow::{TreeGrower, TreeProblem};
pub use self::model::{ForestModel, OUT_OF_BAG};
use self::ranks::RankTable;
pub use self::settings::{Forest, Mtry};
use self::trainer::ForestTrainer;
use crate::learn::{Detail, Fitted, Fold, Learner, TrainingSet};
use crate::{Context, Result};

/// A row is out of the bag of a third of the trees. With fewer, those err much more than all.
const TREES_FOR_OUT_OF_BAG: usize = 50;

impl Learner for Forest {
    type Model = ForestModel;

    fn check_rows(&self, n_rows: usize) -> Result<()> {
        self.check_times_trees(n_rows, "rows")
    }

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<ForestModel>> {
        let options = self.options(set)?;
        context.expect_work(options.trees);
        let trainer = ForestTrainer::new(set, context)?;
        let mut details = vec![
            Detail::number("trees", options.trees as f64),
            Detail::number("mtry", options.mtry as f64),
            Detail::number("min_node_size", options.stopping.min_node_size.into()),
        ];
        let measured = OnceLock::new();
        let keep = |grower: &TreeGrower, out_of_bag| {
            context.finish_work(1);
            let tree = grower.finish(options.stopping);
            // Only growing a tree tells its size. Storing the forest takes two more copies.
            let bytes = options.trees * (3 * tree.n_bytes() + set.features.n_rows() / 8);
            measured.get_or_init(|| context.afford(bytes, "The forest")).clone()?;
            Ok((tree, out_of_bag))
        };
        let (trees, out_of_bag): (_, Vec<_>) =
            trainer.grow(0..options.trees, options, keep, context)?.into_iter().unzip();
        let TreeProblem { table, prediction, .. } = trainer.problem;
        let mut model = ForestModel { bins: trainer.bins, prediction, trees };
        // Where rows are tied together, a tree has seen the relatives of the rows it did not draw.
        // Under weights, the rows that count most are in nearly every bag.
        let scored = (set.rows_are_independent() && set.weights().is_none())
            .then(|| model.score_out_of_bag(&out_of_bag, &table, set, context));
        let (scores, held_out) = scored.transpose()?.flatten().unzip();
        details.extend(scores);
        model.drop_unused_cuts();
        let stands_for_forest = options.trees >= TREES_FOR_OUT_OF_BAG && set.wants_held_out();
        let held_out = held_out.filter(|_| stands_for_forest);
        Ok(Fitted { details, held_out, ..Fitted::new(model) })
    }

    /// All candidates share the ranks, and those with the same `mtry` share their trees.
    fn assess(candidates: &[&Self], fold: &Fold) -> Result<()> {
        let Fold { set, held_out, sink, context } = *fold;
        let mut grid = Vec::new();
        for (position, candidate) in candidates.iter().enumerate() {
            match candidate.options(set) {
                Ok(options) => grid.push((position, options)),
                Err(cause) => sink(position, Err(cause)),
            }
        }
        if grid.is_empty() {
            return Ok(());
        }
        let trainer = ForestTrainer::new(set, context)?;
        let held_out = RankTable::new(&trainer.bins, held_out, context)?;
        grid.sort_by_key(|(_, options)| options.mtry);
        grid.chunk_by(|a, b| a.1.mtry == b.1.mtry)
            .try_for_each(|family| trainer.assess(family, &held_out, fold))
    }
}
