//! Whether a batch's values are spread as those of training were.

use rand::Rng;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::data::bins::Bins;
use crate::runtime::seed::Seed;

const BINS: usize = 10;
/// A label with fewer training rows may be among the commonest by luck, so it counts as rare.
const FEWEST_LABELLED: u32 = 8;

/// A sample of a training column's values that are not missing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Histogram {
    pub bins: Bins,
    counts: Vec<u32>,
}

/// How a batch differs from a histogram.
pub struct Shift {
    /// The population stability index `Σ (p - q) ln(p / q)`, less what chance alone would give.
    pub index: f64,
    /// The likelihood-ratio statistic of the two samples, with its degrees of freedom.
    statistic: f64,
    degrees: f64,
    /// The bin that has gained most, with its share before and now.
    pub gained: (usize, f64, f64),
}

impl Shift {
    /// The chance of such a shift, if so many rows tell as much as one independent row.
    pub fn chance(&self, design_effect: f64) -> f64 {
        ChiSquared::new(self.degrees).map_or(1.0, |law| law.sf(self.statistic / design_effect))
    }
}

impl Histogram {
    pub fn new(sorted: &[f64], are_codes: bool) -> Self {
        let bins = Bins::new(sorted, are_codes, BINS);
        Self { counts: bin_counts(&bins, sorted), bins }
    }

    /// `None` unless both sides have values.
    pub fn compare(&self, batch: &[f64]) -> Option<Shift> {
        let (mut usual, mut found) = (self.counts.clone(), bin_counts(&self.bins, batch));
        usual.resize(found.len(), 0);
        let other = self.bins.values.len();
        for bin in (0..other).filter(|_| self.bins.are_codes) {
            if usual[bin] < FEWEST_LABELLED {
                usual[other] += std::mem::take(&mut usual[bin]);
                found[other] += std::mem::take(&mut found[bin]);
            }
        }
        let pairs = usual.iter().zip(found).map(|(&a, b)| (f64::from(a), f64::from(b)));
        let pairs: Vec<(usize, (f64, f64))> =
            pairs.enumerate().filter(|(_, (a, b))| a + b > 0.0).collect();
        let (before, now) =
            pairs.iter().fold((0.0, 0.0), |sums, (_, (a, b))| (sums.0 + a, sums.1 + b));
        if before == 0.0 || now == 0.0 {
            return None;
        }
        let (mut index, mut statistic, degrees) = (0.0, 0.0, pairs.len() as f64 - 1.0);
        for (_, (a, b)) in &pairs {
            let pooled = (a + b) / (before + now);
            let term = |count: f64, all: f64| {
                if count > 0.0 { count * (count / all / pooled).ln() } else { 0.0 }
            };
            statistic += 2.0 * (term(*a, before) + term(*b, now));
            // One more row on each side keeps the logarithm of an empty bin finite.
            let (p, q) = ((a + pooled) / (before + 1.0), (b + pooled) / (now + 1.0));
            index += (p - q) * (p / q).ln();
        }
        let shares = pairs.iter().map(|&(bin, (a, b))| (bin, a / before, b / now));
        let gained = shares.max_by(|x, y| (x.2 - x.1).total_cmp(&(y.2 - y.1)))?;
        let index = (index - degrees * (1.0 / before + 1.0 / now)).max(0.0);
        Some(Shift { index, statistic: statistic.max(0.0), degrees, gained })
    }

    /// The median of a histogram of numbers, roughly.
    pub fn middle(&self) -> f64 {
        self.value_at(0.47).midpoint(self.value_at(0.53))
    }

    /// Independent draws of the bins' values.
    pub fn draw(&self, count: usize, seed: Seed) -> Vec<f64> {
        let mut generator = seed.generator();
        (0..count).map(|_| self.value_at(generator.random())).collect()
    }

    /// The bins' values at evenly spaced quantiles.
    pub fn spread(&self, count: usize) -> Vec<f64> {
        (0..count).map(|at| self.value_at((at as f64 + 0.5) / count as f64)).collect()
    }

    fn value_at(&self, share: f64) -> f64 {
        let bins = || self.bins.values.iter().zip(&self.counts);
        let mut left = share * bins().map(|bin| f64::from(*bin.1)).sum::<f64>();
        let reached = bins().find(|bin| {
            left -= f64::from(*bin.1);
            left < 0.0
        });
        reached.map_or(f64::NAN, |bin| *bin.0)
    }
}

fn bin_counts(bins: &Bins, values: &[f64]) -> Vec<u32> {
    let mut counts = vec![0; bins.count()];
    values.iter().for_each(|&value| counts[bins.bin(value)] += 1);
    counts
}
