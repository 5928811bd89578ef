//! The audit of a split made elsewhere. The table holds its training rows, then its test rows.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::near::{Among, too_close};
use super::neighbours::Neighbour;
use super::space::Space;
use super::{Table, duplicates, entity, undeclared_time};
use crate::audit::profile::Role;
use crate::audit::{Finding, Input, Ruleset, Topic};
use crate::data::frame::{Column, MISSING, Values};
use crate::data::identity::hash::row_hashes;
use crate::data::ranks::Ranks;
use crate::numeric::bits::mix;
use crate::split::Split;
use crate::split::copies::may_repeat;
use crate::{Context, Result, wording};

/// Test rows are compared with the training rows of their cell. Up to this many rows are one cell.
const ONE_CELL_ROWS: usize = 20_000;
const CELL_ROWS: usize = 1000;
/// A large table is screened for near copies on this many cells, and confirmed on all.
const CELLS_SCREENED: usize = 100;

struct Sides<'a> {
    table: &'a Table<'a>,
    n_train: u32,
    n_rows: u32,
    /// Equal for rows that are equal in every column but the target; `None` if no two rows are.
    contents: Option<Vec<u64>>,
}

/// What the table does not say of the split.
pub struct Boundary<'a> {
    pub n_train: u32,
    /// For each test row, the training row with the same row name, if there is one.
    pub namesakes: Vec<Option<u32>>,
    /// A second entity beside the group, and if there is one, the columns that make up the two.
    pub crossed: Option<Column<'a>>,
    pub declared: Vec<String>,
}

pub fn audit_split(
    input: &Input,
    Boundary { n_train, namesakes, crossed, declared }: Boundary,
    ruleset: &Ruleset,
    context: &Context,
) -> Result<Vec<Finding>> {
    let table = Table::new(input, &ruleset.thresholds, context)?;
    let n_rows = input.predictors.n_rows as u32;
    let contents = may_repeat(&input.predictors)
        .then(|| row_hashes(n_rows as usize, &Vec::from_iter(&input.predictors.columns)));
    let sides = Sides { table: &table, n_train, n_rows, contents };
    let mut found = Vec::from_iter(sides.shared_rows(&namesakes)?);
    found.extend(sides.near_copies()?);
    found.extend(crossed.iter().chain(&input.group).filter_map(|it| sides.shared_groups(it)));
    found.extend(input.time.as_ref().and_then(|time| sides.time_overlap(time)));
    found.extend(sides.unfinished_outcomes());
    let column = |found: &Finding| Some(table.profile(found.predictors.first()?).column);
    let is_shared =
        |it: &Column| !declared.contains(&it.name) && !sides.shared_values(it).is_empty();
    let entities = entity::findings(&table)?.into_iter();
    found.extend(entities.filter(|it| column(it).is_some_and(is_shared)));
    let clock = undeclared_time::finding(&table, true);
    found.extend(clock.filter(|it| column(it).is_some_and(|it| sides.time_overlap(it).is_some())));
    found.extend(sides.unseen_classes(&input.target));
    Ok(ruleset.policy.apply(found))
}

