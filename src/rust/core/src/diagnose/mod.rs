//! Where and how held-out predictions go wrong.

mod calibration;
mod curve;
pub mod drift;
mod importance;
mod misses;
pub mod reliance;
mod scored;
pub mod shift;

pub use calibration::{Calibration, calibration};
pub use curve::{Decisions, Roc, decisions, roc};
pub use importance::{
    Importance, Shuffled, Shuffling, permutation, sample_held_out, shuffled_scores, summarise,
};
pub use misses::{Misses, confusion, misses};
pub use scored::{BaselineComparison, Coverage, Scored, Summary, Terms};
