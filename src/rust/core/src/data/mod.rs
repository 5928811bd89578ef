//! Tables, targets and the prepared columns that learners read.

pub mod bins;
pub mod features;
pub mod frame;
pub mod identity;
pub mod selection;
pub mod target;
pub mod text;
