//! A fitted linear or logistic model, and its predictions.

use serde::{Deserialize, Serialize};

use crate::data::features::{FeatureKind, Features};
use crate::data::frame::all_finite;
use crate::data::target::Predictions;
use crate::learn::blocks::{afford_predictions, predict_blocks};
use crate::learn::contributions::Form;
use crate::learn::permuted::{ExactSums, PermutedPredictor};
use crate::learn::{Link, Model};
use crate::numeric::vector::{add_multiple, dot};
use crate::store::payload::require;
use crate::{Context, Result};

/// The most rows in a block. Not a power of two, or its columns would compete for cache lines.
pub const BLOCK_ROWS: usize = 2040;

/// Each output is `level + Σ slopes[j] (x[j] - centres[j])`. Predicting about the centres keeps
/// the digits that a far-off intercept would cancel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linear {
    pub centres: Vec<f64>,
    pub outputs: Vec<Coefficients>,
    /// For classes, the outputs are the log odds of each later one against the first.
    pub link: Link,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Coefficients {
    pub level: f64,
    pub slopes: Vec<f64>,
}

impl Linear {
    pub fn zero(n_features: usize, n_outputs: usize) -> Self {
        let output = Coefficients { level: 0.0, slopes: vec![0.0; n_features] };
        let outputs = vec![output; n_outputs];
        Self { centres: vec![0.0; n_features], outputs, link: Link::Identity }
    }

    /// For each output in turn, the intercept and then the slopes.
    pub fn coefficients(&self) -> Vec<f64> {
        let intercept = |output: &Coefficients| output.level - dot(&output.slopes, &self.centres);
        self.outputs.iter().flat_map(|it| [&[intercept(it)], &it.slopes[..]].concat()).collect()
    }
}

impl Model for Linear {
    /// It is not a matrix product, whose rounding would depend on a row's place in its block.
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions> {
        let width = self.link.width(self.outputs.len());
        // The sums of a block should stay in the first-level cache.
        let block = (2 * BLOCK_ROWS / width.max(2)).max(128);
        predict_blocks(features.n_rows(), width, block, context, |rows| {
            let n_rows = rows.len();
            let column = &mut [0.0; BLOCK_ROWS][..n_rows];
            let mut sums = Predictions::zeros(n_rows, self.outputs.len());
            for (at, output) in self.outputs.iter().enumerate() {
                sums.column_mut(at).fill(output.level);
            }
            for (feature, &centre) in self.centres.iter().enumerate() {
                context.check()?;
                features.read_mapped(feature, rows.start, column, move |x| x - centre);
                for (at, output) in self.outputs.iter().enumerate() {
                    add_multiple(sums.column_mut(at), output.slopes[feature], column);
                }
            }
            Ok(self.link.apply(sums).values)
        })
    }

    /// The function is a sum over raw columns, so a shuffle exchanges one term. `None` if a sum
    /// overflows, since no term can be taken out of it again.
    fn permuted<'a>(
        &'a self,
        features: &'a Features,
        by_column: &'a [Vec<usize>],
        context: &'a Context,
    ) -> Result<Option<PermutedPredictor<'a>>> {
        let (n_rows, width) = (features.n_rows(), self.outputs.len());
        let term = move |column: usize| {
            let (mut term, mut values) = (Predictions::zeros(n_rows, width), vec![0.0; n_rows]);
            for &feature in &by_column[column] {
                let centre = self.centres[feature];
                features.read_mapped(feature, 0, &mut values, move |x| x - centre);
                for (index, output) in self.outputs.iter().enumerate() {
                    add_multiple(term.column_mut(index), output.slopes[feature], &values);
                }
            }
            term.values
        };
        // The intact sums, and for each thread a copy of them and a term.
        let n_copies = 1 + 2 * rayon::current_num_threads();
        afford_predictions(n_rows, self.link.width(width) * n_copies, context)?;
        let mut intact = ExactSums::zeros(n_rows * width);
        intact.add(0, self.outputs.iter().flat_map(|o| std::iter::repeat_n(o.level, n_rows)));
        for column in 0..by_column.len() {
            context.check()?;
            intact.add(0, term(column).into_iter());
        }
        if !all_finite(&intact.clone().into_values()) {
            return Ok(None);
        }
        Ok(Some(Box::new(move |column, order| {
            let mut sums = intact.clone();
            for (index, term) in term(column).chunks(n_rows).enumerate() {
                sums.add(index * n_rows, term.iter().map(|value| -value));
                sums.add(index * n_rows, order.iter().map(|&row| term[row as usize]));
            }
            Ok(self.link.apply(Predictions { n_rows, width, values: sums.into_values() }))
        })))
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        let fits = |values: &[f64]| values.len() == kinds.len() && all_finite(values);
        let is_valid = |output: &Coefficients| output.level.is_finite() && fits(&output.slopes);
        require(self.link.is_valid(self.outputs.len(), width))?;
        require(fits(&self.centres) && self.outputs.iter().all(is_valid))
    }

    fn form(&self) -> Form<'_> {
        Form::Linear(self)
    }
}
