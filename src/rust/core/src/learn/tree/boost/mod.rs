//! Histogram gradient boosting (Friedman, 2001; Ke et al., 2017).
//!
//! Each round fits a tree to the gradient of the loss, and adds it to the score times a learning
//! rate. A leaf with gradient sum `G` and Hessian sum `H` gets the Newton step `-G / (H + penalty)`.
//! Trees grow leaf by leaf, always splitting the one that gains most.

mod columns;
mod grow;
mod histogram;
mod model;
mod objective;
mod segment;
mod settings;
mod trainer;
mod tree;

use rayon::prelude::*;

use self::columns::BinnedTable;
pub use self::model::BoostModel;
pub use self::settings::{Boost, Loss};
use self::trainer::Trainer;
use crate::data::features::Features;
use crate::learn::{Learner, Sink, TrainingSet, WithWarnings};
use crate::{Context, Result};

impl Learner for Boost {
    type Model = BoostModel;

    const USES_WEIGHTS: bool = true;
    const TAKES_MISSING: bool = true;

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<WithWarnings<BoostModel>> {
        let rounds = count_rounds(&[self], set, context)?.swap_remove(0)?;
        self.train(rounds, &BinnedTable::fit(set, context)?, set, context)
    }

    /// All candidates share the bins and the validation set.
    fn assess(
        candidates: &[&Self],
        set: &TrainingSet,
        held_out: &Features,
        sink: &Sink,
        context: &Context,
    ) -> Result<()> {
        let rounds = count_rounds(candidates, set, context)?;
        let table = BinnedTable::fit(set, context)?;
        rounds.into_par_iter().enumerate().for_each(|(at, rounds)| {
            let fit = rounds.and_then(|rounds| candidates[at].train(rounds, &table, set, context));
            sink(at, fit.and_then(|fit| fit.predict(held_out, context)));
        });
        Ok(())
    }
}

impl Boost {
    fn train(
        &self,
        rounds: usize,
        table: &BinnedTable,
        set: &TrainingSet,
        context: &Context,
    ) -> Result<WithWarnings<BoostModel>> {
        let mut trainer = Trainer::new(self.options(set), table, set, context)?;
        let mut trees = Vec::new();
        context.expect_work(rounds);
        for _ in 0..rounds {
            trees.extend(trainer.round(context)?);
            context.finish_work(1);
        }
        Ok(WithWarnings::quiet(trainer.into_model(trees)))
    }
}

/// Each candidate's `trees`, or else the number that early stopping finds on a validation set.
fn count_rounds(
    candidates: &[&Boost],
    set: &TrainingSet,
    context: &Context,
) -> Result<Vec<Result<usize>>> {
    let given = |candidate: &&Boost| candidate.check(set).map(|()| candidate.trees).transpose();
    let given: Vec<Option<Result<usize>>> = candidates.iter().map(given).collect();
    if given.iter().all(Option::is_some) {
        return Ok(given.into_iter().flatten().collect());
    }
    let found = set.with_validation(context, |inner, validation| {
        let table = BinnedTable::fit(inner, context)?;
        let validation_bins = table.assign(validation.features, context)?;
        let stop = |candidate: &Boost| {
            let trainer = Trainer::new(candidate.options(set), &table, inner, context)?;
            trainer.stop_early(&validation_bins, validation, context)
        };
        let pairs = given.par_iter().zip(candidates);
        Ok(pairs.map(|(given, each)| given.clone().unwrap_or_else(|| stop(each))).collect())
    });
    Ok(found.unwrap_or_else(|cause| {
        given.into_iter().map(|given| given.unwrap_or_else(|| Err(cause.clone()))).collect()
    }))
}
