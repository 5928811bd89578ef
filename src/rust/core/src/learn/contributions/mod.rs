//! Shapley values: each raw column's part in the distance of a prediction from a base value.

mod explanation;
mod linear;
pub mod sampled;
pub(super) mod tree_shap;

pub use self::explanation::Explanation;
pub use self::linear::feature_means;
use super::Link;
use super::linear::Linear;
use crate::data::features::Features;
use crate::data::selection::FrameView;
use crate::preprocess::Recipe;
use crate::{Context, Result};

/// What is known of how a model makes its scores.
pub enum Form<'a> {
    /// It can only be sampled.
    Opaque,
    Linear(&'a Linear),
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
            Self::Linear(model) => {
                Some((linear::explain(model, recipe, view, context)?, model.link.clone()))
            }
            Self::Trees(trees, link) if is_exact => {
                let (features, sources) = (recipe.apply(view)?, recipe.sources());
                Some((trees.explain(&features, &sources, view.n_columns(), context)?, link))
            }
            _ => None,
        })
    }
}
