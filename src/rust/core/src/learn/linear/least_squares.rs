//! Least squares, with and without a ridge penalty.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::design::{DesignMatrix, roots};
use super::leave_one_out::Solved;
use super::model::Linear;
use super::penalised::PenalisedProblem;
use super::rescaling::Response;
use crate::data::features::Features;
use crate::data::target::{Predictions, Task};
use crate::learn::{Fitted, HeldOut, Learner, Model, Output, Sink, TrainingSet, WithWarnings};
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

fn held_out(solved: Solved, set: &TrainingSet, context: &Context) -> Result<Option<HeldOut>> {
    if !set.wants_held_out() {
        return Ok(None);
    }
    let found = solved.leave_one_out(&set.sample_positions(), |_, residual| residual, context)?;
    Ok(found.map(|(positions, predicted)| HeldOut::at(set, &positions, predicted)))
}

impl Learner for Ols {
    type Model = Linear;
    const TASKS: &[Task] = &[Task::Regression];

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<Linear>> {
        let roots = roots(set.weights());
        let design =
            DesignMatrix { row_scale: roots.as_deref(), ..DesignMatrix::new(set.features, true)? };
        let response = &Response::new(set.numbers()?, design.intercept);
        let basis = Basis::new(design, Some(response), context)?;
        let (design, factor, coefficients) =
            (&basis.design, &basis.factor, &basis.least_squares(context)?);
        let model = response.restore(basis.model(coefficients, 1, context)?);
        let held_out = held_out(Solved { design, response, factor, coefficients }, set, context)?;
        Ok(Fitted { warnings: basis.warnings(), held_out, ..Fitted::new(model) })
    }
}

impl Ridge {
    /// Also gives the factor and the coefficients of the problem's design.
    fn solve(
        &self,
        problem: &PenalisedProblem,
        context: &Context,
    ) -> Result<(Linear, Cholesky, Vec<f64>)> {
        let mut coefficients = problem.moments.cross.clone();
        let mut penalised = problem.moments.gram.clone();
        for (j, cost) in problem.costs.iter().enumerate() {
            penalised[(j, j)] += (self.penalty * cost).min(f64::MAX / 4.0);
        }
        let factor = Cholesky::damped(penalised.as_ref(), context)?;
        factor.solve(&mut coefficients, context)?;
        let model = problem.model(&coefficients, 1, context)?;
        let model = problem.response.iter().fold(model, |model, response| response.restore(model));
        Ok((model, factor, coefficients))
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
            let (model, ref factor, ref coefficients) = self.solve(problem, context)?;
            let Some(response) = &problem.response else { return Ok(Fitted::new(model)) };
            let solved = Solved { design: &problem.design, response, factor, coefficients };
            Ok(Fitted { held_out: held_out(solved, set, context)?, ..Fitted::new(model) })
        })
    }

    /// One pass over the training rows serves every penalty, and one over the held-out rows serves
    /// as many as take the memory of those rows.
    fn assess(
        candidates: &[&Self],
        set: &TrainingSet,
        held_out: &Features,
        sink: &Sink,
        context: &Context,
    ) -> Result<()> {
        let target = set.numbers()?;
        let (plain, penalised): (Vec<usize>, Vec<usize>) =
            (0..candidates.len()).partition(|&position| candidates[position].penalty == 0.0);
        for position in plain {
            let fitted = Ols {}.fit(set, context);
            sink(position, fitted.and_then(|fit| fit.predict(held_out, context)));
        }
        if penalised.is_empty() {
            return Ok(());
        }
        PenalisedProblem::with(set.features, set.weights(), Some(target), context, |problem| {
            for batch in penalised.chunks(held_out.n_features().max(1)) {
                let mut together = Linear::zero(0, 0);
                for &position in batch {
                    let (model, ..) = candidates[position].solve(problem, context)?;
                    together.centres = model.centres;
                    together.outputs.extend(model.outputs);
                }
                let predictions = together.predict(Output::Prediction, held_out, context)?;
                for (column, &position) in batch.iter().enumerate() {
                    let own = Predictions::numeric(predictions.column(column).to_vec());
                    sink(position, Ok(WithWarnings::quiet(own)));
                }
            }
            Ok(())
        })
    }
}
