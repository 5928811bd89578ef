//! 95% intervals from a jackknife over blocks.
//!
//! A loss gets a t interval on the log scale. Its upper end also allows for a miss larger than any
//! that was seen, since a small sample of skewed errors usually lacks its tail. A share gets
//! Wilson's interval, at the number of independent rows that would give its variance.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::blocks::Unit;
use super::sums::{ABSOLUTE, CUBED, Class, ERROR, ROWS, Reader, SQUARED, mean_of_defined};
use super::tally::Sheet;
use super::{Metric, Tally};

const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
const FEWEST_BLOCKS: usize = 4;
/// Each fold trains on the rows that the others score, so their errors move together. That raises
/// the variance by a factor between 1, for a stable model, and about 2, for one that fits noise.
const FOLD_DEPENDENCE: f64 = 1.5;

/// `lower` and `upper` are `NaN` when the interval is withheld.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub metric: Metric,
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Tally {
    /// Every score with its interval, for a model that was not picked on these rows.
    pub fn estimates(&self) -> Vec<Estimate> {
        self.estimates_around(&self.scores())
    }

    /// Why no score has an interval, if so.
    pub fn too_few_blocks(&self) -> Option<String> {
        let sheet = self.sheets.iter().find(|sheet| sheet.occupied().len() < FEWEST_BLOCKS)?;
        let units = match sheet.unit {
            Unit::Row => "rows",
            Unit::Group => "groups",
            Unit::Time => "stretches of time",
        };
        let count = sheet.occupied().len();
        Some(format!("An interval needs at least {FEWEST_BLOCKS} {units}, and there are {count}."))
    }

    pub(super) fn estimates_around(&self, values: &[f64]) -> Vec<Estimate> {
        let reader = self.reader();
        let withheld = self.too_few_blocks().is_some();
        let estimate = |(&metric, &value): (&Metric, &f64)| {
            let hull = self.sheets.iter().try_fold((value, value), |(lower, upper), sheet| {
                let ends = (!withheld).then(|| interval(sheet, &reader, metric, value))??;
                Some((lower.min(ends.0), upper.max(ends.1)))
            });
            let (lower, upper) = hull.unwrap_or((f64::NAN, f64::NAN));
            Estimate { metric, value, lower, upper }
        };
        self.metrics().iter().zip(values).map(estimate).collect()
    }
}

fn interval(sheet: &Sheet, reader: &Reader, metric: Metric, value: f64) -> Option<(f64, f64)> {
    let left_out = sheet.jackknife(reader, metric);
    let (lower, upper) = match metric {
        Metric::Accuracy | Metric::BalancedAccuracy | Metric::Auc => {
            share_interval(sheet, reader.n_classes, metric, value, &left_out)
        }
        Metric::Rmse => {
            let (down, up) = loss_factors(sheet, metric, left_out.iter().map(|v| 2.0 * v.ln()));
            (value * down.sqrt(), value * up.sqrt())
        }
        Metric::Mae => {
            let (down, up) = loss_factors(sheet, metric, left_out.iter().map(|v| v.ln()));
            (value * down, value * up)
        }
        Metric::R2 => {
            let (down, up) = loss_factors(sheet, metric, left_out.iter().map(|v| (1.0 - v).ln()));
            // An unseen miss adds to the target's variance as well as to the error.
            let up = up / (1.0 + unseen_loss(sheet, metric) * (1.0 - value).min(1.0));
            (1.0 - (1.0 - value) * up, 1.0 - (1.0 - value) * down)
        }
        Metric::LogLoss | Metric::Brier => {
            // Every row may have been confidently right, though some confident calls are wrong.
            let (miss, most) = if metric == Metric::Brier { (1.0, 1.0) } else { (3.0, f64::MAX) };
            let cushion = miss / independent_units(sheet);
            let (down, up) =
                loss_factors(sheet, metric, left_out.iter().map(|v| (v + cushion).ln()));
            (((value + cushion) * down - cushion).max(0.0), ((value + cushion) * up).min(most))
        }
    };
    (value.is_finite() && lower.is_finite() && upper.is_finite()).then_some((lower, upper))
}

/// The factors that take a mean loss to the ends of its interval.
fn loss_factors(sheet: &Sheet, metric: Metric, logs: impl Iterator<Item = f64>) -> (f64, f64) {
    let logs: Vec<f64> = logs.collect();
    let is_flawless = logs.iter().all(|&log| log == f64::NEG_INFINITY);
    let variance = if is_flawless { 0.0 } else { jackknife_variance(sheet, &logs) };
    let spread = t_quantile(0.975, logs.len()) * variance.sqrt();
    ((-spread).exp(), (1.0 + unseen_loss(sheet, metric)) * spread.exp())
}

