//! Coefficients with their covariance, for reading rather than predicting.
//!
//! With clusters, the covariance is the sandwich `c B⁻¹ (Σ u u') B⁻¹`, where `B` is the curvature of
//! the loss, `u` a cluster's summed gradient, and `c = G / (G - 1) × (n - 1) / (n - p)` for `G`
//! clusters. Intervals then have `G - 1` degrees of freedom.

use rayon::prelude::*;
use serde::Serialize;

use super::algebra::{Cholesky, add_cross_product, dot, matrix, matrix_mut, mirrored};
use super::basis::Basis;
use super::design::{Block, Design, Response};
use super::huber::{HuberSettings, write_residuals};
use super::likelihood::{Classes, Objective};
use super::logistic::maximise_likelihood;
use super::minimise::Ending;
use crate::features::Features;
use crate::{Context, Result, fail};

pub struct Regression<'a> {
    pub features: &'a Features<'a>,
    pub intercept: bool,
    /// Inverse variances.
    pub prior_weights: Option<&'a [f64]>,
    /// One code per row, using every number from zero to the highest.
    pub clusters: Option<&'a [u32]>,
}

#[derive(Serialize)]
pub struct Estimates {
    /// For each outcome, any intercept and then one per feature; `NaN` where aliased.
    pub coefficients: Vec<f64>,
    /// A matrix `S`, one row per coefficient, for which `S S'` is their covariance. Unlike the
    /// covariance itself, it gives accurate standard errors of predictions.
    pub covariance_root: Vec<f64>,
    /// For intervals; infinite for normal ones.
    pub degrees_of_freedom: f64,
}

#[derive(Serialize)]
pub struct RobustEstimates {
    pub estimates: Estimates,
    pub scale: f64,
    pub iterations: u32,
    pub converged: bool,
}

impl<'a> Regression<'a> {
    pub fn least_squares(&self, target: &[f64], context: &Context) -> Result<Estimates> {
        let mut residuals = vec![0.0; target.len()];
        let roots = self.row_scale();
        let (basis, response) = self.basis(roots.as_deref(), target, context)?;
        let coefficients = basis.least_squares();
        write_residuals(&basis.design, &response, &coefficients, &mut residuals, context)?;
        let root = self.numeric_root(&basis, &residuals, f64::INFINITY, context)?;
        Ok(self.numeric_estimates(&basis, &response, &coefficients, root))
    }

    /// Also writes each row's residual and robustness weight.
    pub fn huber(
        &self,
        target: &[f64],
        settings: HuberSettings,
        residuals: &mut [f64],
        weights: &mut [f64],
        context: &Context,
    ) -> Result<RobustEstimates> {
        let roots = self.row_scale();
        let (basis, response) = self.basis(roots.as_deref(), target, context)?;
        let fit = settings.reweight(&basis, &response, residuals, weights, context)?;
        fit.warning().into_iter().for_each(|warning| context.warn(warning));
        let root = self.numeric_root(&basis, residuals, settings.k * fit.scale, context)?;
        if roots.is_some() {
            let unweighted = Design { row_scale: None, ..basis.design.clone() };
            write_residuals(&unweighted, &response, &fit.coefficients, residuals, context)?;
        }
        let unit = response.rescaling.factor.recip();
        residuals.par_chunks_mut(CHUNK).for_each(|part| part.iter_mut().for_each(|r| *r *= unit));
        let estimates = self.numeric_estimates(&basis, &response, &fit.coefficients, root);
        let (iterations, converged) = (fit.iterations, fit.converged);
        Ok(RobustEstimates { estimates, scale: fit.scale * unit, iterations, converged })
    }

