//! TreeSHAP (Lundberg et al., 2020) in time linear in the size of a tree (Yu et al., 2022).
//!
//! Along a leaf's path, let `z[j]` be the share of training rows that pass the splits on column `j`,
//! `o[j]` whether the row does, and `F[j](t) = z[j] (1 - t) + o[j] t`. The leaf gives column `i`
//!
//! `value ∫ (o[i] - z[i]) / F[i](t) Π F[j](t) dt`, over `t` from 0 to 1.
//!
//! The integrand is a polynomial, so Gauss-Legendre quadrature is exact. One walk of the tree passes
//! the products down and their sums up, for a block of rows at once.

use std::f64::consts::PI;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Explanation;
use crate::numeric::simd::vectorised;
use crate::store::payload::require;
use crate::{Context, Result};

const LANES: usize = 32;
/// Trees are prepared until they hold this many edges, and then applied to all rows.
const BATCH_EDGES: usize = 1 << 18;

type Lanes = [f64; LANES];

/// A tree is a list of these: the root first, and children after their parent.
#[derive(Clone, Copy)]
pub enum Node {
    Leaf { value: f64, cover: f64 },
    Split(Split),
}

/// Rows whose bin in `column` lies in `low..=high` go to node `inside`, the others to the next.
#[derive(Clone, Copy)]
pub struct Split {
    pub column: u32,
    /// The raw column that it is made from.
    pub source: u32,
    pub low: u16,
    pub high: u16,
    pub inside: usize,
}

pub trait Ensemble: Sync {
    fn n_trees(&self) -> usize;
    /// The score that a tree adds to, and its nodes.
    fn tree(&self, tree: usize) -> Result<(usize, Vec<Node>)>;
    /// The bins of the rows from `start` on, as that tree sees them.
    fn read(&self, tree: usize, column: usize, start: usize, bins: &mut [u16]);
}

/// Adds the trees' contributions, and their means to the base.
pub fn add_trees(
    ensemble: &impl Ensemble,
    mut explanation: Explanation,
    context: &Context,
) -> Result<Explanation> {
    let (_, n_scores, n_columns) = explanation.values.dim();
    let stride = n_scores * n_columns;
    let mut trees = 0..ensemble.n_trees();
    context.expect_work(trees.len());
    while !trees.is_empty() {
        let (mut tours, mut n_edges) = (Vec::new(), 0);
        for tree in trees.by_ref() {
            context.check()?;
            let tour = Tour::new(tree, ensemble.tree(tree)?)?;
            explanation.base[tour.score] += tour.mean;
            n_edges += tour.edges.len();
            tours.push(tour);
            if n_edges >= BATCH_EDGES {
                break;
            }
        }
        let values = explanation.values.as_slice_mut().expect("standard layout");
        let blocks = values.par_chunks_mut((LANES * stride).max(1)).enumerate();
        blocks.try_for_each_init(Vec::new, |levels, (block, rows)| {
            let mut sums = vec![[0.0; LANES]; stride];
            for tour in &tours {
                context.check()?;
                let (start, n_rows) = (block * LANES, rows.len() / stride);
                let sums = &mut sums[tour.score * n_columns..];
                vectorised!(Pass { ensemble, tour, start, n_rows, levels, sums }.run());
            }
            for (lane, row) in rows.chunks_mut(stride).enumerate() {
                row.iter_mut().zip(&sums).for_each(|(value, sum)| *value += sum[lane]);
            }
            Ok(())
        })?;
        context.finish_work(tours.len());
    }
    Ok(explanation)
}

/// The way from a node to one of its children.
struct Edge {
    split: Split,
    is_inside: bool,
    /// Of the child; and of the last edge above on the same raw column, or zero.
    depth: usize,
    previous: usize,
    /// `z` of that column, before and after.
    shares: (f64, f64),
    leaf: Option<f64>,
}

