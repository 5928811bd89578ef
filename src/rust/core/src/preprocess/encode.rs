//! Target encoding: a level becomes the smoothed mean of the target within it.
//!
//! Level `l` gets `(n_l mean_l + m prior) / (n_l + m)`. The empirical-Bayes `m` is the ratio of the
//! variance within levels to the variance between them, by one-way random-effects ANOVA. A row
//! counts as its case weight, and those have a mean of one.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::data::frame::MISSING;
use crate::data::selection::{ColumnView, ValuesView};
use crate::data::target::Target;
use crate::numeric::weighted::weight_at;
use crate::runtime::memory::afford;
use crate::runtime::seed::Seed;
use crate::split::{Balance, Splits, Training};

/// The level of each training row. A missing value is a level of its own, unless it was imputed.
pub struct Levels<'a> {
    codes: Cow<'a, [u32]>,
    n_labels: usize,
    imputed: Option<u32>,
}

impl<'a> Levels<'a> {
    /// A column of numbers counts as all missing.
    pub fn of(column: ColumnView<'a>, imputed: Option<u32>) -> Self {
        let (codes, n_labels) = match column.values {
            ValuesView::Categories { codes, labels } => (codes.gathered(), labels.len()),
            ValuesView::Numbers(values) => (values.iter().map(|_| MISSING).collect(), 0),
        };
        Self { codes, n_labels, imputed }
    }

    /// From the values of a categorical feature.
    pub fn of_feature(levels: &[f64], n_labels: usize) -> Self {
        let code = |&level: &f64| if level.is_nan() { MISSING } else { level as u32 };
        Self { codes: levels.iter().map(code).collect(), n_labels, imputed: None }
    }

    #[inline]
    fn slot(&self, row: usize) -> usize {
        let code = self.codes[row];
        if code == MISSING { self.missing_slot() } else { code as usize }
    }

    #[inline]
    fn missing_slot(&self) -> usize {
        self.imputed.map_or(self.n_labels, |code| code as usize)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoding {
    /// One per raw label.
    #[serde(with = "crate::store::bulk")]
    pub means: Vec<f64>,
    /// For a level that training did not have.
    pub prior: f64,
    pub missing: f64,
}

impl Encoding {
    #[inline]
    pub fn of(&self, code: u32) -> f64 {
        let absent = if code == MISSING { &self.missing } else { &self.prior };
        *self.means.get(code as usize).unwrap_or(absent)
    }
}

pub struct EncodedColumn {
    pub name: String,
    /// From all training rows, for new data.
    pub encoding: Encoding,
    /// For each training row, from the rows that its fold trains on; `NaN` if no fold holds it out.
    pub cross_fitted: Vec<f64>,
}

/// Folds chosen with an eye on the target would let a row's own target shape its encoding.
pub fn encoding_folds(training: &Training, k: usize, seed: Seed) -> Result<Splits> {
    training.inner_folds(k, Balance::Blind, seed.child("encoding folds", 0))
}

/// Asks for the memory to encode `n_columns` of the training rows, and to hand them on.
pub fn afford_encoding(n_columns: usize, target: &Target) -> Result<()> {
    afford(2 * 8 * target.n_rows() * target.width() * n_columns, "This target encoding")
}

/// One column for a numeric or two-class target, and otherwise one per class.
pub fn encode(
    name: &str,
    levels: &Levels,
    target: &Target,
    weights: Option<&[f64]>,
    folds: &Splits,
    smoothing: Option<f64>,
) -> Vec<EncodedColumn> {
    let encoder = Encoder { levels, folds, smoothing, weights };
    match target {
        Target::Numeric(values) => vec![encoder.column(name.into(), |row| values[row])],
        Target::Classes { codes, labels } => {
            let share = |name, class: usize| {
                encoder.column(name, |row| f64::from(codes[row] as usize == class))
            };
            if labels.len() <= 2 {
                return vec![share(name.into(), 1)];
            }
            let classes = labels.par_iter().enumerate();
            classes.map(|(class, label)| share(format!("{name}_{label}"), class)).collect()
        }
    }
}

struct Encoder<'a> {
    levels: &'a Levels<'a>,
    folds: &'a Splits,
    smoothing: Option<f64>,
    weights: Option<&'a [f64]>,
}

impl Encoder<'_> {
    fn column(&self, name: String, y: impl Fn(usize) -> f64 + Sync) -> EncodedColumn {
        let (levels, k) = (self.levels, self.folds.count());
        let (n_rows, weight) = (levels.codes.len(), |row| weight_at(self.weights, row));
        let Some(fold_of) = self.folds.as_partition() else {
            let fit = |rows: &mut dyn Iterator<Item = usize>| {
                let mut sums = Sums::new(levels);
                rows.for_each(|row| sums.add(levels.slot(row), y(row), weight(row)));
                self.estimate(&[&sums])
            };
            let mut cross_fitted = vec![f64::NAN; n_rows];
            for split in (0..k).map(|fold| self.folds.get(fold)) {
                let encoding = fit(&mut split.train.iter().map(|&row| row as usize));
                for row in split.test.into_iter().map(|row| row as usize) {
                    cross_fitted[row] = encoding.of(levels.codes[row]);
                }
            }
            return EncodedColumn { name, encoding: fit(&mut (0..n_rows)), cross_fitted };
        };
        let mut sums = vec![Sums::new(levels); k];
        for (row, &fold) in fold_of.iter().enumerate() {
            sums[fold as usize].add(levels.slot(row), y(row), weight(row));
        }
        // Adding up the other folds, where subtracting one from the total would be quicker, keeps
        // even the rounding of a row's encoding free of its own target.
        let without = |skipped: usize| {
            let others = sums.iter().enumerate().filter(|&(fold, _)| fold != skipped);
            self.estimate(&others.map(|(_, sums)| sums).collect::<Vec<_>>())
        };
        let mut encodings: Vec<Encoding> = (0..k + 1).into_par_iter().map(without).collect();
        let rows = fold_of.par_iter().zip(&levels.codes[..]).with_min_len(1 << 15);
        let cross_fitted = rows.map(|(&fold, &code)| encodings[fold as usize].of(code)).collect();
        EncodedColumn { name, encoding: encodings.swap_remove(k), cross_fitted }
    }

