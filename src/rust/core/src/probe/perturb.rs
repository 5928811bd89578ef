//! Changes that move a mean, a median, a range or a mode, yet keep types, signs and categories.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::data::frame::tabulate;
use crate::numeric::vector::range;
use crate::runtime::seed::Seed;

/// This few whole numbers are probably codes, for which a new value would mean nothing.
const MOST_CODES: usize = 12;
/// The share of the way to a natural bound, 0 or 1, that a value may go.
const TOWARDS_BOUND: f64 = 0.9;

pub fn are_varied(values: &[f64]) -> bool {
    let mut distinct = rustc_hash::FxHashSet::default();
    let mut finite = values.iter().filter(|value| value.is_finite());
    finite.any(|value| distinct.insert(value.to_bits()) && distinct.len() > MOST_CODES)
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    High,
    Low,
    Mixed,
    Shuffled,
    /// The two extremes in turn, so that a few rows decide the mode and the median.
    Tied,
}

#[derive(Deserialize)]
pub struct Perturbation {
    style: Style,
    /// Whether the values are codes of categories, from one.
    categorical: bool,
    /// Times only move later, by the span of the data, which keeps every row in its order.
    is_time: bool,
    seed: Seed,
}

impl Perturbation {
    /// For each of `rows`, a number outside the range of `values`, unless those are codes.
    pub fn beyond_range(&self, values: &[f64], rows: &[u32]) -> Option<Vec<f64>> {
        let (low, high) = range(values);
        if self.is_time {
            let later = rows.iter().map(|&row| values[row as usize] + (high - low));
            return (self.style == Style::High && !self.categorical).then(|| later.collect());
        }
        let whole = values.iter().all(|value| !value.is_finite() || value.fract() == 0.0);
        if self.categorical || self.style == Style::Shuffled || (whole && !are_varied(values)) {
            return None;
        }
        let width = if high > low { high - low } else { high.abs() };
        let above = if low >= 0.0 && high <= 1.0 { TOWARDS_BOUND * (1.0 - high) } else { width };
        let below = if low >= 0.0 { width.min(TOWARDS_BOUND * low) } else { width };
        let mut random = self.seed.generator();
        let draw = |_| {
            let up = self.style == Style::High || (self.style == Style::Mixed && random.random());
            let share = random.random_range(0.5..1.0);
            let value = if up { high + share * above } else { low - share * below };
            if whole { value.ceil() } else { value }
        };
        Some(rows.iter().map(draw).collect())
    }

    /// For each of `rows`, which are not missing, a row to take its new value from.
    pub fn donors(&self, values: &[f64], rows: &[u32]) -> Vec<u32> {
        let known: Vec<u32> =
            (0..values.len() as u32).filter(|&row| !values[row as usize].is_nan()).collect();
        let codes = || known.iter().map(|&row| values[row as usize] as u32).collect::<Vec<_>>();
        let counts = self.categorical.then(|| tabulate(&codes(), values.len() + 1));
        // The commonest category counts as the lowest value, and the rarest as the highest.
        let count = |value: f64| counts.as_ref().map_or(0, |counts| counts[value as usize]);
        let order = |a: &&u32, b: &&u32| {
            let (a, b) = (values[**a as usize], values[**b as usize]);
            count(b).cmp(&count(a)).then(a.total_cmp(&b))
        };
        let extremes = [known.iter().min_by(order), known.iter().max_by(order)];
        let [Some(&lowest), Some(&highest)] = extremes else { return rows.into() };
        let mut random = self.seed.generator();
        let donor = |at: usize| match self.style {
            _ if self.is_time => rows[at],
            Style::High => highest,
            Style::Low => lowest,
            Style::Tied => [lowest, highest][at % 2],
            Style::Shuffled if rows.len() > 1 => rows[(at + 1) % rows.len()],
            Style::Shuffled | Style::Mixed => known[random.random_range(0..known.len())],
        };
        (0..rows.len()).map(donor).collect()
    }
}
