//! Target encoding by itself, for use with other modelling tools.

use rayon::prelude::*;
use serde::Deserialize;

use super::encode::{EncodedColumn, Levels, afford_encoding, encode, encoding_folds};
use crate::data::frame::{Column, Frame, Values, gather};
use crate::runtime::seed::Seed;
use crate::split::{Dataset, Splits, Training};
use crate::{Context, Result};

#[derive(Deserialize)]
pub struct Settings {
    smoothing: Option<f64>,
    folds: Folds,
    seed: Seed,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Folds {
    Count(usize),
    /// One for each row of the data.
    Labels(Vec<u32>),
}

pub struct Replacement {
    /// The position of the raw column that it replaces.
    pub source: usize,
    pub name: String,
    pub data: Vec<f64>,
    pub new_data: Vec<f64>,
}

/// Encodes every column of the training frame, and the same columns of `new_data`.
pub fn encode_frames(
    data: &Dataset,
    new_data: Option<&Frame>,
    settings: &Settings,
    context: &Context,
) -> Result<Vec<Replacement>> {
    let training = &data.training();
    afford_encoding(data.predictors.columns.len(), training.target())?;
    let folds = match &settings.folds {
        Folds::Count(k) => encoding_folds(training, *k, settings.seed)?,
        Folds::Labels(labels) => {
            Splits::from_labels(&gather(labels, training.rows()), training.structure())?
        }
    };
    let replace = |(source, column): (usize, &Column)| {
        context.check()?;
        let levels = Levels::of(training.predictors().column(source), None);
        let encoded = encode(
            &column.name,
            &levels,
            training.target(),
            training.weights(),
            &folds,
            settings.smoothing,
        );
        let replacements = encoded.into_iter().map(|encoded| Replacement {
            source,
            name: encoded.name.clone(),
            new_data: new_data.map_or_else(Vec::new, |new| look_up(&encoded, &new.columns[source])),
            data: with_unknown_rows(encoded, column, training),
        });
        Ok(replacements.collect::<Vec<_>>())
    };
    let columns = data.predictors.columns.par_iter().enumerate();
    Ok(columns.map(replace).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn look_up(encoded: &EncodedColumn, column: &Column) -> Vec<f64> {
    match &column.values {
        Values::Categories { codes, .. } => codes.iter().map(|&c| encoded.encoding.of(c)).collect(),
        Values::Numbers(values) => vec![f64::NAN; values.len()],
    }
}

/// A row with no target is treated as new data; under time that would show it the future.
fn with_unknown_rows(encoded: EncodedColumn, column: &Column, training: &Training) -> Vec<f64> {
    if training.rows().len() == column.n_rows() {
        return encoded.cross_fitted;
    }
    let mut values = match training.structure().times {
        Some(_) => vec![f64::NAN; column.n_rows()],
        None => look_up(&encoded, column),
    };
    let known = training.rows().iter().zip(encoded.cross_fitted);
    known.for_each(|(&row, value)| values[row as usize] = value);
    values
}
