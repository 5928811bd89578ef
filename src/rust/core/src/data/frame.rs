//! Columns of numbers or category codes, borrowed from the caller where possible.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::numeric::bits::exact_key;
use crate::numeric::vector::count_where;
use crate::{Result, fail};

/// The code of a missing category. A missing number is `NaN`.
pub const MISSING: u32 = u32::MAX;

/// What the column was before it became numbers or codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Number,
    /// A logical column, as 0 and 1.
    Flag,
    /// Days since 1970.
    Date,
    /// Seconds since 1970, UTC.
    DateTime,
    /// Seconds.
    Duration,
    Factor,
    /// A factor whose labels are in ascending order.
    Ordered,
    Text,
}

impl ColumnType {
    /// Whether a target of these numbers is two classes: flags, or both 0 and 1 and nothing else.
    pub fn has_two_classes(self, values: impl Iterator<Item = f64>) -> bool {
        let mut seen = [false; 2];
        let is_binary = values.filter(|value| !value.is_nan()).all(|value| {
            seen[usize::from(value == 1.0)] = true;
            value == 0.0 || value == 1.0
        });
        self == Self::Flag || self == Self::Number && is_binary && seen == [true; 2]
    }

    pub fn is_dated(self) -> bool {
        matches!(self, Self::Date | Self::DateTime)
    }
}

#[derive(Clone, Debug)]
pub enum Values<'a> {
    Numbers(Cow<'a, [f64]>),
    /// Each code indexes `labels` or is [`MISSING`]. A label may have no rows.
    Categories {
        codes: Cow<'a, [u32]>,
        labels: Arc<[String]>,
    },
}

#[derive(Clone, Debug)]
pub struct Column<'a> {
    pub name: String,
    pub column_type: ColumnType,
    pub values: Values<'a>,
    pub has_missing: bool,
}

impl<'a> Column<'a> {
    /// Refuses infinite values, so that no later step has to.
    pub fn numeric(
        name: &str,
        column_type: ColumnType,
        values: impl Into<Cow<'a, [f64]>>,
    ) -> Result<Self> {
        let values = values.into();
        let has_missing = !all_finite(&values);
        let infinite = has_missing.then(|| values.iter().position(|value| value.is_infinite()));
        if let Some(row) = infinite.flatten() {
            fail!(
                BadInput,
                "Column `{name}` is infinite in row {}. Replace such values with `NA` or a number.",
                row + 1
            );
        }
        Ok(Self { name: name.into(), column_type, values: Values::Numbers(values), has_missing })
    }

    /// Its values may be missing or infinite, until [`Frame::checked`] has looked.
    pub fn unchecked(name: &str, column_type: ColumnType, values: &'a [f64]) -> Self {
        let values = Values::Numbers(values.into());
        Self { name: name.into(), column_type, values, has_missing: true }
    }

    pub fn categorical(
        name: &str,
        column_type: ColumnType,
        codes: impl Into<Cow<'a, [u32]>>,
        labels: impl Into<Arc<[String]>>,
    ) -> Result<Self> {
        let (codes, labels) = (codes.into(), labels.into());
        // One more than `MISSING` wraps to zero. With no early exit, both passes vectorise.
        let raised = || codes.iter().map(|code| code.wrapping_add(1));
        if raised().fold(0, u32::max) as usize > labels.len() {
            fail!(
                BadInput,
                "Column `{name}` has codes without a level. Rebuild it with `factor()`."
            );
        }
        let has_missing = raised().fold(1, u32::min) == 0;
        let values = Values::Categories { codes, labels };
        Ok(Self { name: name.into(), column_type, values, has_missing })
    }

    pub fn n_rows(&self) -> usize {
        match &self.values {
            Values::Numbers(values) => values.len(),
            Values::Categories { codes, .. } => codes.len(),
        }
    }