/// A tree's edges, depth first.
struct Tour {
    tree: usize,
    score: usize,
    mean: f64,
    edges: Vec<Edge>,
    depth: usize,
    quadrature: Vec<(f64, f64)>,
}

impl Tour {
    fn new(tree: usize, (score, nodes): (usize, Vec<Node>)) -> Result<Self> {
        let (mut covers, mut total) = (vec![0.0; nodes.len()], 0.0);
        for (at, node) in nodes.iter().enumerate().rev() {
            covers[at] = match *node {
                Node::Split(Split { inside, .. }) => covers[inside] + covers[inside + 1],
                Node::Leaf { value, cover } => {
                    total += value * cover;
                    cover
                }
            };
        }
        let (mut edges, mut pending) = (Vec::<Edge>::new(), Vec::new());
        // The edges that lead to the present node, and the last of them for each raw column.
        let (mut path, mut last) = (Vec::<usize>::new(), FxHashMap::default());
        let (mut deepest, mut most_columns) = (0, 0);
        pending.extend([(0, true, 1), (0, false, 1)]);
        while let Some((parent, is_inside, depth)) = pending.pop() {
            let Node::Split(split) = nodes[parent] else { continue };
            // Nodes that a damaged model reaches twice could take forever.
            require(edges.len() < nodes.len())?;
            for left in path.drain(depth - 1..).rev().map(|edge| &edges[edge]) {
                match left.previous {
                    0 => last.remove(&left.split.source),
                    previous => last.insert(left.split.source, previous),
                };
            }
            let child = split.inside + usize::from(!is_inside);
            let previous = last.insert(split.source, depth).unwrap_or(0);
            let before = if previous == 0 { 1.0 } else { edges[path[previous - 1]].shares.1 };
            let shares = (before, before * covers[child] / covers[parent]);
            let leaf = if let Node::Leaf { value, .. } = nodes[child] { Some(value) } else { None };
            path.push(edges.len());
            edges.push(Edge { split, is_inside, depth, previous, shares, leaf });
            pending.extend([(child, true, depth + 1), (child, false, depth + 1)]);
            (deepest, most_columns) = (deepest.max(depth), most_columns.max(last.len()));
        }
        let quadrature = gauss_legendre(most_columns.div_ceil(2));
        Ok(Self { tree, score, mean: total / covers[0], edges, depth: deepest, quadrature })
    }
}

/// The points and weights on `[0, 1]`, by Newton's method on the Legendre polynomial.
fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let n = count as f64;
    let point = |index: usize| {
        let (mut x, mut slope) = ((PI * (index as f64 + 0.75) / (n + 0.5)).cos(), 1.0);
        for _ in 0..6 {
            let next = |(lower, upper): (f64, f64), k: f64| {
                (upper, ((2.0 * k + 1.0) * x * upper - k * lower) / (k + 1.0))
            };
            let (lower, value) = (1..count).map(|k| k as f64).fold((1.0, x), next);
            slope = n * (x * value - lower) / (x * x - 1.0);
            x -= value / slope;
        }
        ((1.0 - x) / 2.0, 1.0 / ((1.0 - x * x) * slope * slope))
    };
    (0..count).map(point).collect()
}

/// What is kept for the edge that is open at one depth.
#[derive(Default)]
struct Level {
    edge: usize,
    /// `o` of its column after it, as 0 or 1.
    passes: Lanes,
    points: Vec<Point>,
}

#[derive(Clone, Default)]
struct Point {
    /// `Π F[j](t)` so far, and the sum of that product times the value over the leaves below.
    product: Lanes,
    below: Lanes,
    /// The weighted change in `(o - z) / F(t)`, for rows that pass and for rows that first fail here.
    gains: (f64, f64),
}

/// One tree and one block of rows.
struct Pass<'a, E> {
    ensemble: &'a E,
    tour: &'a Tour,
    start: usize,
    n_rows: usize,
    levels: &'a mut Vec<Level>,
    sums: &'a mut [Lanes],
}

