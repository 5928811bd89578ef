//! Independent, well-conditioned columns that span a design, for fits without a penalty.

use faer::Mat;

use super::aliases::{independent_columns, whitening};
use super::design::{DesignMatrix, MAX_FEATURES, Moments, Term};
use super::model::Linear;
use crate::data::features::FeatureKind;
use crate::learn::TrainingSet;
use crate::learn::mean_variance::MeanVariance;
use crate::numeric::cholesky::Cholesky;
use crate::wording;
use crate::{Result, Warning, fail};

/// A column is aliased when earlier ones explain all but this share of its spread, as in `lm()`,
const ALIASED_SHARE_OF_SPREAD: f64 = 1e-7;
/// or when the rest is no more than the rounding of its values.
const ALIASED_SHARE_OF_SIZE: f64 = 4.0 * f64::EPSILON;

pub struct Basis<'a> {
    pub design: DesignMatrix<'a>,
    pub moments: Moments,
    /// Of the Gram matrix.
    pub factor: Cholesky,
    /// The features that were left out for adding nothing to earlier ones.
    pub aliased: Vec<usize>,
    /// Sets of indicators that sum to one: each feature, with its share of the rows.
    complete_sets: Vec<Vec<(usize, f64)>>,
}

impl<'a> Basis<'a> {
    pub fn new(mut design: DesignMatrix<'a>) -> Result<Self> {
        let n_features = design.terms.len();
        if n_features > MAX_FEATURES {
            fail!(
                TooLarge,
                "A linear model without a penalty takes at most {MAX_FEATURES} features, counting \
                 each level of a factor, and this one has {n_features}. Use fewer, for instance \
                 through `prep_select()` or `prep_target_encode()`."
            );
        }
        let mut moments = design.moments()?;
        let complete_sets = complete_sets(&design, &moments.gram);
        let mut candidate = vec![true; n_features];
        complete_sets.iter().for_each(|set| candidate[set[0].0] = false);

        let first = design.first_term();
        let varies = |&j: &usize| j < first || (candidate[j - first] && moments.gram[(j, j)] > 0.0);
        let columns: Vec<usize> = (0..design.width()).filter(varies).collect();
        moments = keep_columns(&mut design, &moments, &columns);

        let factor = match plain_factor(&design, &moments.gram)? {
            Some(factor) => factor,
            None => drop_aliased(&mut design, &mut moments)?,
        };
        design.terms.iter().for_each(|term| candidate[term.feature] = false);
        let aliased = (0..n_features).filter(|&feature| candidate[feature]).collect();
        Ok(Self { design, moments, factor, aliased, complete_sets })
    }

    /// For a fit that needs `X'X` only roughly, and not its factor. Columns that are independent on a
    /// sample are so on all rows, unless it missed outliers. Levels need their exact shares.
    pub fn from_sample(design: DesignMatrix<'a>, set: &TrainingSet) -> Result<Self> {
        let is_number = |term: &Term| design.features.kind(term.feature) == FeatureKind::Numeric;
        let sample = design.sample(50 * design.width());
        if let Some(sample) = sample.filter(|_| design.terms.iter().all(is_number)) {
            let mut basis = Self::new(sample)?;
            basis.moments.gram /= basis.design.share_visited();
            let is_foreseen = |(term, j): (&Term, usize)| {
                let MeanVariance { mean, variance } = set.mean_variances()[term.feature];
                let square =
                    variance * term.rescaling.factor.powi(2) + term.rescaling.apply(mean).powi(2);
                square * design.n_rows() as f64 <= 2.0 * basis.moments.gram[(j, j)]
            };
            if basis.aliased.is_empty()
                && basis.design.whitening.is_none()
                && design.terms.iter().zip(design.first_term()..).all(is_foreseen)
            {
                return Ok(Self { design, ..basis });
            }
        }
        Self::new(design)
    }

    /// The coefficients of the design for its response.
    pub fn least_squares(&self) -> Result<Vec<f64>> {
        let mut coefficients = self.moments.cross.clone();
        self.factor.solve(&mut coefficients, self.design.context)?;
        Ok(coefficients)
    }

