//! The steps that a pipeline can name.

use serde::{Deserialize, Serialize};

use super::column::PreparedColumn;
use super::dates::Dates;
use super::encode::{afford_encoding, encoding_folds};
use super::impute::{AppliedTo, Strategy, impute};
use super::missing::mark_missing;
use super::pca::Pca;
use super::rebalance::Rebalance;
use super::recipe::Recipe;
use super::restoration::Transform;
use super::set::PreparedSet;
use super::{one_hot, select};
use crate::runtime::seed::Seed;
use crate::split::Training;
use crate::{Context, Result};

/// Inner folds of a target encoding.
const ENCODING_FOLDS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The raw columns whose prepared columns the step acts on; `None` for all that suit it.
    pub columns: Option<Vec<usize>>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Impute {
        strategy: Strategy,
        #[serde(default)]
        indicators: bool,
    },
    Scale {},
    OneHot {},
    /// `smoothing` is `None` for empirical Bayes.
    TargetEncode {
        smoothing: Option<f64>,
        min_levels: u32,
    },
    Select {
        keep: usize,
    },
    Dates(Dates),
    Pca(Pca),
    Rebalance(Rebalance),
    TransformTarget(Transform),
}

pub fn prepare<'a>(
    steps: &[Step],
    training: &'a Training<'a>,
    applied_to: AppliedTo,
    seed: Seed,
    context: &'a Context,
) -> Result<PreparedSet<'a>> {
    let raw = PreparedSet::raw(training, seed, context);
    steps.iter().try_fold(raw, |set, step| step.fit(set, applied_to))
}

impl Step {
    /// Whether predictions have to be restored after it.
    pub fn changes_target(&self) -> bool {
        matches!(self.action, Action::Rebalance(_) | Action::TransformTarget(_))
    }

    pub fn rebalances(&self) -> bool {
        matches!(self.action, Action::Rebalance(_))
    }

    /// Whether the target decided the columns or the rows that a learner got from `recipe`.
    pub fn reads_target(&self, recipe: &Recipe) -> bool {
        match self.action {
            Action::Select { .. } | Action::TargetEncode { .. } => true,
            Action::Dates(Dates { tested, .. }) => tested && recipe.has_calendar_parts(),
            _ => self.changes_target(),
        }
    }

    pub(super) fn fit<'a>(
        &self,
        set: PreparedSet<'a>,
        applied_to: AppliedTo,
    ) -> Result<PreparedSet<'a>> {
        let covers = |column: &PreparedColumn| {
            self.columns.as_ref().is_none_or(|columns| columns.contains(&column.recipe.source))
        };
        // Indicators count as numbers only where the step names their column.
        let covers_number = |column: &PreparedColumn| {
            let is_named = self.columns.is_some() && column.levels() == 0;
            covers(column) && (column.is_numeric() || is_named)
        };
        match self.action {
            Action::Impute { strategy, indicators } => {
                let view = set.training().predictors();
                let has_gaps = (0..view.n_columns()).any(|at| view.column(at).may_have_missing);
                if !has_gaps && applied_to == AppliedTo::SameFrame {
                    return Ok(set);
                }
                let set = if indicators { mark_missing(set, covers) } else { set };
                set.map(covers, |column, training| {
                    vec![impute(column, strategy, training, applied_to)]
                })
            }
            Action::Scale {} => {
                set.map(covers_number, |column, training| vec![column.scaled(training)])
            }
            Action::Dates(ref dates) => dates.fit(set, covers),
            Action::Pca(ref pca) => pca.fit(set, covers_number),
            Action::Rebalance(ref rebalance) => rebalance.fit(set),
            Action::TransformTarget(transform) => set.transform_target(transform),
            Action::OneHot {} => {
                one_hot::check_size(set.columns.iter().filter(|column| covers(column)))?;
                set.map(|column| column.levels() > 0 && covers(column), one_hot::one_hot)
            }
            Action::TargetEncode { smoothing, min_levels } => {
                let wanted = |column: &PreparedColumn| {
                    covers(column) && column.levels() >= min_levels.max(1)
                };
                match set.columns.iter().filter(|column| wanted(column)).count() {
                    0 => return Ok(set),
                    n_columns => afford_encoding(n_columns, set.training().target())?,
                }
                let folds = encoding_folds(set.training(), ENCODING_FOLDS, set.seed)?;
                set.map(wanted, |column, training| {
                    column.target_encoded(training, &folds, smoothing)
                })
            }
            Action::Select { keep: 0 } => set.map(covers, |_, _| Vec::new()),
            Action::Select { keep } => Ok(select::select(set, keep, covers)),
        }
    }
}
