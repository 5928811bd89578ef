//! Running means and totals of the target that include the present row.
//!
//! Each test is also tried with the target one step earlier, which is the honest way to build such
//! a column. Only the rows that the present explains, and the past does not, are evidence.

use crate::audit::partition::Partition;
use crate::audit::source::Source;
use crate::audit::table::Table;
use crate::audit::{Finding, Profile, Severity, Topic};
use crate::data::frame::Column;
use crate::numeric::vector::{centred, dot, remove_projection};
use crate::{Result, wording};

/// A column is tested on `STEPS_TESTED` of its first `STEPS_READ` steps.
const STEPS_READ: usize = 2000;
const STEPS_TESTED: usize = 400;
const LONGEST_WINDOW: usize = 5000;
/// Undeclared groups are looked for in this many columns, over this many of the earliest rows.
const MOST_GROUPINGS: usize = 8;
const GROUPED_ROWS: usize = 20_000;
const MOST_WEIGHTS: usize = 60;
/// One step in this many may break a pattern.
const STEPS_PER_EXCEPTION: usize = 50;
const FEWEST_STEPS: usize = 8;
/// Agreeing in direction says less than agreeing in value, so it takes more steps.
const FEWEST_TURNS: usize = 20;

/// One predictor along the series. A step is a series up to and including one of its rows.
struct Steps<'a> {
    x: Source<'a>,
    y: &'a (dyn Fn(u32) -> f64 + Sync),
    steps: Vec<&'a [u32]>,
}

/// `order` has the rows, earliest first.
pub fn findings(table: &Table, order: &[u32]) -> Result<Vec<Finding>> {
    let (input, early) = (table.input, &order[..order.len().min(GROUPED_ROWS)]);
    let labels = |it: &&Profile| !it.is_numeric() || it.name.is_entity();
    let mut units: Vec<&Profile> = table.columns.iter().filter(labels).collect();
    units.sort_by_key(|it| (it.is_numeric(), it.ranks.n_distinct));
    let units = units.iter().take(MOST_GROUPINGS).map(|it| (it.column, early));
    let units = input.group.iter().map(|group| (group, order)).chain(units);
    let groups: Vec<Partition> = units.map(|(unit, rows)| Partition::by(unit, rows)).collect();
    let mut groupings: Vec<Vec<&[u32]>> = groups.iter().map(|it| it.each().collect()).collect();
    groupings.push(vec![order]);

    let weights = table.columns.iter().filter(|it| it.min >= 0.0).map(|it| it.column);
    let weights: Vec<&Column> = input.time.iter().chain(weights).take(MOST_WEIGHTS).collect();
    let plain = |row| input.target.number(row);
    let first_class = |row| 1.0 - plain(row);
    let two_classes = table.target.level_counts.len() == 2;
    let targets: [&(dyn Fn(u32) -> f64 + Sync); 2] = [&plain, &first_class];
    let examine = |it: &Profile, series: &[&[u32]], y| {
        let values = it.column.numbers()?;
        let all = series.iter().flat_map(|rows| (2..=rows.len()).map(|end| &rows[..end]));
        let known = |step: &&[u32]| !(values[last(step) as usize] + plain(last(step))).is_nan();
        let all: Vec<&[u32]> = all.filter(known).take(STEPS_READ).collect();
        let steps = all.iter().copied().step_by(all.len().div_ceil(STEPS_TESTED).max(1)).collect();
        let x = Source::new(&it.column.name, values, &table.sample);
        Steps { x, y, steps }.finding(table, &weights)
    };
    table.judge_each(|it| {
        let in_series = |series: &Vec<&[u32]>| {
            targets[..=usize::from(two_classes)].iter().find_map(|&y| examine(it, series, y))
        };
        groupings.iter().find_map(in_series)
    })
}

fn last(step: &[u32]) -> u32 {
    step[step.len() - 1]
}

