//! Rows that wait to be scored: the only proof of availability that data can give.
//!
//! A predictor that is absent, empty or stuck at a default there is not known at prediction time.
//! [`drift`] decides whether a batch differs from the labelled rows by more than chance.

use super::table::Table;
use super::{Availability, Finding, Goal, Input, Severity, Topic};
use crate::data::frame::{Column, Frame, Values};
use crate::data::text::fold_label;
use crate::diagnose::drift::{self, Drift, Sensitivity, Sign};
use crate::wording;

/// Fewer rows may share a gap by accident, as one damaged record and its neighbours do.
const FEWEST_ROWS: usize = 10;
/// A column that is missing in this share of a batch is empty there.
const EMPTY_SHARE: f64 = 0.9;
/// What a field holds until something is recorded in it.
const DEFAULT_NUMBERS: [f64; 7] = [0.0, -1.0, -9.0, -99.0, -999.0, -9999.0, 9999.0];
const DEFAULT_LABELS: [&str; 18] = [
    "", "-", "?", "0", "false", "missing", "n", "n/a", "na", "no", "none", "not yet", "null",
    "open", "pending", "tbd", "unknown", "unset",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowSource {
    NewData,
    /// Their target may have been lost, not awaited, so they never prove anything.
    MissingTarget,
}

/// A column's name, how sure its sign is, and the sign in words.
pub(super) type Seen = (String, Severity, String);

/// A column is reported once, on its strongest evidence.
pub(super) fn findings(Table { input, known_rows, .. }: &Table) -> Vec<Finding> {
    let Input { predictors, new_data, unlabelled, .. } = input;
    let mut seen = Vec::new();
    if let Some(batch) = new_data {
        let absent = predictors.columns.iter().filter(|own| find(batch, &own.name).is_none());
        seen.extend(absent.map(|Column { name, .. }| {
            (name.clone(), Severity::Block, format!("`new_data` has no column `{name}`."))
        }));
        seen.extend(signs(predictors, known_rows, batch, RowSource::NewData));
    }
    if let Some(batch) = unlabelled {
        seen.extend(signs(predictors, known_rows, batch, RowSource::MissingTarget));
    }
    let report = |(column, &declared): (&Column, _)| {
        let own = seen.iter().filter(|seen| seen.0 == column.name);
        finding(own.min_by_key(|seen| seen.1)?, declared, input.goal)
    };
    predictors.columns.iter().zip(&input.availability).filter_map(report).collect()
}

fn find<'a>(frame: &'a Frame, name: &str) -> Option<&'a Column<'a>> {
    frame.columns.iter().find(|column| column.name == name)
}

fn signs(table: &Frame, known_rows: &[u32], batch: &Frame, origin: RowSource) -> Vec<Seen> {
    // A blank row says nothing about any one column.
    let is_filled = |&row: &u32| batch.columns.iter().any(|own| !own.is_missing(row as usize));
    let filled: Vec<u32> = (0..batch.n_rows as u32).filter(is_filled).collect();
    let is_few = filled.len() < FEWEST_ROWS;
    if filled.is_empty() || known_rows.is_empty() || (is_few && origin == RowSource::MissingTarget)
    {
        return Vec::new();
    }
    let batch = batch.take(&filled);
    let own = |column: &Column| find(table, &column.name).map(Column::borrowed);
    let table = Frame { columns: batch.columns.iter().filter_map(own).collect(), ..*table };
    let profiles = drift::profile(&table, Some(known_rows), None);
    let drifts = drift::compare(&profiles, &batch, Sensitivity::Gross);
    lacking(&drifts, &batch, |name| Some(find(&table, name)?.take(known_rows)), origin)
}

