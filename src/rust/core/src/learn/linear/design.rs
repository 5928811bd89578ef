//! The design matrix, read a block of rows at a time.

use std::sync::Arc;

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::model::{BLOCK_ROWS, Linear};
use super::rescaling::{Rescaling, Response};
use crate::data::features::Features;
use crate::data::frame::all_finite;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::matrix::{add_cross_product, matrix, matrix_mut, mirror};
use crate::numeric::simd::vectorised;
use crate::numeric::vector::{add_multiple, dot};
use crate::{Context, Result, fail};

/// A sample visits one block in this many.
const SAMPLE_STRIDE: usize = 12;

/// The side of the largest matrix that a fit factorises. One such matrix takes 200 MB.
pub const MAX_FEATURES: usize = 5_000;

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub feature: usize,
    pub rescaling: Rescaling,
}

/// A column of ones if `intercept`, then the terms.
#[derive(Clone)]
pub struct DesignMatrix<'a> {
    pub features: &'a Features<'a>,
    pub intercept: bool,
    pub terms: Vec<Term>,
    /// Multiplies each row: the square root of its prior weight.
    pub row_scale: Option<Arc<[f64]>>,
    pub response: Response<'a>,
    /// With this `L`, blocks hold `X L⁻ᵀ`, whose columns are nearly orthogonal.
    pub whitening: Option<Cholesky>,
    /// Sums visit one block in this many.
    pub stride: usize,
    pub context: &'a Context,
}

/// Rows `start..start + n_rows` of a design, column by column.
#[derive(Default)]
pub struct Block {
    pub start: usize,
    pub n_rows: usize,
    pub values: Vec<f64>,
    /// Working space that lasts from one block to the next.
    pub spare: Vec<f64>,
}

impl Block {
    pub fn rows(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.n_rows
    }

    pub fn matrix(&self) -> MatRef<'_, f64> {
        matrix(&self.values, self.n_rows)
    }

    /// Adds `X' by_row` to `sums`.
    pub fn add_products(&self, by_row: &[f64], sums: &mut [f64]) {
        vectorised!(for (sum, column) in sums.iter_mut().zip(self.values.chunks(self.n_rows)) {
            *sum += dot(column, by_row);
        });
    }

    /// Adds `X' diag(weights) X` to the lower triangle of `sum`.
    pub fn add_weighted_gram(&mut self, weights: &[f64], sum: MatMut<f64>) {
        self.spare.resize(self.values.len(), 0.0);
        vectorised!({
            let columns = self.values.chunks(self.n_rows);
            for (to, from) in self.spare.chunks_mut(self.n_rows).zip(columns) {
                to.iter_mut().zip(from).zip(weights).for_each(|((to, x), w)| *to = x * w);
            }
        });
        add_cross_product(sum, self.matrix(), matrix(&self.spare, self.n_rows));
    }
}

/// `X'X`, and `X'y` if there is a response.
pub struct Moments {
    pub gram: Mat<f64>,
    pub cross: Vec<f64>,
}

impl<'a> DesignMatrix<'a> {
    pub fn new(features: &'a Features<'a>, intercept: bool, context: &'a Context) -> Result<Self> {
        if features.n_rows() == 0 {
            fail!(FitFailed, "There are no rows to fit a linear model to.");
        }
        let term = |feature| {
            let rescaling = Rescaling::guess(features.n_rows(), intercept, |row| {
                let mut value = [0.0];
                features.read(feature, row, &mut value);
                value[0]
            });
            Term { feature, rescaling }
        };
        let terms = (0..features.n_features()).map(term).collect();
        let row_scale = None;
        let response = Response::NONE;
        let whitening = None;
        Ok(Self { features, intercept, terms, row_scale, response, whitening, stride: 1, context })
    }

