//! Gives each column of cells its type and its values.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::cells::Cell;
use super::conventions::Convention::{self, Comma, Dmy, Mdy, Point, Ymd};
use super::conventions::{Readings, settle};
use super::remarks::{Remark, day_counts, look_alikes, mixed_units, mostly, resemblance};
use crate::data::calendar::DAY_SECONDS;
use crate::data::text::{Date, is_digits, is_season, parse_number};

const MISSING_TEXT: &[&str] = &["NA", "N/A", "n/a", "#N/A", "NULL"];
const MISSING_VALUES: [&str; 6] = ["na", "n/a", "nan", "null", "none", "\\n"];
/// The words for false and for true, and those that count only in a column declared logical.
const LOGICAL: [&str; 2] = ["false falsch faux falso onwaar", "true wahr vrai verdadero vero waar"];
const DECLARED_LOGICAL: [&str; 2] = ["f no n 0", "t yes y 1"];
/// Days from a spreadsheet's day 0 to 1970.
const SPREADSHEET_EPOCH: f64 = 25_569.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    Number,
    Text,
    Category,
    Date,
    Datetime,
    Logical,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Conventions {
    decimal: Option<Convention>,
    date_order: Option<Convention>,
}

#[derive(Deserialize)]
pub struct Source<'a> {
    name: &'a str,
    text: Vec<&'a str>,
    numbers: Vec<f64>,
    declared: Option<Type>,
    /// What the user says marks a missing value.
    marks: Option<Vec<&'a str>>,
}

#[derive(Serialize)]
pub struct Column<'a> {
    r#type: Type,
    /// Of text and categories, positions in `labels`, from one.
    values: Vec<f64>,
    labels: Vec<&'a str>,
    marks: Option<Vec<&'a str>>,
    remarks: Vec<Remark<'a>>,
}

