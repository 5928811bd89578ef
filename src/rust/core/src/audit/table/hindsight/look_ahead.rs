//! Predictors made from the target's present or later values: leads, centred windows, differences.
//!
//! Each predictor is regressed on the target at the steps around it, with the past entered first.
//! A lag leaves nothing for the present and the future to explain. An honest early indicator is
//! explained in part. Only a column computed from them is explained in full.

use faer::Mat;
use faer::linalg::solvers::SolveLstsq;

use super::series::Series;
use crate::audit::lexicon::AHEAD;
use crate::audit::table::Table;
use crate::audit::{Finding, Profile, Severity, Topic};
use crate::data::frame::Column;
use crate::numeric::vector::{centred, dot, unit};
use crate::{Result, wording};

const ROWS_READ: usize = 1000;
const ROWS_PER_TERM: usize = 3;
/// The share of a predictor that the targets around it must explain, to be worth a closer look.
const LEAST_EXPLAINED: f64 = 0.5;
/// A share of variance this small is rounding in the arithmetic.
const EXACT: f64 = 1e-12;
/// Rounding a column to a few digits leaves this share, whatever it was made from.
const ROUNDING: f64 = 1e-6;
/// What later targets must explain of a column whose name says that it looks ahead.
const NAMED_FUTURE_SHARE: f64 = 0.3;
/// A step is named if its weight is this share of the heaviest.
const NOTABLE_WEIGHT: f64 = 0.2;

/// No two rows of a unit of `series` share a time.
pub fn findings(table: &Table, series: &Series) -> Result<Vec<Finding>> {
    let Some((rows, design)) = windows(table, series) else { return Ok(Vec::new()) };
    let basis = design.qr().compute_thin_Q();
    table.judge_each(|it| {
        let values = unit_vector(it.column, &rows);
        let parts = (0..basis.ncols()).map(|term| dot(basis.col_as_slice(term), &values).powi(2));
        (parts.sum::<f64>() > LEAST_EXPLAINED).then(|| judge(table, &rows, &design, it))?
    })
}

/// Some rows, and the target in the widest windows around them for which there are enough rows: a
/// column of ones, then one per step, ascending, with as many before the row as after.
fn windows(table: &Table, series: &Series) -> Option<(Vec<u32>, Mat<f64>)> {
    let target = &table.input.target;
    let is_gap = |&row: &u32| target.is_missing(row as usize);
    let runs: Vec<&[u32]> = series.units().flat_map(|rows| rows.split(is_gap)).collect();
    let available = |reach: usize| -> usize {
        runs.iter().map(|run| run.len().saturating_sub(2 * reach)).sum()
    };
    let enough = |&reach: &usize| available(reach) >= ROWS_PER_TERM * (2 * reach + 2);
    let reach = (1..=table.thresholds.look_ahead_steps).rev().find(enough)?;
    let all = runs.iter().flat_map(|run| run.windows(2 * reach + 1));
    let wanted = ROWS_READ.max(2 * ROWS_PER_TERM * (2 * reach + 2));
    let chosen: Vec<&[u32]> = all.step_by(available(reach).div_ceil(wanted)).collect();
    let origin = target.number(chosen[0][0]);
    let design = Mat::from_fn(chosen.len(), 2 * reach + 2, |row, term| match term {
        0 => 1.0,
        _ => target.number(chosen[row][term - 1]) - origin,
    });
    Some((chosen.iter().map(|window| window[reach]).collect(), design))
}

/// The column at `rows`, with mean 0 and length 1, and 0 where it is missing.
fn unit_vector(column: &Column, rows: &[u32]) -> Vec<f64> {
    unit(&centred(rows.iter().map(|&row| column.number(row))))
}

fn judge(table: &Table, rows: &[u32], design: &Mat<f64>, it: &Profile) -> Option<Finding> {
    let present = |&at: &usize| !it.column.is_missing(rows[at] as usize);
    let kept: Vec<usize> = (0..rows.len()).filter(present).collect();
    let (n_terms, reach) = (design.ncols(), design.ncols() / 2 - 1);
    if kept.len() < 2 * n_terms {
        return None;
    }
    let rows: Vec<u32> = kept.iter().map(|&at| rows[at]).collect();
    let qr = Mat::from_fn(kept.len(), n_terms, |row, term| design[(kept[row], term)]).qr();
    let values = unit_vector(it.column, &rows);
    let values = Mat::from_fn(rows.len(), 1, |row, _| values[row]);
    let parts = qr.compute_thin_Q().transpose() * &values;
    let left = |terms: usize| (1.0 - parts.col(0).subrows(0, terms).squared_norm_l2()).max(0.0);
    let (after_past, after_present, after_all) = (left(reach + 1), left(reach + 2), left(n_terms));
    if after_past < ROUNDING {
        return None;
    }
    let allowed = table.thresholds.look_ahead_residual;
    let target = unit_vector(&table.input.target, &rows);
    let with_target: f64 = target.iter().enumerate().map(|(row, y)| y * values[(row, 0)]).sum();
    // A column that is the present target alone is a matter for the other leakage rules.
    let beyond_present = 1.0 - with_target * with_target;
    let uses_future = after_present > EXACT && after_all <= allowed * after_present;
    let uses_present = beyond_present > ROUNDING
        && after_present <= 0.1 * allowed * after_past.min(beyond_present);
    let future_share = 1.0 - after_all / after_present;
    let by_chance = reach as f64 / (rows.len() - reach - 2) as f64;
    let says_so = it.name.has_any(AHEAD)
        && after_present > ROUNDING
        && future_share > NAMED_FUTURE_SHARE + 2.0 * by_chance;
    if !(uses_future || uses_present || says_so) {
        return None;
    }
    let weights = qr.solve_lstsq(&values);
    let weight = |at: usize| weights[(at + 1, 0)].abs();
    let heaviest = (0..n_terms - 1).map(weight).fold(0.0, f64::max);
    let used = (0..n_terms - 1).filter(|&at| weight(at) > NOTABLE_WEIGHT * heaviest);
    let mut used = used.map(|at| at as isize - reach as isize);
    let step = |offset: isize| match offset {
        0 => "the same row".to_string(),
        1 | -1 => format!("1 step {}", if offset > 0 { "later" } else { "earlier" }),
        _ => format!("{} steps {}", offset.abs(), if offset > 0 { "later" } else { "earlier" }),
    };
    let span = match (used.next(), used.next_back()) {
        (Some(first), Some(last)) => format!(" from {} to {}", step(first), step(last)),
        (Some(0), None) => " in the same row".into(),
        (Some(only), None) => format!(" {}", step(only)),
        _ => String::new(),
    };
    let (name, target) = (&it.column.name, &table.input.target.name);
    let exact = after_all < EXACT;
    let message = format!(
        "`{name}` {} `{target}`{span}, on the {} rows examined. Those values are not known when a \
         row is predicted. Build it from earlier rows only, as `add_lags()` and `add_rolling()` \
         do.",
        if exact { "is computed exactly from" } else { "closely follows" },
        wording::count(rows.len())
    );
    let severity = if exact { Severity::Block } else { Severity::Warn };
    let title = "Predictor that looks ahead";
    Some(Topic::Leakage.finding(severity, "look_ahead", title, message).about([name]))
}
