//! A linear model's contributions: each slope times the feature's distance from its training mean.

use ndarray::{aview1, s};
use rayon::prelude::*;

use super::{Explain, Explanation};
use crate::data::features::Features;
use crate::data::selection::FrameView;
use crate::learn::linear::Linear;
use crate::numeric::vector::dot;
use crate::numeric::weighted::weight_at;
use crate::preprocess::Recipe;
use crate::{Context, Result};

const BLOCK_ROWS: usize = 2040;

/// The mean of each feature, which the recipe of a linear model keeps.
pub fn feature_means(features: &Features, weights: Option<&[f64]>) -> Vec<f64> {
    let n_rows = features.n_rows();
    let shares = (0..n_rows).map(|row| weight_at(weights, row) / n_rows as f64);
    let shares = Vec::from_iter(shares);
    let mean = |feature| -> f64 {
        let mut values = [0.0; BLOCK_ROWS];
        let of_block = |(block, shares): (usize, &[f64])| {
            features.read(feature, block * BLOCK_ROWS, &mut values[..shares.len()]);
            dot(&values[..shares.len()], shares)
        };
        shares.chunks(BLOCK_ROWS).enumerate().map(of_block).sum()
    };
    (0..features.n_features()).into_par_iter().map(mean).collect()
}

impl Explain for Linear {
    fn explain(&self, recipe: &Recipe, view: FrameView, context: &Context) -> Result<Explanation> {
        // A model of format 1 has no means, but its centres are typical values.
        let has_means = recipe.means.len() == self.centres.len();
        let references = recipe.references(if has_means { &recipe.means } else { &self.centres });
        let offsets =
            Vec::from_iter(references.iter().zip(&self.centres).map(|(to, from)| to - from));
        let base = self.outputs.iter().map(|output| output.level + dot(&output.slopes, &offsets));
        let mut explanation = Explanation::zeros(view.n_rows(), view.n_columns(), base.collect());

        let unmixed = recipe.unmixed(&references);
        let (features, mut values) = (unmixed.apply(view)?, vec![0.0; view.n_rows()]);
        let slopes = Vec::from_iter(self.outputs.iter().map(|output| recipe.unmix(&output.slopes)));
        for (feature, source) in unmixed.sources().into_iter().enumerate() {
            let mean = unmixed.means[feature];
            context.check()?;
            features.read_mapped(feature, 0, &mut values, move |x| x - mean);
            for (score, slopes) in slopes.iter().enumerate().filter(|it| it.1[feature] != 0.0) {
                let mut own = explanation.values.slice_mut(s![.., score, source as usize]);
                own.scaled_add(slopes[feature], &aview1(&values));
            }
        }
        Ok(explanation)
    }
}
