//! Calibration by a logistic regression of the outcome on a linear spline of the predicted log
//! odds. With one segment it is Platt's (1999) scaling. Every slope is positive, so ranks are kept.
//!
//! Many classes share one curve, fitted to each class against the rest, and are then rescaled to
//! sum to one.

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::out_of_sample::OutOfSample;
use crate::data::target::{Predictions, Target};
use crate::metric::log_loss;
use crate::numeric::logistic::{Prior, fit_logistic};
use crate::numeric::matrix::{array_mut, normalise_rows};
use crate::numeric::weighted::clustered_variance;

/// The curve is fitted to this many bins of the log odds, so a step costs no pass over the rows.
const BINS: usize = 256;
/// In rows of the rarer side.
const FEWEST_EVENTS: f64 = 20.0;
const EVENTS_PER_SEGMENT: f64 = 60.0;
const MOST_SEGMENTS: usize = 4;
const LEAST_SLOPE: f64 = 0.05;
/// Log odds are taken of probabilities moved in from 0 and 1 by this share of the rarer side's.
const MARGIN: f64 = 0.01;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibrator {
    margin: f64,
    /// Where the slope changes, ascending.
    knots: Vec<f64>,
    /// The intercept, and then the slope of each segment.
    coefficients: Vec<f64>,
    pub gain: Gain,
}

/// The log loss of the rows that a calibrator was fitted to.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Gain {
    n: u32,
    log_loss_before: f64,
    log_loss_after: f64,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    log_odds: f64,
    /// In independent rows.
    weight: f64,
    share: f64,
}

impl Calibrator {
    /// `None` unless it lowers the log loss by more than its parameters would by chance, and by
    /// more than the standard error between groups or stretches of time.
    pub fn fit(sample: &OutOfSample) -> Option<Self> {
        let Target::Classes { codes, .. } = &sample.truth else { return None };
        let (n, width) = (sample.count() as f64, sample.predictions.width);
        let squares: f64 = (0..codes.len()).map(|entry| sample.weight(entry).powi(2)).sum();
        let worth = sample.n_distinct_rows() as f64 / squares;
        let rarer = if width == 2 {
            let positives = codes.iter().enumerate().filter(|it| *it.1 == 1);
            let positives: f64 = positives.map(|(entry, _)| sample.weight(entry)).sum();
            positives.min(n - positives)
        } else {
            n / width as f64
        };
        if codes.is_empty() || rarer * worth < FEWEST_EVENTS {
            return None;
        }
        let (margin, gain) = (MARGIN * rarer / n, Gain::default());
        let mut fit = Self { margin, knots: Vec::new(), coefficients: Vec::new(), gain };
        let bins = fit.bins(sample, codes, worth);
        let segments = ((rarer * worth / EVENTS_PER_SEGMENT) as usize).clamp(1, MOST_SEGMENTS);
        fit.knots = knots(&bins, segments);
        fit.coefficients = fit.solve(&bins);

        let mut calibrated = sample.predictions.clone();
        fit.apply(&mut calibrated);
        let losses = |of: &Predictions| -> Vec<f64> {
            let given = |entry: usize| of.column(codes[entry] as usize)[entry];
            (0..codes.len()).map(|entry| sample.weight(entry) * log_loss(given(entry))).collect()
        };
        let (before, after) = (losses(&sample.predictions), losses(&calibrated));
        let [log_loss_before, log_loss_after] =
            [&before, &after].map(|it| it.iter().sum::<f64>() / n);
        let saved = log_loss_before - log_loss_after;
        let deviations = (0..codes.len()).map(|e| before[e] - after[e] - saved * sample.weight(e));
        let std_error = clustered_variance(&sample.clusters, deviations).sqrt() / n;
        // Near a likelihood-ratio test at 5%, for two to five parameters.
        let by_chance = (fit.coefficients.len() + 1) as f64 / (n * worth);
        fit.gain = Gain { n: sample.n_distinct_rows() as u32, log_loss_before, log_loss_after };
        (saved > by_chance.max(std_error) && fit.is_valid()).then_some(fit)
    }

    pub fn apply(&self, predictions: &mut Predictions) {
        let (n_rows, width) = (predictions.n_rows, predictions.width);
        let (first, fitted) = predictions.values.split_at_mut(n_rows * usize::from(width == 2));
        fitted.par_iter_mut().with_min_len(4096).for_each(|given| {
            let terms = self.basis(self.log_odds(*given)).zip(&self.coefficients);
            let score: f64 = terms.map(|(x, coefficient)| x * coefficient).sum();
            *given = (1.0 / (1.0 + (-score).exp())).max(f64::MIN_POSITIVE);
        });
        if width == 2 {
            return first.iter_mut().zip(fitted).for_each(|(other, given)| *other = 1.0 - *given);
        }
        normalise_rows(array_mut(fitted, n_rows));
    }

