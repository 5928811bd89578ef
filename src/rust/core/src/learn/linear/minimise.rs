//! Minimisers of the logistic [`Objective`].

use std::collections::VecDeque;

use faer::Mat;

use super::algebra::{Cholesky, add_multiple, dot, quadratic_form};
use super::design::Design;
use super::likelihood::{Evaluation, Objective};
use crate::{Context, Result, Warning};

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Converged,
    /// The loss has stopped falling, but the scores keep growing.
    Separated,
    Unfinished,
}

impl Ending {
    pub fn warning(self) -> Option<Warning> {
        match self {
            Self::Converged => None,
            Self::Separated => Some(Warning::new(
                "separation",
                "The predictors separate the classes perfectly on some or all rows, so some \
                 logistic coefficients are arbitrarily large and some probabilities are 0 or 1. \
                 Look for a leak or a rare level, or give `learner_logistic()` a `penalty`.",
            )),
            Self::Unfinished => Some(Warning::new(
                "not_converged",
                "Logistic regression did not converge. Give `learner_logistic()` a larger `penalty`.",
            )),
        }
    }
}

/// Newton's method. `gram` is `X'X`, by which a step's effect on the scores is measured.
pub fn newton(
    objective: &Objective,
    gram: &Mat<f64>,
    context: &Context,
) -> Result<(Vec<f64>, Ending)> {
    const THINNING: usize = 12;
    let (design, mut start) = (objective.design, objective.start());
    // With rows to spare, the early steps need only a sample of them.
    if design.n_rows() >= THINNING * (4 * design.block_rows()).max(50 * start.len()) {
        let sample = Objective {
            design: &Design { thinning: THINNING, ..design.clone() },
            classes: objective.classes,
            ridge: objective.ridge.iter().map(|ridge| ridge / THINNING as f64).collect(),
        };
        let close_enough = 1e-3 * design.n_rows() as f64;
        let (rough, ending) = newton_from(start.clone(), &sample, gram, close_enough, 7, context)?;
        if ending == Ending::Converged {
            start = rough;
            // The sample's curvature serves for a first step on all rows, unless it misses a column.
            let mut step = objective.evaluate(&start, false, context)?.gradient;
            let hessian = sample.evaluate(&start, true, context)?.hessian;
            if let Some(factor) = hessian.and_then(|hessian| Cholesky::new(hessian.as_ref())) {
                factor.solve(&mut step);
                if largest(&step) < 0.5 * THINNING as f64 {
                    add_multiple(&mut start, -1.0 / THINNING as f64, &step);
                }
            }
        }
    }
    // The error left after a step is about the square of that step.
    let small_movement = (1e-9 * design.n_rows() as f64).min(0.01);
    newton_from(start, objective, gram, small_movement, 100, context)
}

/// Ends with the step whose squared changes of the scores sum to less than `small_movement`.
fn newton_from(
    mut coefficients: Vec<f64>,
    objective: &Objective,
    gram: &Mat<f64>,
    small_movement: f64,
    max_steps: usize,
    context: &Context,
) -> Result<(Vec<f64>, Ending)> {
    let mut current = objective.evaluate(&coefficients, true, context)?;
    let mut curvature: Option<Cholesky> = None;
    let mut drift = 0.0;
    for _ in 0..max_steps {
        let mut step = current.gradient.clone();
        if let Some(hessian) = current.hessian.take() {
            (curvature, drift) = (Some(Cholesky::damped(hessian.as_ref())?), 0.0);
        }
        curvature.iter().for_each(|factor| factor.solve(&mut step));
        let movement = quadratic_form(gram, &step);
        if movement < small_movement || dot(&step, &current.gradient) < 1e-9 {
            let separated = movement > small_movement.max(0.1) && objective.ridge.is_empty();
            if separated {
                return Ok((coefficients, Ending::Separated));
            }
            add_multiple(&mut coefficients, -1.0, &step);
            return Ok((coefficients, Ending::Converged));
        }
        // The Hessian costs most of a pass, and hardly changes while neither any coefficient nor
        // the typical score has moved by much since it was formed.
        let n_rows = objective.design.n_rows();
        drift += largest(&step).max((movement / n_rows as f64).sqrt());
        let renew = n_rows < 20_000 || drift > 0.01;
        match descend(objective, &mut coefficients, &mut step, &current, renew, context)? {
            Some(next) => current = next,
            None => break,
        }
    }
    Ok((coefficients, Ending::Unfinished))
}

