//! Text that hides numbers or dates.

use super::FEW_LEVELS;
use crate::audit::leakage::pair::Pair;
use crate::data::frame::{Column, ColumnType};
use crate::data::text::{DateOrder, parse_date};

/// The numbers in labels such as "12.5" or "ID007", if all differ in nothing else.
pub fn as_numbers(pair: &Pair) -> Option<Column<'static>> {
    let (column, labels) = (pair.x.column, pair.x.column.labels());
    let first = labels.first().filter(|_| pair.x.n_levels() > FEW_LEVELS)?;
    let prefix = first[..first.find(|c: char| c.is_ascii_digit())?].trim_start_matches(['-', ' ']);
    let suffix = &first[first.rfind(|c: char| c.is_ascii_digit())? + 1..];
    let parse = |label: &String| {
        let digits = label.trim_start().strip_prefix(prefix)?.strip_suffix(suffix)?;
        digits.parse::<f64>().ok().filter(|number| number.is_finite())
    };
    let numbers: Vec<f64> = labels.iter().map(parse).collect::<Option<_>>()?;
    Column::numeric(&column.name, ColumnType::Number, column.look_up(&numbers)).ok()
}

/// Whether digits in the labels only number them, as in a factor or in "P017".
pub fn holds_codes(column: &Column) -> bool {
    let is_coded = |label: &String| label.starts_with(char::is_alphabetic);
    column.numbers().is_none()
        && (column.column_type != ColumnType::Text || column.labels().iter().all(is_coded))
}

/// Labels such as "2024-01-31" as days from a fixed date, if all but blank ones are dates.
pub fn as_days(column: &Column) -> Option<Vec<f64>> {
    let parse =
        |label: &String| parse_date(label, DateOrder::Ymd).or(label.is_empty().then_some(f64::NAN));
    let days: Vec<f64> = column.labels().iter().map(parse).collect::<Option<_>>()?;
    (days.len() > 2).then(|| column.look_up(&days))
}
