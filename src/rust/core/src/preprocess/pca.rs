//! Principal components of standardised columns, from the eigenvectors of `Z'Z` or, for a wide
//! table, of `ZZ'`.

use faer::{Mat, Side};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::column::PreparedColumn;
use super::recipe::Rule;
use super::scale::weighted_standardiser;
use super::set::PreparedSet;
use crate::data::features::Features;
use crate::numeric::matrix::{add_cross_product, matrix};
use crate::numeric::vector::{dot, largest};
use crate::{Context, Result, fail};

/// The side of the largest matrix that is decomposed, which takes a few seconds.
const LARGEST_SIDE: usize = 2000;
const BLOCK: usize = 504;
/// A component with less than this share of the variance is rounding.
const NEGLIGIBLE: f64 = 1e-12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pca {
    /// `None` for as many as hold the share `variance`.
    pub components: Option<usize>,
    pub variance: f64,
}

impl Pca {
    pub(super) fn fit<'a>(
        &self,
        set: PreparedSet<'a>,
        covers: impl Fn(&PreparedColumn) -> bool + Sync,
    ) -> Result<PreparedSet<'a>> {
        let wanted = |column: &PreparedColumn| {
            covers(column) && !matches!(column.recipe.rule, Rule::Component { .. })
        };
        let set = set.map(wanted, |mut column, training| {
            if column.recipe.fill.is_nan() {
                column.recipe.fill =
                    weighted_standardiser(&column.unscaled(training), training.weights()).0;
            }
            vec![column.scaled(training)]
        })?;
        let inputs = Vec::from_iter((0..set.columns.len()).filter(|&at| wanted(&set.columns[at])));
        let training = set.training();
        let features = inputs.iter().map(|&at| set.columns[at].feature(training));
        let features = Features::new(training.rows().len(), features.collect());
        let loadings = self.loadings(&features, training.weights(), set.context)?;
        if loadings.is_empty() {
            return Ok(set);
        }
        set.context
            .afford(2 * 8 * features.n_rows() * loadings.len(), "The principal components")?;
        let named = (1..).zip(loadings).map(|(rank, loadings)| (format!("PC{rank}"), loadings));
        Ok(set.project(&inputs, named.collect()))
    }

    fn loadings(
        &self,
        features: &Features,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vec<Vec<f64>>> {
        let (n_rows, n_features) = (features.n_rows(), features.n_features());
        let (side, is_wide) = (n_rows.min(n_features), n_features > n_rows);
        if side > LARGEST_SIDE {
            fail!(
                TooLarge,
                "With more than {LARGEST_SIDE} rows, `prep_pca()` takes at most {LARGEST_SIDE} \
                 columns, not {n_features}. Put `prep_select()` before it, or name its `columns`."
            );
        }
        if side == 0 {
            return Ok(Vec::new());
        }
        let roots = weights.map(|weights| Vec::from_iter(weights.iter().map(|w| w.sqrt())));
        let read = |feature: usize, start: usize, out: &mut [f64]| {
            features.read(feature, start, out);
            let roots = roots.iter().flat_map(|roots| &roots[start..]);
            out.iter_mut().zip(roots).for_each(|(x, root)| *x *= root);
        };
        let (mut products, mut block) = (Mat::zeros(side, side), Vec::new());
        for start in (0..n_rows.max(n_features)).step_by(BLOCK) {
            context.check()?;
            let length = BLOCK.min(n_rows.max(n_features) - start);
            block.resize(length * side, 0.0);
            let block = if is_wide {
                (start..).zip(block.chunks_mut(side)).for_each(|(at, out)| read(at, 0, out));
                matrix(&block, side).transpose()
            } else {
                block.chunks_mut(length).enumerate().for_each(|(at, out)| read(at, start, out));
                matrix(&block, length)
            };
            add_cross_product(products.as_mut(), block, block);
        }
        let Ok(eigen) = products.self_adjoint_eigen(Side::Lower) else {
            fail!(
                FitFailed,
                "The principal components could not be found. Look for extreme values."
            );
        };
        let variances = Vec::from_iter(eigen.S().column_vector().iter().rev().copied());
        let direction = |rank: usize| {
            context.check()?;
            let vector = Vec::from_iter(eigen.U().col(side - 1 - rank).iter().copied());
            let mut column = vec![0.0; if is_wide { n_rows } else { 0 }];
            let loading = |feature| {
                read(feature, 0, &mut column);
                dot(&column, &vector) / variances[rank].sqrt()
            };
            Ok(oriented(if is_wide { (0..n_features).map(loading).collect() } else { vector }))
        };
        (0..self.count(&variances)).into_par_iter().map(direction).collect()
    }

    /// `variances` are descending.
    fn count(&self, variances: &[f64]) -> usize {
        let total: f64 = variances.iter().sum();
        let rank = variances.iter().take_while(|&&variance| variance > NEGLIGIBLE * total).count();
        let mut missing = (self.variance - NEGLIGIBLE) * total;
        let is_needed = |variance: &&f64| {
            let is_short = missing > 0.0;
            missing -= **variance;
            is_short
        };
        self.components.unwrap_or_else(|| variances.iter().take_while(is_needed).count()).min(rank)
    }
}

/// An eigenvector's sign is arbitrary, so its largest loading is made positive.
fn oriented(mut loadings: Vec<f64>) -> Vec<f64> {
    let largest = largest(&loadings);
    // Of loadings that differ only by rounding, the first decides.
    let leading = loadings.iter().find(|loading| loading.abs() > largest * (1.0 - 1e-9));
    let sign = leading.map_or(1.0, |loading| loading.signum());
    loadings.iter_mut().for_each(|loading| *loading *= sign);
    loadings
}
