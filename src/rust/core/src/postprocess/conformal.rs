//! Conformal prediction intervals from out-of-sample errors, each divided by its expected size
//! (Lei, G'Sell, Rinaldo, Tibshirani and Wasserman, 2018).
//!
//! Among `n` exchangeable scores, a new one falls below the quantile `p (n + 1) / n` with chance
//! `p`. Where rows are weighted or clustered, `n` is their effective number.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::out_of_sample::OutOfSample;
use super::spread::{Spread, SpreadProblem};
use crate::data::frame::{Frame, all_finite};
use crate::data::target::Target;
use crate::numeric::weighted::design_effect;
use crate::split::Dataset;
use crate::store::payload::require;
use crate::wording::{count, percent};
use crate::{Context, Result, Warning};

/// With this many, the coverage of a 90% interval has a standard error of half a point.
pub const MOST_ERRORS: usize = 4000;
const FEWEST_ERRORS: usize = 3;
/// From this effective number on, each side of an interval has its own quantile.
const ERRORS_FOR_TWO_SIDES: f64 = 200.0;
const MOST_QUANTILES: usize = 400;
/// Each error is divided by a spread that was fitted without its fold.
const SPREAD_FOLDS: u32 = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conformal {
    spread: Spread,
    /// Of the absolute scores, unless there is a `below`.
    above: Quantiles,
    /// Of the negated scores.
    below: Option<Quantiles>,
    n_rows: u32,
    effective: f64,
}

#[derive(Serialize)]
pub struct Bounds {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

#[derive(Serialize)]
pub struct Summary {
    n: u32,
    varies: bool,
    varies_with: Vec<u32>,
}

impl Conformal {
    /// `None` for classes, or with too few errors.
    pub fn fit(sample: &OutOfSample, data: &Dataset) -> Option<Self> {
        let Target::Numeric(_) = sample.truth else { return None };
        let sample = sample.sample(MOST_ERRORS);
        let Target::Numeric(truth) = &sample.truth else { return None };
        let pairs = truth.iter().zip(&sample.predictions.values);
        let errors: Vec<f64> = pairs.map(|(observed, predicted)| observed - predicted).collect();
        if errors.len() < FEWEST_ERRORS || !all_finite(&errors) {
            return None;
        }
        let problem = SpreadProblem::new(&sample, &errors, &data.predictors);
        let (spread, _) = problem.fit(|_| true);
        let mut scores = errors;
        if !spread.is_constant() {
            let without = |fold| problem.fit(|cluster| cluster % SPREAD_FOLDS != fold).1;
            let sizes: Vec<Vec<f64>> = (0..SPREAD_FOLDS).into_par_iter().map(without).collect();
            for (entry, (score, cluster)) in scores.iter_mut().zip(&sample.clusters).enumerate() {
                *score /= sizes[(cluster % SPREAD_FOLDS) as usize][entry];
            }
        }
        let quantiles = |side: fn(f64) -> f64| {
            Quantiles::new(scores.iter().enumerate().map(|(e, &s)| (side(s), sample.weight(e))))
        };
        let absolute = quantiles(f64::abs);
        let median = absolute.at(0.5);
        let is_large: Vec<f64> = scores.iter().map(|s| f64::from(s.abs() > median)).collect();
        let effect = design_effect(&sample.clusters, &is_large, sample.weights.as_deref());
        let effective = (scores.len() as f64 / effect).max(1.0);
        // Under time, a bias of the past says little about the side of the next.
        let (above, below) = if effective >= ERRORS_FOR_TWO_SIDES && data.structure.times.is_none()
        {
            (quantiles(|score| score), Some(quantiles(|score| -score)))
        } else {
            (absolute, None)
        };
        let n_rows = sample.n_distinct_rows() as u32;
        Some(Self { spread, above, below, n_rows, effective }).filter(Self::is_valid)
    }

    pub fn bounds(
        &self,
        predictors: &Frame,
        predicted: &[f64],
        level: f64,
        context: &Context,
    ) -> Result<Bounds> {
        let last_read = self.spread.columns().pop();
        require(last_read.is_none_or(|last| (last as usize) < predictors.columns.len()))?;
        require(predicted.len() == predictors.n_rows)?;
        let chance = if self.below.is_some() { level.midpoint(1.0) } else { level };
        let reach = |side: &Quantiles| side.for_new_score(chance, self.effective);
        let (up, down) = (reach(&self.above), reach(self.below.as_ref().unwrap_or(&self.above)));
        if chance * (self.effective + 1.0) > self.effective * (1.0 + 1e-9) {
            let message = format!(
                "The model's errors amount to {} independent ones, too few to assure a level of {}. \
                 The intervals extend their tail by assumption. Lower `level`, or fit on more rows.",
                count(self.effective.round() as usize),
                percent(level)
            );
            context.warn(Warning::new("few_errors", message));
        }
        let of_row = |(row, &predicted): (usize, &f64)| {
            let size = self.spread.at(predictors, row, predicted);
            (predicted - down * size, predicted + up * size)
        };
        let (lower, upper) =
            predicted.par_iter().enumerate().with_min_len(4096).map(of_row).unzip();
        Ok(Bounds { lower, upper })
    }

    pub fn summary(&self) -> Summary {
        let varies = !self.spread.is_constant();
        Summary { n: self.n_rows, varies, varies_with: self.spread.columns() }
    }

    pub fn is_valid(&self) -> bool {
        let is_valid = |side: &Quantiles| !side.0.is_empty() && all_finite(&side.0);
        self.spread.is_valid() && is_valid(&self.above) && self.below.iter().all(is_valid)
    }
}

/// The `k`th of `K` values has the share `k / K` of the weight at or below it.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Quantiles(#[serde(with = "crate::store::bulk")] Vec<f64>);

impl Quantiles {
    fn new(weighted: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut sorted: Vec<(f64, f64)> = weighted.collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let size = sorted.len().min(MOST_QUANTILES);
        let step = sorted.iter().map(|pair| pair.1).sum::<f64>() / size as f64;
        let (mut values, mut below) = (Vec::with_capacity(size), 0.0);
        for (value, weight) in sorted {
            below += weight;
            values.resize(((below / step + 1e-6) as usize).clamp(values.len(), size), value);
        }
        Self(values)
    }

    fn at(&self, share: f64) -> f64 {
        let last = self.0.len() - 1;
        let place = (share * self.0.len() as f64 - 1.0).clamp(0.0, last as f64);
        let (from, to) = (self.0[place as usize], self.0[(place as usize + 1).min(last)]);
        from + place.fract() * (to - from)
    }

    /// Past the largest score, the tail goes on as an exponential fitted to the top quarter.
    fn for_new_score(&self, chance: f64, n_scores: f64) -> f64 {
        let share = chance * (n_scores + 1.0) / n_scores;
        if share <= 1.0 {
            return self.at(share);
        }
        let top = &self.0[3 * (self.0.len() - 1) / 4..];
        let excess =
            top.iter().map(|value| value - top[0]).sum::<f64>() / (top.len() - 1).max(1) as f64;
        self.at(1.0) - excess * ((1.0 - chance) * (n_scores + 1.0)).ln()
    }
}