impl Steps<'_> {
    fn finding(&self, table: &Table, weights: &[&Column]) -> Option<Finding> {
        let others = weights.iter().filter(|weight| weight.name != self.x.name);
        let mut weights = [None].into_iter().chain(others.copied().map(Some));
        let severity = weights.find_map(|weight| self.window(weight)).or_else(|| {
            let recursive = self.is_updated_by(is_mean_step)
                || self.is_updated_by(is_total_step)
                || self.is_linear_recursion(table.thresholds.look_ahead_residual);
            recursive.then_some(Severity::Warn)
        })?;
        let message = format!(
            "`{}` {} a running mean or total of `{}` that includes the row's own value, on the {} \
             rows examined. Build it from earlier rows only, as `add_rolling()` does.",
            self.x.name,
            if severity == Severity::Block { "is" } else { "behaves as" },
            table.input.target.name,
            wording::count(self.steps.len())
        );
        let title = "Predictor that looks ahead";
        let finding = Topic::Leakage.finding(severity, "look_ahead", title, message);
        Some(finding.about([self.x.name]))
    }

    /// The lengths of the windows at the end of `rows` whose weighted total or mean is `value`.
    fn matching_windows(&self, rows: &[u32], weight: Option<&Column>, value: f64) -> Vec<usize> {
        let (mut total, mut mass, slack) = (0.0, 0.0, 1.001 * self.x.slack(value));
        let matches = |&length: &usize| {
            let row = rows[rows.len() - length];
            let (y, weight) = ((self.y)(row), weight.map_or(1.0, |it| it.number(row)));
            if !(y * weight).is_nan() {
                (total, mass) = (total + weight * y, mass + weight);
            }
            (total - value).abs() <= slack || (total / mass - value).abs() <= slack
        };
        (1..=rows.len().min(LONGEST_WINDOW)).filter(matches).collect()
    }

    /// A window of one length, an expanding one, or one that varies, as a year to date does.
    fn window(&self, weight: Option<&Column>) -> Option<Severity> {
        let (n, mut misses, mut matched) = (self.steps.len(), 0, Vec::new());
        for step in &self.steps {
            let (value, past) = (self.x.values[last(step) as usize], &step[..step.len() - 1]);
            let present = self.matching_windows(step, weight, value);
            misses += usize::from(present.is_empty());
            if misses > n / STEPS_PER_EXCEPTION {
                return None;
            }
            matched.push((step.len(), present, self.matching_windows(past, weight, value)));
        }
        let longest = matched.iter().max_by_key(|(rows, ..)| *rows)?;
        let lengths = longest.1.iter().copied().chain([usize::MAX]).map(Some);
        lengths.chain([None]).find_map(|length| {
            let fits = |found: &[usize], rows: usize| match length {
                Some(length) => found.binary_search(&length.min(rows)).is_ok(),
                None => !found.is_empty(),
            };
            let hits = || matched.iter().filter(|(rows, present, _)| fits(present, *rows));
            let telling =
                hits().filter(|(rows, present, past)| present[0] > 1 && !fits(past, rows - 1));
            let (misses, telling) = (n - hits().count(), telling.count());
            let mostly = 2 * telling >= n;
            let enough = telling >= FEWEST_STEPS * (1 + misses) && (mostly || length.is_some());
            let severity = if mostly && misses == 0 { Severity::Block } else { Severity::Warn };
            (enough && misses <= n / STEPS_PER_EXCEPTION).then_some(severity)
        })
    }

    /// The predictor now and one step earlier, then the target at the same two rows.
    fn transitions(&self) -> impl Iterator<Item = [f64; 4]> {
        let x = |row: u32| self.x.values[row as usize];
        let rows = self.steps.iter().map(|step| (last(step), step[step.len() - 2]));
        let all = rows.map(move |(now, then)| [x(now), x(then), (self.y)(now), (self.y)(then)]);
        all.filter(|values| values.iter().all(|value| !value.is_nan()))
    }

    /// Whether the present target explains each change by `update`, and the previous one does not.
    fn is_updated_by(&self, update: fn([f64; 3], f64) -> bool) -> bool {
        let (mut turns, mut misses) = (0, 0);
        for [x, before, y, y_before] in self.transitions().filter(|[x, before, ..]| x != before) {
            let explains = |y: f64| update([x, before, y], self.x.slack(x));
            misses += usize::from(!explains(y));
            turns += usize::from(explains(y) && !explains(y_before) && x != y);
        }
        turns >= FEWEST_TURNS + FEWEST_STEPS * misses
    }

    /// Whether `x = a + b * previous x + c * y`, as for a rescaled or discounted total: the fit
    /// leaves under `allowed` of what is left without either term, or with the previous target.
    fn is_linear_recursion(&self, allowed: f64) -> bool {
        let rows: Vec<[f64; 4]> = self.transitions().collect();
        let [x, before, y, y_before] =
            [0, 1, 2, 3].map(|at| centred(rows.iter().map(|row| row[at])));
        let left = |first: &[f64], second: &[f64]| {
            let (mut left, mut second) = (x.clone(), second.to_vec());
            remove_projection(&mut second, first);
            remove_projection(&mut left, first);
            remove_projection(&mut left, &second);
            dot(&left, &left)
        };
        let (without_either, rounding) = (left(&y, &y_before), f64::EPSILON * dot(&x, &x));
        let rival = left(&before, &y_before).min(without_either);
        rows.len() >= FEWEST_TURNS && left(&before, &y) + rounding < allowed * rival
    }
}

/// An expanding mean with any positive weights, exponential smoothing included, always lies
/// between its last value and the present target. So does a running maximum.
fn is_mean_step([x, before, y]: [f64; 3], slack: f64) -> bool {
    (x - before) * (y - x) >= 0.0 || (y - x).abs() < slack
}

/// A total grows by the target, or starts again.
fn is_total_step([x, before, y]: [f64; 3], slack: f64) -> bool {
    (x - before - y).abs() < slack || (x - y).abs() < slack || x == 0.0
}
