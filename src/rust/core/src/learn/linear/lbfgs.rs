//! Limited-memory BFGS (Liu and Nocedal, 1989), for when a Hessian would cost as much as many steps.

use std::collections::VecDeque;

use faer::Mat;

use super::likelihood::{Convergence, Objective};
use crate::Result;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::vector::{add_multiple, dot};

const MEMORY: usize = 20;

/// A step, the change of gradient along it, and their product.
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    product: f64,
}

/// `gram` is `X'X`. Stops once a step promises less than the share `tolerance` of the loss.
pub fn lbfgs(
    objective: &Objective,
    gram: &Mat<f64>,
    tolerance: f64,
    max_steps: usize,
) -> Result<(Vec<f64>, Convergence)> {
    let mut coefficients = objective.start();
    let context = objective.design.context;
    let bytes = (2 * MEMORY + 10) * coefficients.len() * size_of::<f64>();
    context.afford(bytes, "Logistic regression")?;
    // The preconditioner is the Hessian of equally likely classes, `(I - 11'/K) ⊗ A`.
    let mut even = gram * (0.5 / objective.classes.present.len() as f64);
    objective.ridge.iter().enumerate().for_each(|(j, ridge)| even[(j, j)] += ridge);
    let even = Cholesky::damped(even.as_ref(), context)?;
    let precondition = |vector: &mut [f64]| {
        let mut total = vec![0.0; even.side];
        vector.chunks(even.side).for_each(|column| add_multiple(&mut total, 1.0, column));
        vector.chunks_mut(even.side).for_each(|column| add_multiple(column, 1.0, &total));
        even.solve(vector, context)
    };

    let (mut history, mut scaling) = (VecDeque::<Secant>::new(), 1.0);
    let mut current = objective.evaluate(&coefficients, false)?;
    for _ in 0..max_steps {
        let mut step = current.gradient.clone();
        let mut amounts = Vec::new();
        for past in history.iter().rev() {
            let amount = dot(&past.step, &step) / past.product;
            add_multiple(&mut step, -amount, &past.change);
            amounts.push(amount);
        }
        precondition(&mut step)?;
        step.iter_mut().for_each(|value| *value *= scaling);
        for (past, amount) in history.iter().zip(amounts.iter().rev()) {
            let correction = amount - dot(&past.change, &step) / past.product;
            add_multiple(&mut step, correction, &past.step);
        }
        if dot(&step, &current.gradient) < tolerance * (1.0 + current.loss) {
            return Ok((coefficients, Convergence::Converged));
        }
        let Some(next) = objective.descend(&mut coefficients, &mut step, &current, false)? else {
            break;
        };
        let mut change = std::mem::replace(&mut current, next).gradient;
        add_multiple(&mut change, -1.0, &current.gradient);
        let product = dot(&step, &change);
        if product > 0.0 {
            let mut expected = change.clone();
            precondition(&mut expected)?;
            scaling = product / dot(&change, &expected);
            history.push_back(Secant { step, change, product });
            history.drain(..history.len().saturating_sub(MEMORY));
        }
    }
    Ok((coefficients, Convergence::Unfinished))
}
