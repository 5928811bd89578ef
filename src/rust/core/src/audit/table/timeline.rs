//! The declared time: missing values, order, gaps and the number of seasons.

use rayon::prelude::*;

use super::Table;
use crate::audit::{Finding, Input, Severity, Topic};
use crate::data::frame::{Column, ColumnType};
use crate::numeric::median::median;
use crate::wording;

/// Months differ by up to this share of their length.
const STEP_SLACK: f64 = 0.12;
const FEWEST_TICKS: usize = 5;

pub fn findings(table: &Table) -> Vec<Finding> {
    let input = table.input;
    let Some(time) = &input.time else {
        let of_rows = seasons(table, input.predictors.n_rows);
        return Vec::from_iter(of_rows.filter(|_| input.row_order_meaningful));
    };
    // One row for each distinct time, earliest first.
    let mut ticks: Vec<(f64, u32)> =
        (0..time.n_rows() as u32).map(|row| (time.number(row), row)).collect();
    ticks.retain(|(value, _)| !value.is_nan());
    let n_missing = time.n_rows() - ticks.len();
    ticks.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    ticks.dedup_by_key(|(value, _)| *value);
    let name = &time.name;
    let missing = (n_missing > 0).then(|| {
        let message = format!(
            "`{name}` is missing in {} of {} rows, which no split can place. Fill it in or drop \
             them.",
            wording::count(n_missing),
            wording::count(time.n_rows())
        );
        Topic::Split.warn("missing_time", "Rows without a time", message)
    });
    let single = (ticks.len() == 1).then(|| {
        let message = format!("`{name}` never changes, so no row is later. Choose another column.");
        Topic::Split.warn("constant_time", "Time does not pass", message)
    });
    let gaps = gaps(table, time, &ticks);
    let seasons = seasons(table, ticks.len());
    let found = [missing, single, order(input, time), gaps, seasons];
    found.into_iter().flatten().map(|found| found.about([name])).collect()
}

fn order(input: &Input, time: &Column) -> Option<Finding> {
    let same_group =
        |row: u32| input.group.as_ref().is_none_or(|group| group.key(row) == group.key(row - 1));
    let steps_back = |&row: &u32| time.number(row) < time.number(row - 1) && same_group(row);
    let first = (1..time.n_rows() as u32).find(steps_back)? as usize;
    let message = format!(
        "The rows are not in the order of `{}`: row {} ({}) follows {}. Splits go by the column, \
         but a lag or window that you compute by row would see the future. Sort the rows first.",
        time.name,
        wording::count(first + 1),
        wording::value(time, first),
        wording::value(time, first - 1)
    );
    let severity = if input.row_order_meaningful { Severity::Warn } else { Severity::Info };
    Some(Topic::Split.finding(severity, "time_order", "Rows out of time order", message))
}

/// Only a series that mostly keeps one step can have gaps; events come when they come.
fn gaps(table: &Table, time: &Column, ticks: &[(f64, u32)]) -> Option<Finding> {
    if ticks.len() < FEWEST_TICKS || time.numbers().is_none() {
        return None;
    }
    let times = on_even_scale(time.column_type, ticks.iter().map(|&(value, _)| value).collect())?;
    let steps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let usual = median(&steps);
    let regular = steps.iter().filter(|&step| (step - usual).abs() <= STEP_SLACK * usual).count();
    let long = || (0..steps.len()).filter(|&at| steps[at] > table.thresholds.gap_steps * usual);
    let longest = long().max_by(|&a, &b| steps[a].total_cmp(&steps[b]))?;
    let skipped: f64 = long().map(|at| (steps[at] / usual).round() - 1.0).sum();
    let message = format!(
        "`{}` mostly moves in even steps, but skips {} of them; the longest gap runs from {} to \
         {}. Lags and seasons that are counted in rows will be out of step. Add the missing times, \
         or count in time.",
        time.name,
        wording::count(skipped.max(1.0) as usize),
        wording::value(time, ticks[longest].1 as usize),
        wording::value(time, ticks[longest + 1].1 as usize)
    );
    (3 * regular >= 2 * steps.len())
        .then(|| Topic::Split.warn("time_gaps", "Gaps in time", message))
}

/// Counts working days if no date is at a weekend, and months for numbers such as 202401. Numbers
/// such as 20240131 have no even scale.
fn on_even_scale(column_type: ColumnType, mut times: Vec<f64>) -> Option<Vec<f64>> {
    let all =
        |test: &dyn Fn(f64) -> bool| times.iter().all(|&time| time.fract() == 0.0 && test(time));
    // 1970-01-01 was a Thursday.
    let weekday = |day: f64| (day + 3.0).rem_euclid(7.0);
    let is_month =
        |time: f64| (1.8e5..2.2e5).contains(&time) && (1.0..=12.0).contains(&(time % 100.0));
    if column_type == ColumnType::Date && all(&|day| weekday(day) < 5.0) {
        times.iter_mut().for_each(|day| *day = 5.0 * ((*day + 3.0) / 7.0).floor() + weekday(*day));
    } else if column_type == ColumnType::Number && all(&is_month) {
        times.iter_mut().for_each(|time| *time = 12.0 * (*time / 100.0).floor() + *time % 100.0);
    } else if column_type == ColumnType::Number && all(&|day| is_month((day / 100.0).floor())) {
        return None;
    }
    Some(times)
}

fn seasons(table: &Table, n_times: usize) -> Option<Finding> {
    let (period, fewest) = (table.input.seasonal_period, table.thresholds.min_seasons);
    let cycles = n_times as f64 / period as f64;
    let message = format!(
        "{} time steps make {} seasonal cycles of {}. It takes {} to learn a pattern and then test \
         it. Collect a longer series, or do not rely on seasonal terms.",
        wording::count(n_times),
        wording::significant((cycles * 100.0).floor() / 100.0, 3),
        wording::count(period),
        wording::number(fewest)
    );
    (period > 1 && cycles < fewest)
        .then(|| Topic::Split.warn("too_few_seasons", "Too few seasons", message))
}
