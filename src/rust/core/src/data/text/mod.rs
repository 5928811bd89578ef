//! What labels spell: the same word, a date or a number.

mod dates;
mod labels;
mod numbers;

pub use dates::{Date, DateOrder, is_date, is_season, parse_date, resembles_date};
pub use labels::fold_label;
pub use numbers::{is_digits, looks_numeric, parse_number, unit};
