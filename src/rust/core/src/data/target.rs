//! The outcome to predict, and predictions of it.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::frame::{Column, MISSING, Values, all_finite, gather, tabulate};
use crate::numeric::vector::rows_where;
use crate::wording::count;
use crate::{Result, fail};

pub const MOST_CLASSES: usize = 1000;
const MOST_PROBABILITIES: usize = 500_000_000;

/// The kind of problem. Learners, metrics and the line-up each list the tasks that they serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Regression,
    Classification,
}

impl Task {
    /// Refuses a target that cannot be modelled. `classes` is empty for numbers.
    pub fn of(name: &str, classes: &[&str], n_rows: usize) -> Result<Self> {
        match classes {
            [] => Ok(Self::Regression),
            [only] => fail!(BadInput, "The target `{name}` has only one class, `{only}`."),
            _ if classes.len() > MOST_CLASSES => fail!(
                TooLarge,
                "The target `{name}` has {} classes, and the limit is {}. If it holds numbers, \
                 convert it.",
                count(classes.len()),
                count(MOST_CLASSES)
            ),
            _ => Predictions::check_size(n_rows, classes.len()).map(|()| Self::Classification),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Target<'a> {
    Numeric(Cow<'a, [f64]>),
    /// With two labels, code 1 is the positive class. A class may have no rows.
    Classes {
        codes: Cow<'a, [u32]>,
        labels: Arc<[String]>,
    },
}

impl<'a> From<Column<'a>> for Target<'a> {
    fn from(column: Column<'a>) -> Self {
        match column.values {
            Values::Numbers(values) => Self::Numeric(values),
            Values::Categories { codes, labels } => Self::Classes { codes, labels },
        }
    }
}

impl Target<'_> {
    pub fn task(&self) -> Task {
        match self {
            Self::Numeric(_) => Task::Regression,
            Self::Classes { .. } => Task::Classification,
        }
    }

    pub fn n_rows(&self) -> usize {
        match self {
            Self::Numeric(values) => values.len(),
            Self::Classes { codes, .. } => codes.len(),
        }
    }

    /// `None` for regression.
    pub fn n_classes(&self) -> Option<usize> {
        match self {
            Self::Numeric(_) => None,
            Self::Classes { labels, .. } => Some(labels.len()),
        }
    }

    /// The rows, as far as they tell of every class: so many of each class as the rarest has.
    pub fn informative_rows(&self) -> usize {
        let Self::Classes { codes, labels } = self else { return self.n_rows() };
        tabulate(codes, labels.len()).into_iter().min().unwrap_or(0) as usize * labels.len()
    }

    /// The number of columns in a prediction of this target.
    pub fn width(&self) -> usize {
        self.n_classes().unwrap_or(1)
    }

    #[inline]
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numeric(values) => values[row].is_nan(),
            Self::Classes { codes, .. } => codes[row] == MISSING,
        }
    }

    pub fn has_missing(&self) -> bool {
        match self {
            Self::Numeric(values) => !all_finite(values),
            Self::Classes { codes, .. } => codes.contains(&MISSING),
        }
    }

    /// The rows whose outcome is known, ascending.
    pub fn known_rows(&self) -> Vec<u32> {
        rows_where(self.n_rows(), |row| !self.is_missing(row))
    }

    /// The numbers, or the codes of the classes.
    pub fn to_numbers(&self) -> Vec<f64> {
        match self {
            Self::Numeric(values) => values.to_vec(),
            Self::Classes { codes, .. } => codes.iter().map(|&code| code.into()).collect(),
        }
    }

    pub fn borrowed(&self) -> Target<'_> {
        match self {
            Self::Numeric(values) => Target::Numeric(Cow::Borrowed(values)),
            Self::Classes { codes, labels } => {
                Target::Classes { codes: Cow::Borrowed(codes), labels: labels.clone() }
            }
        }
    }

    pub fn take(&self, rows: &[u32]) -> Target<'static> {
        match self {
            Self::Numeric(values) => Target::Numeric(gather(values, rows).into()),
            Self::Classes { codes, labels } => {
                Target::Classes { codes: gather(codes, rows).into(), labels: labels.clone() }
            }
        }
    }
}

/// One column of numbers, or one column of probabilities per class; stored column by column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    pub n_rows: usize,
    pub width: usize,
    pub values: Vec<f64>,
}

impl Predictions {
    pub fn zeros(n_rows: usize, width: usize) -> Self {
        Self { n_rows, width, values: vec![0.0; n_rows * width] }
    }

    pub fn check_size(n_rows: usize, width: usize) -> Result<()> {
        if width > 1 && n_rows.saturating_mul(width) > MOST_PROBABILITIES {
            fail!(
                TooLarge,
                "{} rows of {width} classes are past the limit of 500 million probabilities. Use \
                 fewer rows at once, or merge rare classes.",
                count(n_rows)
            );
        }
        Ok(())
    }

    pub fn numeric(values: Vec<f64>) -> Self {
        Self { n_rows: values.len(), width: 1, values }
    }

    #[inline]
    pub fn column(&self, index: usize) -> &[f64] {
        &self.values[index * self.n_rows..(index + 1) * self.n_rows]
    }

    #[inline]
    pub fn column_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.n_rows..(index + 1) * self.n_rows]
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        let values = (0..self.width).flat_map(|index| gather(self.column(index), rows)).collect();
        Self { n_rows: rows.len(), width: self.width, values }
    }

    /// The rows of one part after those of another. There is at least one part.
    pub fn stacked(parts: &[&Self]) -> Self {
        let (n_rows, width) = (parts.iter().map(|part| part.n_rows).sum(), parts[0].width);
        let column = |index| parts.iter().flat_map(move |part| part.column(index));
        Self { n_rows, width, values: (0..width).flat_map(column).copied().collect() }
    }

    pub fn add_weighted(&mut self, weight: f64, other: &Predictions) {
        self.values.iter_mut().zip(&other.values).for_each(|(sum, value)| *sum += weight * value);
    }

    pub fn check_usable(&self, n_rows: usize, width: usize) -> Result<()> {
        if (self.n_rows, self.width, self.values.len()) != (n_rows, width, n_rows * width) {
            fail!(FitFailed, "The model gave {} predictions for {n_rows} rows.", self.n_rows);
        }
        if !all_finite(&self.values) {
            fail!(
                FitFailed,
                "The model gave missing or infinite predictions. Look for extreme values in the data."
            );
        }
        Ok(())
    }

    /// The most probable class of a row; the first of equals.
    #[inline]
    pub fn likeliest(&self, row: usize) -> u32 {
        let at = |class: usize| self.values[class * self.n_rows + row];
        (1..self.width).fold(0, |best, class| if at(class) > at(best) { class } else { best })
            as u32
    }
}