    pub fn is_valid(&self) -> bool {
        let is_modest = |values: &[f64]| values.iter().all(|value| value.abs() < 1e6);
        (1e-300..1.0).contains(&self.margin)
            && self.coefficients.len() == self.knots.len() + 2
            && self.knots.is_sorted()
            && is_modest(&self.knots)
            && is_modest(&self.coefficients)
    }

    #[inline]
    fn log_odds(&self, given: f64) -> f64 {
        let given = given.clamp(0.0, 1.0);
        ((given + self.margin) / (1.0 - given + self.margin)).ln()
    }

    /// One, and then how far the way from zero to `log_odds` runs in each segment.
    #[inline]
    fn basis(&self, log_odds: f64) -> impl Iterator<Item = f64> {
        let starts = [f64::NEG_INFINITY].into_iter().chain(self.knots.iter().copied());
        let segments = starts.zip(self.knots.iter().copied().chain([f64::INFINITY]));
        let run = move |(from, to): (f64, f64)| log_odds.clamp(from, to) - 0f64.clamp(from, to);
        [1.0].into_iter().chain(segments.map(run))
    }

    /// The bins that have rows. Their shares are drawn in from 0 and 1 as Platt's targets are, which
    /// keeps the curve finite where the classes are separated.
    fn bins(&self, sample: &OutOfSample, codes: &[u32], worth: f64) -> Vec<Bin> {
        let (width, reach) = (sample.predictions.width, self.log_odds(1.0));
        let mut bins = vec![Bin::default(); BINS];
        for class in usize::from(width == 2)..width {
            for (entry, &given) in sample.predictions.column(class).iter().enumerate() {
                let (log_odds, weight) = (self.log_odds(given), worth * sample.weight(entry));
                let place = (log_odds + reach) / (2.0 * reach) * BINS as f64;
                let bin = &mut bins[(place as usize).min(BINS - 1)];
                bin.weight += weight;
                bin.log_odds += weight * log_odds;
                bin.share += weight * f64::from(codes[entry] as usize == class);
            }
        }
        bins.retain(|bin| bin.weight > 0.0);
        let (positives, negatives) = sides(bins.iter().map(|bin| (bin.share, bin.weight)));
        let (low, high) = (1.0 / (negatives + 2.0), (positives + 1.0) / (positives + 2.0));
        for bin in &mut bins {
            bin.log_odds /= bin.weight;
            bin.share = low + (high - low) * bin.share / bin.weight;
        }
        bins
    }

    /// Each coefficient has a normal prior of variance one about no change. A slope that falls
    /// below the least is pinned there by its prior.
    fn solve(&self, bins: &[Bin]) -> Vec<f64> {
        const PINNED: Prior = (LEAST_SLOPE, 1e12);
        let mut priors = vec![(1.0, 1.0); self.knots.len() + 2];
        priors[0].0 = 0.0;
        let x = bins.iter().flat_map(|bin| self.basis(bin.log_odds)).collect();
        let x = Array2::from_shape_vec((bins.len(), priors.len()), x).expect("whole rows");
        let cases = Vec::from_iter(bins.iter().map(|bin| (bin.share, bin.weight)));
        loop {
            let coefficients = fit_logistic(&x, &cases, &priors, 1e-7).to_vec();
            let free = (1..priors.len()).filter(|&at| priors[at] != PINNED);
            match free.min_by(|&a, &b| coefficients[a].total_cmp(&coefficients[b])) {
                Some(lowest) if coefficients[lowest] < LEAST_SLOPE => priors[lowest] = PINNED,
                _ => return coefficients,
            }
        }
    }
}

/// The weight of positives and of negatives, from each bin's weight of positives and of all rows.
fn sides(bins: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    bins.fold((0.0, 0.0), |sums, (positives, all)| (sums.0 + positives, sums.1 + all - positives))
}

/// Quantiles of the log odds with both sides counting the same, so that a rare class has its say.
fn knots(bins: &[Bin], segments: usize) -> Vec<f64> {
    let (positives, negatives) = sides(bins.iter().map(|bin| (bin.share * bin.weight, bin.weight)));
    let (mut knots, mut below) = (Vec::new(), 0.0);
    for bin in bins {
        below += bin.weight * (bin.share / positives + (1.0 - bin.share) / negatives) / 2.0;
        if knots.len() + 1 < segments && below * segments as f64 >= (knots.len() + 1) as f64 {
            knots.push(bin.log_odds);
        }
    }
    knots
}
