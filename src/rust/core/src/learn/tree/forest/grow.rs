//! Grows one tree, and prunes it to the size that each candidate asks for.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use rand::Rng;
use rand::distr::weighted::WeightedIndex;

use super::bootstrap::{OutOfBag, Sample, bootstrap};
use super::feature_sampler::{FeatureSampler, SplitMix64};
use super::level_order::draw_level_ranks;
use super::prediction::PredictionStrategy;
use super::ranks::RankTable;
use super::relabeling::Relabeling;
use super::row_cache::RowCache;
use super::search::{Split, SplitFinder};
use super::settings::{ForestOptions, StoppingRule};
use super::splitting::{PackedSum, Totals, find_runs};
use super::tree::{Node, Tree};
use crate::learn::tree::packed::Packed;
use crate::runtime::seed::Seed;
use crate::{Context, Result};

/// What every tree of a training set shares.
pub struct TreeProblem {
    pub table: RankTable,
    /// Every row once. Many classes come class by class, an order that every node then keeps.
    pub population: Vec<Sample>,
    /// Of being drawn, by row, under case weights.
    pub chances: Option<WeightedIndex<f64>>,
    pub relabeling: Relabeling,
    pub prediction: PredictionStrategy,
}

/// A node that pruning can still make either a leaf or a split.
#[derive(Clone, Copy, Default)]
struct GrownNode {
    leaf: Node,
    /// Not a split if growth stopped here.
    split: Node,
    weight: u32,
    depth: u32,
}

struct Pending {
    node: usize,
    /// Its place among the samples.
    rows: Range<usize>,
    totals: Totals,
    tier: usize,
    stream: SplitMix64,
}

/// Working memory, which holds the tree grown last.
pub struct TreeGrower<'a> {
    problem: &'a TreeProblem,
    options: ForestOptions,
    context: &'a Context,
    finder: SplitFinder,
    /// Nodes at even depths keep their samples in the first, and divide them into the second.
    samples: [Vec<Sample>; 2],
    labels: Vec<PackedSum>,
    cache: RowCache<'a>,
    pending: Vec<Pending>,
    nodes: Vec<GrownNode>,
    class_counts: Vec<[u8; 8]>,
    level_ranks: Packed<2>,
}

impl<'a> TreeGrower<'a> {
    pub fn new(problem: &'a TreeProblem, options: ForestOptions, context: &'a Context) -> Self {
        let (table, (n_rows, n_columns)) = (&problem.table, problem.table.ranks.dim());
        let sampler = FeatureSampler::new(table.codes.len(), options.mtry, &table.orders);
        Self {
            problem,
            options,
            context,
            finder: SplitFinder::new(sampler, n_rows),
            samples: Default::default(),
            labels: vec![0; n_rows],
            cache: RowCache { tiers: vec![table.flat().into()], n_columns },
            pending: Vec::new(),
            nodes: Vec::new(),
            class_counts: Vec::new(),
            level_ranks: Packed::default(),
        }
    }

    pub fn grow(&mut self, seed: Seed) -> Result<OutOfBag> {
        let TreeProblem { table, population, chances, prediction, .. } = self.problem;
        let ([samples, spare], mut generator) = (&mut self.samples, seed.generator());
        let out_of_bag = bootstrap(population, chances.as_ref(), &mut generator, samples);
        spare.resize(samples.len(), Sample::default());
        if !table.orders.is_empty() {
            let classes = prediction.many_classes();
            self.level_ranks = draw_level_ranks(table, samples, classes, &mut generator);
            table.rank_levels(&self.level_ranks.0, 0, self.cache.tiers[0].to_mut());
        }
        let (totals, stream) = (Totals::of(samples), SplitMix64(generator.random()));
        self.pending = vec![Pending { node: 0, rows: 0..samples.len(), totals, tier: 0, stream }];
        self.class_counts.clear();
        self.nodes.clear();
        self.nodes.push(GrownNode::default());
        Arch::new().dispatch(self).map(|()| out_of_bag)
    }

