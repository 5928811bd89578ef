//! Shapley values: each raw column's part in the distance of a prediction from a base value.

mod explanation;
mod linear;
pub mod sampled;
pub(super) mod tree_shap;

pub use self::explanation::Explanation;
use super::Link;
use super::linear::Linear;
use crate::data::selection::FrameView;
use crate::preprocess::Recipe;
use crate::{Context, Result};

/// What is known of how a model makes its scores.
pub enum Form<'a> {
    /// It can only be sampled.
    Opaque,
    Linear(&'a Linear),
    Trees(&'a dyn Explain, Link),
}

/// A model whose scores have exact contributions.
pub trait Explain {
    /// `view` has rows.
    fn explain(&self, recipe: &Recipe, view: FrameView, context: &Context) -> Result<Explanation>;
}

impl<'a> Form<'a> {
    /// `None` if it has to be sampled. A tree's split on a component belongs to no one raw column.
    pub fn exact(self, recipe: &Recipe) -> Option<(&'a dyn Explain, Link)> {
        match self {
            Self::Linear(model) => Some((model, model.link.clone())),
            Self::Trees(trees, link) if !recipe.mixes_columns() => Some((trees, link)),
            _ => None,
        }
    }
}
