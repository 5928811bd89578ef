//! One predictor against the target, as sorted codes that no order of rows can change.

use crate::data::frame::{Column, ColumnType, MISSING};
use crate::data::ranks::{Ranks, starts};
use crate::numeric::buckets::Buckets;
use crate::wording;

/// The distinct values that a column takes in some rows, ascending.
pub struct Levels<'a> {
    pub column: &'a Column<'a>,
    /// Whether the order of the levels means something.
    pub ordered: bool,
    pub counts: Vec<u32>,
    /// For each level, a row that has it.
    pub examples: Vec<u32>,
}

impl<'a> Levels<'a> {
    fn new(column: &'a Column<'a>, ranks: &Ranks, rows: &[u32], ordered: bool) -> Self {
        Self { column, ordered, counts: ranks.counts(), examples: ranks.examples(rows) }
    }

    pub fn name(&self) -> &'a str {
        &self.column.name
    }

    pub fn n_levels(&self) -> usize {
        self.counts.len()
    }

    pub fn is_numeric(&self) -> bool {
        self.column.numbers().is_some()
    }

    /// `NaN` for a category.
    pub fn number(&self, level: usize) -> f64 {
        self.column.numbers().map_or(f64::NAN, |values| values[self.examples[level] as usize])
    }

    /// The label as it is stored, or nothing for a number. It orders levels whatever their codes.
    pub fn text(&self, level: usize) -> &'a str {
        let code = self.column.number(self.examples[level]);
        self.column.labels().get(code as usize).map_or("", String::as_str)
    }

    pub fn label(&self, level: usize) -> String {
        wording::value(self.column, self.examples[level] as usize)
    }
}

/// The target in some rows, where it is never missing.
pub struct RankedTarget<'a> {
    pub rows: &'a [u32],
    pub codes: Vec<u32>,
    pub levels: Levels<'a>,
    /// Positions within `rows`, by ascending target.
    order: Vec<u32>,
}

impl<'a> RankedTarget<'a> {
    pub fn new(target: &'a Column<'a>, rows: &'a [u32]) -> Self {
        let mut outcome = Self::ordered(target, rows);
        outcome.levels.ordered = outcome.levels.is_numeric();
        outcome
    }

    /// Takes categories in the order of their codes.
    pub fn ordered(target: &'a Column<'a>, rows: &'a [u32]) -> Self {
        let ranks = Ranks::new(target, rows);
        let levels = Levels::new(target, &ranks, rows, true);
        let order = Buckets::new(&ranks.codes, ranks.n_distinct, |position| position as u32).values;
        Self { rows, codes: ranks.codes, levels, order }
    }
}

pub struct Pair<'a> {
    pub x: Levels<'a>,
    pub y: &'a Levels<'a>,
    /// Rows per target level, among those where the predictor is present.
    pub target_counts: Vec<u32>,
    /// Target codes, by level of the predictor and then ascending. Rows that lack it come last.
    targets: Vec<u32>,
    starts: Vec<u32>,
}

impl<'a> Pair<'a> {
    pub fn new(column: &'a Column<'a>, outcome: &'a RankedTarget<'a>) -> Self {
        Self::from_ranks(column, &Ranks::new(column, outcome.rows), outcome)
    }

    pub fn from_ranks(
        column: &'a Column<'a>,
        ranks: &Ranks,
        outcome: &'a RankedTarget<'a>,
    ) -> Self {
        let ordered = !matches!(column.column_type, ColumnType::Factor | ColumnType::Text);
        let x = Levels::new(column, ranks, outcome.rows, ordered);
        let starts = starts(&x.counts);
        let mut next = starts.clone();
        let mut targets = vec![0; outcome.rows.len()];
        let mut target_counts = outcome.levels.counts.clone();
        for &position in &outcome.order {
            let (code, target) = (ranks.codes[position as usize], outcome.codes[position as usize]);
            let slot = &mut next[(code as usize).min(x.n_levels())];
            targets[*slot as usize] = target;
            *slot += 1;
            target_counts[target as usize] -= u32::from(code == MISSING);
        }
        Self { x, y: &outcome.levels, target_counts, targets, starts }
    }

    pub fn n_rows(&self) -> usize {
        self.targets.len()
    }

    pub fn n_present(&self) -> usize {
        self.starts[self.x.n_levels()] as usize
    }

    pub fn n_targets_present(&self) -> usize {
        self.target_counts.iter().filter(|&&count| count > 0).count()
    }

    /// The ascending target codes at one level of the predictor.
    pub fn level(&self, level: usize) -> &[u32] {
        &self.targets[self.starts[level] as usize..self.starts[level + 1] as usize]
    }

    pub fn levels(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.x.n_levels()).map(|level| self.level(level))
    }

    /// The target codes of the rows that have the predictor, in its order.
    pub fn present(&self) -> &[u32] {
        &self.targets[..self.n_present()]
    }

    /// The ascending target codes of the rows that lack the predictor.
    pub fn absent(&self) -> &[u32] {
        &self.targets[self.n_present()..]
    }
}
