//! Compares a batch of new rows with a stored profile of the training columns.
//!
//! Each [`Sign`] marks some rows as odd. It is reported when they are a large share of the batch,
//! and Fisher's exact test says that rows like the training rows would seldom hold so many.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::distribution::{DiscreteCDF, Hypergeometric};

use super::shift::Histogram;
use crate::data::bins::sample_positions;
use crate::data::frame::{Column, ColumnType, Frame, Values, tabulate};
use crate::numeric::median::median;
use crate::numeric::order::sorted;
use crate::numeric::vector::extremes;
use crate::numeric::weighted::design_effect;
use crate::runtime::seed::Seed;
use crate::wording::{rows, significant};

/// The level of each sign's test, shared among the columns (Bonferroni).
const ALPHA: f64 = 0.005;
/// Shares are estimated from at most this many rows. Extremes and missing values use all rows.
const SAMPLE: usize = 2000;
/// A value this many times above or below the median magnitude is on another scale.
const SCALE_FACTOR: f64 = 5.0;
/// The least share of a batch that must lie far outside the range.
const FAR_SHARE: f64 = 0.1;
/// The least share of the rows that training would have left ordinary, for every other sign.
const ODD_SHARE: f64 = 0.5;

/// The same two, for [`Sensitivity::Fine`] and the signs that single rows can show.
const FINE_FAR_SHARE: f64 = 0.01;
const FINE_ODD_SHARE: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub enum Sensitivity {
    /// Only what spoils a good part of the predictions.
    Gross,
    /// Smaller shares too, allowing for how the column's rows cluster.
    Fine,
}

impl Sensitivity {
    fn least_share(self, sign: Sign) -> f64 {
        match (self, sign) {
            (Self::Fine, Sign::OutOfRange) => FINE_FAR_SHARE,
            (Self::Fine, Sign::Missing | Sign::UnseenLabels) => FINE_ODD_SHARE,
            (_, Sign::OutOfRange) => FAR_SHARE,
            _ => ODD_SHARE,
        }
    }
}

/// So many rows of so many.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Share {
    pub part: usize,
    pub whole: usize,
}

impl Share {
    fn of<T>(values: &[T], is_odd: impl Fn(&T) -> bool) -> Self {
        Self { part: values.iter().filter(|value| is_odd(value)).count(), whole: values.len() }
    }

    fn rate(self) -> f64 {
        self.part as f64 / self.whole as f64
    }

    /// Whether this share of a batch is beyond chance, given the `usual` share of training.
    fn is_significant(self, sign: Sign, usual: Share, design_effect: f64, alpha: f64) -> bool {
        // The exact test has no power after a handful of training rows, but an empty column must
        // not pass. Its chance is taken at the rate from Laplace's rule of succession.
        let rate = Share { part: usual.part + 1, whole: usual.whole + 2 }.rate();
        let emptied = sign == Sign::Missing && self.part == self.whole && rate < ODD_SHARE;
        if emptied && rate.powf(self.part as f64) < alpha {
            return true;
        }
        let [found, usual] = [self, usual].map(|Share { part, whole }| {
            [part, whole].map(|count| (count as f64 / design_effect).round() as u64)
        });
        let chance = Hypergeometric::new(found[1] + usual[1], found[0] + usual[0], found[1]);
        found[0] > 0 && chance.is_ok_and(|chance| chance.sf(found[0] - 1) < alpha)
    }
}

