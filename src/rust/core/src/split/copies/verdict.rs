//! Decides which equal rows are copies, from how many chance would give.

use rayon::prelude::*;

use super::chance::Model;
use super::matching::shares_target;
use crate::data::frame::{Column, tabulate};
use crate::data::target::Target;
use crate::split::strata::scattered;
use crate::{Context, Result};

/// If most distinct rows occur more often than this, they are categories unless each has one target.
const MOST_TYPICAL_COPIES: usize = 12;

/// Makes every row that equals another by chance its own original again.
pub(super) fn keep_real(
    columns: &[&Column],
    mut original: Vec<u32>,
    target: &Target,
    context: &Context,
) -> Result<Option<Vec<u32>>> {
    let mut sizes = tabulate(&original, original.len());
    let with_size = |least| (0..sizes.len()).filter(|&row| sizes[row] >= least).collect::<Vec<_>>();
    let (distinct, repeated) = (with_size(1), with_size(2));
    let mut typical: Vec<u32> = distinct.iter().map(|&row| sizes[row]).collect();
    let typical = *typical.select_nth_unstable(distinct.len() / 2).1 as usize;
    if typical > MOST_TYPICAL_COPIES && !shares_target(&original, target, 0.0) {
        return Ok(None);
    }
    let model = Model::new(columns, &distinct);
    let sample = |rows: &[usize]| -> Vec<f64> {
        scattered(rows.len(), 512).map(|at| model.expected_equals(rows[at])).collect()
    };
    let by_chance = sample(&distinct).into_iter().map(|expected| 1.0 - (-expected).exp());
    let by_chance = by_chance.sum::<f64>() / distinct.len().min(512) as f64;
    let observed = repeated.len() as f64 / distinct.len() as f64;
    let limit =
        limit(observed, by_chance, &repeated.iter().map(|&row| sizes[row]).collect::<Vec<_>>());
    let convincing = sample(&repeated).into_iter().filter(|&expected| expected < limit).count();
    if convincing == 0 {
        return Ok(None);
    }
    let coincide = repeated.par_chunks(1024).map(|rows| {
        context.check()?;
        Ok(rows.iter().copied().filter(|&row| model.expected_equals(row) >= limit).collect())
    });
    for row in coincide.collect::<Result<Vec<Vec<usize>>>>()?.into_iter().flatten() {
        sizes[row] = 1;
    }
    for (row, first) in original.iter_mut().enumerate() {
        if sizes[*first as usize] == 1 {
            *first = row as u32;
        }
    }
    Ok(Some(original))
}

/// The `E` below which equal rows are copies, given the share of distinct rows that repeat, the
/// share that would by chance, and the sizes of the repeated sets.
fn limit(observed: f64, by_chance: f64, sizes: &[u32]) -> f64 {
    // Accidents copy rows a fixed number of times. Sets of many sizes are what a dependence that
    // the estimate missed would give, so they need far stronger evidence.
    let least = sizes.iter().copied().min().unwrap_or(0);
    let irregular = 5 * sizes.iter().filter(|&&size| size != least).count() > sizes.len();
    let (excess, alone) = if irregular { (1000.0, 1e-5) } else { (5.0, 0.01) };
    // Where repeats far outnumber what chance explains, all but the likeliest are copies. Otherwise
    // a row must be so unlikely that rows like it would explain few of the repeats.
    if observed > excess * by_chance && sizes.len() >= 5 { 0.5 } else { alone * observed }
}
