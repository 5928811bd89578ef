//! Which rows the probe changes, and which it watches meanwhile.

use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::perturb::Style;
use crate::numeric::order::distinct_numbers;
use crate::runtime::seed::{Generator, Seed};
use crate::split::{Span, Structure};

/// Beside the first, middle and last time, how many are drawn: at random, of missing values, and
/// of those that held-out rows share. Beside the first, how many that have a gap before them.
const RANDOM_CUTS: usize = 5;
const CUTS_AT_MISSING: usize = 8;
const SHARED_TIMES: usize = 2;
const GAP_CUTS: usize = 7;

/// Rows count from one, here and in a [`Trial`].
#[derive(Deserialize)]
pub struct Design {
    train: Vec<u32>,
    held: Vec<u32>,
    /// For each incomplete column, the times of its missing values.
    missing_at: Vec<Vec<f64>>,
    /// If the split does not state its gap, the times of the rows that have a target.
    known_at: Option<Vec<f64>>,
    seed: Seed,
}

/// Changes the `columns` of the `changed` rows, and watches the output of the `watched` rows.
#[derive(Clone, Serialize)]
pub struct Trial {
    kind: &'static str,
    /// "target", "predictors" or "all".
    columns: &'static str,
    changed: Vec<u32>,
    watched: Vec<u32>,
    /// "given", or the copy whose incomplete columns are "tied".
    data: &'static str,
    styles: &'static [Style],
    /// The time after which every row is changed.
    after: Option<f64>,
}

impl Trial {
    fn new(kind: &'static str, changed: Vec<u32>, watched: Vec<u32>) -> Self {
        let columns = if kind == "held_out_rows" { "predictors" } else { "target" };
        let styles = &[Style::High, Style::Low];
        Self { kind, columns, changed, watched, data: "given", styles, after: None }
    }
}

pub fn plan(design: &Design, mut structure: Structure) -> Vec<Trial> {
    let random = &mut design.seed.generator();
    let styles = &[Style::High, Style::Low, Style::Mixed];
    let across =
        |kind| Trial { styles, ..Trial::new(kind, design.held.clone(), design.train.clone()) };
    let mut trials = vec![across("held_out_target"), across("held_out_rows")];
    trials.push(Trial { data: "tied", ..across("held_out_rows") });
    // Under time a held-out row may use earlier ones.
    if let Some(times) = &structure.times {
        if let Some(known_at) = &design.known_at {
            structure.gap = implied_gap(design, times, structure.groups.as_deref(), known_at);
        }
        trials.extend(future_trials(design, times, random));
        trials.extend(gap_trials(design, times, &structure, random));
    } else {
        let group = |row| structure.groups.as_ref().map_or(row, |groups| of(groups, row));
        trials.extend(halves("held_out_target", &design.held, |row| row, random));
        trials.extend(halves("held_out_rows", &design.held, group, random));
    }
    trials.retain(|trial| !trial.changed.is_empty() && !trial.watched.is_empty());
    trials
}

fn of<T: Copy>(values: &[T], row: u32) -> T {
    values[row as usize - 1]
}

fn rows_at(
    rows: impl IntoIterator<Item = u32>,
    times: &[f64],
    test: impl Fn(f64) -> bool,
) -> Vec<u32> {
    rows.into_iter().filter(|&row| test(of(times, row))).collect()
}

fn draw<T: Copy>(from: &[T], most: usize, random: &mut Generator) -> Vec<T> {
    from.choose_multiple(random, most).copied().collect()
}

/// Changes each random half of `rows` and watches the other. Rows of one `unit` stay together.
fn halves(
    kind: &'static str,
    rows: &[u32],
    unit: impl Fn(u32) -> u32,
    random: &mut Generator,
) -> [Trial; 2] {
    let units = Vec::from_iter(FxHashSet::from_iter(rows.iter().map(|&row| unit(row))));
    let drawn = FxHashSet::from_iter(draw(&units, units.len() / 2, random));
    let (first, second): (Vec<u32>, Vec<u32>) =
        rows.iter().partition(|&&row| drawn.contains(&unit(row)));
    [Trial::new(kind, first.clone(), second.clone()), Trial::new(kind, second, first)]
}

fn last_training(design: &Design, times: &[f64]) -> Option<f64> {
    design.train.iter().map(|&row| of(times, row)).reduce(f64::max)
}

