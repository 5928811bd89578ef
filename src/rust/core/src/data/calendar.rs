//! The Gregorian calendar, on days since 1970-01-01. R knows the time zones.

use serde::Deserialize;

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
pub fn months_before(days: &[f64], months: f64) -> Vec<f64> {
    let are_ends = days.iter().all(|&day| month_of(day + 1.0) > month_of(day));
    let moved = |&day: &f64| {
        let month = month_of(day);
        let end = month_start(month - months + 1.0) - 1.0;
        if are_ends { end } else { end.min(month_start(month - months) + day - month_start(month)) }
    };
    days.iter().map(moved).collect()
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
