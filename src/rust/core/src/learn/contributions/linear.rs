//! A linear model's contributions: each slope times the feature's distance from its training mean.

use ndarray::{aview1, s};

use super::{Explain, Explanation};
use crate::data::selection::FrameView;
use crate::learn::linear::Linear;
use crate::numeric::vector::dot;
use crate::preprocess::Recipe;
use crate::{Context, Result};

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
