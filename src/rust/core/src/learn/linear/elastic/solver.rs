//! The solution at one penalty, from that at a larger one.
//!
//! Proximal Newton steps, one output at a time, each by coordinate descent. Long tables keep
//! `X'WX` until the weights have moved. Wide ones work on the columns that the strong rule
//! (Tibshirani et al., 2012) lets through, and then check the optimality conditions of the rest.

use std::sync::Arc;

use faer::Mat;

use super::descent::{Descent, OnGram, OnRows, Penalty};
use super::dots::rough_dot;
use super::problem::{Outcome, Problem};
use crate::numeric::simd::vectorised;
use crate::numeric::vector::{add_multiple, dot};
use crate::{Context, Result};

const MOST_SWEEPS: usize = 100_000;
const MOST_STEPS: usize = 2000;
const MOST_HALVINGS: usize = 20;
/// Scores are kept within this, so that their exponentials can be added.
const LARGEST_SCORE: f64 = 200.0;
/// Keeps a step finite where the classes are separated.
const LEAST_VARIANCE: f64 = 1e-9;
/// `X'WX` is formed again once the scores have typically moved by this much.
const MOST_DRIFT: f64 = 0.5;
/// Along a path, all columns are checked whenever the penalty has fallen by this factor. In between
/// only those are, whose gradient was at least [`CANDIDATE_SHARE`] of the penalty.
const CHECK_ALL_BELOW: f64 = 0.8;
const CANDIDATE_SHARE: f64 = 0.6;
/// Allows for the rounding of the checks.
const ADMITTED_SHARE: f64 = 0.999;

/// The state of the number, of the log odds, or of one of many classes.
#[derive(Clone)]
struct Output {
    coefficients: Vec<f64>,
    /// The descent direction of each coefficient, when it was last computed.
    gradient: Vec<f64>,
    candidates: Vec<usize>,
    working: Vec<usize>,
    scores: Vec<f64>,
    /// `exp(scores)`, for classes.
    odds: Vec<f64>,
    gram: Option<Arc<Mat<f64>>>,
    /// How far the scores have moved since the curvature was computed.
    drift: f64,
}

#[derive(Clone)]
pub struct Solver<'a> {
    pub problem: &'a Problem,
    context: &'a Context,
    mixture: f64,
    outputs: Vec<Output>,
    /// For classes, the sum of each row's odds.
    totals: Vec<f64>,
    /// The loss with no features, which tolerances are relative to.
    null_loss: f64,
    /// The lasso penalty of the last solution, and of the last check of all columns.
    last_lasso: f64,
    checked_lasso: f64,
}

impl<'a> Solver<'a> {
    /// At the solution for an infinite penalty.
    pub fn new(problem: &'a Problem, mixture: f64, context: &'a Context) -> Self {
        let (n_rows, width) = (problem.n_rows, problem.width());
        let is_numeric = matches!(problem.outcome, Outcome::Numbers { .. });
        let mut null_loss = f64::from(is_numeric);
        let start = |(output, gradient): (usize, &Vec<f64>)| {
            let (mut coefficients, mut odds) = (vec![0.0; width], Vec::new());
            if !is_numeric {
                let share = dot(&problem.observed(output), &problem.weights);
                let rest = if problem.n_outputs() == 1 { 1.0 - share } else { 1.0 };
                null_loss -= share * share.ln() + rest * rest.ln();
                coefficients[0] = (share / rest).ln().clamp(-LARGEST_SCORE, LARGEST_SCORE);
                odds = vec![coefficients[0].exp(); n_rows];
            }
            let needs_rows = !(is_numeric && problem.suits_gram());
            Output {
                scores: vec![coefficients[0]; if needs_rows { n_rows } else { 0 }],
                coefficients,
                gradient: gradient.clone(),
                candidates: (1..width).collect(),
                working: (0..width).collect(),
                odds,
                gram: None,
                drift: 0.0,
            }
        };
        let outputs = problem.null_gradients().iter().enumerate().map(start).collect();
        let (last_lasso, checked_lasso) = (largest_gradient(problem), f64::INFINITY);
        let totals = Vec::new();
        Self { problem, context, mixture, outputs, totals, null_loss, last_lasso, checked_lasso }
    }

    pub fn solution(&self) -> Vec<&[f64]> {
        self.outputs.iter().map(|output| &output.coefficients[..]).collect()
    }

