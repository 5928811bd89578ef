//! The levels of a column within which scores are compared.

use std::cmp::Reverse;

use serde::Serialize;

use super::frame::{Column, MISSING};
use super::ranks::Ranks;

/// Numbers with more distinct values are cut at their quartiles.
const MOST_VALUES: usize = 10;
/// Rarer categories are pooled.
const MOST_CATEGORIES: usize = 50;

#[derive(Default, Serialize)]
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
        let mut largest = Vec::from_iter(0..counts.len());
        largest.sort_by_key(|&rank| Reverse(counts[rank]));
        largest.truncate(MOST_CATEGORIES);
        let is_cut = column.numbers().is_some() && counts.len() > MOST_VALUES;
        let n_known = counts.iter().sum::<u32>() as usize;

        let (mut found, mut level_of_rank) = (Self::default(), vec![None; counts.len()]);
        let (mut n_below, mut last) = (0, None);
        for (rank, row) in ranks.examples(rows).into_iter().enumerate() {
            let key = if is_cut { 4 * n_below / n_known } else { rank };
            n_below += counts[rank] as usize;
            if is_cut || largest.contains(&rank) {
                if last.replace(key) != Some(key) {
                    found.lowest.push(row);
                }
                found.highest.truncate(found.lowest.len() - 1);
                level_of_rank[rank] = Some(found.highest.len() as u32);
                found.highest.push(row);
            }
        }
        let pool = found.lowest.len() as u32;
        let code = |&rank: &u32| match rank {
            MISSING => pool + 1,
            _ => level_of_rank[rank as usize].unwrap_or(pool),
        };
        Self { codes: ranks.codes.iter().map(code).collect(), ..found }
    }
}
