//! Views of column-major values, for faer's products and for ndarray's indexing.
//!
//! Large symmetric products are split into panels of columns. Each task is one panel and faer's
//! sequential kernels, so the result is the same for any number of threads.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use ndarray::{ArrayView2, ArrayViewMut2, Axis, ShapeBuilder};
use rayon::prelude::*;

use super::float::Float;
use super::vector::dot;

/// Views `values`, stored column by column, as a matrix of `n_rows` rows.
pub fn matrix<T>(values: &[T], n_rows: usize) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(values, n_rows, values.len() / n_rows.max(1))
}

pub fn matrix_mut<T>(values: &mut [T], n_rows: usize) -> MatMut<'_, T> {
    let n_columns = values.len() / n_rows.max(1);
    MatMut::from_column_major_slice_mut(values, n_rows, n_columns)
}

/// As [`matrix`], as an array.
pub fn array(values: &[f64], n_rows: usize) -> ArrayView2<'_, f64> {
    let shape = (n_rows, values.len() / n_rows.max(1));
    ArrayView2::from_shape(shape.f(), values).expect("whole columns")
}

pub fn array_mut(values: &mut [f64], n_rows: usize) -> ArrayViewMut2<'_, f64> {
    let shape = (n_rows, values.len() / n_rows.max(1));
    ArrayViewMut2::from_shape(shape.f(), values).expect("whole columns")
}

/// Divides each row by its sum, which is taken in the same order however many rows there are.
pub fn normalise_rows(mut table: ArrayViewMut2<f64>) {
    let totals = table.fold_axis(Axis(1), 0.0, |total, value| total + value);
    table /= &totals.insert_axis(Axis(1));
}

/// The lower triangle of a square matrix, in panels that hold their columns from the diagonal down.
pub fn lower_panels<T>(mut square: MatMut<T>) -> Vec<MatMut<T>> {
    let (width, mut panels) = (if square.nrows() <= 1024 { 64 } else { 144 }, Vec::new());
    while square.ncols() > 0 {
        let width = width.min(square.ncols());
        let (panel, rest) = square.split_at_col_mut(width);
        panels.push(panel);
        square = rest.get_mut(width.., ..);
    }
    panels
}

/// Adds to a panel its part of `sign * left * right'`. All three matrices end at the same row.
pub fn add_product<T: Float>(panel: MatMut<T>, sign: T, left: MatRef<T>, right: MatRef<T>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let (first, width) = (left.nrows() - panel.nrows(), panel.ncols());
    let (level, deeper) = left.get(first.., ..).split_at_row(width);
    let across = right.subrows(first, width).transpose();
    let (diagonal, below) = panel.split_at_row_mut(width);
    triangular::matmul(diagonal, lower, Accum::Add, level, full, across, full, sign, Par::Seq);
    matmul(below, Accum::Add, deeper, across, sign, Par::Seq);
}

/// Adds `left' right`, which is symmetric, to the lower triangle of `sum`.
pub fn add_cross_product(sum: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    let add = |panel| add_product(panel, 1.0, left.transpose(), right.transpose());
    // A small product is over before another thread could take part of it.
    if sum.nrows() <= 256 { add(sum) } else { lower_panels(sum).into_par_iter().for_each(add) }
}

/// Copies the lower triangle of a square matrix onto the upper one.
pub fn mirror(mut square: MatMut<f64>) {
    for j in 1..square.nrows() {
        (0..j).for_each(|i| square[(i, j)] = square[(j, i)]);
    }
}

/// The sum of `v' M v` over the columns `v` of `vectors`.
pub fn quadratic_form(symmetric: &Mat<f64>, vectors: &[f64]) -> f64 {
    let of_column = |vector: &[f64]| -> f64 {
        vector.iter().enumerate().map(|(j, v)| v * dot(symmetric.col_as_slice(j), vector)).sum()
    };
    vectors.chunks(symmetric.nrows().max(1)).map(of_column).sum()
}
