//! A fitted elastic net: a linear or a logistic model, and its penalty.

use serde::{Deserialize, Serialize};

use super::problem::{Outcome, Problem};
use crate::data::features::{FeatureKind, Features};
use crate::data::target::Predictions;
use crate::learn::contributions::Form;
use crate::learn::linear::logistic::LogisticModel;
use crate::learn::linear::model::{Coefficients, Linear};
use crate::learn::permuted::PermutedPredictor;
use crate::learn::{Detail, Model, Output};
use crate::{Context, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ElasticNetModel {
    function: Function,
    penalty: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Function {
    Linear(Linear),
    Logistic(LogisticModel),
}

impl ElasticNetModel {
    /// `solution` has the problem's coefficients, intercept first, for each of its outputs.
    pub(super) fn new(problem: &Problem, solution: &[Vec<f64>], penalty: f64) -> Self {
        let centres = problem.scalings.iter().map(|scaling| scaling.shift).collect();
        let unscaled = |standardised: &[f64], centre: f64, unit: f64| {
            let slopes = standardised[1..].iter().zip(&problem.scalings);
            let slopes = slopes.map(|(slope, scaling)| slope * scaling.factor * unit).collect();
            Coefficients { level: centre + standardised[0] * unit, slopes }
        };
        let function = match problem.outcome {
            Outcome::Numbers { centre, unit, .. } => {
                let outputs = vec![unscaled(&solution[0], centre, unit)];
                Function::Linear(Linear { centres, outputs })
            }
            Outcome::Classes { ref present, n_classes, .. } => {
                let against_first = |own: &Vec<f64>| {
                    let log_odds = own.iter().zip(&solution[0]).map(|(own, first)| own - first);
                    unscaled(&Vec::from_iter(log_odds), 0.0, 1.0)
                };
                let outputs = match solution {
                    [] => Vec::new(),
                    [log_odds] => vec![unscaled(log_odds, 0.0, 1.0)],
                    [_, later @ ..] => later.iter().map(against_first).collect(),
                };
                let log_odds = Linear { centres, outputs };
                Function::Logistic(LogisticModel { log_odds, present: present.clone(), n_classes })
            }
        };
        Self { function, penalty }
    }

    fn inner(&self) -> &dyn Model {
        match &self.function {
            Function::Linear(model) => model,
            Function::Logistic(model) => model,
        }
    }

    fn n_kept(&self) -> usize {
        let (Function::Linear(linear) | Function::Logistic(LogisticModel { log_odds: linear, .. })) =
            &self.function;
        let is_kept = |&at: &usize| linear.outputs.iter().any(|output| output.slopes[at] != 0.0);
        (0..linear.centres.len()).filter(is_kept).count()
    }
}

impl Model for ElasticNetModel {
    fn predict(
        &self,
        output: Output,
        features: &Features,
        context: &Context,
    ) -> Result<Predictions> {
        self.inner().predict(output, features, context)
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        self.inner().validate(kinds, width)
    }

    fn permuted<'a>(
        &'a self,
        features: &'a Features,
        by_column: &'a [Vec<usize>],
        context: &'a Context,
    ) -> Result<Option<PermutedPredictor<'a>>> {
        self.inner().permuted(features, by_column, context)
    }

    fn form(&self) -> Form<'_> {
        self.inner().form()
    }

    fn details(&self, names: &[String]) -> Vec<Detail> {
        let mut details = self.inner().details(names);
        details.push(Detail::number("penalty", self.penalty));
        details.push(Detail::number("features_kept", self.n_kept() as f64));
        details
    }
}
