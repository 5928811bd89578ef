//! Learners made of decision trees, and the binning that they share.

pub mod binning;
pub mod boost;
pub mod forest;
pub mod packed;
