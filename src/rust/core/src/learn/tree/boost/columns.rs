//! The features as columns of one byte a row.
//!
//! A number is cut at quantiles. A factor gives a column of its levels and, if it has more than a
//! few, a cross-fitted target encoding, on which one cut can part many levels (as in CatBoost;
//! Prokhorenkova et al., 2018). In every column, the bin after the last is for missing values.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::features::{FeatureKind, Features};
use crate::learn::TrainingSet;
use crate::learn::tree::binning::Bins;
use crate::preprocess::{EncodedColumn, Levels, encode};
use crate::split::Splits;
use crate::{Context, Result};

/// Leaves one value of a byte for the missing bin.
const MOST_BINS: usize = 255;
const FEWEST_BINS: usize = 63;

/// Finer bins would let a tree tell the folds of an encoding apart.
const ENCODING_BINS: usize = 16;
const FEWEST_ENCODED_LEVELS: usize = 5;

/// Quantiles are taken from evenly spaced rows, at most twice this many.
const QUANTILE_ROWS: usize = 50_000;

/// Rows that are read and binned at a time.
const BLOCK_ROWS: usize = 2048;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Coding {
    Number(Bins),
    /// The bin of each level, and last that of a missing or unseen one.
    Level(#[serde(with = "serde_bytes")] Vec<u8>),
}

/// How one column is made from its feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub feature: usize,
    coding: Coding,
}

impl Column {
    pub fn read(&self, features: &Features, rows: Range<usize>) -> Vec<u8> {
        let mut values = vec![0.0; rows.len()];
        features.read(self.feature, rows.start, &mut values);
        match &self.coding {
            Coding::Number(bins) => as_bytes(bins, &values),
            Coding::Level(table) => {
                let last = table.len() - 1;
                let slot = |level: f64| if level.is_nan() { last } else { level as usize };
                values.iter().map(|&level| table[slot(level).min(last)]).collect()
            }
        }
    }

    pub fn read_all(&self, features: &Features, context: &Context) -> Result<Vec<u8>> {
        let n_rows = features.n_rows();
        let mut bins = Vec::with_capacity(n_rows);
        for start in (0..n_rows).step_by(BLOCK_ROWS) {
            context.check()?;
            bins.extend(self.read(features, start..n_rows.min(start + BLOCK_ROWS)));
        }
        Ok(bins)
    }

    pub fn matches(&self, kinds: &[FeatureKind]) -> bool {
        kinds.get(self.feature).is_some_and(|&kind| match &self.coding {
            Coding::Number(bins) => bins.matches(kind) && bins.count() <= MOST_BINS,
            Coding::Level(table) => !table.is_empty(),
        })
    }
}

/// A column with the bins of the training rows.
pub struct BinnedColumn {
    pub column: Column,
    pub bins: Vec<u8>,
    /// Not counting the missing bin.
    pub n_bins: usize,
    /// Whether a split may also set one bin against the rest.
    pub is_nominal: bool,
    /// The one class whose trees use it, if it encodes a class among many.
    pub class: Option<usize>,
}

pub fn bin_features(set: &TrainingSet, context: &Context) -> Result<Vec<BinnedColumn>> {
    let features = set.features;
    let all = 0..features.n_features();
    let is_encoded = |feature: usize| features.kind(feature).n_levels() >= FEWEST_ENCODED_LEVELS;
    let n_encodings = all.clone().filter(|&at| is_encoded(at)).count() * set.target().width();
    context.afford(features.n_rows() * (all.len() + n_encodings + 32), "Binning")?;
    // With too few groups or times for folds, the levels alone must do.
    let folds = (n_encodings > 0).then(|| set.encoding_folds().ok()).flatten();
    let of_feature = |feature: usize| {
        let mut columns = vec![plain(features, feature, context)?];
        if let Some(folds) = folds.as_ref().filter(|_| is_encoded(feature)) {
            columns.extend(encoded(set, feature, folds, context)?);
        }
        Ok(columns)
    };
    let columns: Vec<_> = all.into_par_iter().map(of_feature).collect::<Result<_>>()?;
    Ok(columns.into_iter().flatten().collect())
}

fn as_bytes(bins: &Bins, values: &[f64]) -> Vec<u8> {
    bins.assign(values).iter().map(|&bin| bin as u8).collect()
}

/// Levels keep their order, which often means something. Too many of them share bins.
fn plain(features: &Features, feature: usize, context: &Context) -> Result<BinnedColumn> {
    let n_rows = features.n_rows();
    let n_levels = features.kind(feature).n_levels();
    let (n_bins, coding) = if n_levels > 0 {
        let n_bins = n_levels.min(MOST_BINS);
        let table = (0..=n_levels).map(|level| (level * n_bins / n_levels) as u8);
        (n_bins, Coding::Level(table.collect()))
    } else {
        let sample = features.column(feature).into_iter().step_by((n_rows / QUANTILE_ROWS).max(1));
        // In a short table the search over the bins costs more than filling them.
        let most = (2 * n_rows.isqrt()).clamp(FEWEST_BINS, MOST_BINS);
        let cuts = Bins::of_numbers(sample.collect(), most, context)?;
        (cuts.count(), Coding::Number(cuts))
    };
    let column = Column { feature, coding };
    let bins = column.read_all(features, context)?;
    let is_nominal = !features.is_ordered(feature) && (3..=MOST_BINS).contains(&n_levels);
    Ok(BinnedColumn { column, bins, n_bins, is_nominal, class: None })
}

fn encoded(
    set: &TrainingSet,
    feature: usize,
    folds: &Splits,
    context: &Context,
) -> Result<Vec<BinnedColumn>> {
    let n_levels = set.features.kind(feature).n_levels();
    let levels = Levels::of_feature(&set.features.column(feature), n_levels);
    let encodings = encode("", &levels, set.target(), set.weights(), folds, None);
    let is_per_class = encodings.len() > 1;
    let bin = |(class, each): (usize, EncodedColumn)| {
        let cuts = Bins::of_numbers(each.cross_fitted.clone(), ENCODING_BINS, context)?;
        let table = as_bytes(&cuts, &[each.encoding.means, vec![each.encoding.missing]].concat());
        Ok(BinnedColumn {
            column: Column { feature, coding: Coding::Level(table) },
            bins: as_bytes(&cuts, &each.cross_fitted),
            n_bins: cuts.count(),
            is_nominal: false,
            class: is_per_class.then_some(class),
        })
    };
    encodings.into_iter().enumerate().map(bin).collect()
}
