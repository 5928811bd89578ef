//! The nearest rows to a row. Distance is Euclidean, less the column that differs most if enough
//! others remain.

use rayon::prelude::*;

use super::space::Space;
use crate::Result;
use crate::numeric::bits::mix;
use crate::numeric::simd::vectorised;
use crate::numeric::vector::{greater, lesser};

/// A row's nearest neighbour is compared with this one, so an original may have as many copies.
pub const NEIGHBOURS: usize = 10;
/// With this many columns, the one that differs most is forgiven.
const FORGIVING_COLUMNS: usize = 6;
const FEWEST_ROWS: usize = 18;
/// Queries that are answered together.
const LANES: usize = 16;

/// A row's nearest neighbour.
pub struct Neighbour {
    pub rows: [u32; 2],
    /// Its distance over the `k`th neighbour's.
    pub ratio: f64,
    /// The log of the `2k`th neighbour's distance over the `k`th's.
    pub growth: f64,
}

impl Space<'_> {
    /// The nearest of `among` to each query, leaving out the query and the rest of its group.
    pub fn neighbours(&self, queries: &[u32], among: &[u32]) -> Result<Vec<Neighbour>> {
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
        let found = blocks.map(|queries| self.table.context.check().map(|()| search(queries)));
        Ok(found.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
    }

    /// Equal for the rows of a group, which are no neighbours of one another.
    fn owner(&self, row: u32) -> u32 {
        let group = self.table.input.group.as_ref();
        group.map_or(row, |group| mix(group.key(row)) as u32)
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
        vectorised!({
            let mut least = [[f32::INFINITY; LANES]; 2 * NEIGHBOURS];
            let mut nearest = [0; LANES];
            for ((point, &owner), place) in points.chunks_exact(own.len()).zip(owners).zip(0..) {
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
                    nearest[lane] = if sum[lane] < least[0][lane] { place } else { nearest[lane] };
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
        })
    }
}
