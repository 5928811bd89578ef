//! The rounds of boosting, and early stopping.

use rand::Rng;
use rayon::prelude::*;

use super::columns::BinnedColumn;
use super::grow::TreeGrower;
use super::histogram::QUANTISED_TOTAL;
use super::model::BoostModel;
use super::objective::Objective;
use super::segment::{LeafSums, SEGMENT_ROWS, Segment, each};
use super::settings::{MAX_TREES, Options};
use super::tree::{Tree, by_leaf};
use crate::data::target::{Predictions, Target};
use crate::learn::{Link, TrainingSet};
use crate::numeric::weighted::weighted_quantile;
use crate::runtime::seed::Seed;
use crate::{Context, Result};

/// With this many segments, a tree draws whole ones, which are quicker to read than single rows.
const FEWEST_SEGMENTS_TO_DRAW: usize = 64;

/// A class that is all but certain has next to no Hessian, and its Newton step would overshoot.
const LARGEST_LOGIT_STEP: f64 = 10.0;

/// Huber's threshold comes from about this many rows.
const THRESHOLD_ROWS: usize = 4096;

/// The validation loss is taken once in this many rounds.
const CHECK_ROUNDS: usize = 4;

/// Early stopping waits, and gives up, after this much of the sum of the learning rates.
const PATIENCE: f64 = 2.0;
const LONGEST: f64 = 100.0;

/// A loss that falls by less than this share while it waits has stopped falling.
const LEAST_GAIN: f64 = 1e-3;

/// All the rows bear a few more trees than those left after the validation set.
const REFIT_FACTOR: f64 = 1.15;

pub struct Trainer<'a> {
    options: Options,
    objective: Objective,
    grower: TreeGrower<'a>,
    segments: Vec<Segment>,
    base_scores: Vec<f64>,
    /// A numeric target is fitted as `(y - base) / scale`.
    scale: f64,
    seed: Seed,
    n_trees: usize,
}

impl<'a> Trainer<'a> {
    /// The rows at the positions `held_out` get no weight.
    pub fn new(
        options: Options,
        table: &'a [BinnedColumn],
        set: &TrainingSet,
        held_out: &[u32],
        context: &Context,
    ) -> Result<Self> {
        let (target, objective) = (set.target(), Objective::new(&options.given, set.target()));
        let sums: usize = table.iter().map(|column| 8 * (column.n_bins + 1)).sum();
        let of_rows = target.n_rows() * (48 + 8 * objective.n_scores());
        context.afford(of_rows + sums * options.max_leaves, "Boosting")?;
        let mut weights = weights_of(set);
        held_out.iter().for_each(|&at| weights[at as usize] = 0.0);
        let base_scores = objective.base_scores(target, &weights);
        let scale = match target {
            Target::Numeric(values) => values
                .iter()
                .fold(f64::MIN_POSITIVE, |most, y| most.max((y - base_scores[0]).abs())),
            Target::Classes { .. } => 1.0,
        };
        let segments = segments_of(target, &weights, &base_scores, scale);
        let grower = TreeGrower::new(options, table);
        let seed = set.seed;
        Ok(Self { options, objective, grower, segments, base_scores, scale, seed, n_trees: 0 })
    }

    /// The present scores of some training rows, in the target's units.
    pub fn scores_at(&self, positions: &[u32]) -> Predictions {
        let origin =
            if self.objective.link() == Link::Identity { self.base_scores[0] } else { 0.0 };
        let score = |class: usize, row: usize| {
            origin + self.scale * f64::from(self.segments[row / SEGMENT_ROWS].score(class, row))
        };
        let of_class = |class| positions.iter().map(move |&row| score(class, row as usize));
        let n_rows = positions.len();
        let width = self.objective.n_scores();
        Predictions { n_rows, width, values: (0..width).flat_map(of_class).collect() }
    }

