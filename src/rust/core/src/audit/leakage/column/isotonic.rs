//! The most rows on which a predictor and the target never move in opposite directions: the
//! longest non-decreasing subsequence, by patience sorting.

use super::{FEW_LEVELS, Predictor};
use crate::audit::leakage::pair::Pair;
use crate::audit::leakage::surprisal;

/// Fewer rows than this beyond one end of a band may be slips.
const FEWEST_IN_BAND: usize = 3;
/// Only an association of this share of its ceiling is worth the search.
const LEAST_CLOSENESS: f64 = 0.7;

/// A row's place in the order of the predictor's levels, and in the order of the target's.
pub type Point = [u32; 2];

pub struct Chain {
    /// Ascending in both places.
    pub points: Vec<Point>,
    /// The level at each place, for the predictor and for the target.
    pub levels: [Vec<usize>; 2],
    /// Rows off the chain.
    pub strays: usize,
    pub surprisal: f64,
}

impl Chain {
    /// The chain, if it holds all rows but for a few gross errors.
    pub fn find(predictor: &Predictor) -> Option<Self> {
        let Predictor { pair, association, thresholds, .. } = predictor;
        let (x, y) = (&pair.x, pair.y);
        let free_x = y.ordered && (!x.ordered || x.n_levels() <= FEW_LEVELS.min(y.n_levels() - 1));
        let close = association.value >= LEAST_CLOSENESS * association.ceiling;
        if !(x.ordered || y.ordered) || association.value.is_nan() || !(close || free_x) {
            return None;
        }
        let mut levels = [x, y].map(|side| (0..side.n_levels()).collect::<Vec<_>>());
        let mut orders = 2f64.ln();
        if free_x {
            let quartile =
                |level: usize, k: usize| pair.level(level)[k * (x.counts[level] as usize - 1) / 4];
            levels[0].sort_by_cached_key(|&level| {
                (quartile(level, 2), quartile(level, 1), x.text(level))
            });
            let overlap = |two: &&[usize]| quartile(two[0], 3) > quartile(two[1], 1);
            if 4 * levels[0].windows(2).filter(overlap).count() > x.n_levels() {
                return None;
            }
            orders = surprisal::ln_factorial(x.n_levels());
        } else if !y.ordered {
            let medians = class_medians(pair);
            levels[1].sort_by_key(|&class| medians[class]);
            orders = surprisal::ln_factorial(y.n_levels());
        } else if association.falling {
            levels[0].reverse();
        }
        let mut target_place = vec![0; y.n_levels()];
        levels[1].iter().zip(0..).for_each(|(&level, place)| target_place[level] = place);
        let mut all: Vec<Point> = Vec::with_capacity(pair.n_present());
        for (&level, place) in levels[0].iter().zip(0..) {
            let from = all.len();
            all.extend(pair.level(level).iter().map(|&code| [place, target_place[code as usize]]));
            all[from..].sort_unstable();
        }
        let (points, strays) = longest(&all);
        let commonest = x.counts.iter().chain(&pair.target_counts).max()?;
        let informative = all.len() - *commonest as usize;
        if strays.len() as f64 > thresholds.stray_rows * informative as f64
            || is_noise(&points, &strays, !y.ordered)
        {
            return None;
        }
        let cells = points.chunk_by(|a, b| a == b);
        let cells = cells.map(|run| (run[0][0] as usize, run[0][1] as usize, run.len()));
        let surprisal =
            surprisal::of_table(cells) - orders - surprisal::ln_choose(all.len(), strays.len());
        Some(Self { points, levels, strays: strays.len(), surprisal })
    }

    /// The chain of a two-valued side that has one value within a range of the other side, and
    /// its second value both below and above it, as a flag for "out of range" does.
    pub fn band(predictor: &Predictor) -> Option<Self> {
        let Predictor { pair, thresholds, .. } = predictor;
        let (sides, n) = ([&pair.x, pair.y], pair.n_present());
        let fine = (0..2).find(|&side| sides[side].ordered && sides[1 - side].n_levels() == 2)?;
        let rows = || {
            let levels = pair.levels().zip(0..);
            levels.flat_map(|(targets, level)| targets.iter().map(move |&code| [level, code]))
        };
        let mut lead = vec![0; sides[fine].n_levels()];
        let mut totals = [0; 2];
        for point in rows() {
            lead[point[fine] as usize] += 2 * i64::from(point[1 - fine]) - 1;
            totals[point[1 - fine] as usize] += 1;
        }
        let allowed = thresholds.stray_rows * totals[0].min(totals[1]) as f64;
        let (inner, range) = (0..2).find_map(|inner| {
            let (gain, range) = best_range(lead.iter().map(|lead| lead * (2 * inner as i64 - 1)));
            (totals[inner] as f64 - gain as f64 <= allowed).then_some((inner, range))
        })?;
        let place = |mut point: Point| {
            let outer = if (point[fine] as usize) < (range[0] + range[1]) / 2 { 0 } else { 2 };
            point[1 - fine] = if point[1 - fine] as usize == inner { 1 } else { outer };
            point
        };
        let mut all: Vec<Point> = rows().map(place).collect();
        all.sort_unstable();
        let (points, strays) = longest(&all);
        let size = |bin: u32| points.iter().filter(|point| point[1 - fine] == bin).count();
        let least = (0..3).map(size).min()?;
        if least < FEWEST_IN_BAND.max(2 * strays.len()) || is_noise(&points, &strays, true) {
            return None;
        }
        let mut levels = [(0..lead.len()).collect(), vec![1 - inner, inner, 1 - inner]];
        levels.rotate_left(fine);
        // A few values that each have one class, as entities do, may fall into a band by accident.
        let by_value = surprisal::ln_choose(lead.len(), range[1] - range[0]);
        let by_row = surprisal::ln_choose(n, totals[inner]) - surprisal::ln_choose(n, strays.len());
        let surprisal = by_row.min(by_value) - 2.0 * (lead.len() as f64).ln();
        Some(Self { points, levels, strays: strays.len(), surprisal })
    }

