//! What a learner sees: prepared columns, computed on demand from the raw ones.
//!
//! No prepared copy of the data exists. A learner reads blocks of rows or whole columns as it needs
//! them, so memory does not grow with the number of folds in flight.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::frame::MISSING;
use crate::data::selection::Selection;
use crate::numeric::vector::add_multiple;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FeatureKind {
    Numeric,
    /// One of the adjacent 0/1 columns made from raw column `source`. Every training level has a
    /// column, and an unseen level is all zeros.
    Indicator {
        source: usize,
    },
    /// Whole numbers below `levels`, with `NaN` for a level that training did not have.
    Categorical {
        levels: u32,
    },
}

impl FeatureKind {
    /// Zero unless it is categorical.
    pub fn n_levels(self) -> usize {
        if let Self::Categorical { levels } = self { levels as usize } else { 0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Source<'a> {
    Numbers(Selection<'a, f64>),
    /// `table[code]`; a code past the table is an unseen level.
    Lookup {
        codes: Selection<'a, u32>,
        table: &'a [f64],
        unseen: f64,
        missing: f64,
    },
    Indicator {
        codes: Selection<'a, u32>,
        level: u32,
        missing: f64,
    },
    /// One where the number is missing.
    Gaps(Selection<'a, f64>),
    Computed(Vec<f64>),
}

/// `(source - center) * factor`, with `fill` standing in for a missing source value.
#[derive(Clone, Debug)]
pub(crate) struct Feature<'a> {
    pub name: &'a str,
    pub kind: FeatureKind,
    /// Whether the levels of a categorical feature are in ascending order.
    pub is_ordered: bool,
    pub source: Source<'a>,
    pub fill: f64,
    pub center: f64,
    pub factor: f64,
}

/// `NaN` is an unseen level, or a missing value that no step imputed.
#[derive(Clone, Debug)]
pub struct Features<'a> {
    n_rows: usize,
    features: Vec<Feature<'a>>,
}

impl<'a> Features<'a> {
    pub(crate) fn new(n_rows: usize, features: Vec<Feature<'a>>) -> Self {
        Self { n_rows, features }
    }

    /// Wraps columns that are already prepared, each of `n_rows` values.
    pub fn from_columns(
        n_rows: usize,
        columns: impl IntoIterator<Item = (&'a str, FeatureKind, &'a [f64])>,
    ) -> Self {
        let features = columns.into_iter().map(|(name, kind, values)| {
            let source = Source::Numbers(Selection::all(values));
            let (fill, center, factor) = (f64::NAN, 0.0, 1.0);
            Feature { name, kind, is_ordered: false, source, fill, center, factor }
        });
        Self::new(n_rows, features.collect())
    }

    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    pub fn n_features(&self) -> usize {
        self.features.len()
    }

    pub fn name(&self, feature: usize) -> &str {
        self.features[feature].name
    }

    pub fn kind(&self, feature: usize) -> FeatureKind {
        self.features[feature].kind
    }

    pub fn is_ordered(&self, feature: usize) -> bool {
        self.features[feature].is_ordered
    }

    /// Fills `out` with the feature's values for rows `start..start + out.len()`.
    pub fn read(&self, feature: usize, start: usize, out: &mut [f64]) {
        self.read_mapped(feature, start, out, |value| value);
    }

    /// [`Self::read`], with `then` applied to each value in the same sweep.
    pub fn read_mapped(
        &self,
        feature: usize,
        start: usize,
        out: &mut [f64],
        then: impl Fn(f64) -> f64 + Copy,
    ) {
        let Feature { ref source, fill, center, factor, .. } = self.features[feature];
        let finish =
            move |value: f64| then((if value.is_nan() { fill } else { value } - center) * factor);
        match source {
            Source::Numbers(values) => values.read(start, out, finish),
            Source::Gaps(values) => values.read(start, out, |x| finish(x.is_nan().into())),
            Source::Computed(values) => Selection::all(values).read(start, out, finish),
            Source::Lookup { codes, table, unseen, missing } => codes.read(start, out, |code| {
                let absent = if code == MISSING { missing } else { unseen };
                finish(*table.get(code as usize).unwrap_or(absent))
            }),
            &Source::Indicator { codes, level, missing } => codes.read(start, out, move |code| {
                finish(if code == MISSING { missing } else { f64::from(code == level) })
            }),
        }
    }

    /// The sum of the features, each times its loading.
    pub fn combination(&self, loadings: &[f64]) -> Vec<f64> {
        const BLOCK: usize = 2040;
        let mut sums = vec![0.0; self.n_rows];
        sums.par_chunks_mut(BLOCK).enumerate().for_each(|(block, sums)| {
            let values = &mut [0.0; BLOCK][..sums.len()];
            for (feature, &loading) in loadings.iter().enumerate() {
                self.read(feature, block * BLOCK, values);
                add_multiple(sums, loading, values);
            }
        });
        sums
    }

    pub fn column(&self, feature: usize) -> Vec<f64> {
        let mut values = vec![0.0; self.n_rows];
        self.read(feature, 0, &mut values);
        values
    }
}
