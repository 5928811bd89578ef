//! The bytes of files: the checksummed wrapping of a saved pipeline, and tables as CSV.

use leakguard_core::store::csv::csv;
use leakguard_core::store::payload::PIPELINE_FILE;

use crate::entry::{Stored, UncheckedFrame};
use crate::value::Value;

entry_points!(
    mod files;

    fn rs_pack_bytes(_: &Call, bytes: Stored) {
        Ok(Value::Bytes(PIPELINE_FILE.wrap(bytes.0.into()).0))
    }

    fn rs_unpack_bytes(_: &Call, bytes: Stored) {
        Ok(Value::Bytes(PIPELINE_FILE.open(bytes.0)?.1.into()))
    }

    /// A list of consecutive pieces.
    fn rs_csv(call: &Call, table: UncheckedFrame) {
        let pieces = call.compute(|context| csv(&table.0, context))?;
        Ok(Value::List(pieces.into_iter().map(Value::Bytes).collect()))
    }
);
