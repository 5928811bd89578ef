//! The blocked, right-looking Cholesky factorisation, and solving with it.
//!
//! faer does the arithmetic, one panel to a task. So the result is the same for any number of
//! threads, and an interrupt is seen between tasks.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::float::Float;
use super::matrix::{add_product, array_mut, lower_panels, matrix, matrix_mut};
use super::vector::dot;
use crate::{Context, Result, fail};

/// The factor `L` of a positive definite `A = L L'`. Only the lower triangle of `A` is read.
#[derive(Clone)]
pub struct Cholesky<T = f64> {
    /// Column by column.
    pub values: Vec<T>,
    pub side: usize,
}

impl<T: Float> Cholesky<T> {
    /// Overwrites `values`. `factorise_block` does the diagonal block of each panel, and the result
    /// is `None` as soon as it refuses one. `progress` hears the share of the work that is done.
    pub fn in_place(
        mut values: Vec<T>,
        factorise_block: fn(MatMut<T>) -> bool,
        progress: impl Fn(f64) -> Result<()> + Sync,
    ) -> Result<Option<Self>> {
        let finish = |panel: MatMut<T>| {
            let width = panel.ncols();
            let (mut diagonal, below) = panel.split_at_row_mut(width);
            let is_definite = factorise_block(diagonal.rb_mut());
            diagonal.rb().solve_lower_triangular_in_place(below.transpose_mut());
            is_definite
        };
        let side = values.len().isqrt();
        let mut panels = lower_panels(matrix_mut(&mut values, side));
        let (count, mut step) = (panels.len(), 1);
        let mut is_definite = panels.first_mut().is_none_or(|panel| finish(panel.rb_mut()));
        while is_definite && step < count {
            let (finished, rest) = panels.split_at_mut(step);
            let source = finished[step - 1].rb();
            // The next panel is finished while the other threads update the later ones.
            let tasks = rest.par_iter_mut().with_max_len(1).enumerate().map(|(index, panel)| {
                progress(1.0 - (1.0 - (step - 1) as f64 / count as f64).powi(3))?;
                add_product(panel.rb_mut(), T::narrow(-1.0), source, source);
                Ok(index > 0 || finish(panel.rb_mut()))
            });
            is_definite = tasks.try_reduce(|| true, |a, b| Ok(a && b))?;
            step += 1;
        }
        Ok(is_definite.then_some(Self { values, side }))
    }

    pub fn lower(&self) -> MatRef<'_, T> {
        matrix(&self.values, self.side)
    }

    /// Replaces each column `b` of `values` by `A⁻¹ b`.
    pub fn solve(&self, values: &mut [T], context: &Context) -> Result<()> {
        self.in_batches(values, context, |b| self.lower().solve_lower_triangular_in_place(b))?;
        self.solve_transposed(values, context)
    }

    /// Replaces each column `b` of `values` by `L⁻ᵀ b`.
    pub fn solve_transposed(&self, values: &mut [T], context: &Context) -> Result<()> {
        let upper = self.lower().transpose();
        self.in_batches(values, context, |b| upper.solve_upper_triangular_in_place(b))
    }

    fn in_batches(
        &self,
        values: &mut [T],
        context: &Context,
        solve: impl Fn(MatMut<T>) + Sync,
    ) -> Result<()> {
        const COLUMNS: usize = 128;
        values
            .par_chunks_mut(COLUMNS * self.side.max(1))
            .try_for_each(|batch| context.check().map(|()| solve(matrix_mut(batch, self.side))))
    }
}

impl Cholesky {
    /// With the diagonal raised by the share `damping`. `None` unless that is positive definite.
    pub fn new(symmetric: MatRef<f64>, damping: f64, context: &Context) -> Result<Option<Self>> {
        let side = symmetric.nrows();
        context.check()?;
        context.afford(2 * side * side * size_of::<f64>(), "The linear model")?;
        let floor = 1e-6 * symmetric.diagonal().column_vector().norm_max() + 1e-100;
        let mut values = vec![0.0; side * side];
        matrix_mut(&mut values, side).copy_from_triangular_lower(symmetric);
        array_mut(&mut values, side).diag_mut().mapv_inplace(|x| x + damping * (floor + x));
        Self::in_place(values, factorise_block, |_| context.check())
    }

    /// Where rounding has made the matrix indefinite, raises its diagonal by as little as will do.
    pub fn damped(symmetric: MatRef<f64>, context: &Context) -> Result<Self> {
        for damping in [0.0, 1e-14, 1e-12, 1e-10, 1e-8] {
            if let Some(factor) = Self::new(symmetric, damping, context)? {
                return Ok(factor);
            }
        }
        fail!(FitFailed, "The linear fit broke down. Rescale predictors that have extreme values.")
    }

    /// `None` unless a solution keeps about ten digits, when the matrix has rounding errors in
    /// proportion to the entries of `source`.
    pub fn accurate(
        symmetric: MatRef<f64>,
        source: &Mat<f64>,
        context: &Context,
    ) -> Result<Option<Self>> {
        const LEAST_EIGENVALUE: f64 = 1e-5;
        let Some(factor) = Self::new(symmetric, 0.0, context)? else { return Ok(None) };
        // Inverse iteration estimates the least eigenvalue, scaled by the diagonal of `source`.
        let norms: Vec<f64> = (0..source.nrows()).map(|j| source[(j, j)].sqrt()).collect();
        let mut probe: Vec<f64> = (1..=norms.len()).map(|j| ((j * j) as f64).sin()).collect();
        for _ in 0..4 {
            let length = dot(&probe, &probe).sqrt();
            probe.iter_mut().zip(&norms).for_each(|(value, norm)| *value *= norm / length);
            factor.solve(&mut probe, context)?;
            probe.iter_mut().zip(&norms).for_each(|(value, norm)| *value *= norm);
        }
        Ok((dot(&probe, &probe).sqrt() * LEAST_EIGENVALUE < 1.0).then_some(factor))
    }

    /// A matrix `S` with `S S' = A⁻¹`, column by column.
    pub fn inverse_root(&self, context: &Context) -> Result<Vec<f64>> {
        let mut root = vec![0.0; self.values.len()];
        array_mut(&mut root, self.side).diag_mut().fill(1.0);
        self.solve_transposed(&mut root, context).map(|()| root)
    }
}

/// Overwrites a small square with the factor of its lower triangle; false unless that is of a
/// positive definite matrix.
pub fn factorise_block<T: Float>(mut square: MatMut<T>) -> bool {
    let needs = cholesky_in_place_scratch::<T>(square.nrows(), Par::Seq, Default::default());
    let mut memory = MemBuffer::new(needs);
    let stack = MemStack::new(&mut memory);
    let outcome =
        cholesky_in_place(square.rb_mut(), Default::default(), Par::Seq, stack, Default::default());
    // faer leaves its scratch work above the diagonal.
    (1..square.ncols()).for_each(|j| square.rb_mut().get_mut(..j, j).fill(T::default()));
    outcome.is_ok()
}

/// Replaces `values` by `A⁻¹ values` for a small square `A`, if [`factorise_block`] succeeds on it.
pub fn solve_block(mut square: MatMut<f64>, values: &mut [f64]) -> bool {
    let side = values.len();
    let is_definite = factorise_block(square.rb_mut());
    if is_definite {
        square.rb().solve_lower_triangular_in_place(matrix_mut(values, side));
        square.rb().transpose().solve_upper_triangular_in_place(matrix_mut(values, side));
    }
    is_definite
}
