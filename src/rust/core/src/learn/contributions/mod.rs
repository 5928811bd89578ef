//! Shapley values: each raw column's part in the distance of a prediction from a base value.

mod explanation;
mod linear;
pub mod sampled;
pub(super) mod tree_shap;

use serde::Serialize;

pub use self::explanation::Explanation;
pub use self::linear::feature_means;
use super::linear::Linear;
use crate::data::features::Features;
use crate::data::selection::FrameView;
use crate::data::target::Predictions;
use crate::numeric::softmax::softmax;
use crate::preprocess::Recipe;
use crate::{Context, Result};

/// What is known of how a model makes its scores.
pub enum Form<'a> {
    /// It can only be sampled.
    Opaque,
    Linear(&'a Linear, Link),
    Trees(&'a dyn Trees, Link),
}

pub trait Trees {
    /// `sources` has the raw column of each feature.
    fn explain(
        &self,
        features: &Features,
        sources: &[u32],
        n_columns: usize,
        context: &Context,
    ) -> Result<Explanation>;
}

/// From a model's scores to its predictions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum Link {
    Identity,
    /// The one score is the probability of the second class.
    Share,
    /// A score for each class that is `present`, though the first may go without and score zero.
    LogOdds {
        present: Vec<u32>,
        n_classes: usize,
    },
}

impl Link {
    pub fn apply(&self, Predictions { n_rows, width, mut values }: Predictions) -> Predictions {
        match self {
            Self::Identity => Predictions { n_rows, width, values },
            Self::Share => {
                values.splice(0..0, Vec::from_iter(values.iter().map(|share| 1.0 - share)));
                Predictions { n_rows, width: 2, values }
            }
            Self::LogOdds { present, n_classes } => {
                values.splice(0..0, vec![0.0; n_rows * (present.len() - width)]);
                (0..values.len()).rev().for_each(|at| values[at] -= values[at % n_rows]);
                softmax(&mut values, n_rows);
                let mut all = Predictions::zeros(n_rows, *n_classes);
                for (column, &class) in values.chunks(n_rows).zip(present) {
                    all.column_mut(class as usize).copy_from_slice(column);
                }
                all
            }
        }
    }
}

impl Form<'_> {
    /// A tree's split on a component belongs to no one raw column.
    pub fn is_exact(&self, recipe: &Recipe) -> bool {
        matches!(self, Self::Linear(..))
            || (matches!(self, Self::Trees(..)) && !recipe.mixes_columns())
    }

    /// The scores explained, if that can be done exactly. `view` has rows.
    pub fn explain(
        self,
        recipe: &Recipe,
        view: FrameView,
        context: &Context,
    ) -> Result<Option<(Explanation, Link)>> {
        let is_exact = self.is_exact(recipe);
        Ok(match self {
            Self::Linear(model, link) => {
                Some((linear::explain(model, recipe, view, context)?, link))
            }
            Self::Trees(trees, link) if is_exact => {
                let (features, sources) = (recipe.apply(view)?, recipe.sources());
                Some((trees.explain(&features, &sources, view.n_columns(), context)?, link))
            }
            _ => None,
        })
    }
}
