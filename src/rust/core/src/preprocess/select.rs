//! Keeps the prepared columns that are most associated with the target, one at a time.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::column::PreparedColumn;
use super::scale::standardised;
use super::set::PreparedSet;
use crate::data::frame::tabulate;
use crate::data::target::Target;
use crate::numeric::weighted::{sums_by_code, weight_at};
use crate::split::Training;

/// Of equally strong columns, the earlier stays. Columns that are not `covered` all stay.
pub(super) fn select(
    mut set: PreparedSet,
    keep: usize,
    covered: impl Fn(&PreparedColumn) -> bool + Sync,
) -> PreparedSet {
    let (columns, training) = (&set.columns, set.training());
    let outcome = match training.target() {
        Target::Numeric(values) => Variable::Standard(standardised(values, training.weights())),
        Target::Classes { codes, labels } => Variable::Levels(codes.to_vec(), labels.len()),
    };
    let strength =
        |column: &PreparedColumn| association(&Variable::of(column, training), &outcome, training);
    let rivals = columns.par_iter().enumerate().filter(|(_, column)| covered(column));
    let mut ranked: Vec<(usize, f64)> = rivals.map(|(at, column)| (at, strength(column))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut dropped = vec![false; columns.len()];
    ranked.iter().skip(keep).for_each(|&(at, _)| dropped[at] = true);
    let mut dropped = dropped.into_iter();
    set.columns.retain(|_| dropped.next() == Some(false));
    set
}

enum Variable {
    /// As [`standardised`] gives them.
    Standard(Vec<f64>),
    Levels(Vec<u32>, usize),
}

impl Variable {
    fn of(column: &PreparedColumn, training: &Training) -> Self {
        let values = column.unscaled(training);
        match column.levels() {
            0 => Self::Standard(standardised(&values, training.weights())),
            levels => {
                let code = |x: &f64| if x.is_nan() { levels } else { *x as u32 };
                Self::Levels(values.iter().map(code).collect(), levels as usize + 1)
            }
        }
    }

    fn degrees_of_freedom(&self) -> usize {
        match self {
            Self::Standard(values) => usize::from(values.iter().any(|&x| x != 0.0)),
            Self::Levels(codes, levels) => {
                tabulate(codes, *levels).iter().filter(|&&count| count > 0).count() - 1
            }
        }
    }
}

/// Pillai's trace, less its expectation under independence, `df(x) df(y) / (n - 1)`. The trace is
/// r squared, eta squared or phi squared, as the types require, so all columns share one scale.
fn association(x: &Variable, y: &Variable, training: &Training) -> f64 {
    let n = training.rows().len() as f64;
    let weight = |row| weight_at(training.weights(), row);
    let freedom = x.degrees_of_freedom() * y.degrees_of_freedom();
    if freedom == 0 {
        return f64::NEG_INFINITY;
    }
    let trace = match (x, y) {
        (Variable::Standard(x), Variable::Standard(y)) => {
            let products = x.iter().zip(y).enumerate().map(|(row, (x, y))| weight(row) * x * y);
            (products.sum::<f64>() / n).powi(2)
        }
        (Variable::Standard(values), Variable::Levels(codes, levels))
        | (Variable::Levels(codes, levels), Variable::Standard(values)) => {
            let sums = sums_by_code(codes, *levels, |row| weight(row) * values[row]);
            let cells = sums.iter().zip(sums_by_code(codes, *levels, weight));
            cells.map(|(sum, count)| sum * sum / count.max(f64::MIN_POSITIVE)).sum::<f64>() / n
        }
        (Variable::Levels(x, x_levels), Variable::Levels(y, y_levels)) => {
            let (rows, columns) =
                (sums_by_code(x, *x_levels, weight), sums_by_code(y, *y_levels, weight));
            let mut cells: FxHashMap<(u32, u32), f64> = FxHashMap::default();
            (0..x.len()).for_each(|row| *cells.entry((x[row], y[row])).or_default() += weight(row));
            let share = |row: usize| {
                let margins = rows[x[row] as usize] * columns[y[row] as usize];
                weight(row) * cells[&(x[row], y[row])] / margins
            };
            (0..x.len()).map(share).sum::<f64>() - 1.0
        }
    };
    trace - freedom as f64 / (n - 1.0)
}
