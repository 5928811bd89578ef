//! What the penalised fits share: a design, its moments, and what each coefficient costs.
//!
//! The penalty falls on the coefficients of standardised features. With more features than rows,
//! the solution lies in the span of the standardised rows `Z` (the representer theorem).
//! Then `Z Z' = L L'` gives a square design `L` with the same fit and penalty, whose
//! coefficients `g` stand for `Z' L⁻ᵀ g`.

use faer::Mat;

use super::design::{DesignMatrix, MAX_FEATURES, Moments};
use super::model::Linear;
use super::rescaling::Rescaling;
use crate::data::features::{FeatureKind, Features};
use crate::numeric::cholesky::Cholesky;
use crate::numeric::matrix::{add_cross_product, matrix};
use crate::numeric::vector::dot;
use crate::{Context, Result, fail};

pub struct PenalisedProblem<'a> {
    pub design: DesignMatrix<'a>,
    pub moments: Moments,
    /// The penalty is multiplied by `Σ costs[j] coefficient[j]²`.
    pub costs: Vec<f64>,
    span: Option<&'a RowSpan<'a>>,
}

impl PenalisedProblem<'_> {
    /// Runs `work` on the penalised problem for these features. `weights` have a mean of one.
    pub fn with<T>(
        features: &Features,
        weights: Option<&[f64]>,
        target: Option<&[f64]>,
        context: &Context,
        work: impl FnOnce(&PenalisedProblem) -> Result<T>,
    ) -> Result<T> {
        let (n_rows, n_features) = (features.n_rows(), features.n_features());
        if n_rows.min(n_features) > MAX_FEATURES {
            fail!(
                TooLarge,
                "With more than {MAX_FEATURES} rows, a linear model takes at most {MAX_FEATURES} \
                 features, counting each level of a factor, and this one has {n_features}. Use \
                 fewer, for instance through `prep_select()` or `prep_target_encode()`."
            );
        }
        let is_wide = n_features > n_rows && n_rows > 0;
        let span = is_wide.then(|| RowSpan::new(features, weights, context)).transpose()?;
        let reduced = span.as_ref().map(RowSpan::features);
        let design = DesignMatrix::new(reduced.as_ref().unwrap_or(features), true, context)?;
        let design = design.weighted(weights, target);
        let moments = design.moments()?;
        let of_terms = design.terms.iter().zip(1..).map(|(term, j)| {
            let mean_of = |other| moments.gram[(j, other)] / n_rows as f64;
            let variance = mean_of(j) - mean_of(0).powi(2);
            // A constant column is all zeros, so any cost gives it a coefficient of zero.
            let standardising = if variance > 0.0 { variance } else { 1.0 };
            if is_wide { term.rescaling.factor.powi(2) } else { standardising }
        });
        let costs = std::iter::once(0.0).chain(of_terms).collect();
        work(&PenalisedProblem { design, moments, costs, span: span.as_ref() })
    }

    /// As [`DesignMatrix::model`], for the features first given and in the target's units.
    pub fn model(&self, coefficients: &[f64], n_outputs: usize) -> Result<Linear> {
        let model = self.design.model(coefficients, n_outputs)?;
        let expanded = self.span.map(|span| span.expand(&model, self.design.context));
        Ok(self.design.response.restore(expanded.unwrap_or(Ok(model))?))
    }
}

struct RowSpan<'a> {
    original: &'a Features<'a>,
    standardising: Vec<Rescaling>,
    factor: Cholesky,
}

impl<'a> RowSpan<'a> {
    fn new(original: &'a Features<'a>, weights: Option<&[f64]>, context: &Context) -> Result<Self> {
        const BATCH: usize = 128;
        let (n_rows, n_features) = (original.n_rows(), original.n_features());
        context.afford(2 * n_rows * n_rows * size_of::<f64>(), "The linear model")?;
        let mut products = Mat::zeros(n_rows, n_rows);
        let mut standardising = Vec::with_capacity(n_features);
        let mut batch = Vec::new();
        for first in (0..n_features).step_by(BATCH) {
            context.check()?;
            batch.resize(n_rows * BATCH.min(n_features - first), 0.0);
            for (column, feature) in batch.chunks_mut(n_rows).zip(first..) {
                original.read(feature, 0, column);
                let rescaling = Rescaling::standardising(column, weights);
                column.iter_mut().for_each(|x| *x = rescaling.apply(*x));
                standardising.push(rescaling);
            }
            let by_feature = matrix(&batch, n_rows).transpose();
            add_cross_product(products.as_mut(), by_feature, by_feature);
        }
        // Centred rows sum to zero, so `Z Z'` is singular by a margin that only rounding decides.
        (0..n_rows).for_each(|row| products[(row, row)] += 1e-14 * n_features as f64);
        let factor = Cholesky::damped(products.as_ref(), context)?;
        Ok(Self { original, standardising, factor })
    }

    fn features(&self) -> Features<'_> {
        let columns = self.factor.values.chunks(self.factor.side);
        Features::from_columns(self.factor.side, columns.map(|x| ("", FeatureKind::Numeric, x)))
    }

    fn expand(&self, reduced: &Linear, context: &Context) -> Result<Linear> {
        let n_rows = self.factor.side;
        let mut model = Linear::zero(self.standardising.len(), reduced.outputs.len());
        let mut by_row = Vec::new();
        for (output, from) in model.outputs.iter_mut().zip(&reduced.outputs) {
            output.level = from.level - dot(&from.slopes, &reduced.centres);
            by_row.extend(&from.slopes);
        }
        self.factor.solve_transposed(&mut by_row, context)?;
        let mut column = vec![0.0; n_rows];
        for (feature, &rescaling) in self.standardising.iter().enumerate() {
            context.check()?;
            self.original.read_mapped(feature, 0, &mut column, move |x| rescaling.apply(x));
            model.centres[feature] = rescaling.shift;
            for (output, by_row) in model.outputs.iter_mut().zip(by_row.chunks(n_rows)) {
                output.slopes[feature] = dot(&column, by_row) * rescaling.factor;
            }
        }
        Ok(model)
    }
}
