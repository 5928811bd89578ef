//! Preprocessing steps, each fitted on training rows only.
//!
//! A step maps a [`PreparedSet`] to a [`PreparedSet`]. Most transform no data: they edit the
//! [`Recipe`] by which each prepared column is read from a raw one. A step may also mix columns or
//! change the rows.

mod column;
mod encode;
mod impute;
mod one_hot;
mod recipe;
mod scale;
mod select;
mod set;
pub mod standalone;
mod step;
#[cfg(test)]
mod tests;

pub(crate) use encode::{EncodedColumn, Levels, encode, encoding_folds};
pub use impute::AppliedTo;
pub use recipe::Recipe;
pub(crate) use scale::standardiser;
pub use set::PreparedSet;
pub use step::{Action, Step, prepare};
