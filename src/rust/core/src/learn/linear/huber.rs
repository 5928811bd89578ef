//! Huber regression by iteratively reweighted least squares.
//!
//! From the least-squares fit, each step takes the scale `s = median |r| / 0.6745` of the residuals,
//! gives each row the weight `min(1, k s / |r|)` and refits, until the residuals change by no more
//! than `tolerance` of their norm. These are the steps and defaults of `MASS::rlm()`.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::design::{Block, DesignMatrix, roots};
use super::leave_one_out::{Errors, Solved};
use super::model::{BLOCK_ROWS, Linear};
use super::rescaling::{Response, numeric_target};
use crate::data::features::{FeatureKind, Features};
use crate::data::target::{Predictions, Task};
use crate::learn::{Detail, HeldOut, Learner, Model, Output, TrainingSet, Validated, WithWarnings};
use crate::numeric::cholesky::Cholesky;
use crate::numeric::matrix::{add_cross_product, matrix, matrix_mut, quadratic_form};
use crate::numeric::median::median_by;
use crate::numeric::simd::vectorised;
use crate::numeric::vector::{add_multiple, dot};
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
pub struct Reweighted {
    pub coefficients: Vec<f64>,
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
    /// Leaves the final residuals, and the weights that led to them, in the two buffers.
    pub(super) fn reweight(
        &self,
        basis: &Basis,
        response: &Response,
        weighting: Weighting,
        residuals: &mut [f64],
        weights: &mut [f64],
        context: &Context,
    ) -> Result<Reweighted> {
        let coefficients = basis.least_squares(context)?;
        let noise = rounding_noise(basis, response, &coefficients);
        let mut fit = Reweighted { coefficients, scale: 0.0, iterations: 0, converged: false };
        write_residuals(&basis.design, response, &fit.coefficients, residuals, context)?;
        while !fit.converged && fit.iterations < self.max_iterations {
            let roots = basis.design.row_scale.filter(|_| weighting == Weighting::Cases);
            let plain =
                roots.map(|roots| Vec::from_iter(residuals.iter().zip(roots).map(|(r, w)| r / w)));
            fit.scale = match plain.as_ref().zip(roots) {
                None => median_by(residuals, f64::abs),
                Some((plain, roots)) => {
                    let sizes = plain.iter().zip(roots).map(|(r, root)| (r.abs(), root * root));
                    weighted_median(&mut sizes.collect::<Vec<_>>())
                }
            } / NORMAL_MAD;
            if fit.scale <= noise {
                (fit.scale, fit.converged) = (0.0, true);
                break;
            }
            let squares =
                write_weights(plain.as_deref().unwrap_or(residuals), self.k * fit.scale, weights);
            let step = weighted_step(basis, residuals, weights, context)?;
            add_multiple(&mut fit.coefficients, 1.0, &step);
            write_residuals(&basis.design, response, &fit.coefficients, residuals, context)?;
            let change = quadratic_form(&basis.moments.gram, &step) / squares;
            fit.converged = change <= self.tolerance.powi(2);
            fit.iterations += 1;
        }
        if fit.iterations == 0 {
            weights.fill(1.0);
        }
        Ok(fit)
    }

    /// `weights` are those that [`Self::reweight`] left.
    pub(super) fn leave_one_out(
        &self,
        (basis, response): (&Basis, &Response),
        (fit, weights): (&Reweighted, &[f64]),
        weighting: Weighting,
        positions: &[u32],
        context: &Context,
    ) -> Result<Errors> {
        let inside =
            weights.iter().filter(|&&w| w >= 1.0).count().max(1) as f64 / weights.len() as f64;
        let roots = basis.design.row_scale.filter(|_| weighting == Weighting::InverseVariance);
        let influence = |row: usize, residual: f64| {
            let threshold = self.k * fit.scale / weight_at(roots, row).max(f64::MIN_POSITIVE);
            residual.max(-threshold).min(threshold) / inside
        };
        let (design, factor, coefficients) = (&basis.design, &basis.factor, &fit.coefficients);
        Solved { design, response, factor, coefficients }
            .leave_one_out(positions, influence, context)
    }
}

impl Reweighted {
    pub fn warning(&self) -> Option<Warning> {
        let message = format!(
            "Huber regression had not converged after {} steps; the last one is used.",
            self.iterations
        );
        (!self.converged).then(|| Warning::new("not_converged", message))
    }
}

/// Residuals of this size come from rounding, so the fit is exact and none of them is an outlier.
fn rounding_noise(basis: &Basis, response: &Response, coefficients: &[f64]) -> f64 {
    let (gram, n_rows) = (&basis.moments.gram, basis.design.n_rows() as f64);
    let size = |j: usize| (gram[(j, j)] / n_rows).sqrt();
    let terms: f64 = coefficients.iter().enumerate().map(|(j, b)| b.abs() * size(j)).sum();
    let shift = response.rescaling.shift * response.rescaling.factor;
    f64::EPSILON * (256.0 * terms + if shift == 0.0 { 0.0 } else { shift.abs() * size(0) })
}

pub fn write_residuals(
    design: &DesignMatrix,
    response: &Response,
    coefficients: &[f64],
    residuals: &mut [f64],
    context: &Context,
) -> Result<()> {
    let blocks = residuals.par_chunks_mut(design.block_rows()).with_min_len(2).enumerate();
    blocks.try_for_each_init(Block::default, |block, (index, out)| {
        design.read(index * design.block_rows(), block);
        design.read_response(response, block.start, out);
        for (column, coefficient) in block.values.chunks(out.len()).zip(coefficients) {
            add_multiple(out, -coefficient, column);
        }
        context.check()
    })
}

