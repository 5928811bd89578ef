//! Quantile binning: trees see a feature only through the number of its bin.
//!
//! Bins depend on the training features alone, so all candidates of a fit can share them. A forest
//! asks for [`MAX_BINS`], which makes them ranks; a histogram method asks for a few hundred.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::packed::Packed;
use crate::data::features::{FeatureKind, Features};
use crate::numeric::bits::{from_sort_key, sort_key};
use crate::{Context, Result};

pub const MAX_BINS: usize = 1 << 16;

/// The bins of one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bins {
    /// Ascending doubles between neighbouring training values. A bin counts the cuts below a value.
    Cuts(Packed<8>),
    /// A factor has a bin for each level.
    Levels { levels: u32, is_ordered: bool },
}

impl Bins {
    /// For every feature. A numeric one gets at most `max_bins`.
    pub fn fit(features: &Features, max_bins: usize, context: &Context) -> Result<Vec<Self>> {
        let fit = |feature| match features.kind(feature) {
            FeatureKind::Categorical { levels } => {
                Ok(Self::Levels { levels, is_ordered: features.is_ordered(feature) })
            }
            _ => Self::of_numbers(features.column(feature), max_bins, context),
        };
        (0..features.n_features()).into_par_iter().map(fit).collect()
    }

    pub fn of_numbers(values: Vec<f64>, max_bins: usize, context: &Context) -> Result<Self> {
        cuts(values, max_bins, context).map(Self::Cuts)
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Cuts(cuts) => cuts.0.len() + 1,
            Self::Levels { levels, .. } => *levels as usize,
        }
    }

    /// The bin of each value. A missing value or an unseen level gets [`Self::count`], one past the
    /// last bin, so that a learner can send it either way.
    pub fn assign(&self, values: &[f64]) -> Vec<u32> {
        let (mut bins, missing) = (vec![0; values.len()], self.count() as u32);
        match self {
            Self::Cuts(cuts) => count_cuts_below(&cuts.0, values, &mut bins),
            Self::Levels { .. } => bins = values.iter().map(|&level| level as u32).collect(),
        }
        for (bin, value) in bins.iter_mut().zip(values) {
            *bin = if value.is_nan() { missing } else { missing.min(*bin) };
        }
        bins
    }

    pub fn matches(&self, kind: FeatureKind) -> bool {
        match (self, kind) {
            (&Self::Levels { levels, .. }, kind) => kind == FeatureKind::Categorical { levels },
            (Self::Cuts(_), FeatureKind::Categorical { .. }) => false,
            (Self::Cuts(_), _) => self.count() <= MAX_BINS,
        }
    }
}

/// A cut in every gap between distinct values or, if there are too many, in the gap above each of
/// evenly spaced quantiles.
fn cuts(values: Vec<f64>, max_bins: usize, context: &Context) -> Result<Packed<8>> {
    let mut sorted: Vec<i64> = values.into_iter().filter(|x| !x.is_nan()).map(sort_key).collect();
    sort(&mut sorted, context)?;
    let mut gaps: Vec<usize> = (1..sorted.len()).filter(|&i| sorted[i - 1] < sorted[i]).collect();
    if gaps.len() >= max_bins {
        let quantiles = (1..max_bins).map(|bin| bin * sorted.len() / max_bins);
        let gap_above = |row| gaps[gaps.partition_point(|&gap| gap < row).min(gaps.len() - 1)];
        gaps = quantiles.map(gap_above).collect();
        gaps.dedup();
    }
    let value = |index: usize| from_sort_key(sorted[index]);
    Ok(Packed(gaps.iter().map(|&gap| between(value(gap - 1), value(gap)).to_le_bytes()).collect()))
}

/// Halves a long column until each part is quick to sort, so that an interrupt is seen.
fn sort(values: &mut [i64], context: &Context) -> Result<()> {
    context.check()?;
    if values.len() <= 1 << 22 {
        values.sort_unstable();
        return Ok(());
    }
    let (lower, _, upper) = values.select_nth_unstable(values.len() / 2);
    sort(lower, context)?;
    sort(upper, context)
}

/// The midpoint, without overflow, and never rounded up to `high`.
fn between(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    if (low..high).contains(&middle) { middle } else { low }
}

/// Binary searches in step with each other, so that none waits for memory alone.
fn count_cuts_below(cuts: &[[u8; 8]], values: &[f64], counts: &mut [u32]) {
    let mut span = cuts.len() as u32 + 1;
    while span > 1 {
        let half = span / 2;
        for (count, &value) in counts.iter_mut().zip(values) {
            let cut = f64::from_le_bytes(cuts[(*count + half - 1) as usize]);
            // The sign of a difference, because a comparison here compiles to a branch.
            *count += half & ((cut - value + 0.0).to_bits() as i64 >> 63) as u32;
        }
        span -= half;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bins_of(values: &[f64], max_bins: usize) -> Vec<u32> {
        Bins::Cuts(cuts(values.to_vec(), max_bins, &Context::default()).unwrap()).assign(values)
    }

    #[test]
    fn few_values_get_a_bin_each_and_missing_ones_the_next() {
        assert_eq!(bins_of(&[5.0, f64::NAN, -1.0, 5.0, 0.0, -0.0], 3), [2, 3, 0, 2, 1, 1]);
        assert_eq!(bins_of(&[f64::NAN], 3), [1]);
        let factor = Bins::Levels { levels: 2, is_ordered: false };
        assert_eq!(factor.assign(&[1.0, f64::NAN, 0.0, 7.0]), [1, 2, 0, 2]);
    }

    #[test]
    fn many_values_are_cut_at_quantiles_of_the_rows() {
        assert_eq!(bins_of(&[0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 4.0], 4), [0, 0, 0, 0, 1, 1, 2, 2]);
    }
}
