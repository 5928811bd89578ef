//! Makes splits and expands them.

use leakguard_core::data::target::Target;
use leakguard_core::runtime::memory::afford;
use leakguard_core::runtime::seed::Seed;
use leakguard_core::split::{
    Dropped, Fractions, Overlap, Span, Split, Splits, Splitter, Structure,
};
use leakguard_core::{Result, fail};
use serde::Deserialize;

use crate::entry::{Rows, optional, part};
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

fn describe(splits: Splits) -> Result<Value> {
    let (n_train, n_test) = splits.sizes();
    let dropped = splits.dropped();
    let counts = |of: fn(&Dropped) -> u32| to_r(&Vec::from_iter(dropped.iter().map(of)));
    Ok(list!(
        rounds = to_r(&splits)?,
        n_train = to_r(&n_train)?,
        n_test = to_r(&n_test)?,
        n_cost = counts(|it| it.cost)?,
        n_crossed = counts(|it| it.crossed)?,
        n_unfinished = counts(|it| it.unfinished)?,
        n_buffered = counts(|it| it.buffered)?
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

    fn rs_splits(call: &Call, target: Target, structure: Structure, how: View, scheme: Scheme) {
        let (balance, seed): (_, Seed) = (part(how, "balance")?, part(how, "seed")?);
        call.compute(|context| {
            let splitter = |seed| Splitter::new(&target, &structure, balance, seed, context);
            describe(match scheme {
                Scheme::Folds { k, repeats, reach } => {
                    splitter(seed).folds(k, repeats, reach.as_ref())?
                }
                Scheme::AtMostFolds { k } => splitter(seed.child("repeat", 0)).at_most_folds(k)?,
                Scheme::RepeatedHoldout { train_fraction, repeats } => {
                    splitter(seed).repeated_holdout(train_fraction, repeats)?
                }
            })
        })
    }

    fn rs_holdout(call: &Call, target: Target, structure: Structure, how: View, shares: Fractions) {
        let balance = part(how, "balance")?;
        let seed = part(how, "seed")?;
        let rows = |name| optional(how, name).map(|rows| rows.map(|Rows(rows)| rows));
        let (order, unseen) = (rows("order")?, rows("test_within")?);
        call.compute(|context| {
            let splitter = Splitter::new(&target, &structure, balance, seed, context);
            let mut holdout = splitter.holdout(shares, order.as_deref())?;
            let withdrawn =
                unseen.map_or(0, |rows| holdout.test_within(&rows, &target, &structure));
            Ok(list!(
                train_idx = one_based(&holdout.train),
                validation_idx = one_based(&holdout.validation),
                test_idx = one_based(&holdout.test),
                n_cost = to_r(&holdout.dropped.cost)?,
                n_crossed = to_r(&holdout.dropped.crossed)?,
                n_unfinished = to_r(&holdout.dropped.unfinished)?,
                n_buffered = to_r(&holdout.dropped.buffered)?,
                n_withdrawn = to_r(&(withdrawn as u32))?
            ))
        })
    }

    /// Purged as `structure` asks, which may be `NULL`.
    fn rs_listed_splits(call: &Call, n_rows: usize, sides: View, structure: Structure) {
        let splits = Splits::listed(n_rows, &listed(sides)?)?;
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