    pub fn n_rows(&self) -> usize {
        self.points.len() + self.strays
    }

    /// The level of the predictor (side 0) or the target (side 1) at a point.
    pub fn level(&self, side: usize, point: Point) -> usize {
        self.levels[side][point[side] as usize]
    }

    /// The number of distinct values on one side.
    pub fn n_places(&self, side: usize) -> usize {
        self.points.chunk_by(|a, b| a[side] == b[side]).count()
    }
}

/// The points at which both sides have risen since the last such point.
pub fn steps(points: &[Point]) -> Vec<Point> {
    let mut steps = points.to_vec();
    steps.dedup_by(|next, last| next[0] == last[0] || next[1] == last[1]);
    steps
}

/// The greatest sum of consecutive gains, and where they start and end.
fn best_range(gains: impl Iterator<Item = i64>) -> (i64, [usize; 2]) {
    let (mut best, mut sum, mut from) = ((0, [0, 0]), 0, 0);
    for (place, gain) in gains.enumerate() {
        sum += gain;
        if sum <= 0 {
            (sum, from) = (0, place + 1);
        } else if sum > best.0 {
            best = (sum, [from, place + 1]);
        }
    }
    best
}

/// The median position of each class in the order of the predictor.
fn class_medians(pair: &Pair) -> Vec<usize> {
    let mut seen = vec![0; pair.y.n_levels()];
    let mut medians = vec![0; seen.len()];
    for (position, &class) in pair.present().iter().enumerate() {
        if seen[class as usize] == pair.target_counts[class as usize] / 2 {
            medians[class as usize] = position;
        }
        seen[class as usize] += 1;
    }
    medians
}

/// Divides sorted points into a longest run that never falls in its second place, and the rest.
pub fn longest(all: &[Point]) -> (Vec<Point>, Vec<Point>) {
    // The lowest value that can end a run of each length, and the length that each point ends.
    let mut ends: Vec<u32> = Vec::new();
    let place = |point: &Point| {
        let length = match ends.last() {
            Some(&last) if last > point[1] => ends.partition_point(|&end| end <= point[1]),
            _ => ends.len(),
        };
        ends.resize(ends.len().max(length + 1), 0);
        ends[length] = point[1];
        length as u32 + 1
    };
    let lengths: Vec<u32> = all.iter().map(place).collect();
    let mut wanted = ends.len() as u32;
    let (mut kept, mut strays) = (Vec::new(), Vec::new());
    for (&point, &length) in all.iter().zip(&lengths).rev() {
        if length == wanted {
            wanted -= 1;
            kept.push(point);
        } else {
            strays.push(point);
        }
    }
    kept.reverse();
    (kept, strays)
}

/// A close but honest predictor misses by a little. Errors in a derived one land anywhere.
/// Where `classes` overlap, the rows out of place lie among several times as many that are not.
fn is_noise(points: &[Point], strays: &[Point], classes: bool) -> bool {
    let overlap = if classes { (5 * strays.len()).min(points.len() / 8) } else { 0 };
    let narrow = |stray: &&Point| {
        let [x, y] = [0, 1].map(|side| {
            let from = points.partition_point(|point| point[side] < stray[side]);
            (from, points.partition_point(|point| point[side] <= stray[side]))
        });
        x.0.max(y.0).saturating_sub(x.1.min(y.1)) <= overlap.max(3).max(2 * strays.len())
    };
    2 * strays.iter().filter(narrow).count() >= strays.len().max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_run_leaves_out_the_fewest_points() {
        let (kept, strays) = longest(&[[0, 0], [1, 9], [2, 1], [3, 1], [4, 0], [5, 3]]);
        assert_eq!(kept, [[0, 0], [2, 1], [3, 1], [5, 3]]);
        assert_eq!(strays.len(), 2);
    }
}
