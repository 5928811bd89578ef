//! Rows that are nearly copies of others, as after jittering, re-measuring or editing one field.
//!
//! Distance is Euclidean over the standardised measurements, less the one that differs most. If the
//! data fills `m` dimensions, a row's nearest neighbour is within `r` times the distance of its
//! `k`th with a chance of at most `(k - 1) r^m`. `m` is estimated from farther neighbours, so
//! correlated columns raise no alarm.

use rayon::prelude::*;

use super::columns::Described;
use super::{Table, chance_of_at_least, key_at, median, number_at};
use crate::audit::{Finding, Severity, Topic, wording};
use crate::frame::Column;
use crate::simd::vectorised;
use crate::{Context, Result};

const MOST_COLUMNS: usize = 24;
const FEWEST_ROWS: usize = 18;
/// A column with fewer distinct values ties too often to show closeness.
const FEWEST_VALUES: usize = 15;
/// Rows are halved at medians until this few remain, which keeps close rows together.
const CELL_ROWS: usize = 3000;
const QUERIES: usize = 600;
/// The `k` of the formula. An original may have up to this many copies.
const NEIGHBOURS: usize = 10;
/// How unlikely a single row's closeness must be for the row to count.
const PER_ROW_CHANCES: [f64; 2] = [0.001, 0.01];

struct Axis<'a> {
    column: &'a Column<'a>,
    centre: f64,
    scale: f64,
    /// The squared distance that rounding can hide, in standardised units.
    blur: f64,
}

pub struct Space<'a> {
    table: &'a Table<'a>,
    axes: Vec<Axis<'a>>,
}

/// A row's nearest neighbour.
pub struct Neighbour {
    pub rows: [u32; 2],
    /// Its distance over the `k`th neighbour's.
    ratio: f64,
    /// The log of the `2k`th neighbour's distance over the `k`th's.
    growth: f64,
}

impl<'a> Axis<'a> {
    fn new(it: &Described<'a>, rows: &[u32]) -> Option<Self> {
        let mut values: Vec<f64> = rows.iter().map(|&row| number_at(it.column, row)).collect();
        values.retain(|value| !value.is_nan());
        values.sort_unstable_by(f64::total_cmp);
        let quantile = |share: f64| values[(share * (values.len() - 1) as f64) as usize];
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]);
        let mut steps: Vec<f64> = steps.filter(|&step| step > 0.0).collect();
        let (centre, scale) = (quantile(0.5), quantile(0.9) - quantile(0.1));
        let tied = 1.0 - steps.len() as f64 / (values.len() - 1) as f64;
        let blur = tied * (median(&mut steps) / scale).powi(2) / 6.0;
        let spread_out = quantile(0.25) < centre && centre < quantile(0.75) && scale.is_finite();
        spread_out.then_some(Self { column: it.column, centre, scale, blur })
    }

    fn at(&self, row: u32) -> f32 {
        let value = (number_at(self.column, row) - self.centre) / self.scale;
        if value.is_nan() { 0.0 } else { value.clamp(-1e6, 1e6) as f32 }
    }
}

