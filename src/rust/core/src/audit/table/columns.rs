//! Columns that no model should be given: constants, identifiers, free text and numbers as text.

use std::borrow::Cow;

use rayon::prelude::*;

use super::Table;
use crate::audit::names::Name;
use crate::audit::{Finding, Profile, Severity, Summary, Thresholds, Topic, vocabulary};
use crate::data::frame::{Column, ColumnType};
use crate::data::text::{is_date, looks_numeric};
use crate::{Context, Result, wording};

/// Labels beyond this many are judged by an even selection.
const LABELS_READ: usize = 200;
const FEWEST_ROWS: usize = 8;
/// With this many consecutive pairs, measurements pass for labels about once in 100,000 columns.
const CONVINCING_PAIRS: usize = 40;
const PAIRS_PER_TIE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    Constant,
    NumericText,
    FreeText,
    Identifier,
}

pub struct ColumnSummary<'a> {
    pub column: &'a Column<'a>,
    pub profile: Cow<'a, Profile>,
    pub name: Name,
    pub is_predictor: bool,
    pub role: Role,
    /// Whether nearly every row has a label or serial number of its own.
    pub numbers_rows: bool,
}

impl ColumnSummary<'_> {
    pub fn is_usable(&self) -> bool {
        self.is_predictor && self.role == Role::Ordinary
    }

    pub fn is_numeric(&self) -> bool {
        self.column.numbers().is_some()
    }

    pub fn n_present(&self) -> usize {
        self.column.n_rows() - self.profile.n_missing
    }

    /// The number of labels that have rows; 0 for numbers.
    pub fn n_labels(&self) -> usize {
        self.profile.level_counts.iter().filter(|&&count| count > 0).count()
    }

    /// The mean of `measure` over the labels that have rows; 0 for numbers.
    pub fn mean_over_labels(&self, measure: impl Fn(&str) -> f64) -> f64 {
        let used = self
            .column
            .labels()
            .iter()
            .zip(&self.profile.level_counts)
            .filter(|(_, count)| **count > 0);
        let read = used.step_by(self.n_labels().div_ceil(LABELS_READ).max(1));
        let (sum, n) = read.fold((0.0, 0), |(sum, n), (label, _)| (sum + measure(label), n + 1));
        sum / f64::from(n.max(1))
    }

    pub fn labels_mostly(&self, test: fn(&str) -> bool) -> bool {
        self.mean_over_labels(|label| f64::from(test(label))) >= 0.9
    }

    pub fn holds_years(&self) -> bool {
        self.profile.min >= 1500.0 && self.profile.max <= 2200.0
    }

    pub fn holds_dates(&self) -> bool {
        let within = |from: f64, to: f64| self.profile.min >= from && self.profile.max <= to;
        // As 20240131, or in days, seconds or milliseconds since 1970.
        let encoded = within(1.8e7, 2.2e7) || within(5e3, 5e4) || within(1e8, 1e13);
        matches!(self.column.column_type, ColumnType::Date | ColumnType::DateTime)
            || self.labels_mostly(is_date)
            || (vocabulary::names_date(&self.name) && encoded)
    }

    /// Whether it is a date, a year or a clock, so that following a trend is only natural.
    pub fn tells_time(&self) -> bool {
        self.name.tells_time() || self.holds_dates() || self.holds_years() && self.profile.whole
    }

    /// Measured whole numbers that lie close together also collide: about one tie is due for every
    /// two pairs of consecutive values. Numbers that were handed out have the pairs but no ties.
    fn find_numbering(&self, summary: &Summary, thresholds: &Thresholds) -> bool {
        let (n, input, ranks) = (self.n_present(), summary.input, &self.profile.ranks);
        let enough =
            |distinct: usize, of: usize| distinct as f64 >= thresholds.identifier_share * of as f64;
        if n < FEWEST_ROWS || input.time.as_ref().is_some_and(|it| it.name == self.column.name) {
            return false;
        }
        let Some(values) = self.column.numbers() else {
            return enough(self.n_labels(), n);
        };
        let counted = self.column.column_type == ColumnType::Number && self.profile.whole;
        let named = vocabulary::names_entity(&self.name);
        let sampled = ranks.counts().iter().sum::<u32>() as usize;
        if !counted || !enough(ranks.n_distinct, sampled) {
            return false;
        }
        let mut sorted: Vec<i64> =
            values.iter().filter(|x| !x.is_nan()).map(|&x| x as i64).collect();
        sorted.par_sort_unstable();
        sorted.dedup();
        let pairs = sorted.windows(2).filter(|pair| pair[0] + 1 == pair[1]).count();
        let counts_from_start = (0.0..=5.0).contains(&self.profile.min) && 2 * pairs >= n;
        let handed_out = PAIRS_PER_TIE * (n - sorted.len()) <= pairs
            && (pairs >= CONVINCING_PAIRS || counts_from_start);
        enough(sorted.len(), n) && (named || handed_out)
    }

    fn find_role(&self, summary: &Summary, thresholds: &Thresholds) -> Role {
        let words = |label: &str| label.split_whitespace().count() as f64;
        // The only predictor is a design variable, as in `x = 1:100`.
        let alone = self.is_predictor && summary.input.predictors.columns.len() == 1;
        let measured = self.is_numeric()
            && (self.holds_years() || alone || vocabulary::names_measure(&self.name))
            && !vocabulary::names_entity(&self.name);
        let first = summary.known_rows.first().map(|&row| self.column.key(row));
        let same = |&row: &u32| Some(self.column.key(row)) == first;
        if self.profile.ranks.n_distinct <= 1 && summary.known_rows.iter().all(same) {
            Role::Constant
        } else if !self.is_numeric()
            && looks_numeric(self.column.labels(), self.column.column_type, false)
        {
            Role::NumericText
        } else if self.n_labels() >= (self.n_present() / 4).clamp(FEWEST_ROWS, 1000)
            && self.mean_over_labels(words) >= thresholds.free_text_words
        {
            Role::FreeText
        } else if self.numbers_rows && !measured {
            Role::Identifier
        } else {
            Role::Ordinary
        }
    }
}

