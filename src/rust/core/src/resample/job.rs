//! Units of work, and the store of what they gave.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::model::Part;
use super::plan::{LearnerRef, Scope, Single};
use super::scorer::Assessment;
use crate::learn::Fitted;
use crate::preprocess::Step;
use crate::{Error, Result};

/// One set of training rows, one preprocessing setting, and the learners that share them. With
/// held-out rows they are scored; without, they are fitted and kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(super) scope: Scope,
    pub(super) steps: Vec<Step>,
    pub(super) learners: Vec<LearnerRef>,
    pub(super) keep_predictions: bool,
}

impl Job {
    /// A job's learners are all native or all external.
    pub fn is_external(&self) -> bool {
        matches!(self.learners.first(), Some(LearnerRef::External(_)))
    }
}

/// Equal work has an equal key, so a model that is also a member of a stack is fitted once.
pub(super) fn key(work: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_allocvec(work).expect("plans serialise"))
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Product {
    Assessed(Assessment),
    Fitted(Box<Fitted<Part>>),
}

/// An error here is one candidate's failure, which the planner works around.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Results(FxHashMap<u128, Result<Product>>);

impl Results {
    pub fn absorb(&mut self, later: Results) {
        self.0.extend(later.0);
    }

    pub(super) fn get(&self, scope: &Scope, single: &Single) -> Option<&Result<Product>> {
        self.0.get(&key(&(scope, &single.steps, &single.learner)))
    }

    /// An error of the job as a whole, such as a failed step, is the failure of each learner. An
    /// interrupt is no fault of theirs, so it ends the run and is not recorded.
    pub(super) fn of(job: &Job, products: Result<Vec<Result<Product>>>) -> Result<Self> {
        let products = products
            .unwrap_or_else(|error| job.learners.iter().map(|_| Err(error.clone())).collect());
        let keyed = |(learner, product)| match product {
            Err(fatal @ (Error::Interrupted | Error::Internal(_))) => Err(fatal),
            product => Ok((key(&(&job.scope, &job.steps, learner)), product)),
        };
        job.learners.iter().zip(products).map(keyed).collect::<Result<_>>().map(Self)
    }
}
