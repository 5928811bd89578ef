//! The quick model's score on the declared folds, and with a structure kept whole.
//!
//! The structure's units are dealt into three parts, and each declared fold is fitted three times,
//! without one part. A test row is scored by a model that lacks its own part, and by one that lacks
//! another. Both have as many training rows and obey the declaration, so only memory differs.

use rayon::prelude::*;

use super::table::{Candidate, SCORED_ROWS, Settings, Table};
use crate::data::frame::gather;
use crate::guided::quick_model::{QuickModel, RowLosses, folds};
use crate::split::{Split, Splits, Structure, scattered};
use crate::{Context, Result};

const FOLDS: usize = 4;
const PARTS: usize = 3;
/// The scores differ if the loss rises by this many standard errors,
const LEAST_Z: f64 = 2.5;
/// by this share of itself,
const LEAST_RISE: f64 = 0.05;
/// and by this share of the baseline's loss.
const LEAST_RISE_OF_BASELINE: f64 = 0.01;

pub struct Scores {
    pub declared: f64,
    pub kept_whole: f64,
    pub differ: bool,
}

/// The score of some of `rows` on the declared folds.
pub fn plain(table: &Table, rows: &[u32], context: &Context) -> Result<f64> {
    let Settings { metric, seed, .. } = *table.settings;
    let rows = Vec::from_iter(scattered(rows.len(), SCORED_ROWS).map(|at| rows[at]));
    let data = table.data.take(&rows);
    let Some(splits) = folds(&data.target, &data.structure, FOLDS, seed)? else {
        return Ok(f64::NAN);
    };
    let model = QuickModel::new(&data, &splits, seed);
    Ok(model.score(&model.assess(context)?, metric))
}

/// Each row's result is that of the assessment that `choose` names.
fn row_by_row(assessments: &[RowLosses], choose: impl Fn(usize) -> usize) -> RowLosses {
    let RowLosses { mut losses, mut predictions, importance } = assessments[0].clone();
    for row in 0..predictions.n_rows {
        let own = &assessments[choose(row)];
        let is_tested = assessments.iter().all(|it| !it.losses[row].is_nan());
        losses[row] = if is_tested { own.losses[row] } else { f64::NAN };
        for class in 0..predictions.width {
            predictions.column_mut(class)[row] = own.predictions.column(class)[row];
        }
    }
    RowLosses { losses, predictions, importance }
}

pub fn compare(table: &Table, candidate: &Candidate, context: &Context) -> Result<Option<Scores>> {
    let Settings { metric, seed, .. } = *table.settings;
    let mut order: Vec<u32> = (0..candidate.rows.len() as u32).collect();
    order.sort_unstable_by_key(|&at| candidate.rows[at as usize]);
    let data = table.data.take(&gather(&candidate.rows, &order));
    let whole =
        Structure { groups: Some(gather(&candidate.units, &order)), ..Structure::default() };
    let declared = folds(&data.target, &data.structure, FOLDS, seed)?;
    let parts = folds(&data.target, &whole, PARTS, seed.child("parts", 0))?;
    let (Some(declared), Some(parts)) = (declared, parts) else { return Ok(None) };
    let Some(part_of_row) = parts.as_partition() else { return Ok(None) };

    let without = |part: usize| {
        let thinned = |fold| {
            let Split { mut train, test } = declared.get(fold);
            train.retain(|&row| part_of_row[row as usize] as usize != part);
            Split { train, test }
        };
        let splits =
            Splits::listed(order.len(), &Vec::from_iter((0..declared.count()).map(thinned)))?;
        QuickModel::new(&data, &splits, seed).assess(context)
    };
    let assessments: Vec<RowLosses> =
        (0..parts.count()).into_par_iter().map(without).collect::<Result<_>>()?;
    let unseen = row_by_row(&assessments, |row| part_of_row[row] as usize);
    let seen = row_by_row(&assessments, |row| (part_of_row[row] as usize + 1) % parts.count());
    if seen.tested_rows().is_empty() {
        return Ok(None);
    }
    let model = QuickModel::new(&data, &declared, seed);
    let baseline = model.baseline().loss();
    let least = (LEAST_RISE * seen.loss()).max(LEAST_RISE_OF_BASELINE * baseline);
    Ok(Some(Scores {
        declared: model.score(&seen, metric),
        kept_whole: model.score(&unseen, metric),
        // The hypothesis is that only the declaration ties rows, so its groups are the units.
        differ: unseen.is_worse(&seen, least, LEAST_Z, data.structure.binding_groups()),
    }))
}
