//! Rows as points, over their standardised measurements, and the search for neighbours among them.
//!
//! Distance is Euclidean, less the column that differs most if enough others remain.

use rayon::prelude::*;

use super::columns::Described;
use super::{Table, key_at, median};
use crate::audit::profile::{greater, lesser};
use crate::audit::sample::mix;
use crate::frame::Values;
use crate::simd::vectorised;
use crate::{Context, Result};

/// A row's nearest neighbour is compared with this one, so an original may have as many copies.
pub const NEIGHBOURS: usize = 10;
const MOST_COLUMNS: usize = 24;
/// With this many columns, the one that differs most is forgiven.
const FORGIVING_COLUMNS: usize = 6;
const FEWEST_ROWS: usize = 18;
/// A column with fewer distinct values ties too often to show closeness.
const FEWEST_VALUES: usize = 15;
/// Queries that are answered together.
const LANES: usize = 16;

struct Axis<'a> {
    values: &'a [f64],
    centre: f64,
    per_unit: f64,
    /// The squared distance that rounding can hide, in standardised units.
    blur: f64,
}

pub struct Space<'a> {
    pub table: &'a Table<'a>,
    axes: Vec<Axis<'a>>,
}

/// A row's nearest neighbour.
pub struct Neighbour {
    pub rows: [u32; 2],
    /// Its distance over the `k`th neighbour's.
    pub ratio: f64,
    /// The log of the `2k`th neighbour's distance over the `k`th's.
    pub growth: f64,
}

impl<'a> Axis<'a> {
    /// `None` unless the column is a measurement that is spread out in `rows`.
    fn new(it: &Described<'a>, rows: &[u32]) -> Option<Self> {
        let Values::Numbers(values) = &it.column.values else { return None };
        if 10 * it.n_present() < 8 * values.len() || it.profile.ranks.n_distinct < FEWEST_VALUES {
            return None;
        }
        let present = rows.iter().map(|&row| values[row as usize]).filter(|value| !value.is_nan());
        let mut seen: Vec<f64> = present.step_by(rows.len().div_ceil(1000)).collect();
        seen.sort_unstable_by(f64::total_cmp);
        let quantile = |share: f64| seen[(share * (seen.len() - 1) as f64) as usize];
        let (centre, scale) = (quantile(0.5), quantile(0.9) - quantile(0.1));
        if !(quantile(0.25) < centre && centre < quantile(0.75) && scale.is_normal()) {
            return None;
        }
        let mut steps: Vec<f64> = seen.windows(2).map(|pair| pair[1] - pair[0]).collect();
        steps.retain(|&step| step > 0.0);
        let tied = 1.0 - steps.len() as f64 / (seen.len() - 1) as f64;
        let blur = if tied > 0.0 { tied * (median(&steps) / scale).powi(2) / 6.0 } else { 0.0 };
        Some(Self { values, centre, per_unit: scale.recip(), blur })
    }

    /// A missing value lies at the centre.
    #[inline]
    fn at(&self, row: u32) -> f32 {
        let value = (self.values[row as usize] - self.centre) * self.per_unit;
        if value.is_nan() { 0.0 } else { value.clamp(-1e6, 1e6) as f32 }
    }

    fn ties(&self, rows: [u32; 2]) -> bool {
        let [a, b] = rows.map(|row| self.values[row as usize]);
        a == b || (a.is_nan() && b.is_nan())
    }
}

impl<'a> Space<'a> {
    /// `None` if the table has too few measurements for closeness to mean anything.
    pub fn new(table: &'a Table<'a>) -> Option<Self> {
        let axes = table.usable().filter_map(|it| Axis::new(it, &table.survey.sample.rows));
        let axes: Vec<Axis> = axes.take(MOST_COLUMNS).collect();
        (axes.len() >= 2).then_some(Self { table, axes })
    }

    pub fn n_columns(&self) -> usize {
        self.axes.len()
    }

    /// Halves `rows` at medians, which keeps close rows together, until no cell has more than
    /// `most_rows`. Unless `all` cells are wanted, it follows just one half each time.
    pub fn cells(&self, rows: Vec<u32>, most_rows: usize, all: bool) -> Vec<Vec<u32>> {
        self.halve(rows, most_rows, all, 0)
    }

    fn halve(
        &self,
        mut rows: Vec<u32>,
        most_rows: usize,
        all: bool,
        depth: usize,
    ) -> Vec<Vec<u32>> {
        let hashes = &self.table.survey.row_hashes;
        // Only copies of one row can outlast so many cuts.
        if rows.len() <= most_rows || depth > 200 {
            rows.sort_by_cached_key(|&row| hashes[row as usize]);
            rows.truncate(most_rows);
            return vec![rows];
        }
        let axis = &self.axes[depth % self.axes.len()];
        let limit = u64::MAX / rows.len() as u64 * 200;
        let drawn = rows.iter().filter(|&&row| hashes[row as usize] <= limit);
        let drawn: Vec<f64> = drawn.map(|&row| f64::from(axis.at(row))).collect();
        let cut = if drawn.is_empty() { 0.0 } else { median(&drawn) as f32 };
        // Without a branch, since the side that a row takes is as good as random.
        let (mut above, mut n_below) = (vec![0; if all { rows.len() } else { 1 }], 0);
        for place in 0..rows.len() {
            let row = rows[place];
            (rows[n_below], above[usize::from(all) * (place - n_below)]) = (row, row);
            n_below += usize::from(axis.at(row) <= cut);
        }
        above.truncate(rows.len() - n_below);
        rows.truncate(n_below);
        let next = |rows| self.halve(rows, most_rows, all, depth + 1);
        if !all || above.is_empty() {
            return next(rows);
        }
        let (mut cells, others) = rayon::join(|| next(rows), || next(above));
        cells.extend(others);
        cells
    }

