//! The design matrix, read a block of rows at a time.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::algebra::{add_cross_product, add_multiple, dot, matrix, matrix_mut};
use super::algebra::{mirrored, solve_transposed};
use super::model::Linear;
use crate::features::Features;
use crate::frame::all_finite;
use crate::simd::vectorised;
use crate::{Context, Result, fail};

/// The most rows in a block. Not a power of two, or its columns would compete for cache lines.
pub const BLOCK_ROWS: usize = 2040;

/// `(x - shift) * factor`. A shift near the centre saves the digits that a cross-product would
/// lose, and a factor near the reciprocal of the spread keeps squares within range.
#[derive(Clone, Copy, Debug)]
pub struct Rescaling {
    pub shift: f64,
    pub factor: f64,
}

impl Rescaling {
    /// From a few rows, to save a pass. The shift is a value of the column and the factor a power
    /// of two, so a constant becomes exactly zero and scaling adds no rounding.
    pub fn guess(n_rows: usize, centre: bool, value_at: impl Fn(usize) -> f64) -> Self {
        let size = n_rows.min(63);
        let mut sample: Vec<f64> = (0..size).map(|i| value_at(i * n_rows / size)).collect();
        let median = *sample.select_nth_unstable_by(size / 2, f64::total_cmp).1;
        let shift = if centre { median } else { 0.0 };
        let spread = sample.iter().fold(0.0, |most, value| (value - shift).abs().max(most));
        let size = [spread, shift.abs()].into_iter().find(|size| size.is_normal()).unwrap_or(1.0);
        Self { shift, factor: 2f64.powi(-(size.log2() as i32).clamp(-1000, 1000)) }
    }

    #[inline(always)]
    pub fn apply(self, value: f64) -> f64 {
        (value - self.shift) * self.factor
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub feature: usize,
    pub rescaling: Rescaling,
}

/// A column of ones if `intercept`, then the terms.
#[derive(Clone)]
pub struct Design<'a> {
    pub features: &'a Features<'a>,
    pub intercept: bool,
    pub terms: Vec<Term>,
    /// Multiplies each row: the square root of its prior weight.
    pub row_scale: Option<&'a [f64]>,
    /// With this `L`, blocks hold `X L⁻ᵀ`, whose columns are nearly orthogonal.
    pub whitening: Option<Mat<f64>>,
    /// Sums visit one block in this many.
    pub thinning: usize,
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
        vectorised(
            #[inline(always)]
            || {
                for (sum, column) in sums.iter_mut().zip(self.values.chunks(self.n_rows)) {
                    *sum += dot(column, by_row);
                }
            },
        );
    }

    /// Adds `X' diag(weights) X` to the lower triangle of `sum`.
    pub fn add_weighted_gram(&mut self, weights: &[f64], sum: faer::MatMut<f64>) {
        self.spare.resize(self.values.len(), 0.0);
        vectorised(
            #[inline(always)]
            || {
                let columns = self.values.chunks(self.n_rows);
                for (to, from) in self.spare.chunks_mut(self.n_rows).zip(columns) {
                    to.iter_mut().zip(from).zip(weights).for_each(|((to, x), w)| *to = x * w);
                }
            },
        );
        add_cross_product(sum, self.matrix(), matrix(&self.spare, self.n_rows));
    }
}

/// `X'X`, and `X'y` if a response was given.
pub struct Moments {
    pub gram: Mat<f64>,
    pub cross: Vec<f64>,
}

impl<'a> Design<'a> {
    pub fn new(features: &'a Features<'a>, intercept: bool) -> Result<Self> {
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
        Ok(Self { features, intercept, terms, row_scale: None, whitening: None, thinning: 1 })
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
        if let Some(lower) = &self.whitening {
            let rows = matrix_mut(&mut block.values, n_rows).transpose_mut();
            lower.solve_lower_triangular_in_place(rows);
        }
    }

    pub fn scale_rows(&self, start: usize, column: &mut [f64]) {
        if let Some(scales) = self.row_scale {
            column.iter_mut().zip(&scales[start..]).for_each(|(value, scale)| *value *= scale);
        }
    }

