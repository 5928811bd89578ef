//! Rows as points over their standardised measurements, and cells of close points.

use rustc_hash::FxHashSet;

use super::Table;
use crate::data::frame::gather;
use crate::numeric::bits::mix;
use crate::numeric::median::median;
use crate::numeric::vector::rows_where;
use crate::split::copies::points::Axis;

const MOST_COLUMNS: usize = 24;
/// Of the sample, the rows that a column's scale is estimated on.
const ROWS_READ: usize = 1000;
const FEWEST_VALUES: usize = 15;

pub struct Space<'a> {
    pub table: &'a Table<'a>,
    pub axes: Vec<Axis<'a>>,
}

impl<'a> Space<'a> {
    /// `None` if the table has too few measurements for closeness to mean anything.
    pub fn new(table: &'a Table<'a>) -> Option<Self> {
        let sample = &table.sample;
        let rows =
            sample.iter().step_by(sample.len().div_ceil(ROWS_READ).max(1)).map(|&row| row as usize);
        let varied = table.usable().filter(|it| it.ranks.n_distinct >= FEWEST_VALUES);
        let axes = varied
            .filter_map(|it| Axis::from_rows(&it.column.name, it.column.numbers()?, rows.clone()));
        let axes: Vec<Axis> = axes.take(MOST_COLUMNS).collect();
        (axes.len() >= 2).then_some(Self { table, axes })
    }

    /// `false` if the first column alone tells all `rows` apart.
    pub fn has_ties(&self, rows: &[u32]) -> bool {
        let mut seen = FxHashSet::with_capacity_and_hasher(rows.len(), Default::default());
        !rows.iter().all(|&row| seen.insert(mix((self.axes[0].at(row) + 0.0).to_bits().into())))
    }

    /// Halves `rows` at medians, which keeps close rows together, until no cell has more than
    /// `most_rows`. Gives the cells that hold one of the `anchors`, or all if those are `None`.
    /// `depth` counts the cuts so far.
    pub fn cells(
        &self,
        mut rows: Vec<u32>,
        most_rows: usize,
        anchors: Option<&[u32]>,
        depth: usize,
    ) -> Vec<Vec<u32>> {
        if rows.is_empty() || anchors.is_some_and(<[_]>::is_empty) {
            return Vec::new();
        }
        let hashes = &self.table.row_hashes;
        // Only copies of one row can outlast so many cuts.
        if rows.len() <= most_rows || depth > 200 {
            rows.sort_by_cached_key(|&row| hashes[row as usize]);
            rows.truncate(most_rows);
            return vec![rows];
        }
        let axis = &self.axes[depth % self.axes.len()];
        let limit = u64::MAX / rows.len() as u64 * 200;
        let drawn = rows_where(rows.len(), |at| hashes[rows[at] as usize] <= limit);
        let drawn = Vec::from_iter(drawn.iter().map(|&at| f64::from(axis.at(rows[at as usize]))));
        let cut = if drawn.is_empty() { 0.0 } else { median(&drawn) as f32 };
        let is_below = Vec::from_iter(rows.iter().map(|&row| axis.at(row) <= cut));
        let side = |below| gather(&rows, &rows_where(rows.len(), |at| is_below[at] == below));
        let (below, above) = (side(true), side(false));
        drop((rows, is_below));
        let next = |rows, below: bool| {
            let on_side = |row: &u32| (axis.at(*row) <= cut) == below;
            let anchors = anchors.map(|all| Vec::from_iter(all.iter().copied().filter(on_side)));
            self.cells(rows, most_rows, anchors.as_deref(), depth + 1)
        };
        let (mut cells, others) = rayon::join(|| next(below, true), || next(above, false));
        cells.extend(others);
        cells
    }
}
