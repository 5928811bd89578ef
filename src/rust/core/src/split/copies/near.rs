//! Copies with noise added, as by jittering, augmentation or a smoothed bootstrap.
//!
//! They are clusters that are far more isolated than chance allows, and whose rows also share their
//! target and their categories. Tight clusters that do not are a question for the user.

use rayon::prelude::*;

use super::linkage::{self, Cluster, Isolation};
use super::matching::{cell, sampled_distinct_share, shares_target};
use super::points::{Axis, Points, axes, window};
use crate::data::frame::{Column, Frame};
use crate::data::target::Target;
use crate::split::scattered;
use crate::{Context, Result};

const ISOLATION: Isolation = Isolation { odds: 500.0, least: 2.5 };
/// A longer table is first looked at through windows of this many rows.
const WINDOW_ROWS: usize = 200;
const WINDOWS: usize = 2;
const CELL_ROWS: usize = 2000;
const FEWEST_SETS: usize = 5;
const LEAST_SHARE: f64 = 0.04;
/// The share of the copies that have their original's value, in each of the other columns.
const LEAST_AGREEMENT: f64 = 0.9;
const TARGET_LEEWAY: f64 = 0.025;

fn near_sets(points: &Points) -> Vec<Cluster> {
    let mut sets = linkage::isolated(points, &linkage::spanning_tree(points), ISOLATION);
    // Equal rows are judged by how often chance would give them.
    sets.retain(|set| set.longest_edge > 0.0);
    sets
}

fn shows_sets(axes: &[Axis]) -> bool {
    let shows = |rows: Vec<u32>| {
        let sets = near_sets(&Points::new(axes, &rows));
        let in_sets: usize = sets.iter().map(|set| set.members.len()).sum();
        sets.len() >= FEWEST_SETS && in_sets as f64 >= LEAST_SHARE * rows.len() as f64
    };
    match axes.first().filter(|_| axes.len() >= 2).map(|axis| axis.values.len()) {
        None => false,
        Some(n_rows) if n_rows <= 4 * WINDOW_ROWS => shows((0..n_rows as u32).collect()),
        Some(n_rows) => scattered(n_rows, WINDOWS)
            .collect::<Vec<_>>()
            .into_par_iter()
            .any(|anchor| shows(window(axes, anchor as u32, WINDOW_ROWS, |_| true))),
    }
}

/// `false` if these measurements show no sign of near copies.
pub fn may_exist(frame: &Frame) -> bool {
    shows_sets(&axes(&frame.columns))
}

/// For each row the first of its set, or `None` if there are no near copies.
pub fn find(predictors: &Frame, target: &Target, context: &Context) -> Result<Option<Vec<u32>>> {
    let axes = axes(&predictors.columns);
    if !shows_sets(&axes) {
        return Ok(None);
    }
    let label = |points: &Points| linkage::labels(points.count(), &near_sets(points));
    let sets = linkage::in_cells(&axes, CELL_ROWS, label, context)?;
    let original = sets.expand(&sets.first_rows());
    let copies: Vec<usize> =
        (0..original.len()).filter(|&row| original[row] != row as u32).collect();
    let is_kept = |column: &Column| {
        let same = |&&row: &&usize| cell(column, row) == cell(column, original[row] as usize);
        copies.iter().filter(same).count() as f64 >= LEAST_AGREEMENT * copies.len() as f64
    };
    let is_coarse =
        |column: &&Column| sampled_distinct_share(column) < 0.1 && Axis::of(column).is_none();
    let are_copies = !copies.is_empty()
        && shares_target(&original, target, TARGET_LEEWAY)
        && predictors.columns.iter().filter(is_coarse).all(is_kept);
    Ok(are_copies.then_some(original))
}
