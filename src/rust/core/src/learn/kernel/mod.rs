//! Kernel learners: support vector machines and Gaussian process regression.

mod candidates;
mod expansion;
pub mod gp;
mod points;
mod progress;
mod scaling;
pub mod svm;
mod system;
#[cfg(test)]
mod tests;
