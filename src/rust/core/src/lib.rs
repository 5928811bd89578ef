//! The statistics and rules of leakguard. Nothing here knows of R.

pub mod audit;
pub mod bits;
mod buckets;
pub mod context;
pub mod csv;
pub mod diagnose;
pub mod error;
pub mod features;
pub mod frame;
pub mod learn;
mod median;
pub mod memory;
pub mod metric;
pub mod payload;
pub mod preprocess;
pub mod seal;
pub mod seed;
mod simd;
pub mod split;
pub mod study;
pub mod target;
mod vector;
mod wording;

pub use context::Context;
pub use error::{Error, Result, Warning};
