//! Tables, targets and the prepared columns that learners read.

pub mod bins;
pub mod calendar;
pub mod features;
pub mod frame;
pub mod identity;
pub mod ranks;
pub mod selection;
pub mod subgroups;
pub mod target;
pub mod text;
