//! Chooses the scheme that the declaration calls for, and refuses what the rows cannot support.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::Deserialize;

use super::forward::{Forward, TimeRanges};
use super::groups::Grouping;
use super::profiles::Profiles;
use super::purge::{Dropped, separate};
use super::sides::{NO_FOLD, Split, TEST, TRAIN, VALIDATION};
use super::span::Span;
use super::splits::{Balance, Round, Splits};
use super::strata::{Strata, shuffled_folds};
use super::structure::Structure;
use super::timeline::Timeline;
use crate::data::target::Target;
use crate::numeric::vector::rows_where;
use crate::runtime::memory::afford;
use crate::runtime::seed::Seed;
use crate::{Context, Result, fail};

const MOST_LABELS: usize = 1_000_000_000;
const MOST_SPLITS: usize = 1_000_000;

/// Shares of the rows whose target is known. The rest are the test rows.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Fractions {
    pub train: f64,
    pub validation: f64,
}

impl Fractions {
    /// The rows in each part. Rounds, since 0.29 * 100 is just under 29.
    fn counts(self, n_rows: usize) -> Result<[usize; 3]> {
        let rows = |fraction: f64| (fraction * n_rows as f64).round() as usize;
        let (train, validation) = (rows(self.train), rows(self.validation));
        let test = n_rows.saturating_sub(train + validation);
        let empty = match () {
            () if train == 0 => "training rows. Raise `train_fraction`",
            () if test == 0 => "test rows. Lower `train_fraction`",
            () if validation == 0 && self.validation > 0.0 => {
                "validation rows. Raise `validation_fraction`"
            }
            () => return Ok([train, validation, test]),
        };
        fail!(BadInput, "Splitting {n_rows} rows by these fractions leaves no {empty}.")
    }
}

/// Ascending, zero-based rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Holdout {
    pub train: Vec<u32>,
    pub validation: Vec<u32>,
    pub test: Vec<u32>,
    pub dropped: Dropped,
}

impl Holdout {
    /// Validation rows train the final model, so they are purged against the test rows too.
    pub(super) fn purge(&mut self, structure: &Structure) {
        structure.purge(&mut self.train, &self.test, &mut self.dropped);
        if !self.validation.is_empty() {
            structure.purge(&mut self.validation, &self.test, &mut self.dropped);
            structure.purge(&mut self.train, &self.validation, &mut self.dropped);
        }
    }
}

/// The rows to split and the rules to split them by. Rows without a target are in no split.
pub struct Splitter<'a> {
    n_rows: usize,
    /// The rows that `target` and `structure` describe, unless that is all of them.
    known: Option<Vec<u32>>,
    target: Cow<'a, Target<'a>>,
    structure: Cow<'a, Structure>,
    /// The structure of all the rows.
    whole: &'a Structure,
    /// Of two crossed entities, the position of the one that schemes split by.
    leading: usize,
    balance: Balance,
    seed: Seed,
    context: &'a Context,
}

impl<'a> Splitter<'a> {
    pub fn new(
        target: &'a Target<'a>,
        whole: &'a Structure,
        balance: Balance,
        seed: Seed,
        context: &'a Context,
    ) -> Self {
        // If one entity is nested in the other, splitting by the coarser costs no rows.
        let counts = whole.binding_pair().map(|pair| pair.map(|it| Grouping::new(it).count));
        let leading = usize::from(counts.is_some_and(|[first, second]| second < first));
        let n_rows = target.n_rows();
        let known = target.has_missing().then(|| target.known_rows());
        let (target, structure) = match &known {
            Some(rows) => (Cow::Owned(target.take(rows)), Cow::Owned(whole.take(rows))),
            None => (Cow::Borrowed(target), Cow::Borrowed(whole)),
        };
        Self { n_rows, known, target, structure, whole, leading, balance, seed, context }
    }

    /// Exactly `k` folds, `repeats` times. Under time, `reach` limits how far back training goes.
    /// Crossed entities without time get the cells of [`Self::crossed_folds`] instead.
    pub fn folds(&self, k: usize, repeats: usize, reach: Option<&Span>) -> Result<Splits> {
        if k <= self.n_rows && k * repeats > MOST_SPLITS {
            fail!(TooLarge, "`k` times `repeats` may be at most 1,000,000. Lower one of them.");
        }
        if let Some(timeline) = self.timeline() {
            return self.forward(&timeline, &timeline.folds(k, reach)?);
        }
        if let Some(pair) = self.structure.binding_pair() {
            return self.crossed_folds(pair, k, repeats);
        }
        let grouping = self.grouping();
        let (units, noun) = self.units(&grouping);
        if units < k {
            fail!(
                BadInput,
                "`k` asks for {k} folds, but the data has only {units} {noun}. Lower `k`."
            );
        }
        let sampler = self.sampler(grouping, k);
        let splits = self.repeated(repeats, |seed| self.round(k, sampler.folds(k, seed)))?;
        self.purge(splits)?.require_all()
    }

