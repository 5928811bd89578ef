//! Out-of-fold losses row by row, so that differences have standard errors.

use std::collections::BTreeMap;

use crate::data::target::{Predictions, Target};
use crate::metric::residuals;
use crate::numeric::vector::{extremes, mean};

/// What the better of the two learners made of some predictors.
#[derive(Clone)]
pub struct RowLosses {
    /// For each row of the data; `NaN` for one that no fold tests. They are in a unit of the data's
    /// own: compare losses of the same data only, or take ratios.
    pub losses: Vec<f64>,
    /// Out of fold; zero for a row that no fold tests.
    pub predictions: Predictions,
    /// For each column of the data, the rise in mean loss when it is shuffled. Zero unless asked.
    pub importance: Vec<f64>,
}

impl RowLosses {
    pub fn tested_rows(&self) -> Vec<u32> {
        (0..self.losses.len() as u32).filter(|&row| !self.losses[row as usize].is_nan()).collect()
    }

    pub fn loss(&self) -> f64 {
        mean(self.losses.iter().copied())
    }

    /// Whether the mean loss exceeds the `other`'s by `least` and by `z` standard errors, over the
    /// rows that both test. Rows with equal `clusters` count as one unit (a cluster-robust error).
    pub fn is_worse(&self, other: &Self, least: f64, z: f64, clusters: Option<&[u32]>) -> bool {
        let mut units: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
        let differences = self.losses.iter().zip(&other.losses).map(|(own, other)| own - other);
        for (row, difference) in differences.enumerate().filter(|(_, value)| !value.is_nan()) {
            let unit = units.entry(clusters.map_or(row as u32, |codes| codes[row])).or_default();
            *unit = (unit.0 + difference, unit.1 + 1.0);
        }
        let (total, n_rows) = units.values().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let (mean, n_units) = (total / n_rows, units.len() as f64);
        let squares: f64 = units.values().map(|(sum, size)| (sum - mean * size).powi(2)).sum();
        let error = (squares * n_units / (n_units - 1.0)).sqrt() / n_rows;
        units.len() >= 2 && mean > least.max(z * error)
    }
}

/// Half the range of a numeric target that varies, and otherwise 1.
pub(super) fn unit(target: &Target) -> f64 {
    let Target::Numeric(values) = target else { return 1.0 };
    let (least, most, _) = extremes(values);
    if least < most { most / 2.0 - least / 2.0 } else { 1.0 }
}

pub(super) fn squared_errors(truth: &Target, predictions: &Predictions, unit: f64) -> Vec<f64> {
    let mut errors = vec![0.0; truth.n_rows()];
    for of_class in residuals(truth, predictions).chunks(truth.n_rows()) {
        errors.iter_mut().zip(of_class).for_each(|(sum, error)| *sum += (error / unit).powi(2));
    }
    errors
}
