//! Which columns rows are compared on. Most data has no equal rows, and two columns show it.

use rustc_hash::FxHashSet;

use crate::data::frame::{Column, ColumnType, Frame, Values};
use crate::data::identity::first_equal;
use crate::data::identity::hash::{combine, number_key, row_hashes};
use crate::data::target::Target;
use crate::numeric::vector::mean;
use crate::split::strata::scattered;

/// The rows that a column's variety is estimated on.
const SAMPLE_ROWS: usize = 512;

/// Equal for equal cells of one column, and fit to be a hash-table key.
#[inline]
pub fn cell(column: &Column, row: usize) -> u64 {
    match &column.values {
        Values::Numbers(values) => combine(0, number_key(values[row])),
        Values::Categories { codes, .. } => codes[row].into(),
    }
}

pub(super) fn sampled_distinct_share(column: &Column) -> f64 {
    let rows = scattered(column.n_rows(), SAMPLE_ROWS);
    let count = rows.len().max(1) as f64;
    rows.map(|row| cell(column, row)).collect::<FxHashSet<_>>().len() as f64 / count
}

/// Numbers with fractions are measurements. Text, whole numbers and timestamps can be labels.
pub(super) fn can_label(column: &Column) -> bool {
    match &column.values {
        Values::Numbers(values) if column.column_type != ColumnType::DateTime => {
            scattered(values.len(), SAMPLE_ROWS)
                .all(|row| !values[row].is_finite() || values[row].fract() == 0.0)
        }
        _ => true,
    }
}

/// The share of distinct values, if the column could be an identifier: a label that is nearly
/// always new, or that is new more often than not and is named like one.
pub(super) fn identifier_share(column: &Column) -> Option<f64> {
    let name = column.name.to_lowercase();
    let named = name.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "id")
        || column.name.ends_with("Id")
        || column.name.ends_with("ID");
    let least = if named { 0.5 } else { 0.9 };
    let too_few_labels = matches!(&column.values, Values::Categories { labels, .. }
        if ((labels.len() + 1) as f64) < least * column.n_rows() as f64);
    if too_few_labels || !can_label(column) || sampled_distinct_share(column) < least {
        return None;
    }
    let n_rows = column.n_rows();
    let distinct = match &column.values {
        Values::Numbers(values) if values.is_sorted_by(|a, b| a < b) => n_rows,
        _ => first_equal_rows(&[column]).map_or(n_rows, |first| {
            first.into_iter().zip(0..).filter(|(first, row)| first == row).count()
        }),
    };
    Some(distinct as f64 / n_rows as f64).filter(|&share| share >= least)
}

/// `false` if the measurements alone show that no two rows are equal. More columns cannot change
/// that answer, so a caller may ask before it prepares the others.
pub fn may_repeat(frame: &Frame) -> bool {
    let is_fine = |column: &&Column| !can_label(column) && sampled_distinct_share(column) > 0.9;
    let measurements: Vec<&Column> = frame.columns.iter().filter(is_fine).take(2).collect();
    frame.n_rows > 1 && (measurements.is_empty() || first_equal_rows(&measurements).is_some())
}

/// For each row the first that equals it, or `None` if all rows differ.
pub(super) fn first_equal_rows(columns: &[&Column]) -> Option<Vec<u32>> {
    first_equal(&row_hashes(columns[0].n_rows(), columns))
}

/// Whether the rows that repeat an `original` have its target, as a copy does and a second
/// observation of the same thing does not. `leeway` is a share of the disagreement of any two rows.
pub(super) fn shares_target(original: &[u32], target: &Target, leeway: f64) -> bool {
    let apart = |(a, b): (usize, usize)| match target {
        _ if target.is_missing(a) || target.is_missing(b) => None,
        Target::Numeric(values) => Some((values[a] - values[b]).powi(2)),
        Target::Classes { codes, .. } => Some(f64::from(codes[a] != codes[b])),
    };
    let rows = || 0..original.len();
    let copies = rows().map(|row| (row, original[row] as usize)).filter(|(a, b)| a != b);
    let any = rows().map(|row| (row, combine(0, row as u64) as usize % original.len()));
    mean(copies.filter_map(apart)) <= leeway * mean(any.filter_map(apart))
}
