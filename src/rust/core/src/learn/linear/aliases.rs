//! Aliased columns, by the shifted Cholesky QR of Fukaya and others (2020).
//!
//! The Gram matrix has too few digits to tell a dependent column from a nearly dependent one. But
//! its factor, with a small shift, whitens the columns, and their new Gram matrix has the digits.

use faer::{Mat, MatMut};
use ndarray::azip;

use super::design::DesignMatrix;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::matrix::array_mut;
use crate::{Context, Result};

/// The share by which the diagonal is raised: well above the rounding of a Gram matrix.
const SHIFT: f64 = 1e-12;
/// A pivot so large that its column has no part in the later ones.
const SKIPPED: f64 = 1e30;

/// A factor that makes the columns nearly orthogonal, and leaves the first at its size.
pub fn whitening(gram: &Mat<f64>, context: &Context) -> Result<Cholesky> {
    let mut shifted = gram / gram[(0, 0)];
    (0..gram.nrows()).for_each(|j| shifted[(j, j)] *= 1.0 + SHIFT);
    Cholesky::damped(shifted.as_ref(), context)
}

/// The columns whose part outside the span of earlier ones is longer than their `tolerances`. They
/// are judged from left to right, as `lm()` judges them.
pub fn independent_columns(
    design: &DesignMatrix,
    gram: &Mat<f64>,
    tolerances: &[f64],
) -> Result<Vec<usize>> {
    let (width, first) = (design.width(), whitening(gram, design.context)?);
    // In these units, a column's tolerance is a pivot of one.
    let units: Vec<f64> = (0..width).map(|j| first.lower()[(j, j)] / tolerances[j]).collect();
    let whitened = DesignMatrix { whitening: Some(first), ..design.clone() };
    let gram = whitened.moments()?.gram;
    let mut scaled = vec![0.0; width * width];
    azip!((index (i, j), x in array_mut(&mut scaled, width)) *x = gram[(i, j)] * units[i] * units[j]);
    let second = Cholesky::in_place(scaled, factorise_skipping, |_| design.context.check())?;
    let is_kept = |&j: &usize| second.iter().any(|factor| factor.lower()[(j, j)] != SKIPPED);
    Ok((0..width).filter(is_kept).take(design.n_rows()).collect())
}

/// Cholesky's method, where a column whose pivot is not above one is skipped instead of ending it.
fn factorise_skipping(mut square: MatMut<f64>) -> bool {
    let side = square.nrows();
    for j in 0..side {
        let pivot = if square[(j, j)] > 1.0 { square[(j, j)].sqrt() } else { SKIPPED };
        square[(j, j)] = pivot;
        (j + 1..side).for_each(|i| square[(i, j)] /= pivot);
        for k in j + 1..side {
            (k..side).for_each(|i| square[(i, k)] -= square[(i, j)] * square[(k, j)]);
        }
    }
    true
}