pub fn describe<'a>(
    summary: &'a Summary<'a>,
    thresholds: &Thresholds,
    context: &Context,
) -> Result<Vec<ColumnSummary<'a>>> {
    let input = summary.input;
    let predictors = input.predictors.columns.iter().zip(summary.profiles.iter().map(Some));
    let mut all: Vec<_> =
        predictors.chain(input.others.iter().map(|other| (other, None))).collect();
    all.sort_by_key(|(column, _)| &column.name);
    let describe = |(column, known): (&'a Column<'a>, Option<&'a Profile>)| {
        context.check()?;
        let profile =
            known.map_or_else(|| Cow::Owned(Profile::new(column, &summary.sample)), Cow::Borrowed);
        let (name, is_predictor) = (Name::new(&column.name), known.is_some());
        let (role, numbers_rows) = (Role::Ordinary, false);
        let mut it = ColumnSummary { column, profile, name, is_predictor, role, numbers_rows };
        it.numbers_rows = it.find_numbering(summary, thresholds);
        it.role = it.find_role(summary, thresholds);
        Ok(it)
    };
    all.into_par_iter().map(describe).collect()
}

pub fn findings(table: &Table) -> Vec<Finding> {
    let report = |role, code, title: &str, message: fn(&str) -> String| {
        let found = table.columns.iter().filter(|it| it.is_predictor && it.role == role);
        let evidence: Vec<String> = found.clone().map(|it| evidence(it, table.summary)).collect();
        let severity = if role == Role::Constant { Severity::Info } else { Severity::Warn };
        let finding = Finding::new(
            severity,
            Topic::Data,
            code,
            title,
            message(&wording::listed(&evidence, 8)),
        );
        (!evidence.is_empty()).then(|| finding.about(found.map(|it| &it.column.name)))
    };
    let reports = [
        report(Role::Identifier, "identifier", "Identifier-like columns", |columns| {
            let advice = "A model can only memorise such labels, so leave them out.";
            format!("Nearly every row has its own value in {columns}. {advice}")
        }),
        report(Role::FreeText, "free_text", "Free text", |columns| {
            let advice = "Leave such text out, or turn it into features first.";
            format!("Sentences rather than categories fill {columns}. {advice}")
        }),
        report(Role::NumericText, "looks_numeric", "Text that looks numeric", |columns| {
            let advice =
                "Convert them to numbers, or with `factor()` if they are a few categories.";
            format!("Numbers are stored as text in {columns}. {advice}")
        }),
        report(Role::Constant, "constant", "Constant columns", |columns| {
            let advice = "A constant tells a model nothing and can be left out.";
            format!("Every row is the same in {columns}. {advice}")
        }),
    ];
    reports.into_iter().flatten().collect()
}

fn evidence(it: &ColumnSummary, summary: &Summary) -> String {
    let mut rows = summary.sample.iter().map(|&row| row as usize);
    let row = rows.find(|&row| !it.column.is_missing(row));
    let example = || row.map_or("missing".into(), |row| wording::value(it.column, row));
    let rows = wording::count(it.n_present());
    let detail = match it.role {
        Role::Constant => format!("always {}", example()),
        Role::NumericText if row.is_some() => format!("such as {}", example()),
        _ if it.is_numeric() => format!(
            "whole numbers from {} to {} in {rows} rows",
            wording::number(it.profile.min),
            wording::number(it.profile.max)
        ),
        _ => format!("{} values in {rows} rows", wording::count(it.n_labels())),
    };
    format!("`{}` ({detail})", it.column.name)
}