/// The allowance for misses that the sample lacks, as a share of its loss. It grows with the largest
/// block's share, and in small samples with the errors' skewness. The constants were set by
/// simulation, to cover lognormal errors 90% of the time from 19 rows up.
fn unseen_loss(sheet: &Sheet, metric: Metric) -> f64 {
    let totals = sheet.totals();
    let losses = if matches!(metric, Metric::Mae | Metric::LogLoss) { ABSOLUTE } else { SQUARED };
    let largest = sheet.column(losses).iter().fold(0.0, |most: f64, &loss| most.max(loss));
    let largest = if largest > 0.0 { largest / totals[losses] } else { 1.0 };
    let rows = totals[ROWS].min(sheet.n_rows as f64);
    match metric {
        Metric::Rmse | Metric::R2 => 3.0 * largest + (4.0 + 45.0 * lopsidedness(&totals)) / rows,
        Metric::Mae => largest + (1.0 + 6.0 * lopsidedness(&totals)) / rows,
        _ => largest,
    }
}

/// The squared skewness of the errors, up to 1.
fn lopsidedness(totals: &[f64]) -> f64 {
    let [first, second, third] = [ERROR, SQUARED, CUBED].map(|sum| totals[sum] / totals[ROWS]);
    let central = third - 3.0 * first * second + 2.0 * first.powi(3);
    (central.powi(2) / (second - first * first).powi(3)).abs().min(1.0)
}

fn share_interval(
    sheet: &Sheet,
    n_classes: usize,
    metric: Metric,
    value: f64,
    left_out: &[f64],
) -> (f64, f64) {
    let totals = sheet.totals();
    let units = independent_units(sheet);
    if metric == Metric::Accuracy && units == totals[ROWS] && !sheet.is_cross_validated {
        return wilson(value, units);
    }
    let sizes =
        (0..n_classes).map(|class| totals[Class::Rows.of(class)]).filter(|&rows| rows > 0.0);
    let classes = sizes.clone().count() as f64;
    let harmonic = 1.0 / mean_of_defined(sizes.map(f64::recip));
    let rows = match metric {
        Metric::Accuracy => totals[ROWS],
        Metric::BalancedAccuracy => harmonic * classes,
        _ => harmonic,
    };
    // A score near 0 or 1 shows no variance, so the count falls back to the independent units.
    let fallback = rows * units / totals[ROWS];
    let prior = 0.25 / fallback;
    let variance = jackknife_variance(sheet, left_out);
    let mut effective = (value * (1.0 - value) + prior) / (variance + prior / fallback);
    if metric == Metric::BalancedAccuracy {
        effective = effective.min(rows_behind_recalls(sheet, &totals, n_classes));
    }
    wilson(value, effective * (NORMAL_QUANTILE / t_quantile(0.975, left_out.len())).powi(2))
}

/// The rows whose plain share would vary as the mean recall does, with two hits and two misses added
/// to each class: a rare class is often all right or all wrong, which the jackknife takes for
/// certainty.
fn rows_behind_recalls(sheet: &Sheet, totals: &[f64], n_classes: usize) -> f64 {
    let distinct = (sheet.n_rows as f64 / totals[ROWS]).min(1.0);
    let count = |sum: Class, class| totals[sum.of(class)] * distinct;
    let recall = |class| (count(Class::Correct, class) + 2.0) / (count(Class::Rows, class) + 4.0);
    let variance = |class| recall(class) * (1.0 - recall(class)) / count(Class::Rows, class);
    let present = (0..n_classes).filter(|&class| count(Class::Rows, class) > 0.0);
    let share = mean_of_defined(present.clone().map(recall));
    share * (1.0 - share) * present.clone().count() as f64 / mean_of_defined(present.map(variance))
}

/// Rows, groups or stretches of time, however often each was scored.
fn independent_units(sheet: &Sheet) -> f64 {
    sheet.column(ROWS).iter().zip(&sheet.capacity).map(|(rows, &most)| rows.min(most.into())).sum()
}

/// Wilson's 95% interval: `(p + z^2 / 2n +- z sqrt(p (1 - p) / n + z^2 / 4n^2)) / (1 + z^2 / n)`.
pub fn wilson(share: f64, n: f64) -> (f64, f64) {
    let pull = NORMAL_QUANTILE * NORMAL_QUANTILE / n;
    let half = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
    let end = |offset: f64| ((share + pull / 2.0 + offset) / (1.0 + pull)).clamp(0.0, 1.0);
    (end(-half), end(half))
}

/// `(B - 1) / B * sum((x - mean(x))^2)` over `B` leave-one-out values.
pub(super) fn jackknife_variance(sheet: &Sheet, left_out: &[f64]) -> f64 {
    let count = left_out.len() as f64;
    let mean = left_out.iter().sum::<f64>() / count;
    let squares: f64 = left_out.iter().map(|value| (value - mean).powi(2)).sum();
    squares * (count - 1.0) / count * if sheet.is_cross_validated { FOLD_DEPENDENCE } else { 1.0 }
}

pub(super) fn t_quantile(level: f64, n_blocks: usize) -> f64 {
    StudentsT::new(0.0, 1.0, n_blocks as f64 - 1.0).map_or(f64::NAN, |t| t.inverse_cdf(level))
}
