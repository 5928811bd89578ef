//! Predictors made from targets that are not yet known: the present and later ones, or earlier ones
//! that are unfinished, by the declared gap or outcome time or because the target spans several steps.

mod copied;
mod filter;
mod horizon;
mod look_ahead;
mod running;
mod series;

use rustc_hash::FxHashSet;

use super::Table;
use crate::Result;
use crate::audit::{Availability, Finding, Profile, Severity, Topic};
use crate::split::Structure;
use filter::{CLOSE, Cases, EXACT};
use series::Series;

const MOST_LAG: usize = 400;

pub fn findings(table: &Table) -> Result<Vec<Finding>> {
    let input = table.input;
    let time = |row| input.time.as_ref().map_or(f64::from(row), |time| time.number(row));
    let declared = input.delay.as_ref().and_then(|delay| delay.times.clone());
    let times = declared.unwrap_or_else(|| (0..input.predictors.n_rows as u32).map(time).collect());
    let (all, mut found) = (all_series(table, &times), Vec::new());
    if input.time.is_some() || input.row_order_meaningful {
        if let Some(series) = all.iter().find(|series| !series.has_ties()) {
            found.extend(look_ahead::findings(table, series)?);
        }
        let pooled = all[usize::from(input.group.is_some())].units().next();
        found.extend(running::findings(table, pooled.unwrap_or_default())?);
    }
    let is_answered = input.delay.as_ref().is_some_and(|delay| delay.outcome_times.is_some());
    for series in all.iter().filter(|_| !is_answered) {
        if let Some(horizon) = horizon::horizon(series) {
            found.extend(overlapping(table, series, horizon)?);
        }
    }
    if let Some(delay) = &input.delay {
        for series in &all {
            found.extend(lags(table, series, delay)?);
        }
        found.extend(copied::findings(table, &times, delay)?);
    }
    found.sort_by(|a, b| (&a.predictors, a.severity).cmp(&(&b.predictors, b.severity)));
    found.dedup_by(|a, b| a.predictors == b.predictors);
    let declared = input.predictors.columns.iter().zip(&input.availability);
    for (column, _) in declared.filter(|(_, status)| **status == Some(Availability::Available)) {
        found.retain(|it| it.severity == Severity::Block || it.predictors[0] != column.name);
    }
    Ok(found)
}

/// The units that a lag may have been taken within: the declared group, none, or a column that
/// tells apart the rows of one time, as a shop does in daily sales.
fn all_series<'a>(table: &Table, times: &'a [f64]) -> Vec<Series<'a>> {
    let input = table.input;
    let within = |unit| Series::new(&input.target, times, unit);
    let mut all: Vec<Series> = input.group.iter().map(Some).chain([None]).map(within).collect();
    if all[0].has_ties() {
        let separates = |it: &&Profile| {
            let mut cells = FxHashSet::default();
            let cell = |row: u32| (it.column.key(row), times[row as usize].to_bits());
            it.whole == it.is_numeric() && table.sample.iter().all(|&row| cells.insert(cell(row)))
        };
        let unit = table.columns.iter().filter(separates).min_by_key(|it| it.ranks.n_distinct);
        all.extend(unit.map(|unit| within(Some(unit.column))));
    }
    all
}

/// The predictors that are filters of unfinished targets.
fn lags(table: &Table, series: &Series, delay: &Structure) -> Result<Vec<Finding>> {
    let known_at = delay.outcome_times.as_deref().unwrap_or(series.times);
    let last_known = |step: usize| {
        let order = |a: &u32, b: &u32| known_at[*a as usize].total_cmp(&known_at[*b as usize]);
        let rows = series.rows(step).iter().copied();
        rows.filter(|&row| known_at[row as usize].is_finite()).max_by(order)
    };
    let last_known: Vec<Option<u32>> = (0..series.steps.len()).map(last_known).collect();
    let is_unfinished = |source: usize, step: usize| {
        last_known[source].is_some_and(|row| !delay.is_finished(row, series.time(step)))
    };
    let steps = Cases::steps_of(series);
    let reach = |&step: &usize| {
        (1..=series.depth(step).min(MOST_LAG)).rfind(|lag| is_unfinished(step - lag, step))
    };
    let most_lag = steps.iter().filter_map(reach).max().map_or(0, |reach| reach + 1);
    // A mean of the known rows of a time is close to the mean of all of them, and is honest.
    let tolerance = if series.has_ties() && delay.outcome_times.is_some() { EXACT } else { CLOSE };
    table.judge_each(|it| {
        let cases = Cases::new(series, &steps, it.column);
        let filter = cases.best_filters(most_lag).into_iter().find(|filter| {
            let window = |step| series.window(step, filter.lag, filter.width().min(MOST_LAG));
            let early = cases.only(|step| window(step).any(|source| is_unfinished(source, step)));
            early.confirm(*filter, tolerance)
        })?;
        Some(blocked(&it.column.name, &filter.describe(&table.input.target.name), delay))
    })
}

fn overlapping(table: &Table, series: &Series, horizon: usize) -> Result<Vec<Finding>> {
    let steps = Cases::steps_of(series);
    let target = &table.input.target.name;
    table.judge_each(|&Profile { column, .. }| {
        let cases = Cases::new(series, &steps, column);
        // The first shape that fits is the simplest account of the column.
        let mut fitting = cases.best_filters(horizon).into_iter();
        let filter = fitting.find(|&it| cases.confirm(it, CLOSE)).filter(|it| it.lag < horizon)?;
        let message = format!(
            "`{target}` behaves as a sum, mean or maximum over {horizon} steps, and `{}` {}, so \
             the two share most of their terms. If `{target}` looks ahead, that value is not known \
             when a row is predicted. Say when each outcome became known, with \
             `outcome_time_variable` or `gap`. If it looks back, declare the predictor \
             \"available\".",
            column.name,
            filter.describe(target)
        );
        let title = "Lag of a target that overlaps its neighbours";
        Some(Topic::Leakage.warn("overlapping_target", title, message).about([&column.name]))
    })
}

fn blocked(name: &str, evidence: &str, delay: &Structure) -> Finding {
    let declared = match (delay.gap.length > 0.0, delay.outcome_times.is_some()) {
        (true, true) => "`gap` and `outcome_time_variable`",
        (true, false) => "`gap`",
        (false, _) => "`outcome_time_variable`",
    };
    let message = format!(
        "`{name}` {evidence}. By the declared {declared}, that outcome is not yet known when the \
         row is predicted. Build it with the same {declared} in `add_lags()` or `add_rolling()`."
    );
    Topic::Leakage.block("unfinished_target", "Lag of an unfinished target", message).about([name])
}