    /// For weighted least squares on `target`. Without one, only the rows are weighted.
    pub fn weighted(self, weights: Option<&[f64]>, target: Option<&'a [f64]>) -> Self {
        let row_scale = weights.map(|weights| weights.iter().map(|weight| weight.sqrt()).collect());
        let response =
            target.map_or(Response::NONE, |values| Response::new(values, self.intercept));
        Self { row_scale, response, ..self }
    }

    pub fn n_rows(&self) -> usize {
        self.features.n_rows()
    }

    /// The position of the first term among the columns.
    pub fn first_term(&self) -> usize {
        usize::from(self.intercept)
    }

    pub fn width(&self) -> usize {
        self.first_term() + self.terms.len()
    }

    /// Long runs of a column read fastest, but a block should stay in the second-level cache.
    pub fn block_rows(&self) -> usize {
        (45_000 / self.width().max(1) / 16 * 16 + 8).clamp(248, BLOCK_ROWS)
    }

    /// The same design with sums over a part of the rows, if that has at least `least_rows`.
    pub fn sample(&self, least_rows: usize) -> Option<Self> {
        let has_enough = self.n_rows() >= SAMPLE_STRIDE * least_rows.max(3 * self.block_rows());
        has_enough.then(|| Self { stride: SAMPLE_STRIDE, ..self.clone() })
    }

    /// The share of the rows that sums visit.
    pub fn share_visited(&self) -> f64 {
        let (n_rows, block_rows) = (self.n_rows(), self.block_rows());
        let starts = (0..n_rows).step_by(block_rows * self.stride);
        starts.map(|start| block_rows.min(n_rows - start)).sum::<usize>() as f64 / n_rows as f64
    }

    pub fn read(&self, start: usize, block: &mut Block) {
        let n_rows = self.block_rows().min(self.n_rows() - start);
        (block.start, block.n_rows) = (start, n_rows);
        block.values.resize(n_rows * self.width(), 0.0);
        let (ones, columns) = block.values.split_at_mut(n_rows * self.first_term());
        ones.fill(1.0);
        for (term, column) in self.terms.iter().zip(columns.chunks_mut(n_rows)) {
            let rescaling = term.rescaling;
            self.features.read_mapped(term.feature, start, column, move |x| rescaling.apply(x));
        }
        block.values.chunks_mut(n_rows).for_each(|column| self.scale_rows(start, column));
        if let Some(factor) = &self.whitening {
            let rows = matrix_mut(&mut block.values, n_rows).transpose_mut();
            factor.lower().solve_lower_triangular_in_place(rows);
        }
    }

    /// The rows at these positions, one after another, before any weight.
    pub fn unweighted_rows(&self, positions: &[u32]) -> Vec<f64> {
        let width = self.width();
        let mut rows = vec![1.0; positions.len() * width];
        for (term, j) in self.terms.iter().zip(self.first_term()..) {
            for (row, &position) in rows.chunks_mut(width).zip(positions) {
                self.features.read(term.feature, position as usize, &mut row[j..=j]);
                row[j] = term.rescaling.apply(row[j]);
            }
        }
        if let Some(factor) = &self.whitening {
            factor.lower().solve_lower_triangular_in_place(matrix_mut(&mut rows, width));
        }
        rows
    }

    fn read_response(&self, start: usize, out: &mut [f64]) {
        let Response { values, rescaling } = self.response;
        out.iter_mut().zip(&values[start..]).for_each(|(to, &y)| *to = rescaling.apply(y));
        self.scale_rows(start, out);
    }

    fn scale_rows(&self, start: usize, column: &mut [f64]) {
        if let Some(scales) = &self.row_scale {
            column.iter_mut().zip(&scales[start..]).for_each(|(value, scale)| *value *= scale);
        }
    }

