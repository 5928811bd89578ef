//! A holdout whose test rows must come from given rows, because the others have been seen.

use super::overlap::Overlap;
use super::purge::Dropped;
use super::sides::{Bits, Split, shares_code};
use super::splitter::Holdout;
use super::structure::Structure;
use crate::data::target::Target;

/// An earlier test set is kept whole up to this multiple of the size that was asked for.
const MOST_OVERSIZE: f64 = 1.5;

impl Holdout {
    /// The groups that are wholly `unseen` become the test side, if that obeys the declaration and
    /// is about the right size. Otherwise the test side keeps only its unseen rows. Its others train,
    /// unless they share a group with it or are as late as it; the count of those is returned.
    pub fn test_within(&mut self, unseen: &[u32], target: &Target, structure: &Structure) -> usize {
        let singles = Vec::from_iter(0..target.n_rows() as u32);
        let groups = structure.binding_groups().unwrap_or(&singles);
        let unseen = Bits::of(target.n_rows(), unseen);
        let is_seen = |&row: &u32| !unseen.contains(row as usize);
        let seen: Vec<u32> = target.known_rows().into_iter().filter(is_seen).collect();
        let has_seen_group = shares_code(groups, &seen);
        let (train, test) = target.known_rows().into_iter().partition(|&row| has_seen_group(row));
        let mut whole = Split { train, test };
        let (mut freed, kept): (Vec<u32>, Vec<u32>) = self.test.iter().copied().partition(is_seen);

        let sizes = kept.len() + 1..=(MOST_OVERSIZE * self.test.len() as f64) as usize;
        let mut dropped = Dropped::default();
        structure.purge(&mut whole.train, &whole.test, &mut dropped);
        let valid = !whole.train.is_empty() && Overlap::of(&whole, structure).too_early == 0;
        if valid && self.validation.is_empty() && sizes.contains(&whole.test.len()) {
            (self.train, self.test, self.dropped) = (whole.train, whole.test, dropped);
            return 0;
        }
        let tied = shares_code(groups, &kept);
        freed.retain(|&row| structure.times.is_none() && !tied(row));
        let withdrawn = self.test.len() - kept.len() - freed.len();
        self.train.extend(freed);
        self.train.sort_unstable();
        self.test = kept;
        self.purge(structure);
        withdrawn
    }
}
