//! The statistics and rules of leakguard. Nothing here knows of R.

pub mod audit;
pub mod code;
pub mod data;
pub mod diagnose;
pub mod guided;
pub mod learn;
pub mod metric;
pub mod numeric;
pub mod postprocess;
pub mod preprocess;
pub mod probe;
pub mod read;
pub mod resample;
pub mod runtime;
pub mod seal;
pub mod split;
pub mod store;
mod wording;

pub use runtime::context::Context;
pub use runtime::error::{Error, Result, Warning};
