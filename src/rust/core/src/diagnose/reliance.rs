//! Each column's share of the change in predictions that comes from drawing it anew.
//!
//! The rows are drawn from the training profile, since a batch's own columns may be the broken ones.

use serde::{Deserialize, Serialize};

use super::drift::Profile;
use crate::data::target::Predictions;
use crate::runtime::seed::Seed;

const ROWS: usize = 100;
/// Of more columns than this, only those with a sign are measured.
const MOST_COLUMNS: usize = 200;
const MOST_CELLS: usize = 10_000_000;

/// Some rows, and then the same rows with each of the `measured` columns drawn anew.
#[derive(Serialize)]
pub struct Draws {
    measured: Vec<usize>,
    columns: Vec<Vec<f64>>,
}

impl Draws {
    /// Only the first columns, one for each of `has_sign`, can be measured.
    pub fn new(profiles: &[Profile], has_sign: &[bool]) -> Self {
        let wanted =
            (0..has_sign.len()).filter(|&at| has_sign.len() <= MOST_COLUMNS || has_sign[at]);
        let measured =
            Vec::from_iter(wanted.take((MOST_CELLS / ROWS / has_sign.len().max(1)).max(1)));
        let column = |(at, profile): (usize, &Profile)| {
            let draws = profile.histogram.draw(2 * ROWS, Seed(0).child("column", at));
            let (kept, anew) = draws.split_at(ROWS);
            let copies =
                measured.iter().flat_map(|&redrawn| if redrawn == at { anew } else { kept });
            kept.iter().chain(copies).copied().collect()
        };
        Self { columns: profiles.iter().enumerate().map(column).collect(), measured }
    }
}

/// The predictions of some [`Draws`].
#[derive(Deserialize)]
pub struct Redrawn {
    measured: Vec<usize>,
    predictions: Predictions,
}

/// `NaN` for a column that was not measured.
pub fn shares(redrawn: Option<&Redrawn>, n_columns: usize) -> Vec<f64> {
    let mut shares = vec![f64::NAN; n_columns];
    let Some(Redrawn { measured, predictions }) = redrawn else { return shares };
    let change = |copy: usize| -> f64 {
        let of_class = |all: &[f64]| -> f64 {
            all[..ROWS].iter().zip(&all[copy * ROWS..]).map(|(a, b)| (a - b).abs()).sum()
        };
        predictions.values.chunks(predictions.n_rows).map(of_class).sum()
    };
    let changes = Vec::from_iter((1..=measured.len()).map(change));
    let total = changes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    measured.iter().zip(changes).for_each(|(&at, change)| shares[at] = change / total);
    shares
}
