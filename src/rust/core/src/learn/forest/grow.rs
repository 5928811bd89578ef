//! Grows one tree, and cuts it back to the size that each candidate asks for.

use pulp::{Arch, Simd, WithSimd};
use rand::Rng;

use super::impurity::{Impurity, Mass, Run, Summary, find_runs};
use super::keys::Keyed;
use super::levels::draw_level_keys;
use super::packed::Packed;
use super::sample::{Draw, OutOfBag, Response, bootstrap};
use super::search::{Dice, Searcher};
use super::tree::{Node, Tree};
use crate::seed::Seed;
use crate::{Context, Result};

/// As many keys as sit comfortably in a second-level cache.
const NEAR_KEYS: usize = 1 << 17;

/// The training rows, in the form that every tree of a job shares.
pub struct Soil {
    pub rows: Keyed,
    pub response: Response,
    pub population: Vec<Draw>,
}

/// When a node stays a leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub min_node_size: u32,
    pub max_depth: u32,
}

impl Limits {
    #[inline(always)]
    fn allow_split(&self, weight: u32, depth: u32) -> bool {
        (weight > self.min_node_size) & (depth < self.max_depth)
    }

    /// Limits that allow whatever either allows.
    pub fn loosest(self, other: Self) -> Self {
        Self {
            min_node_size: self.min_node_size.min(other.min_node_size),
            max_depth: self.max_depth.max(other.max_depth),
        }
    }
}

/// A node that can still become either a leaf or a split.
#[derive(Clone, Copy, Default)]
struct Bud {
    as_leaf: Node,
    /// Not a split if growth stopped here.
    as_split: Node,
    weight: u32,
    depth: u32,
}

struct Pending {
    bud: usize,
    start: usize,
    end: usize,
    depth: u32,
        dice: Dice,
    /// Whether the draws now count their rows within `Grower::near_keys`.
    is_near: bool,
}

/// The arguments of [`Grower::branch_out`]. A closure this large would not be inlined into the
/// code that pulp compiles for wider vectors.
struct Growth<'a> {
    grower: &'a mut Grower,
    soil: &'a Soil,
    mtry: usize,
    limits: Limits,
    dice: Dice,
    context: &'a Context,
}

impl WithSimd for Growth<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Result<()> {
        self.grower.branch_out(self.soil, self.mtry, self.limits, self.dice, self.context)
    }
}

/// Working memory, which holds the tree grown last.
pub struct Grower {
    searcher: Searcher,
    /// Nodes at even depths keep their draws in the first, and divide them into the second.
    draws: [Vec<Draw>; 2],
    masses: Vec<Mass>,
    runs: Vec<Run>,
    /// A private copy of the keys, needed only to hold this tree's order of factor levels.
    own_keys: Vec<u16>,
    /// The keys of the subtree being grown, side by side, once they fit in the cache.
    near_keys: Vec<u16>,
    level_keys: Packed<2>,
    buds: Vec<Bud>,
    class_counts: Vec<[u8; 8]>,
}

impl Grower {
    pub fn new(soil: &Soil) -> Self {
        let rows = &soil.rows;
        Self {
            searcher: Searcher::new(rows.n_features),
            draws: Default::default(),
            masses: Vec::new(),
            runs: Vec::new(),
            own_keys: if rows.factors.is_empty() { Vec::new() } else { rows.keys.clone() },
            near_keys: Vec::new(), level_keys: Packed::default(),
            buds: Vec::new(),
            class_counts: Vec::new(),
        }
    }

    pub fn grow(
        &mut self,
        soil: &Soil,
        mtry: usize,
        limits: Limits,
        seed: Seed,
        context: &Context,
    ) -> Result<OutOfBag> {
        let mut generator = seed.generator();
        let [draws, spare] = &mut self.draws;
        let out_of_bag = bootstrap(&soil.population, &mut generator, draws);
        spare.resize(draws.len(), Draw::default());
        self.masses.resize(draws.len(), 0);
        self.searcher.make_room(draws.len());
        self.level_keys =
            draw_level_keys(&soil.rows.factors, draws, &soil.response, &mut generator);
        soil.rows.apply_level_keys(&self.level_keys.0, 0, &mut self.own_keys);
        let dice = Dice(generator.random());
        Arch::new().dispatch(Growth { grower: self, soil, mtry, limits, dice, context })?;
        Ok(out_of_bag)
    }

