//! Logistic regression of shares on a few columns, by Newton's method with step halving.

use faer::Mat;
use ndarray::{Array1, Array2};

use super::cholesky::solve_block;

/// A normal prior on a coefficient: its mean and its precision.
pub type Prior = (f64, f64);

/// The posterior mode. `cases` has the share of positives and the weight of each row of `x`. It
/// stops when no step lowers the loss by `tolerance`.
pub fn fit_logistic(
    x: &Array2<f64>,
    cases: &[(f64, f64)],
    priors: &[Prior],
    tolerance: f64,
) -> Array1<f64> {
    let loss = |coefficients: &Array1<f64>| -> f64 {
        let of_row = |(score, (share, weight)): (f64, &(f64, f64))| {
            weight * (score.max(0.0) + (-score.abs()).exp().ln_1p() - share * score)
        };
        let of_prior = |(b, prior): (&f64, &Prior)| prior.1 * (b - prior.0).powi(2) / 2.0;
        let of_rows = x.dot(coefficients).into_iter().zip(cases).map(of_row);
        of_rows.chain(coefficients.iter().zip(priors).map(of_prior)).sum()
    };
    let size = priors.len();
    let mut coefficients: Array1<f64> = priors.iter().map(|prior| prior.0).collect();
    let mut least = loss(&coefficients);
    for _ in 0..100 {
        let mut gradient =
            Array1::from_shape_fn(size, |j| priors[j].1 * (coefficients[j] - priors[j].0));
        let mut hessian = Mat::from_fn(size, size, |i, j| f64::from(i == j) * priors[j].1);
        for (x, (share, weight)) in x.outer_iter().zip(cases) {
            let given = 1.0 / (1.0 + (-x.dot(&coefficients)).exp());
            for i in 0..size {
                gradient[i] += weight * (given - share) * x[i];
                let curvature = weight * given * (1.0 - given) * x[i];
                (0..=i).for_each(|j| hessian[(i, j)] += curvature * x[j]);
            }
        }
        let mut step = gradient.clone();
        let is_solved = solve_block(hessian.as_mut(), step.as_slice_mut().expect("contiguous"));
        // The loss is convex, so no part of the step gains more than this product.
        if !is_solved || step.dot(&gradient) < tolerance {
            break;
        }
        let trials = (0..30).map(|halvings| &coefficients - &step * 0.5f64.powi(halvings));
        match trials.map(|trial| (loss(&trial), trial)).find(|it| it.0 < least - tolerance) {
            Some(better) => (least, coefficients) = better,
            None => break,
        }
    }
    coefficients
}
