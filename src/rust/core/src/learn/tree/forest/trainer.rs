//! Grows the trees of one training set, for one candidate or for several at once.

use std::ops::Range;

use ndarray::Array2;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use super::bootstrap::{OutOfBag, Sample};
use super::grow::{TreeGrower, TreeProblem};
use super::prediction::PredictionStrategy;
use super::ranks::RankTable;
use super::relabeling::Relabeling;
use super::settings::{ForestOptions, StoppingRule};
use super::traverse::add_votes;
use super::tree::Tree;
use crate::data::target::Target;
use crate::learn::tree::binning::{Bins, MAX_BINS};
use crate::learn::{Fold, TrainingSet, WithWarnings};
use crate::runtime::seed::Seed;
use crate::{Context, Error, Result};

/// The most trees that are grown in turn in one working memory.
const TREES_PER_TASK: usize = 8;
/// An upper estimate of a tree's working memory for each row, beside the copies of its ranks.
const BYTES_PER_ROW: usize = 220;

pub struct ForestTrainer {
    pub bins: Vec<Bins>,
    pub problem: TreeProblem,
    seed: Seed,
}

impl ForestTrainer {
    /// Chooses the strategies that make this kind of forest.
    pub fn new(set: &TrainingSet, context: &Context) -> Result<Self> {
        let bytes = set.features.n_rows() * (BYTES_PER_ROW + 4 * set.features.n_features());
        context.afford(rayon::current_num_threads() * bytes, "The forest")?;
        let bins = Bins::fit(set.features, MAX_BINS, context)?;
        let table = RankTable::new(&bins, set.features, context)?;
        let prediction = PredictionStrategy::of(set.target());
        let (relabeling, unit) = match prediction {
            PredictionStrategy::Number { unit, .. } => (Relabeling::Residuals, unit),
            PredictionStrategy::TwoClasses => (Relabeling::Residuals, 1.0),
            PredictionStrategy::Classes(_) => (Relabeling::Classes, 1.0),
        };
        let outcome = |row: usize| match set.target() {
            // Adding zero turns -0 into 0, so that equal outcomes have equal bits.
            Target::Numeric(values) => values[row] / unit + 0.0,
            Target::Classes { codes, .. } => codes[row].into(),
        };
        let sample = |row| Sample { row: row as u32, weight: 1, outcome: outcome(row) };
        let mut population: Vec<Sample> = (0..table.ranks.nrows()).map(sample).collect();
        if relabeling == Relabeling::Classes {
            population.sort_by_key(|sample| sample.outcome as u32);
        }
        let chances = set.weights().map(WeightedIndex::new).transpose();
        let chances = chances.map_err(|cause| Error::Internal(cause.to_string()))?;
        let problem = TreeProblem { table, population, chances, relabeling, prediction };
        Ok(Self { bins, problem, seed: set.seed })
    }

    /// Grows the trees with these numbers, and returns what `keep` takes from each.
    pub fn grow<T: Send>(
        &self,
        numbers: Range<usize>,
        options: ForestOptions,
        keep: impl Fn(&TreeGrower, OutOfBag) -> Result<T> + Sync,
        context: &Context,
    ) -> Result<Vec<T>> {
        let grow = |grower: &mut TreeGrower, number| {
            context.check()?;
            let out_of_bag = grower.grow(self.seed.child("tree", number))?;
            keep(grower, out_of_bag)
        };
        let numbers = numbers.into_par_iter().with_max_len(TREES_PER_TASK);
        numbers.map_init(|| TreeGrower::new(&self.problem, options, context), grow).collect()
    }

    /// Reports candidates that have the same `mtry`, holding only a batch of trees at a time.
    pub fn assess(
        &self,
        family: &[(usize, ForestOptions)],
        held_out: &RankTable,
        &Fold { sink, context, .. }: &Fold,
    ) -> Result<()> {
        let TreeProblem { prediction, population, .. } = &self.problem;
        let batch =
            ((1 << 20) / (population.len() * family.len())).max(4 * rayon::current_num_threads());
        let shape = (held_out.ranks.nrows(), prediction.n_sums());
        context.afford(family.len() * shape.0 * shape.1 * size_of::<f64>(), "The forest")?;
        let mut unfinished: Vec<_> =
            family.iter().map(|&(at, options)| (at, options, Array2::zeros(shape))).collect();
        let mut start = 0;
        while let Some(&(_, first, _)) = unfinished.first() {
            let end = unfinished.iter().map(|each| each.1.trees).fold(start + batch, usize::min);
            let rules = || unfinished.iter().map(|(_, options, _)| options.stopping);
            let stopping = rules().fold(first.stopping, StoppingRule::loosest);
            let keep = |grower: &TreeGrower, _| Ok(rules().map(|r| grower.prune(r)).collect());
            let grown: Vec<Vec<Tree>> =
                self.grow(start..end, ForestOptions { stopping, ..first }, keep, context)?;
            unfinished.par_iter_mut().enumerate().try_for_each(|(member, (_, _, sums))| {
                let trees: Vec<_> = grown.iter().map(|pruned| (&pruned[member], None)).collect();
                add_votes(&trees, held_out, prediction, sums, context)
            })?;
            for (position, _, sums) in unfinished.iter().filter(|each| each.1.trees == end) {
                sink(*position, Ok(WithWarnings::quiet(prediction.predict(sums / end as f64))));
            }
            unfinished.retain(|(_, options, _)| options.trees > end);
            start = end;
        }
        Ok(())
    }
}
