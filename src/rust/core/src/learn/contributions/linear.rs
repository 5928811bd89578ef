//! A linear model's contributions: each slope times the feature's distance from its training mean.

use super::Explanation;
use crate::data::features::Features;
use crate::data::selection::FrameView;
use crate::learn::linear::Linear;
use crate::numeric::vector::dot;
use crate::preprocess::Recipe;
use crate::{Context, Result};

const BLOCK_ROWS: usize = 2040;

/// The mean of each feature, which the recipe of a linear model keeps.
pub fn feature_means(features: &Features, weights: Option<&[f64]>) -> Vec<f64> {
    let (n_rows, mut values) = (features.n_rows(), [0.0; BLOCK_ROWS]);
    let (mut means, mut shares) =
        (vec![0.0; features.n_features()], [1.0 / n_rows as f64; BLOCK_ROWS]);
    for start in (0..n_rows).step_by(BLOCK_ROWS) {
        let length = BLOCK_ROWS.min(n_rows - start);
        let own = weights.map_or(&[][..], |weights| &weights[start..]);
        shares.iter_mut().zip(own).for_each(|(share, weight)| *share = weight / n_rows as f64);
        for (feature, mean) in means.iter_mut().enumerate() {
            features.read(feature, start, &mut values[..length]);
            *mean += dot(&values[..length], &shares[..length]);
        }
    }
    means
}

pub fn explain(
    model: &Linear,
    recipe: &Recipe,
    view: FrameView,
    context: &Context,
) -> Result<Explanation> {
    // A model of format 1 has no means, but its centres are typical values.
    let has_means = recipe.means.len() == model.centres.len();
    let references = recipe.references(if has_means { &recipe.means } else { &model.centres });
    let offsets = Vec::from_iter(references.iter().zip(&model.centres).map(|(to, from)| to - from));
    let base = model.outputs.iter().map(|output| output.level + dot(&output.slopes, &offsets));
    let mut explanation = Explanation::zeros(view.n_rows(), view.n_columns(), base.collect());

    let unmixed = recipe.unmixed(&references);
    let (features, mut values) = (unmixed.apply(view)?, vec![0.0; view.n_rows()]);
    let slopes = Vec::from_iter(model.outputs.iter().map(|output| recipe.unmix(&output.slopes)));
    for (feature, (source, &mean)) in unmixed.sources().into_iter().zip(&unmixed.means).enumerate()
    {
        context.check()?;
        features.read_mapped(feature, 0, &mut values, move |x| x - mean);
        for (score, slopes) in slopes.iter().enumerate().filter(|(_, all)| all[feature] != 0.0) {
            for (row, value) in values.iter().enumerate() {
                explanation.of_mut(row, score)[source as usize] += slopes[feature] * value;
            }
        }
    }
    Ok(explanation)
}
