//! The path of penalties, and the choice among them by inner folds.

use super::problem::Problem;
use super::solver::{Solver, largest_gradient};
use crate::learn::linear::Linear;
use crate::learn::{Detail, Fitted, TrainingSet};
use crate::{Context, Result, Warning};

/// The number of penalties, and the least as a share of the lasso's largest. A wide table's
/// solution changes quickly along the path, and soon fits every row.
const WIDE_PATH: (usize, f64) = (100, 1e-2);
const LONG_PATH: (usize, f64) = (32, 1e-4);
/// Ridge has no penalty that keeps every feature out, so its path starts as for this mixture.
const LEAST_MIXTURE: f64 = 1e-3;
/// The tolerance of a solution that is only compared with its neighbours, or is a warm start.
const ROUGH: f64 = 1e-5;
/// On the way to a given penalty, a solver stops at one in this many of the path.
const STRIDE_ON_ROWS: usize = 2;
const STRIDE_ON_GRAM: usize = 8;

const DEFAULT_FOLDS: usize = 5;
/// By default, no further fold is used once this many rows have been held out.
const ENOUGH_HELD_OUT: usize = 1500;
/// A fold is sampled down to this many rows for each coefficient, within these limits.
const ROWS_PER_COEFFICIENT: usize = 500;
const SAMPLE_LIMITS: (usize, usize) = (30_000, 200_000);
/// A fold leaves the path once its loss exceeds its best by this many times `1 / sqrt(rows)`.
const HOPELESS: f64 = 4.0;

/// Descending, and evenly spaced on a log scale.
fn penalties(problem: &Problem, mixture: f64) -> Vec<f64> {
    let (count, least) = if problem.n_rows < problem.width() { WIDE_PATH } else { LONG_PATH };
    let mixture = mixture.max(LEAST_MIXTURE);
    let first = largest_gradient(problem) * problem.unit() / mixture;
    (0..count).map(|at| first * (least * mixture).powf(at as f64 / (count - 1) as f64)).collect()
}

/// Solves at descending penalties, each from the last stop of the path above it.
pub struct Path<'a> {
    solver: Solver<'a>,
    /// Those still ahead, ascending.
    stops: Vec<f64>,
}

impl<'a> Path<'a> {
    pub fn new(problem: &'a Problem, mixture: f64, context: &'a Context) -> Self {
        let stride = if problem.suits_gram() { STRIDE_ON_GRAM } else { STRIDE_ON_ROWS };
        let stops = penalties(problem, mixture).into_iter().step_by(stride).rev().collect();
        Self { solver: Solver::new(problem, mixture, context), stops }
    }

    pub fn solve(&mut self, penalty: f64, tolerance: f64) -> Result<Fitted<Linear>> {
        while let Some(&stop) = self.stops.last().filter(|&&stop| stop > penalty) {
            self.solver.solve(stop, ROUGH, false)?;
            self.stops.pop();
        }
        let mut solver = self.solver.clone();
        let advice = "The elastic net did not converge. Give it a larger `penalty`.";
        let warning = (!solver.solve(penalty, tolerance, true)?).then_some(advice);
        let warnings = Vec::from_iter(warning.map(|text| Warning::new("not_converged", text)));
        let model = solver.problem.model(&solver.solution());
        let is_kept = |&at: &usize| model.outputs.iter().any(|output| output.slopes[at] != 0.0);
        let n_kept = (0..model.centres.len()).filter(is_kept).count() as f64;
        let details =
            vec![Detail::number("penalty", penalty), Detail::number("features_kept", n_kept)];
        Ok(Fitted { model, warnings, details, held_out: None })
    }
}

/// The penalty with the least held-out loss. Each fold fits the pipeline's steps afresh.
pub fn cross_validated_penalty(
    mixture: f64,
    folds: Option<usize>,
    problem: &Problem,
    set: &TrainingSet,
    context: &Context,
) -> Result<f64> {
    let penalties = penalties(problem, mixture);
    if penalties[0] == 0.0 {
        return Ok(0.0);
    }
    let n_coefficients = problem.width() * problem.n_outputs();
    let most_rows = (ROWS_PER_COEFFICIENT * n_coefficients).clamp(SAMPLE_LIMITS.0, SAMPLE_LIMITS.1);
    let (k, enough) = folds.map_or((DEFAULT_FOLDS, ENOUGH_HELD_OUT), |k| (k, usize::MAX));
    let folds = set.with_folds(k, enough, context, |inner, validation| {
        let training = Problem::new(inner, most_rows, context)?;
        let held_out = training.held_out(validation, SAMPLE_LIMITS.0, context)?;
        let solver = Solver::new(&training, mixture, context);
        let sampled_share = training.n_rows as f64 / inner.features.n_rows() as f64;
        Ok((held_out_losses(solver, &held_out, &penalties)?, sampled_share))
    })?;
    let total = |at: usize| folds.iter().map(|(losses, _)| losses[at]).sum::<f64>();
    let best = (0..penalties.len()).min_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(0);
    // The best penalty falls with the root of the number of rows.
    let sampled_share = folds.iter().map(|(_, share)| share).sum::<f64>() / folds.len() as f64;
    Ok(penalties[best] * sampled_share.sqrt())
}

/// Summed over the rows.
fn held_out_losses(mut solver: Solver, held_out: &Problem, penalties: &[f64]) -> Result<Vec<f64>> {
    let n_rows = held_out.n_rows as f64;
    let (mut losses, mut best) = (Vec::new(), f64::INFINITY);
    for &penalty in penalties {
        solver.solve(penalty, ROUGH, false)?;
        let loss = n_rows * held_out.loss(&solver.solution());
        losses.push(loss);
        best = best.min(loss);
        if loss > best * (1.0 + HOPELESS / n_rows.sqrt()) {
            break;
        }
    }
    losses.resize(penalties.len(), losses[losses.len() - 1]);
    Ok(losses)
}
