//! How far a regression machine's prediction of a training row moves when that row is left out.
//!
//! If the other rows keep their roles, it moves by `β S²`, where the span `S` is the row's distance
//! in feature space from the free support vectors (Vapnik and Chapelle, 2000). On a long table few
//! roles change.

use faer::ColRef;
use rayon::prelude::*;

use super::decision::Solution;
use crate::learn::kernel::points::Points;
use crate::numeric::cholesky::{Cholesky, factorise_block};
use crate::numeric::matrix::matrix_mut;
use crate::{Context, Result};

/// Past this, the spans cost about as much as a refit.
const MOST_FREE: usize = 2500;
/// Above the rounding errors of a factor in single precision.
const DAMPING: f32 = 1e-5;
/// A constant added to the kernel stands for the intercept.
const INTERCEPT: f32 = 1.0;
const ROWS_PER_TASK: usize = 224;

/// One shift for each of `positions`, under the radial kernel. `bound` gives a row's cost.
pub fn shifts(
    points: &Points<f32>,
    solution: &Solution,
    bound: impl Fn(usize) -> f64,
    positions: &[u32],
    context: &Context,
) -> Result<Option<Vec<f64>>> {
    let mut multipliers = vec![0.0; points.len];
    solution.terms.iter().for_each(|term| multipliers[term.centre as usize] = term.weight);
    let is_free = |&row: &u32| multipliers[row as usize].abs() < bound(row as usize);
    let free: Vec<u32> = solution.terms.iter().map(|term| term.centre).filter(is_free).collect();
    if !(1..=MOST_FREE).contains(&free.len()) {
        return Ok(None);
    }
    let (panels, side) = (points.take(&free).panels(), free.len());
    let write_kernel = |row: u32, column: &mut [f32]| {
        let mut values = vec![0.0; panels.padded()];
        panels.radial(points.get(row as usize), 0, &mut values);
        column.iter_mut().zip(values).for_each(|(to, value)| *to = value + INTERCEPT);
    };
    context.afford(side * side * size_of::<f32>(), "The support vector machine")?;
    let mut among_free = vec![0.0; side * side];
    among_free.par_chunks_mut(side).enumerate().for_each(|(at, column)| {
        write_kernel(free[at], column);
        column[..at].fill(0.0);
        column[at] *= 1.0 + DAMPING;
    });
    let Some(factor) = Cholesky::in_place(among_free, factorise_block, |_| context.check())? else {
        return Ok(None);
    };
    let supports: Vec<u32> =
        positions.iter().copied().filter(|&row| multipliers[row as usize] != 0.0).collect();
    let spans = supports.par_chunks(ROWS_PER_TASK).map(|rows| {
        context.check()?;
        let mut columns = vec![0.0; rows.len() * side];
        for (row, column) in rows.iter().zip(columns.chunks_mut(side)) {
            match free.binary_search(row) {
                Ok(own) => column[own] = 1.0,
                Err(_) => write_kernel(*row, column),
            }
        }
        let mut solved = matrix_mut(&mut columns, side);
        factor.lower().solve_lower_triangular_in_place(solved.as_mut());
        let squared_span = |(row, solved): (&u32, ColRef<f32>)| match free.binary_search(row) {
            Ok(_) => solved.squared_norm_l2().recip(),
            Err(_) => (1.0 + INTERCEPT - solved.squared_norm_l2()).max(0.0),
        };
        Ok(rows.iter().zip(solved.as_ref().col_iter()).map(squared_span).collect::<Vec<_>>())
    });
    for (&row, span) in supports.iter().zip(spans.collect::<Result<Vec<_>>>()?.concat()) {
        multipliers[row as usize] *= f64::from(span);
    }
    Ok(Some(positions.iter().map(|&row| multipliers[row as usize]).collect()))
}
