//! A class whose rows were multiplied before the table arrived.
//!
//! Splits keep the copies together, but the mix of classes is then not that of use, and a few
//! originals weigh as many rows. Both the score and its interval are distorted.

use super::table::Table;
use crate::data::frame::{gather, tabulate};
use crate::data::target::Target;
use crate::split::copies::{self, synthetic};
use crate::{Context, Result};

/// A class is oversampled if this share of its rows were made from others,
const LEAST_SHARE: f64 = 0.3;
/// and that is this many times the share in another class.
const LEAST_RATIO: f64 = 3.0;

/// The rows that were not made from others, if the table was oversampled.
pub fn originals(table: &Table, context: &Context) -> Result<Option<Vec<u32>>> {
    let (predictors, target) = (&table.data.predictors, &table.data.target);
    let mut is_made = vec![false; predictors.n_rows];
    let interpolated = synthetic::find(predictors, target, context)?;
    interpolated.iter().for_each(|&row| is_made[row as usize] = true);
    let mut is_uneven = !interpolated.is_empty();
    if let Target::Classes { codes, labels } = target {
        let found = copies::find(predictors, target, context)?;
        let repeats: Vec<u32> = found.iter().flat_map(|found| found.repeats()).collect();
        repeats.iter().for_each(|&row| is_made[row as usize] = true);
        let (made, all) =
            (tabulate(&gather(codes, &repeats), labels.len()), tabulate(codes, labels.len()));
        let shares = || made.iter().zip(&all).map(|(&made, &all)| f64::from(made) / f64::from(all));
        let (least, most) = (shares().fold(1.0, f64::min), shares().fold(0.0, f64::max));
        is_uneven |= most >= LEAST_SHARE && most >= LEAST_RATIO * least;
    }
    let originals = table.rows.iter().copied().filter(|&row| !is_made[row as usize]);
    Ok(is_uneven.then(|| originals.collect()))
}