    /// It keeps only the columns that some split uses.
    pub fn into_model(self, mut trees: Vec<Tree>) -> BoostModel {
        trees.iter_mut().flat_map(|tree| &mut tree.values).for_each(|value| *value *= self.scale);
        let all = self.grower.table;
        let mut columns = Vec::new();
        let mut positions = vec![None; all.len()];
        for split in trees.iter_mut().flat_map(|tree| &mut tree.splits) {
            let at = split.column as usize;
            split.column = *positions[at].get_or_insert_with(|| {
                columns.push(all[at].column.clone());
                columns.len() as u32 - 1
            });
        }
        BoostModel { columns, base_scores: self.base_scores, trees, link: self.objective.link() }
    }

    /// Adds a tree for each score.
    pub fn round(&mut self, context: &Context) -> Result<Vec<Tree>> {
        match self.objective {
            Objective::Softmax { .. } => {
                each(&mut self.segments).for_each(Segment::update_probabilities)
            }
            Objective::Huber { .. } => {
                let step = self.segments.len() * SEGMENT_ROWS / THRESHOLD_ROWS;
                let rows = self.segments.iter().flat_map(|each| each.residuals().step_by(step));
                let mut sizes: Vec<_> = rows.map(|(_, residual, w)| (residual.abs(), w)).collect();
                self.objective = Objective::huber(&mut sizes);
            }
            _ => {}
        }
        let classes = 0..self.objective.n_scores();
        classes.map(|class| context.check().map(|()| self.add_tree(class))).collect()
    }

    fn add_tree(&mut self, class: usize) -> Tree {
        let (objective, seed) = (self.objective, self.seed.child("tree", self.n_trees));
        self.n_trees += 1;
        let mut generator = seed.generator();
        let sizes = each(&mut self.segments).map(|each| each.update_gradients(objective, class));
        let sizes: Vec<[f64; 2]> = sizes.collect();

        // Whole segments are a systematic sample, which spreads over a sorted table.
        let (share, offset) = (self.options.row_share, generator.random::<f64>());
        let by_segment = self.segments.len() >= FEWEST_SEGMENTS_TO_DRAW;
        let step = share.max(1.0 / self.segments.len() as f64);
        let count = |at: usize| (at as f64 * step + offset) as usize;
        let is_drawn: Vec<bool> =
            (0..sizes.len()).map(|at| !by_segment || count(at + 1) > count(at)).collect();
        let scales = [0, 1].map(|kind| {
            let drawn = sizes.iter().zip(&is_drawn).filter(|(_, is_drawn)| **is_drawn);
            (QUANTISED_TOTAL / drawn.map(|(sizes, _)| sizes[kind]).sum::<f64>()).min(1e36) as f32
        });
        let in_256ths = if by_segment { 256 } else { (256.0 * share).ceil() as usize };
        let drawn = self.segments.iter_mut().zip(&is_drawn).filter(|(_, is_drawn)| **is_drawn);
        let mut drawn: Vec<&mut Segment> = drawn.map(|(segment, _)| segment).collect();
        each(&mut drawn).for_each(|segment| {
            let generator = seed.child("rows", segment.rows.start).generator();
            segment.start_tree(scales, in_256ths, generator);
        });
        let penalty = (self.options.given.penalty as f32 * scales[1]).clamp(1.0, 1e15);
        let splits = self.grower.grow(&mut drawn, class, penalty, &mut generator);

        // The leaves' values come from all rows.
        let columns = self.grower.table;
        let sums = each(&mut self.segments).zip(&is_drawn).map(|(segment, is_drawn)| {
            if !is_drawn {
                segment.route(&splits, |at| &columns[at].bins);
            }
            segment.leaf_sums(splits.len() + 1)
        });
        let sums: Vec<Vec<LeafSums>> = sums.collect();
        let total = |leaf: usize, kind: usize| -> f64 {
            sums.iter().map(|segment| f64::from(segment[leaf][kind])).sum()
        };
        let leaves = 0..=splits.len();
        let Options { learning_rate, given, .. } = self.options;
        let newton = |leaf| -total(leaf, 0) / (total(leaf, 1) + given.penalty).max(1e-30);
        let bounded = |leaf| newton(leaf).clamp(-LARGEST_LOGIT_STEP, LARGEST_LOGIT_STEP);
        let steps: Vec<f64> = match objective {
            Objective::Quantile { level } => self.leaf_quantiles(splits.len() + 1, level),
            Objective::Squared | Objective::Huber { .. } => leaves.clone().map(newton).collect(),
            _ => leaves.clone().map(bounded).collect(),
        };
        let values: Vec<f64> = steps.iter().map(|step| learning_rate * step).collect();
        let table = by_leaf(&values);
        each(&mut self.segments).for_each(|segment| segment.add_to_scores(class, &table));
        Tree { splits, values, covers: leaves.map(|leaf| total(leaf, 2) as u32).collect() }
    }

