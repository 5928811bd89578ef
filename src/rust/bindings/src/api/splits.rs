//! Makes splits and expands them.

use leakguard_core::data::target::Target;
use leakguard_core::runtime::memory::afford;
use leakguard_core::runtime::seed::Seed;
use leakguard_core::split::{
    Balance, Fractions, Overlap, Span, Split, Splits, Splitter, Structure,
};
use leakguard_core::{Result, fail};
use serde::Deserialize;

use crate::entry::{Rows, optional, part};
use crate::from_r::from_r;
use crate::raw::{View, items};
use crate::to_r::to_r;
use crate::value::{Value, list, one_based};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Scheme {
    Folds { k: usize, repeats: usize, reach: Option<Span> },
    AtMostFolds { k: usize },
    RepeatedHoldout { train_fraction: f64, repeats: usize },
}

#[derive(Deserialize)]
struct Settings<T> {
    scheme: T,
    balance: Balance,
    seed: Seed,
}

fn describe(splits: Splits) -> Result<Value> {
    let ((n_train, n_test), purged) = (splits.sizes(), splits.purged());
    Ok(list!(
        rounds = to_r(&splits)?,
        n_train = to_r(&n_train)?,
        n_test = to_r(&n_test)?,
        n_cost = to_r(&splits.costs())?,
        n_crossed = to_r(&Vec::from_iter(purged.iter().map(|it| it.crossed)))?,
        n_unfinished = to_r(&Vec::from_iter(purged.iter().map(|it| it.unfinished)))?,
        n_buffered = to_r(&Vec::from_iter(purged.iter().map(|it| it.buffered)))?
    ))
}

/// From a list of `list(train_idx, test_idx)`.
fn listed(sides: View) -> Result<Vec<Split>> {
    let read = |sides| {
        let (Rows(train), Rows(test)) = (part(sides, "train_idx")?, part(sides, "test_idx")?);
        Ok(Split { train, test })
    };
    items(sides).map(read).collect()
}

entry_points!(
    mod splits;

    fn rs_splits(call: &Call, target: Target, structure: Structure, settings: Settings<Scheme>) {
        let Settings { scheme, balance, seed } = settings;
        call.compute(|context| {
            let splitter = Splitter::new(&target, &structure, balance);
            describe(match scheme {
                Scheme::Folds { k, repeats, reach } => {
                    splitter.folds(k, repeats, reach.as_ref(), seed, context)?
                }
                Scheme::AtMostFolds { k } => splitter.at_most_folds(k, seed.child("repeat", 0))?,
                Scheme::RepeatedHoldout { train_fraction, repeats } => {
                    splitter.repeated_holdout(train_fraction, repeats, seed, context)?
                }
            })
        })
    }

    fn rs_holdout(call: &Call, target: Target, structure: Structure, settings: View) {
        let Settings::<Fractions> { scheme, balance, seed } = from_r(settings)?;
        let rows = |name| optional(settings, name).map(|rows| rows.map(|Rows(rows)| rows));
        let (order, unseen) = (rows("order")?, rows("test_within")?);
        call.compute(|_| {
            let splitter = Splitter::new(&target, &structure, balance);
            let mut holdout = splitter.holdout(scheme, order.as_deref(), seed)?;
            let withdrawn =
                unseen.map_or(0, |rows| holdout.test_within(&rows, &target, &structure));
            Ok(list!(
                train_idx = one_based(&holdout.train),
                validation_idx = one_based(&holdout.validation),
                test_idx = one_based(&holdout.test),
                n_cost = to_r(&holdout.cost)?,
                n_crossed = to_r(&holdout.purged.crossed)?,
                n_unfinished = to_r(&holdout.purged.unfinished)?,
                n_buffered = to_r(&holdout.purged.buffered)?,
                n_withdrawn = to_r(&(withdrawn as u32))?
            ))
        })
    }

    fn rs_listed_splits(_: &Call, n_rows: usize, sides: View) {
        describe(Splits::listed(n_rows, &listed(sides)?)?)
    }

    fn rs_purge_splits(call: &Call, splits: Splits, structure: Structure) {
        call.compute(|context| describe(splits.purge(&structure, context)?))
    }

    fn rs_overlaps(_: &Call, sides: View, structure: Structure) {
        to_r(&Vec::from_iter(listed(sides)?.iter().map(|split| Overlap::of(split, &structure))))
    }

    fn rs_expand_splits(_: &Call, splits: Splits, positions: Rows) {
        let expand = |&position: &u32| {
            if position as usize >= splits.count() {
                fail!(BadInput, "The splits are damaged. Create them again.");
            }
            let Split { train, test } = splits.get(position as usize);
            Ok(list!(train_idx = one_based(&train), test_idx = one_based(&test)))
        };
        afford(4 * splits.n_rows() * (positions.0.len() + 2), "Listing these splits")?;
        positions.0.iter().map(expand).collect::<Result<_>>().map(Value::List)
    }
);
