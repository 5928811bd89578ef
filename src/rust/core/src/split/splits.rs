//! A set of splits, stored compactly and expanded one at a time.

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::forward::Forward;
use super::groups::Grouping;
use super::purge::{Dropped, separate};
use super::sides::{Bits, NO_FOLD, Split, TEST, TRAIN};
use super::structure::Structure;
use crate::runtime::memory::afford;
use crate::runtime::seed::Seed;
use crate::store::payload::{Payload, SPLITS};
use crate::{Context, Result, fail};

/// Whether folds may look at the target to spread it evenly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Balance {
    Target,
    Blind,
}

/// One repeat of a scheme, which makes one or more splits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Round {
    Folds {
        k: usize,
        #[serde(with = "crate::store::bulk")]
        fold_of_row: Vec<u32>,
    },
    Forward(Forward),
    Single {
        train: Bits,
        test: Bits,
        #[serde(default)]
        dropped: Dropped,
    },
}

impl Round {
    pub(super) fn single(n_rows: usize, split: &Split, dropped: Dropped) -> Self {
        let (train, test) = (Bits::of(n_rows, &split.train), Bits::of(n_rows, &split.test));
        Self::Single { train, test, dropped }
    }

    /// The reason why a purged split cannot be used, if it has an empty side.
    fn emptied(&self) -> Option<Dropped> {
        let Self::Single { train, test, dropped } = self else { return None };
        (train.count() == 0 || test.count() == 0).then_some(*dropped)
    }

    fn count(&self) -> usize {
        match self {
            Self::Folds { k, .. } => *k,
            Self::Forward(forward) => forward.count(),
            Self::Single { .. } => 1,
        }
    }

    fn get(&self, n_rows: usize, index: usize) -> Split {
        match self {
            Self::Folds { fold_of_row, .. } => Split::of(n_rows, |row| {
                let (fold, tested) = (fold_of_row[row], fold_of_row[row] as usize == index);
                (!tested & (fold != NO_FOLD), tested)
            }),
            Self::Forward(forward) => forward.get(index),
            Self::Single { train, test, .. } => {
                Split::of(n_rows, |row| (train.contains(row), test.contains(row)))
            }
        }
    }
}

/// Travels as one payload per round, so that R can pick a round without reading the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Splits {
    pub(super) n_rows: usize,
    pub(super) rounds: Vec<Round>,
}

impl Splits {
    /// Splits made elsewhere, taken as they are. A row listed twice counts once.
    pub fn listed(n_rows: usize, splits: &[Split]) -> Result<Self> {
        let mut rows = splits.iter().flat_map(|split| split.train.iter().chain(&split.test));
        if rows.any(|&row| row as usize >= n_rows) {
            fail!(BadInput, "A split names a row that is not among the data's {n_rows} rows.");
        }
        let round = |split| Round::single(n_rows, split, Dropped::default());
        Ok(Self { n_rows, rounds: splits.iter().map(round).collect() })
    }

    pub fn count(&self) -> usize {
        self.rounds.iter().map(Round::count).sum()
    }

    /// The number of rows in the data that was split.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// # Panics
    /// Unless `index` is below [`Self::count`].
    pub fn get(&self, index: usize) -> Split {
        // Rounds are repeats of one scheme, so they are equally long.
        let per_round = self.rounds[0].count();
        self.rounds[index / per_round].get(self.n_rows, index % per_round)
    }

    /// The rows that each split trains on and tests.
    pub fn sizes(&self) -> (Vec<u32>, Vec<u32>) {
        let sizes = |round: &Round| match round {
            Round::Folds { k, fold_of_row } => {
                let mut tested = vec![0; k + 1];
                fold_of_row.iter().for_each(|&fold| tested[(fold as usize).min(*k)] += 1);
                let used = self.n_rows as u32 - tested[*k];
                tested[..*k].iter().map(|&test| (used - test, test)).collect()
            }
            Round::Forward(forward) => forward.sizes(),
            Round::Single { train, test, .. } => vec![(train.count(), test.count())],
        };
        self.rounds.iter().flat_map(sizes).unzip()
    }