impl<'a> Space<'a> {
    /// `None` if the table has too few measurements for closeness to mean anything.
    pub fn new(table: &'a Table<'a>) -> Option<Self> {
        let rows = &table.survey.sample.rows;
        let measured = table.usable().filter(|it| {
            let mostly_present = 10 * it.n_present() >= 8 * it.column.n_rows();
            it.is_numeric() && mostly_present && it.profile.ranks.n_distinct >= FEWEST_VALUES
        });
        let few = |it: &Described<'a>| {
            let present = rows.iter().filter(|&&row| !it.column.is_missing(row as usize));
            let rows: Vec<u32> = present.copied().step_by(rows.len().div_ceil(1000)).collect();
            let varies =
                rows.iter().any(|&row| key_at(it.column, row) != key_at(it.column, rows[0]));
            varies.then(|| Axis::new(it, &rows)).flatten()
        };
        let axes: Vec<Axis> = measured.filter_map(few).take(MOST_COLUMNS).collect();
        (axes.len() >= 2).then_some(Self { table, axes })
    }

    /// Divides `rows` into cells of close rows; or, unless `all`, finds just one such cell.
    pub fn cells(&self, rows: Vec<u32>, most_rows: usize, all: bool) -> Vec<Vec<u32>> {
        let hashes = &self.table.survey.row_hashes;
        let (mut open, mut cells) = (vec![(rows, 0)], Vec::new());
        while let Some((mut rows, depth)) = open.pop() {
            if rows.len() <= most_rows || depth > 200 {
                rows.sort_unstable_by_key(|&row| hashes[row as usize]);
                rows.truncate(most_rows);
                cells.push(rows);
                continue;
            }
            let axis = &self.axes[depth % self.axes.len()];
            let limit = u64::MAX / rows.len() as u64 * 200;
            let drawn = rows.iter().filter(|&&row| hashes[row as usize] <= limit);
            let mut drawn: Vec<f64> = drawn.map(|&row| f64::from(axis.at(row))).collect();
            let cut = if drawn.is_empty() { 0.0 } else { median(&mut drawn) as f32 };
            if all {
                open.push((
                    rows.iter().copied().filter(|&row| axis.at(row) > cut).collect(),
                    depth + 1,
                ));
            }
            // Without a branch, since which rows stay is as good as random.
            let mut kept = 0;
            for place in 0..rows.len() {
                rows[kept] = rows[place];
                kept += usize::from(axis.at(rows[kept]) <= cut);
            }
            rows.truncate(kept);
            open.push((rows, depth + 1));
        }
        cells
    }

    /// The nearest of `among` to each query, leaving out the query and the rest of its group.
    pub fn neighbours(
        &self,
        queries: &[u32],
        among: &[u32],
        context: &Context,
    ) -> Result<Vec<Neighbour>> {
        let k = NEIGHBOURS.min(among.len() / 6);
        if among.len() < FEWEST_ROWS {
            return Ok(Vec::new());
        }
        let points: Vec<Vec<f32>> =
            self.axes.iter().map(|axis| among.iter().map(|&row| axis.at(row)).collect()).collect();
        let blur: f64 = self.axes.iter().map(|axis| axis.blur).sum();
        let group = self.table.survey.input.group.as_ref();
        let search = |&query: &u32| {
            let distances = self.distances(query, &points);
            let apart = |row: u32| {
                row != query && group.is_none_or(|it| key_at(it, row) != key_at(it, query))
            };
            let mut best: Vec<(f32, u32)> = Vec::with_capacity(2 * k + 1);
            let mut worst = f32::INFINITY;
            for (&distance, &row) in distances.iter().zip(among) {
                if distance < worst && apart(row) {
                    best.insert(best.partition_point(|other| other.0 <= distance), (distance, row));
                    best.truncate(2 * k);
                    worst = if best.len() == 2 * k { best[2 * k - 1].0 } else { worst };
                }
            }
            let (nearest, kth, last) = (best.first()?, best.get(k - 1)?, best.get(2 * k - 1)?);
            // Values that differ do so by what they show; only a tie can hide a distance.
            let tied = |axis: &&Axis| key_at(axis.column, query) == key_at(axis.column, nearest.1);
            let hidden: f64 = self.axes.iter().filter(tied).map(|axis| axis.blur).sum();
            let distance =
                |found: &(f32, u32), blur: f64| (f64::from(found.0) + blur).max(1e-30).sqrt();
            Some(Neighbour {
                rows: [query, nearest.1],
                ratio: distance(nearest, hidden) / distance(kth, blur),
                growth: (distance(last, blur) / distance(kth, blur)).ln(),
            })
        };
        let found = queries.par_iter().map(|query| context.check().map(|()| search(query)));
        Ok(found.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Squared. One column is forgiven only where enough others remain.
    fn distances(&self, query: u32, points: &[Vec<f32>]) -> Vec<f32> {
        let (mut sums, mut largest) =
            (vec![0.0f32; points[0].len()], vec![0.0f32; points[0].len()]);
        let forgiving = self.axes.len() >= 6;
        vectorised(
            #[inline(always)]
            || {
                for (axis, values) in self.axes.iter().zip(points) {
                    let own = axis.at(query);
                    for ((sum, largest), value) in sums.iter_mut().zip(&mut largest).zip(values) {
                        let square = (value - own) * (value - own);
                        let swap = forgiving & (square > *largest);
                        *sum += if swap { *largest } else { square };
                        *largest = if swap { square } else { *largest };
                    }
                }
            },
        );
        sums
    }

    /// The neighbours that are too close for chance, if there are more of them than chance allows.
    /// `mutual` says that each close pair may have been found from both ends.
    pub fn too_close(&self, mut found: Vec<Neighbour>, mutual: bool) -> Vec<Neighbour> {
        let (thresholds, n) = (self.table.thresholds, found.len());
        let growth = found.iter().map(|it| it.growth).sum::<f64>() / n as f64;
        // Twice as many neighbours lie within 2^(1/m) times the distance. A lower `m` is cautious.
        let dimensions = 0.8 * (2f64.ln() / growth).min(self.axes.len() as f64);
        let per_event = 1 + usize::from(mutual);
        // A few very close rows convince, and so do many that are less close.
        let convincing = PER_ROW_CHANCES.into_iter().filter_map(|per_row| {
            let by_chance = (per_row / NEIGHBOURS as f64).powf(dimensions.recip());
            let limit = by_chance.min(thresholds.near_copy_distance);
            let count = found.iter().filter(|it| it.ratio <= limit).count();
            let due = per_row * (n / per_event) as f64;
            let many = count as f64 >= thresholds.near_copy_share.max(8.0 * per_row) * n as f64;
            (many && chance_of_at_least(count / per_event, due) < thresholds.table_alpha)
                .then_some(limit)
        });
        let limit = convincing.reduce(f64::max).unwrap_or(f64::NEG_INFINITY);
        found.retain(|it| it.ratio <= limit);
        found
    }

    pub fn n_columns(&self) -> usize {
        self.axes.len()
    }
}

/// Under time a split is by date, and close rows on both sides are what forecasting relies on.
pub fn finding(table: &Table, context: &Context) -> Result<Option<Finding>> {
    let survey = table.survey;
    let Some(space) = Space::new(table).filter(|_| survey.input.time.is_none()) else {
        return Ok(None);
    };
    let mut rows = space.cells(survey.known_rows.clone(), CELL_ROWS, false).concat();
    // Exact copies have their own finding.
    let mut seen = rustc_hash::FxHashSet::default();
    let mut contents = table.contents(&rows, |it| it.is_usable()).into_iter();
    rows.retain(|_| seen.insert(contents.next()));
    let found = space.neighbours(&rows[..rows.len().min(QUERIES)], &rows, context)?;
    let n_examined = found.len();
    let close = space.too_close(found, true);
    let message = format!(
        "About {} of the rows have a near copy: another row that is far closer, over {} numeric \
         columns, than chance allows. A split that parts them scores the model on what it has all \
         but seen. If they share a source, name it in `group_variable`; otherwise keep one of \
         each.",
        wording::percent(close.len() as f64 / n_examined as f64),
        space.n_columns()
    );
    let found = Finding::new(
        Severity::Warn,
        Topic::Split,
        "near_duplicates",
        "Near copies of rows",
        message,
    );
    Ok((!close.is_empty()).then_some(found))
}
