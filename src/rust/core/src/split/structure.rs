//! What ties rows together: groups, time and place.

use super::buffer::Buffer;
use super::span::Span;
use crate::data::frame::gather;

#[derive(Clone, Debug, Default)]
pub struct Structure {
    /// One code per row. Rows with equal codes stay on one side of every split. Codes are small,
    /// but need not be consecutive.
    pub groups: Option<Vec<u32>>,
    /// Beside `groups`, the codes of a second entity. Test rows share neither with training rows.
    pub crossed: Option<Vec<u32>>,
    /// One finite time per row. Every split trains on the past and tests on the future.
    pub times: Option<Vec<f64>>,
    /// Beside `times`, when each row's target became known: at its time or later, if ever.
    pub outcome_times: Option<Vec<f64>>,
    /// Test rows are later than training rows by more than this.
    pub gap: Span,
    /// Under time, lets a group be on both sides.
    pub known_groups: bool,
    pub buffer: Option<Buffer>,
}

impl Structure {
    pub fn rows_are_independent(&self) -> bool {
        self.groups.is_none() && self.times.is_none()
    }

    /// The groups that no split may divide.
    pub fn binding_groups(&self) -> Option<&[u32]> {
        self.groups.as_deref().filter(|_| !(self.known_groups && self.times.is_some()))
    }

    /// The two entities of which test rows share neither with training rows.
    pub fn binding_pair(&self) -> Option<[&[u32]; 2]> {
        Some([self.binding_groups()?, self.crossed.as_deref()?])
    }

    /// Whether the target of `row` may be used at `time`: it is past the gap, and known.
    pub fn is_finished(&self, row: u32, time: f64) -> bool {
        let row = row as usize;
        self.times.as_ref().is_none_or(|times| times[row] < self.gap.limit(time))
            && self.outcome_times.as_ref().is_none_or(|known| known[row] <= time)
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        Self {
            groups: self.groups.as_ref().map(|groups| gather(groups, rows)),
            crossed: self.crossed.as_ref().map(|groups| gather(groups, rows)),
            times: self.times.as_ref().map(|times| gather(times, rows)),
            outcome_times: self.outcome_times.as_ref().map(|times| gather(times, rows)),
            gap: self.gap.clone(),
            known_groups: self.known_groups,
            buffer: self.buffer.as_ref().map(|buffer| buffer.take(rows)),
        }
    }
}
