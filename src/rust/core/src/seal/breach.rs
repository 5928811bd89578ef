//! Whether a model has seen what a seal withholds.
//!
//! A row that merely equals a sealed one is not that row. So values are counted: a model is at fault
//! when it trained on a row's values more often than the development rows hold them. Where row names
//! have survived, they also tell equal rows apart.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::outline::{Origin, Outline};
use super::record::{CONTENTS_KEPT, Record, Rows, Sample, bucket_sums, named};

/// Both sides of a seal, in the columns that a model was fitted on.
pub struct Sealed<'a> {
    /// Its group and time are not read.
    pub development: Rows<'a>,
    /// The test rows, then those that the split left out to protect them. It has a group only if
    /// test entities have to be unseen.
    pub withheld: Rows<'a>,
    pub n_test: usize,
    /// The place in the table of each development row, then of each withheld one.
    pub positions: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Breach {
    SealedRows,
    /// Rows that the split put on neither side.
    LeftOutRows,
    SealedEntities,
    LaterRows,
    /// Rows from outside the table, whose entities or times the model did not record.
    UndeclaredRows,
    /// Development rows whose target was transformed, so that errors on the test mean nothing.
    OtherUnits,
}

/// How often one hash occurs.
#[derive(Clone, Copy, Default)]
struct Occurs {
    trained: u32,
    development: u32,
    test: u32,
    left_out: u32,
}

impl Occurs {
    fn withheld(&self) -> u32 {
        self.test + self.left_out
    }

    fn in_table(&self) -> u32 {
        self.development + self.withheld()
    }
}

