//! Time: the order of the rows, or of a column, along which the target wanders.
//!
//! Independent rows that were sorted have similar neighbours too. So the order counts only where
//! neither the target nor a predictor explains it, and a number counts as a clock only if the target
//! is rough along it, as a random walk is and a smooth curve with noise is not.

use std::borrow::Cow;

use super::table::{Candidate, Kind, LEAST_Z, SCORED_ROWS, Table};
use crate::data::frame::{Column, Values};
use crate::data::identity::hash::{combine, counts};
use crate::data::target::Target;
use crate::data::text::{DateOrder, parse_date};
use crate::numeric::vector::mean;
use crate::split::copies::cell;
use crate::split::scattered;

const STRETCHES: usize = 3;
/// A long series is scored in runs of this many rows, so that each row keeps its neighbours.
const RUN_ROWS: usize = 50;
const ROWS_READ: usize = 20_000;
/// A row is compared with this many rows before it.
const LAGS: usize = 3;
/// A column is sorted if this share of its changes go one way.
const SORTED: f64 = 0.9;
/// A column divides the rows into blocks if it changes at no more than this share of the steps, and
/// has at most this many runs for each value: two entities can have one value by chance.
const MOST_CHANGES: f64 = 0.65;
const MOST_RUNS: f64 = 1.3;
const FEWEST_TICKS: usize = 60;
const MOST_ROWS_PER_TICK: usize = 20;
/// Roughness compares the target's wiggles over one tick and over this many.
const LONG_LAG: usize = 4;
const MOST_CLOCKS: usize = 2;

/// `ordered` rows, each with its stretch.
fn candidate(kind: Kind, columns: Vec<String>, ordered: &[(u32, u32)]) -> Candidate {
    let runs: Vec<&[(u32, u32)]> = ordered.chunks(RUN_ROWS).collect();
    let kept = scattered(runs.len(), SCORED_ROWS / RUN_ROWS).flat_map(|at| runs[at]);
    let (rows, units): (Vec<u32>, _) = kept.copied().unzip();
    let pairs = rows.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    Candidate { pairs, ..Candidate::new(kind, columns, rows, units) }
}

/// Text is read as dates.
fn times(column: &Column, rows: impl Iterator<Item = u32>) -> Vec<(f64, u32)> {
    let read = |order| -> Vec<f64> {
        let day = |label: &String| parse_date(label.trim().split([' ', 'T']).next()?, order);
        column.labels().iter().map(|label| day(label).unwrap_or(f64::NAN)).collect()
    };
    let readings = [DateOrder::Mdy, DateOrder::Dmy, DateOrder::Ymd].map(read);
    let n_read = |days: &&Vec<f64>| days.iter().filter(|day| !day.is_nan()).count();
    let days = || column.look_up(readings.iter().max_by_key(n_read).unwrap_or(&readings[0]));
    let values = column.numbers().map_or_else(|| Cow::Owned(days()), Cow::Borrowed);
    let mut timed: Vec<(f64, u32)> = rows.map(|row| (values[row as usize], row)).collect();
    timed.retain(|it| it.0.is_finite());
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    timed
}

fn along(table: &Table, column: &Column) -> Candidate {
    let timed = times(column, table.rows.iter().copied());
    let mut ordered = Vec::with_capacity(timed.len());
    for tied in timed.chunk_by(|a, b| a.0 == b.0) {
        let stretch = (STRETCHES * (ordered.len() + tied.len() / 2) / timed.len()) as u32;
        ordered.extend(tied.iter().map(|it| (it.1, stretch)));
    }
    candidate(Kind::Time, vec![column.name.clone()], &ordered)
}

/// A sign test of whether the target strays further from a line through its distant neighbours than
/// from one through its near ones. Differencing removes what curvature would add.
fn is_rough(table: &Table, timed: &[(f64, u32)]) -> bool {
    table.signals.iter().any(|signal| {
        let tick =
            |tied: &[(f64, u32)]| (tied[0].0, mean(tied.iter().map(|it| signal[it.1 as usize])));
        let ticks: Vec<(f64, f64)> = timed.chunk_by(|a, b| a.0 == b.0).map(tick).collect();
        let off_line = |at: usize, lag: usize| {
            let (before, own, after) = (ticks[at - lag], ticks[at], ticks[at + lag]);
            own.1 - before.1 - (after.1 - before.1) * (own.0 - before.0) / (after.0 - before.0)
        };
        let wiggle = |at, lag| (off_line(at, lag) - off_line(at + lag, lag)).abs();
        let inner = LONG_LAG..ticks.len().saturating_sub(2 * LONG_LAG);
        let excesses = inner.map(|at| wiggle(at, LONG_LAG) - wiggle(at, 1));
        let signs: Vec<f64> =
            excesses.filter(|excess| excess.abs() > 1e-9).map(f64::signum).collect();
        ticks.len() >= FEWEST_TICKS && signs.iter().sum::<f64>() > 4.0 * (signs.len() as f64).sqrt()
    })
}

/// Whole numbers that fill their range, as days do, and along which the target is rough.
fn is_clock(table: &Table, column: &Column) -> bool {
    let Some(values) = column.numbers() else { return false };
    let rows = || table.spread(ROWS_READ);
    if rows().any(|row| values[row as usize].fract().abs() > 0.0) {
        return false;
    }
    let timed = times(column, rows());
    let n_ticks = timed.chunk_by(|a, b| a.0 == b.0).count();
    let span = timed.last().zip(timed.first()).map_or(0.0, |(last, first)| last.0 - first.0);
    span <= 2.0 * table.rows.len() as f64
        && timed.len() <= MOST_ROWS_PER_TICK * n_ticks
        && is_rough(table, &timed)
}

