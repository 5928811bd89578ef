//! Dates and times as people type them: "31.12.24", "Tue, Dec 31, 2024" or "2024-12-31T19:05Z".

use serde::Deserialize;

use super::labels::fold_label;
use super::numbers::is_digits;
use crate::data::calendar::{DAY_SECONDS, month_start};

/// In English, German, French, Spanish, Italian, Dutch and Portuguese, without accents.
const MONTHS: [&str; 12] = [
    "january janner janvier enero gennaio januari janeiro",
    "february fevrier febrero febbraio februari fevereiro",
    "march mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "augustus aout agosto",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday montag dienstag \
    mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche \
    lunes martes miercoles jueves viernes sabado domingo lunedi martedi mercoledi giovedi venerdi \
    sabato domenica maandag dinsdag woensdag donderdag vrijdag zaterdag zondag seg ter qua qui sex";
const FILLERS: [&str; 7] = ["st", "nd", "rd", "th", "er", "of", "de"];
/// A year of two digits is one of the hundred from this on, as in POSIX.
const FIRST_SHORT_YEAR: i32 = 1969;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    Ymd,
    Dmy,
    Mdy,
}

impl DateOrder {
    fn year_first<T>(self, [first, second, third]: [T; 3]) -> [T; 3] {
        match self {
            Self::Ymd => [first, second, third],
            Self::Dmy => [third, second, first],
            Self::Mdy => [third, first, second],
        }
    }
}

pub struct Date {
    /// Since 1970, with the day, the month or the year first; `NaN` where there is no such date.
    days: [f64; 3],
    /// Seconds from midnight in UTC, or `NaN` if the time cannot be read.
    clock: f64,
    pub has_short_year: bool,
}

impl Date {
    pub fn parse(text: &str) -> Option<Self> {
        let (day, clock) = split_clock(text.trim());
        let (days, has_short_year) = match numbered(day).or_else(|| whole_month(day)) {
            Some(parts) if parts[0].len() == 4 => ([spelt_day(parts); 3], false),
            Some(parts) => {
                let orders = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
                (orders.map(|order| spelt_day(order.year_first(parts))), parts[2].len() == 2)
            }
            None => named(day).map(|(day, is_short)| ([Some(day); 3], is_short))?,
        };
        let clock = clock.map_or(Some(0.0), parse_clock).unwrap_or(f64::NAN);
        Some(Self { days: days.map(|day| day.unwrap_or(f64::NAN)), clock, has_short_year })
    }

    pub fn seconds(&self) -> [f64; 3] {
        self.days.map(|day| DAY_SECONDS * day + self.clock)
    }

    /// In the years 1800 to 2199.
    fn is_likely(&self) -> bool {
        self.days.iter().any(|day| (-62_091.0..84_006.0).contains(day))
    }
}

/// Days since 1970, of a date in digits whose year is in full and so in no doubt. Stored row hashes
/// rest on just what this accepts.
pub fn parse_date(text: &str, order: DateOrder) -> Option<f64> {
    let parts = text.trim().split(['-', '/', '.']).map(|part| part.parse().ok());
    let [year, month, day] =
        order.year_first(parts.collect::<Option<Vec<u16>>>()?.try_into().ok()?);
    day_number(year.into(), month, day).filter(|_| (1000..10_000).contains(&year))
}

/// Whether it starts with a date. Not "1.2.10" or "10-12-14", which may be a version or a code.
pub fn is_date(label: &str) -> bool {
    let day = label.trim().split([' ', 'T']).next().filter(|it| it.starts_with(char::is_numeric));
    let is_sure = |date: &Date| !date.has_short_year || label.contains('/');
    day.and_then(Date::parse).filter(is_sure).is_some_and(|date| date.is_likely())
}

/// Also with any word for the month: enough to ask, too little to rely on.
pub fn resembles_date(label: &str) -> bool {
    let is_word = |part: &str| part.len() >= 3 && part.chars().all(char::is_alphabetic);
    let parts = label.split([' ', ',', '-']).map(|part| if is_word(part) { "jan" } else { part });
    let spellings = [label, &Vec::from_iter(parts).join(" ")];
    spellings.into_iter().filter_map(Date::parse).any(|date| date.is_likely())
}

/// "2010-11" may be a month, or a season that runs into the next year.
pub fn is_season(text: &str) -> bool {
    let next = |year: &str| year.parse().map(|year: u16| format!("{:02}", (year % 100 + 1) % 100));
    text.split_once('-').is_some_and(|(year, end)| next(year).is_ok_and(|next| next == end))
}

fn day_number(year: i32, month: u16, day: u16) -> Option<f64> {
    let months = f64::from(12 * (year - 1970) + i32::from(month) - 1);
    let days = month_start(months)..month_start(months + 1.0);
    let date = days.start + f64::from(day) - 1.0;
    ((1..=12).contains(&month) && days.contains(&date)).then_some(date)
}

