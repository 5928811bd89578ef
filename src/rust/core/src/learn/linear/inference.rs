//! Coefficients with their covariance, for reading rather than predicting.

use rayon::prelude::*;
use serde::Serialize;

use super::basis::Basis;
use super::design::{Block, DesignMatrix};
use super::huber::{HuberSettings, Reweighted, Weighting};
use super::jackknife::jackknife;
use super::leave_one_out::LeftOut;
use super::likelihood::{Classes, Convergence, Objective, probability_changes};
use super::logistic::maximise_likelihood;
use crate::data::bins::sample_positions;
use crate::data::features::Features;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::wald::Estimates;
use crate::postprocess::MOST_ERRORS;
use crate::runtime::seed::Seed;
use crate::split::groups::code_limit;
use crate::{Context, Result, fail};

/// Rows in one task of a pass over the residuals.
const CHUNK: usize = 1 << 14;

pub struct Regression<'a> {
    pub features: &'a Features<'a>,
    pub intercept: bool,
    /// Inverse variances. With `clusters` they may be case weights, but for Huber's loss.
    pub prior_weights: Option<&'a [f64]>,
    /// One code per row, using every number from zero to the highest.
    pub clusters: Option<&'a [u32]>,
}

#[derive(Serialize)]
pub struct RobustEstimates {
    pub estimates: Estimates,
    pub scale: f64,
    pub iterations: u32,
    pub converged: bool,
    #[serde(skip)]
    pub residuals: Vec<f64>,
    /// Of robustness.
    #[serde(skip)]
    pub weights: Vec<f64>,
}

impl<'a> Regression<'a> {
    pub fn least_squares(&self, target: &[f64], context: &Context) -> Result<Estimates> {
        let mut residuals = vec![0.0; target.len()];
        let basis = self.basis(target, context)?;
        let coefficients = basis.least_squares()?;
        basis.design.write_residuals(&coefficients, &mut residuals)?;
        let root = self.numeric_root(&basis, &residuals, f64::INFINITY)?;
        self.numeric_estimates(&basis, &coefficients, root)
    }

    pub fn huber(
        &self,
        target: &[f64],
        settings: HuberSettings,
        context: &Context,
    ) -> Result<RobustEstimates> {
        let basis = self.basis(target, context)?;
        let fit = settings.reweight(&basis, Weighting::InverseVariance)?;
        fit.warning().into_iter().for_each(|warning| context.warn(warning));
        let Reweighted { coefficients, mut residuals, weights, iterations, converged, .. } = fit;
        let root = self.numeric_root(&basis, &residuals, settings.k * fit.scale)?;
        if self.prior_weights.is_some() {
            let unweighted = DesignMatrix { row_scale: None, ..basis.design.clone() };
            unweighted.write_residuals(&coefficients, &mut residuals)?;
        }
        let unit = basis.design.response.rescaling.factor.recip();
        residuals.par_chunks_mut(CHUNK).for_each(|part| part.iter_mut().for_each(|r| *r *= unit));
        let estimates = self.numeric_estimates(&basis, &coefficients, root)?;
        let scale = fit.scale * unit;
        Ok(RobustEstimates { estimates, scale, iterations, converged, residuals, weights })
    }

    /// Some rows, and what a Huber fit without each would predict for it.
    pub fn huber_leave_one_out(
        &self,
        target: &[f64],
        settings: HuberSettings,
        context: &Context,
    ) -> Result<LeftOut> {
        let basis = self.basis(target, context)?;
        let fit = settings.reweight(&basis, Weighting::InverseVariance)?;
        let mut positions = sample_positions(target.len(), MOST_ERRORS, Seed(0));
        positions.retain(|&row| self.prior_weights.is_none_or(|prior| prior[row as usize] > 0.0));
        fit.leave_one_out(&positions)
    }

    /// The log odds of each later class against the first. Where the classes are separated there
    /// is no finite estimate to put an interval around, so the covariance is `NaN`.
    pub fn logistic(&self, codes: &[u32], n_labels: usize, context: &Context) -> Result<Estimates> {
        let classes = Classes::new(codes, n_labels, self.prior_weights);
        if classes.present.len() < n_labels.max(2) {
            fail!(
                BadInput,
                "Logistic regression needs rows of every class, and two or more classes."
            );
        }
        let basis = Basis::new(DesignMatrix::new(self.features, true, context)?)?;
        let (coefficients, convergence) = maximise_likelihood(&basis, &classes)?;
        let warnings = basis.warnings().into_iter().chain(convergence.warning());
        warnings.for_each(|warning| context.warn(warning));
        let objective = Objective { design: &basis.design, classes: &classes, ridge: Vec::new() };
        let hessian = objective.evaluate(&coefficients, true)?.hessian;
        let curvature =
            hessian.map_or(Ok(None), |hessian| Cholesky::new(hessian.as_ref(), 0.0, context))?;
        let probabilities = |block: &Block| objective.probabilities(block, &coefficients).0;
        let psi = |block: &Block| objective.errors(block, &mut probabilities(block)).to_vec();
        let psi_change = |block: &Block, scores: &mut [f64]| {
            probability_changes(&probabilities(block)[block.n_rows..], scores, block.n_rows);
            classes.weigh(block, scores);
        };
        let curvature = curvature.filter(|_| convergence == Convergence::Converged);
        let root = match (curvature, self.clusters) {
            (None, _) => vec![f64::NAN; coefficients.len()],
            (Some(curvature), None) => curvature.inverse_root(context)?,
            (Some(curvature), Some(clusters)) => {
                jackknife(&basis.design, &curvature, clusters, psi, psi_change)?
            }
        };
        let coefficients = basis.design.model(&coefficients, classes.n_free())?.coefficients();
        self.estimates(&basis, coefficients, &root, f64::INFINITY)
    }