    /// Whether it converged. A solution that `is_final` is checked against every column.
    pub fn solve(&mut self, strength: f64, tolerance: f64, is_final: bool) -> Result<bool> {
        let strength = (strength / self.problem.unit()).min(f64::MAX.sqrt());
        let (lasso, ridge) = (strength * self.mixture, strength * (1.0 - self.mixture));
        let mut descent = Descent {
            penalty: Penalty { lasso, ridge },
            tolerance: tolerance * self.null_loss,
            sweeps_left: MOST_SWEEPS,
            context: self.context,
        };
        if self.problem.suits_gram() {
            return self.converge(&mut descent);
        }
        let strong = (2.0 * lasso - self.last_lasso).max(CANDIDATE_SHARE * lasso);
        for Output { coefficients, gradient, working, .. } in &mut self.outputs {
            let is_strong =
                |&j: &usize| j == 0 || coefficients[j] != 0.0 || gradient[j].abs() > strong;
            *working = (0..coefficients.len()).filter(is_strong).collect();
        }
        self.last_lasso = lasso;
        let check_all = is_final || lasso < CHECK_ALL_BELOW * self.checked_lasso;
        loop {
            let converged = self.converge(&mut descent)?;
            if !converged || !self.admit(lasso, check_all) {
                return Ok(converged);
            }
        }
    }

    /// Adds to the working sets the columns that should not be zero, and says if there were any.
    fn admit(&mut self, lasso: f64, check_all: bool) -> bool {
        let (problem, mut found) = (self.problem, false);
        for at in 0..self.outputs.len() {
            let residuals = Vec::from_iter(self.linearise(at).0.into_iter().map(|r| r as f32));
            let Output { gradient, candidates, working, .. } = &mut self.outputs[at];
            if check_all {
                *candidates = (1..problem.width()).collect();
            }
            vectorised!(for &j in candidates.iter() {
                gradient[j] = rough_dot(problem.column(j), &residuals);
            });
            if check_all {
                candidates.retain(|&j| gradient[j].abs() >= CANDIDATE_SHARE * lasso);
                self.checked_lasso = lasso;
            }
            let violates = |&j: &usize| {
                gradient[j].abs() >= ADMITTED_SHARE * lasso && working.binary_search(&j).is_err()
            };
            let violators = Vec::from_iter(candidates.iter().copied().filter(violates));
            found |= !violators.is_empty();
            working.extend(violators);
            working.sort_unstable();
        }
        found
    }

    fn converge(&mut self, descent: &mut Descent) -> Result<bool> {
        for _ in 0..MOST_STEPS {
            self.add_up_odds();
            let mut remaining = 0.0_f64;
            for at in 0..self.outputs.len() {
                remaining = self.step(at, descent)?.max(remaining);
            }
            if self.outputs.len() > 1 {
                self.shift_classes(descent.penalty);
            }
            if remaining <= descent.tolerance || descent.sweeps_left == 0 {
                return Ok(descent.sweeps_left > 0);
            }
        }
        Ok(false)
    }

    fn add_up_odds(&mut self) {
        if let Outcome::Classes { .. } = self.problem.outcome {
            self.totals = vec![f64::from(self.outputs.len() == 1); self.problem.n_rows];
            self.outputs
                .iter()
                .for_each(|output| add_multiple(&mut self.totals, 1.0, &output.odds));
        }
    }

    /// The weighted residuals and the weights of the quadratic that approximates the loss.
    fn linearise(&self, at: usize) -> (Vec<f64>, Vec<f64>) {
        let (Output { scores, odds, .. }, weights) = (&self.outputs[at], &self.problem.weights);
        let (mut residuals, mut curvatures) =
            (self.problem.observed(at).into_owned(), weights.clone());
        if odds.is_empty() {
            let rows = residuals.iter_mut().zip(scores).zip(weights);
            rows.for_each(|((y, score), weight)| *y = weight * (*y - score));
        } else {
            let probabilities = odds.iter().zip(&self.totals).map(|(odds, total)| odds / total);
            for ((y, weight), p) in residuals.iter_mut().zip(&mut curvatures).zip(probabilities) {
                *y = *weight * (*y - p);
                *weight *= (p * (1.0 - p)).max(LEAST_VARIANCE);
            }
        }
        (residuals, curvatures)
    }

