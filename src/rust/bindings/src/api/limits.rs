//! The core's limits, for the work that R does before it calls the core.

use leakguard_core::code::{MAX_SCRIPT_BYTES, MAX_SCRIPTS};
use leakguard_core::learn::linear::MAX_FEATURES;
use leakguard_core::numeric::weighted::MOST_WEIGHT_RATIO;
use leakguard_core::probe::compare::MOST_SEEDS;
use leakguard_core::runtime::memory::afford;

use crate::to_r::to_r;
use crate::value::{Value, list};

entry_points!(
    mod limits;

    fn rs_limits(_: &Call) {
        Ok(list!(
            scripts = to_r(&MAX_SCRIPTS)?,
            bytes = to_r(&MAX_SCRIPT_BYTES)?,
            linear_features = to_r(&MAX_FEATURES)?,
            weight_ratio = to_r(&MOST_WEIGHT_RATIO)?,
            seeds = to_r(&MOST_SEEDS)?
        ))
    }

    fn rs_afford(_: &Call, bytes: usize, what: &str) {
        afford(bytes, what).map(|()| Value::Null)
    }
);
