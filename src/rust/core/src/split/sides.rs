//! The rows on each side of a split.

use serde::{Deserialize, Serialize};

use super::groups::code_limit;
use crate::data::frame::gather;
use crate::numeric::vector::rows_where;

/// The fold of a row that no split tests.
pub const NO_FOLD: u32 = u32::MAX;
/// The parts of a holdout.
pub(super) const TRAIN: u32 = 0;
pub(super) const VALIDATION: u32 = 1;
pub(super) const TEST: u32 = 2;

/// Ascending, zero-based rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Split {
    pub train: Vec<u32>,
    pub test: Vec<u32>,
}

impl Split {
    /// `sides` says whether a row trains and whether it is tested.
    pub(super) fn of(n_rows: usize, sides: impl Fn(usize) -> (bool, bool)) -> Self {
        Self {
            train: rows_where(n_rows, |row| sides(row).0),
            test: rows_where(n_rows, |row| sides(row).1),
        }
    }

    pub(super) fn of_parts(parts: &[u32]) -> Self {
        Self::of(parts.len(), |row| (parts[row] == TRAIN, parts[row] == TEST))
    }
}

/// Tells whether a row has the code of one of `rows`.
pub(super) fn shares_code<'a>(codes: &'a [u32], rows: &[u32]) -> impl Fn(u32) -> bool + use<'a> {
    let found = Bits::of(code_limit(codes), &gather(codes, rows));
    move |row| found.contains(codes[row as usize] as usize)
}

/// A set of small numbers, a bit each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Bits(#[serde(with = "serde_bytes")] Vec<u8>);

impl Bits {
    pub(super) fn of(limit: usize, members: &[u32]) -> Self {
        let mut bytes = vec![0; limit.div_ceil(8)];
        members.iter().for_each(|&member| bytes[member as usize / 8] |= 1 << (member % 8));
        Self(bytes)
    }

    pub(super) fn count(&self) -> u32 {
        self.0.iter().map(|byte| byte.count_ones()).sum()
    }

    pub(super) fn contains(&self, member: usize) -> bool {
        (self.0[member / 8] >> (member % 8)) & 1 == 1
    }
}