/// The drifts that leave a column empty or at one value. `labelled` gives its training values, if
/// they are at hand.
pub(super) fn lacking(
    drifts: &[Drift],
    batch: &Frame,
    labelled: impl Fn(&str) -> Option<Column<'static>>,
    origin: RowSource,
) -> Vec<Seen> {
    let is_few = batch.n_rows < FEWEST_ROWS;
    let n_emptier = drifts.iter().filter(|drift| drift.sign == Sign::Missing).count();
    let lacks_most = n_emptier > 1 && 2 * n_emptier > batch.columns.len();
    let place = match origin {
        RowSource::NewData => "`new_data`",
        RowSource::MissingTarget => "the rows whose target is missing",
    };
    let judge = |drift: &Drift| {
        let name = &drift.column;
        let (severity, text) = if drift.sign == Sign::Missing {
            let [share, usual] = [drift.share, drift.training_share].map(wording::percent);
            let text = format!(
                "`{name}` is missing in {share} of {place}, but in {usual} of the labelled rows."
            );
            (emptiness(drift.share, lacks_most, origin)?, text)
        } else {
            let (severity, value) = stuck(find(batch, name)?, labelled(name))?;
            let text = format!("`{name}` is {value} throughout {place}, but varies elsewhere.");
            (severity, text)
        };
        Some((name.clone(), if is_few { Severity::Info } else { severity }, text))
    };
    drifts.iter().filter_map(judge).collect()
}

/// Rows that `lack_most` columns may simply be incomplete records.
fn emptiness(share: f64, lack_most: bool, origin: RowSource) -> Option<Severity> {
    match (lack_most, origin) {
        (true, _) if share < 1.0 => None,
        (true, RowSource::NewData) => Some(Severity::Warn),
        (true, RowSource::MissingTarget) => Some(Severity::Info),
        (false, RowSource::NewData) if share == 1.0 => Some(Severity::Block),
        (false, _) => Some(if share >= EMPTY_SHARE { Severity::Warn } else { Severity::Info }),
    }
}

/// The one value of a column that has no other. A batch often comes from one site or one day, so
/// only a default value counts, and not if the labelled rows hold it for as long a stretch.
fn stuck(column: &Column, labelled: Option<Column>) -> Option<(Severity, String)> {
    let present = column.present(0..column.n_rows() as u32);
    let value = column.number(*present.first()?);
    let varies = present.iter().any(|&row| column.number(row) != value);
    if varies || (column.column_type.is_dated() && value != 0.0) {
        return None;
    }
    let is_default = match &column.values {
        Values::Numbers(_) => DEFAULT_NUMBERS.contains(&value),
        Values::Categories { labels, .. } => {
            DEFAULT_LABELS.contains(&&*fold_label(&labels[value as usize]))
        }
    };
    let mut stretch = 0;
    let comes_in_stretches = labelled.is_some_and(|labelled| {
        (0..labelled.n_rows() as u32).any(|row| {
            stretch = if labelled.number(row) == value { stretch + 1 } else { 0 };
            stretch >= column.n_rows()
        })
    });
    let severity = if is_default && !comes_in_stretches { Severity::Warn } else { Severity::Info };
    Some((severity, wording::value(column, present[0] as usize)))
}

fn finding(seen: &Seen, declared: Option<Availability>, goal: Goal) -> Option<Finding> {
    let (name, severity, text) = seen;
    let (severity, advice) = match (severity, declared) {
        (Severity::Block, None | Some(Availability::Available)) => (
            Severity::Block,
            "It is not known at prediction time. Remove it, or supply it with the rows to score.",
        ),
        (Severity::Warn, None) => (
            Severity::Warn,
            "It seems not to be known at prediction time. If it is, declare it \"available\" in \
             `availability`; if not, remove it.",
        ),
        (Severity::Info, None) => (Severity::Info, "It may be filled in only later."),
        (_, Some(_)) => return None,
    };
    // An explanation may use what a deployed model could not.
    let severity = severity.max(Availability::RetrospectiveOnly.severity(goal)?);
    Some(unknown_at_prediction(name, severity, format!("{text} {advice}")))
}

pub(super) fn unknown_at_prediction(name: &str, severity: Severity, message: String) -> Finding {
    let title = "A predictor is lacking in the rows to be scored";
    Topic::Leakage.finding(severity, "unknown_at_prediction", title, message).about([name])
}