    #[inline]
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(values) => values[row].is_nan(),
            Values::Categories { codes, .. } => codes[row] == MISSING,
        }
    }

    pub fn n_missing(&self) -> usize {
        match &self.values {
            _ if !self.has_missing => 0,
            Values::Numbers(values) => count_where(values, f64::is_nan),
            Values::Categories { codes, .. } => count_where(codes, |code| code == MISSING),
        }
    }

    /// Those of `rows` that have a value.
    pub fn present(&self, rows: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut rows = Vec::from_iter(rows);
        if self.has_missing {
            rows.retain(|&row| !self.is_missing(row as usize));
        }
        rows
    }

    /// A cell as a number: a category gives its code, and a missing value `NaN`.
    #[inline]
    pub fn number(&self, row: u32) -> f64 {
        match &self.values {
            Values::Numbers(values) => values[row as usize],
            Values::Categories { codes, .. } if codes[row as usize] == MISSING => f64::NAN,
            Values::Categories { codes, .. } => f64::from(codes[row as usize]),
        }
    }

    /// A cell as bits that are equal exactly when the values are.
    #[inline]
    pub fn key(&self, row: u32) -> u64 {
        exact_key(self.number(row))
    }

    /// `None` for categories.
    pub fn numbers(&self) -> Option<&[f64]> {
        if let Values::Numbers(values) = &self.values { Some(values) } else { None }
    }

    /// Empty for numbers.
    pub fn labels(&self) -> &[String] {
        if let Values::Categories { labels, .. } = &self.values { labels } else { &[] }
    }

    /// For each row, the number that stands for its label, or `NaN`.
    pub fn look_up(&self, of_label: &[f64]) -> Vec<f64> {
        let of_code = |code: f64| if code.is_nan() { code } else { of_label[code as usize] };
        (0..self.n_rows() as u32).map(|row| of_code(self.number(row))).collect()
    }

    /// The same column, without a copy of its values.
    pub fn borrowed(&self) -> Column<'_> {
        self.with_values(match &self.values {
            Values::Numbers(values) => Values::Numbers(Cow::Borrowed(values)),
            Values::Categories { codes, labels } => {
                Values::Categories { codes: Cow::Borrowed(codes), labels: labels.clone() }
            }
        })
    }

    /// A copy of the given rows, in their order.
    pub fn take(&self, rows: &[u32]) -> Column<'static> {
        self.with_values(match &self.values {
            Values::Numbers(values) => Values::Numbers(gather(values, rows).into()),
            Values::Categories { codes, labels } => {
                Values::Categories { codes: gather(codes, rows).into(), labels: labels.clone() }
            }
        })
    }

    fn with_values<'b>(&self, values: Values<'b>) -> Column<'b> {
        let Self { column_type, has_missing, .. } = *self;
        Column { name: self.name.clone(), column_type, values, has_missing }
    }
}

/// Columns of equal length. The row count is kept apart, since there may be no columns.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    pub n_rows: usize,
    pub columns: Vec<Column<'a>>,
}

impl<'a> Frame<'a> {
    pub fn new(n_rows: usize, columns: Vec<Column<'a>>) -> Result<Self> {
        if let Some(column) = columns.iter().find(|column| column.n_rows() != n_rows) {
            let (name, length) = (&column.name, column.n_rows());
            fail!(BadInput, "Column `{name}` has {length} values, but the data has {n_rows} rows.");
        }
        Ok(Self { n_rows, columns })
    }

    /// Checks the columns of numbers side by side, as [`Column::numeric`] does.
    pub fn checked(self) -> Result<Self> {
        let check = |column: Column<'a>| match column.values {
            Values::Numbers(values) => Column::numeric(&column.name, column.column_type, values),
            Values::Categories { .. } => Ok(column),
        };
        let checked: Vec<_> = self.columns.into_par_iter().map(check).collect();
        Self::new(self.n_rows, checked.into_iter().collect::<Result<_>>()?)
    }

    pub fn take(&self, rows: &[u32]) -> Frame<'static> {
        let columns = self.columns.iter().map(|column| column.take(rows)).collect();
        Frame { n_rows: rows.len(), columns }
    }
}

pub fn gather<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

pub fn all_finite(values: &[f64]) -> bool {
    count_where(values, f64::is_finite) == values.len()
}

/// How often each code below `size` occurs.
pub fn tabulate(codes: &[u32], size: usize) -> Vec<u32> {
    // A few vectorised passes are quicker than one in which every count waits for the last.
    if size <= 4 {
        let count = |code| count_where(codes, |other| other == code) as u32;
        return (0..size as u32).map(count).collect();
    }
    let mut counts = vec![0; size];
    codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
    counts
}
