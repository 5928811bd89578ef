//! Least squares, with and without a ridge penalty.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::design::DesignMatrix;
use super::leave_one_out::held_out;
use super::model::Linear;
use super::penalised::PenalisedProblem;
use crate::data::target::{Predictions, Task};
use crate::learn::{Fitted, Fold, Learner, Model, TrainingSet, WithWarnings};
use crate::numeric::cholesky::Cholesky;
use crate::{Context, Result};

/// Minimises `Σ w (y - a - x'b)²`, with case weights `w` of mean one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ols {}

/// Minimises `Σ w (y - a - x'b)² + penalty Σ (s[j] b[j])²`, where `s[j]` is the population standard
/// deviation of feature `j`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ridge {
    pub penalty: f64,
}

impl Learner for Ols {
    type Model = Linear;
    const TASKS: &[Task] = &[Task::Regression];

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<Linear>> {
        let design = DesignMatrix::new(set.features, true, context)?;
        let basis = Basis::new(design.weighted(set.weights(), Some(set.numbers()?)))?;
        let coefficients = basis.least_squares()?;
        let model = basis.model(&coefficients, 1)?;
        let Basis { design, factor, .. } = &basis;
        let held_out =
            held_out(set, |at| design.leave_one_out(factor, &coefficients, at, |_, r| r))?;
        Ok(Fitted { warnings: basis.warnings(), held_out, ..Fitted::new(model) })
    }
}

impl Ridge {
    /// The factor of the penalised Gram matrix, and the coefficients of the problem's design.
    fn solve(&self, problem: &PenalisedProblem) -> Result<(Cholesky, Vec<f64>)> {
        let mut coefficients = problem.moments.cross.clone();
        let mut penalised = problem.moments.gram.clone();
        for (j, cost) in problem.costs.iter().enumerate() {
            penalised[(j, j)] += (self.penalty * cost).min(f64::MAX / 4.0);
        }
        let factor = Cholesky::damped(penalised.as_ref(), problem.design.context)?;
        factor.solve(&mut coefficients, problem.design.context)?;
        Ok((factor, coefficients))
    }
}

impl Learner for Ridge {
    type Model = Linear;
    const TASKS: &[Task] = &[Task::Regression];

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<Linear>> {
        if self.penalty == 0.0 {
            return Ols {}.fit(set, context);
        }
        let target = set.numbers()?;
        PenalisedProblem::with(set.features, set.weights(), Some(target), context, |problem| {
            let (factor, coefficients) = self.solve(problem)?;
            let predict =
                |at: &_| problem.design.leave_one_out(&factor, &coefficients, at, |_, r| r);
            let held_out = held_out(set, predict)?;
            Ok(Fitted { held_out, ..Fitted::new(problem.model(&coefficients, 1)?) })
        })
    }

    /// One pass over the training rows serves every penalty, and one over the held-out rows serves
    /// as many as take the memory of those rows.
    fn assess(candidates: &[&Self], fold: &Fold) -> Result<()> {
        let Fold { set, held_out, sink, context } = *fold;
        let target = set.numbers()?;
        let (plain, penalised): (Vec<usize>, Vec<usize>) =
            (0..candidates.len()).partition(|&position| candidates[position].penalty == 0.0);
        for position in plain {
            fold.report(position, Ols {}.fit(set, context));
        }
        if penalised.is_empty() {
            return Ok(());
        }
        PenalisedProblem::with(set.features, set.weights(), Some(target), context, |problem| {
            for batch in penalised.chunks(held_out.n_features().max(1)) {
                let mut together = Linear::zero(0, 0);
                for &position in batch {
                    let model = problem.model(&candidates[position].solve(problem)?.1, 1)?;
                    together.centres = model.centres;
                    together.outputs.extend(model.outputs);
                }
                let predictions = together.predict(held_out, context)?;
                for (column, &position) in batch.iter().enumerate() {
                    let own = Predictions::numeric(predictions.column(column).to_vec());
                    sink(position, Ok(WithWarnings::quiet(own)));
                }
            }
            Ok(())
        })
    }
}