/// A fold or an rsample split does not state its gap, but leaves out the rows in it. Keeping groups
/// apart leaves out rows too, and then nothing can be inferred.
fn implied_gap(design: &Design, times: &[f64], groups: Option<&[u32]>, known_at: &[f64]) -> Span {
    let are_apart = groups.is_some_and(|groups| {
        let trained = FxHashSet::from_iter(design.train.iter().map(|&row| of(groups, row)));
        !design.held.iter().any(|&row| trained.contains(&of(groups, row)))
    });
    let end = last_training(design, times).filter(|_| !are_apart).unwrap_or(f64::INFINITY);
    let start = design.held.iter().map(|&row| of(times, row)).fold(f64::INFINITY, f64::min);
    Span::fixed(start - known_at.iter().copied().filter(|&time| time > end).fold(start, f64::min))
}

fn future_trials(design: &Design, times: &[f64], random: &mut Generator) -> Vec<Trial> {
    let all = || 1..=times.len() as u32;
    let held = || design.held.iter().copied();
    let end = last_training(design, times);
    let later = |cut: f64| {
        // Training rows may see one another, so they are watched only once all of them are past.
        let watchable = if Some(cut) >= end { all().collect() } else { design.held.clone() };
        let watched = rows_at(watchable, times, |time| time <= cut);
        let changed = rows_at(all(), times, |time| time > cut);
        Trial { columns: "all", after: Some(cut), ..Trial::new("future_rows", changed, watched) }
    };
    let cuts = distinct_numbers(held().map(|row| of(times, row)).chain(end));
    let middle = cuts[(cuts.len() - 1) / 2];
    // Filling a missing value from later rows shows only when the cut is at that value.
    let is_cut = |time: &f64| cuts.binary_search_by(|cut| cut.total_cmp(time)).is_ok();
    let two_cuts =
        |at: &Vec<f64>| draw(&distinct_numbers(at.iter().copied().filter(is_cut)), 2, random);
    let at_missing = Vec::from_iter(design.missing_at.iter().flat_map(two_cuts));
    let fixed = vec![cuts[0], middle, cuts[cuts.len().saturating_sub(2)]];
    let chosen =
        [fixed, draw(&cuts, RANDOM_CUTS, random), draw(&at_missing, CUTS_AT_MISSING, random)];
    let mut trials = Vec::from_iter(distinct_numbers(chosen.concat()).into_iter().map(later));
    trials.push(Trial { data: "tied", ..later(middle) });

    let mut seen = FxHashSet::default();
    let shared =
        distinct_numbers(held().map(|row| of(times, row)).filter(|it| !seen.insert(it.to_bits())));
    for cut in draw(&shared, SHARED_TIMES, random) {
        let rows = rows_at(held(), times, |time| time == cut);
        trials.extend(halves("future_rows", &rows, |row| row, random));
    }
    trials
}

fn gap_trials(
    design: &Design,
    times: &[f64],
    structure: &Structure,
    random: &mut Generator,
) -> Vec<Trial> {
    let known = structure.outcome_times.as_deref().unwrap_or(times);
    let mut rows = Vec::from_iter(times.iter().copied().zip(known.iter().copied()));
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut earlier = rows.iter().peekable();
    let mut last_time = f64::MIN;
    let mut last_known = f64::MIN;
    let mut cuts = distinct_numbers(design.held.iter().map(|&row| of(times, row)));
    cuts.retain(|&cut| {
        while let Some(&(time, known)) = earlier.next_if(|row| row.0 < cut) {
            last_time = time;
            last_known = last_known.max(if known.is_finite() { known } else { time });
        }
        last_time >= structure.gap.limit(cut) || last_known > cut
    });
    let trial = |cut: f64| {
        let mut within = rows_at(1..=times.len() as u32, times, |time| time < cut);
        within.retain(|row| !structure.is_finished(row - 1, cut));
        let watched = rows_at(design.held.iter().copied(), times, |time| time == cut);
        Trial::new("target_in_gap", within, watched)
    };
    let chosen = draw(&cuts, GAP_CUTS, random).into_iter().chain(cuts.first().copied());
    distinct_numbers(chosen).into_iter().map(trial).collect()
}

/// The rows whose own targets are changed one at a time: a few of those on which each column
/// `responds` to all targets. So a column that uses the target on only a few rows is still caught.
pub fn single_rows(mut responds: Vec<Vec<u32>>, seed: Seed) -> Vec<u32> {
    const PER_COLUMN: usize = 3;
    const MOST: usize = 12;
    let mut picked = Vec::new();
    let random = &mut seed.generator();
    responds.sort_by_key(Vec::len);
    for rows in responds {
        let (had, rest): (Vec<u32>, Vec<u32>) = rows.iter().partition(|row| picked.contains(*row));
        picked.extend(draw(&rest, PER_COLUMN.saturating_sub(had.len()), random));
        picked.truncate(MOST);
    }
    picked
}
