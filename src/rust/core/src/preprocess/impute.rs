//! Fill values for missing numbers and categories.

use serde::{Deserialize, Serialize};

use super::column::PreparedColumn;
use super::recipe::Rule;
use crate::data::frame::MISSING;
use crate::data::selection::ValuesView;
use crate::numeric::median::median;
use crate::numeric::weighted::{weight_at, weighted_median};
use crate::split::Training;

/// How numbers are filled. Categories always get their mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    Median,
    Mean,
    Mode,
}

/// The rows that a recipe will be applied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AppliedTo {
    /// Only rows of the same frame, so a column with no gaps needs no fill value.
    SameFrame,
    NewData,
}

/// An earlier imputation stands. Of tied modes, the smallest number or the lowest code wins.
pub(super) fn impute(
    mut column: PreparedColumn,
    strategy: Strategy,
    training: &Training,
    applied_to: AppliedTo,
) -> PreparedColumn {
    let raw = training.predictors().column(column.recipe.source);
    if applied_to == AppliedTo::SameFrame && !raw.may_have_missing {
        return column;
    }
    match (&mut column.recipe.rule, raw.values) {
        (Rule::Category { missing, .. }, ValuesView::Categories { codes, labels }) => {
            let mut totals = vec![0.0; labels.len()];
            for (row, code) in codes.iter().enumerate().filter(|&(_, code)| code != MISSING) {
                totals[code as usize] += weight_at(training.weights(), row);
            }
            *missing = heaviest((0..).zip(totals));
        }
        _ if column.recipe.fill.is_nan() => {
            column.recipe.fill = typical(&column.unscaled(training), training.weights(), strategy);
        }
        _ => {}
    }
    column
}

/// Of the values that are not missing.
fn typical(values: &[f64], weights: Option<&[f64]>, strategy: Strategy) -> f64 {
    let known = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
    let known = known.map(|(row, &value)| (value, weight_at(weights, row)));
    match strategy {
        Strategy::Mean => {
            let total: f64 = known.clone().map(|(_, weight)| weight).sum();
            known.map(|(value, weight)| value / (total / weight)).sum()
        }
        // Sampling the rows down may have left none.
        _ if known.clone().next().is_none() => 0.0,
        Strategy::Median if weights.is_some() => weighted_median(&mut Vec::from_iter(known)),
        Strategy::Median => median(values),
        Strategy::Mode => {
            let mut known = Vec::from_iter(known);
            known.sort_by(|a, b| a.0.total_cmp(&b.0));
            let runs = known.chunk_by(|a, b| a.0 == b.0);
            heaviest(runs.map(|run| (run[0].0, run.iter().map(|pair| pair.1).sum()))).unwrap_or(0.0)
        }
    }
}

/// The first of equals.
fn heaviest<T>(items: impl Iterator<Item = (T, f64)>) -> Option<T> {
    items.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(item, _)| item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_strategy_gives_its_statistic() {
        let of = |strategy| typical(&[9.0, 1.0, 9.0, 2.0, 1.0, 8.0], None, strategy);
        assert_eq!(of(Strategy::Median), 5.0);
        assert!((of(Strategy::Mean) - 5.0).abs() < 1e-12);
        assert_eq!(of(Strategy::Mode), 1.0);
        assert_eq!(typical(&[f64::MAX, f64::MAX], None, Strategy::Median), f64::MAX);
    }
}
