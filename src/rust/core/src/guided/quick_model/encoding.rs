//! One column as the two learners see it, learnt from a fold's training rows.

use std::cmp::Reverse;

use ndarray::{Array2, ArrayView1, Axis};
use rustc_hash::FxHashMap;

use crate::data::features::FeatureKind;
use crate::data::frame::{Column, ColumnType, Values, gather, tabulate};
use crate::data::target::Target;
use crate::numeric::median::median;
use crate::numeric::order::sorted;
use crate::numeric::vector::count_where;

/// The linear model has an indicator for this many of a factor's commonest levels.
const MOST_INDICATORS: u32 = 24;
/// A number's association with the target is measured over this many quantile bins.
const BINS: usize = 8;

/// Each feature holds the training rows, then the held-out rows.
pub struct Encoded {
    pub kind: FeatureKind,
    pub for_forest: Vec<f64>,
    pub for_linear: Vec<Vec<f64>>,
}

impl Encoded {
    /// The first `n_train` of `rows` are the training rows.
    pub fn new(column: &Column, rows: &[u32], n_train: usize) -> Self {
        match &column.values {
            Values::Categories { codes, .. } if column.column_type != ColumnType::Ordered => {
                Self::of_codes(&gather(codes, rows), n_train)
            }
            _ => Self::of_numbers(rows.iter().map(|&row| column.number(row)).collect(), n_train),
        }
    }

    /// That a value is missing may be what predicts, so both learners can tell.
    fn of_numbers(values: Vec<f64>, n_train: usize) -> Self {
        let n_missing = count_where(&values[..n_train], f64::is_nan);
        let middle = if n_missing == n_train { 0.0 } else { median(&values[..n_train]) };
        let filled = |fill: f64| values.iter().map(move |&x| if x.is_nan() { fill } else { x });
        let mut for_linear = vec![filled(middle).collect()];
        if n_missing > 0 {
            for_linear.push(values.iter().map(|x| f64::from(x.is_nan())).collect());
        }
        let fill = if n_missing > 0 { f64::MIN } else { middle };
        Self { kind: FeatureKind::Numeric, for_forest: filled(fill).collect(), for_linear }
    }

    /// Levels go by falling frequency. Missing is a level, and lone and unseen ones share the last.
    fn of_codes(codes: &[u32], n_train: usize) -> Self {
        let mut sorted = codes[..n_train].to_vec();
        sorted.sort_unstable();
        let mut runs: Vec<&[u32]> = sorted.chunk_by(|a, b| a == b).collect();
        runs.sort_by_key(|run| Reverse(run.len()));
        let repeated = runs.iter().take_while(|run| run.len() > 1);
        let known: FxHashMap<u32, u32> = repeated.map(|run| run[0]).zip(0..).collect();
        let has_other = known.len() < runs.len();
        let other = if has_other { known.len() as u32 } else { 0 };
        let level = |code| f64::from(*known.get(code).unwrap_or(&other));
        let for_forest: Vec<f64> = codes.iter().map(level).collect();
        let levels = known.len() as u32 + u32::from(has_other);
        let indicator =
            |level| for_forest.iter().map(|&own| f64::from(own == f64::from(level))).collect();
        let for_linear = (0..(levels - 1).min(MOST_INDICATORS)).map(indicator).collect();
        Self { kind: FeatureKind::Categorical { levels }, for_forest, for_linear }
    }

    /// The correlation ratio of the training `target` on the column's levels or quantile bins, less
    /// what so many cells would explain by chance (epsilon squared).
    pub fn association(&self, target: &Target) -> f64 {
        let n_rows = target.n_rows();
        let values = &self.for_forest[..n_rows];
        let (cells, n_cells): (Vec<u32>, usize) = match self.kind {
            FeatureKind::Categorical { levels } => {
                (values.iter().map(|&level| level as u32).collect(), levels as usize)
            }
            _ => (quantile_bins(values), 2 * BINS),
        };
        let sizes = tabulate(&cells, n_cells);
        let mut sums = Array2::zeros((n_cells, target.width()));
        let mut squares = 0.0;
        for (row, &cell) in cells.iter().enumerate() {
            let (class, value) = match target {
                Target::Numeric(values) => (0, values[row] - values[0]),
                Target::Classes { codes, .. } => (codes[row] as usize, 1.0),
            };
            sums[[cell as usize, class]] += value;
            squares += value * value;
        }
        let explained =
            |sums: ArrayView1<f64>, size: f64| sums.iter().map(|s| s * s / size).sum::<f64>();
        let filled = || sums.outer_iter().zip(&sizes).filter(|(_, size)| **size > 0);
        let between: f64 = filled().map(|(sums, &size)| explained(sums, size.into())).sum();
        let within = (squares - between) / (n_rows - filled().count()) as f64;
        let totals = sums.sum_axis(Axis(0));
        let overall = (squares - explained(totals.view(), n_rows as f64)) / (n_rows - 1) as f64;
        Some(1.0 - within / overall).filter(|ratio| ratio.is_finite()).unwrap_or(0.0)
    }
}

/// A value that fills a quantile bin has a cell to itself, apart from the rarer ones on each side.
fn quantile_bins(values: &[f64]) -> Vec<u32> {
    let sorted = sorted(values.iter().copied());
    let cuts: Vec<f64> = (1..BINS).map(|bin| sorted[bin * sorted.len() / BINS]).collect();
    let cell = |&value: &f64| {
        let below = cuts.partition_point(|&cut| cut < value);
        2 * below as u32 + u32::from(cuts.get(below) == Some(&value))
    };
    values.iter().map(cell).collect()
}