    fn basis(&self, target: &'a [f64], context: &'a Context) -> Result<Basis<'a>> {
        let design = DesignMatrix::new(self.features, self.intercept, context)?;
        let basis = Basis::new(design.weighted(self.prior_weights, Some(target)))?;
        if basis.design.width() == 0 {
            fail!(
                BadInput,
                "There is nothing to estimate. Add an intercept or a non-zero predictor."
            );
        }
        basis.warnings().into_iter().for_each(|warning| context.warn(warning));
        Ok(basis)
    }

    /// For a loss whose slope is the residual clamped to `threshold`. Without clusters this is
    /// Huber's corrected covariance, as in `rlm()`, and with no threshold that of least squares.
    fn numeric_root(&self, basis: &Basis, residuals: &[f64], threshold: f64) -> Result<Vec<f64>> {
        let (n, p) = (residuals.len() as f64, basis.design.width() as f64);
        if n <= p || threshold == 0.0 {
            return Ok(vec![if n <= p { f64::NAN } else { 0.0 }; basis.design.width()]);
        }
        let context = basis.design.context;
        let psi = |residual: &f64| residual.clamp(-threshold, threshold);
        let is_inside = |residual: &f64| f64::from(residual.abs() <= threshold);
        let sums = residuals.par_chunks(CHUNK).map(|part| {
            part.iter().fold((0.0, 0.0), |sums, r| (sums.0 + psi(r).powi(2), sums.1 + is_inside(r)))
        });
        let (squares, inside): (Vec<f64>, Vec<f64>) = sums.unzip();
        let (squares, inside) = (squares.iter().sum::<f64>(), inside.iter().sum::<f64>() / n);
        let Some(clusters) = self.clusters else {
            let correction = 1.0 + p * (1.0 - inside) / (inside * (n - 1.0));
            let deviation = (squares / (n - p)).sqrt() * correction / inside;
            let root = basis.factor.inverse_root(context)?;
            return Ok(root.into_iter().map(|value| value * deviation).collect());
        };
        let mut slopes: Vec<f64> = residuals.iter().map(is_inside).collect();
        let observed = basis.design.weighted_gram(&slopes)?;
        // A level whose rows are all outliers has no curvature, so the average stands in for it.
        let curvature = match Cholesky::accurate(observed.as_ref(), &basis.moments.gram, context)? {
            Some(factor) => factor,
            None => {
                slopes.fill(inside);
                Cholesky::damped((&basis.moments.gram * inside).as_ref(), context)?
            }
        };
        let block_psi = |block: &Block| residuals[block.rows()].iter().map(psi).collect();
        let psi_change = |block: &Block, scores: &mut [f64]| {
            scores.iter_mut().zip(&slopes[block.rows()]).for_each(|(score, slope)| *score *= slope);
        };
        jackknife(&basis.design, &curvature, clusters, block_psi, psi_change)
    }

    fn numeric_estimates(
        &self,
        basis: &Basis,
        coefficients: &[f64],
        mut root: Vec<f64>,
    ) -> Result<Estimates> {
        let design = &basis.design;
        root.iter_mut().for_each(|value| *value /= design.response.rescaling.factor);
        let coefficients = design.response.restore(design.model(coefficients, 1)?).coefficients();
        let residual_degrees = design.n_rows() - design.width();
        self.estimates(basis, coefficients, &root, residual_degrees as f64)
    }

    /// `root` is for the columns of the basis, and `coefficients` already for the features.
    fn estimates(
        &self,
        basis: &Basis,
        mut coefficients: Vec<f64>,
        root: &[f64],
        degrees_of_freedom: f64,
    ) -> Result<Estimates> {
        let stride = self.features.n_features() + 1;
        let context = basis.design.context;
        let n_columns = root.len() / basis.design.width();
        // The root is copied on its way to the features, and then to R.
        context.afford(4 * n_columns * stride * size_of::<f64>(), "The table of covariances")?;
        for outcome in coefficients.chunks_mut(stride) {
            basis.aliased.iter().for_each(|&feature| outcome[feature + 1] = f64::NAN);
        }
        let root = basis.design.model(root, n_columns)?.coefficients();
        context.check()?;
        let skipped = usize::from(!self.intercept);
        let shown = |all: &[f64]| all.chunks(stride).flat_map(|c| &c[skipped..]).copied().collect();
        let between_clusters = self.clusters.map(|clusters| code_limit(clusters) as f64 - 1.0);
        Ok(Estimates {
            coefficients: shown(&coefficients),
            covariance_root: shown(&root),
            degrees_of_freedom: between_clusters.unwrap_or(degrees_of_freedom),
        })
    }
}
