//! Least squares, with and without a ridge penalty.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::design::{DesignMatrix, roots};
use super::leave_one_out::Solved;
use super::model::Linear;
use super::penalised::PenalisedProblem;
use super::rescaling::{Response, numeric_target};
use crate::data::features::Features;
use crate::data::target::{Predictions, Task};
use crate::learn::{HeldOut, Learner, Model, Output, Sink, TrainingSet, Validated, WithWarnings};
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

/// The rows to predict as if each were left out; `None` for a plain fit.
fn wanted_rows(set: &TrainingSet) -> Option<Vec<u32>> {
    set.rows_are_exchangeable().then(|| set.sample_positions())
}

fn held_out(
    solved: Solved,
    set: &TrainingSet,
    positions: Option<Vec<u32>>,
    context: &Context,
) -> Result<Option<HeldOut>> {
    let Some(positions) = positions else { return Ok(None) };
    let errors = solved.leave_one_out(&positions, |_, residual| residual, context)?;
    Ok(errors.map(|errors| HeldOut::of_errors(set, solved.response.values, errors)))
}

fn least_squares(
    set: &TrainingSet,
    positions: Option<Vec<u32>>,
    context: &Context,
) -> Result<Validated<Linear>> {
    let roots = roots(set.weights());
    let design =
        DesignMatrix { row_scale: roots.as_deref(), ..DesignMatrix::new(set.features, true)? };
    let response = &Response::new(numeric_target(set, "learner_ols")?, design.intercept);
    let basis = Basis::new(design, Some(response), context)?;
    let coefficients = &basis.least_squares(context)?;
    let value = response.restore(basis.model(coefficients, 1, context)?);
    let solved = Solved { design: &basis.design, response, factor: &basis.factor, coefficients };
    let held_out = held_out(solved, set, positions, context)?;
    Ok((WithWarnings { value, warnings: basis.warnings() }, held_out))
}

impl Learner for Ols {
    type Model = Linear;
    const TASKS: &[Task] = &[Task::Regression];
    const USES_WEIGHTS: bool = true;

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<WithWarnings<Linear>> {
        Ok(least_squares(set, None, context)?.0)
    }

    fn fit_with_held_out(&self, set: &TrainingSet, context: &Context) -> Result<Validated<Linear>> {
        least_squares(set, wanted_rows(set), context)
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

    fn fit_and_predict(
        &self,
        set: &TrainingSet,
        positions: Option<Vec<u32>>,
        context: &Context,
    ) -> Result<Validated<Linear>> {
        let target = numeric_target(set, "learner_ridge")?;
        if self.penalty == 0.0 {
            return least_squares(set, positions, context);
        }
        PenalisedProblem::with(set.features, set.weights(), Some(target), context, |problem| {
            let (model, ref factor, ref coefficients) = self.solve(problem, context)?;
            let (design, model) = (&problem.design, WithWarnings::quiet(model));
            let Some(response) = &problem.response else { return Ok((model, None)) };
            let solved = Solved { design, response, factor, coefficients };
            Ok((model, held_out(solved, set, positions, context)?))
        })
    }
}

impl Learner for Ridge {
    type Model = Linear;
    const TASKS: &[Task] = &[Task::Regression];
    const USES_WEIGHTS: bool = true;

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<WithWarnings<Linear>> {
        Ok(self.fit_and_predict(set, None, context)?.0)
    }

    fn fit_with_held_out(&self, set: &TrainingSet, context: &Context) -> Result<Validated<Linear>> {
        self.fit_and_predict(set, wanted_rows(set), context)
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
        let target = numeric_target(set, "learner_ridge")?;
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
