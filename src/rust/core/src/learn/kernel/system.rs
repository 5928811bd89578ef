//! The linear system of a Gaussian process, `A x = y` with `A = K + noise * I`. A case weight
//! divides its row's noise.

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, Par};
use rayon::prelude::*;

use super::expansion::{BLOCK, Expansion, Term};
use super::points::{LANES, Points};
use super::progress::Progress;
use crate::numeric::cholesky::{Cholesky, factorise_block};
use crate::numeric::float::Float;
use crate::numeric::vector::{add_multiple, largest};
use crate::numeric::weighted::weight_at;
use crate::{Context, Result, fail};

/// Below this, a pivot of a matrix with a unit diagonal is mostly rounding error.
const SMALLEST_PIVOT: f64 = 1e-6;

/// The lower triangle of `K + offset`, column by column.
pub fn kernel_matrix<T: Float>(
    points: &Points<f64>,
    offset: f64,
    context: &Context,
) -> Result<Vec<T>> {
    let (n, panels) = (points.len, points.panels());
    context.afford(n * n * size_of::<T>(), "The Gaussian process")?;
    let mut matrix = vec![T::default(); n * n];
    let blocks = matrix.par_chunks_mut(LANES * n).with_max_len(1).enumerate();
    blocks.try_for_each(|(index, block)| {
        let mut kernel = [0.0; BLOCK];
        for tile in panels.tiles(index * LANES..n) {
            for (column, centre) in block.chunks_mut(n).zip(index * LANES..) {
                panels.radial(points.get(centre), tile.start, &mut kernel[..tile.len()]);
                let cells = column[tile.start..tile.end.min(n)].iter_mut().zip(&kernel);
                cells.for_each(|(cell, value)| *cell = T::narrow(value + offset));
            }
        }
        context.check()
    })?;
    Ok(matrix)
}

pub struct System<'a> {
    pub points: &'a Points<f64>,
    pub noise: f64,
    pub case_weights: Option<&'a [f64]>,
    pub progress: &'a Progress<'a>,
}

/// `A⁻¹ y`, and the end of the diagonal of `A⁻¹` if that was asked for.
pub struct Solution {
    pub weights: Vec<f64>,
    pub precisions: Vec<f64>,
}

