//! What the candidates of both kernel learners share: settings, limits, and being fitted in groups.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::features::Features;
use crate::data::target::Predictions;
use crate::learn::{Fold, WithWarnings};
use crate::wording::count;
use crate::{Error, Result, Warning, fail};

/// The most numbers in a prepared table, or in a table of predictions.
pub const MAX_CELLS: usize = 50_000_000;

/// A parameter as the user gave it, or a default that follows the training data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Absolute(f64),
    Relative(f64),
}

impl Setting {
    /// The value, where `unit` is what a relative setting multiplies.
    pub fn resolve(self, unit: f64) -> f64 {
        match self {
            Self::Absolute(value) => value,
            Self::Relative(multiple) => multiple * unit,
        }
    }
}

pub fn check_rows(learner: &str, n_rows: usize, max_rows: usize) -> Result<()> {
    if n_rows > max_rows {
        fail!(
            TooLarge,
            "`{learner}()` takes at most {} training rows, not {}. Fit it on a sample of the \
             rows, or use `learner_forest()`.",
            count(max_rows),
            count(n_rows)
        );
    }
    Ok(())
}

pub fn check_size(learner: &str, features: &Features, max_rows: usize) -> Result<()> {
    let (n_rows, n_features) = (features.n_rows(), features.n_features());
    check_rows(learner, n_rows, max_rows)?;
    if n_rows == 0 {
        fail!(BadInput, "`{learner}()` needs at least one training row.");
    }
    if n_rows.saturating_mul(n_features) > MAX_CELLS {
        fail!(
            TooLarge,
            "`{learner}()` takes at most {} prepared values, not {} rows by {} columns. Drop \
             predictors, or use `prep_target_encode()` on factors with many levels.",
            count(MAX_CELLS),
            count(n_rows),
            count(n_features)
        );
    }
    Ok(())
}

/// Candidates of equal `key` share a kernel. `predict` gives such a group's predictions side by
/// side, and each member's warnings or failure.
pub fn assess_in_groups<C: Sync, K: PartialEq>(
    candidates: &[&C],
    key: impl Fn(&C) -> K,
    in_parallel: bool,
    &Fold { sink, .. }: &Fold,
    predict: impl Fn(&[&C]) -> Result<(Predictions, Vec<Result<Vec<Warning>>>)> + Sync,
) -> Result<()> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (position, candidate) in candidates.iter().enumerate() {
        match groups.iter_mut().find(|group| key(candidates[group[0]]) == key(candidate)) {
            Some(group) => group.push(position),
            None => groups.push(vec![position]),
        }
    }
    let assess = |group: &Vec<usize>| {
        match predict(&Vec::from_iter(group.iter().map(|&position| candidates[position]))) {
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) => group.iter().for_each(|&position| sink(position, Err(error.clone()))),
            Ok((joint, fits)) => {
                let (n_rows, width) = (joint.n_rows, joint.width / group.len());
                for (member, fit) in fits.into_iter().enumerate() {
                    let values = joint.values[member * width * n_rows..][..width * n_rows].to_vec();
                    let value = Predictions { n_rows, width, values };
                    sink(group[member], fit.map(|warnings| WithWarnings { value, warnings }));
                }
            }
        }
        Ok(())
    };
    match in_parallel {
        true => groups.par_iter().with_max_len(1).try_for_each(assess),
        false => groups.iter().try_for_each(assess),
    }
}
