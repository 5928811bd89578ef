//! The audit of a split made elsewhere. The table holds its training rows, then its test rows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::Role;
use super::near::Space;
use super::{Table, duplicates, entity, key_at, number_at, undeclared_time};
use crate::audit::{Finding, Input, Ruleset, Severity, Survey, Topic, wording};
use crate::frame::{Column, Values};
use crate::{Context, Result};

/// Test rows are compared with the training rows of their cell; large tables get smaller cells.
const CELL_ROWS: [usize; 2] = [20_000, 1000];

struct Sides<'a> {
    table: &'a Table<'a>,
    n_train: u32,
    n_rows: u32,
    /// Equal for rows that are equal in every column but the target.
    contents: Vec<u64>,
}

/// `namesakes` has, for each test row, the training row with the same row name, if there is one.
pub fn audit_split(
    input: &Input,
    n_train: u32,
    namesakes: &[Option<u32>],
    ruleset: &Ruleset,
    context: &Context,
) -> Result<Vec<Finding>> {
    let survey = Survey::new(input, ruleset.leakage.sample_rows, context)?;
    let table = Table::new(&survey, &ruleset.table, context)?;
    let n_rows = input.predictors.n_rows as u32;
    let contents = table.contents(&Vec::from_iter(0..n_rows), |it| it.is_predictor);
    let sides = Sides { table: &table, n_train, n_rows, contents };
    let mut found = Vec::from_iter(sides.shared_rows(namesakes, context)?);
    found.extend(sides.near_copies(context)?);
    found.extend(input.group.as_ref().and_then(|group| sides.shared_groups(group)));
    found.extend(input.time.as_ref().and_then(|time| sides.time_overlap(time)));
    let column = |found: &Finding| {
        let name = found.predictors.first()?;
        table.columns.iter().map(|it| it.column).find(|column| column.name == *name)
    };
    let entities = entity::findings(&table, context)?.into_iter();
    found.extend(
        entities.filter(|it| column(it).is_some_and(|it| !sides.shared_values(it).is_empty())),
    );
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
        let spread = |row| crate::audit::sample::mix(key(row));
        let first: FxHashMap<u64, u32> =
            (0..self.n_train).rev().map(|row| (spread(row), row)).collect();
        self.test().map(|row| first.get(&spread(row)).copied()).collect()
    }

    fn shared_rows(&self, namesakes: &[Option<u32>], context: &Context) -> Result<Option<Finding>> {
        let table = self.table;
        let content = |row: u32| self.contents[row as usize];
        let equal = self.matches(content);
        let copies = duplicates::find(table, context)?;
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
            return Ok(Some(finding(
                Severity::Block,
                "shared_rows",
                "Rows on both sides",
                message,
            )));
        }
        let n_equal = equal.iter().flatten().count();
        let message = format!(
            "{} equal a training row in every predictor. The columns have so few combinations that \
             chance explains it; with an id column, real copies could be told apart.",
            self.test_rows(n_equal)
        );
        let found = finding(Severity::Info, "equal_rows", "Rows that coincide", message);
        Ok((n_equal > 0 && !table.survey.input.predictors.columns.is_empty()).then_some(found))
    }

    fn near_copies(&self, context: &Context) -> Result<Option<Finding>> {
        let Some(space) = Space::new(self.table) else { return Ok(None) };
        let most_rows = CELL_ROWS[usize::from(self.n_rows as usize > CELL_ROWS[0])];
        let content = |row: u32| self.contents[row as usize];
        let mut found = Vec::new();
        for cell in space.cells((0..self.n_rows).collect(), most_rows, true) {
            let (mut train, mut test): (Vec<u32>, Vec<u32>) =
                cell.iter().partition(|&&row| row < self.n_train);
            let mut seen = FxHashSet::default();
            train.retain(|&row| seen.insert(content(row)));
            test.retain(|&row| !seen.contains(&content(row)));
            found.extend(space.neighbours(&test, &train, context)?);
        }
        let close = space.too_close(found, false);
        Ok(close.iter().map(|it| it.rows).min().map(|pair| {
            let message = format!(
                "{} are far closer to a training row, over {} numeric columns, than chance allows, \
                 such as {}. If they share a source, split by it; otherwise keep one of each.",
                self.test_rows(close.len()),
                space.n_columns(),
                self.example(pair)
            );
            finding(Severity::Warn, "near_duplicates", "Near copies on both sides", message)
        }))
    }

    /// The test rows whose value the training rows have too.
    fn shared_values(&self, column: &Column) -> Vec<u32> {
        let matches = self.matches(|row| key_at(column, row));
        let shared = self.test().zip(matches).filter(|(_, found)| found.is_some());
        shared.map(|(row, _)| row).filter(|&row| !column.is_missing(row as usize)).collect()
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
        let found = finding(Severity::Block, "shared_groups", "Entities on both sides", message);
        (!rows.is_empty()).then(|| found.about([&group.name]))
    }

    fn time_overlap(&self, time: &Column) -> Option<Finding> {
        let at = |row: &u32| number_at(time, *row);
        let known = (0..self.n_train).filter(|row| !at(row).is_nan());
        let last = known.max_by(|a, b| at(a).total_cmp(&at(b)))?;
        let early = || self.test().filter(|row| at(row) <= at(&last));
        let first = early().min_by(|a, b| at(a).total_cmp(&at(b)))?;
        let message = format!(
            "{} are no later than the training set, which runs to {} in `{}`; the test set starts \
             at {}. Split again with `time_index_variable = \"{2}\"`.",
            self.test_rows(early().count()),
            wording::value(time, last as usize),
            time.name,
            wording::value(time, first as usize)
        );
        let title = "Training rows from the test period";
        Some(finding(Severity::Block, "time_overlap", title, message).about([&time.name]))
    }

    fn unseen_classes(&self, target: &Column) -> Option<Finding> {
        let Values::Categories { .. } = target.values else { return None };
        let unseen = self.test().zip(self.matches(|row| key_at(target, row)));
        let unseen =
            unseen.filter(|(row, found)| found.is_none() && !target.is_missing(*row as usize));
        let rows: Vec<u32> = unseen.map(|(row, _)| row).collect();
        let message = format!(
            "{} have a class of `{}` that no training row has: {}. No model can predict it. \
             Stratify the split, as `split_holdout()` does.",
            self.test_rows(rows.len()),
            target.name,
            wording::listed(&distinct_values(target, &rows), 5)
        );
        let found =
            finding(Severity::Warn, "unseen_class", "Classes only in the test set", message);
        (!rows.is_empty()).then_some(found)
    }
}

fn finding(severity: Severity, code: &'static str, title: &str, message: String) -> Finding {
    Finding::new(severity, Topic::Split, code, title, message)
}

/// In ascending order.
fn distinct_values(column: &Column, rows: &[u32]) -> Vec<String> {
    let mut rows = rows.to_vec();
    rows.sort_unstable_by(|&a, &b| number_at(column, a).total_cmp(&number_at(column, b)));
    rows.dedup_by_key(|row| key_at(column, *row));
    rows.into_iter().map(|row| wording::value(column, row as usize)).collect()
}