    /// The tree that growing under `stopping` would have given. It is no looser than the rule used.
    pub fn prune(&self, stopping: StoppingRule) -> Tree {
        self.prune_and_visit(stopping, |_, _| {})
    }

    /// [`Self::prune`], with the covers that a stored tree has.
    pub fn finish(&self, stopping: StoppingRule) -> Tree {
        let mut covers = vec![0; self.nodes.len()];
        let tree = self.prune_and_visit(stopping, |leaf, weight| covers[leaf] = weight);
        covers.retain(|&cover| cover > 0);
        tree.with_leaf_covers(&covers)
    }

    /// `visit` gets each node's position, and for a leaf its weight.
    fn prune_and_visit(&self, stopping: StoppingRule, mut visit: impl FnMut(usize, u32)) -> Tree {
        let (mut nodes, mut class_counts) = (vec![[0; 8]], Vec::new());
        let mut pending = vec![(0, 0)];
        while let Some((from, to)) = pending.pop() {
            let GrownNode { leaf, split, weight, depth } = self.nodes[from];
            let node = if split.is_split() & stopping.allows_split(weight, depth) {
                let left = nodes.len();
                nodes.extend([[0; 8]; 2]);
                pending.extend([(split.left() + 1, left + 1), (split.left(), left)]);
                Node::split(split.column() as u32, split.cut(), left)
            } else if self.class_counts.is_empty() {
                leaf
            } else {
                let counts = &self.class_counts[leaf.counts()];
                class_counts.extend_from_slice(counts);
                Node::counts_leaf(class_counts.len() - counts.len(), counts.len())
            };
            nodes[to] = node.to_bytes();
            visit(to, if node.is_split() { 0 } else { weight });
        }
        nodes.shrink_to_fit();
        class_counts.shrink_to_fit();
        let nodes = Packed(nodes);
        let class_counts = Packed(class_counts);
        Tree { nodes, class_counts, level_ranks: self.level_ranks.clone(), covers: Vec::new() }
    }
}

// A closure this large would not be inlined into the code that pulp compiles for wider vectors.
impl WithSimd for &mut TreeGrower<'_> {
    type Output = Result<()>;

    /// Splits the pending nodes depth first, so that a subtree's rows stay in the cache.
    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Result<()> {
        let TreeProblem { relabeling, prediction, .. } = self.problem;
        let mut runs = Vec::new();
        while let Some(Pending { node, rows, totals, tier, mut stream }) = self.pending.pop() {
            let (weight, mean, depth) = (totals.weight, totals.mean(), self.nodes[node].depth);
            let [even, odd] = &mut self.samples;
            let (from, to) = if depth % 2 == 0 { (even, odd) } else { (odd, even) };
            let (samples, divided) = (&mut from[rows.clone()], &mut to[rows.clone()]);
            if *relabeling == Relabeling::Classes {
                find_runs(samples, &mut runs);
            }
            self.nodes[node].leaf = prediction.leaf(mean, &runs, &mut self.class_counts);
            self.nodes[node].weight = weight;
            if !self.options.stopping.allows_split(weight, depth) {
                continue;
            }

            self.context.check()?;
            let labels = relabeling.relabel(samples, mean, &runs, &mut self.labels);
            let Some(labels) = labels else { continue };
            let tier = self.cache.compact(tier, samples, self.options.mtry);
            let ranks = &self.cache.tiers[tier];
            let split = self.finder.divide(ranks, &labels, &mut stream, samples, divided);
            let Some(Split { column, cut, n_left, sides }) = split else { continue };

            let (left, middle) = (self.nodes.len(), rows.start + n_left);
            self.nodes[node].split = Node::split(column, cut, left);
            self.nodes.extend([GrownNode { depth: depth + 1, ..GrownNode::default() }; 2]);
            for (side, rows) in [(1, middle..rows.end), (0, rows.start..middle)] {
                let (totals, stream) = (sides[side], SplitMix64(stream.next_u64()));
                self.pending.push(Pending { node: left + side, rows, totals, tier, stream });
            }
        }
        Ok(())
    }
}
