//! Signs of time in a table that will be split at random.

use super::Table;
use crate::audit::lexicon::{BIRTHS, YEARS};
use crate::audit::partition::Partition;
use crate::audit::profile::{Profile, Role};
use crate::audit::{Finding, Severity, Topic};
use crate::data::frame::{Column, MISSING, Values};
use crate::data::ranks::Ranks;
use crate::numeric::vector::serial_correlation;
use crate::wording;

/// Row order is judged on this many rows from the top.
const ROWS_READ: usize = 20_000;
/// Drift is a difference between this many stretches of time.
const ERAS: usize = 8;
/// A counter with more values than this is no hour, minute or week of the year.
const LONGEST_CYCLE: usize = 60;

/// `explained` says that another finding already accounts for neighbouring rows being alike.
pub fn finding(table: &Table, explained: bool) -> Option<Finding> {
    let input = table.input;
    if input.time.is_some() {
        return None;
    }
    let mut clocks: Vec<(Severity, &Profile)> =
        table.columns.iter().filter_map(|it| Some((severity(table, it)?, it))).collect();
    clocks.sort_by_key(|(severity, it)| (*severity, usize::MAX - it.ranks.n_distinct));
    let names: Vec<&String> = clocks.iter().map(|(_, it)| &it.column.name).collect();
    let risk = "A random split trains on rows that come after those it scores, which flatters a \
                model that will predict the future.";
    let advice = match clocks.first() {
        Some((_, it)) if !it.is_numeric() => format!(
            "convert `{0}` to dates and set `time_index_variable = \"{0}\"`",
            it.column.name
        ),
        Some((_, it)) => format!("set `time_index_variable = \"{}\"`", it.column.name),
        None => "number the rows in a column and name it in `time_index_variable`".into(),
    };
    let (severity, code, title, seen) = if input.row_order_meaningful {
        let seen = "The order of the rows is meaningful, but splits ignore it.".into();
        (Severity::Warn, "undeclared_time", "Row order that splits will ignore", seen)
    } else if let Some(&(severity, _)) = clocks.first() {
        let verb = if names.len() == 1 { "looks" } else { "look" };
        let seen = format!("{} {verb} like time, but none was declared.", wording::names(&names));
        (severity, "undeclared_time", "Time column that splits will ignore", seen)
    } else if input.seasonal_period > 1 {
        let seen = "`seasonal_period` is set, but nothing says which row comes when.".into();
        (Severity::Warn, "undeclared_time", "Seasons without a time column", seen)
    } else if explained || input.group.is_some() {
        return None;
    } else {
        let seen = format!(
            "Neighbouring rows have similar values of `{}` (correlation {:.2}), as in a time \
             series.",
            input.target.name,
            correlation_of_neighbours(table)?
        );
        (Severity::Info, "row_order", "The rows may be in time order", seen)
    };
    let message = format!("{seen} {risk} If yours will, {advice}.");
    Some(Topic::Split.finding(severity, code, title, message).about(names))
}

/// A date always warns. A year or a counter may be a mere attribute, so it warns only if the
/// target moves with it.
fn severity(table: &Table, it: &Profile) -> Option<Severity> {
    let ranks = &it.ranks;
    if it.role == Role::Constant || ranks.n_distinct < 3 || it.name.has_any(BIRTHS) {
        return None;
    }
    if it.holds_dates() {
        return Some(Severity::Warn);
    }
    let clock = it.name.is_clock() && it.is_numeric();
    let years = it.holds_years() && (clock || it.name.has_any(YEARS));
    if !clock && !years {
        return None;
    }
    let levels = Partition::new(&table.sample, ranks);
    // A clock ticks evenly and for long, unlike a duration or an hour of the day.
    let span = it.max - it.min + 1.0;
    let filled = it.whole && span <= 1.5 * ranks.n_distinct.max(it.n_present()) as f64;
    if clock && filled && levels.share_repeated() == 0.0 {
        return Some(Severity::Warn);
    }
    let shared_clock = filled && ranks.n_distinct > LONGEST_CYCLE && levels.is_balanced();
    if !years && !shared_clock {
        return None;
    }
    let era = |&code: &u32| match code {
        MISSING => f64::NAN,
        _ => (code as usize * ERAS / ranks.n_distinct) as f64,
    };
    let eras = ranks.codes.iter().map(era);
    let anova = Partition::new(&table.sample, &Ranks::of(eras)).anova(&table.input.target);
    let drifts = anova.chance < table.thresholds.table_alpha;
    Some(if drifts && clock { Severity::Warn } else { Severity::Info })
}

/// For a numeric target that follows the row before it, in a table that is not simply sorted by it
/// or by a predictor.
fn correlation_of_neighbours(table: &Table) -> Option<f64> {
    let target = &table.input.target;
    let Values::Numbers(_) = target.values else { return None };
    let rows = &table.known_rows[..table.known_rows.len().min(ROWS_READ)];
    let ranks = Ranks::new(target, rows).centred();
    let correlation = serial_correlation(&ranks);
    let least = table.thresholds.serial_correlation.max(4.0 / (ranks.len() as f64).sqrt());
    let sorted_by = |column: &Column| {
        let values = || rows.iter().map(|&row| column.number(row));
        let changes = || values().zip(values().skip(1)).filter(|(a, b)| a != b).count();
        let in_blocks =
            matches!(&column.values, Values::Categories { labels, .. } if changes() < labels.len());
        values().is_sorted() || values().rev().is_sorted() || in_blocks
    };
    let sorted = || sorted_by(target) || table.usable().any(|it| sorted_by(it.column));
    (correlation >= least && !sorted()).then_some(correlation)
}
