//! A few bins that summarise a column: about its quantiles, or its commonest labels.

use rand::seq::index;
use serde::{Deserialize, Serialize};

use crate::numeric::order::{distinct, distinct_numbers};
use crate::runtime::seed::Seed;

/// A number falls in the bin of the nearest value, and a code in that of its own. One more bin
/// takes missing values and other codes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bins {
    /// Ascending.
    pub values: Vec<f64>,
    pub are_codes: bool,
}

impl Bins {
    /// About `most` bins, from ascending values of which none is missing.
    pub fn new(sorted: &[f64], are_codes: bool, most: usize) -> Self {
        let mut values: Vec<f64> = if are_codes || sorted.is_empty() {
            let mut runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
            runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
            runs.iter().take(most).map(|run| run[0]).collect()
        } else {
            (0..most).map(|bin| sorted[(2 * bin + 1) * sorted.len() / (2 * most)]).collect()
        };
        values.dedup();
        // Ties can hide the rare side of a flag from every quantile.
        if !are_codes && (1..most).contains(&values.len()) {
            values.extend([sorted[0], sorted[sorted.len() - 1]]);
        }
        Self { values: distinct_numbers(values), are_codes }
    }

    pub fn count(&self) -> usize {
        self.values.len() + 1
    }

    #[inline]
    pub fn bin(&self, value: f64) -> usize {
        let other = self.values.len();
        if self.are_codes || value.is_nan() || other == 0 {
            return self.values.iter().position(|&code| code == value).unwrap_or(other);
        }
        self.values.windows(2).filter(|pair| value > pair[0] / 2.0 + pair[1] / 2.0).count()
    }

    /// A function that has one of `heights` for each bin. It is straight between two numbers, and
    /// level beyond the outermost.
    #[inline]
    pub fn interpolate(&self, heights: &[f64], value: f64) -> f64 {
        let next = self.values.partition_point(|&knot| knot < value);
        if self.are_codes || next == 0 || next == self.values.len() {
            return heights[self.bin(value)];
        }
        let (from, to) = (self.values[next - 1] / 2.0, self.values[next] / 2.0);
        let share = ((value / 2.0 - from) / (to - from)).max(0.0);
        heights[next - 1] + share * (heights[next] - heights[next - 1])
    }
}

/// A simple random sample of at most `most` of the positions below `count`, ascending.
pub fn sample_positions(count: usize, most: usize, seed: Seed) -> Vec<u32> {
    if count <= most {
        return (0..count as u32).collect();
    }
    let drawn = index::sample(&mut seed.generator(), count, most);
    distinct(drawn.iter().map(|position| position as u32))
}
