//! A fitted linear function, and its predictions.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::algebra::{add_multiple, dot};
use super::design::BLOCK_ROWS;
use crate::features::{FeatureKind, Features};
use crate::frame::all_finite;
use crate::learn::shuffler::Shuffler;
use crate::learn::{Detail, Model};
use crate::payload::require;
use crate::simd::vectorised;
use crate::target::Predictions;
use crate::{Context, Result};

/// Each output is `level + Σ slopes[j] (x[j] - centres[j])`. Predicting about the centres keeps
/// the digits that a far-off intercept would cancel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linear {
    pub centres: Vec<f64>,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub level: f64,
    pub slopes: Vec<f64>,
}

impl Linear {
    pub fn zero(n_features: usize, n_outputs: usize) -> Self {
        let output = Output { level: 0.0, slopes: vec![0.0; n_features] };
        Self { centres: vec![0.0; n_features], outputs: vec![output; n_outputs] }
    }

    /// For each output in turn, the intercept and then the slopes.
    pub fn coefficients(&self) -> Vec<f64> {
        let intercept = |output: &Output| output.level - dot(&output.slopes, &self.centres);
        let outputs = self.outputs.iter();
        outputs
            .flat_map(|o| std::iter::once(intercept(o)).chain(o.slopes.iter().copied()))
            .collect()
    }
}

impl Model for Linear {
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions> {
        let n_rows = features.n_rows();
        let mut predictions = Predictions::zeros(n_rows, self.outputs.len());
        let blocks = row_blocks(&mut predictions);
        // Not a matrix product, whose rounding would depend on a row's place in the block.
        blocks.into_par_iter().enumerate().try_for_each(|(index, mut sums)| {
            let start = index * BLOCK_ROWS;
            let column = &mut [0.0; BLOCK_ROWS][..BLOCK_ROWS.min(n_rows - start)];
            sums.iter_mut().zip(&self.outputs).for_each(|(sum, output)| sum.fill(output.level));
            for (feature, &centre) in self.centres.iter().enumerate() {
                features.read_mapped(feature, start, column, move |x| x - centre);
                vectorised(
                    #[inline(always)]
                    || {
                        for (sum, output) in sums.iter_mut().zip(&self.outputs) {
                            add_multiple(sum, output.slopes[feature], column);
                        }
                    },
                );
            }
            context.check()
        })?;
        Ok(predictions)
    }

    fn shuffler<'a>(
        &'a self,
        features: &'a Features,
        by_column: &'a [Vec<usize>],
        context: &'a Context,
    ) -> Result<Option<Shuffler<'a>>> {
        super::shuffler::shuffler(self, features, by_column, context)
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        let fits = |values: &[f64]| values.len() == kinds.len() && all_finite(values);
        let sound = |output: &Output| output.level.is_finite() && fits(&output.slopes);
        require(
            fits(&self.centres) && self.outputs.len() == width && self.outputs.iter().all(sound),
        )
    }

    fn details(&self, names: &[String]) -> Vec<Detail> {
        let labels = std::iter::once("(Intercept)".into()).chain(names.iter().cloned()).collect();
        vec![Detail { name: "coefficients".into(), labels, values: self.coefficients() }]
    }
}

/// For each block of rows, its part of every column.
pub fn row_blocks(predictions: &mut Predictions) -> Vec<Vec<&mut [f64]>> {
    let mut blocks: Vec<Vec<&mut [f64]>> = Vec::new();
    blocks.resize_with(predictions.n_rows.div_ceil(BLOCK_ROWS), Vec::new);
    for column in predictions.values.chunks_mut(predictions.n_rows.max(1)) {
        blocks.iter_mut().zip(column.chunks_mut(BLOCK_ROWS)).for_each(|(to, part)| to.push(part));
    }
    blocks
}
