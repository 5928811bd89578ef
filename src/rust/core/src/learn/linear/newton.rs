//! Newton's method, which converges in few steps and can tell when classes are separated.

use faer::Mat;

use super::likelihood::{Convergence, Objective};
use crate::Result;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::matrix::quadratic_form;
use crate::numeric::vector::{add_multiple, dot, largest};

/// With fewer rows than this, no pass over them is worth saving.
pub const MANY_ROWS: usize = 20_000;

pub struct Newton<'a> {
    pub objective: &'a Objective<'a>,
    /// `X'X`, by which a step's effect on the scores is measured.
    pub gram: &'a Mat<f64>,
}

impl Newton<'_> {
    pub fn minimise(&self, coefficients: &mut Vec<f64>) -> Result<Convergence> {
        // The error left after a step is about the square of that step.
        let small_movement = (1e-9 * self.objective.design.n_rows() as f64).min(0.01);
        Ok(self.iterate(coefficients, small_movement, 100)?.0)
    }

    /// Takes the early steps on a sample of the rows, if there are rows to spare.
    pub fn warm_start(&self) -> Result<Vec<f64>> {
        let objective = self.objective;
        let mut rough = objective.start();
        let Some(design) = objective.design.sample(50 * rough.len()) else { return Ok(rough) };
        let close_enough = 1e-3 * design.n_rows() as f64;
        let ridge = objective.ridge.iter().map(|ridge| ridge * design.share_visited()).collect();
        let sampled = Objective { design: &design, classes: objective.classes, ridge };
        let on_sample = Newton { objective: &sampled, ..*self };
        let (Convergence::Converged, Some(curvature)) =
            on_sample.iterate(&mut rough, close_enough, 7)?
        else {
            return Ok(objective.start());
        };
        // The sample's curvature serves for a first step on all rows, unless it misses a column.
        let mut step = objective.evaluate(&rough, false)?.gradient;
        curvature.solve(&mut step, design.context)?;
        if largest(&step) * design.share_visited() < 0.5 {
            add_multiple(&mut rough, -design.share_visited(), &step);
        }
        Ok(rough)
    }

    /// Ends with the step whose squared changes of the scores sum to less than `small_movement`.
    /// Also gives the factor of the last Hessian.
    fn iterate(
        &self,
        coefficients: &mut Vec<f64>,
        small_movement: f64,
        max_steps: usize,
    ) -> Result<(Convergence, Option<Cholesky>)> {
        let &Self { objective, gram } = self;
        let context = self.objective.design.context;
        let mut current = objective.evaluate(coefficients, true)?;
        let (mut curvature, mut drift) = (None, 0.0);
        for _ in 0..max_steps {
            let mut step = current.gradient.clone();
            if let Some(hessian) = current.hessian.take() {
                (curvature, drift) = (Some(Cholesky::damped(hessian.as_ref(), context)?), 0.0);
            }
            curvature.iter().try_for_each(|factor| factor.solve(&mut step, context))?;
            let movement = quadratic_form(gram, &step);
            if movement < small_movement || dot(&step, &current.gradient) < 1e-9 {
                if movement > small_movement.max(0.1) && objective.ridge.is_empty() {
                    return Ok((Convergence::Separated, curvature));
                }
                add_multiple(coefficients, -1.0, &step);
                return Ok((Convergence::Converged, curvature));
            }
            // The Hessian costs most of a pass, and hardly changes while neither any coefficient
            // nor the typical score has moved by much since it was formed.
            let n_rows = objective.design.n_rows();
            drift += largest(&step).max((movement / n_rows as f64).sqrt());
            let renew = n_rows < MANY_ROWS || drift > 0.01;
            match objective.descend(coefficients, &mut step, &current, renew)? {
                Some(next) => current = next,
                None => break,
            }
        }
        Ok((Convergence::Unfinished, curvature))
    }
}