/// Returns the sum of squared residuals.
fn write_weights(residuals: &[f64], threshold: f64, weights: &mut [f64]) -> f64 {
    const CHUNK: usize = 1 << 14;
    let chunks = weights.par_chunks_mut(CHUNK).zip(residuals.par_chunks(CHUNK));
    let squares = chunks.map(|(weights, residuals)| {
        vectorised(
            #[inline(always)]
            || {
                let pairs = weights.iter_mut().zip(residuals);
                pairs
                    .for_each(|(weight, residual)| *weight = (threshold / residual.abs()).min(1.0));
                dot(residuals, residuals)
            },
        )
    });
    squares.collect::<Vec<f64>>().iter().sum()
}

/// `(X'WX)⁻¹ X'Wr`. Most weights are one, so `X'WX` is `X'X` less a sum over the other rows,
/// unless that difference cancels too many digits.
fn weighted_step(
    basis: &Basis,
    residuals: &[f64],
    weights: &[f64],
    context: &Context,
) -> Result<Vec<f64>> {
    let (design, gram, width) = (&basis.design, &basis.moments.gram, basis.design.width());
    let mut step = design.sum_blocks(width * (width + 1), context, |block, sums| {
        let (cross, removed) = sums.split_at_mut(width);
        let (residuals, weights) = (&residuals[block.rows()], &weights[block.rows()]);
        let mut psi = [0.0; BLOCK_ROWS];
        psi.iter_mut().zip(residuals).zip(weights).for_each(|((psi, r), w)| *psi = r * w);
        block.add_products(&psi[..block.n_rows], cross);
        add_removed_weight(block, weights, removed);
    })?;
    let remaining = gram - matrix(&step[width..], width);
    step = step[..width].to_vec();
    let factor = match Cholesky::accurate(remaining.as_ref(), gram, context)? {
        Some(factor) => factor,
        None => Cholesky::damped(design.weighted_gram(weights, context)?.as_ref(), context)?,
    };
    factor.solve(&mut step, context)?;
    Ok(step)
}

/// Adds `Σ (1 - w) x x'` over the block's downweighted rows.
fn add_removed_weight(block: &mut Block, weights: &[f64], sum: &mut [f64]) {
    let (mut rows, mut count) = ([0; BLOCK_ROWS], 0);
    for (row, &weight) in weights.iter().enumerate() {
        rows[count] = row;
        count += usize::from(weight < 1.0);
    }
    if count == 0 {
        return;
    }
    let mut roots = [0.0; BLOCK_ROWS];
    roots.iter_mut().zip(&rows[..count]).for_each(|(to, &row)| *to = (1.0 - weights[row]).sqrt());
    let width = block.values.len() / block.n_rows;
    block.spare.resize(block.values.len(), 0.0);
    let picked = &mut block.spare[..count * width];
    for (to, column) in picked.chunks_mut(count).zip(block.values.chunks(block.n_rows)) {
        to.iter_mut()
            .zip(&rows)
            .zip(&roots)
            .for_each(|((to, &row), root)| *to = column[row] * root);
    }
    add_cross_product(matrix_mut(sum, width), matrix(picked, count), matrix(picked, count));
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Huber {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HuberModel {
    linear: Linear,
    scale: f64,
    share_downweighted: f64,
}

impl Learner for Huber {
    type Model = HuberModel;
    const TASKS: &[Task] = &[Task::Regression];
    const USES_WEIGHTS: bool = true;

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<WithWarnings<HuberModel>> {
        Ok(self.fit_and_predict(set, false, context)?.0)
    }

    fn fit_with_held_out(
        &self,
        set: &TrainingSet,
        context: &Context,
    ) -> Result<Validated<HuberModel>> {
        self.fit_and_predict(set, set.rows_are_exchangeable(), context)
    }
}

impl Huber {
    fn fit_and_predict(
        &self,
        set: &TrainingSet,
        with_held_out: bool,
        context: &Context,
    ) -> Result<Validated<HuberModel>> {
        let roots = roots(set.weights());
        let design =
            DesignMatrix { row_scale: roots.as_deref(), ..DesignMatrix::new(set.features, true)? };
        let n_rows = design.n_rows();
        let response = Response::new(numeric_target(set, "learner_huber")?, design.intercept);
        let basis = Basis::new(design, Some(&response), context)?;
        let (mut residuals, mut weights) = (vec![0.0; n_rows], vec![0.0; n_rows]);
        let (settings, cases) = (HuberSettings::default(), Weighting::Cases);
        let fit =
            settings.reweight(&basis, &response, cases, &mut residuals, &mut weights, context)?;
        let errors = with_held_out.then(|| {
            let positions = set.sample_positions();
            settings.leave_one_out(
                (&basis, &response),
                (&fit, &weights),
                cases,
                &positions,
                context,
            )
        });
        let held_out =
            errors.transpose()?.flatten().map(|it| HeldOut::of_errors(set, response.values, it));
        let value = HuberModel {
            linear: response.restore(basis.model(&fit.coefficients, 1, context)?),
            scale: fit.scale / response.rescaling.factor,
            share_downweighted: weights.iter().filter(|&&w| w < 1.0).count() as f64 / n_rows as f64,
        };
        let warnings = basis.warnings().into_iter().chain(fit.warning()).collect();
        Ok((WithWarnings { value, warnings }, held_out))
    }
}

impl Model for HuberModel {
    fn predict(
        &self,
        output: Output,
        features: &Features,
        context: &Context,
    ) -> Result<Predictions> {
        self.linear.predict(output, features, context)
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        self.linear.validate(kinds, width)
    }

    fn details(&self, names: &[String]) -> Vec<Detail> {
        let mut details = self.linear.details(names);
        details.push(Detail::number("scale", self.scale));
        details.push(Detail::number("share_downweighted", self.share_downweighted));
        details
    }
}
