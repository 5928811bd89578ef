//! The levels of a column within which scores are compared.

use std::cmp::Reverse;

use serde::Serialize;

use super::frame::Column;
use super::ranks::{Ranks, starts};

/// Numbers with more distinct values are cut at their quartiles.
const MOST_VALUES: usize = 10;
/// Rarer categories are pooled.
const MOST_CATEGORIES: usize = 50;

#[derive(Serialize)]
pub struct Subgroups {
    /// One per row given. The code after the last level is the pool, and the next is "missing".
    codes: Vec<u32>,
    /// For each level, a row with its least value and one with its greatest.
    lowest: Vec<u32>,
    highest: Vec<u32>,
}

impl Subgroups {
    pub fn new(column: &Column, rows: &[u32]) -> Self {
        let ranks = Ranks::new(column, rows);
        let counts = ranks.counts();
        let is_cut = column.numbers().is_some() && counts.len() > MOST_VALUES;
        let mut shown = Vec::from_iter(0..counts.len());
        if !is_cut {
            shown.sort_by_key(|&rank| Reverse(counts[rank]));
            shown.truncate(MOST_CATEGORIES);
            shown.sort_unstable();
        }
        let below = starts(&counts);
        let examples = ranks.examples(rows);
        let quarter = |rank: usize| 4 * below[rank] as usize / below[counts.len()] as usize;
        let levels = Vec::from_iter(shown.chunk_by(|&a, &b| is_cut && quarter(a) == quarter(b)));
        let pool = levels.len() as u32;
        let mut level_of_rank = vec![pool; counts.len()];
        for (level, ranks) in (0..).zip(&levels) {
            ranks.iter().for_each(|&rank| level_of_rank[rank] = level);
        }
        let code = |&rank: &u32| *level_of_rank.get(rank as usize).unwrap_or(&(pool + 1));
        Self {
            codes: ranks.codes.iter().map(code).collect(),
            lowest: levels.iter().map(|ranks| examples[ranks[0]]).collect(),
            highest: levels.iter().map(|ranks| examples[ranks[ranks.len() - 1]]).collect(),
        }
    }
}