impl System<'_> {
    fn noises(&self) -> impl Iterator<Item = f64> {
        (0..self.points.len).map(|row| self.noise / weight_at(self.case_weights, row))
    }

    fn try_factor<T: Float>(&self, mut kernel: Vec<T>) -> Result<Option<Cholesky<T>>> {
        let diagonal = kernel.iter_mut().step_by(self.points.len + 1).zip(self.noises());
        diagonal.for_each(|(cell, noise)| *cell = T::narrow((*cell).into() + noise));
        let has_large_pivots = |mut block: MatMut<T>| {
            factorise_block(block.rb_mut())
                && (0..block.ncols()).all(|at| block[(at, at)].into() >= SMALLEST_PIVOT)
        };
        Cholesky::in_place(kernel, has_large_pivots, |share| self.progress.report(share))
    }

    /// The Cholesky factor of `A`. `kernel` is `K`, if that is at hand.
    pub fn factor(&self, kernel: Option<Vec<f64>>) -> Result<Cholesky> {
        let compute = || kernel_matrix(self.points, 0.0, self.progress.context);
        let Some(factor) = self.try_factor(kernel.map_or_else(compute, Ok)?)? else {
            fail!(
                FitFailed,
                "The Gaussian process has rows too alike to fit with so little noise. Raise `noise`."
            );
        };
        Ok(factor)
    }

    pub fn solve(&self, kernel: Option<Vec<f64>>, y: &[f64], n_last: usize) -> Result<Solution> {
        let (factor, mut weights) = (self.factor(kernel)?, y.to_vec());
        factor.solve(&mut weights, self.progress.context)?;
        Ok(Solution { weights, precisions: last_precisions(&factor, n_last) })
    }

    /// Mixed-precision iterative refinement (Langou and others, 2006): a factor in single precision
    /// takes half the time, and residuals in double precision restore the digits. `None` where
    /// that does not converge quickly.
    pub fn solve_by_refinement(&self, y: &[f64], n_last: usize) -> Result<Option<Solution>> {
        const NOISES: std::ops::Range<f64> = 2e-3..1e6;
        const MOST_STEPS: usize = 7;
        const LAST_STEP: f64 = 1e-8;
        // Keeps subnormal numbers, which are very slow, out of the factor.
        const OFFSET: f64 = 1e-9;
        let context = self.progress.context;
        if !self.noises().all(|noise| NOISES.contains(&noise)) {
            return Ok(None);
        }
        let kernel = kernel_matrix::<f32>(self.points, OFFSET, context)?;
        let Some(factor) = self.try_factor(kernel)? else { return Ok(None) };
        let (mut weights, mut residuals) = (vec![0.0; y.len()], y.to_vec());
        for _ in 0..MOST_STEPS {
            let unit = largest(&residuals).max(f64::MIN_POSITIVE);
            let mut step: Vec<f32> = residuals.iter().map(|r| (r / unit) as f32).collect();
            factor.solve(&mut step, context)?;
            add_multiple(&mut weights, unit, &step);
            if unit * largest(&step) <= LAST_STEP * largest(&weights) {
                return Ok(Some(Solution {
                    weights,
                    precisions: last_precisions(&factor, n_last),
                }));
            }
            residuals = self.residuals(y, &weights)?;
        }
        Ok(None)
    }

    /// `y - A weights`.
    fn residuals(&self, y: &[f64], weights: &[f64]) -> Result<Vec<f64>> {
        let rows = y.iter().zip(weights).zip(self.noises());
        let mut sums: Vec<f64> = rows.map(|((y, weight), noise)| y - noise * weight).collect();
        let term = |(weight, centre): (&f64, u32)| Term { centre, output: 0, weight: -weight };
        let expansion = Expansion::new(self.points, weights.iter().zip(0..).map(term).collect());
        expansion.add_to_all(&self.points.panels(), &mut sums, self.progress.context)?;
        Ok(sums)
    }
}

/// The last `count` entries on the diagonal of `A⁻¹`, which need only that corner of the factor.
fn last_precisions<T: Float>(factor: &Cholesky<T>, count: usize) -> Vec<f64> {
    let (first, mut inverse) = (factor.side - count, Mat::zeros(count, count));
    invert_lower_triangular(inverse.as_mut(), factor.lower().get(first.., first..), Par::Seq);
    inverse.col_iter().map(|column| column.squared_norm_l2().into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refinement_equals_double_precision_or_declines() {
        const ROWS: usize = 300;
        let values = (0..2 * ROWS).map(|at| ((at * at) as f64).sin()).collect();
        let (points, context) = (&Points { len: ROWS, width: 2, values }, Context::default());
        let progress = &Progress::silent(&context);
        let weights = Vec::from_iter((0..ROWS).map(|row| 0.5 + (row % 2) as f64));
        let system = System { points, noise: 0.01, case_weights: Some(&weights), progress };
        let agree = |found: &[f64], exact: &[f64], digits: f64| {
            found.len() == exact.len()
                && found.iter().zip(exact).all(|(a, b)| (a - b).abs() <= digits * largest(exact))
        };
        for unit in [0.0, 1e-90, 1.0, 1e90] {
            let y = Vec::from_iter((0..ROWS).map(|row| unit * (row as f64).cos()));
            let exact = system.solve(None, &y, 40).unwrap();
            let refined = system.solve_by_refinement(&y, 40).unwrap().unwrap();
            assert!(agree(&refined.weights, &exact.weights, 1e-10));
            assert!(agree(&refined.precisions, &exact.precisions, 1e-3));
            assert!(System { noise: 1e-6, ..system }.solve_by_refinement(&y, 0).unwrap().is_none());
        }
    }
}
