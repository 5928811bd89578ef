//! What several rules need to know about one column.

use crate::data::frame::{Column, Values, tally};
use crate::data::ranks::Ranks;
use crate::numeric::vector::extremes;

#[derive(Clone, Debug)]
pub struct Profile {
    /// Over all rows, as are `min`, `max`, `whole` and `level_counts`.
    pub n_missing: usize,
    /// `NaN` for categories and for a column with no values.
    pub min: f64,
    pub max: f64,
    /// Whether the column is numbers, none with a fraction.
    pub whole: bool,
    /// Rows per label; empty for numbers.
    pub level_counts: Vec<u32>,
    /// Over the sample.
    pub ranks: Ranks,
}

impl Profile {
    pub fn new(column: &Column, sample: &[u32]) -> Self {
        let ranks = Ranks::new(column, sample);
        match &column.values {
            Values::Numbers(values) => {
                let gaps = || values.iter().filter(|value| value.is_nan()).count();
                let n_missing = if column.has_missing { gaps() } else { 0 };
                let (min, max, _) = extremes(values);
                let (min, max) = if min <= max { (min, max) } else { (f64::NAN, f64::NAN) };
                let whole = values.iter().all(|&value| value.is_nan() || value.trunc() == value);
                Self { n_missing, min, max, whole, level_counts: vec![], ranks }
            }
            Values::Categories { codes, labels } => {
                let level_counts = tally(codes, labels.len());
                let n_missing = codes.len() - level_counts.iter().sum::<u32>() as usize;
                Self { n_missing, min: f64::NAN, max: f64::NAN, whole: false, level_counts, ranks }
            }
        }
    }
}
