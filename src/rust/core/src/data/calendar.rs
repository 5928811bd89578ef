//! The Gregorian calendar, on days since 1970-01-01. R knows the time zones.

use serde::{Deserialize, Serialize};

use crate::numeric::median::median;
use crate::numeric::order::distinct_numbers;

pub const DAY_SECONDS: f64 = 86_400.0;

/// The first day of a month, where months count from January 1970.
pub fn month_start(month: f64) -> f64 {
    // With years that start in March, the leap day comes last.
    let (year, month) = (((month - 2.0) / 12.0).floor() + 1970.0, (month - 2.0).rem_euclid(12.0));
    let leap_days = (year / 4.0).floor() - (year / 100.0).floor() + (year / 400.0).floor();
    365.0 * year + leap_days + ((153.0 * month + 2.0) / 5.0).floor() - 719_468.0
}

/// The month that holds `day`.
pub fn month_of(day: f64) -> f64 {
    const MEAN_LENGTH: f64 = 365.2425 / 12.0;
    let nearest = (day / MEAN_LENGTH).round();
    nearest - f64::from(day < month_start(nearest))
}

/// A day that the earlier month lacks becomes its last, and a series of month ends stays one.
fn months_before(days: &[f64], months: f64) -> Vec<f64> {
    let are_ends = days.iter().all(|&day| month_of(day + 1.0) > month_of(day));
    let moved = |&day: &f64| {
        let month = month_of(day);
        let end = month_start(month - months + 1.0) - 1.0;
        if are_ends { end } else { end.min(month_start(month - months) + day - month_start(month)) }
    };
    days.iter().map(moved).collect()
}

/// Months and whole days move the local date and keep the time of day; the rest is elapsed time.
/// `times` are seconds in a `zone`, or else days.
pub fn times_before(
    times: &[f64],
    [months, days, seconds]: [f64; 3],
    zone: Option<&Zone>,
) -> Vec<f64> {
    let Some(zone) = zone else {
        return months_before(times, months)
            .iter()
            .map(|day| day - days - seconds / DAY_SECONDS)
            .collect();
    };
    let dates = Vec::from_iter(times.iter().map(|&time| zone.local_days(time).floor()));
    let before = |((&time, date), earlier): ((&f64, &f64), f64)| {
        let moved = time - (date - earlier + days.floor()) * DAY_SECONDS;
        moved + zone.offset(time) - zone.offset(moved) - days.fract() * DAY_SECONDS - seconds
    };
    times.iter().zip(&dates).zip(months_before(&dates, months)).map(before).collect()
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Year,
    Quarter,
    Month,
    /// From Monday.
    Week,
    Day,
    /// In the units of the time column. The others need days.
    Length(f64),
}

impl Period {
    pub fn number(self, time: f64) -> f64 {
        let periods = match self {
            Self::Year => month_of(time) / 12.0,
            Self::Quarter => month_of(time) / 3.0,
            Self::Month => month_of(time),
            // 1970 began on a Thursday.
            Self::Week => (time + 3.0) / 7.0,
            Self::Day => time,
            // A time on a boundary must not fall below it by rounding.
            Self::Length(length) => time / length + 1e-9,
        };
        periods.floor()
    }
}

/// For each outcome time, the first of the rows' `periods` in which every row comes at or after it.
pub fn outcome_periods(outcome_times: &[f64], times: &[f64], periods: &[f64]) -> Vec<f64> {
    let mut starts = Vec::from_iter(times.iter().zip(periods));
    starts.sort_unstable_by(|a, b| a.0.total_cmp(b.0));
    let mut seen = rustc_hash::FxHashSet::default();
    starts.retain(|(_, period)| seen.insert(**period as i64));
    let first = |known| starts.get(starts.partition_point(|start| start.0 < known));
    outcome_times.iter().map(|known| first(known).map_or(f64::INFINITY, |it| *it.1)).collect()
}

/// Zero for a Monday. 1970 began on a Thursday.
pub fn weekday(days: f64) -> f64 {
    (days.floor() + 3.0).rem_euclid(7.0)
}

/// A time zone, as R's database gives it. With no offsets it is UTC.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    /// The instants at which the clocks change, ascending.
    changes: Vec<f64>,
    /// Seconds ahead of UTC: before the first change, and after each.
    offsets: Vec<f64>,
}

impl Zone {
    /// Days since 1970 on the local clock.
    pub fn local_days(&self, seconds: f64) -> f64 {
        (seconds + self.offset(seconds)) / DAY_SECONDS
    }

    fn offset(&self, seconds: f64) -> f64 {
        *self.offsets.get(self.changes.partition_point(|&change| change <= seconds)).unwrap_or(&0.0)
    }
}

/// The usual distance between neighbouring times, if there are two. It averages the distances near
/// the median, since months differ in length.
pub fn typical_step(times: &[f64]) -> Option<f64> {
    let times = distinct_numbers(times.iter().copied().filter(|time| !time.is_nan()));
    let mut steps = Vec::from_iter(times.windows(2).map(|pair| pair[1] - pair[0]));
    let median = (!steps.is_empty()).then(|| median(&steps))?;
    steps.retain(|step| (step / median - 1.0).abs() < 0.15);
    Some(if steps.is_empty() { median } else { steps.iter().sum::<f64>() / steps.len() as f64 })
}
