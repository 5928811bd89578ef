//! What the leakage rules share.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Thresholds;
use super::pair::{Pair, RankedTarget};
use crate::audit::names::Name;
use crate::audit::sample::draw;
use crate::audit::source::Source;
use crate::audit::table::Table;
use crate::audit::{Availability, Profile};
use crate::data::frame::{Column, Values};
use crate::data::ranks::{Ranks, commonest};

/// A rare outcome is topped up to this many rows of the screening sample.
const RARE_ROWS: usize = 250;
const MOST_STRATA: usize = 50;

pub struct Analysis<'a> {
    pub thresholds: &'a Thresholds,
    pub table: &'a Table<'a>,
    /// One per predictor.
    pub profiles: Vec<&'a Profile<'a>>,
    /// The target in the rows that rules screen on.
    pub sampled: RankedTarget<'a>,
    /// The share of rows that count as separate evidence: below 1 when whole groups share a target.
    independence: f64,
    everything: OnceLock<RankedTarget<'a>>,
}

impl<'a> Analysis<'a> {
    pub fn new(table: &'a Table<'a>, rows: &'a [u32]) -> Self {
        let predictors = table.input.predictors.columns.iter();
        Self {
            table,
            thresholds: table.thresholds,
            profiles: predictors.map(|column| table.profile(&column.name)).collect(),
            sampled: RankedTarget::new(&table.input.target, rows),
            independence: independence(table),
            everything: OnceLock::new(),
        }
    }

    pub fn columns(&self) -> &'a [Column<'a>] {
        &self.table.input.predictors.columns
    }

    pub fn name(&self, index: usize) -> &'a str {
        &self.columns()[index].name
    }

    pub fn names(&self, indices: &[usize]) -> Vec<&'a str> {
        indices.iter().map(|&index| self.name(index)).collect()
    }

    /// The words of a predictor's name that the target's lacks.
    pub fn own_name(&self, index: usize) -> Name {
        self.profiles[index].name.without(&self.table.target.name)
    }

    pub fn target(&self) -> &'a Column<'a> {
        &self.table.input.target
    }

    /// The target and its rounding, if it is a number.
    pub fn target_source(&self) -> Option<Source<'a>> {
        let values = self.target().numbers()?;
        Some(Source::new(&self.target().name, values, self.sampled.rows))
    }

    pub fn declared(&self, index: usize) -> Option<Availability> {
        self.table.input.availability[index]
    }

    pub fn is_past_target(&self, index: usize) -> bool {
        self.profiles[index].name.is_past_of(&self.table.target.name)
    }

    pub fn sample_is_whole(&self) -> bool {
        self.sampled.rows.len() == self.table.known_rows.len()
    }

    /// The target in every row where it is known.
    pub fn everything(&self) -> &RankedTarget<'a> {
        if self.sample_is_whole() {
            return &self.sampled;
        }
        // Made outside the lock: the sort is parallel, and a waiting thread may be given our job.
        if self.everything.get().is_none() {
            let _ = self.everything.set(RankedTarget::new(self.target(), &self.table.known_rows));
        }
        self.everything.get().unwrap_or(&self.sampled)
    }

    pub fn sampled_pair(&self, index: usize) -> Pair<'_> {
        let column = &self.columns()[index];
        if self.sampled.rows.len() == self.table.sample.len() {
            Pair::from_ranks(column, &self.profiles[index].ranks, &self.sampled)
        } else {
            Pair::new(column, &self.sampled)
        }
    }

    /// Whether a pattern is beyond chance, as the best of `tries`.
    pub fn is_significant(&self, surprisal: f64, tries: usize) -> bool {
        surprisal >= self.least_surprisal(tries)
    }

    pub fn least_surprisal(&self, tries: usize) -> f64 {
        (tries.max(1) as f64 / self.thresholds.chance).ln() / self.independence
    }
}

/// The shared sample, with more rows of any class that is rare in it. A numeric target that is
/// mostly one value has the other values as its rare class.
pub fn screening_rows(table: &Table) -> Vec<u32> {
    let Table { input, known_rows, sample, row_hashes, target, .. } = table;
    let commonest = commonest(&target.ranks.counts()).map(|code| code as u32);
    let usual = target.ranks.codes.iter().position(|&code| Some(code) == commonest);
    let (Some(usual), true) = (usual, sample.len() < known_rows.len()) else {
        return sample.clone();
    };
    let stratum = |row: u32| match &input.target.values {
        Values::Categories { codes, .. } => codes[row as usize] as usize,
        Values::Numbers(y) => usize::from(y[row as usize] == y[sample[usual] as usize]),
    };
    let mut seen = vec![0; target.level_counts.len().max(2)];
    sample.iter().for_each(|&row| seen[stratum(row)] += 1);
    if input.target.numbers().is_some() {
        seen[1] = RARE_ROWS;
    }
    if seen.len() > MOST_STRATA || seen.iter().all(|&count| count >= RARE_ROWS) {
        return sample.clone();
    }
    let is_rare = |row: &u32| seen[stratum(*row)] < RARE_ROWS;
    let mut rare = vec![Vec::new(); seen.len()];
    known_rows.iter().copied().filter(is_rare).for_each(|row| rare[stratum(row)].push(row));
    let mut rows: Vec<u32> = sample.iter().copied().filter(|row| !is_rare(row)).collect();
    rows.extend(rare.iter().flat_map(|rows| draw(row_hashes, rows, RARE_ROWS)));
    rows.sort_by_key(|&row| row_hashes[row as usize]);
    if rows.len() > sample.len() { rows } else { sample.clone() }
}

fn independence(table: &Table) -> f64 {
    let Some(group) = &table.input.group else { return 1.0 };
    let groups = Ranks::new(group, &table.sample);
    let mut outcome_of = FxHashMap::default();
    let mut pairs = groups.codes.iter().zip(&table.target.ranks.codes);
    let shared =
        pairs.all(|(group, outcome)| *outcome_of.entry(group).or_insert(outcome) == outcome);
    if shared { outcome_of.len() as f64 / groups.codes.len().max(1) as f64 } else { 1.0 }
}