    /// As [`DesignMatrix::model`], in the target's units, and with the effects of a factor's levels
    /// averaging zero over the training rows. An unseen level, all zeros, gets the average effect.
    pub fn model(&self, coefficients: &[f64], n_outputs: usize) -> Result<Linear> {
        let mut model = self.design.model(coefficients, n_outputs)?;
        for set in &self.complete_sets {
            let outside = 1.0 - set.iter().map(|&(j, _)| model.centres[j]).sum::<f64>();
            for output in &mut model.outputs {
                let average: f64 = set.iter().map(|&(j, share)| share * output.slopes[j]).sum();
                set.iter().for_each(|&(j, _)| output.slopes[j] -= average);
                output.level += average * outside;
            }
        }
        Ok(self.design.response.restore(model))
    }

    pub fn warnings(&self) -> Vec<Warning> {
        if self.aliased.is_empty() {
            return Vec::new();
        }
        let names: Vec<&str> = self.aliased.iter().map(|&j| self.design.features.name(j)).collect();
        let reason = if self.design.width() >= self.design.n_rows() {
            "There are too few rows for so many columns. Use fewer predictors, or a penalty."
        } else {
            "An aliased column is constant, or a linear combination of earlier ones."
        };
        let message =
            format!("Left out of the linear fit as aliased: {}. {reason}", wording::names(&names));
        vec![Warning::new("aliased", message)]
    }
}

/// The factor of a Gram matrix that can be trusted to have no aliased column.
fn plain_factor(design: &DesignMatrix, gram: &Mat<f64>) -> Result<Option<Cholesky>> {
    Ok(Cholesky::accurate(gram.as_ref(), gram, design.context)?.filter(|factor| {
        let pivots = factor.lower().diagonal().column_vector().iter();
        pivots.zip(tolerances(design, gram)).all(|(&pivot, least)| pivot > least)
    }))
}

/// Drops the aliased columns, and whitens the rest unless their Gram matrix can be trusted.
fn drop_aliased(design: &mut DesignMatrix, moments: &mut Moments) -> Result<Cholesky> {
    let tolerances = tolerances(design, &moments.gram);
    let context = design.context;
    let columns = independent_columns(design, &moments.gram, &tolerances)?;
    *moments = keep_columns(design, moments, &columns);
    if let Some(factor) = Cholesky::accurate(moments.gram.as_ref(), &moments.gram, context)? {
        return Ok(factor);
    }
    design.whitening = Some(whitening(&moments.gram, context)?);
    *moments = design.moments()?;
    Cholesky::damped(moments.gram.as_ref(), context)
}

/// Returns the moments of the columns that are kept.
fn keep_columns(design: &mut DesignMatrix, moments: &Moments, columns: &[usize]) -> Moments {
    let (first, width) = (design.first_term(), columns.len());
    design.terms = columns[first..].iter().map(|&j| design.terms[j - first]).collect();
    let gram = Mat::from_fn(width, width, |i, j| moments.gram[(columns[i], columns[j])]);
    Moments { gram, cross: columns.iter().map(|&j| moments.cross[j]).collect() }
}

/// The least norm that each column must keep once earlier columns are projected out.
fn tolerances(design: &DesignMatrix, gram: &Mat<f64>) -> Vec<f64> {
    let first = design.first_term();
    let of_terms = design.terms.iter().zip(first..).map(|(term, j)| {
        let shifted_away =
            (term.rescaling.shift * term.rescaling.factor).abs() * gram[(0, 0)].sqrt();
        (ALIASED_SHARE_OF_SPREAD * gram[(j, j)].sqrt()).max(ALIASED_SHARE_OF_SIZE * shifted_away)
    });
    (0..first).map(|j| ALIASED_SHARE_OF_SPREAD * gram[(j, j)].sqrt()).chain(of_terms).collect()
}

/// A set from which selection has removed a level is not complete, and needs no column dropped.
fn complete_sets(design: &DesignMatrix, gram: &Mat<f64>) -> Vec<Vec<(usize, f64)>> {
    let kind = |feature| design.features.kind(feature);
    let share = |feature: usize| {
        let rescaling = design.terms[feature].rescaling;
        (feature, rescaling.shift + gram[(feature + 1, 0)] / gram[(0, 0)] / rescaling.factor)
    };
    let is_indicator =
        |&j: &usize| design.intercept && matches!(kind(j), FeatureKind::Indicator { .. });
    let shares: Vec<_> = (0..design.terms.len()).filter(is_indicator).map(share).collect();
    let sets = shares.chunk_by(|a, b| kind(a.0) == kind(b.0));
    let total = |set: &[(usize, f64)]| set.iter().map(|(_, share)| share).sum::<f64>();
    sets.filter(|set| (total(set) - 1.0).abs() < 1e-11).map(<[_]>::to_vec).collect()
}
