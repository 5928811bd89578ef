//! The Cholesky factor of `K + noise * I`, in strips of columns.
//!
//! Only the lower triangle is stored. Each task is one strip and faer's sequential kernels, so the
//! result is the same for any number of threads, and an interrupt is seen between tasks.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::expansion::BLOCK;
use super::meter::Meter;
use super::points::Points;
use super::real::Aligned;
use crate::{Context, Error, Result, fail};

/// The lower triangle of a kernel matrix. A strip holds its columns from the diagonal down.
#[derive(Clone)]
pub struct Covariance {
    strips: Vec<Mat<f64>>,
}

impl Covariance {
    pub fn new(points: &Points<f64>, context: &Context) -> Result<Self> {
        let (n, panels) = (points.len, points.panels());
        let step = if n <= 1024 { 64 } else { 192 };
        let starts = (0..n).into_par_iter().step_by(step).with_max_len(1);
        let strips = starts.map(|start| {
            let (height, width) = (n - start, step.min(n - start));
            let mut strip = Mat::new();
            if strip.try_reserve(height, width).is_err() {
                fail!(TooLarge, "There is not enough memory for `learner_gp()` on {n} rows.");
            }
            strip.resize_with(height, width, |_, _| 0.0);
            let mut kernel = Aligned::filled(0.0, BLOCK);
            for tile in panels.tiles(start..n) {
                context.check()?;
                let within = tile.start - start..tile.end.min(n) - start;
                for column in 0..width {
                    panels.radial(
                        points.get(start + column),
                        tile.start,
                        &mut kernel[..tile.len()],
                    );
                    strip.col_as_slice_mut(column)[within.clone()]
                        .copy_from_slice(&kernel[..within.len()]);
                }
            }
            Ok(strip)
        });
        Ok(Self { strips: strips.collect::<Result<_>>()? })
    }

    pub fn factorise(self, noise: f64, meter: &Meter) -> Result<Factor> {
        let mut strips = self.strips;
        for strip in &mut strips {
            (0..strip.ncols()).for_each(|column| strip[(column, column)] += noise);
        }
        let count = strips.len();
        finish_strip(strips[0].as_mut())?;
        for step in 1..count {
            let (finished, rest) = strips.split_at_mut(step);
            let source = finished[step - 1].as_ref();
            // The next strip is finished while the other threads update the later ones.
            rest.par_iter_mut().with_max_len(1).enumerate().try_for_each(|(index, strip)| {
                meter.context().check()?;
                update_strip(strip.as_mut(), source);
                if index == 0 { finish_strip(strip.as_mut()) } else { Ok(()) }
            })?;
            meter.reach(1.0 - (1.0 - step as f64 / count as f64).powi(3))?;
        }
        Ok(Factor { strips })
    }
}

/// Subtracts what a finished strip contributes to a later one.
fn update_strip(strip: MatMut<f64>, source: MatRef<f64>) {
    use BlockStructure::{Rectangular, TriangularLower};
    let width = strip.ncols();
    let (level, lower) = source.get(source.nrows() - strip.nrows().., ..).split_at_row(width);
    let (diagonal, below) = strip.split_at_row_mut(width);
    let across = level.transpose();
    triangular::matmul(
        diagonal,
        TriangularLower,
        Accum::Add,
        level,
        Rectangular,
        across,
        Rectangular,
        -1.0,
        Par::Seq,
    );
    matmul(below, Accum::Add, lower, across, -1.0, Par::Seq);
}

fn finish_strip(strip: MatMut<f64>) -> Result<()> {
    // Below this, a pivot of a matrix with a unit diagonal is mostly rounding error.
    const SMALLEST_PIVOT: f64 = 1e-6;
    let width = strip.ncols();
    let (mut diagonal, below) = strip.split_at_row_mut(width);
    if !factorise_block(diagonal.rb_mut()) || (0..width).any(|i| diagonal[(i, i)] < SMALLEST_PIVOT)
    {
        return Err(Error::FitFailed(
            "The Gaussian process has rows too alike to fit with so little noise. Raise `noise`."
                .into(),
        ));
    }
    solve_lower_triangular_in_place(diagonal.rb(), below.transpose_mut(), Par::Seq);
    Ok(())
}

/// Overwrites a lower triangle with its factor; false unless the matrix is positive definite.
pub fn factorise_block(block: MatMut<f64>) -> bool {
    let needs = cholesky_in_place_scratch::<f64>(block.nrows(), Par::Seq, Default::default());
    let mut memory = MemBuffer::new(needs);
    let stack = MemStack::new(&mut memory);
    cholesky_in_place(block, Default::default(), Par::Seq, stack, Default::default()).is_ok()
}

/// `L`, where `L Lᵀ = K + noise * I`.
pub struct Factor {
    strips: Vec<Mat<f64>>,
}

impl Factor {
    /// Overwrites `columns` with `L⁻¹ columns`.
    pub fn forward(&self, mut columns: MatMut<f64>, context: &Context) -> Result<()> {
        for strip in &self.strips {
            context.check()?;
            let (diagonal, below) = strip.as_ref().split_at_row(strip.ncols());
            let (mut solved, mut rest) = columns.split_at_row_mut(strip.ncols());
            solve_lower_triangular_in_place(diagonal, solved.rb_mut(), Par::Seq);
            matmul(rest.rb_mut(), Accum::Add, below, solved.rb(), -1.0, Par::Seq);
            columns = rest;
        }
        Ok(())
    }

    /// `(L Lᵀ)⁻¹ values`.
    pub fn solve(&self, values: &[f64], context: &Context) -> Result<Vec<f64>> {
        let n = values.len();
        let mut column = Mat::from_fn(n, 1, |row, _| values[row]);
        self.forward(column.as_mut(), context)?;
        for strip in self.strips.iter().rev() {
            let (diagonal, below) = strip.as_ref().split_at_row(strip.ncols());
            let tail = column.get_mut(n - strip.nrows().., ..);
            let (mut next, solved) = tail.split_at_row_mut(strip.ncols());
            matmul(next.rb_mut(), Accum::Add, below.transpose(), solved.rb(), -1.0, Par::Seq);
            solve_upper_triangular_in_place(diagonal.transpose(), next, Par::Seq);
        }
        Ok(column.col_as_slice(0).to_vec())
    }
}