    /// Each entity is dealt into `ceil(sqrt(k))` folds, and each cell of that grid is tested on the
    /// rows that share neither entity with it. So every row is tested once.
    fn crossed_folds(&self, pair: [&[u32]; 2], k: usize, repeats: usize) -> Result<Splits> {
        let entities = pair.map(Grouping::new);
        let sizes = entities.each_ref().map(|it| ((k.max(2) - 1).isqrt() + 1).min(it.count));
        if sizes[0].min(sizes[1]) < 2 {
            return Err(Dropped::default().refusal());
        }
        let samplers = [0, 1].map(|at| self.sampler(Some(entities[at].clone()), sizes[at]));
        let cells = self.repeated(repeats, |seed| {
            let folds = |at: usize| samplers[at].folds(sizes[at], seed.child("entity", at));
            let cell = |(first, second): (u32, u32)| first * sizes[1] as u32 + second;
            self.round(sizes[0] * sizes[1], folds(0).into_iter().zip(folds(1)).map(cell).collect())
        })?;
        cells.separate_and_purge(self.whole, None, self.context)?.require_two()
    }

    fn round(&self, k: usize, folds: Vec<u32>) -> Round {
        Round::Folds { k, fold_of_row: self.for_all_rows(folds) }
    }

    /// The crossed entity that schemes do not split by.
    fn unsettled(&self) -> Option<Grouping> {
        self.whole.binding_pair().map(|pair| Grouping::new(pair[1 - self.leading]))
    }

    fn purge(&self, splits: Splits) -> Result<Splits> {
        let unsettled = self.unsettled().map(|entity| (entity, self.seed));
        splits.separate_and_purge(self.whole, unsettled, self.context)
    }

    /// `k` folds, or as many as the groups or times allow, but at least two.
    pub fn at_most_folds(&self, k: usize) -> Result<Splits> {
        if let Some(timeline) = self.timeline() {
            let ranges = timeline.folds(k.min(timeline.most_folds()).max(2), None);
            let stages = ranges.and_then(|ranges| self.stages(&timeline, &ranges));
            return match stages.map(Forward::without_empty) {
                Ok(forward) if forward.count() >= 2 => {
                    self.once(Round::Forward(forward))?.require_two()
                }
                _ => fail!(
                    BadInput,
                    "The training rows span too few distinct times, or too few groups over time, \
                     for two inner folds. Use more rows, fewer folds or a smaller `gap`."
                ),
            };
        }
        if let Some(pair) = self.structure.binding_pair() {
            return self.crossed_folds(pair, k, 1);
        }
        let grouping = self.grouping();
        let (units, noun) = self.units(&grouping);
        let k = k.min(units);
        if k < 2 {
            fail!(BadInput, "Inner folds need 2 {noun} or more to train on; there are {units}.");
        }
        self.once(self.round(k, self.sampler(grouping, k).folds(k, self.seed)))?.require_two()
    }

    /// `order`, if given, is the order in which groups fill the training side. It numbers them from
    /// zero as they first appear among the rows with a target.
    pub fn holdout(&self, fractions: Fractions, order: Option<&[u32]>) -> Result<Holdout> {
        let counts = fractions.counts(self.target.n_rows())?;
        let seed = self.seed;
        let (parts, cost) = match self.timeline() {
            Some(timeline) => timeline.holdout(counts, self.grouping().as_ref(), seed)?,
            None => {
                let order = order.filter(|_| self.leading == 0);
                (self.holdout_sampler(counts, order.is_some())?.parts(counts, order, seed), 0)
            }
        };
        let mut parts = self.for_all_rows(parts);
        let crossed = self.unsettled().map_or(0, |entity| {
            let seed = seed.child("crossed", 0);
            let mut apart = |late| separate(&mut parts, late, &entity, 1.0, seed);
            apart(TEST) + apart(VALIDATION)
        });
        let dropped = Dropped { cost, crossed, ..Dropped::default() };
        let rows = |part: u32| rows_where(self.n_rows, |row| parts[row] == part);
        let [train, validation, test] = [TRAIN, VALIDATION, TEST].map(rows);
        let mut holdout = Holdout { train, validation, test, dropped };
        if self.whole.needs_purging() {
            holdout.purge(self.whole);
            let sides = [&holdout.train, &holdout.validation, &holdout.test];
            if sides.iter().zip(counts).any(|(rows, wanted)| rows.is_empty() && wanted > 0) {
                return Err(holdout.dropped.refusal());
            }
        }
        Ok(holdout)
    }

    pub fn repeated_holdout(&self, train_fraction: f64, repeats: usize) -> Result<Splits> {
        let fractions = Fractions { train: train_fraction, validation: 0.0 };
        let counts = fractions.counts(self.target.n_rows())?;
        if let Some(timeline) = self.timeline() {
            return self.forward(&timeline, &timeline.origins(train_fraction, repeats)?);
        }
        let sampler = self.holdout_sampler(counts, false)?;
        let splits = self.repeated(repeats, |seed| {
            let parts = self.for_all_rows(sampler.parts(counts, None, seed));
            Round::single(self.n_rows, &Split::of_parts(&parts), Dropped::default())
        })?;
        self.purge(splits)?.require_all()
    }

