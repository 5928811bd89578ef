//! The probe's changes and comparisons.

use leakguard_core::Result;
use leakguard_core::probe::compare::{shifts, sign_evidence};
use leakguard_core::probe::outside::{are_typed, copies_target};
use leakguard_core::probe::perturb::Perturbation;
use leakguard_core::probe::plan::{Design, plan, single_rows};
use leakguard_core::runtime::seed::Seed;
use leakguard_core::split::Structure;

use crate::entry::Rows;
use crate::raw::{View, doubles, items};
use crate::to_r::to_r;
use crate::value::{Value, one_based};

entry_points!(
    mod probe;

    /// New numbers as doubles if they may and can go `beyond` the range; otherwise donor rows.
    fn rs_perturb(_: &Call, values: &[f64], rows: Rows, change: Perturbation, beyond: bool) {
        let numbers = beyond.then(|| change.beyond_range(values, &rows.0)).flatten();
        Ok(numbers.map_or_else(|| one_based(&change.donors(values, &rows.0)), Value::Doubles))
    }

    fn rs_shifts(_: &Call, from: &[f64], to: &[f64], column: &[f64]) {
        Ok(Value::Doubles(shifts(from, to, column)))
    }

    fn rs_sign_evidence(_: &Call, first: &[f64], again: &[f64], is_reordered: bool) {
        to_r(&sign_evidence(first, again, is_reordered))
    }

    fn rs_plan_trials(_: &Call, design: Design, structure: Structure) {
        to_r(&plan(&design, structure))
    }

    fn rs_single_rows(_: &Call, responds: Vec<Vec<u32>>, seed: Seed) {
        to_r(&single_rows(responds, seed))
    }

    fn rs_are_typed(_: &Call, numbers: &[f64], columns: View) {
        to_r(&are_typed(numbers, &items(columns).map(doubles).collect::<Result<Vec<_>>>()?))
    }

    fn rs_copies_target(_: &Call, column: &[f64], target: &[f64]) {
        to_r(&copies_target(column, target))
    }
);
