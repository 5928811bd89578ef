//! Logistic regression, binary and multinomial.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::design::{DesignMatrix, MAX_FEATURES};
use super::lbfgs::lbfgs;
use super::likelihood::{Classes, Convergence, Objective};
use super::model::Linear;
use super::newton::{MANY_ROWS, Newton};
use super::penalised::PenalisedProblem;
use crate::data::target::{Target, Task};
use crate::learn::{Fitted, Learner, Link, TrainingSet};
use crate::{Context, Result, fail};

/// The L-BFGS history of so many coefficients takes 320 MB.
const MAX_COEFFICIENTS: usize = 1_000_000;
/// With a penalty and more coefficients than this, forming the Hessian costs more than it saves.
const NEWTON_COEFFICIENTS: usize = 300;
/// With many rows and more coefficients than this, the Hessian is kept for the last steps.
const FEW_COEFFICIENTS: usize = 100;

/// Minimises the deviance plus `penalty` times the sum of squared standardised coefficients: those
/// of the log odds with two classes, and with more those of every class, centred to sum to zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    pub penalty: f64,
}

/// `gram` is `X'X`. Without a penalty the last steps are always Newton's, which detect separation.
fn minimise(objective: &Objective, gram: &Mat<f64>) -> Result<(Vec<f64>, Convergence)> {
    let size = objective.design.width() * objective.classes.n_free();
    let has_many_rows = objective.design.n_rows() >= MANY_ROWS;
    if size > NEWTON_COEFFICIENTS && !objective.ridge.is_empty() {
        return lbfgs(objective, gram, 1e-13, 2000);
    }
    let newton = Newton { objective, gram };
    let mut coefficients = if size > FEW_COEFFICIENTS && has_many_rows {
        lbfgs(objective, gram, 1e-8, 30)?.0
    } else {
        newton.warm_start()?
    };
    let convergence = newton.minimise(&mut coefficients)?;
    Ok((coefficients, convergence))
}

/// The maximum-likelihood coefficients of the basis.
pub fn maximise_likelihood(basis: &Basis, classes: &Classes) -> Result<(Vec<f64>, Convergence)> {
    let size = basis.design.terms.len().max(1) * classes.n_free();
    if size > MAX_FEATURES {
        fail!(
            TooLarge,
            "Logistic regression without a penalty takes at most {MAX_FEATURES} coefficients \
             (features times classes, less one class), and this one has {size}. Give it a \
             `penalty`, or use fewer features."
        );
    }
    let objective = Objective { design: &basis.design, classes, ridge: Vec::new() };
    minimise(&objective, &basis.moments.gram)
}

impl Learner for Logistic {
    type Model = Linear;
    const TASKS: &[Task] = &[Task::Classification];

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<Linear>> {
        let Target::Classes { codes, labels } = set.target() else {
            fail!(BadInput, "`learner_logistic()` needs a categorical target.");
        };
        let (features, classes) = (set.features, Classes::new(codes, labels.len(), set.weights()));
        let (log_odds, warnings) = if classes.present.len() == 1 {
            (Linear::zero(features.n_features(), 0), Vec::new())
        } else if self.penalty > 0.0 {
            let size = features.n_features().max(1) * classes.n_free();
            if size > MAX_COEFFICIENTS {
                fail!(
                    TooLarge,
                    "Logistic regression takes at most {MAX_COEFFICIENTS} coefficients (features times \
                 classes, less one class), and this one has {size}. Use fewer features or classes."
                );
            }
            // Centred, the two classes of a binary fit have half of each coefficient apiece.
            let doubling = if set.target().width() == 2 { 2.0 } else { 1.0 };
            let penalty = self.penalty.min(1e100) * doubling;
            PenalisedProblem::with(features, set.weights(), None, context, |problem| {
                let ridge = problem.costs.iter().map(|cost| penalty * cost).collect();
                // The likelihood weighs the rows itself.
                let design = &DesignMatrix { row_scale: None, ..problem.design.clone() };
                let objective = Objective { design, classes: &classes, ridge };
                let (coefficients, convergence) = minimise(&objective, &problem.moments.gram)?;
                let log_odds = problem.model(&coefficients, classes.n_free())?;
                Ok((log_odds, convergence.warning().into_iter().collect()))
            })?
        } else {
            let basis = Basis::from_sample(DesignMatrix::new(features, true, context)?, set)?;
            let (coefficients, convergence) = maximise_likelihood(&basis, &classes)?;
            let warnings = basis.warnings().into_iter().chain(convergence.warning()).collect();
            (basis.model(&coefficients, classes.n_free())?, warnings)
        };
        let link = Link::LogOdds { present: classes.present, n_classes: labels.len() };
        Ok(Fitted { warnings, ..Fitted::new(Linear { link, ..log_odds }) })
    }
}