    /// The log odds of each later class against the first. Where the classes are separated there
    /// is no finite estimate to put an interval around, so the covariance is `NaN`.
    pub fn logistic(&self, codes: &[u32], n_labels: usize, context: &Context) -> Result<Estimates> {
        let classes = Classes::new(codes, n_labels);
        if classes.present.len() < n_labels.max(2) {
            fail!(
                BadInput,
                "Logistic regression needs rows of every class, and two or more classes."
            );
        }
        let basis = Basis::new(Design::new(self.features, true)?, None, context)?;
        let (coefficients, ending) = maximise_likelihood(&basis, &classes, context)?;
        basis.warnings().into_iter().chain(ending.warning()).for_each(|found| context.warn(found));
        let objective = Objective { design: &basis.design, classes: &classes, ridge: Vec::new() };
        let hessian = objective.evaluate(&coefficients, true, context)?.hessian;
        let bread = hessian.and_then(|hessian| Cholesky::new(hessian.as_ref()));
        let root = match (bread.filter(|_| ending == Ending::Converged), self.clusters) {
            (None, _) => vec![f64::NAN; coefficients.len()],
            (Some(bread), None) => bread.inverse_root(),
            (Some(bread), Some(clusters)) => {
                sandwich(&basis, &bread, clusters, context, |block| {
                    let (mut probabilities, _) = objective.probabilities(block, &coefficients);
                    objective.errors(block, &mut probabilities).to_vec()
                })?
            }
        };
        let coefficients = basis.design.model(&coefficients, classes.n_free()).coefficients();
        Ok(self.estimates(&basis, coefficients, &root, f64::INFINITY))
    }

    fn row_scale(&self) -> Option<Vec<f64>> {
        self.prior_weights.map(|weights| weights.iter().map(|weight| weight.sqrt()).collect())
    }

    fn basis<'b>(
        &'b self,
        row_scale: Option<&'b [f64]>,
        target: &'b [f64],
        context: &Context,
    ) -> Result<(Basis<'b>, Response<'b>)> {
        let design = Design { row_scale, ..Design::new(self.features, self.intercept)? };
        let response = Response::new(target, &design);
        let basis = Basis::new(design, Some(&response), context)?;
        if basis.design.width() == 0 {
            fail!(
                BadInput,
                "There is nothing to estimate. Add an intercept or a non-zero predictor."
            );
        }
        basis.warnings().into_iter().for_each(|warning| context.warn(warning));
        Ok((basis, response))
    }

    /// For a loss whose slope is the residual clamped to `threshold`. Without clusters this is
    /// Huber's corrected covariance, as in `rlm()`, and with no threshold that of least squares.
    fn numeric_root(
        &self,
        basis: &Basis,
        residuals: &[f64],
        threshold: f64,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let (n, p) = (residuals.len() as f64, basis.design.width() as f64);
        if n <= p || threshold == 0.0 {
            return Ok(vec![if n <= p { f64::NAN } else { 0.0 }; basis.design.width()]);
        }
        let pull = |residual: &f64| residual.clamp(-threshold, threshold);
        let is_inside = |residual: &f64| f64::from(residual.abs() <= threshold);
        let sums = residuals.par_chunks(CHUNK).map(|part| {
            part.iter()
                .fold((0.0, 0.0), |sums, r| (sums.0 + pull(r).powi(2), sums.1 + is_inside(r)))
        });
        let (squares, inside): (Vec<f64>, Vec<f64>) = sums.unzip();
        let (squares, inside) = (squares.iter().sum::<f64>(), inside.iter().sum::<f64>() / n);
        let Some(clusters) = self.clusters else {
            let correction = 1.0 + p * (1.0 - inside) / (inside * (n - 1.0));
            let deviation = (squares / (n - p)).sqrt() * correction / inside;
            return Ok(basis.factor.inverse_root().iter().map(|value| value * deviation).collect());
        };
        let slopes: Vec<f64> = residuals.iter().map(is_inside).collect();
        let observed = Cholesky::new(basis.design.weighted_gram(&slopes, context)?.as_ref());
        // A level whose rows are all outliers has no curvature, so the average stands in for it.
        let bread = match observed.filter(|factor| factor.is_accurate(&basis.moments.gram)) {
            Some(factor) => factor,
            None => Cholesky::damped((&basis.moments.gram * inside).as_ref())?,
        };
        sandwich(basis, &bread, clusters, context, |block| {
            residuals[block.rows()].iter().map(pull).collect()
        })
    }

    fn numeric_estimates(
        &self,
        basis: &Basis,
        response: &Response,
        coefficients: &[f64],
        mut root: Vec<f64>,
    ) -> Estimates {
        root.iter_mut().for_each(|value| *value /= response.rescaling.factor);
        let coefficients = response.restore(basis.design.model(coefficients, 1)).coefficients();
        let residual_degrees = basis.design.n_rows() - basis.design.width();
        self.estimates(basis, coefficients, &root, residual_degrees as f64)
    }

    /// `root` is for the columns of the basis, and `coefficients` already for the features.
    fn estimates(
        &self,
        basis: &Basis,
        mut coefficients: Vec<f64>,
        root: &[f64],
        degrees_of_freedom: f64,
    ) -> Estimates {
        let stride = self.features.n_features() + 1;
        for outcome in coefficients.chunks_mut(stride) {
            basis.aliased().iter().for_each(|&feature| outcome[feature + 1] = f64::NAN);
        }
        let root = basis.design.model(root, root.len() / basis.design.width()).coefficients();
        let skipped = usize::from(!self.intercept);
        let shown = |all: &[f64]| all.chunks(stride).flat_map(|c| &c[skipped..]).copied().collect();
        let between_clusters = self.clusters.map(|clusters| count(clusters) as f64 - 1.0);
        Estimates {
            coefficients: shown(&coefficients),
            covariance_root: shown(&root),
            degrees_of_freedom: between_clusters.unwrap_or(degrees_of_freedom),
        }
    }
}

