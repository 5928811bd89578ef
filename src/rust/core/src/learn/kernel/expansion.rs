//! Weighted sums of radial kernels, which are both a prediction and a solver's update.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::points::{Panels, Points};
use crate::numeric::float::Float;
use crate::numeric::vector::add_multiple;
use crate::{Context, Result};

/// Adds `weight * k(centre, x)` to one of several sums.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Term {
    pub centre: u32,
    pub output: u32,
    pub weight: f64,
}

/// Several sums over the same centres, so that each kernel value is computed once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expansion<T> {
    pub centres: Points<T>,
    /// Ordered by centre. A sum's terms keep their order whatever other sums there are.
    #[serde(with = "crate::store::bulk")]
    terms: Vec<Term>,
}

impl<T: Float> Expansion<T> {
    /// Keeps only the points that some term uses.
    pub fn new(points: &Points<T>, mut terms: Vec<Term>) -> Self {
        terms.sort_by_key(|term| term.centre);
        let mut used = Vec::new();
        for term in &mut terms {
            if used.last() != Some(&term.centre) {
                used.push(term.centre);
            }
            term.centre = used.len() as u32 - 1;
        }
        Self { centres: points.take(&used), terms }
    }

    /// Adds the sums at the points `rows` to `sums`, which has one column of them per output.
    pub fn add_to(
        &self,
        points: &Panels<T>,
        rows: Range<usize>,
        sums: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let mut kernel = [T::default(); BLOCK];
        for tile in points.tiles(rows.clone()) {
            let kernel = &mut kernel[..tile.len()];
            let within = tile.start - rows.start..tile.end.min(rows.end) - rows.start;
            for terms in self.terms.chunk_by(|a, b| a.centre == b.centre) {
                context.check()?;
                points.radial(self.centres.get(terms[0].centre as usize), tile.start, kernel);
                for term in terms {
                    let column = &mut sums[term.output as usize * rows.len()..];
                    add_multiple(&mut column[within.clone()], term.weight, kernel);
                }
            }
        }
        Ok(())
    }

    /// Adds the one sum at every point to `sums`, in parallel.
    pub fn add_to_all(
        &self,
        points: &Panels<T>,
        sums: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        sums.par_chunks_mut(BLOCK).enumerate().try_for_each(|(index, sums)| {
            self.add_to(points, index * BLOCK..index * BLOCK + sums.len(), sums, context)
        })
    }

    pub fn is_valid(&self, width: usize, n_outputs: usize) -> bool {
        let is_valid = |term: &Term| {
            (term.centre as usize) < self.centres.len
                && (term.output as usize) < n_outputs
                && term.weight.is_finite()
        };
        self.centres.is_valid(width)
            && self.centres.len <= self.terms.len()
            && self.terms.iter().all(is_valid)
    }
}

/// The rows of one task: the largest tile.
pub const BLOCK: usize = 256;