impl Sides<'_> {
    fn test(&self) -> std::ops::Range<u32> {
        self.n_train..self.n_rows
    }

    /// "12 of 50 test rows".
    fn test_rows(&self, count: usize) -> String {
        format!("{} of {} test rows", wording::count(count), wording::count(self.test().len()))
    }

    fn example(&self, [test, train]: [u32; 2]) -> String {
        format!("test row {} and training row {}", test - self.n_train + 1, train + 1)
    }

    /// For each test row, the first training row with the same key.
    fn matches(&self, key: impl Fn(u32) -> u64) -> Vec<Option<u32>> {
        let spread = |row| mix(key(row));
        let mut first: FxHashMap<u64, _> = self.test().map(|row| (spread(row), None)).collect();
        for row in (0..self.n_train).rev() {
            first.get_mut(&spread(row)).into_iter().for_each(|first| *first = Some(row));
        }
        self.test().map(|row| first[&spread(row)]).collect()
    }

    fn shared_rows(&self, namesakes: &[Option<u32>]) -> Result<Option<Finding>> {
        let (table, Some(contents)) = (self.table, &self.contents) else { return Ok(None) };
        let content = |row: u32| contents[row as usize];
        let equal = self.matches(content);
        let copies = duplicates::find(table)?;
        let copied = copies.map(|copies| self.matches(|row| copies.original[row as usize].into()));
        let labelled = |row: u32| {
            let mut identifiers = table.columns.iter().filter(|it| it.role == Role::Identifier);
            identifiers.any(|it| !it.column.is_missing(row as usize))
        };
        let source = |(place, row): (usize, u32)| {
            let namesake = namesakes.get(place).copied().flatten();
            let same =
                namesake.filter(|&other| other < self.n_train && content(other) == content(row));
            let found = same.or(equal[place].filter(|_| labelled(row)));
            Some([row, found.or_else(|| copied.as_ref()?[place])?])
        };
        let pairs: Vec<[u32; 2]> = self.test().enumerate().filter_map(source).collect();
        if let Some(&pair) = pairs.first() {
            let message = format!(
                "{} are also in the training set, such as {}. A model is scored on them from \
                 memory. Remove them from one side, or split again with `split_holdout()`.",
                self.test_rows(pairs.len()),
                self.example(pair)
            );
            return Ok(Some(Topic::Split.block("shared_rows", "Rows on both sides", message)));
        }
        let n_equal = equal.iter().flatten().count();
        let message = format!(
            "{} equal a training row in every predictor. The columns have so few combinations that \
             chance explains it; with an id column, real copies could be told apart.",
            self.test_rows(n_equal)
        );
        let found = Topic::Split.note("equal_rows", "Rows that coincide", message);
        Ok((n_equal > 0 && !table.input.predictors.columns.is_empty()).then_some(found))
    }

    fn near_copies(&self) -> Result<Option<Finding>> {
        let Some(space) = Space::new(self.table) else { return Ok(None) };
        let most_rows =
            if self.n_rows as usize > ONE_CELL_ROWS { CELL_ROWS } else { ONE_CELL_ROWS };
        let cells = space.cells((0..self.n_rows).collect(), most_rows, None, 0);
        let close_in_every = |step: usize, among| -> Result<_> {
            let found = cells.par_iter().step_by(step).map(|cell| self.across(&space, cell));
            let found = found.collect::<Result<Vec<_>>>()?;
            Ok(too_close(&space, found.into_iter().flatten().collect(), among))
        };
        // An odd step falls on both sides of every cut.
        let step = (cells.len() / CELLS_SCREENED) | 1;
        if step > 1 && close_in_every(step, Among::OtherRowsInPart)?.is_empty() {
            return Ok(None);
        }
        let close = close_in_every(1, Among::OtherRows)?;
        Ok(close.iter().map(|it| it.rows).min().map(|pair| {
            let message = format!(
                "{} are far closer to a training row, over {} numeric columns, than chance allows, \
                 such as {}. If they share a source, split by it; otherwise keep one of each.",
                self.test_rows(close.len()),
                space.axes.len(),
                self.example(pair)
            );
            Topic::Split.warn("near_duplicates", "Near copies on both sides", message)
        }))
    }

    /// The nearest training row in a cell to each of its test rows, exact copies aside.
    fn across(&self, space: &Space, cell: &[u32]) -> Result<Vec<Neighbour>> {
        let (mut train, mut test): (Vec<u32>, Vec<u32>) =
            cell.iter().partition(|&&row| row < self.n_train);
        if let Some(contents) = &self.contents {
            let mut seen = FxHashSet::default();
            train.retain(|&row| seen.insert(contents[row as usize]));
            test.retain(|&row| !seen.contains(&contents[row as usize]));
        }
        space.neighbours(&test, &train)
    }

    /// The rows of each side that have a value in `column`.
    fn present(&self, column: &Column) -> Split {
        Split { train: column.present(0..self.n_train), test: column.present(self.test()) }
    }

    /// The test rows whose value the training rows have too.
    fn shared_values(&self, column: &Column) -> Vec<u32> {
        let mut codes = Ranks::new(column, &Vec::from_iter(0..self.n_rows)).codes;
        codes.iter_mut().filter(|code| **code == MISSING).for_each(|code| *code = 0);
        self.present(column).seen(&codes).collect()
    }

    fn shared_groups(&self, group: &Column) -> Option<Finding> {
        let rows = self.shared_values(group);
        let values = distinct_values(group, &rows);
        let message = format!(
            "{} belong to a value of `{}` that is in the training set too: {}. The score will not \
             hold for new ones. Split again with `group_variable = \"{1}\"`.",
            self.test_rows(rows.len()),
            group.name,
            wording::listed(&values, 5)
        );
        let found = Topic::Split.block("shared_groups", "Entities on both sides", message);
        (!rows.is_empty()).then(|| found.about([&group.name]))
    }

    fn time_overlap(&self, time: &Column) -> Option<Finding> {
        let times: Vec<f64> = (0..self.n_rows).map(|row| time.number(row)).collect();
        let earlier = |a: &&u32, b: &&u32| times[**a as usize].total_cmp(&times[**b as usize]);
        let split = self.present(time);
        let early: Vec<u32> = split.too_early(&times, &Default::default()).collect();
        let (&first, &last) = (early.iter().min_by(earlier)?, split.train.iter().max_by(earlier)?);
        let message = format!(
            "{} are no later than the training set, which runs to {} in `{}`; the test set starts \
             at {}. Split again with `time_index_variable = \"{2}\"`.",
            self.test_rows(early.len()),
            wording::value(time, last as usize),
            time.name,
            wording::value(time, first as usize)
        );
        let title = "Training rows from the test period";
        Some(Topic::Split.block("time_overlap", title, message).about([&time.name]))
    }

    fn unfinished_outcomes(&self) -> Option<Finding> {
        let Input { delay, target, .. } = self.table.input;
        let delay = delay.as_ref()?;
        let (times, known) = (delay.times.as_ref()?, delay.outcome_times.as_ref()?);
        let first = self.test().map(|row| times[row as usize]).fold(f64::INFINITY, f64::min);
        let train = target.present(0..self.n_train);
        let late = train.iter().filter(|&&row| known[row as usize] > first).count();
        let message = format!(
            "In the training set, the outcome of {} was not known by the first test time. Split \
             again with `outcome_time_variable`.",
            wording::rows(late, train.len())
        );
        let title = "Training outcomes from the test period";
        (late > 0).then(|| Topic::Split.block("unfinished_outcomes", title, message))
    }

    fn unseen_classes(&self, target: &Column) -> Option<Finding> {
        let Values::Categories { .. } = target.values else { return None };
        let (mut rows, seen) = (target.present(self.test()), self.shared_values(target));
        rows.retain(|row| seen.binary_search(row).is_err());
        let message = format!(
            "{} have a class of `{}` that no training row has: {}. No model can predict it. \
             Stratify the split, as `split_holdout()` does.",
            self.test_rows(rows.len()),
            target.name,
            wording::listed(&distinct_values(target, &rows), 5)
        );
        let found = Topic::Split.warn("unseen_class", "Classes only in the test set", message);
        (!rows.is_empty()).then_some(found)
    }
}

/// In ascending order.
fn distinct_values(column: &Column, rows: &[u32]) -> Vec<String> {
    let examples = Ranks::new(column, rows).examples(rows);
    examples.into_iter().map(|row| wording::value(column, row as usize)).collect()
}
