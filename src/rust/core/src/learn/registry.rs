//! The list of native learners, and dispatch over it.

use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Fitted, Fold, Learner, Model, TrainingSet, WithWarnings};
use crate::data::features::Features;
use crate::data::target::Predictions;
use crate::{Context, Error, Result, fail};

fn check_task<L: Learner>(name: &str, set: &TrainingSet) -> Result<()> {
    if !L::TASKS.contains(&set.target().task()) {
        fail!(BadInput, "`learner_{}()` cannot fit this kind of target.", name.to_lowercase());
    }
    Ok(())
}

macro_rules! native_learners {
    ($($variant:ident($learner:ty),)+) => {
        /// In R: `list(<variant in snake case> = list(<fields>))`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum NativeLearner {
            $($variant($learner),)+
        }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum NativeModel {
            $($variant(<$learner as Learner>::Model),)+
        }

        impl NativeLearner {
            pub fn takes_missing(&self) -> bool {
                match self {
                    $(Self::$variant(_) => <$learner>::TAKES_MISSING,)+
                }
            }

            pub fn check_rows(&self, n_rows: usize) -> Result<()> {
                match self {
                    $(Self::$variant(learner) => learner.check_rows(n_rows),)+
                }
            }

            pub fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<NativeModel>> {
                match self {
                    $(Self::$variant(learner) => {
                        check_task::<$learner>(stringify!($variant), set)?;
                        Ok(learner.fit(set, context)?.map(NativeModel::$variant))
                    })+
                }
            }

            fn assess_family(candidates: &[&Self], fold: &Fold) -> Result<()> {
                $(let family: Vec<&$learner> = candidates
                    .iter()
                    .filter_map(|candidate| match candidate {
                        Self::$variant(learner) => Some(learner),
                        _ => None,
                    })
                    .collect();
                if !family.is_empty() {
                    check_task::<$learner>(stringify!($variant), fold.set)?;
                    return <$learner>::assess(&family, fold);
                })+
                Ok(())
            }
        }

        impl NativeModel {
            pub fn takes_missing(&self) -> bool {
                match self {
                    $(Self::$variant(_) => <$learner>::TAKES_MISSING,)+
                }
            }

            pub fn as_model(&self) -> &dyn Model {
                match self {
                    $(Self::$variant(model) => model,)+
                }
            }
        }
    };
}

// Stored models name their learner by its variant here.
native_learners! {
    Baseline(super::baseline::Baseline),
    Svm(super::kernel::svm::Svm),
    Gp(super::kernel::gp::Gp),
    Boost(super::tree::boost::Boost),
    Forest(super::tree::forest::Forest),
    Ols(super::linear::Ols),
    Ridge(super::linear::Ridge),
    Huber(super::linear::Huber),
    Logistic(super::linear::Logistic),
    ElasticNet(super::linear::ElasticNet),
}

impl NativeLearner {
    /// What `finish` makes of each candidate's position and predictions. All are of one family.
    pub fn assess<T: Send>(
        family: &[&Self],
        set: &TrainingSet,
        held_out: &Features,
        context: &Context,
        finish: impl Fn(usize, WithWarnings<Predictions>) -> Result<T> + Sync,
    ) -> Vec<Result<T>> {
        let slots = Mutex::new(Vec::from_iter(family.iter().map(|_| None)));
        let sink = &|position: usize, outcome: Result<WithWarnings<Predictions>>| {
            let finished = outcome.and_then(|outcome| finish(position, outcome));
            slots.lock().unwrap_or_else(PoisonError::into_inner)[position] = Some(finished);
        };
        let failure = Self::assess_family(family, &Fold { set, held_out, sink, context }).err();
        let failure = failure.unwrap_or(Error::Internal("A candidate was skipped.".into()));
        let slots = slots.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter();
        slots.map(|slot| slot.unwrap_or_else(|| Err(failure.clone()))).collect()
    }
}
