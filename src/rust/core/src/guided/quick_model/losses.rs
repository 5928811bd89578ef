//! Out-of-fold losses row by row, so that differences have standard errors.

use std::collections::BTreeMap;

use crate::data::target::{Predictions, Target};
use crate::metric::residuals;
use crate::numeric::vector::{extremes, mean};

/// In a unit of the data's own: compare losses of the same data only, or take ratios.
#[derive(Clone, Debug)]
pub struct Losses {
    /// `NaN` for a row that no fold tests.
    pub by_row: Vec<f64>,
}

/// A mean of paired differences.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub mean: f64,
    /// Infinite with fewer than two independent units.
    pub standard_error: f64,
}

impl Losses {
    pub fn tested_rows(&self) -> Vec<u32> {
        (0..self.by_row.len() as u32).filter(|&row| !self.by_row[row as usize].is_nan()).collect()
    }

    pub fn mean(&self) -> f64 {
        mean(self.by_row.iter().copied())
    }

    /// How much these losses exceed `other`, over the rows that both test. Rows with equal
    /// `clusters` count as one unit (the cluster-robust standard error).
    pub fn excess_over(&self, other: &Self, clusters: Option<&[u32]>) -> Difference {
        let mut units: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
        let differences = self.by_row.iter().zip(&other.by_row).map(|(own, other)| own - other);
        for (row, difference) in differences.enumerate().filter(|(_, value)| !value.is_nan()) {
            let unit = units.entry(clusters.map_or(row as u32, |codes| codes[row])).or_default();
            *unit = (unit.0 + difference, unit.1 + 1.0);
        }
        let (total, n_rows) = units.values().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let (mean, n_units) = (total / n_rows, units.len() as f64);
        let squares: f64 = units.values().map(|(sum, size)| (sum - mean * size).powi(2)).sum();
        let error = (squares * n_units / (n_units - 1.0)).sqrt() / n_rows;
        Difference { mean, standard_error: if units.len() < 2 { f64::INFINITY } else { error } }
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