    fn estimate(&self, parts: &[&Sums]) -> Encoding {
        let Sums { origin, cells, squares } = Sums::merged(parts, self.levels);
        let n: f64 = cells.iter().map(|cell| cell.count).sum();
        let mean = cells.iter().map(|cell| cell.sum).sum::<f64>() / n;
        let weight = self.smoothing.unwrap_or_else(|| shrinkage(&cells, squares, n, mean));
        let smoothed = |cell: &Cell| {
            let pull = (cell.sum - cell.count * mean) / (cell.count + weight);
            origin + mean + if cell.count > 0.0 { pull } else { 0.0 }
        };
        Encoding {
            means: cells[..self.levels.n_labels].iter().map(smoothed).collect(),
            prior: origin + mean,
            missing: smoothed(&cells[self.levels.missing_slot()]),
        }
    }
}

/// Infinite, so that every level gets the prior, when the levels differ by no more than chance.
fn shrinkage(cells: &[Cell], squares: f64, n: f64, mean: f64) -> f64 {
    let seen = cells.iter().filter(|cell| cell.count > 0.0);
    let levels = seen.clone().count() as f64;
    let spread = |cell: &Cell| (cell.sum - cell.count * mean).powi(2) / cell.count;
    let between: f64 = seen.clone().map(spread).sum();
    let within = (squares - n * mean * mean - between).max(0.0) / (n - levels);
    let effective_rows = n - seen.map(|cell| cell.count * cell.count).sum::<f64>() / n;
    let level_variance = (between - (levels - 1.0) * within) / effective_rows;
    let weight = within / level_variance;
    if level_variance > 0.0 && weight.is_finite() { weight } else { f64::INFINITY }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    count: f64,
    sum: f64,
}

/// Sums of the target less `origin`, its first value, so that a large offset costs no digits.
#[derive(Clone)]
struct Sums {
    origin: f64,
    cells: Vec<Cell>,
    squares: f64,
}

impl Sums {
    fn new(levels: &Levels) -> Self {
        Self { origin: f64::NAN, cells: vec![Cell::default(); levels.n_labels + 1], squares: 0.0 }
    }

    #[inline]
    fn add(&mut self, slot: usize, value: f64, weight: f64) {
        if self.origin.is_nan() {
            self.origin = value;
        }
        let (offset, cell) = (value - self.origin, &mut self.cells[slot]);
        cell.count += weight;
        cell.sum += weight * offset;
        self.squares += weight * offset * offset;
    }

    fn merged(parts: &[&Sums], levels: &Levels) -> Self {
        let mut total = Self::new(levels);
        for part in parts.iter().filter(|part| !part.origin.is_nan()) {
            if total.origin.is_nan() {
                total.origin = part.origin;
            }
            let shift = part.origin - total.origin;
            total.squares += part.squares;
            for (into, cell) in total.cells.iter_mut().zip(&part.cells) {
                into.count += cell.count;
                into.sum += cell.sum + cell.count * shift;
                total.squares += shift * (2.0 * cell.sum + cell.count * shift);
            }
        }
        total
    }
}
