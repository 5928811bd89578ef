//! The few vector and matrix operations that the linear models share.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::Llt;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};

use crate::{Result, fail};

/// Sums in fixed lanes, so that it vectorises and gives the same bits on any processor.
#[inline(always)]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    const LANES: usize = 16;
    let (left, right) = (left.chunks_exact(LANES), right.chunks_exact(LANES));
    let rest: f64 = left.remainder().iter().zip(right.remainder()).map(|(a, b)| a * b).sum();
    let mut sums = [0.0; LANES];
    for (a, b) in left.zip(right) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + rest
}

#[inline(always)]
pub fn add_multiple(to: &mut [f64], multiple: f64, from: &[f64]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to += multiple * from);
}

/// Views `values`, stored column by column, as a matrix of `n_rows` rows.
pub fn matrix(values: &[f64], n_rows: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, n_rows, values.len() / n_rows.max(1))
}

pub fn matrix_mut(values: &mut [f64], n_rows: usize) -> MatMut<'_, f64> {
    let n_columns = values.len() / n_rows.max(1);
    MatMut::from_column_major_slice_mut(values, n_rows, n_columns)
}

/// Adds `left' right`, which is symmetric, to the lower triangle of `sum`.
pub fn add_cross_product(sum: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(sum, lower, Accum::Add, left.transpose(), full, right, full, 1.0, Par::Seq);
}

/// The symmetric matrix that has this lower triangle.
pub fn mirrored(lower: MatRef<f64>) -> Mat<f64> {
    Mat::from_fn(lower.nrows(), lower.nrows(), |i, j| lower[(i.max(j), i.min(j))])
}

/// The sum of `v' M v` over the columns `v` of `vectors`.
pub fn quadratic_form(symmetric: &Mat<f64>, vectors: &[f64]) -> f64 {
    let of_column = |vector: &[f64]| -> f64 {
        vector.iter().enumerate().map(|(j, v)| v * dot(symmetric.col_as_slice(j), vector)).sum()
    };
    vectors.chunks(symmetric.nrows().max(1)).map(of_column).sum()
}

/// The factor `L` of a positive definite `A = L L'`. Only the lower triangle of `A` is read.
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    pub fn new(symmetric: MatRef<f64>) -> Option<Self> {
        symmetric.llt(Side::Lower).ok().map(Self)
    }

    /// Where rounding has made the matrix indefinite, raises its diagonal by as little as will do.
    pub fn damped(symmetric: MatRef<f64>) -> Result<Self> {
        if let Some(factor) = Self::new(symmetric) {
            return Ok(factor);
        }
        let mut raised = symmetric.to_owned();
        let floor = 1e-6 * symmetric.diagonal().column_vector().norm_max() + 1e-100;
        for damping in [1e-14, 1e-12, 1e-10, 1e-8] {
            for j in 0..raised.nrows() {
                raised[(j, j)] += damping * (floor + symmetric[(j, j)]);
            }
            if let Some(factor) = Self::new(raised.as_ref()) {
                return Ok(factor);
            }
        }
        fail!(FitFailed, "The linear fit broke down. Rescale predictors that have extreme values.")
    }

    pub fn lower(&self) -> MatRef<'_, f64> {
        self.0.L()
    }

    /// Replaces each column `b` of `values` by `A⁻¹ b`.
    pub fn solve(&self, values: &mut [f64]) {
        self.lower().solve_lower_triangular_in_place(matrix_mut(values, self.lower().nrows()));
        solve_transposed(self.lower(), values);
    }

    /// A matrix `S` with `S S' = A⁻¹`, column by column.
    pub fn inverse_root(&self) -> Vec<f64> {
        let side = self.lower().nrows();
        let mut root = vec![0.0; side * side];
        root.iter_mut().step_by(side + 1).for_each(|diagonal| *diagonal = 1.0);
        solve_transposed(self.lower(), &mut root);
        root
    }

    /// Whether a solution keeps about ten digits, when the entries of `A` have rounding errors in
    /// proportion to those of `source`. Inverse iteration estimates the least eigenvalue of `A`,
    /// scaled by the diagonal of `source`.
    pub fn is_accurate(&self, source: &Mat<f64>) -> bool {
        const LEAST_EIGENVALUE: f64 = 1e-5;
        let norms: Vec<f64> = (0..source.nrows()).map(|j| source[(j, j)].sqrt()).collect();
        let mut probe: Vec<f64> = (1..=norms.len()).map(|j| ((j * j) as f64).sin()).collect();
        for _ in 0..4 {
            let length = dot(&probe, &probe).sqrt();
            probe.iter_mut().zip(&norms).for_each(|(value, norm)| *value *= norm / length);
            self.solve(&mut probe);
            probe.iter_mut().zip(&norms).for_each(|(value, norm)| *value *= norm);
        }
        dot(&probe, &probe).sqrt() * LEAST_EIGENVALUE < 1.0
    }
}

/// Replaces each column `b` of `values` by the solution of `lower' x = b`.
pub fn solve_transposed(lower: MatRef<f64>, values: &mut [f64]) {
    lower.transpose().solve_upper_triangular_in_place(matrix_mut(values, lower.nrows()));
}
