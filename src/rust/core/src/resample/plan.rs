//! What to compare or fit, and on which rows.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::scorer::Scorer;
use crate::data::bins::sample_positions;
use crate::data::frame::gather;
use crate::learn::registry::NativeLearner;
use crate::metric::{Blocks, CustomMetric, Metric, Scoring};
use crate::postprocess;
use crate::preprocess::Step;
use crate::runtime::seed::Seed;
use crate::split::{Balance, Dataset, Splits, Training};
use crate::{Error, Result};

/// Each split's stack reads the scores of all the others.
const MOST_SHARED_SPLITS: usize = 50;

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

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Candidate {
    Single(Single),
    Stack(Stack),
}

impl Candidate {
    pub(super) fn has_step(&self, is_wanted: impl Fn(&Step) -> bool + Copy) -> bool {
        match self {
            Self::Single(single) => single.steps.iter().any(is_wanted),
            Self::Stack(stack) => stack.members.iter().flatten().any(|it| it.has_step(is_wanted)),
        }
    }

    pub(super) fn native(&self) -> Option<&NativeLearner> {
        match self {
            Self::Single(Single { learner: LearnerRef::Native(learner), .. }) => Some(learner),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Stack {
    /// For each member, the candidates that it is tuned over.
    pub members: Vec<Vec<Candidate>>,
    /// Whether a comparison's other splits stand in for the inner folds of each.
    pub shares_splits: bool,
    /// Those that a comparison found, for members that have one candidate each.
    pub weights: Option<Vec<f64>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// Score every candidate on the splits, and estimate the winner's score.
    Compare { nested: bool },
    /// Choose a candidate by inner folds, and fit it on all rows.
    Fit(Provenance),
}

#[derive(Clone, Debug, Deserialize)]
pub struct Race {
    /// For each of the plan's candidates, the number of the model that it belongs to.
    pub models: Vec<usize>,
    pub seconds: Option<f64>,
}

/// What was done with the rows of a fit before it.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The candidates of the comparison that it won, and whether that was calibrated.
    pub n_compared: usize,
    pub was_calibrated: bool,
    /// Whether a recipe made its columns.
    pub after_recipe: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Plan {
    pub goal: Goal,
    pub candidates: Vec<Candidate>,
    pub race: Option<Race>,
    /// The most training rows of a fit, as a time budget has set it.
    pub most_rows: Option<usize>,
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
    /// Past this many training rows, a random sample stands for them.
    most_rows: Option<usize>,
}

impl Scope {
    pub fn outer(split: usize) -> Self {
        Self { outer: Some(split), ..Self::default() }
    }

    pub fn limited(&self, most_rows: Option<usize>) -> Self {
        Self { most_rows: self.most_rows.or(most_rows), ..self.clone() }
    }

    pub fn fold(&self, fold: usize) -> Self {
        Self { inner: [&self.inner[..], &[fold]].concat(), ..*self }
    }

    /// The scope that this one is an inner fold of.
    pub fn parent(&self) -> Option<Self> {
        let (_, inner) = self.inner.split_last()?;
        Some(Self { outer: self.outer, inner: inner.to_vec(), most_rows: None })
    }

    pub fn is_outer(&self) -> bool {
        self.outer.is_some() && self.inner.is_empty()
    }

    pub fn has_held_out_rows(&self) -> bool {
        self.outer.is_some() || !self.inner.is_empty()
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
        // Trees tell copied rows from real ones, which the correction for rebalancing misses.
        let rebalances = plan.candidates.iter().any(|it| it.has_step(Step::rebalances));
        let needs_calibration =
            matches!(plan.goal, Goal::Fit(origin) if origin.was_calibrated || rebalances);
        plan.postprocess.settle(plan.metric, needs_calibration);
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

    /// The other splits that hold out only training rows of this one, if they can stand in for its
    /// inner folds: they are few, and hold a fair share of its rows.
    pub(super) fn splits_within(&self, scope: &Scope) -> Option<Vec<Scope>> {
        let (splits, split) = (self.splits.as_ref()?, scope.outer.filter(|_| scope.is_outer())?);
        if splits.count() > MOST_SHARED_SPLITS {
            return None;
        }
        let (train, mut is_training) = (splits.get(split).train, vec![false; splits.n_rows()]);
        train.iter().for_each(|&row| is_training[row as usize] = true);
        let tests = (0..splits.count()).map(|other| (other, splits.get(other).test));
        let within = tests.filter(|(_, test)| test.iter().all(|&row| is_training[row as usize]));
        let (scopes, sizes): (_, Vec<_>) =
            within.map(|(at, test)| (Scope::outer(at), test.len())).unzip();
        (sizes.iter().sum::<usize>() > train.len() / 4).then_some(scopes)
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
        let n_rows = training.rows().len();
        let training = match scope.most_rows.filter(|&most| most < n_rows) {
            Some(most) => training.subset(&sample_positions(n_rows, most, self.seed(scope))),
            None => training,
        };
        Ok((training, Scorer { blocks, truth: self.data.target.take(&rows), rows }))
    }
}
