//! Prepared columns, written out for a learner that the caller fits.

use serde::Serialize;

use crate::data::features::Features;
use crate::data::frame::MISSING;
use crate::data::selection::{FrameView, ValuesView};
use crate::preprocess::Recipe;
use crate::runtime::memory::afford;
use crate::store::payload::damaged;
use crate::{Result, fail};

const MOST_PREPARED_VALUES: usize = 500_000_000;

/// The code of a level that training did not have.
const UNSEEN: f64 = -1.0;

#[derive(Serialize)]
pub struct ExternalColumn {
    name: String,
    /// `NaN` where no step imputed. For categories, positions in `labels`, or [`UNSEEN`].
    values: Vec<f64>,
    labels: Option<Vec<String>>,
}

impl ExternalColumn {
    pub(super) fn all(recipe: &Recipe, features: &Features, view: FrameView) -> Result<Vec<Self>> {
        let (n_rows, n_columns) = (features.n_rows(), features.n_features());
        if n_rows.saturating_mul(n_columns) > MOST_PREPARED_VALUES {
            fail!(
                TooLarge,
                "An R learner takes at most 500 million prepared values, not {n_rows} rows by \
                 {n_columns} columns. Use `prep_target_encode()` on factors with many levels."
            );
        }
        // Each value is held by Rust, then by its conversion, and then by R.
        afford(3 * 8 * n_rows * n_columns, "The table for an R learner")?;
        let column = |(index, name)| {
            let mut values = features.column(index);
            let Some((source, levels)) = recipe.raw_levels(index) else {
                return Ok(Self { name, values, labels: None });
            };
            let ValuesView::Categories { codes, labels } = view.column(source).values else {
                return Err(damaged());
            };
            for (value, code) in values.iter_mut().zip(codes.iter()) {
                if value.is_nan() && code != MISSING {
                    *value = UNSEEN;
                }
            }
            let label = |&code: &u32| labels.get(code as usize).cloned().ok_or_else(damaged);
            let labels = Some(levels.iter().map(label).collect::<Result<_>>()?);
            Ok(Self { name, values, labels })
        };
        recipe.names().into_iter().enumerate().map(column).collect()
    }
}
