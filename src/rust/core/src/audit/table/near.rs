//! Rows that are nearly copies of others, as after jittering, re-measuring or editing one field.
//!
//! If the data fills `m` dimensions, a row's nearest neighbour is within `r` times the distance of
//! its `k`th with a chance of at most `(k - 1) r^m`. `m` is estimated from farther neighbours, so
//! correlated columns raise no alarm.

use super::neighbours::{NEIGHBOURS, Neighbour};
use super::space::Space;
use super::{Table, chance_of_at_least};
use crate::audit::{Finding, Topic};
use crate::data::identity::hash::row_hashes;
use crate::{Result, wording};

const CELL_ROWS: usize = 3000;
/// A larger table is examined in the cells of this many rows, drawn evenly from all.
const ANCHORS: usize = 12;
const QUERIES: usize = 600;
/// How unlikely a single row's closeness must be for the row to count.
const PER_ROW_CHANCES: [f64; 2] = [0.001, 0.01];
/// The rows that count have to be this many times as many as chance would give.
const LEAST_EXCESS: f64 = 8.0;
/// The share of the estimated `m` that is used.
const CAUTION: f64 = 0.8;

/// How the neighbours were found.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    /// Each close pair may have been found from both ends.
    OneAnother,
    OtherRows,
    /// Only some of the rows were asked, so half the usual share is reason to ask the rest.
    OtherRowsInPart,
}

/// The neighbours that are too close for chance, if there are more of them than chance allows.
pub fn too_close(space: &Space, mut found: Vec<Neighbour>, among: Among) -> Vec<Neighbour> {
    let (thresholds, n) = (space.table.thresholds, found.len());
    let growth = found.iter().map(|it| it.growth).sum::<f64>() / n as f64;
    // Twice as many neighbours lie within 2^(1/m) times the distance.
    let dimensions = CAUTION * (2f64.ln() / growth).min(space.axes.len() as f64);
    let per_event = 1 + usize::from(among == Among::OneAnother);
    let enough = n as f64 * if among == Among::OtherRowsInPart { 0.5 } else { 1.0 };
    // A few very close rows convince, and so do many that are less close.
    let convincing = PER_ROW_CHANCES.into_iter().filter_map(|per_row| {
        let by_chance = (per_row / NEIGHBOURS as f64).powf(dimensions.recip());
        let limit = by_chance.min(thresholds.near_copy_distance);
        let count = found.iter().filter(|it| it.ratio <= limit).count();
        let due = per_row * (n / per_event) as f64;
        let many = count as f64 >= thresholds.near_copy_share.max(LEAST_EXCESS * per_row) * enough;
        (many && chance_of_at_least(count / per_event, due) < thresholds.table_alpha)
            .then_some(limit)
    });
    let limit = convincing.reduce(f64::max).unwrap_or(f64::NEG_INFINITY);
    found.retain(|it| it.ratio <= limit);
    found
}

/// Under time a split is by date, and close rows on both sides are what forecasting relies on.
pub fn finding(table: &Table) -> Result<Option<Finding>> {
    let Some(space) = Space::new(table).filter(|_| table.input.time.is_none()) else {
        return Ok(None);
    };
    let sample = &table.sample;
    let anchors: Vec<u32> =
        sample.iter().copied().step_by(sample.len().div_ceil(ANCHORS)).collect();
    let cells = space.cells(table.known_rows.clone(), CELL_ROWS, Some(&anchors), 0);
    let (mut found, queries) = (Vec::new(), QUERIES / cells.len());
    for mut rows in cells {
        // Exact copies have their own finding.
        if space.has_ties(&rows) {
            let mut seen = rustc_hash::FxHashSet::default();
            let columns = Vec::from_iter(table.usable().map(|it| it.column.take(&rows)));
            let mut contents = row_hashes(rows.len(), &Vec::from_iter(&columns)).into_iter();
            rows.retain(|_| seen.insert(contents.next()));
        }
        found.extend(space.neighbours(&rows[..rows.len().min(queries)], &rows)?);
    }
    let n_examined = found.len();
    let close = too_close(&space, found, Among::OneAnother);
    let message = format!(
        "About {} of the rows have a near copy: another row that is far closer, over {} numeric \
         columns, than chance allows. A split that parts them scores the model on what it has all \
         but seen. If they share a source, name it in `group_variable`; otherwise keep one of \
         each.",
        wording::percent(close.len() as f64 / n_examined as f64),
        space.axes.len()
    );
    let found = Topic::Split.warn("near_duplicates", "Near copies of rows", message);
    Ok((!close.is_empty()).then_some(found))
}
