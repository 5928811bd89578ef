//! The error of a row under the fit that leaves it out, without making that fit.
//!
//! With residual `r` and leverage `h = w x' A⁻¹ x`, it is `r / (1 - h)` for least squares and ridge
//! (Allen's PRESS). For Huber's loss, one Newton step gives `r + ψ(r) h / ((1 - h) mean ψ')`.

use rayon::prelude::*;

use super::design::DesignMatrix;
use super::rescaling::Response;
use crate::Result;
use crate::data::target::Predictions;
use crate::learn::{HeldOut, TrainingSet};
use crate::numeric::cholesky::Cholesky;
use crate::numeric::matrix::matrix_mut;
use crate::numeric::vector::dot;
use crate::numeric::weighted::weight_at;

/// A row with a higher leverage is fitted exactly, so its residual says nothing.
const HIGHEST_LEVERAGE: f64 = 1.0 - 1e-7;
/// The share of such rows that may be passed over.
const MOST_EXACT_SHARE: f64 = 0.005;
const ROWS_PER_TASK: usize = 128;

/// Positions of rows, and their predictions. `None` if too many rows are fitted exactly.
pub type LeftOut = Option<(Vec<u32>, Predictions)>;

/// What `predict` gives for a sample of the set's rows, if the set wants that.
pub fn held_out(
    set: &TrainingSet,
    predict: impl Fn(&[u32]) -> Result<LeftOut>,
) -> Result<Option<HeldOut>> {
    let found = if set.wants_held_out() { predict(&set.sample_positions())? } else { None };
    Ok(found.map(|(positions, predicted)| HeldOut::at(set, &positions, predicted)))
}

impl DesignMatrix<'_> {
    /// For the fit with these `coefficients`. `factor` is that of the Gram matrix `A`, with any
    /// penalty, and `influence` gives `ψ(r) / mean ψ'` for a row and its residual.
    pub fn leave_one_out(
        &self,
        factor: &Cholesky,
        coefficients: &[f64],
        positions: &[u32],
        influence: impl Fn(usize, f64) -> f64 + Sync,
    ) -> Result<LeftOut> {
        let width = self.width();
        let Response { values, rescaling } = self.response;
        let roots = self.row_scale.as_deref();
        let of_chunk = |positions: &[u32]| {
            self.context.check()?;
            let rows = self.unweighted_rows(positions);
            let mut solved = rows.clone();
            factor.lower().solve_lower_triangular_in_place(matrix_mut(&mut solved, width));
            let each = positions.iter().zip(rows.chunks(width)).zip(solved.chunks(width));
            let predicted = each.filter_map(|((&position, x), solved)| {
                let row = position as usize;
                let residual = rescaling.apply(values[row]) - dot(x, coefficients);
                let leverage = dot(solved, solved) * weight_at(roots, row).powi(2);
                let error = residual + influence(row, residual) * leverage / (1.0 - leverage);
                let predicted = values[row] - error / rescaling.factor;
                (leverage < HIGHEST_LEVERAGE).then_some((position, predicted))
            });
            Ok(predicted.collect::<Vec<_>>())
        };
        let chunks: Vec<_> =
            positions.par_chunks(ROWS_PER_TASK).map(of_chunk).collect::<Result<_>>()?;
        let (kept, predicted): (Vec<u32>, Vec<f64>) = chunks.into_iter().flatten().unzip();
        let is_enough = kept.len() as f64 >= (1.0 - MOST_EXACT_SHARE) * positions.len() as f64;
        Ok(is_enough.then(|| (kept, Predictions::numeric(predicted))))
    }
}
