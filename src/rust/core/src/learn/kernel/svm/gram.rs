//! The kernel matrix of a support vector problem, which is never held whole unless it is small.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::settings::Kernel;
use super::smo::MAX_SIZE;
use crate::learn::kernel::expansion::{Expansion, Term};
use crate::learn::kernel::points::{LANES, Panels, Points};
use crate::numeric::vector::add_multiple;
use crate::{Context, Result};

const LINES_PER_TASK: usize = 128;

pub struct Gram {
    kernel: Kernel,
    points: Points<f32>,
    panels: Panels<f32>,
    /// The rows computed so far, for all candidates; empty where recomputing is as quick.
    cache: Vec<OnceLock<Vec<f32>>>,
}

/// The most rows whose kernel is kept: 16 MB, or 144 MB where many features make a value dear.
fn cached_rows(width: usize) -> usize {
    if width < 48 { 2048 } else { 6000 }
}

impl Gram {
    /// The most memory that a problem takes: its points in three layouts, a cache and a working
    /// set, and as much again for the ever smaller parts that it is narrowed to.
    pub fn peak_bytes(n_rows: usize, width: usize) -> usize {
        let squares = n_rows.min(cached_rows(width)).pow(2) + n_rows.min(MAX_SIZE).pow(2);
        2 * (3 * n_rows * width + squares) * size_of::<f32>()
    }

    pub fn new(kernel: Kernel, points: Points<f32>) -> Self {
        let is_cached = kernel == Kernel::Rbf && points.len <= cached_rows(points.width);
        let cache = (0..if is_cached { points.len } else { 0 }).map(|_| OnceLock::new()).collect();
        Self { kernel, panels: points.panels(), points, cache }
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        Self::new(self.kernel, self.points.take(rows))
    }

    fn cached_row(&self, row: u32) -> &[f32] {
        self.cache[row as usize].get_or_init(|| {
            let mut values = vec![0.0; self.panels.padded()];
            self.panels.radial(self.points.get(row as usize), 0, &mut values);
            values
        })
    }

    /// The kernel among `rows`, each row of it filled up to whole panels with finite values.
    pub fn block(&self, rows: &[u32], out: &mut Vec<f32>, context: &Context) -> Result<()> {
        let padded = rows.len().next_multiple_of(LANES);
        out.resize(padded * padded, 0.0);
        let panels = self.cache.is_empty().then(|| self.points.take(rows).panels());
        let lines = out.par_chunks_exact_mut(padded).zip(rows).with_min_len(LINES_PER_TASK);
        lines.try_for_each(|(line, &row)| {
            match (&panels, self.kernel) {
                (Some(panels), Kernel::Rbf) => {
                    panels.radial(self.points.get(row as usize), 0, line)
                }
                (Some(panels), Kernel::Linear) => {
                    panels.dot(self.points.get(row as usize), 0, line)
                }
                (None, _) => {
                    let values = self.cached_row(row);
                    line.iter_mut().zip(rows).for_each(|(to, &other)| *to = values[other as usize]);
                }
            }
            context.check()
        })
    }

    /// Adds every term's multiple of its row of the matrix to `sums`.
    pub fn add_rows(&self, terms: Vec<Term>, sums: &mut [f64], context: &Context) -> Result<()> {
        if self.kernel == Kernel::Linear {
            self.panels.add_linear(&linear_weights(&self.points, &terms), 0, sums);
        } else if self.cache.is_empty() {
            Expansion::new(&self.points, terms).add_to_all(&self.panels, sums, context)?;
        } else {
            for term in terms {
                add_multiple(sums, term.weight, self.cached_row(term.centre));
            }
        }
        Ok(())
    }
}

/// `Σ weight * point`: under the linear kernel, one vector stands for all the terms.
pub fn linear_weights(points: &Points<f32>, terms: &[Term]) -> Vec<f64> {
    let mut weights = vec![0.0; points.width];
    for term in terms {
        add_multiple(&mut weights, term.weight, points.get(term.centre as usize));
    }
    weights
}
