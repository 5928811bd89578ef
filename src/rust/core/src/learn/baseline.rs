//! The model to beat: the training mean, or the training shares of the classes.

use serde::{Deserialize, Serialize};

use super::blocks::afford_predictions;
use super::{Fitted, Learner, Model, TrainingSet};
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::all_finite;
use crate::data::target::{Predictions, Target};
use crate::numeric::weighted::{sums_by_code, weight_at};
use crate::store::payload::require;
use crate::{Context, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Constant(pub Vec<f64>);

impl Constant {
    /// `target` has no missing values, and `weights` have a mean of one.
    pub fn of(target: &Target, weights: Option<&[f64]>) -> Self {
        let n = target.n_rows() as f64;
        Self(match target {
            Target::Numeric(values) => {
                let terms = values.iter().enumerate();
                vec![terms.map(|(row, y)| y / n * weight_at(weights, row)).sum()]
            }
            Target::Classes { codes, labels } => {
                let totals = sums_by_code(codes, labels.len(), |row| weight_at(weights, row));
                totals.iter().map(|total| total / n).collect()
            }
        })
    }

    pub fn repeated(&self, n_rows: usize) -> Predictions {
        let values = self.0.iter().flat_map(|&value| std::iter::repeat_n(value, n_rows)).collect();
        Predictions { n_rows, width: self.0.len(), values }
    }
}

impl Learner for Baseline {
    type Model = Constant;

    fn fit(&self, set: &TrainingSet, _: &Context) -> Result<Fitted<Constant>> {
        Ok(Fitted::new(Constant::of(set.target(), set.weights())))
    }
}

impl Model for Constant {
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions> {
        afford_predictions(features.n_rows(), self.0.len(), context)?;
        Ok(self.repeated(features.n_rows()))
    }

    fn validate(&self, _: &[FeatureKind], width: usize) -> Result<()> {
        require(self.0.len() == width && all_finite(&self.0))
    }
}
