//! The elastic net (Zou and Hastie, 2005), with the lasso and ridge at its ends.
//!
//! It minimises `loss + penalty (mixture Σ|b| + (1 - mixture) Σb² / 2)`, where `b` are the
//! coefficients of standardised features and `loss` is half the mean squared error, or the mean log
//! loss. As in glmnet, the ridge part is divided by the standard deviation of a numeric target.

mod descent;
mod dots;
mod path;
mod problem;
mod solver;

use serde::{Deserialize, Serialize};

use self::path::{Path, cross_validated_penalty};
use self::problem::Problem;
use super::Linear;
use crate::learn::{Fitted, Fold, Learner, TrainingSet};
use crate::{Context, Result};

/// A penalty that the user gave is solved to the digits that the standardised columns hold.
const EXACT: f64 = 1e-14;
/// A penalty that folds chose is itself far less certain than this.
const CLOSE: f64 = 1e-8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElasticNet {
    /// `None` to choose it by cross-validation along a path.
    pub penalty: Option<f64>,
    pub mixture: f64,
    /// `None` for as few as give a steady choice.
    pub folds: Option<usize>,
}

impl ElasticNet {
    /// Hands each candidate's model to `receive`. Those of one mixture walk one path, whose stops
    /// do not depend on the candidates, so each gets the model that it would get alone.
    fn fit_all(
        candidates: &[&Self],
        set: &TrainingSet,
        context: &Context,
        mut receive: impl FnMut(usize, Result<Fitted<Linear>>),
    ) -> Result<()> {
        let problem = Problem::new(set, usize::MAX, context)?;
        let mut targets = Vec::new();
        for (position, &&Self { penalty, mixture, folds }) in candidates.iter().enumerate() {
            let chosen = match penalty {
                Some(penalty) => Ok((penalty, EXACT)),
                None => cross_validated_penalty(mixture, folds, &problem, set, context)
                    .map(|penalty| (penalty, CLOSE)),
            };
            match chosen {
                Ok((penalty, tolerance)) => targets.push((mixture, penalty, tolerance, position)),
                Err(error) => receive(position, Err(error)),
            }
        }
        targets.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        for same_mixture in targets.chunk_by(|a, b| a.0 == b.0) {
            let mut path = Path::new(&problem, same_mixture[0].0, context);
            for &(_, penalty, tolerance, position) in same_mixture {
                receive(position, Ok(path.solve(penalty, tolerance)?));
            }
        }
        Ok(())
    }
}

impl Learner for ElasticNet {
    type Model = Linear;

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<Linear>> {
        let mut fitted = None;
        Self::fit_all(&[self], set, context, |_, model| fitted = Some(model))?;
        fitted.expect("the one candidate is reported")
    }

    fn assess(candidates: &[&Self], fold: &Fold) -> Result<()> {
        Self::fit_all(candidates, fold.set, fold.context, |at, fitted| fold.report(at, fitted))
    }
}
