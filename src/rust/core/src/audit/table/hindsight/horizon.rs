//! Whether the target is a sum or mean over `h` steps, so that it overlaps its neighbours.
//!
//! If `y[t] = e[t + 1] + ... + e[t + h]`, then `y[t] - y[t - 1] = e[t + h] - e[t]`: each term comes
//! in, and goes out again `h` steps later. So the differences have an autocorrelation of -1/2 at
//! lag `h`. Those of a random walk have none, and those of an autoregression fade smoothly.
//!
//! A maximum over `h` steps, such as "any event in the next `h` days", shows in its peaks instead:
//! each lasts at least `h` steps, and many exactly that.

use std::collections::{BTreeMap, BTreeSet};

use super::series::Series;
use crate::numeric::bits::exact_key;
use crate::numeric::vector::{centred, dot};

const STEPS_READ: usize = 6000;
const FEWEST_STEPS: usize = 40;
const MOST_HORIZON: usize = 400;
/// Neighbours that share half of their terms correlate at 1/2.
const LEAST_PERSISTENCE: f64 = 0.3;
const LEAST_REVERSAL: f64 = 0.25;
/// How far the partial autocorrelation must fall from the lag before.
const LEAST_DROP: f64 = 0.2;
const LEAST_T: f64 = 3.5;
/// A season brings the differences back in full; an overlap does not bring them back.
const MOST_ECHO: f64 = 0.6;
/// Up to this lag a short cycle reverses as sharply as an overlap does.
const SHORT_CYCLE: usize = 4;
const FEWEST_PEAKS: usize = 5;
/// That no peak of a Markov chain is shorter.
const MOST_CHANCE: f64 = 0.002;

pub fn horizon(series: &Series) -> Option<usize> {
    let steps = 0..series.steps.len().min(STEPS_READ);
    if steps.len() < FEWEST_STEPS {
        return None;
    }
    let levels = Centred::new(series, steps.map(|step| series.steps[step].mean).collect());
    if levels.correlation(1) < LEAST_PERSISTENCE {
        return None;
    }
    // The mean of a wandering series, such as a price, shows its overlap in the second differences.
    let first = levels.differences();
    let of_sum = first.reversal().or_else(|| first.differences().reversal());
    of_sum.or_else(|| shortest_peak(series, 1.0)).or_else(|| shortest_peak(series, -1.0))
}

/// The length below which no peak falls, if that is beyond chance. `sign` -1 reads the troughs.
fn shortest_peak(series: &Series, sign: f64) -> Option<usize> {
    let (mut peaks, mut waits) = (Vec::new(), BTreeSet::new());
    let read = &series.steps[..series.steps.len().min(STEPS_READ)];
    for unit in read.chunk_by(|a, b| a.unit == b.unit) {
        let runs: Vec<_> = unit.chunk_by(|a, b| a.mean == b.mean).collect();
        for three in runs.windows(3) {
            let [before, run, after] = [0, 1, 2].map(|at| sign * three[at][0].mean);
            if run > before && run > after {
                peaks.push(three[1].len());
            } else if run < before && run < after {
                waits.insert(three[1].len());
            }
        }
    }
    let shortest = *peaks.iter().min()?;
    let stays = 1.0 - peaks.len() as f64 / peaks.iter().sum::<usize>() as f64;
    let chance = stays.powf((peaks.len() * (shortest - 1)) as f64);
    let exact = peaks.iter().filter(|&&length| length == shortest).count();
    // A calendar, with its weekends and seasons, always waits about equally long between peaks.
    let is_irregular = waits.len() >= FEWEST_PEAKS - 1;
    let is_common = exact >= 3.max(peaks.len() / 4);
    (peaks.len() >= FEWEST_PEAKS && chance <= MOST_CHANCE && is_common && is_irregular)
        .then_some(shortest)
}

/// One value per step, with mean 0, and 0 where it is not `known`.
struct Centred<'a> {
    series: &'a Series<'a>,
    values: Vec<f64>,
    known: Vec<bool>,
    squares: f64,
}

