//! Row identity: when two rows are the same, within a table or across tables and processes.
//!
//! [`hash`] says when values are equal. [`RowIds`] keeps the hashes of rows that have to be known
//! later, and [`Linkage`] finds those rows in another table, whose columns may have changed.

mod agreement;
pub mod hash;
mod linkage;
mod repeats;
mod row_ids;

pub use agreement::{Step, is_monotone};
pub use linkage::{Link, Linkage, match_rows};
pub use repeats::first_equal;
pub use row_ids::{Field, RowIds, Table};