    /// Depth first, so that a subtree's rows stay in the cache.
    #[inline(always)]
    fn branch_out(
        &mut self,
        soil: &Soil,
        mtry: usize,
        limits: Limits,
        dice: Dice,
        context: &Context,
    ) -> Result<()> {
        let keys = if soil.rows.factors.is_empty() { &soil.rows.keys } else { &self.own_keys };
        let n_features = soil.rows.n_features;
        let near_rows = if keys.len() > 2 * NEAR_KEYS { NEAR_KEYS / n_features } else { 0 };
        self.class_counts.clear();
        self.buds.clear();
        self.buds.push(Bud::default());
        let mut pending =
            vec![Pending { bud: 0, start: 0, end: self.draws[0].len(), depth: 0, dice, is_near: false }];
        while let Some(Pending { bud, start, end, depth, mut dice, mut is_near }) = pending.pop() {
            let [even, odd] = &mut self.draws;
            let (from, to) = if depth % 2 == 0 { (even, odd) } else { (odd, even) };
            let (draws, divided) = (&mut from[start..end], &mut to[start..end]);

            let Summary { weight, mean, is_pure } = Summary::of(draws);
            let mut as_leaf = Node::mean_leaf(mean);
            if soil.response.many_classes().is_some() {
                find_runs(draws, &mut self.runs);
                as_leaf = Node::counts_leaf(self.class_counts.len(), self.runs.len());
                self.class_counts.extend(self.runs.iter().map(|run| run.count.to_bytes()));
            }
            self.buds[bud] = Bud { as_leaf, as_split: Node::default(), weight, depth };
            if is_pure | !limits.allow_split(weight, depth) {
                continue;
            }

            context.check()?;
            if !is_near && draws.len() <= near_rows {
                is_near = true;
                self.near_keys.clear();
                for (position, draw) in draws.iter_mut().enumerate() {
                    let row = std::mem::replace(&mut draw.row, position as u32) as usize;
                    self.near_keys.extend_from_slice(&keys[row * n_features..][..n_features]);
                }
            }
            let keys = if is_near { &self.near_keys } else { keys };
            let node = Impurity::new(draws, mean, &self.runs, &mut self.masses);
            let division = self.searcher.divide(keys, mtry, &node, &mut dice, draws, divided);
            let Some(division) = division else { continue };
            let (left, middle, depth) = (self.buds.len(), start + division.n_left, depth + 1);
            self.buds[bud].as_split = Node::split(division.feature, division.cut, left);
            self.buds.extend([Bud::default(); 2]);
            pending.extend([
                Pending { bud: left + 1, start: middle, end, depth, dice: Dice(dice.roll()), is_near },
                Pending { bud: left, start, end: middle, depth, dice: Dice(dice.roll()), is_near },
            ]);
        }
        Ok(())
    }

    /// The tree that growing under `limits` would have given. They are no looser than those used.
    pub fn harvest(&self, limits: Limits) -> Tree {
        // Breadth first: until its turn comes, each slot holds the position of its bud.
        let mut nodes = vec![[0; 8]; self.buds.len() + 2];
        let (mut slot, mut len) = (0, 1);
        while slot < len {
            let bud = &self.buds[u64::from_le_bytes(nodes[slot]) as usize];
            let split = bud.as_split;
            let splits = split.is_split() & limits.allow_split(bud.weight, bud.depth);
            let moved = Node::split(split.feature() as u32, split.cut(), len);
            nodes[slot] = [bud.as_leaf, moved][usize::from(splits)].to_bytes();
            nodes[len] = (split.left() as u64).to_le_bytes();
            nodes[len + 1] = (split.left() as u64 + 1).to_le_bytes();
            len += 2 * usize::from(splits);
            slot += 1;
        }
        nodes.truncate(len);
        nodes.shrink_to_fit();

        let mut class_counts = Vec::new();
        if !self.class_counts.is_empty() {
            for bytes in nodes.iter_mut().filter(|bytes| !Node::from_bytes(**bytes).is_split()) {
                let counts = &self.class_counts[Node::from_bytes(*bytes).counts()];
                *bytes = Node::counts_leaf(class_counts.len(), counts.len()).to_bytes();
                class_counts.extend_from_slice(counts);
            }
            class_counts.shrink_to_fit();
        }
        let level_keys = self.level_keys.clone();
        Tree { nodes: Packed(nodes), class_counts: Packed(class_counts), level_keys }
    }
}