    fn repeated(&self, repeats: usize, draw: impl Fn(Seed) -> Round + Sync) -> Result<Splits> {
        if self.n_rows * repeats > MOST_LABELS {
            fail!(
                TooLarge,
                "`repeats` times the number of rows may be at most 1e9. Lower `repeats`."
            );
        }
        // A label takes four bytes here, and a few more in its stored forms.
        afford(8 * self.n_rows * repeats, "Making these splits")?;
        let draw = |repeat| self.context.check().map(|()| draw(self.seed.child("repeat", repeat)));
        let rounds = (0..repeats).into_par_iter().map(draw).collect::<Result<_>>()?;
        Ok(Splits { n_rows: self.n_rows, rounds })
    }

    /// Groups of one row each tie nothing, and split as ungrouped rows do.
    fn grouping(&self) -> Option<Grouping> {
        let leading = self.structure.binding_pair().map(|pair| pair[self.leading]);
        let grouping = leading.or(self.structure.binding_groups()).map(Grouping::new);
        grouping.filter(|grouping| grouping.count < grouping.of_row.len())
    }

    fn timeline(&self) -> Option<Timeline<'_>> {
        let Structure { times, gap, outcome_times, .. } = &*self.structure;
        times.as_ref().map(|times| Timeline::new(times, gap, outcome_times.as_deref()))
    }

    fn units(&self, grouping: &Option<Grouping>) -> (usize, &'static str) {
        let count = grouping.as_ref().map_or(self.target.n_rows(), |grouping| grouping.count);
        let nouns =
            if self.structure.groups.is_some() { ["group", "groups"] } else { ["row", "rows"] };
        (count, nouns[usize::from(count != 1)])
    }

    fn sampler(&self, grouping: Option<Grouping>, parts: usize) -> Sampler {
        // A group spans several quantiles, so fine ones would only blur the balance.
        let bins = grouping.as_ref().map_or(self.target.n_rows(), |grouping| {
            (grouping.count * 2).min(self.target.n_rows()).min(parts * 20)
        }) / (2 * parts);
        let strata = (self.balance == Balance::Target).then(|| Strata::new(&self.target, bins));
        match grouping {
            Some(grouping) => Sampler::Groups(Profiles::new(&grouping, strata.as_ref()), grouping),
            None => Sampler::Rows(self.target.n_rows(), strata),
        }
    }

    fn holdout_sampler(&self, counts: [usize; 3], ordered: bool) -> Result<Sampler> {
        let all_groups = || self.structure.groups.as_deref().map(Grouping::new);
        let grouping = if ordered { all_groups() } else { self.grouping() };
        let (units, noun) = self.units(&grouping);
        let filled = counts.into_iter().filter(|&count| count > 0);
        let (parts, smallest) = (filled.clone().count(), filled.min().unwrap_or(1));
        if units < parts {
            fail!(
                BadInput,
                "A split into {parts} parts needs {parts} groups, but the data has only {units} \
                 {noun}. Check `group_variable`."
            );
        }
        Ok(self.sampler(grouping, self.target.n_rows() / smallest))
    }

    /// From one label per row with a target, to one per row.
    fn for_all_rows(&self, labels: Vec<u32>) -> Vec<u32> {
        let Some(known) = &self.known else { return labels };
        let mut all = vec![NO_FOLD; self.n_rows];
        known.iter().zip(labels).for_each(|(&row, label)| all[row as usize] = label);
        all
    }

    fn stages(&self, timeline: &Timeline, ranges: &[TimeRanges]) -> Result<Forward> {
        let forward =
            Forward::new(timeline.times, self.grouping(), ranges, self.seed, self.context)?;
        Ok(forward.map_rows(|labels| self.for_all_rows(labels)))
    }

    fn forward(&self, timeline: &Timeline, ranges: &[TimeRanges]) -> Result<Splits> {
        self.once(Round::Forward(self.stages(timeline, ranges)?.require_all()?))?.require_all()
    }

    /// The purged splits of a scheme that is not repeated.
    fn once(&self, round: Round) -> Result<Splits> {
        self.purge(Splits { n_rows: self.n_rows, rounds: vec![round] })
    }
}

/// What the repeats of a random split share.
enum Sampler {
    Rows(usize, Option<Strata>),
    Groups(Profiles, Grouping),
}

impl Sampler {
    fn folds(&self, k: usize, seed: Seed) -> Vec<u32> {
        let random = &mut seed.generator();
        match self {
            Self::Rows(n_rows, None) => shuffled_folds(*n_rows, k, random),
            Self::Rows(_, Some(strata)) => strata.folds(k, random),
            Self::Groups(profiles, grouping) => grouping.expand(&profiles.folds(k, random)),
        }
    }

    fn parts(&self, counts: [usize; 3], order: Option<&[u32]>, seed: Seed) -> Vec<u32> {
        let random = &mut seed.generator();
        match self {
            Self::Rows(n_rows, None) => Strata::one(*n_rows).parts(counts, random),
            Self::Rows(_, Some(strata)) => strata.parts(counts, random),
            Self::Groups(profiles, grouping) => {
                grouping.expand(&profiles.parts(counts, order, random))
            }
        }
    }
}
