//! Preprocessing steps, each fitted on training rows only.
//!
//! A step maps a [`PreparedSet`] to a [`PreparedSet`]. Most transform no data: they edit the
//! [`Recipe`] by which each prepared column is read from a raw one. A step may also mix columns or
//! change the rows or the target, which a [`Restoration`] undoes in the predictions.

mod column;
mod cycle;
mod dates;
mod encode;
mod evidence;
mod impute;
mod missing;
mod one_hot;
mod pca;
mod rebalance;
mod recipe;
mod restoration;
mod scale;
mod select;
mod set;
pub mod standalone;
mod step;
#[cfg(test)]
mod tests;
mod unmix;

pub use dates::Dates;
pub(crate) use encode::{EncodedColumn, Levels, encode, encoding_folds};
pub use impute::{AppliedTo, Strategy};
pub use recipe::Recipe;
pub use restoration::{Errors, Restoration, Transform};
pub(crate) use scale::{standardiser, weighted_standardiser};
pub use set::PreparedSet;
pub use step::{Action, Step, prepare};
