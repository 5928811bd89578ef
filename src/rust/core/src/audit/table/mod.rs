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

use super::{Finding, Severity, Summary, Thresholds, Topic};
use crate::numeric::median::median_by;
use crate::{Context, Result};
pub(super) use columns::ColumnSummary;
pub use sides::audit_split;

/// What the rules share.
pub(super) struct Table<'a> {
    pub summary: &'a Summary<'a>,
    pub thresholds: &'a Thresholds,
    /// The predictors and the unused columns, in the order of their names.
    pub columns: Vec<ColumnSummary<'a>>,
}

impl<'a> Table<'a> {
    pub fn new(
        summary: &'a Summary<'a>,
        thresholds: &'a Thresholds,
        context: &Context,
    ) -> Result<Self> {
        Ok(Self { summary, thresholds, columns: columns::describe(summary, thresholds, context)? })
    }

    /// The predictors that a model can learn from.
    fn usable(&self) -> impl Iterator<Item = &ColumnSummary<'a>> {
        self.columns.iter().filter(|it| it.is_usable())
    }

    /// What `rule` finds in each of them.
    fn judge_each(
        &self,
        context: &Context,
        rule: impl Fn(&ColumnSummary) -> Option<Finding> + Sync,
    ) -> Result<Vec<Finding>> {
        let usable = self.columns.par_iter().filter(|it| it.is_usable());
        usable.filter_map(|it| context.check().map(|()| rule(it)).transpose()).collect()
    }
}

pub(super) fn findings(table: &Table, context: &Context) -> Result<Vec<Finding>> {
    let (of_rows, of_columns) = rayon::join(
        || -> Result<Vec<Finding>> {
            let mut found = Vec::from_iter(duplicates::finding(table, context)?);
            found.extend(near::finding(table, context)?);
            let entities = entity::findings(table, context)?;
            let explained = !entities.is_empty();
            found.extend(entities);
            found.extend(undeclared_time::finding(table, explained));
            Ok(found)
        },
        || -> Result<Vec<Finding>> {
            let mut found = timeline::findings(table);
            found.extend(hindsight::findings(table, context)?);
            found.extend(target::findings(table.summary, table.thresholds));
            found.extend(columns::findings(table));
            found.extend(redundant::finding(table, context)?);
            Ok(found)
        },
    );
    Ok([of_rows?, of_columns?].concat())
}

/// Drops leakage findings about a predictor that an `earlier` finding blocks.
pub(super) fn not_yet_blocked(mut found: Vec<Finding>, earlier: &[Finding]) -> Vec<Finding> {
    let blocks = earlier.iter().filter(|it| it.severity == Severity::Block);
    let blocked: Vec<&String> = blocks.flat_map(|it| &it.predictors).collect();
    found.retain(|it| {
        it.topic != Topic::Leakage || !it.predictors.iter().all(|name| blocked.contains(&name))
    });
    found
}

fn median(values: &[f64]) -> f64 {
    median_by(values, |value| value)
}

/// The chance of `count` or more events where `expected` are due (Poisson).
fn chance_of_at_least(count: usize, expected: f64) -> f64 {
    match (count, expected) {
        (0, _) => 1.0,
        (_, ..=0.0) => 0.0,
        _ => statrs::function::gamma::gamma_lr(count as f64, expected),
    }
}
