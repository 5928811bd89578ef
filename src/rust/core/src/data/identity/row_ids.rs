//! What is kept of rows in order to know them later: hashes, and no value.

use std::mem::replace;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::agreement::{Step, is_irregular, match_chance, sample_rows};
use super::hash::row_hashes;
use crate::data::frame::{Column, Frame, gather};

/// Predictors have a field each while all fields together hold no more hashes than this.
const HASH_BUDGET: usize = 1 << 14;
const PREDICTOR_FIELDS: std::ops::RangeInclusive<usize> = 2..=48;
/// The low bits of a stored hash give way to a [`Step`].
const STEP_MASK: u32 = 0b11;

type RowHasher = fn(usize, &[&Column]) -> Vec<u64>;

pub struct Table<'a> {
    pub frame: Frame<'a>,
    /// Whether the first column is a target.
    pub has_target: bool,
}

impl<'a> Table<'a> {
    pub fn target(&self) -> Option<&Column<'a>> {
        self.frame.columns.first().filter(|_| self.has_target)
    }

    pub fn predictors(&self) -> &[Column<'a>] {
        self.frame.columns.get(usize::from(self.has_target)..).unwrap_or_default()
    }

    /// The target, then the predictors by name.
    pub fn in_name_order(&self) -> Vec<&Column<'a>> {
        let mut predictors = Vec::from_iter(self.predictors());
        predictors.sort_by_key(|column| &column.name);
        self.target().into_iter().chain(predictors).collect()
    }
}

/// One column, or several hashed together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    pub(super) columns: Vec<String>,
    pub(super) is_irregular: bool,
    /// Four bytes a row: 30 bits of hash, and the step from the row before.
    #[serde(with = "serde_bytes")]
    cells: Vec<u8>,
}

impl Field {
    pub fn new(columns: Vec<String>, cells: impl Iterator<Item = (u64, Step)>) -> Self {
        let cell = |(hash, step)| (Self::shorten(hash) | step as u32).to_le_bytes();
        let cells = Vec::from_iter(cells.map(cell));
        Self { columns, is_irregular: true, cells: cells.into_flattened() }
    }

    fn of(columns: &[&Column], rows: &[u32]) -> Self {
        let hashes = row_hashes(columns[0].n_rows(), columns);
        let kept = rows.iter().map(|&row| hashes[row as usize]);
        let names = columns.iter().map(|column| column.name.clone()).collect();
        let field = if let [column] = columns {
            let mut last = f64::NAN;
            let numbers = rows.iter().map(|&row| column.number(row));
            let steps = numbers.map(|number| Step::from_to(replace(&mut last, number), number));
            Self::new(names, kept.zip(steps))
        } else {
            Self::new(names, kept.map(|hash| (hash, Step::Unknown)))
        };
        Self { is_irregular: columns.iter().any(|column| is_irregular(column)), ..field }
    }

    pub(super) fn shorten(hash: u64) -> u32 {
        hash as u32 & !STEP_MASK
    }

    pub(super) fn hashes(&self) -> impl Iterator<Item = u32> {
        let hash = |cell: &[u8]| u32::from_le_bytes([cell[0], cell[1], cell[2], cell[3]]);
        self.cells.chunks_exact(4).map(move |cell| hash(cell) & !STEP_MASK)
    }

    pub(super) fn step(&self, row: usize) -> Step {
        Step::ALL[(u32::from(self.cells[4 * row]) & STEP_MASK) as usize]
    }
}

/// Every row is kept, and every column is in one field. So equal rows are always known, and a
/// changed column spoils its own field only.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowIds {
    pub target: Option<String>,
    /// In the table's order.
    pub predictors: Vec<String>,
    /// The target, the most varied predictors, and the other predictors together.
    pub fields: Vec<Field>,
    /// Each row's name or number. Empty for 1, 2, 3 and so on.
    #[serde(with = "crate::store::bulk")]
    pub names: Vec<u32>,
    /// Takes the place of [`row_hashes`] for hashes of an earlier format.
    #[serde(skip)]
    pub hasher: Option<RowHasher>,
}

impl RowIds {
    /// Of the given `rows`. `names` has an entry for each row of the table.
    pub fn new(table: &Table, rows: &[u32], names: &[u32]) -> Self {
        let (fewest, most) = PREDICTOR_FIELDS.into_inner();
        Self::with_fields(table, rows, names, (HASH_BUDGET / rows.len().max(1)).clamp(fewest, most))
    }

    /// For rows that are not stored, so that size does not matter.
    pub(super) fn in_full(table: &Table) -> Self {
        let rows = Vec::from_iter(0..table.frame.n_rows as u32);
        let names = Vec::from_iter(1..=rows.len() as u32);
        Self::with_fields(table, &rows, &names, *PREDICTOR_FIELDS.end())
    }

    fn with_fields(table: &Table, rows: &[u32], names: &[u32], n_fields: usize) -> Self {
        let n_rows = table.frame.n_rows;
        let sample = Vec::from_iter(sample_rows(n_rows));
        let chance = |column: &Column| {
            match_chance(row_hashes(sample.len(), &[&column.take(&sample)]), n_rows)
        };
        let mut columns = table.in_name_order();
        let (target, predictors) = columns.split_at_mut(usize::from(table.has_target));
        let n_ranked = predictors.len().min(*PREDICTOR_FIELDS.end());
        predictors[..n_ranked]
            .par_sort_by_cached_key(|it| (chance(it).to_bits(), !is_irregular(it)));
        let (alone, together) = predictors.split_at(predictors.len().min(n_fields - 1));
        let groups = target.chunks(1).chain(alone.chunks(1)).chain([together]);
        let groups = Vec::from_iter(groups.filter(|it| !it.is_empty()));
        let fields = groups.into_par_iter().map(|it| Field::of(it, rows)).collect();

        // Names tell equal rows apart, so a long table of measurements can do without.
        let is_distinct = alone.first().is_some_and(|it| chance(it) * n_rows as f64 <= 1.5);
        let is_needless = (is_distinct && rows.len() > HASH_BUDGET)
            || rows.iter().zip(1..).all(|(&row, number)| names[row as usize] == number);
        let names = if is_needless { Vec::new() } else { gather(names, rows) };
        Self {
            target: table.target().map(|column| column.name.clone()),
            predictors: table.predictors().iter().map(|column| column.name.clone()).collect(),
            fields,
            names,
            hasher: None,
        }
    }

    pub fn n_rows(&self) -> usize {
        self.fields.first().map_or(0, |field| field.cells.len() / 4)
    }

    /// Whether stored ids can be linked without a panic.
    pub fn is_sound(&self) -> bool {
        let is_whole = |it: &Field| !it.columns.is_empty() && it.cells.len() == 4 * self.n_rows();
        self.fields.iter().all(is_whole) && [0, self.n_rows()].contains(&self.names.len())
    }
}
