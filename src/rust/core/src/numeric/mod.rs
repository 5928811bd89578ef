//! Arithmetic: sums, medians, sorting, matrices and vector instructions.

pub mod bits;
pub(crate) mod buckets;
pub(crate) mod cholesky;
pub(crate) mod float;
pub(crate) mod logistic;
pub(crate) mod matrix;
pub mod median;
pub(crate) mod order;
pub(crate) mod simd;
pub(crate) mod softmax;
pub mod tolerance;
pub(crate) mod vector;
pub mod wald;
pub mod weighted;