impl Sealed<'_> {
    /// `all` holds the hash of every training row, if the caller still has them.
    pub fn breach(
        &self,
        record: &Record,
        outline: Option<&Outline>,
        all: Option<&[u64]>,
    ) -> Option<Breach> {
        let (contents, withheld) = (self.development.contents(), self.withheld.contents());
        let development: Vec<u64> = self.development.with_target().map(|r| contents[r]).collect();
        let sums = bucket_sums(development.iter().copied());
        if Sample::new(development.iter().copied(), CONTENTS_KEPT) == record.contents
            && (record.sums.is_empty() || record.sums == sums)
        {
            return None;
        }
        let by_name = self.occurrences_by_name(record, &contents, &withheld);
        let every_row = all.map(|all| Sample::new(all.iter().copied(), usize::MAX));
        let sample = every_row.as_ref().unwrap_or(&record.contents);
        let by_value = self.occurrences(sample, &development, &withheld);

        let from_outside = by_value.iter().filter(|occurs| occurs.in_table() == 0).count();
        let is_resampled = by_name.iter().any(|occurs| occurs.trained > 1)
            || by_value.iter().any(|occurs| occurs.trained > occurs.in_table());
        // Once rows are repeated or added, a count above the development rows' shows nothing.
        let seen = by_value.iter().filter(|occurs| {
            occurs.withheld() > 0
                && occurs.trained > occurs.development
                && (occurs.development == 0 || !is_resampled)
        });
        let by_chance = chance_matches(from_outside, &development, &withheld);
        let is_telling = seen.clone().count() as f64 > by_chance + 4.0 * by_chance.sqrt();
        let seen = (seen.filter(|_| is_telling))
            .chain(by_name.iter().filter(|occurs| occurs.withheld() > 0))
            .map(|occurs| occurs.test > 0);
        let singled_out = (withheld.iter().enumerate())
            .filter(|&(_, &hash)| !is_resampled && is_the_difference(hash, &record.sums, &sums))
            .map(|(row, _)| row < self.n_test);
        let is_test_set =
            Sample::new(withheld[..self.n_test].iter().copied(), CONTENTS_KEPT) == record.contents;
        match seen.chain(singled_out).chain(is_test_set.then_some(true)).max() {
            Some(true) => Some(Breach::SealedRows),
            Some(false) => Some(Breach::LeftOutRows),
            None if from_outside == 0 => self.declared_breach(record, false),
            None => self.breach_by_strangers(record, outline),
        }
    }

    /// Rows that the hashes take for strangers may be the table's own, rescaled or cleaned.
    fn breach_by_strangers(&self, record: &Record, outline: Option<&Outline>) -> Option<Breach> {
        let origin =
            |outline: &Outline| outline.origin(&self.development, &self.withheld, &self.positions);
        match outline.and_then(origin) {
            Some(Origin::Withheld) => Some(Breach::SealedRows),
            Some(Origin::OtherUnits) => Some(Breach::OtherUnits),
            origin => self.declared_breach(record, origin.is_none()),
        }
    }

    fn occurrences(&self, sample: &Sample, development: &[u64], withheld: &[u64]) -> Vec<Occurs> {
        let start = |&(hash, trained): &(u64, u32)| (hash, Occurs { trained, ..Occurs::default() });
        let mut found: FxHashMap<u64, Occurs> = sample.counts.iter().map(start).collect();
        let mut count = |hashes: &[u64], add: fn(&mut Occurs)| {
            for hash in hashes.iter().filter(|&&hash| hash <= sample.bound) {
                found.get_mut(hash).map(add);
            }
        };
        count(development, |occurs| occurs.development += 1);
        count(&withheld[..self.n_test], |occurs| occurs.test += 1);
        count(&withheld[self.n_test..], |occurs| occurs.left_out += 1);
        found.into_values().collect()
    }

    /// Empty unless the training rows kept the table's names: a tibble numbers its rows afresh.
    fn occurrences_by_name(&self, record: &Record, ours: &[u64], withheld: &[u64]) -> Vec<Occurs> {
        let with_names = |contents: &[u64], names: &[u64]| -> Vec<u64> {
            contents.iter().zip(names).map(|(&content, &name)| named(content, name)).collect()
        };
        let withheld = with_names(withheld, &self.withheld.names);
        let renumbered: Vec<u64> = (1..=ours.len() as u64).collect();
        let renumbered = self.occurrences(&record.named, &with_names(ours, &renumbered), &withheld);
        if renumbered.iter().all(|occurs| occurs.development > 0) {
            return Vec::new();
        }
        let ours = with_names(ours, &self.development.names);
        let found = self.occurrences(&record.named, &ours, &withheld);
        // Names can repeat once their suffixes are gone, and then they tell nothing apart.
        if found.iter().all(|occurs| occurs.in_table() == 1) { found } else { Vec::new() }
    }

    fn declared_breach(&self, record: &Record, has_outside_rows: bool) -> Option<Breach> {
        let unrecorded = has_outside_rows.then_some(Breach::UndeclaredRows);
        let entities = self.withheld.entities().and_then(|entities| {
            let Some(trained) = &record.entities else { return unrecorded };
            let found = self.occurrences(trained, &[], &entities);
            found.iter().any(|occurs| occurs.test > 0).then_some(Breach::SealedEntities)
        });
        entities.or_else(|| {
            let times = &self.withheld.times()?[..self.n_test];
            let Some(latest) = record.latest else { return unrecorded };
            times.iter().any(|&time| time <= latest).then_some(Breach::LaterRows)
        })
    }
}

/// How many rows from another table would equal a withheld row by coincidence, judging by how many
/// withheld rows equal a development row.
fn chance_matches(from_outside: usize, development: &[u64], withheld: &[u64]) -> f64 {
    if from_outside == 0 {
        return 0.0;
    }
    let distinct: FxHashSet<u64> = withheld.iter().copied().collect();
    let shared: FxHashSet<&u64> = development.iter().filter(|h| distinct.contains(h)).collect();
    let (shared, apart) = (shared.len() as f64, (distinct.len() - shared.len()) as f64);
    from_outside as f64 * shared / (apart + 1.0) * withheld.len() as f64 / development.len() as f64
}

/// Whether adding this one row to the development rows gives the training rows' sum in its bucket.
fn is_the_difference(hash: u64, trained: &[u64], development: &[u64]) -> bool {
    let bucket = hash as usize % development.len();
    trained.get(bucket) == Some(&development[bucket].wrapping_add(hash))
}
