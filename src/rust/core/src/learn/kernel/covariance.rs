//! A Gaussian process's kernel matrix `K`, and the Cholesky factor of `K + noise * I`.

use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, Par};
use rayon::prelude::*;

use super::expansion::BLOCK;
use super::meter::Meter;
use super::points::Points;
use crate::learn::real::Aligned;
use crate::learn::strips::{factorise, factorise_square, strip_width};
use crate::{Context, Result, fail};

/// Below this, a pivot of a matrix with a unit diagonal is mostly rounding error.
const SMALLEST_PIVOT: f64 = 1e-6;

/// The lower triangle of a kernel matrix. A strip holds its columns from the diagonal down.
#[derive(Clone)]
pub struct Covariance {
    strips: Vec<Mat<f64>>,
}

impl Covariance {
    pub fn new(points: &Points<f64>, context: &Context) -> Result<Self> {
        let (n, panels) = (points.len, points.panels());
        let step = strip_width(n);
        context.afford(n * (n + step) / 2 * size_of::<f64>(), "The Gaussian process")?;
        let starts = (0..n).into_par_iter().step_by(step).with_max_len(1);
        let strips = starts.map(|start| {
            let (height, width) = (n - start, step.min(n - start));
            context.check()?;
            let mut strip = Mat::zeros(height, width);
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
        let has_sound_pivots = |mut square: MatMut<f64>| {
            factorise_square(square.rb_mut())
                && square.diagonal().column_vector().iter().all(|&pivot| pivot >= SMALLEST_PIVOT)
        };
        let mut views: Vec<_> = strips.iter_mut().map(Mat::as_mut).collect();
        if !factorise(&mut views, has_sound_pivots, |share| meter.reach(share))? {
            fail!(
                FitFailed,
                "The Gaussian process has rows too alike to fit with so little noise. Raise `noise`."
            );
        }
        Ok(Factor { strips })
    }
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
            diagonal.solve_lower_triangular_in_place(solved.rb_mut());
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
            diagonal.transpose().solve_upper_triangular_in_place(next);
        }
        Ok(column.col_as_slice(0).to_vec())
    }
}