impl<E: Ensemble> Pass<'_, E> {
    #[inline(always)]
    fn run(mut self) {
        let Tour { edges, depth, quadrature, .. } = self.tour;
        self.levels.resize_with(self.levels.len().max(depth + 1), Level::default);
        for level in &mut self.levels[..=*depth] {
            level.points.resize(quadrature.len(), Point::default());
        }
        self.levels[0].passes = [1.0; LANES];
        self.levels[0].points.iter_mut().for_each(|point| point.product = [1.0; LANES]);
        for (at, edge) in edges.iter().enumerate() {
            self.open(at, edge);
            let next = edges.get(at + 1).map_or(1, |next| next.depth);
            for depth in (next..=edge.depth).rev() {
                self.close(depth);
            }
        }
    }

    #[inline(always)]
    fn open(&mut self, at: usize, edge: &Edge) {
        let (Split { column, low, high, .. }, mut bins) = (edge.split, [0; LANES]);
        self.ensemble.read(self.tour.tree, column as usize, self.start, &mut bins[..self.n_rows]);
        let (above, rest) = self.levels.split_at_mut(edge.depth);
        let (level, passed, mut passes) = (&mut rest[0], above[edge.previous].passes, [0.0; LANES]);
        for lane in 0..LANES {
            let is_inside = bins[lane].wrapping_sub(low) <= high.wrapping_sub(low);
            passes[lane] = passed[lane] * f64::from(i32::from(is_inside == edge.is_inside));
        }
        (level.edge, level.passes) = (at, passes);
        let ((before, after), value) = (edge.shares, edge.leaf.unwrap_or(0.0));
        let share = after / before;
        let points = level.points.iter_mut().zip(&above[edge.depth - 1].points);
        for ((point, parent), &(t, weight)) in points.zip(&self.tour.quadrature) {
            let (undo, passing, failing) =
                (1.0 / (before * (1.0 - t) + t), after * (1.0 - t) + t, after * (1.0 - t));
            let earlier = (1.0 - before) * undo;
            point.gains = (
                weight * ((1.0 - after) / passing - earlier),
                weight * (1.0 / (t - 1.0) - earlier),
            );
            // The factor is `share` for a row that failed before, and else the ratio of the two `F`.
            let (if_passed, if_passes, from) = (failing * undo - share, t * undo, parent.product);
            for lane in 0..LANES {
                let product =
                    from[lane] * (share + passed[lane] * if_passed + passes[lane] * if_passes);
                (point.product[lane], point.below[lane]) = (product, product * value);
            }
        }
    }

    #[inline(always)]
    fn close(&mut self, depth: usize) {
        let (above, rest) = self.levels.split_at_mut(depth);
        let (level, edge) = (&rest[0], &self.tour.edges[rest[0].edge]);
        let (mut if_passes, mut if_fails) = ([0.0; LANES], [0.0; LANES]);
        for (point, parent) in level.points.iter().zip(&mut above[depth - 1].points) {
            let Point { below, gains, .. } = *point;
            for lane in 0..LANES {
                if_passes[lane] += gains.0 * below[lane];
                if_fails[lane] += gains.1 * below[lane];
                parent.below[lane] += below[lane];
            }
        }
        let (passed, passes) = (above[edge.previous].passes, level.passes);
        let sum = &mut self.sums[edge.split.source as usize];
        for lane in 0..LANES {
            sum[lane] +=
                passes[lane] * if_passes[lane] + (passed[lane] - passes[lane]) * if_fails[lane];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::gauss_legendre;

    #[test]
    fn quadrature_is_exact_up_to_its_degree() {
        for count in [1, 2, 7, 40] {
            let power = 2 * count as i32 - 1;
            let found: f64 = gauss_legendre(count).iter().map(|(t, w)| w * t.powi(power)).sum();
            assert!((found * f64::from(power + 1) - 1.0).abs() < 1e-11);
        }
    }
}