fn largest(step: &[f64]) -> f64 {
    step.iter().fold(0.0, |largest, change| change.abs().max(largest))
}

/// Limited-memory BFGS, for when the Hessian is too large to form. It starts from the Hessian of
/// equally likely classes, `(I - 11'/K) ⊗ A`, where `curvature` is the factor of `A`.
pub fn quasi_newton(
    objective: &Objective,
    curvature: &Cholesky,
    context: &Context,
) -> Result<(Vec<f64>, Ending)> {
    const MEMORY: usize = 20;
    let width = objective.design.width();
    let precondition = |vector: &mut [f64]| {
        let mut total = vec![0.0; width];
        vector.chunks(width).for_each(|column| add_multiple(&mut total, 1.0, column));
        vector.chunks_mut(width).for_each(|column| add_multiple(column, 1.0, &total));
        curvature.solve(vector);
    };
    let mut history: VecDeque<Secant> = VecDeque::new();
    let mut stretch = 1.0;
    let mut coefficients = objective.start();
    let mut current = objective.evaluate(&coefficients, false, context)?;
    for _ in 0..2000 {
        let mut step = current.gradient.clone();
        let mut amounts = Vec::new();
        for past in history.iter().rev() {
            let amount = dot(&past.step, &step) / past.product;
            add_multiple(&mut step, -amount, &past.change);
            amounts.push(amount);
        }
        precondition(&mut step);
        step.iter_mut().for_each(|value| *value *= stretch);
        for (past, amount) in history.iter().zip(amounts.iter().rev()) {
            let correction = amount - dot(&past.change, &step) / past.product;
            add_multiple(&mut step, correction, &past.step);
        }
        if dot(&step, &current.gradient) < 1e-13 * (1.0 + current.loss) {
            return Ok((coefficients, Ending::Converged));
        }
        let Some(next) =
            descend(objective, &mut coefficients, &mut step, &current, false, context)?
        else {
            break;
        };
        let mut change = std::mem::replace(&mut current, next).gradient;
        add_multiple(&mut change, -1.0, &current.gradient);
        let product = dot(&step, &change);
        if product > 0.0 {
            let mut expected = change.clone();
            precondition(&mut expected);
            stretch = product / dot(&change, &expected);
            history.push_back(Secant { step, change, product });
            history.drain(..history.len().saturating_sub(MEMORY));
        }
    }
    Ok((coefficients, Ending::Unfinished))
}

/// A step, the change of gradient along it, and their product.
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    product: f64,
}

/// Subtracts `step`, shortened until the loss falls, from the coefficients.
fn descend(
    objective: &Objective,
    coefficients: &mut Vec<f64>,
    step: &mut [f64],
    current: &Evaluation,
    with_hessian: bool,
    context: &Context,
) -> Result<Option<Evaluation>> {
    let rounding = 1e-13 * (current.loss + objective.design.n_rows() as f64);
    for _ in 0..40 {
        let mut trial = coefficients.clone();
        add_multiple(&mut trial, -1.0, step);
        let next = objective.evaluate(&trial, with_hessian, context)?;
        if next.loss <= current.loss - 1e-4 * dot(step, &current.gradient) + rounding {
            *coefficients = trial;
            return Ok(Some(next));
        }
        step.iter_mut().for_each(|value| *value *= 0.4);
    }
    Ok(None)
}