/// The columns, and the conventions that they were read by.
pub fn read_columns<'a>(
    sources: &[Source<'a>],
    given: &Conventions,
    earlier: &Conventions,
) -> (Vec<Column<'a>>, Conventions) {
    let mut drafts = Vec::from_iter(sources.iter().map(Draft::new));
    let mut settle = |types: &[Type], given, earlier| {
        let governed = drafts.iter_mut().filter(|draft| types.contains(&draft.r#type));
        settle(governed.map(|draft| &mut draft.readings).collect(), given, earlier)
    };
    let decimal = settle(&[Type::Number], given.decimal, earlier.decimal);
    let date_order = settle(&[Type::Date, Type::Datetime], given.date_order, earlier.date_order);
    (drafts.into_iter().map(Draft::finish).collect(), Conventions { decimal, date_order })
}

/// Among numbers and dates, also dashes, dots and a spreadsheet's errors are missing.
fn is_missing_value(text: &str) -> bool {
    let bare = text.trim_matches(['-', '\u{2013}', '\u{2014}', '.', '?']);
    if bare.starts_with(|digit: char| digit.is_ascii_digit()) {
        return false;
    }
    let word = text.to_lowercase().replace('.', "");
    let is_error =
        |code: &str| code.bytes().all(|it| matches!(it, b'a'..=b'z' | b'/' | b'0' | b'!' | b'?'));
    bare.is_empty()
        || MISSING_VALUES.contains(&&*word)
        || word.strip_prefix('#').is_some_and(is_error)
        || word.strip_prefix("err:").is_some_and(is_digits)
}

fn logical(text: &str, is_declared: bool) -> Option<f64> {
    let has = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(text));
    let means = |&value: &usize| has(LOGICAL[value]) || is_declared && has(DECLARED_LOGICAL[value]);
    (0..2).find(means).map(|value| value as f64)
}

/// In a column known to hold dates, 20240305 is one, and so is a spreadsheet's count of days.
fn declared_date(text: &str) -> Option<[f64; 3]> {
    match text.split(['.', ',']).next().filter(|whole| is_digits(whole))?.len() {
        5 => {
            let days = text.replace(',', ".").parse::<f64>().ok()? - SPREADSHEET_EPOCH;
            Some([(DAY_SECONDS * days).round(); 3])
        }
        8 => Some(Date::parse(&[&text[..4], &text[4..6], &text[6..]].join("-"))?.seconds()),
        _ => None,
    }
}

fn guess_type(all: &[&str], present: &[Cell]) -> Type {
    if present.is_empty() {
        let is_blank = all.iter().all(|text| text.is_empty() || MISSING_TEXT.contains(text));
        return if is_blank { Type::Number } else { Type::Text };
    }
    let texts = || present.iter().map(|cell| cell.text);
    // A leading zero, or more digits than a number holds, would be lost.
    let is_code =
        |it: &str| is_digits(it) && (it.len() > 15 || it.len() > 1 && it.starts_with('0'));
    let has_decimals =
        |text: &str| text.split(['.', ',']).skip(1).any(|it| it.starts_with(char::is_numeric));
    let is_day = |cell: &Cell| cell.is_date() && !is_season(cell.text);
    if mostly(present, Cell::is_number) {
        let are_codes = texts().any(is_code) && !texts().any(has_decimals);
        if are_codes { Type::Category } else { Type::Number }
    } else if mostly(present, Cell::is_date) && present.iter().any(is_day) {
        Type::Datetime
    } else if texts().all(|text| logical(text, false).is_some()) {
        Type::Logical
    } else {
        Type::Text
    }
}

/// A column whose conventions are yet to be settled.
struct Draft<'s, 'a> {
    source: &'s Source<'a>,
    r#type: Type,
    /// `None` for a missing value.
    cells: Vec<Option<Cell<'a>>>,
    readings: Readings,
    has_short_years: bool,
}

impl<'s, 'a> Draft<'s, 'a> {
    fn new(source: &'s Source<'a>) -> Self {
        let marks = FxHashSet::from_iter(source.marks.iter().flatten());
        let is_present = |it: &Cell| !marks.contains(&it.text) && !is_missing_value(it.text);
        let cells = Cell::all(&source.text, &source.numbers).into_iter();
        let cells = Vec::from_iter(cells.map(|cell| Some(cell).filter(is_present)));
        let present = || Vec::from_iter(cells.iter().flatten().copied());
        let r#type = source.declared.unwrap_or_else(|| guess_type(&source.text, &present()));
        let mut has_short_years = false;
        let mut date = |cell: &Cell| {
            let date = Date::parse(cell.text).inspect(|it| has_short_years |= it.has_short_year);
            date.map(|it| it.seconds()).or_else(|| source.declared.and(declared_date(cell.text)))
        };
        let logical = |cell: &Cell| Some([logical(cell.text, source.declared.is_some())?]);
        let readings = match r#type {
            Type::Number => Readings::new([Point, Comma], &cells, |cell| Some(cell.number())),
            Type::Date | Type::Datetime => Readings::new([Dmy, Mdy, Ymd], &cells, &mut date),
            Type::Logical => Readings::new([Point], &cells, logical),
            Type::Text | Type::Category => Readings::default(),
        };
        Self { source, r#type, cells, readings, has_short_years }
    }

    fn finish(mut self) -> Column<'a> {
        let Self { source, mut r#type, .. } = self;
        if matches!(r#type, Type::Text | Type::Category) {
            return labelled(source, r#type);
        }
        let mut remarks = Vec::from_iter(self.readings.disputed().next().map(|at| {
            let (conventions, values) = self.readings.0.iter().map(|it| (it.0, it.1[at])).unzip();
            Remark::Disputed { at: at + 1, conventions, values }
        }));
        let mut values = self.readings.0.swap_remove(0).1;
        let cells_where = |test: fn(f64) -> bool| {
            let found =
                (0..values.len()).filter(|&at| self.cells[at].is_some() && test(values[at]));
            Some(Vec::from_iter(found.map(|at| at + 1))).filter(|at| !at.is_empty())
        };
        remarks.extend(cells_where(f64::is_nan).map(|at| Remark::Strays { at }));
        remarks.extend(cells_where(f64::is_infinite).map(|at| Remark::Infinite { at }));
        remarks.extend(self.has_short_years.then_some(Remark::ShortYears {}));
        let has_clock = || values.iter().any(|value| value.rem_euclid(DAY_SECONDS) > 0.0);
        if r#type == Type::Number {
            let present = Vec::from_iter(self.cells.iter().flatten().map(|cell| cell.text));
            remarks.extend(mixed_units(&present));
            remarks.extend(day_counts(source.name, &present, &values));
        } else if r#type == Type::Date
            || r#type == Type::Datetime && source.declared.is_none() && !has_clock()
        {
            r#type = Type::Date;
            values.iter_mut().for_each(|value| *value = (*value / DAY_SECONDS).floor());
        }
        Column { r#type, values, labels: Vec::new(), marks: source.marks.clone(), remarks }
    }
}

/// Text, or categories in the order of their numbers and then of their text.
fn labelled<'a>(source: &Source<'a>, r#type: Type) -> Column<'a> {
    let texts = || source.text.iter().copied();
    let mut seen =
        FxHashSet::from_iter(source.marks.as_deref().unwrap_or(MISSING_TEXT).iter().copied());
    let mut labels = Vec::from_iter(texts().filter(|text| !text.is_empty() && seen.insert(text)));
    let mut marks = source.marks.clone();
    let mut remarks = Vec::new();
    if marks.is_none() && texts().any(|text| text == "NA") {
        marks = Some(MISSING_TEXT.into());
        // Among codes such as EU and APAC, NA may be North America, or Namibia.
        let is_code =
            |it: &&str| (2..=5).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_uppercase());
        if mostly(&labels, is_code) {
            remarks.push(Remark::NaAmongCodes { code: labels[0] });
        }
    }
    remarks.extend(look_alikes(&labels));
    if r#type == Type::Category {
        let mut keyed = Vec::from_iter(labels.iter().map(|&label| (parse_number(label)[0], label)));
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        labels = keyed.into_iter().map(|(_, label)| label).collect();
    } else if source.declared.is_none() {
        remarks.extend(resemblance(&labels));
    }
    let codes: FxHashMap<&str, u32> = labels.iter().copied().zip(1..).collect();
    let values =
        texts().map(|text| codes.get(text).map_or(f64::NAN, |&code| code.into())).collect();
    Column { r#type, values, labels, marks, remarks }
}
