//! Products and the Cholesky factorisation of symmetric matrices, in strips of columns.
//!
//! A strip holds its columns from the diagonal down. Each task is one strip and faer's sequential
//! kernels, so the result is the same for any number of threads, and an interrupt is seen between
//! tasks.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::Result;

/// The columns in a strip of a matrix with this many.
pub fn strip_width(side: usize) -> usize {
    if side <= 1024 { 64 } else { 192 }
}

/// The lower triangle of a square matrix.
pub fn strips_of(mut square: MatMut<f64>) -> Vec<MatMut<f64>> {
    let (width, mut strips) = (strip_width(square.nrows()), Vec::new());
    while square.ncols() > 0 {
        let width = width.min(square.ncols());
        let (strip, rest) = square.split_at_col_mut(width);
        strips.push(strip);
        square = rest.get_mut(width.., ..);
    }
    strips
}

/// Adds to a strip its part of `sign * left * right'`. All three matrices end at the same row.
pub fn add_product(strip: MatMut<f64>, sign: f64, left: MatRef<f64>, right: MatRef<f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let (first, width) = (left.nrows() - strip.nrows(), strip.ncols());
    let (level, deeper) = left.get(first.., ..).split_at_row(width);
    let across = right.subrows(first, width).transpose();
    let (diagonal, below) = strip.split_at_row_mut(width);
    triangular::matmul(diagonal, lower, Accum::Add, level, full, across, full, sign, Par::Seq);
    matmul(below, Accum::Add, deeper, across, sign, Par::Seq);
}

/// Overwrites `A` with the `L` for which `L L' = A`. `factorise_square` does so for the top of a
/// strip, and the result is false as soon as it refuses one. Before each task, `reach` hears the
/// share of the work that is done.
pub fn factorise(
    strips: &mut [MatMut<f64>],
    factorise_square: impl Fn(MatMut<f64>) -> bool + Sync,
    reach: impl Fn(f64) -> Result<()> + Sync,
) -> Result<bool> {
    let finish = |strip: MatMut<f64>| {
        let width = strip.ncols();
        let (mut diagonal, below) = strip.split_at_row_mut(width);
        let is_definite = factorise_square(diagonal.rb_mut());
        if is_definite {
            diagonal.rb().solve_lower_triangular_in_place(below.transpose_mut());
        }
        is_definite
    };
    let count = strips.len();
    let mut is_definite = strips.first_mut().is_none_or(|strip| finish(strip.rb_mut()));
    for step in 1..count {
        if !is_definite {
            break;
        }
        let (finished, rest) = strips.split_at_mut(step);
        let source = finished[step - 1].rb();
        // The next strip is finished while the other threads update the later ones.
        let tasks = rest.par_iter_mut().with_max_len(1).enumerate().map(|(index, strip)| {
            reach(1.0 - (1.0 - (step - 1) as f64 / count as f64).powi(3))?;
            add_product(strip.rb_mut(), -1.0, source, source);
            Ok(index > 0 || finish(strip.rb_mut()))
        });
        is_definite = tasks.try_reduce(|| true, |a, b| Ok(a && b))?;
    }
    Ok(is_definite)
}

/// Overwrites a small square with the factor of its lower triangle; false unless that is of a
/// positive definite matrix.
pub fn factorise_square(mut square: MatMut<f64>) -> bool {
    let needs = cholesky_in_place_scratch::<f64>(square.nrows(), Par::Seq, Default::default());
    let mut memory = MemBuffer::new(needs);
    let stack = MemStack::new(&mut memory);
    let outcome =
        cholesky_in_place(square.rb_mut(), Default::default(), Par::Seq, stack, Default::default());
    // faer leaves its scratch work above the diagonal.
    (1..square.ncols()).for_each(|j| square.rb_mut().get_mut(..j, j).fill(0.0));
    outcome.is_ok()
}
