//! What a split made elsewhere does that the declaration forbids.

use serde::Serialize;

use super::groups::code_limit;
use super::splits::Bits;
use super::timeline::end_of_past;
use super::{Split, Structure};

/// Counts of test rows. All are zero for a split that obeys the declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Overlap {
    /// Those that also train.
    pub shared_rows: u32,
    /// Those whose group has training rows.
    pub seen_groups: u32,
    /// Those that are not later than every training row by more than the gap.
    pub too_early: u32,
}

impl Overlap {
    pub fn of(split: &Split, structure: &Structure) -> Self {
        let count = |breaks: &dyn Fn(u32) -> bool| {
            split.test.iter().filter(|&&row| breaks(row)).count() as u32
        };
        let trained = Bits::of(code_limit(&split.train).max(code_limit(&split.test)), &split.train);
        let seen_groups = structure.binding_groups().map_or(0, |groups| {
            let seen = Bits::of(code_limit(groups), &crate::frame::gather(groups, &split.train));
            count(&|row| seen.contains(groups[row as usize] as usize))
        });
        let too_early = structure.times.as_ref().map_or(0, |times| {
            let last = split.train.iter().map(|&row| times[row as usize]).fold(f64::MIN, f64::max);
            count(&|row| last >= end_of_past(times[row as usize], structure.gap))
        });
        Self { shared_rows: count(&|row| trained.contains(row as usize)), seen_groups, too_early }
    }
}
