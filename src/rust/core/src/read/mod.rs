//! The rules of `read_data()`: where the table lies in a file's cells, and what its columns hold.
//! Nothing is guessed: what a file leaves open comes back for R to ask.

pub mod cells;
pub mod columns;
mod conventions;
pub mod layout;
mod remarks;
mod totals;
