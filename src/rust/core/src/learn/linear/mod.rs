//! Linear models: least squares, ridge, the elastic net, Huber and logistic regression.
//!
//! Every fit is a few passes over blocks of rows ([`design`]), so the design matrix never exists
//! whole. Unpenalised fits work in a [`basis`] of independent, well-conditioned columns; penalised
//! ones on standardised columns ([`penalised`]).

mod aliases;
mod basis;
mod design;
mod elastic;
mod huber;
pub mod inference;
mod jackknife;
mod lbfgs;
mod least_squares;
mod leave_one_out;
mod likelihood;
mod logistic;
mod model;
mod newton;
mod penalised;
mod rescaling;
#[cfg(test)]
mod tests;

pub use design::MAX_FEATURES;
pub use elastic::ElasticNet;
pub use huber::{Huber, HuberSettings, WeightSummary};
pub use least_squares::{Ols, Ridge};
pub use logistic::Logistic;
pub use model::Linear;