/// Whether a numeric target both rises and falls along the column, as it does not along a row
/// number that was given after sorting by it.
fn target_wanders_along(table: &Table, column: &Column) -> bool {
    let (Target::Numeric(target), Values::Numbers(_)) = (&table.data.target, &column.values) else {
        return false;
    };
    let rows = table.spread(ROWS_READ);
    let values = Vec::from_iter(times(column, rows).iter().map(|it| target[it.1 as usize]));
    let all = Vec::from_iter(0..values.len() as u32);
    values.windows(2).any(|pair| pair[0] != pair[1]) && !is_sorted(&values, &[&all])
}

/// The `named` columns are times whatever their values show. The audit takes the clock of a series
/// with a trend for a leak, so those columns are tried too.
pub fn clocks(table: &Table, named: &[&str]) -> Vec<Candidate> {
    let suspected = table.leaks.iter().filter(|it| target_wanders_along(table, it));
    let possible = table.columns.iter().chain(suspected).copied();
    let unnamed = possible.filter(|it| !named.contains(&&*it.name) && is_clock(table, it));
    let all = named.iter().filter_map(|name| table.column(name)).chain(unnamed);
    all.take(MOST_CLOCKS).map(|column| along(table, column)).collect()
}

/// Whether each value of the column makes one run within each block, as after sorting by it.
fn is_sort_key(column: &Column, blocks: &[&[u32]]) -> bool {
    let cells = || {
        let numbered = blocks.iter().zip(0..);
        numbered.flat_map(|(rows, block)| {
            rows.iter().map(move |&row| combine(combine(0, block), cell(column, row as usize)))
        })
    };
    let n_steps = blocks.iter().map(|block| block.len() - 1).sum::<usize>() as f64;
    let n_changes =
        (cells().zip(cells().skip(1)).filter(|(a, b)| a != b).count() + 1 - blocks.len()) as f64;
    n_changes > 0.0
        && n_changes <= MOST_CHANGES * n_steps
        && n_changes <= MOST_RUNS * (counts(cells()).len() - blocks.len()) as f64
}

/// The runs of `rows` that agree in all `keys`.
fn blocks_of<'a>(rows: &'a [u32], keys: &[&Column]) -> Vec<&'a [u32]> {
    let same =
        |&a: &u32, &b: &u32| keys.iter().all(|key| cell(key, a as usize) == cell(key, b as usize));
    rows.chunk_by(same).collect()
}

fn is_sorted(values: &[f64], blocks: &[&[u32]]) -> bool {
    let steps = blocks.iter().flat_map(|block| block.windows(2));
    let changes = steps.map(|pair| values[pair[1] as usize] - values[pair[0] as usize]);
    let (up, down) =
        changes.fold((0, 0), |(up, down), x| (up + u32::from(x > 0.0), down + u32::from(x < 0.0)));
    up + down > 0 && f64::from(up.max(down)) >= SORTED * f64::from(up + down)
}

fn is_sorted_by_target(target: &Target, blocks: &[&[u32]]) -> bool {
    match target {
        Target::Numeric(values) => is_sorted(values, blocks),
        Target::Classes { codes, labels } => {
            let steps = blocks.iter().flat_map(|block| block.windows(2));
            let changes = steps.filter(|pair| codes[pair[0] as usize] != codes[pair[1] as usize]);
            changes.count() < labels.len() * blocks.len()
        }
    }
}

/// Whether a row's target is like those just before it, within its block and outside its group.
fn is_autocorrelated(table: &Table, blocks: &[&[u32]]) -> bool {
    table.signals.iter().any(|signal| {
        let (mut products, mut squares) = (0.0, 0.0);
        for block in blocks {
            let mean = mean(block.iter().map(|&row| signal[row as usize]));
            let pairs = (1..=LAGS).flat_map(|lag| block.iter().zip(block.iter().skip(lag)));
            for (&a, &b) in pairs.filter(|(a, b)| table.group(**a) != table.group(**b)) {
                let product = (signal[a as usize] - mean) * (signal[b as usize] - mean);
                (products, squares) = (products + product, squares + product * product);
            }
        }
        products > LEAST_Z * squares.sqrt()
    })
}

/// Rows that are sorted by a category are compared within each of its blocks.
pub fn row_order(table: &Table) -> Option<Candidate> {
    let head = &table.rows[..table.rows.len().min(ROWS_READ)];
    let (mut keys, mut first_blocks) = (Vec::new(), vec![head]);
    while let Some(&key) = table.columns.iter().find(|column| is_sort_key(column, &first_blocks)) {
        keys.push(key);
        first_blocks = blocks_of(head, &keys);
    }
    let blocks = blocks_of(&table.rows, &keys);
    if is_sorted_by_target(&table.data.target, &blocks) || !is_autocorrelated(table, &blocks) {
        return None;
    }
    let explains = |column: &&Column| match &column.values {
        Values::Numbers(values) if is_sorted(values, &first_blocks) => {
            let is_counter = || head.iter().all(|&row| values[row as usize].fract() == 0.0);
            let is_row_number = !table.is_predictor(&column.name) && is_counter();
            !is_row_number && !is_rough(table, &times(column, head.iter().copied()))
        }
        _ => false,
    };
    if table.columns.iter().chain(&table.leaks).any(explains) {
        return None;
    }
    let in_stretches = blocks.iter().flat_map(|block| {
        block.iter().enumerate().map(|(at, &row)| (row, (STRETCHES * at / block.len()) as u32))
    });
    Some(candidate(Kind::RowOrder, Vec::new(), &in_stretches.collect::<Vec<_>>()))
}
