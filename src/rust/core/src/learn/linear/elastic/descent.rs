//! Cyclic coordinate descent on a penalised quadratic (Friedman, Hastie and Tibshirani, 2010).

use faer::Mat;

use super::dots::{mixed_dot, sum_lanes};
use super::problem::Problem;
use crate::numeric::simd::vectorised;
use crate::{Context, Result};

/// `lasso Σ|b| + ridge Σb² / 2`, over all coefficients but the first.
#[derive(Clone, Copy)]
pub struct Penalty {
    pub lasso: f64,
    pub ridge: f64,
}

impl Penalty {
    pub fn of(self, at: usize, b: f64) -> f64 {
        if at == 0 { 0.0 } else { self.lasso * b.abs() + self.ridge * b * b / 2.0 }
    }

    /// Soft thresholding. `pull` is the gradient plus the curvature times the present value.
    #[inline(always)]
    fn minimiser(self, at: usize, pull: f64, curvature: f64) -> f64 {
        match pull.abs() - self.lasso {
            _ if curvature <= 0.0 => 0.0,
            _ if at == 0 => pull / curvature,
            excess if excess > 0.0 => excess.copysign(pull) / (curvature + self.ridge),
            _ => 0.0,
        }
    }

    /// What to subtract from one feature's coefficients in all classes. That leaves the loss as it
    /// is, so descent alone would find it only slowly.
    pub fn best_shift(self, coefficients: &mut [f64]) -> f64 {
        coefficients.sort_unstable_by(f64::total_cmp);
        let (n, sum) = (coefficients.len() as f64, coefficients.iter().sum::<f64>());
        let slope = |shift: f64, n_below: usize| {
            self.lasso * (2.0 * n_below as f64 - n) + self.ridge * (n * shift - sum)
        };
        let left = |shift: f64| slope(shift, coefficients.partition_point(|&b| b < shift));
        let right = |shift: f64| slope(shift, coefficients.partition_point(|&b| b <= shift));
        if left(0.0) <= 0.0 && right(0.0) >= 0.0 {
            return 0.0;
        }
        let turn = coefficients.iter().copied().find(|&b| right(b) >= 0.0).unwrap_or(0.0);
        if left(turn) > 0.0 { turn - left(turn) / (self.ridge * n) } else { turn }
    }
}

/// A quadratic loss that keeps track of its gradient as coefficients move.
pub trait Quadratic {
    /// The descent direction and the curvature along one coordinate.
    fn along(&self, at: usize) -> (f64, f64);
    fn advance(&mut self, at: usize, step: f64);
}

/// Covariance updates: a step costs a column of `X'WX`, whatever the number of rows.
pub struct OnGram<'a> {
    pub gram: &'a Mat<f64>,
    pub gradient: &'a mut [f64],
}

impl Quadratic for OnGram<'_> {
    #[inline(always)]
    fn along(&self, at: usize) -> (f64, f64) {
        (self.gradient[at], self.gram[(at, at)])
    }

    #[inline(always)]
    fn advance(&mut self, at: usize, step: f64) {
        let column = self.gram.col_as_slice(at);
        self.gradient.iter_mut().zip(column).for_each(|(gradient, x)| *gradient -= step * x);
    }
}

/// Residual updates: a step costs a column of the data, whatever the number of features.
pub struct OnRows<'a> {
    problem: &'a Problem,
    weights: &'a [f64],
    /// Each times its weight.
    residuals: Vec<f64>,
    curvatures: Vec<f64>,
}

impl<'a> OnRows<'a> {
    pub fn new(
        problem: &'a Problem,
        weights: &'a [f64],
        residuals: Vec<f64>,
        working: &[usize],
    ) -> Self {
        let mut curvatures = vec![0.0; problem.width()];
        vectorised!(for &at in working {
            curvatures[at] = sum_lanes(problem.column(at), weights, |x, w| x * x * w);
        });
        Self { problem, weights, residuals, curvatures }
    }
}

impl Quadratic for OnRows<'_> {
    #[inline(always)]
    fn along(&self, at: usize) -> (f64, f64) {
        (mixed_dot(self.problem.column(at), &self.residuals), self.curvatures[at])
    }

    #[inline(always)]
    fn advance(&mut self, at: usize, step: f64) {
        let rows = self.residuals.iter_mut().zip(self.problem.column(at)).zip(self.weights);
        rows.for_each(|((residual, &x), weight)| *residual -= step * weight * f64::from(x));
    }
}

pub struct Descent<'a> {
    pub penalty: Penalty,
    /// It ends when no step of a sweep lowers the loss by about this much.
    pub tolerance: f64,
    pub sweeps_left: usize,
    pub context: &'a Context,
}

impl Descent<'_> {
    /// After each sweep of all `working` coordinates, it settles those that are not zero.
    pub fn minimise(
        &mut self,
        mut loss: impl Quadratic,
        working: &[usize],
        coefficients: &mut [f64],
    ) -> Result<()> {
        while self.sweep(&mut loss, working, coefficients)? {
            let active =
                Vec::from_iter(working.iter().copied().filter(|&j| coefficients[j] != 0.0));
            while self.sweep(&mut loss, &active, coefficients)? {}
        }
        Ok(())
    }

    /// Whether another sweep is called for.
    fn sweep(
        &mut self,
        loss: &mut impl Quadratic,
        coordinates: &[usize],
        coefficients: &mut [f64],
    ) -> Result<bool> {
        self.context.check()?;
        self.sweeps_left = self.sweeps_left.saturating_sub(1);
        let (penalty, mut largest) = (self.penalty, 0.0_f64);
        vectorised!(for &at in coordinates {
            let ((gradient, curvature), old) = (loss.along(at), coefficients[at]);
            let new = penalty.minimiser(at, gradient + curvature * old, curvature);
            if new != old {
                coefficients[at] = new;
                loss.advance(at, new - old);
                largest = largest.max(curvature * (new - old).powi(2));
            }
        });
        Ok(largest > self.tolerance && self.sweeps_left > 0)
    }
}
