//! What several rules need to know about one column.

use super::lexicon::DATES;
use super::names::Name;
use crate::data::frame::{Column, Values, tabulate};
use crate::data::ranks::Ranks;
use crate::data::text::is_date;
use crate::numeric::vector::{extremes, mean};

/// Labels beyond this many are judged by an even selection.
const LABELS_READ: usize = 200;
/// The share of labels that speaks for the column.
const MOSTLY: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    Constant,
    NumericText,
    FreeText,
    Identifier,
}

pub struct Profile<'a> {
    pub column: &'a Column<'a>,
    pub name: Name,
    /// Over all rows, as are `min`, `max`, `whole` and `level_counts`.
    pub n_missing: usize,
    /// `NaN` for categories and for a column with no values.
    pub min: f64,
    pub max: f64,
    /// Whether the column is numbers, none with a fraction.
    pub whole: bool,
    /// Rows per label; empty for numbers.
    pub level_counts: Vec<u32>,
    /// Over the sample.
    pub ranks: Ranks,
    pub is_predictor: bool,
    pub role: Role,
    /// Whether nearly every row has a label or serial number of its own.
    pub numbers_rows: bool,
}

impl<'a> Profile<'a> {
    /// The table fills in `is_predictor`, `role` and `numbers_rows`.
    pub fn new(column: &'a Column<'a>, sample: &[u32]) -> Self {
        let values = column.numbers().unwrap_or_default();
        let (min, max, _) = extremes(values);
        let (min, max) = if min <= max { (min, max) } else { (f64::NAN, f64::NAN) };
        let (whole, level_counts) = match &column.values {
            Values::Numbers(_) => (values.iter().all(|&x| x.is_nan() || x.trunc() == x), vec![]),
            Values::Categories { codes, labels } => (false, tabulate(codes, labels.len())),
        };
        Self {
            column,
            name: Name::new(&column.name),
            n_missing: column.n_missing(),
            min,
            max,
            whole,
            level_counts,
            ranks: Ranks::new(column, sample),
            is_predictor: false,
            role: Role::Ordinary,
            numbers_rows: false,
        }
    }

    pub fn is_usable(&self) -> bool {
        self.is_predictor && self.role == Role::Ordinary
    }

    pub fn is_numeric(&self) -> bool {
        self.column.numbers().is_some()
    }

    pub fn n_present(&self) -> usize {
        self.column.n_rows() - self.n_missing
    }

    /// The number of labels that have rows; 0 for numbers.
    pub fn n_labels(&self) -> usize {
        self.level_counts.iter().filter(|&&count| count > 0).count()
    }

    /// The mean of `measure` over the labels that have rows; `NaN` for numbers.
    pub fn mean_over_labels(&self, measure: impl Fn(&str) -> f64) -> f64 {
        let used = self.column.labels().iter().zip(&self.level_counts).filter(|it| *it.1 > 0);
        let read = used.step_by(self.n_labels().div_ceil(LABELS_READ).max(1));
        mean(read.map(|(label, _)| measure(label)))
    }

    pub fn labels_mostly(&self, test: fn(&str) -> bool) -> bool {
        self.mean_over_labels(|label| f64::from(test(label))) >= MOSTLY
    }

    pub fn holds_years(&self) -> bool {
        self.min >= 1500.0 && self.max <= 2200.0
    }

    pub fn holds_dates(&self) -> bool {
        let within = |from: f64, to: f64| self.min >= from && self.max <= to;
        // As 20240131, or in days, seconds or milliseconds since 1970.
        let encoded = within(1.8e7, 2.2e7) || within(5e3, 5e4) || within(1e8, 1e13);
        self.column.column_type.is_dated()
            || self.labels_mostly(is_date)
            || (self.name.has_any(DATES) && encoded)
    }

    /// Whether it is a date, a year or a clock, so that following a trend is only natural.
    pub fn tells_time(&self) -> bool {
        self.name.tells_time() || self.holds_dates() || self.holds_years() && self.whole
    }
}
