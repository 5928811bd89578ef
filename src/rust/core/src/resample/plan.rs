//! What to compare or fit, and on which rows.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::scorer::Scorer;
use crate::data::frame::gather;
use crate::learn::registry::NativeLearner;
use crate::metric::{Blocks, CustomMetric, Metric, Scoring};
use crate::postprocess;
use crate::preprocess::Step;
use crate::runtime::seed::Seed;
use crate::split::{Balance, Dataset, Splits, Training};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LearnerRef {
    Native(NativeLearner),
    /// A learner that the caller fits, by the caller's number for it.
    External(u32),
}

/// Preprocessing and a learner, with one value for every parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Single {
    pub steps: Vec<Step>,
    pub learner: LearnerRef,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Candidate {
    Single(Single),
    /// For each member, the candidates that it is tuned over.
    Stack(Vec<Vec<Candidate>>),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// Score every candidate on the splits, and estimate the winner's score.
    Compare { nested: bool },
    /// Choose a candidate by inner folds, and fit it on all rows.
    Fit {},
}

#[derive(Clone, Debug, Deserialize)]
pub struct Plan {
    pub goal: Goal,
    pub candidates: Vec<Candidate>,
    pub metric: Metric,
    pub inner_folds: usize,
    pub seed: Seed,
    #[serde(default)]
    pub postprocess: postprocess::Settings,
}

/// A set of training rows, named by the splits that lead to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    /// One of the user's splits, or `None` for all rows.
    outer: Option<usize>,
    /// Each picks an inner fold of the training rows before it.
    inner: Vec<usize>,
}

impl Scope {
    pub fn outer(split: usize) -> Self {
        Self { outer: Some(split), inner: Vec::new() }
    }

    pub fn fold(&self, fold: usize) -> Self {
        Self { outer: self.outer, inner: [&self.inner[..], &[fold]].concat() }
    }

    /// The scope that this one is an inner fold of.
    pub fn parent(&self) -> Option<Self> {
        let (_, inner) = self.inner.split_last()?;
        Some(Self { outer: self.outer, inner: inner.to_vec() })
    }

    pub fn is_outer(&self) -> bool {
        self.outer.is_some() && self.inner.is_empty()
    }

    pub fn has_held_out_rows(&self) -> bool {
        *self != Self::default()
    }
}

pub struct Study<'a> {
    pub plan: Plan,
    pub data: Dataset<'a>,
    splits: Option<Splits>,
    scoring: Scoring,
    blocks: OnceLock<Blocks>,
}

impl<'a> Study<'a> {
    pub fn new(
        mut plan: Plan,
        data: Dataset<'a>,
        splits: Option<Splits>,
        custom: Option<CustomMetric>,
    ) -> Self {
        plan.postprocess.respect(plan.metric);
        let scoring = Scoring::new(data.weights.clone(), plan.postprocess.rule, custom);
        Self { plan, data, splits, scoring, blocks: OnceLock::new() }
    }

    pub(super) fn splits(&self) -> Result<&Splits> {
        self.splits.as_ref().ok_or_else(|| Error::Internal("A comparison has no splits.".into()))
    }

    pub(super) fn blocks(&self) -> &Blocks {
        let seed = self.plan.seed.child("blocks", 0);
        self.blocks.get_or_init(|| {
            Blocks::new(&self.data.target, &self.data.structure, &self.scoring, seed)
        })
    }

    pub(super) fn seed(&self, scope: &Scope) -> Seed {
        let root = scope.outer.map_or(self.plan.seed, |split| self.plan.seed.child("split", split));
        scope.inner.iter().fold(root, |seed, &fold| seed.child("fold", fold))
    }

    /// Every candidate and stack member that is tuned within a scope meets these same folds.
    pub(super) fn inner_folds(&self, scope: &Scope, training: &Training) -> Result<Splits> {
        let seed = self.seed(scope).child("tuning folds", 0);
        training.inner_folds(self.plan.inner_folds, Balance::Target, seed)
    }

    /// The scope's training rows, and the scorer of the rows that its last split holds out.
    pub(super) fn sides(&self, scope: &Scope) -> Result<(Training<'_>, Scorer<'_>)> {
        let (training, rows, blocks) = if let Some(parent) = scope.parent() {
            let (whole, _) = self.sides(&parent)?;
            let fold = self.inner_folds(&parent, &whole)?.get(scope.inner[parent.inner.len()]);
            let blocks = Cow::Owned(Blocks::single(whole.target(), &self.scoring));
            (whole.subset(&fold.train), gather(whole.rows(), &fold.test), blocks)
        } else if let Some(split) = scope.outer {
            let (training, held_out) = self.data.divide(self.splits()?.get(split));
            (training, held_out, Cow::Borrowed(self.blocks()))
        } else {
            let no_blocks = Blocks::single(&self.data.target.take(&[]), &self.scoring);
            (self.data.training(), Vec::new(), Cow::Owned(no_blocks))
        };
        Ok((training, Scorer { blocks, truth: self.data.target.take(&rows), rows }))
    }
}
