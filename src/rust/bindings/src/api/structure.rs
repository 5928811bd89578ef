//! Turns declared columns into groups and fingerprints.

use leakguard_core::data::target::Target;
use leakguard_core::numeric::bits::exact_key;
use leakguard_core::split::{Structure, copies, fingerprint, groups};

use crate::entry::{Argument, UncheckedFrame};
use crate::raw::{self, Atomic, View, field};
use crate::to_r::to_r;
use crate::value::{Value, list, one_based};

entry_points!(
    mod structure;

    fn rs_may_have_copies(call: &Call, numbers: UncheckedFrame, is_labelled: Vec<bool>) {
        call.run(|_| Ok(copies::may_exist(&numbers.0, &is_labelled)))
    }

    fn rs_synthetic_rows(call: &Call, numbers: UncheckedFrame, target: Target) {
        let rows = call.compute(|context| copies::synthetic::find(&numbers.0, &target, context))?;
        Ok(one_based(&rows))
    }

    /// `NULL` unless joining copies changes the groups; otherwise their count, and the new groups.
    fn rs_join_copies(call: &Call, frame: UncheckedFrame, target: Target, structure: Structure) {
        call.compute(|context| {
            let found = copies::find(&frame.0, &target, context)?;
            let groups = found.as_ref().and_then(|found| copies::join(&structure, found, context));
            let Some((found, groups)) = found.zip(groups) else { return Ok(Value::Null) };
            let count = to_r(&(found.repeats().count() as i32))?;
            Ok(list!(groups = one_based(&groups), n_copies = count))
        })
    }

    fn rs_first_look_alikes(_: &Call, labels: View) {
        Ok(one_based(&groups::first_look_alikes(&raw::texts(labels)?)))
    }

    fn rs_block_size(_: &Call, x: &[f64], y: &[f64]) {
        to_r(&groups::rounded_block_size(x, y)?)
    }

    fn rs_spatial_groups(_: &Call, x: &[f64], y: &[f64], size: f64, structure: Structure) {
        let blocks = groups::spatial_blocks(x, y, size);
        Ok(one_based(&match structure.groups {
            Some(declared) => groups::Grouping::join(&declared, &blocks).of_row,
            None => blocks,
        }))
    }

    /// Numbers are digested in place, and an integer64 column by its exact bits.
    fn rs_fingerprint(_: &Call, column: View) {
        let values = field(column, "values");
        to_r(&match raw::atomic(values).filter(|_| field(column, "labels").is_null()) {
            Some(Atomic::Doubles(bits)) if values.is_integer64() => {
                fingerprint::digest(bits, f64::to_bits)
            }
            Some(Atomic::Doubles(values)) => fingerprint::digest(values, exact_key),
            Some(Atomic::Integers(values) | Atomic::Logicals(values)) => {
                fingerprint::digest(values, |value| exact_key(raw::widen(value)))
            }
            _ => fingerprint::of_column(&Argument::read(column)?),
        })
    }
);
