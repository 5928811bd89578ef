//! What labels spell: the same word, a date or a number.

use serde::Deserialize;

use super::calendar::month_start;
use super::frame::ColumnType;

/// A label without its case, width, spacing, invisible characters and western European accents.
pub fn fold_label(label: &str) -> String {
    if label.bytes().all(|byte| byte.is_ascii_graphic()) {
        return label.to_ascii_lowercase();
    }
    let words: Vec<&str> = label.split_whitespace().collect();
    words.join(" ").chars().flat_map(char::to_lowercase).filter_map(plain_letter).collect()
}

/// An accent can be part of its letter or a character of its own, and the two look the same.
fn plain_letter(letter: char) -> Option<char> {
    Some(match letter {
        '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}' => return None,
        '\u{e0}'..='\u{e5}' => 'a',
        '\u{e7}' => 'c',
        '\u{e8}'..='\u{eb}' => 'e',
        '\u{ec}'..='\u{ef}' => 'i',
        '\u{f1}' => 'n',
        '\u{f2}'..='\u{f6}' => 'o',
        '\u{f9}'..='\u{fc}' => 'u',
        '\u{fd}' | '\u{ff}' => 'y',
        // The full-width forms of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(letter) - 0xfee0)?,
        other => other,
    })
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    Ymd,
    Dmy,
    Mdy,
}

const DATE_MARKS: [char; 3] = ['-', '/', '.'];

/// Days since 1970-01-01. A year of two digits could be in any century, so it needs four.
pub fn parse_date(text: &str, order: DateOrder) -> Option<f64> {
    let parts = text.trim().split(DATE_MARKS).map(|part| part.parse::<u16>().ok().map(i32::from));
    let (year, month, day) = match (order, &parts.collect::<Option<Vec<_>>>()?[..]) {
        (DateOrder::Ymd, &[year, month, day])
        | (DateOrder::Dmy, &[day, month, year])
        | (DateOrder::Mdy, &[month, day, year]) => (year, month, day),
        _ => return None,
    };
    let months = f64::from(12 * (year - 1970) + month - 1);
    let days = month_start(months)..month_start(months + 1.0);
    let exists = (1000..10_000).contains(&year) && (1..=12).contains(&month);
    let date = days.start + f64::from(day - 1);
    (exists && days.contains(&date)).then_some(date)
}

/// "2024-01-31", "2024-01", "31/01/2024" or "1/31/24 10:00", in the years 1800 to 2199.
pub fn is_date(label: &str) -> bool {
    const LIKELY_DAYS: std::ops::Range<f64> = -62_091.0..84_006.0;
    let day = label.trim().split([' ', 'T']).next().unwrap_or_default();
    let whole = match day.rsplit_once('/') {
        Some((start, year)) if year.len() == 2 && start.len() <= 5 => format!("{start}/20{year}"),
        None if day.len() == 7 && day.find('-') == Some(4) => format!("{day}-01"),
        _ => day.into(),
    };
    let orders = [DateOrder::Ymd, DateOrder::Dmy, DateOrder::Mdy].into_iter();
    orders.filter_map(|order| parse_date(&whole, order)).any(|days| LIKELY_DAYS.contains(&days))
}

/// Also "31.01.24", "31 Jan 2024" and "Januar 31, 2024": enough to ask, too little to rely on.
pub fn resembles_date(label: &str) -> bool {
    let parts = label.split([' ', ',', '-']).filter(|part| !part.is_empty());
    let month = |part: &str| part.len() >= 3 && part.chars().all(char::is_alphabetic);
    let numbered: Vec<&str> = parts.map(|part| if month(part) { "1" } else { part }).collect();
    is_date(label) || is_date(&numbered.join("/").replace('.', "/"))
}

const CURRENCIES: [char; 3] = ['$', '\u{20ac}', '\u{a3}'];

/// Whether labels are numbers as people type them, such as "1,5", "12%" or "$3.20".
pub fn looks_numeric(labels: &[impl AsRef<str>], kind: ColumnType, is_target: bool) -> bool {
    /// Up to this many, a factor is the user's own word that these are categories.
    const FEW_LABELS: usize = 20;
    const SAMPLE: usize = 500;
    /// The rest may be notes such as "n/a".
    const NUMERIC_SHARE: f64 = 0.9;
    let (is_text, many) = (kind == ColumnType::Text, labels.len() > FEW_LABELS);
    let sample = labels.iter().step_by(labels.len() / SAMPLE + 1).map(|text| text.as_ref().trim());
    let (numbers, others): (Vec<&str>, Vec<&str>) =
        sample.filter(|text| !text.is_empty()).partition(|text| is_typed_number(text));
    // Plain digits may be codes, unless they would be a great many classes.
    let marked = |text: &&str| text.contains(['.', ',', '%']) || text.contains(CURRENCIES);
    (is_text || many)
        && numbers.len() as f64 >= NUMERIC_SHARE * (numbers.len() + others.len()).max(1) as f64
        && ((is_target && is_text && many) || numbers.iter().any(marked))
}

fn is_typed_number(text: &str) -> bool {
    let text = text.strip_prefix(['-', '+']).unwrap_or(text).trim_matches(CURRENCIES);
    let digits = text.strip_suffix('%').unwrap_or(text).trim();
    let (whole, decimals) = digits.rsplit_once(['.', ',']).unwrap_or((digits, "0"));
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'']).collect();
    let is_digits = |part: &&str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let thousands = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    groups.iter().chain([&decimals]).all(is_digits) && (groups.len() == 1 || thousands)
}