const CHUNK: usize = 1 << 14;

fn count(clusters: &[u32]) -> usize {
    clusters.iter().max().map_or(0, |&highest| highest as usize + 1)
}

/// A root of the cluster-robust covariance. A row's gradient is its values times each of its
/// `pulls`, which come column by column for a block.
fn sandwich(
    basis: &Basis,
    bread: &Cholesky,
    clusters: &[u32],
    context: &Context,
    pulls: impl Fn(&Block) -> Vec<f64>,
) -> Result<Vec<f64>> {
    let (design, size, n_clusters) = (&basis.design, bread.lower().nrows(), count(clusters));
    let mut gradients = vec![0.0; size * n_clusters];
    let mut block = Block::default();
    for start in (0..design.n_rows()).step_by(design.block_rows()) {
        context.check()?;
        design.read(start, &mut block);
        let pulls = pulls(&block);
        let columns = || block.values.chunks(block.n_rows);
        let pairs = pulls.chunks(block.n_rows).flat_map(|pulls| columns().map(move |x| (pulls, x)));
        for (j, (pulls, column)) in pairs.enumerate() {
            for ((pull, x), &cluster) in pulls.iter().zip(column).zip(&clusters[start..]) {
                gradients[cluster as usize * size + j] += pull * x;
            }
        }
    }
    let (n, g) = (design.n_rows() as f64, n_clusters as f64);
    let adjustment = (g / (g - 1.0) * (n - 1.0) / (n - size as f64)).sqrt();
    if n_clusters > size {
        gradients = square_root_of_products(&gradients, size)?;
    }
    bread.solve(&mut gradients);
    Ok(gradients.iter().map(|value| value * adjustment).collect())
}

/// A square `L` with `L L' = U U'`, for the `size` rows of `U`.
fn square_root_of_products(vectors: &[f64], size: usize) -> Result<Vec<f64>> {
    let mut products = vec![0.0; size * size];
    if dot(vectors, vectors) == 0.0 {
        return Ok(products);
    }
    let by_cluster = matrix(vectors, size).transpose();
    add_cross_product(matrix_mut(&mut products, size), by_cluster, by_cluster);
    let factor = Cholesky::damped(mirrored(matrix(&products, size)).as_ref())?;
    matrix_mut(&mut products, size).copy_from(factor.lower());
    Ok(products)
}
