//! What must be asked about a column, and what else would spoil it unnoticed.

use serde::Serialize;

use super::cells::Cell;
use super::conventions::Convention;
use crate::data::text::{resembles_date, unit};
use crate::split::groups::first_look_alikes;

/// The share of a column's cells that must be of a kind for the others to be strays.
const TYPED_SHARE: f64 = 0.6;
/// How many cells, evenly spaced, show that share.
const SAMPLE: usize = 500;

/// The first three are questions. `at` counts the column's cells from one.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Remark<'a> {
    NaAmongCodes { code: &'a str },
    Disputed { at: usize, conventions: Vec<Convention>, values: Vec<f64> },
    Strays { at: Vec<usize> },
    Infinite { at: Vec<usize> },
    MixedUnits { units: Vec<&'a str> },
    DayCounts { example: &'a str },
    ShortYears {},
    LookAlikes { labels: Vec<&'a str> },
    Resembles { kind: &'a str, example: &'a str },
}

pub fn mostly<T>(items: &[T], test: impl Fn(&T) -> bool) -> bool {
    let size = SAMPLE.min(items.len());
    let passing = (0..size).filter(|at| test(&items[at * items.len() / size]));
    passing.count() as f64 / size as f64 >= TYPED_SHARE
}

pub fn mixed_units<'a>(present: &[&'a str]) -> Option<Remark<'a>> {
    let mut units = Vec::new();
    for unit in present.iter().filter_map(|text| unit(text)) {
        if !units.contains(&unit) {
            units.push(unit);
        }
    }
    let some_percent = units == ["%"] && !present.iter().all(|text| text.contains('%'));
    (units.len() > 1 || some_percent).then_some(Remark::MixedUnits { units })
}

/// A spreadsheet's counts of days: of 1954 to 2064 if the name speaks of dates, and otherwise of
/// 2010 to 2035, where a few measurements seldom all lie.
pub fn day_counts<'a>(name: &str, present: &[&'a str], values: &[f64]) -> Option<Remark<'a>> {
    const FEWEST: usize = 5;
    let name = name.to_lowercase();
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    let is_dated = words.any(|word| ["date", "datum", "day"].contains(&word));
    let days = if is_dated { 20_000.0..60_000.0 } else { 40_179.0..49_675.0 };
    let are_days = (is_dated || present.len() >= FEWEST)
        && values.iter().all(|value| value.is_nan() || days.contains(value));
    are_days.then_some(Remark::DayCounts { example: present.first()? })
}

pub fn look_alikes<'a>(labels: &[&'a str]) -> Option<Remark<'a>> {
    // A person also overlooks a space within a word, and a closing full stop.
    let plain =
        |label: &&str| label.strip_suffix('.').unwrap_or(label).replace(char::is_whitespace, "");
    let plain = Vec::from_iter(labels.iter().map(plain));
    let firsts = first_look_alikes(&Vec::from_iter(plain.iter().map(String::as_str)));
    let (repeated, _) = firsts.iter().zip(0..).find(|&(&first, at)| first != at)?;
    let alike = labels.iter().zip(&firsts).filter(|(_, first)| *first == repeated);
    Some(Remark::LookAlikes { labels: alike.map(|(label, _)| *label).collect() })
}

/// Text such as "12 kg", or dates in another language.
pub fn resemblance<'a>(labels: &[&'a str]) -> Option<Remark<'a>> {
    let is_measure = |label: &&str| {
        let size = label.strip_prefix(['-', '+']).unwrap_or(label);
        let unit = size.trim_start_matches(|it: char| it.is_ascii_digit() || ".,".contains(it));
        let mut letters = unit.trim_start().chars().enumerate();
        size.starts_with(|digit: char| digit.is_ascii_digit())
            && letters
                .all(|(at, letter)| at < 5 && (letter.is_alphabetic() || "°/²".contains(letter)))
    };
    let dates = mostly(labels, |label| resembles_date(label)).then_some("dates");
    let kind = dates.or_else(|| mostly(labels, is_measure).then_some("numbers"))?;
    let odd = labels.iter().find(|text| !Cell { text, stored: f64::NAN }.is_value());
    Some(Remark::Resembles { kind, example: odd.or(labels.first())? })
}
