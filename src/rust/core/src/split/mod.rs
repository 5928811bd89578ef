//! Splits that obey the declaration, and the only way to a training view.

mod splits;
mod structure;
mod view;

pub use splits::{Balance, Split, Splits};
pub use structure::Structure;
pub use view::{Dataset, HeldOut, Training};
