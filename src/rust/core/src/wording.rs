//! Numbers, values and lists as findings and messages write them.

use crate::data::calendar::{month_of, month_start};
use crate::data::frame::{Column, ColumnType, MISSING, Values};

/// "1,200".
pub fn count(n: usize) -> String {
    let digits = n.to_string();
    let thousands = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(thousands).join(",")
}

/// "97%", or "99.7%" where rounding would claim all or none.
pub fn percent(share: f64) -> String {
    let scaled = 100.0 * share;
    if scaled > 99.0 && scaled < 100.0 {
        format!("{:.1}%", scaled.min(99.9))
    } else if scaled > 0.0 && scaled < 1.0 {
        format!("{:.1}%", scaled.max(0.1))
    } else {
        format!("{scaled:.0}%")
    }
}

/// "all 93 rows", or "97% of 1,200 rows".
pub fn rows(part: usize, whole: usize) -> String {
    if part == whole {
        format!("all {} rows", count(whole))
    } else {
        format!("{} of {} rows", percent(part as f64 / whole as f64), count(whole))
    }
}

/// At most `digits` significant digits, without trailing zeros. Whole digits are never dropped.
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return format!("{}", value + 0.0);
    }
    if !(1e-4..1e15).contains(&value.abs()) {
        let short = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
        return format!("{short:e}");
    }
    let places = (digits as f64 - 1.0 - value.abs().log10().floor()).max(0.0) as usize;
    let text = format!("{value:.places$}");
    if places == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

pub fn number(value: f64) -> String {
    significant(value, 6)
}

/// "a, b, c and 4 more".
pub fn listed(items: &[String], most: usize) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        _ if items.len() > most => {
            format!("{} and {} more", items[..most].join(", "), count(items.len() - most))
        }
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

/// "`a`, `b` and `c`".
pub fn names(names: &[impl AsRef<str>]) -> String {
    listed(&names.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>(), 8)
}

/// A cell, as the user would recognise it.
pub fn value(column: &Column, row: usize) -> String {
    match &column.values {
        Values::Categories { codes, .. } if codes[row] == MISSING => "missing".into(),
        Values::Categories { codes, labels } => format!("\"{}\"", labels[codes[row] as usize]),
        Values::Numbers(values) => match (values[row], column.column_type) {
            (value, _) if value.is_nan() => "missing".into(),
            (value, ColumnType::Flag) => if value == 0.0 { "FALSE" } else { "TRUE" }.into(),
            (days, ColumnType::Date) => date(days),
            (seconds, ColumnType::DateTime) => {
                let minutes = (seconds.rem_euclid(86_400.0) / 60.0) as u32;
                format!("{} {:02}:{:02} UTC", date(seconds / 86_400.0), minutes / 60, minutes % 60)
            }
            (value, _) => number(value),
        },
    }
}

/// The Gregorian date of a count of days since 1970.
fn date(days: f64) -> String {
    let months = month_of(days);
    let (year, day) = (1970.0 + (months / 12.0).floor(), days.floor() - month_start(months));
    format!("{year:04}-{:02}-{:02}", months.rem_euclid(12.0) + 1.0, day + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!(count(1_234_567), "1,234,567");
        assert_eq!([percent(0.9999), percent(1.0), percent(0.5)], ["99.9%", "100%", "50%"]);
        assert_eq!(
            [number(0.1 + 0.2), number(1e7), number(-2.5e-9)],
            ["0.3", "10000000", "-2.5e-9"]
        );
        assert_eq!([date(19_782.0), date(-1.0)], ["2024-02-29", "1969-12-31"]);
    }
}
