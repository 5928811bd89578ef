//! The dual problem of support vector regression and classification, in one form:
//!
//! minimise `½ βᵀKβ - yᵀβ + ε Σ|β|` subject to `Σβ = 0` and `lower ≤ β ≤ upper`.
//!
//! Regression has the bounds `±cost`. Classification has `y = ±1`, `ε = 0` and `0 ≤ yβ ≤ cost`.
//! It is solved by decomposition (Joachims, 1999): optimise a working set, then update every
//! residual `y - Kβ` in one parallel pass. Shrinking sets aside the rows at a bound, which are
//! checked again before the end.

use super::gram::Gram;
use super::kkt::{DualVariable, Violations};
use super::smo::{MAX_SIZE, WorkingSet};
use crate::Result;
use crate::data::frame::gather;
use crate::learn::kernel::expansion::Term;
use crate::learn::kernel::points::LANES;
use crate::learn::kernel::progress::Progress;
use crate::numeric::vector::rows_where;

/// A part of the problem is solved until the gap is this share of what it was. Going further
/// would be undone by the rows outside it.
const PART_GAP: f64 = 0.1;

const STEPS_PER_ROW: usize = 20;

pub struct Dual {
    pub weights: Vec<DualVariable>,
    pub residuals: Vec<f64>,
    pub epsilon: f64,
}

impl Dual {
    /// False if the limit on steps came before the gap fell to `tolerance`.
    pub fn solve(&mut self, gram: &Gram, tolerance: f64, progress: &Progress) -> Result<bool> {
        let mut steps_left = 20_000_000 + 2000 * self.weights.len();
        self.improve(gram, tolerance, &mut steps_left, progress)
    }

    /// The intercept: the slope that free rows share, or else the middle of the range allowed.
    pub fn bias(&self) -> f64 {
        let slopes = self.slopes();
        match gather(&slopes.rises, &self.free_rows()) {
            free if free.is_empty() => slopes.middle(),
            free => free.iter().sum::<f64>() / free.len() as f64,
        }
    }

    fn improve(
        &mut self,
        gram: &Gram,
        tolerance: f64,
        steps_left: &mut usize,
        progress: &Progress,
    ) -> Result<bool> {
        let (n, context) = (self.weights.len(), progress.context);
        let (mut rows, mut kernel) = (Vec::new(), Vec::new());
        let mut first_gap = None;
        loop {
            let slopes = self.slopes();
            let (gap, middle) = (slopes.gap(), slopes.middle());
            if gap <= tolerance || *steps_left == 0 {
                return Ok(gap <= tolerance);
            }
            let first_gap: f64 = *first_gap.get_or_insert(gap);
            progress.report((first_gap / gap).ln() / (first_gap / tolerance).ln())?;

            let (active, free) = (slopes.active(), self.free_rows());
            let size = working_set_size(n, free.len());
            let part = if (size..n / 2).contains(&active.len()) {
                rows = active;
                let (mut part, target) = (self.take(&rows), tolerance.max(gap * PART_GAP));
                part.improve(&gram.take(&rows), target, steps_left, &Progress::silent(context))?;
                part
            } else {
                rows = slopes.fill(self.keep(free, &rows, size), size);
                gram.block(&rows, &mut kernel, context)?;
                let mut part = self.take(&rows);
                part.residuals.iter_mut().for_each(|r| *r = (*r - middle) / gap);
                // Aims a little past the tolerance, so that rounding cannot leave it just short.
                let target = PART_GAP.max(0.9 * tolerance / gap) as f32;
                let Self { ref mut weights, ref residuals, epsilon } = part;
                let set = WorkingSet { kernel: &kernel, weights, residuals, epsilon, unit: gap };
                let steps = set.optimise(target, STEPS_PER_ROW * size);
                *steps_left = steps_left.saturating_sub(steps.max(size));
                part
            };
            let changes = self.adopt(&rows, part.weights);
            gram.add_rows(changes, &mut self.residuals, context)?;
        }
    }

