//! The statistics of the probe, a metamorphic test of the user's feature code.

pub mod compare;
pub mod outside;
pub mod perturb;
pub mod plan;