    /// Folds the blocks of each of several runs of rows into `length` zeros. The runs depend on the
    /// sizes alone, not on the threads, and their results take at most half the design's memory.
    pub fn fold_blocks(
        &self,
        length: usize,
        context: &Context,
        fold: impl Fn(&mut Block, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<Vec<Vec<f64>>> {
        let n_blocks = self.n_rows().div_ceil(self.block_rows());
        let budget = (self.n_rows() * self.width() / 2).max(1 << 20);
        let n_runs = 1 << (budget / length.max(1)).min(n_blocks).clamp(1, 32).ilog2();
        let fold_run = |block: &mut Block, run: usize| {
            let mut folded = vec![0.0; length];
            let indices = run * n_blocks / n_runs..(run + 1) * n_blocks / n_runs;
            for index in indices.filter(|index| index % self.thinning == 0) {
                context.check()?;
                self.read(index * self.block_rows(), block);
                fold(block, &mut folded)?;
            }
            Ok(folded)
        };
        (0..n_runs).into_par_iter().map_init(Block::default, fold_run).collect()
    }

    /// The total of what `add` adds for each block.
    pub fn sum_blocks(
        &self,
        length: usize,
        context: &Context,
        add: impl Fn(&mut Block, &mut [f64]) + Sync,
    ) -> Result<Vec<f64>> {
        let runs = self.fold_blocks(length, context, |block, sums| {
            add(block, sums);
            Ok(())
        })?;
        let total = runs.into_iter().reduce(|mut total, run| {
            add_multiple(&mut total, 1.0, &run);
            total
        });
        Ok(total.unwrap_or_default())
    }

    pub fn moments(&self, response: Option<&Response>, context: &Context) -> Result<Moments> {
        let width = self.width();
        let sums = self.sum_blocks(width * (width + 1), context, |block, sums| {
            let (cross, gram) = sums.split_at_mut(width);
            add_cross_product(matrix_mut(gram, width), block.matrix(), block.matrix());
            if let Some(response) = response {
                let values = &mut [0.0; BLOCK_ROWS][..block.n_rows];
                response.read(self, block.start, values);
                block.add_products(values, cross);
            }
        })?;
        if !all_finite(&sums) {
            fail!(FitFailed, "Some values are too extreme to square. Rescale or remove them.");
        }
        let (cross, gram) = sums.split_at(width);
        Ok(Moments { gram: mirrored(matrix(gram, width)), cross: cross.to_vec() })
    }

    /// `X' diag(weights) X`.
    pub fn weighted_gram(&self, weights: &[f64], context: &Context) -> Result<Mat<f64>> {
        let width = self.width();
        let sums = self.sum_blocks(width * width, context, |block, sums| {
            block.add_weighted_gram(&weights[block.rows()], matrix_mut(sums, width));
        })?;
        Ok(mirrored(matrix(&sums, width)))
    }

    /// The model of the features that has these coefficients, one column of them per output.
    pub fn model(&self, coefficients: &[f64], n_outputs: usize) -> Linear {
        let mut coefficients = coefficients.to_vec();
        if let Some(lower) = &self.whitening {
            solve_transposed(lower.as_ref(), &mut coefficients);
        }
        let mut model = Linear::zero(self.features.n_features(), n_outputs);
        self.terms.iter().for_each(|term| model.centres[term.feature] = term.rescaling.shift);
        for (output, column) in
            model.outputs.iter_mut().zip(coefficients.chunks(self.width().max(1)))
        {
            output.level = if self.intercept { column[0] } else { 0.0 };
            for (term, coefficient) in self.terms.iter().zip(&column[self.first_term()..]) {
                output.slopes[term.feature] = coefficient * term.rescaling.factor;
            }
        }
        model
    }
}

/// A numeric target, rescaled as the columns of a design are.
pub struct Response<'a> {
    pub values: &'a [f64],
    pub rescaling: Rescaling,
}

impl<'a> Response<'a> {
    pub fn new(values: &'a [f64], design: &Design) -> Self {
        Self { values, rescaling: Rescaling::guess(values.len(), design.intercept, |i| values[i]) }
    }

    pub fn read(&self, design: &Design, start: usize, out: &mut [f64]) {
        let rescaling = self.rescaling;
        out.iter_mut().zip(&self.values[start..]).for_each(|(to, &y)| *to = rescaling.apply(y));
        design.scale_rows(start, out);
    }

    /// Takes a model of the rescaled response back to the target's units.
    pub fn restore(&self, mut model: Linear) -> Linear {
        let Rescaling { shift, factor } = self.rescaling;
        for output in &mut model.outputs {
            output.level = output.level / factor + shift;
            output.slopes.iter_mut().for_each(|slope| *slope /= factor);
        }
        model
    }
}
