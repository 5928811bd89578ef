//! What a split made elsewhere does that the declaration forbids.

use serde::Serialize;

use super::groups::code_limit;
use super::sides::{Bits, shares_code};
use super::span::Span;
use super::{Split, Structure};

/// Counts of test rows. All are zero for a split that obeys the declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Overlap {
    /// Those that also train.
    pub shared_rows: u32,
    /// Those whose group, or crossed entity, has training rows.
    pub seen_groups: u32,
    /// Those that are not later than every training row by more than the gap.
    pub too_early: u32,
}

impl Overlap {
    pub fn of(split: &Split, structure: &Structure) -> Self {
        let trained = Bits::of(code_limit(&split.train).max(code_limit(&split.test)), &split.train);
        let shared = split.test.iter().filter(|&&row| trained.contains(row as usize));
        let seen = structure.binding_groups().map(|groups| {
            let mut rows: Vec<u32> = split.seen(groups).collect();
            rows.extend(structure.crossed.iter().flat_map(|crossed| split.seen(crossed)));
            Bits::of(groups.len(), &rows).count()
        });
        let early = structure.times.as_ref().map(|at| split.too_early(at, &structure.gap).count());
        Self {
            shared_rows: shared.count() as u32,
            seen_groups: seen.unwrap_or(0),
            too_early: early.unwrap_or(0) as u32,
        }
    }
}

impl Split {
    /// The test rows whose code a training row has too.
    pub fn seen(&self, codes: &[u32]) -> impl Iterator<Item = u32> {
        let is_seen = shares_code(codes, &self.train);
        self.test.iter().copied().filter(move |&row| is_seen(row))
    }

    /// The test rows that are not later than every training row by more than `gap`.
    pub fn too_early(&self, times: &[f64], gap: &Span) -> impl Iterator<Item = u32> {
        let last = self.train.iter().map(|&row| times[row as usize]).fold(f64::MIN, f64::max);
        self.test.iter().copied().filter(move |&row| last >= gap.limit(times[row as usize]))
    }
}
