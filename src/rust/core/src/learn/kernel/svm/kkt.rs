//! The Karush-Kuhn-Tucker conditions of the dual problem, and the rows that violate them most.

use crate::numeric::bits::sort_key;
use crate::numeric::vector::rows_where;

/// One row's `β`.
#[derive(Clone, Copy, Debug)]
pub struct DualVariable {
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
}

impl DualVariable {
    /// How fast the objective falls as the weight rises.
    #[inline(always)]
    pub fn rise(&self, residual: f64, epsilon: f64) -> f64 {
        let slope = residual + if self.value < 0.0 { epsilon } else { -epsilon };
        if self.value < self.upper { slope } else { f64::NEG_INFINITY }
    }

    /// How fast the objective rises as the weight falls.
    #[inline(always)]
    pub fn fall(&self, residual: f64, epsilon: f64) -> f64 {
        let slope = residual + if self.value > 0.0 { -epsilon } else { epsilon };
        if self.value > self.lower { slope } else { f64::INFINITY }
    }

    /// The next bound or kink above.
    #[inline(always)]
    pub fn ceiling(&self) -> f64 {
        if self.value < 0.0 { 0.0 } else { self.upper }
    }

    #[inline(always)]
    pub fn floor(&self) -> f64 {
        if self.value > 0.0 { 0.0 } else { self.lower }
    }

    pub fn is_free(&self) -> bool {
        (self.value != 0.0) & (self.lower < self.value) & (self.value < self.upper)
    }
}

/// The slopes of all rows. The optimum is reached when no rise exceeds any fall.
pub struct Violations {
    pub rises: Vec<f64>,
    falls: Vec<f64>,
    highest: f64,
    lowest: f64,
}

impl Violations {
    pub fn new(weights: &[DualVariable], residuals: &[f64], epsilon: f64) -> Self {
        let rows = || weights.iter().zip(residuals);
        let rises: Vec<f64> = rows().map(|(weight, &r)| weight.rise(r, epsilon)).collect();
        let falls: Vec<f64> = rows().map(|(weight, &r)| weight.fall(r, epsilon)).collect();
        let highest = rises.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let lowest = falls.iter().copied().fold(f64::INFINITY, f64::min);
        Self { rises, falls, highest, lowest }
    }

    /// The largest violation.
    pub fn gap(&self) -> f64 {
        self.highest - self.lowest
    }

    pub fn middle(&self) -> f64 {
        (self.highest + self.lowest) / 2.0
    }

    /// The rows that could be in a pair that improves the objective.
    pub fn active(&self) -> Vec<u32> {
        let can_move = |row| (self.rises[row] >= self.lowest) | (self.falls[row] <= self.highest);
        rows_where(self.rises.len(), can_move)
    }

    /// Fills `rows` up to `size` with those that gain most by rising, and most by falling.
    pub fn fill(mut self, mut rows: Vec<u32>, size: usize) -> Vec<u32> {
        self.rises.iter_mut().for_each(|rise| *rise = -*rise);
        for (mut slopes, sides_left) in [(self.rises, 2), (self.falls, 1)] {
            rows.iter().for_each(|&row| slopes[row as usize] = f64::INFINITY);
            let open = rows_where(slopes.len(), |row| slopes[row].is_finite());
            let mut ranked: Vec<_> =
                open.iter().map(|&row| (sort_key(slopes[row as usize]), row)).collect();
            let count = (size - rows.len()) / sides_left;
            if count < ranked.len() {
                ranked.select_nth_unstable(count);
                ranked.truncate(count);
            }
            // The order within a selection is up to the standard library; results must not be.
            ranked.sort_unstable();
            rows.extend(ranked.iter().rev().map(|&(_, row)| row));
        }
        rows
    }
}