impl<'a> Centred<'a> {
    fn new(series: &'a Series, values: Vec<f64>) -> Self {
        let known: Vec<bool> = values.iter().map(|value| !value.is_nan()).collect();
        let values = centred(values);
        Self { series, squares: dot(&values, &values), values, known }
    }

    fn differences(&self) -> Self {
        let difference = |step: usize| {
            let known = self.series.depth(step) > 0 && self.known[step] && self.known[step - 1];
            if known { self.values[step] - self.values[step - 1] } else { f64::NAN }
        };
        Self::new(self.series, (0..self.values.len()).map(difference).collect())
    }

    /// The product of each value with the one `lag` steps before it in its unit.
    fn products(&self, lag: usize) -> impl Iterator<Item = (usize, f64)> {
        let steps = (lag..self.values.len()).filter(move |&step| self.series.depth(step) >= lag);
        steps.map(move |step| (step, self.values[step] * self.values[step - lag]))
    }

    fn correlation(&self, lag: usize) -> f64 {
        self.products(lag).map(|(_, product)| product).sum::<f64>() / self.squares
    }

    fn reversal(&self) -> Option<usize> {
        let longest = (0..self.values.len()).map(|step| self.series.depth(step)).max()?;
        let most = MOST_HORIZON.min(longest / 2);
        let plain: Vec<f64> = (0..=2 * most + 1).map(|lag| self.correlation(lag)).collect();
        let partial = partial_correlations(&plain[..=most]);
        let reverses = |&lag: &usize| {
            let echo = plain[lag + 1..=2 * lag + 1].iter().copied().fold(0.0, f64::max);
            plain[lag] <= -LEAST_REVERSAL
                && partial[lag] <= partial[lag - 1].min(0.0) - LEAST_DROP
                && echo <= -MOST_ECHO * plain[lag]
                && (lag > SHORT_CYCLE || self.sums_stay_bounded(lag))
                && self.t_statistic(lag) <= -LEAST_T
        };
        (2..=most).filter(reverses).min_by(|&a, &b| plain[a].total_cmp(&plain[b]))
    }

    /// Of the mean product, clustered by time, since units may move together.
    fn t_statistic(&self, lag: usize) -> f64 {
        let mut sums = BTreeMap::<u64, f64>::new();
        for (step, product) in self.products(lag) {
            *sums.entry(exact_key(self.series.time(step))).or_default() += product;
        }
        let total: f64 = sums.values().sum();
        let mean = total / sums.len() as f64;
        total / sums.values().map(|sum| (sum - mean).powi(2)).sum::<f64>().sqrt()
    }

    /// Adding up every `lag`th difference gives back the terms `e`, which vary half as much as the
    /// differences. Without an overlap the sums wander off.
    fn sums_stay_bounded(&self, lag: usize) -> bool {
        let mut sums = self.values.clone();
        for step in (0..sums.len()).filter(|&step| self.series.depth(step) >= lag) {
            sums[step] += sums[step - lag];
        }
        let mut classes = BTreeMap::<(u32, usize), [f64; 3]>::new();
        for (step, sum) in sums.into_iter().enumerate() {
            let class =
                classes.entry((self.series.steps[step].unit.start, step % lag)).or_default();
            *class = [class[0] + 1.0, class[1] + sum, class[2] + sum * sum];
        }
        let scatter = classes.values().map(|[n, sum, squares]| squares - sum * sum / n);
        scatter.sum::<f64>() <= self.squares
    }
}

/// From the autocorrelations at lags 0 and up (Durbin-Levinson).
fn partial_correlations(plain: &[f64]) -> Vec<f64> {
    let (mut partial, mut weights, mut error) = (vec![1.0], Vec::<f64>::new(), 1.0);
    for lag in 1..plain.len() {
        let predicted: f64 =
            weights.iter().zip(plain[..lag].iter().rev()).map(|(a, b)| a * b).sum();
        let last = (plain[lag] - predicted) / error;
        let updated = weights.iter().zip(weights.iter().rev()).map(|(a, b)| a - last * b);
        weights = updated.chain([last]).collect();
        error *= 1.0 - last * last;
        partial.push(last);
    }
    partial
}
