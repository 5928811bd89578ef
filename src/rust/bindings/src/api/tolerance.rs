//! Checks of numbers that R code has computed.

use leakguard_core::numeric::tolerance::{are_equal, are_probabilities, rounded_keys};

use crate::to_r::to_r;
use crate::value::Value;

entry_points!(
    mod tolerance;

    fn rs_are_equal(_: &Call, values: &[f64], reference: &[f64]) {
        to_r(&are_equal(values, reference))
    }

    fn rs_rounded_keys(_: &Call, values: &[f64], reference: &[f64]) {
        Ok(Value::Doubles(rounded_keys(values, reference)))
    }

    fn rs_are_probabilities(_: &Call, values: &[f64], n_rows: usize) {
        to_r(&are_probabilities(values, n_rows))
    }
);