    /// The start of a working set: the free rows, which move together. If they do not all fit, the
    /// latest of them, so that successive sets overlap.
    fn keep(&self, free: Vec<u32>, previous: &[u32], size: usize) -> Vec<u32> {
        if free.len() + 32 <= size {
            return free;
        }
        let latest = previous.iter().rev().filter(|&&row| self.weights[row as usize].is_free());
        latest.copied().take(size / 2).collect()
    }

    /// Sets the weights of `rows`, and gives the terms that bring the residuals up to date.
    fn adopt(&mut self, rows: &[u32], weights: Vec<DualVariable>) -> Vec<Term> {
        let changes = rows.iter().zip(weights).map(|(&centre, new)| {
            let old = std::mem::replace(&mut self.weights[centre as usize], new);
            Term { centre, output: 0, weight: old.value - new.value }
        });
        changes.filter(|term| term.weight != 0.0).collect()
    }

    fn take(&self, rows: &[u32]) -> Self {
        let (weights, residuals) = (gather(&self.weights, rows), gather(&self.residuals, rows));
        Self { weights, residuals, epsilon: self.epsilon }
    }

    fn free_rows(&self) -> Vec<u32> {
        rows_where(self.weights.len(), |row| self.weights[row].is_free())
    }

    fn slopes(&self) -> Violations {
        Violations::new(&self.weights, &self.residuals, self.epsilon)
    }
}

/// Room for the free rows and some new ones. Its kernel takes `size²` values and each round passes
/// over all `n` rows, so a larger problem repays a larger set.
fn working_set_size(n: usize, n_free: usize) -> usize {
    let largest = (n / 16).clamp(MAX_SIZE / 2, MAX_SIZE);
    (48 + n_free * 9 / 8).max(2 * n.isqrt()).min(largest).next_multiple_of(LANES)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::Context;
    use crate::learn::kernel::points::Points;
    use crate::learn::kernel::svm::Kernel;
    use crate::runtime::seed::Seed;

    /// The sizes take the cached, the uncached and the shrinking paths.
    #[test]
    fn solutions_are_optimal_by_an_independent_calculation() {
        let cases = [(Kernel::Rbf, 300), (Kernel::Rbf, 3000), (Kernel::Linear, 500)];
        for (kernel, n) in cases {
            let mut generator = Seed(1).generator();
            let values = (0..n * 4).map(|_| generator.random_range(-1.0..1.0)).collect();
            let points: Points<f32> = Points { len: n, width: 4, values };
            let outcome = |row| f64::from(points.get(row)[0]).sin() + generator.random::<f64>();
            let target: Vec<f64> = (0..n).map(outcome).collect();
            let weights = vec![DualVariable { value: 0.0, lower: -2.0, upper: 2.0 }; n];
            let mut dual = Dual { weights, residuals: target.clone(), epsilon: 0.1 };
            let (gram, context) = (Gram::new(kernel, points.clone()), Context::default());
            assert!(dual.solve(&gram, 1e-3, &Progress::silent(&context)).unwrap());

            let between = |a: usize, b: usize| {
                let pairs = points.get(a).iter().zip(points.get(b));
                let pairs = pairs.map(|(&a, &b)| (f64::from(a), f64::from(b)));
                match kernel {
                    Kernel::Rbf => pairs.map(|(a, b)| -(a - b) * (a - b)).sum::<f64>().exp2(),
                    Kernel::Linear => pairs.map(|(a, b)| a * b).sum(),
                }
            };
            let bias = dual.bias();
            for (row, weight) in dual.weights.iter().enumerate() {
                let fitted: f64 = (0..n).map(|at| dual.weights[at].value * between(row, at)).sum();
                let error = target[row] - fitted - bias;
                assert!(weight.value.abs() <= 2.0);
                assert!(weight.value == 0.0 || error * weight.value.signum() > 0.1 - 1.1e-3);
                assert!(weight.value.abs() == 2.0 || error.abs() < 0.1 + 1.1e-3);
            }
            assert!(dual.weights.iter().map(|weight| weight.value).sum::<f64>().abs() < 1e-9);
        }
    }
}
