//! Huber regression by iteratively reweighted least squares.
//!
//! From the least-squares fit, each step takes the scale `s = median |r| / 0.6745` of the residuals,
//! gives each row the weight `min(1, k s / |r|)` and refits, until the residuals change by no more
//! than `tolerance` of their norm. These are the steps and defaults of `MASS::rlm()`.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::design::{Block, DesignMatrix};
use super::leave_one_out::{LeftOut, held_out};
use super::model::{BLOCK_ROWS, Linear};
use crate::data::target::Task;
use crate::learn::{Detail, Fitted, Learner, TrainingSet};
use crate::numeric::cholesky::Cholesky;
use crate::numeric::matrix::{add_cross_product, matrix, matrix_mut, quadratic_form};
use crate::numeric::median::{median_by, quantiles};
use crate::numeric::simd::vectorised;
use crate::numeric::vector::{add_multiple, count_where, dot, rows_where};
use crate::numeric::weighted::{weight_at, weighted_median};
use crate::{Context, Result, Warning};

/// The median absolute value of a standard normal variable, as `rlm()` rounds it.
const NORMAL_MAD: f64 = 0.6745;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct HuberSettings {
    pub k: f64,
    pub max_iterations: u32,
    pub tolerance: f64,
}

impl Default for HuberSettings {
    fn default() -> Self {
        Self { k: 1.345, max_iterations: 20, tolerance: 1e-4 }
    }
}

/// In the units of the rescaled response.
pub struct Reweighted<'a> {
    basis: &'a Basis<'a>,
    weighting: Weighting,
    k: f64,
    pub coefficients: Vec<f64>,
    /// The final residuals, and the robustness weights that led to them.
    pub residuals: Vec<f64>,
    pub weights: Vec<f64>,
    pub scale: f64,
    pub iterations: u32,
    pub converged: bool,
}

/// What the weights of a design mean, as in `rlm()`'s `wt.method`.
#[derive(Clone, Copy, PartialEq)]
pub enum Weighting {
    /// A row with a higher weight is expected to have a smaller residual.
    InverseVariance,
    /// A row stands for so many like it.
    Cases,
}

impl HuberSettings {
    pub(super) fn reweight<'a>(
        &self,
        basis: &'a Basis,
        weighting: Weighting,
    ) -> Result<Reweighted<'a>> {
        let design = &basis.design;
        let k = self.k;
        let mut coefficients = basis.least_squares()?;
        let noise = rounding_noise(basis, &coefficients);
        let (mut residuals, mut weights) = (vec![0.0; design.n_rows()], vec![0.0; design.n_rows()]);
        let mut scale = 0.0;
        let mut iterations = 0;
        let mut converged = false;
        design.write_residuals(&coefficients, &mut residuals)?;
        while !converged && iterations < self.max_iterations {
            let roots = design.row_scale.as_deref().filter(|_| weighting == Weighting::Cases);
            let plain =
                roots.map(|roots| Vec::from_iter(residuals.iter().zip(roots).map(|(r, w)| r / w)));
            scale = match plain.as_ref().zip(roots) {
                None => median_by(&residuals, f64::abs),
                Some((plain, roots)) => {
                    let sizes = plain.iter().zip(roots).map(|(r, root)| (r.abs(), root * root));
                    weighted_median(&mut sizes.collect::<Vec<_>>())
                }
            } / NORMAL_MAD;
            if scale <= noise {
                (scale, converged) = (0.0, true);
                break;
            }
            let squares =
                write_weights(plain.as_deref().unwrap_or(&residuals), k * scale, &mut weights);
            let step = weighted_step(basis, &residuals, &weights)?;
            add_multiple(&mut coefficients, 1.0, &step);
            design.write_residuals(&coefficients, &mut residuals)?;
            let change = quadratic_form(&basis.moments.gram, &step) / squares;
            converged = change <= self.tolerance.powi(2);
            iterations += 1;
        }
        if iterations == 0 {
            weights.fill(1.0);
        }
        Ok(Reweighted {
            basis,
            weighting,
            k,
            coefficients,
            residuals,
            weights,
            scale,
            iterations,
            converged,
        })
    }
}

impl Reweighted<'_> {
    pub fn leave_one_out(&self, positions: &[u32]) -> Result<LeftOut> {
        let Self { basis: Basis { design, factor, .. }, coefficients, weights, .. } = self;
        let inside =
            weights.iter().filter(|&&w| w >= 1.0).count().max(1) as f64 / weights.len() as f64;
        let roots =
            design.row_scale.as_deref().filter(|_| self.weighting == Weighting::InverseVariance);
        let influence = |row: usize, residual: f64| {
            let threshold = self.k * self.scale / weight_at(roots, row).max(f64::MIN_POSITIVE);
            residual.max(-threshold).min(threshold) / inside
        };
        design.leave_one_out(factor, coefficients, positions, influence)
    }

    pub fn warning(&self) -> Option<Warning> {
        let message = format!(
            "Huber regression had not converged after {} steps; the last one is used.",
            self.iterations
        );
        (!self.converged).then(|| Warning::new("not_converged", message))
    }
}