    /// One step for one output. Returns an estimate of what another could still gain.
    fn step(&mut self, at: usize, descent: &mut Descent) -> Result<f64> {
        let problem = self.problem;
        if self.outputs[at].scores.is_empty() {
            // Squared error is its own quadratic, so one pass over the rows serves the whole path.
            self.outputs[at].descend_on_gram(problem, &problem.weights, descent)?;
            return Ok(0.0);
        }
        let (residuals, weights) = self.linearise(at);
        let output = &mut self.outputs[at];
        let before = Vec::from_iter(output.working.iter().map(|&j| (j, output.coefficients[j])));
        if problem.suits_gram() {
            output.gradient = problem.products(&residuals);
            output.descend_on_gram(problem, &weights, descent)?;
        } else {
            let loss = OnRows::new(problem, &weights, residuals, &output.working);
            descent.minimise(loss, &output.working, &mut output.coefficients)?;
            output.drift = 0.0;
        }
        let moves =
            problem.scores(before.iter().map(|&(j, old)| (j, output.coefficients[j] - old)));
        if output.odds.is_empty() {
            add_multiple(&mut output.scores, 1.0, &moves);
            return Ok(0.0);
        }
        let gain: f64 = moves.iter().zip(&weights).map(|(m, weight)| weight * m * m).sum();
        let was_fresh = output.drift == 0.0;
        output.drift += (gain / weights.iter().sum::<f64>()).sqrt();
        match self.backtrack(at, &before, &moves, descent.penalty) {
            // With one output, the error of a Newton step is about that of its curvature.
            Some(0) if self.outputs.len() == 1 => {
                Ok(gain * self.outputs[at].drift.min(1.0).powi(2))
            }
            Some(0) => Ok(gain),
            None if was_fresh => Ok(0.0),
            _ => {
                self.outputs[at].drift = f64::INFINITY;
                Ok(gain)
            }
        }
    }

    /// Takes the step, halved until the objective does not rise, and returns the halvings.
    /// `before` has the working coefficients as they were.
    fn backtrack(
        &mut self,
        at: usize,
        before: &[(usize, f64)],
        moves: &[f64],
        penalty: Penalty,
    ) -> Option<usize> {
        let (observed, weights) = (self.problem.observed(at), &self.problem.weights);
        let (output, slack) = (&mut self.outputs[at], 1e-13 * self.null_loss);
        let (mut odds, mut totals) = (output.odds.clone(), self.totals.clone());
        for halvings in 0..MOST_HALVINGS {
            let share = 0.5_f64.powi(halvings as i32);
            let dearer = |&(j, old): &(usize, f64)| {
                penalty.of(j, output.coefficients[j]) - penalty.of(j, old)
            };
            let mut rise: f64 = before.iter().map(dearer).sum();
            for row in 0..odds.len() {
                let score = output.scores[row] + share * moves[row];
                odds[row] = score.clamp(-LARGEST_SCORE, LARGEST_SCORE).exp();
                let others = self.totals[row] - output.odds[row];
                totals[row] = odds[row] + others.max(f64::EPSILON * self.totals[row]);
                let log_ratio = (totals[row] / self.totals[row]).ln();
                rise += weights[row] * (log_ratio - observed[row] * share * moves[row]);
            }
            if rise <= slack {
                add_multiple(&mut output.scores, share, moves);
                (output.odds, self.totals) = (odds, totals);
                return Some(halvings);
            }
            before.iter().for_each(|&(j, old)| {
                output.coefficients[j] = output.coefficients[j].midpoint(old)
            });
        }
        before.iter().for_each(|&(j, old)| output.coefficients[j] = old);
        None
    }

    /// The scores are left as they are, since only their differences count.
    fn shift_classes(&mut self, penalty: Penalty) {
        let mut across = Vec::new();
        for j in 1..self.problem.width() {
            across.clear();
            across.extend(self.outputs.iter().map(|output| output.coefficients[j]));
            if across.iter().all(|&b| b == 0.0) {
                continue;
            }
            let shift = penalty.best_shift(&mut across);
            for output in self.outputs.iter_mut().filter(|_| shift != 0.0) {
                output.coefficients[j] -= shift;
                if let Err(place) = output.working.binary_search(&j) {
                    output.working.insert(place, j);
                }
            }
        }
    }
}

impl Output {
    fn descend_on_gram(
        &mut self,
        problem: &Problem,
        weights: &[f64],
        descent: &mut Descent,
    ) -> Result<()> {
        if self.drift > MOST_DRIFT {
            (self.gram, self.drift) = (None, 0.0);
        }
        let gram = match &self.gram {
            Some(gram) => gram,
            None => self.gram.insert(problem.gram(weights, descent.context)?.into()),
        };
        let loss = OnGram { gram, gradient: &mut self.gradient };
        descent.minimise(loss, &self.working, &mut self.coefficients)
    }
}

/// The least lasso penalty, on the problem's scale, that keeps every feature out.
pub fn largest_gradient(problem: &Problem) -> f64 {
    let gradients = problem.null_gradients().iter().flat_map(|gradient| &gradient[1..]);
    gradients.fold(0.0, |largest, gradient| gradient.abs().max(largest))
}
