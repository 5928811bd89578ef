//! Purging: once a scheme has drawn the sides, the rows that still tie them together are dropped.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::forward::held_out_groups;
use super::groups::Grouping;
use super::sides::{NO_FOLD, shares_code};
use super::structure::Structure;
use crate::Error;
use crate::runtime::seed::Seed;

/// The rows that a split gives up, each under its first reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    /// Test rows have to be both later and from unseen groups.
    pub cost: u32,
    /// They would put one of two crossed entities on both sides.
    pub crossed: u32,
    /// Their outcome was not known by the first test time.
    pub unfinished: u32,
    /// They lie within the buffer of a test row.
    pub buffered: u32,
}

impl Dropped {
    /// The refusal of a split that has nothing left on one side.
    pub(super) fn refusal(self) -> Error {
        let advice = if self.unfinished > 0 {
            "no earlier outcome is known by the first test time. Check `outcome_time_variable`, or \
             ask for fewer splits"
        } else if self.buffered > 0 {
            "every training row is within the buffer of a test row. Lower `buffer`, or raise \
             `block_size`"
        } else {
            "the two entities of `group_variable` have too few values for test rows that share \
             neither with training rows. Declare only the one that will be new"
        };
        Error::BadInput(format!("A split is left with an empty side: {advice}."))
    }
}

impl Structure {
    pub fn needs_purging(&self) -> bool {
        self.binding_pair().is_some() || self.outcome_times.is_some() || self.buffer.is_some()
    }

    /// Drops the rows of `train` that would tell of `test`, and adds them to `dropped`.
    pub(super) fn purge(&self, train: &mut Vec<u32>, test: &[u32], dropped: &mut Dropped) {
        for codes in self.binding_pair().into_iter().flatten() {
            dropped.crossed += drop_rows(train, shares_code(codes, test));
        }
        if let (Some(times), Some(known)) = (&self.times, &self.outcome_times) {
            let first = test.iter().map(|&row| times[row as usize]).fold(f64::INFINITY, f64::min);
            dropped.unfinished += drop_rows(train, |row| known[row as usize] > first);
        }
        if let Some(buffer) = &self.buffer {
            dropped.buffered += drop_rows(train, buffer.around(test));
        }
    }
}

/// Gives each value of `entity` to part `late` or to the parts before it, as [`held_out_groups`]
/// says, and counts the rows that this drops. Purging alone would leave no training rows where
/// entities are fully crossed.
pub(super) fn separate(
    parts: &mut [u32],
    late: u32,
    entity: &Grouping,
    odds_factor: f64,
    seed: Seed,
) -> u32 {
    let sides = |row: usize| (parts[row] < late, parts[row] == late);
    let held = held_out_groups(entity, sides, odds_factor, seed);
    let mut dropped = 0;
    for (part, &value) in parts.iter_mut().zip(&entity.of_row) {
        if *part <= late && (*part == late) != held.contains(value as usize) {
            *part = NO_FOLD;
            dropped += 1;
        }
    }
    dropped
}

fn drop_rows(rows: &mut Vec<u32>, is_dropped: impl Fn(u32) -> bool + Sync) -> u32 {
    const ROWS_PER_JOB: usize = 1 << 14;
    let before = rows.len();
    let all = rows.par_iter().copied().with_min_len(ROWS_PER_JOB);
    *rows = all.filter(|&row| !is_dropped(row)).collect();
    (before - rows.len()) as u32
}
