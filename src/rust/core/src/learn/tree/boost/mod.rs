//! Histogram gradient boosting (Friedman, 2001; Ke et al., 2017).
//!
//! Each round fits a tree to the gradient of the loss, and adds it to the score times a learning
//! rate. A leaf with gradient sum `G` and Hessian sum `H` gets the Newton step `-G / (H + penalty)`.
//! Trees grow leaf by leaf, always splitting the one that gains most.

mod columns;
mod contributions;
mod grow;
mod histogram;
mod model;
mod objective;
mod segment;
mod settings;
mod trainer;
mod tree;

use rayon::prelude::*;

use self::columns::{BinnedColumn, bin_features};
pub use self::model::BoostModel;
pub use self::settings::{Boost, Loss};
use self::trainer::Trainer;
use crate::data::bins::sample_positions;
use crate::learn::{Detail, Fitted, Fold, HeldOut, Learner, TrainingSet};
use crate::postprocess::MOST_ERRORS;
use crate::{Context, Result};

/// From here on, keeping a few rows out of the trees costs less than a refit for the intervals.
const FEWEST_ROWS_TO_HOLD_OUT: usize = 50_000;
const ROWS_PER_HELD_OUT: usize = 25;

impl Learner for Boost {
    type Model = BoostModel;
    const TAKES_MISSING: bool = true;

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<BoostModel>> {
        let rounds = count_rounds(&[self], set, context)?.swap_remove(0)?;
        self.train(rounds, &bin_features(set, context)?, set, context)
    }

    /// All candidates share the bins and the validation set.
    fn assess(candidates: &[&Self], fold: &Fold) -> Result<()> {
        let Fold { set, context, .. } = *fold;
        let rounds = count_rounds(candidates, set, context)?;
        let table = bin_features(set, context)?;
        rounds.into_par_iter().enumerate().for_each(|(at, rounds)| {
            let fit = rounds.and_then(|rounds| candidates[at].train(rounds, &table, set, context));
            fold.report(at, fit);
        });
        Ok(())
    }
}

impl Boost {
    fn train(
        &self,
        rounds: usize,
        table: &[BinnedColumn],
        set: &TrainingSet,
        context: &Context,
    ) -> Result<Fitted<BoostModel>> {
        let n_rows = set.features.n_rows();
        let holds_out = n_rows >= FEWEST_ROWS_TO_HOLD_OUT && set.rows_are_exchangeable();
        let count = if holds_out { MOST_ERRORS.min(n_rows / ROWS_PER_HELD_OUT) } else { 0 };
        let held_out = sample_positions(n_rows, count, set.seed.child("held out", 0));
        let options = self.options(set);
        let mut trainer = Trainer::new(options, table, set, &held_out, context)?;
        let mut trees = Vec::new();
        context.expect_work(rounds);
        for _ in 0..rounds {
            trees.extend(trainer.round(context)?);
            context.finish_work(1);
        }
        let scores = trainer.scores_at(&held_out);
        let model = trainer.into_model(trees);
        let held_out = (holds_out && set.uses_held_out)
            .then(|| HeldOut::at(set, &held_out, model.link.apply(scores)));
        let details = vec![
            Detail::number("trees", rounds as f64),
            Detail::number("learning_rate", options.learning_rate),
            Detail::number("max_leaves", options.max_leaves as f64),
        ];
        Ok(Fitted { details, held_out, ..Fitted::new(model) })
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
        let table = bin_features(inner, context)?;
        let bins = table.par_iter().map(|each| each.column.read_all(validation.features, context));
        let validation_bins: Vec<Vec<u8>> = bins.collect::<Result<_>>()?;
        let stop = |candidate: &Boost| {
            let trainer = Trainer::new(candidate.options(set), &table, inner, &[], context)?;
            trainer.stop_early(&validation_bins, validation, context)
        };
        let pairs = given.par_iter().zip(candidates);
        Ok(pairs.map(|(given, each)| given.clone().unwrap_or_else(|| stop(each))).collect())
    });
    Ok(found.unwrap_or_else(|cause| {
        given.into_iter().map(|given| given.unwrap_or_else(|| Err(cause.clone()))).collect()
    }))
}
