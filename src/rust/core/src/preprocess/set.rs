//! A training set between two steps, and the ways in which a step can change it.

use rayon::prelude::*;

use super::column::PreparedColumn;
use super::recipe::{ColumnRecipe, Projection, Recipe, Rule};
use super::restoration::{Restoration, Transform};
use crate::data::features::Features;
use crate::data::frame::gather;
use crate::runtime::seed::Seed;
use crate::split::Training;
use crate::{Context, Result};

pub struct PreparedSet<'a> {
    given: &'a Training<'a>,
    /// The training rows, once a step has changed them or their target.
    changed: Option<Training<'a>>,
    pub(super) columns: Vec<PreparedColumn>,
    projections: Vec<Projection>,
    pub(super) restoration: Restoration,
    pub(super) seed: Seed,
    pub(super) context: &'a Context,
}

impl<'a> PreparedSet<'a> {
    pub(super) fn raw(given: &'a Training<'a>, seed: Seed, context: &'a Context) -> Self {
        let sources = (0..given.predictors().n_columns()).into_par_iter();
        let columns = sources.filter_map(|source| PreparedColumn::raw(source, given)).collect();
        let restoration = Restoration::Unchanged;
        Self { given, changed: None, columns, projections: Vec::new(), restoration, seed, context }
    }

    pub fn training(&self) -> &Training<'a> {
        self.changed.as_ref().unwrap_or(self.given)
    }

    pub fn features(&self) -> Features<'_> {
        let training = self.training();
        let features = self.columns.iter().map(|column| column.feature(training));
        Features::new(training.rows().len(), features.collect())
    }

    /// What the steps so far do to new rows.
    pub fn recipe(&self) -> Recipe {
        let outputs = self.columns.iter().map(|column| column.recipe.clone());
        Recipe::new(outputs.collect(), self.projections.clone(), self.restoration.clone())
    }

    /// Replaces each `wanted` column by what `change` makes of it alone. No data is copied.
    pub(super) fn map(
        mut self,
        wanted: impl Fn(&PreparedColumn) -> bool + Sync,
        change: impl Fn(PreparedColumn, &Training) -> Vec<PreparedColumn> + Sync,
    ) -> Result<Self> {
        if !self.columns.iter().any(&wanted) {
            return Ok(self);
        }
        let changed = std::mem::take(&mut self.columns).into_par_iter().map(|column| {
            self.context.check()?;
            Ok(if wanted(&column) { change(column, self.training()) } else { vec![column] })
        });
        self.columns = changed.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        Ok(self)
    }

    /// Replaces the columns at `inputs`, which are ascending, complete and not yet mixed, by linear
    /// combinations of them. Each has a name, and a loading per input.
    pub fn project(mut self, inputs: &[usize], components: Vec<(String, Vec<f64>)>) -> Self {
        let mut mixed: Vec<_> = inputs.iter().rev().map(|&at| self.columns.remove(at)).collect();
        mixed.reverse();
        let features = mixed.iter().map(|column| column.feature(self.training())).collect();
        let features = Features::new(self.training().rows().len(), features);
        let component = |(name, loadings): (String, Vec<f64>)| {
            let training_values = Some(features.combination(&loadings));
            let rule = Rule::Component { projection: self.projections.len(), loadings };
            let recipe = ColumnRecipe::new(name, mixed[0].recipe.source, rule);
            PreparedColumn { recipe, training_values }
        };
        let components: Vec<_> = components.into_iter().map(component).collect();
        self.columns.splice(inputs[0]..inputs[0], components);
        self.projections.push(mixed.into_iter().map(|column| column.recipe).collect());
        self
    }

    pub(super) fn transform_target(mut self, transform: Transform) -> Result<Self> {
        self.restoration = Restoration::Inverse { transform, smearing: 0.0 };
        self.changed = Some(self.restoration.align(self.training().clone())?);
        Ok(self)
    }

    /// Keeps the training rows at `positions`, which may repeat. New rows are not affected.
    pub fn resample(mut self, positions: &[u32]) -> Self {
        self.changed = Some(self.training().resampled(positions));
        for values in self.columns.iter_mut().filter_map(|column| column.training_values.as_mut()) {
            *values = gather(values, positions);
        }
        self
    }
}