/// What is kept of one training column.
#[derive(Debug, Serialize, Deserialize)]
pub struct Profile {
    pub missing: Share,
    /// The rows with the most frequent value.
    commonest: Share,
    labels: Option<Labels>,
    /// Absent for labels, and for numbers that never vary.
    range: Option<Range>,
    pub histogram: Histogram,
    /// Under groups or time, the rows that tell as much about the column as an independent one.
    design_effect: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Labels {
    count: u32,
    /// The rows whose label is in no other: the Good-Turing estimate of how often one is new.
    lone: Share,
}

#[derive(Debug, Serialize, Deserialize)]
struct Range {
    min: f64,
    max: f64,
    /// The least and the median magnitude, zeros aside.
    least: f64,
    typical: f64,
    large: Share,
    small: Share,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Missing,
    UnseenLabels,
    /// Beyond the training range by more than its width.
    OutOfRange,
    /// Mostly far larger or smaller than in training, and partly beyond anything seen there.
    OtherScale,
    /// One value throughout, in a column that used to vary.
    Stuck,
}

impl Sign {
    /// A column is often held fixed on purpose, as when one site's rows are scored.
    pub fn spoils_predictions(self) -> bool {
        self != Sign::Stuck
    }
}

/// How one column of a batch differs from training.
#[derive(Debug, Serialize)]
pub struct Drift {
    pub column: String,
    pub sign: Sign,
    /// The share of odd rows in the batch, and in training.
    pub share: f64,
    pub training_share: f64,
    pub message: String,
}

/// The profile of each column, over `rows` or else all rows. `clusters` has one code for each of them.
pub fn profile(frame: &Frame, rows: Option<&[u32]>, clusters: Option<&[u32]>) -> Vec<Profile> {
    let sampled = sampled_rows(rows.map_or(frame.n_rows, <[u32]>::len));
    let profile = |column: &Column| match rows {
        Some(rows) => Profile::new(&column.take(rows), &sampled, clusters),
        None => Profile::new(column, &sampled, clusters),
    };
    frame.columns.par_iter().map(profile).collect()
}

/// The first sign of each column that shows one. A label that training lacked has a code past
/// those of training.
pub fn compare(profiles: &[Profile], batch: &Frame, sensitivity: Sensitivity) -> Vec<Drift> {
    let alpha = ALPHA / profiles.len() as f64;
    let pairs = profiles.par_iter().zip(&batch.columns);
    pairs.filter_map(|(profile, column)| profile.compare(column, sensitivity, alpha)).collect()
}

impl Profile {
    /// Values that stand for the training column, with its share of missing ones.
    pub fn background(&self, count: usize) -> Vec<f64> {
        let missing =
            (count * self.missing.part + self.missing.whole / 2) / self.missing.whole.max(1);
        let mut values = self.histogram.spread(count.saturating_sub(missing));
        values.resize(count, f64::NAN);
        values
    }

    fn new(column: &Column, sampled: &[u32], clusters: Option<&[u32]>) -> Self {
        // This pass comes first, so that the sample finds the column in the cache.
        let ends = column.numbers().map(extremes);
        let sample = sorted(present_at(column, sampled));
        let longest = sample.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(0);
        let commonest = Share { part: longest, whole: sample.len() };
        let missing = missing(column);
        let range = ends.and_then(|ends| Range::new(ends, &sample));
        let labels = match &column.values {
            Values::Numbers(_) => None,
            Values::Categories { codes, labels } => {
                let part = Share::of(&tabulate(codes, labels.len()), |&count| count == 1).part;
                let lone = Share { part, whole: missing.whole - missing.part };
                Some(Labels { count: labels.len() as u32, lone })
            }
        };
        let histogram = Histogram::new(&sample, labels.is_some());
        let design_effect = clusters.map(|clusters| {
            let bin = |row| histogram.bins.bin(column.number(row)) as f64;
            design_effect(clusters, &Vec::from_iter((0..column.n_rows() as u32).map(bin)), None)
        });
        Self { missing, commonest, labels, range, histogram, design_effect }
    }

    pub fn design_effect(&self) -> f64 {
        self.design_effect.unwrap_or(1.0).max(1.0)
    }

