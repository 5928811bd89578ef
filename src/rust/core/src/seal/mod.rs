//! Tells whether a model has seen the rows of a sealed test, and whether they were opened before.

mod breach;
mod looks;
mod opening;
mod record;
mod table;

pub use breach::Breach;
pub use looks::{Look, kept_looks};
pub use opening::Opening;
pub use record::TrainingRecord;
pub use table::{DeclaredTable, SealedTable, Side};