fn spelt_day([year, month, day]: [&str; 3]) -> Option<f64> {
    let year = match (year.len(), i32::from(year.parse::<u16>().ok()?)) {
        (4, year) => year,
        (2, year) => FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR).rem_euclid(100),
        _ => return None,
    };
    let small = |part: &str| part.parse().ok().filter(|_| part.len() <= 2);
    day_number(year, small(month)?, small(day)?)
}

/// The parts of "2024-1-3", "03/01/24" or "3. 1. 2024.".
fn numbered(text: &str) -> Option<[&str; 3]> {
    let mark = text.chars().find(|mark| !mark.is_ascii_digit()).filter(|&it| "-/.".contains(it))?;
    let parts = text.strip_suffix('.').unwrap_or(text).split(mark).map(str::trim_start);
    let parts: [&str; 3] = Vec::from_iter(parts).try_into().ok()?;
    let is_whole = parts[0].len() == 4 || parts[2].len() > 1;
    (is_whole && parts.iter().all(|part| is_digits(part))).then_some(parts)
}

/// The first day of "2024-03" or "03/2024".
fn whole_month(text: &str) -> Option<[&str; 3]> {
    let year_last = || text.split_once('/').map(|(month, year)| (year, month));
    let (year, month) = text.split_once('-').or_else(year_last)?;
    let is_year = year.len() == 4 && matches!(year.parse(), Ok(1900..2100));
    (is_year && month.len() == 2).then_some([year, month, "1"])
}

/// The day, and whether its year is short, of "3rd January 2024", "Wed, Jan 3, 24" or "03JAN2024".
fn named(text: &str) -> Option<(f64, bool)> {
    let text = fold_label(text);
    let pieces = text.split(['-', '/', '.', ',', ' ']).map(str::as_bytes);
    let runs = pieces.flat_map(|it| it.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()));
    let words = runs.flat_map(std::str::from_utf8).filter(|word| !FILLERS.contains(word));
    let words = Vec::from_iter(words);
    // A single letter is the start of a code, such as "M-01-JAN-24".
    let abbreviates = |word: &str, names: &str| {
        word.len() > 1 && names.split(' ').any(|name| name.starts_with(word))
    };
    let words = match &words[..] {
        [weekday, rest @ ..] if rest.len() == 3 && abbreviates(weekday, WEEKDAYS) => rest,
        all => all,
    };
    let (day, name, year) = match *words {
        [name, year] if year.len() == 4 => ("1", name, year),
        [name, day, year] if !is_digits(name) => (day, name, year),
        [year, name, day] if year.len() == 4 => (day, name, year),
        [day, name, year] => (day, name, year),
        _ => return None,
    };
    let mut months =
        (1..=12).filter(|month| name.len() > 2 && abbreviates(name, MONTHS[month - 1]));
    let (Some(month), None) = (months.next(), months.next()) else { return None };
    Some((spelt_day([year, &month.to_string(), day])?, year.len() == 2))
}

fn split_clock(text: &str) -> (&str, Option<&str>) {
    let Some((start, _)) = text.split_once(':') else { return (text, None) };
    let day = start.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let bare = day.trim_end_matches(" at ").trim_end_matches(['T', 't', ' ', ',']);
    (bare, Some(&text[day.len()..]))
}

/// "19:05", "7:05:30.5 p.m." or "20:05 +0100".
fn parse_clock(text: &str) -> Option<f64> {
    const MOST_MINUTES_BEHIND: i32 = 12 * 60;
    // "10:30 - 11:30" and "13:00-14:00" are periods, and have no offset.
    let is_period = text.contains("- ");
    let text = text.to_uppercase().replace(char::is_whitespace, "").replace(',', ".");
    let zoneless = ["Z", "UTC", "GMT", "UHR"].iter().find_map(|zone| text.strip_suffix(zone));
    let text = zoneless.unwrap_or(&text);
    let (time, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let (time, half) = time.split_at(time.find(['A', 'P']).unwrap_or(time.len()));
    let mut parts = time.splitn(3, ':');
    let mut whole = || parts.next()?.parse::<u8>().ok().map(f64::from);
    let hour = whole()?;
    let minute = whole()?;
    let second: f64 = parts.next().unwrap_or("0").parse().ok()?;
    let hour = match (&*half.replace('.', ""), hour) {
        ("", ..24.0) => hour,
        ("AM", 1.0..13.0) => hour % 12.0,
        ("PM", 1.0..13.0) => hour % 12.0 + 12.0,
        _ => return None,
    };
    let offset = offset.replace(':', "");
    let ahead = match (offset.len(), offset.parse::<i32>()) {
        (0, _) => 0,
        (3, Ok(hours)) => 60 * hours,
        (5, Ok(both)) => 60 * (both / 100) + both % 100,
        _ => return None,
    };
    let minutes = 60.0 * hour + minute - f64::from(ahead);
    let is_time = minute < 60.0 && second < 61.0 && ahead >= -MOST_MINUTES_BEHIND && !is_period;
    is_time.then_some(60.0 * minutes + second)
}
