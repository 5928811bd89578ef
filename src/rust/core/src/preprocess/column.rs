//! A prepared column while the steps are being fitted.

use std::borrow::Cow;

use super::cycle::{CalendarPart, Coding};
use super::encode::{EncodedColumn, Levels, encode};
use super::recipe::{ColumnRecipe, Rule};
use super::scale::weighted_standardiser;
use crate::data::features::{Feature, FeatureKind, Features, Source};
use crate::data::frame::tabulate;
use crate::data::selection::{Selection, ValuesView};
use crate::split::{Splits, Training};

pub(super) struct PreparedColumn {
    pub recipe: ColumnRecipe,
    /// What the training rows get where it is not what the recipe gives new rows, as with a
    /// cross-fitted encoding. The recipe still imputes and scales it.
    pub training_values: Option<Vec<f64>>,
}

impl From<ColumnRecipe> for PreparedColumn {
    fn from(recipe: ColumnRecipe) -> Self {
        Self { recipe, training_values: None }
    }
}

impl PreparedColumn {
    /// The raw column itself; `None` if training has no value of it to learn from.
    pub fn raw(source: usize, training: &Training) -> Option<Self> {
        let column = training.predictors().column(source);
        let rule = match column.values {
            ValuesView::Numbers(values) => {
                values.iter().find(|x| !x.is_nan()).map(|_| Rule::Number)
            }
            ValuesView::Categories { codes, labels } => {
                let mut levels = 0;
                let renumber = |&count: &u32| {
                    levels += u32::from(count > 0);
                    if count > 0 { f64::from(levels - 1) } else { f64::NAN }
                };
                let table =
                    tabulate(&codes.gathered(), labels.len()).iter().map(renumber).collect();
                (levels > 0).then_some(Rule::Category { table, levels, missing: None })
            }
        };
        Some(ColumnRecipe::new(column.name.into(), source, rule?).into())
    }

    /// With its own values for the training rows, whose mean fills any gap.
    pub fn computed(recipe: ColumnRecipe, values: Vec<f64>, training: &Training) -> Self {
        let (fill, _) = weighted_standardiser(&values, training.weights());
        Self { recipe: ColumnRecipe { fill, ..recipe }, training_values: Some(values) }
    }

    /// False for categories and for 0/1 columns that a step made.
    pub fn is_numeric(&self) -> bool {
        let is_indicator = matches!(
            self.recipe.rule,
            Rule::Missing | Rule::Calendar(CalendarPart { coding: Coding::Is(_), .. })
        );
        self.recipe.kind() == FeatureKind::Numeric && !is_indicator
    }

    /// Zero unless the column is still categorical.
    pub fn levels(&self) -> u32 {
        if let Rule::Category { levels, .. } = self.recipe.rule { levels } else { 0 }
    }

    pub fn feature<'a>(&'a self, training: &'a Training) -> Feature<'a> {
        let view = training.predictors();
        let source = match &self.training_values {
            Some(values) => Source::Numbers(Selection::all(values)),
            None => self.recipe.read(view, &[]),
        };
        self.recipe.feature(view, source)
    }

    /// The training rows' values before any scaling.
    pub fn unscaled<'a>(&'a self, training: &'a Training) -> Cow<'a, [f64]> {
        let feature = Feature { center: 0.0, factor: 1.0, ..self.feature(training) };
        let raw = training.predictors().column(self.recipe.source);
        let is_complete = self.training_values.is_none() && !raw.may_have_missing;
        match feature.source {
            Source::Numbers(values) if feature.fill.is_nan() || is_complete => values.gathered(),
            _ => Features::new(training.rows().len(), vec![feature]).column(0).into(),
        }
    }

    pub fn scaled(mut self, training: &Training) -> Self {
        (self.recipe.center, self.recipe.factor) =
            weighted_standardiser(&self.unscaled(training), training.weights());
        self
    }

    pub fn target_encoded(
        self,
        training: &Training,
        folds: &Splits,
        smoothing: Option<f64>,
    ) -> Vec<PreparedColumn> {
        let ColumnRecipe { ref name, source, rule: Rule::Category { missing, .. }, .. } =
            self.recipe
        else {
            return vec![self];
        };
        let levels = Levels::of(training.predictors().column(source), missing);
        let prepared = |column: EncodedColumn| {
            // The earliest rows of a time series have no past to be encoded from. The mean of the
            // other rows' encodings tells a learner nothing about any one of them.
            let recipe = ColumnRecipe::new(column.name, source, Rule::Encoded(column.encoding));
            Self::computed(recipe, column.cross_fitted, training)
        };
        let encoded =
            encode(name, &levels, training.target(), training.weights(), folds, smoothing);
        encoded.into_iter().map(prepared).collect()
    }
}