    fn compare(&self, column: &Column, sensitivity: Sensitivity, alpha: f64) -> Option<Drift> {
        let design_effect =
            if sensitivity == Sensitivity::Fine { self.design_effect() } else { 1.0 };
        let test = |sign, found: Share, usual: Share, state: &str| {
            let least = usual.rate() + sensitivity.least_share(sign) * (1.0 - usual.rate());
            let is_large = found.part >= 2 && found.rate() >= least;
            (is_large && found.is_significant(sign, usual, design_effect, alpha)).then(|| Drift {
                column: column.name.clone(),
                sign,
                share: found.rate(),
                training_share: usual.rate(),
                message: format!("`{}` {state} in {}.", column.name, rows(found.part, found.whole)),
            })
        };
        let sample = present_sample(column);
        let unseen = || {
            let labels = self.labels.as_ref()?;
            let found = Share::of(&sample, |&code| code >= f64::from(labels.count));
            test(Sign::UnseenLabels, found, labels.lone, "has labels that training did not have")
        };
        let far = || {
            let Range { min, max, .. } = *self.range.as_ref()?;
            let found = Share::of(&sample, |&x| x < min - (max - min) || x > max + (max - min));
            let mut state = "is far outside its training range".to_string();
            if column.column_type == ColumnType::Number {
                state += &format!(" of {} to {}", significant(min, 3), significant(max, 3));
            }
            test(Sign::OutOfRange, found, Share { part: 0, ..self.commonest }, &state)
        };
        let rescaled = || {
            // The zero of a calendar is arbitrary.
            let range = self.range.as_ref().filter(|_| !column.column_type.is_dated())?;
            let (found, usual, side) = range.other_scale(&sample)?;
            let state = format!("is over {SCALE_FACTOR} times {side} than is typical of training");
            test(Sign::OtherScale, found, usual, &state)
        };
        let stuck = || {
            let found = Share::of(&sample, |&value| value == sample[0]);
            test(Sign::Stuck, found, self.commonest, "has one value")
                .filter(|_| found.part == found.whole)
        };
        test(Sign::Missing, missing(column), self.missing, "is missing")
            .or_else(unseen)
            .or_else(far)
            .or_else(rescaled)
            .or_else(stuck)
    }
}

impl Range {
    fn new((min, max, least): (f64, f64, f64), sample: &[f64]) -> Option<Self> {
        let sizes: Vec<f64> = sample.iter().filter(|&&x| x != 0.0).map(|x| x.abs()).collect();
        let typical = if sizes.is_empty() { least } else { median(&sizes) };
        let (large, small) = off_scale(&sizes, typical);
        (min < max).then_some(Self { min, max, least, typical, large, small })
    }

    /// The batch's and the training share on the side where some magnitudes are unprecedented.
    /// So no choice of training rows is ever reported.
    fn other_scale(&self, sample: &[f64]) -> Option<(Share, Share, &'static str)> {
        let zero_is_usual = self.min <= 0.0 && self.max >= 0.0;
        let counted = sample.iter().filter(|&&value| value != 0.0 || !zero_is_usual);
        let sizes: Vec<f64> = counted.map(|value| value.abs()).collect();
        let (large, small) = off_scale(&sizes, self.typical);
        let greatest = self.max.max(-self.min);
        let (beyond, side) = if large.part > small.part {
            (Share::of(&sizes, |&size| size > greatest), (large, self.large, "larger"))
        } else {
            (Share::of(&sizes, |&size| size < self.least), (small, self.small, "smaller"))
        };
        (beyond.part > 0).then_some(side)
    }
}

fn off_scale(sizes: &[f64], typical: f64) -> (Share, Share) {
    let large = Share::of(sizes, |&size| size > typical * SCALE_FACTOR);
    (large, Share::of(sizes, |&size| size < typical / SCALE_FACTOR))
}

fn missing(column: &Column) -> Share {
    Share { part: column.n_missing(), whole: column.n_rows() }
}

/// The numbers or codes that are not missing, in a simple random sample of the rows.
pub fn present_sample(column: &Column) -> Vec<f64> {
    present_at(column, &sampled_rows(column.n_rows()))
}

fn sampled_rows(n_rows: usize) -> Vec<u32> {
    sample_positions(n_rows, SAMPLE, Seed(0))
}

fn present_at(column: &Column, rows: &[u32]) -> Vec<f64> {
    rows.iter().map(|&row| column.number(row)).filter(|value| !value.is_nan()).collect()
}
