//! Findings about the split, the target and the data.

mod columns;
mod duplicates;
mod entity;
mod hindsight;
mod near;
mod neighbours;
mod redundant;
mod sides;
mod space;
mod target;
mod timeline;
mod undeclared_time;

use rayon::prelude::*;

use super::{Finding, Input, Profile, Thresholds, sample};
use crate::data::frame::Column;
use crate::data::identity::hash::row_hashes;
use crate::{Context, Result};
pub use sides::{Boundary, audit_split};

/// The input, with the summaries that rules share.
pub(super) struct Table<'a> {
    pub input: &'a Input<'a>,
    pub thresholds: &'a Thresholds,
    pub context: &'a Context,
    /// The rows whose target is known, ascending.
    pub known_rows: Vec<u32>,
    /// Drawn evenly from `known_rows`.
    pub sample: Vec<u32>,
    /// One per row, equal for rows that agree in the target and every predictor.
    pub row_hashes: Vec<u64>,
    pub target: Profile<'a>,
    /// The predictors and the unused columns, in the order of their names.
    pub columns: Vec<Profile<'a>>,
}

impl<'a> Table<'a> {
    pub fn new(input: &'a Input, thresholds: &'a Thresholds, context: &'a Context) -> Result<Self> {
        let Input { predictors, target, .. } = input;
        let known_rows = target.present(0..predictors.n_rows as u32);
        let mut by_name: Vec<&Column> = predictors.columns.iter().chain([target]).collect();
        by_name.sort_by_key(|column| &column.name);
        let row_hashes = row_hashes(predictors.n_rows, &by_name);
        let sample = sample::draw(&row_hashes, &known_rows, thresholds.sample_rows);
        let target = Profile::new(target, &sample);
        let columns = Vec::new();
        let table =
            Self { input, thresholds, context, known_rows, sample, row_hashes, target, columns };
        Ok(Self { columns: columns::describe(&table)?, ..table })
    }

    /// The profile of a predictor or an unused column.
    pub fn profile(&self, name: &str) -> &Profile<'a> {
        &self.columns[self.columns.partition_point(|it| *it.column.name < *name)]
    }

    /// The predictors that a model can learn from.
    fn usable(&self) -> impl Iterator<Item = &Profile<'a>> {
        self.columns.iter().filter(|it| it.is_usable())
    }

    /// What `rule` finds in each of them.
    fn judge_each<T: Send>(&self, rule: impl Fn(&Profile) -> Option<T> + Sync) -> Result<Vec<T>> {
        let usable = self.columns.par_iter().filter(|it| it.is_usable());
        usable.filter_map(|it| self.context.check().map(|()| rule(it)).transpose()).collect()
    }
}

pub(super) fn findings(table: &Table) -> Result<Vec<Finding>> {
    let (of_rows, of_columns) = rayon::join(
        || -> Result<Vec<Finding>> {
            let mut found = Vec::from_iter(duplicates::finding(table)?);
            found.extend(near::finding(table)?);
            let entities = entity::findings(table)?;
            let explained = !entities.is_empty();
            found.extend(entities);
            found.extend(undeclared_time::finding(table, explained));
            Ok(found)
        },
        || -> Result<Vec<Finding>> {
            let mut found = timeline::findings(table);
            found.extend(hindsight::findings(table)?);
            found.extend(target::findings(table));
            found.extend(columns::findings(table));
            found.extend(redundant::finding(table)?);
            Ok(found)
        },
    );
    Ok([of_rows?, of_columns?].concat())
}

/// The chance of `count` or more events where `expected` are due (Poisson).
fn chance_of_at_least(count: usize, expected: f64) -> f64 {
    match (count, expected) {
        (0, _) => 1.0,
        (_, ..=0.0) => 0.0,
        _ => statrs::function::gamma::gamma_lr(count as f64, expected),
    }
}