    /// The nearest of `among` to each query, leaving out the query and the rest of its group.
    pub fn neighbours(
        &self,
        queries: &[u32],
        among: &[u32],
        context: &Context,
    ) -> Result<Vec<Neighbour>> {
        if among.len() < FEWEST_ROWS {
            return Ok(Vec::new());
        }
        let k = NEIGHBOURS.min(among.len() / 6);
        let mut points = vec![0.0; among.len() * self.axes.len()];
        for (place, axis) in self.axes.iter().enumerate() {
            let slots = points[place..].iter_mut().step_by(self.axes.len());
            slots.zip(among).for_each(|(slot, &row)| *slot = axis.at(row));
        }
        let owners: Vec<u32> = among.iter().map(|&row| self.owner(row)).collect();
        let blur: f64 = self.axes.iter().map(|axis| axis.blur).sum();
        let search = |queries: &[u32]| {
            let (least, nearest) = self.search(queries, &points, &owners);
            let distance = |rank: usize, lane: usize, blur: f64| {
                (f64::from(least[rank - 1][lane]) + blur).max(1e-30).sqrt()
            };
            let neighbour = |lane: usize| {
                let rows = [queries[lane], among[nearest[lane] as usize]];
                // Values that differ do so by what they show; only a tie can hide a distance.
                let tied = self.axes.iter().filter(|axis| axis.blur > 0.0 && axis.ties(rows));
                let (hidden, kth) = (tied.map(|axis| axis.blur).sum(), distance(k, lane, blur));
                let growth = (distance(2 * k, lane, blur) / kth).ln();
                Neighbour { rows, ratio: distance(1, lane, hidden) / kth, growth }
            };
            (0..queries.len()).map(neighbour).filter(|found| found.growth.is_finite()).collect()
        };
        let blocks = queries.par_chunks(LANES).with_min_len(8);
        let found = blocks.map(|queries| context.check().map(|()| search(queries)));
        Ok(found.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
    }

    /// Equal for the rows of a group, which are no neighbours of one another.
    fn owner(&self, row: u32) -> u32 {
        let group = self.table.survey.input.group.as_ref();
        group.map_or(row, |group| mix(key_at(group, row)) as u32)
    }

    /// The least squared distances from each query, ascending, and the place of the nearest point.
    fn search(
        &self,
        queries: &[u32],
        points: &[f32],
        owners: &[u32],
    ) -> ([[f32; LANES]; 2 * NEIGHBOURS], [u32; LANES]) {
        let queries: [u32; LANES] = std::array::from_fn(|lane| queries[lane % queries.len()]);
        let own: Vec<_> = self.axes.iter().map(|axis| queries.map(|row| axis.at(row))).collect();
        let own_owners = queries.map(|row| self.owner(row));
        // Each column adds the lesser of its square and the largest so far.
        let start = if own.len() >= FORGIVING_COLUMNS { 0.0 } else { f32::INFINITY };
        vectorised(
            #[inline(always)]
            || {
                let mut least = [[f32::INFINITY; LANES]; 2 * NEIGHBOURS];
                let mut nearest = [0; LANES];
                for ((point, &owner), place) in points.chunks_exact(own.len()).zip(owners).zip(0..)
                {
                    let (mut sum, mut largest) = ([0.0; LANES], [start; LANES]);
                    for (&value, own) in point.iter().zip(&own) {
                        for lane in 0..LANES {
                            let square = (value - own[lane]) * (value - own[lane]);
                            sum[lane] += lesser(square, largest[lane]);
                            largest[lane] = greater(square, largest[lane]);
                        }
                    }
                    let mut closer = 0;
                    for lane in 0..LANES {
                        sum[lane] += if owner == own_owners[lane] { f32::INFINITY } else { 0.0 };
                        nearest[lane] =
                            if sum[lane] < least[0][lane] { place } else { nearest[lane] };
                        closer += u32::from(sum[lane] < least[2 * NEIGHBOURS - 1][lane]);
                    }
                    for least in least.iter_mut().filter(|_| closer > 0) {
                        for lane in 0..LANES {
                            let (kept, new) = (least[lane], sum[lane]);
                            (least[lane], sum[lane]) = (lesser(kept, new), greater(kept, new));
                        }
                    }
                }
                (least, nearest)
            },
        )
    }
}