    /// The total of what `add` adds to `length` zeros for each block. Partial sums are over runs of
    /// rows that do not depend on the threads, and take at most half the design's memory.
    pub fn sum_blocks(
        &self,
        length: usize,
        add: impl Fn(&mut Block, &mut [f64]) + Sync,
    ) -> Result<Vec<f64>> {
        let n_blocks = self.n_rows().div_ceil(self.block_rows());
        let budget = (self.n_rows() * self.width() / 2).clamp(1 << 20, 1 << 26);
        let n_runs = 1 << (budget / length.max(1)).min(n_blocks).clamp(1, 32).ilog2();
        // Callers make up to two more things of the same length from the total.
        self.context.afford((n_runs + 2) * length * size_of::<f64>(), "The linear model")?;
        let sum_run = |block: &mut Block, run: usize| {
            let mut sums = vec![0.0; length];
            let indices = run * n_blocks / n_runs..(run + 1) * n_blocks / n_runs;
            for index in indices.filter(|index| index % self.stride == 0) {
                self.context.check()?;
                self.read(index * self.block_rows(), block);
                add(block, &mut sums);
            }
            Ok(sums)
        };
        let runs = (0..n_runs).into_par_iter().map_init(Block::default, sum_run);
        let mut runs = runs.collect::<Result<Vec<_>>>()?;
        let mut total = runs.remove(0);
        runs.iter().for_each(|run| add_multiple(&mut total, 1.0, run));
        Ok(total)
    }

    pub fn moments(&self) -> Result<Moments> {
        let width = self.width();
        let sums = self.sum_blocks(width * (width + 1), |block, sums| {
            let (cross, gram) = sums.split_at_mut(width);
            add_cross_product(matrix_mut(gram, width), block.matrix(), block.matrix());
            if !self.response.values.is_empty() {
                let values = &mut [0.0; BLOCK_ROWS][..block.n_rows];
                self.read_response(block.start, values);
                block.add_products(values, cross);
            }
        })?;
        if !all_finite(&sums) {
            fail!(FitFailed, "Some values are too extreme to square. Rescale or remove them.");
        }
        let (cross, gram) = sums.split_at(width);
        Ok(Moments { gram: symmetric(matrix(gram, width)), cross: cross.to_vec() })
    }

    pub fn write_residuals(&self, coefficients: &[f64], residuals: &mut [f64]) -> Result<()> {
        let blocks = residuals.par_chunks_mut(self.block_rows()).with_min_len(2).enumerate();
        blocks.try_for_each_init(Block::default, |block, (index, out)| {
            self.read(index * self.block_rows(), block);
            self.read_response(block.start, out);
            for (column, coefficient) in block.values.chunks(out.len()).zip(coefficients) {
                add_multiple(out, -coefficient, column);
            }
            self.context.check()
        })
    }

    /// `X' diag(weights) X`.
    pub fn weighted_gram(&self, weights: &[f64]) -> Result<Mat<f64>> {
        let width = self.width();
        let sums = self.sum_blocks(width * width, |block, sums| {
            block.add_weighted_gram(&weights[block.rows()], matrix_mut(sums, width));
        })?;
        Ok(symmetric(matrix(&sums, width)))
    }

    /// The model of the features that has these coefficients, one column of them per output.
    pub fn model(&self, coefficients: &[f64], n_outputs: usize) -> Result<Linear> {
        let mut coefficients = coefficients.to_vec();
        if let Some(factor) = &self.whitening {
            factor.solve_transposed(&mut coefficients, self.context)?;
        }
        let mut model = Linear::zero(self.features.n_features(), n_outputs);
        self.terms.iter().for_each(|term| model.centres[term.feature] = term.rescaling.shift);
        let columns = coefficients.chunks(self.width().max(1));
        for (output, column) in model.outputs.iter_mut().zip(columns) {
            output.level = if self.intercept { column[0] } else { 0.0 };
            for (term, coefficient) in self.terms.iter().zip(&column[self.first_term()..]) {
                output.slopes[term.feature] = coefficient * term.rescaling.factor;
            }
        }
        Ok(model)
    }
}

fn symmetric(lower: MatRef<f64>) -> Mat<f64> {
    let mut square = lower.to_owned();
    mirror(square.as_mut());
    square
}