    fn leaf_quantiles(&self, n_leaves: usize, level: f32) -> Vec<f64> {
        let mut leaves = vec![Vec::new(); n_leaves];
        for (leaf, residual, weight) in self.segments.iter().flat_map(Segment::residuals) {
            leaves[usize::from(leaf)].push((residual, weight));
        }
        leaves.par_iter_mut().map(|residuals| weighted_quantile(residuals, level.into())).collect()
    }

    /// The number of rounds that does best on the validation set, whose `bins` are given.
    pub fn stop_early(
        mut self,
        bins: &[Vec<u8>],
        validation: &TrainingSet,
        context: &Context,
    ) -> Result<usize> {
        let weights = weights_of(validation);
        let rate = self.options.learning_rate;
        let mut segments =
            segments_of(validation.target(), &weights, &self.base_scores, self.scale);
        let longest = ((LONGEST / rate) as usize).min(MAX_TREES / 10 / self.objective.n_scores());
        let wait = (PATIENCE / rate / CHECK_ROUNDS as f64).ceil() as usize;
        let (mut losses, mut best) = (Vec::new(), 0);
        while losses.len() * CHECK_ROUNDS < longest {
            for _ in 0..CHECK_ROUNDS {
                let trees = self.round(context)?;
                for (class, tree) in trees.iter().enumerate() {
                    let steps = by_leaf(&tree.values);
                    each(&mut segments).for_each(|segment| {
                        segment.route(&tree.splits, |at| &bins[at]);
                        segment.add_to_scores(class, &steps);
                    });
                }
            }
            let parts: Vec<f64> =
                each(&mut segments).map(|each| each.loss(self.objective)).collect();
            losses.push(parts.iter().sum::<f64>());
            let (last, lowest) = (losses.len() - 1, losses[best]);
            best = if losses[last] < lowest { last } else { best };
            let before = losses[..last.saturating_sub(wait.max(last / 4))].iter().copied();
            // Outliers can make up most of a loss, and no tree lowers their part.
            let least = LEAST_GAIN * losses[best].min(losses[0] - losses[best]);
            if before.reduce(f64::min).is_some_and(|then| then - losses[best] <= least) {
                break;
            }
        }
        Ok((((best + 1) * CHECK_ROUNDS) as f64 * REFIT_FACTOR).round() as usize)
    }
}

fn segments_of(target: &Target, weights: &[f32], base_scores: &[f64], scale: f64) -> Vec<Segment> {
    let (outcomes, scores): (Vec<f32>, Vec<f32>) = match target {
        Target::Numeric(values) => {
            (values.iter().map(|y| ((y - base_scores[0]) / scale) as f32).collect(), vec![0.0])
        }
        Target::Classes { codes, .. } => (
            codes.iter().map(|&code| code as f32).collect(),
            base_scores.iter().map(|&score| score as f32).collect(),
        ),
    };
    let runs = outcomes.chunks(SEGMENT_ROWS).zip(weights.chunks(SEGMENT_ROWS)).enumerate();
    runs.map(|(at, (y, weights))| Segment::new(at * SEGMENT_ROWS, y, weights, &scores)).collect()
}

fn weights_of(set: &TrainingSet) -> Vec<f32> {
    let narrowed = |weights: &[f64]| weights.iter().map(|&weight| weight as f32).collect();
    set.weights().map_or_else(|| vec![1.0; set.target().n_rows()], narrowed)
}