    /// The rows that each split gives up.
    pub fn dropped(&self) -> Vec<Dropped> {
        let none = Dropped::default();
        let dropped = |round: &Round| match round {
            Round::Folds { k, .. } => vec![none; *k],
            Round::Forward(forward) => {
                forward.costs().map(|cost| Dropped { cost, ..none }).collect()
            }
            Round::Single { dropped, .. } => vec![*dropped],
        };
        self.rounds.iter().flat_map(dropped).collect()
    }

    /// Purges every split, and refuses one that is left with an empty side.
    pub fn purge(self, structure: &Structure, context: &Context) -> Result<Self> {
        self.separate_and_purge(structure, None, context)?.require_all()
    }

    /// The `unsettled` entity is one that the scheme took no notice of. Sides may be left empty.
    pub(super) fn separate_and_purge(
        self,
        structure: &Structure,
        unsettled: Option<(Grouping, Seed)>,
        context: &Context,
    ) -> Result<Self> {
        if !structure.needs_purging() {
            return Ok(self);
        }
        // A row takes two bits here, and as many again in each stored form.
        afford(self.n_rows * self.count(), "Making these splits")?;
        let purge = |(index, mut dropped): (usize, Dropped)| {
            context.check()?;
            let mut split = self.get(index);
            if let Some((entity, seed)) = &unsettled {
                let mut parts = vec![NO_FOLD; self.n_rows];
                let seed = seed.child("crossed", index);
                split.train.iter().for_each(|&row| parts[row as usize] = TRAIN);
                split.test.iter().for_each(|&row| parts[row as usize] = TEST);
                dropped.crossed = separate(&mut parts, TEST, entity, 1.0, seed);
                split = Split::of_parts(&parts);
            }
            structure.purge(&mut split.train, &split.test, &mut dropped);
            Ok(Round::single(self.n_rows, &split, dropped))
        };
        let rounds =
            self.dropped().into_par_iter().enumerate().map(purge).collect::<Result<_>>()?;
        Ok(Self { n_rows: self.n_rows, rounds })
    }

    pub(super) fn require_all(self) -> Result<Self> {
        self.rounds.iter().find_map(Round::emptied).map_or(Ok(self), |why| Err(why.refusal()))
    }

    /// Passes over the splits that purging emptied, so long as two are left.
    pub(super) fn require_two(mut self) -> Result<Self> {
        let why = self.rounds.iter().find_map(Round::emptied);
        self.rounds.retain(|round| round.emptied().is_none());
        why.filter(|_| self.count() < 2).map_or(Ok(self), |why| Err(why.refusal()))
    }

    /// The fold of each row, if every row is in one and each split trains on all the other folds.
    pub fn as_partition(&self) -> Option<&[u32]> {
        match self.rounds.as_slice() {
            [Round::Folds { fold_of_row, .. }] if !fold_of_row.contains(&NO_FOLD) => {
                Some(fold_of_row)
            }
            _ => None,
        }
    }
}

impl Serialize for Splits {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let packed = self.rounds.iter().map(|round| SPLITS.pack(&(self.n_rows, round)));
        packed.collect::<Result<Vec<_>>>().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Splits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let damaged = || de::Error::custom("the splits are damaged");
        let packed = Vec::<Payload>::deserialize(deserializer)?;
        let unpacked = packed.iter().map(|bytes| SPLITS.unpack::<(usize, Round)>(&bytes.0));
        let (lengths, rounds): (Vec<_>, Vec<_>) =
            unpacked.collect::<Result<_>>().map_err(de::Error::custom)?;
        let alike = lengths.is_sorted_by(|a, b| a == b)
            && rounds.is_sorted_by(|a: &Round, b| a.count() == b.count());
        let n_rows = *lengths.first().filter(|_| alike).ok_or_else(damaged)?;
        Ok(Self { n_rows, rounds })
    }
}