/// Residuals of this size come from rounding, so the fit is exact and none of them is an outlier.
fn rounding_noise(basis: &Basis, coefficients: &[f64]) -> f64 {
    let (gram, n_rows) = (&basis.moments.gram, basis.design.n_rows() as f64);
    let size = |j: usize| (gram[(j, j)] / n_rows).sqrt();
    let terms: f64 = coefficients.iter().enumerate().map(|(j, b)| b.abs() * size(j)).sum();
    let rescaling = basis.design.response.rescaling;
    let shift = rescaling.shift * rescaling.factor;
    f64::EPSILON * (256.0 * terms + if shift == 0.0 { 0.0 } else { shift.abs() * size(0) })
}

/// Returns the sum of squared residuals.
fn write_weights(residuals: &[f64], threshold: f64, weights: &mut [f64]) -> f64 {
    const CHUNK: usize = 1 << 14;
    let chunks = weights.par_chunks_mut(CHUNK).zip(residuals.par_chunks(CHUNK));
    let squares = chunks.map(|(weights, residuals)| {
        vectorised!({
            let pairs = weights.iter_mut().zip(residuals);
            pairs.for_each(|(weight, residual)| *weight = (threshold / residual.abs()).min(1.0));
            dot(residuals, residuals)
        })
    });
    squares.collect::<Vec<f64>>().iter().sum()
}

/// `(X'WX)⁻¹ X'Wr`. Most weights are one, so `X'WX` is `X'X` less a sum over the other rows,
/// unless that difference cancels too many digits.
fn weighted_step(basis: &Basis, residuals: &[f64], weights: &[f64]) -> Result<Vec<f64>> {
    let (design, gram, width) = (&basis.design, &basis.moments.gram, basis.design.width());
    let mut step = design.sum_blocks(width * (width + 1), |block, sums| {
        let (cross, removed) = sums.split_at_mut(width);
        let (residuals, weights) = (&residuals[block.rows()], &weights[block.rows()]);
        let mut psi = [0.0; BLOCK_ROWS];
        psi.iter_mut().zip(residuals).zip(weights).for_each(|((psi, r), w)| *psi = r * w);
        block.add_products(&psi[..block.n_rows], cross);
        add_removed_weight(block, weights, removed);
    })?;
    let remaining = gram - matrix(&step[width..], width);
    step = step[..width].to_vec();
    let context = design.context;
    let factor = match Cholesky::accurate(remaining.as_ref(), gram, context)? {
        Some(factor) => factor,
        None => Cholesky::damped(design.weighted_gram(weights)?.as_ref(), context)?,
    };
    factor.solve(&mut step, context)?;
    Ok(step)
}

/// Adds `Σ (1 - w) x x'` over the block's downweighted rows.
fn add_removed_weight(block: &mut Block, weights: &[f64], sum: &mut [f64]) {
    let rows = rows_where(weights.len(), |row| weights[row] < 1.0);
    let count = rows.len();
    if count == 0 {
        return;
    }
    let roots = Vec::from_iter(rows.iter().map(|&row| (1.0 - weights[row as usize]).sqrt()));
    let width = block.values.len() / block.n_rows;
    block.spare.resize(block.values.len(), 0.0);
    let picked = &mut block.spare[..count * width];
    for (to, column) in picked.chunks_mut(count).zip(block.values.chunks(block.n_rows)) {
        let cells = to.iter_mut().zip(&rows).zip(&roots);
        cells.for_each(|((to, &row), root)| *to = column[row as usize] * root);
    }
    add_cross_product(matrix_mut(sum, width), matrix(picked, count), matrix(picked, count));
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Huber {}

impl Learner for Huber {
    type Model = Linear;
    const TASKS: &[Task] = &[Task::Regression];

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<Linear>> {
        let design = DesignMatrix::new(set.features, true, context)?;
        let basis = Basis::new(design.weighted(set.weights(), Some(set.numbers()?)))?;
        let fit = HuberSettings::default().reweight(&basis, Weighting::Cases)?;
        let share = count_downweighted(&fit.weights) as f64 / fit.weights.len() as f64;
        Ok(Fitted {
            model: basis.model(&fit.coefficients, 1)?,
            warnings: basis.warnings().into_iter().chain(fit.warning()).collect(),
            details: vec![
                Detail::number("scale", fit.scale / basis.design.response.rescaling.factor),
                Detail::number("share_downweighted", share),
            ],
            held_out: held_out(set, |positions| fit.leave_one_out(positions))?,
        })
    }
}

fn count_downweighted(weights: &[f64]) -> usize {
    count_where(weights, |weight| weight < 1.0)
}

/// Of a fit's robustness weights.
#[derive(Serialize)]
pub struct WeightSummary {
    n: u32,
    downweighted: u32,
    share: f64,
    min_weight: f64,
    median_weight: f64,
}

impl WeightSummary {
    pub fn of(weights: &[f64]) -> Self {
        let n = weights.len() as u32;
        let downweighted = count_downweighted(weights) as u32;
        let found = quantiles(weights, &[0.0, 0.5]);
        let share = f64::from(downweighted) / f64::from(n);
        Self { n, downweighted, share, min_weight: found[0], median_weight: found[1] }
    }
}
