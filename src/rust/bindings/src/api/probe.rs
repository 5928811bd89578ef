//! The probe's changes and comparisons.

use leakguard_core::probe::compare::{shifts, sign_evidence};
use leakguard_core::probe::perturb::Perturbation;
use leakguard_core::split::Span;

use crate::entry::Rows;
use crate::to_r::to_r;
use crate::value::{Value, one_based};

entry_points!(
    mod probe;

    /// New numbers as doubles if they may and can go `beyond` the range; otherwise donor rows.
    fn rs_perturb(_: &Call, values: &[f64], rows: Rows, change: Perturbation, beyond: bool) {
        let numbers = beyond.then(|| change.beyond_range(values, rows.0.len())).flatten();
        Ok(numbers.map_or_else(|| one_based(&change.donors(values, &rows.0)), Value::Doubles))
    }

    fn rs_shifts(_: &Call, from: &[f64], to: &[f64], column: &[f64]) {
        Ok(Value::Doubles(shifts(from, to, column)))
    }

    fn rs_sign_evidence(_: &Call, first: &[f64], again: &[f64]) {
        to_r(&sign_evidence(first, again))
    }

    /// For each of the ascending `times`, the position of the first that is within `gap` of it.
    fn rs_gap_starts(_: &Call, times: &[f64], gap: Span) {
        let start = |&time: &f64| times.partition_point(|&old| old < gap.limit(time)) as u32;
        Ok(one_based(&times.iter().map(start).collect::<Vec<_>>()))
    }
);
