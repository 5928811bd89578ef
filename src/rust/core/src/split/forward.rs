//! Rolling-origin splits: they train on the past, and with groups test only on unseen ones.

use std::ops::Range;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::groups::Grouping;
use super::sides::{Bits, NO_FOLD, Split};
use super::span::Span;
use crate::numeric::order::distinct_numbers;
use crate::runtime::seed::Seed;
use crate::{Context, Error, Result, fail};

/// The times of one split's sides.
pub(super) struct TimeRanges {
    train: Range<f64>,
    test: Range<f64>,
}

impl TimeRanges {
    /// `reach` is the gap and the window together.
    pub fn new(test: Range<f64>, gap: &Span, reach: Option<&Span>) -> Self {
        let start = reach.map_or(f64::NEG_INFINITY, |reach| reach.limit(test.start));
        Self { train: start..gap.limit(test.start), test }
    }
}

/// The ends of all ranges divide time into periods, so one number per row serves every split.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Forward {
    #[serde(with = "crate::store::bulk")]
    period_of_row: Vec<u32>,
    #[serde(with = "crate::store::bulk")]
    group_of_row: Option<Vec<u32>>,
    stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stage {
    train: Range<u32>,
    test: Range<u32>,
    /// The groups that are tested. Only the others train.
    held: Option<Bits>,
    sizes: (u32, u32),
    cost: u32,
}

impl Stage {
    fn sides(&self, period: u32, group: u32) -> (bool, bool) {
        let (early, late) = (self.train.contains(&period), self.test.contains(&period));
        match &self.held {
            Some(held) if period != NO_FOLD => {
                let held = held.contains(group as usize);
                (early & !held, late & held)
            }
            _ => (early, late),
        }
    }

    fn is_empty(&self) -> bool {
        self.sizes.0 == 0 || self.sizes.1 == 0
    }
}

impl Forward {
    pub fn new(
        times: &[f64],
        grouping: Option<Grouping>,
        ranges: &[TimeRanges],
        seed: Seed,
        context: &Context,
    ) -> Result<Self> {
        let ends = |range: &TimeRanges| {
            [range.train.start, range.train.end, range.test.start, range.test.end]
        };
        let cuts = distinct_numbers(ranges.iter().flat_map(ends).filter(|cut| cut.is_finite()));
        let period = |time: f64| cuts.partition_point(|&cut| cut <= time) as u32;
        let periods = |times: &Range<f64>| {
            period(times.start)..period(times.end) + u32::from(times.end == f64::INFINITY)
        };
        let period_of_row: Vec<u32> = times.iter().map(|&time| period(time)).collect();
        let stages = ranges.par_iter().enumerate().map(|(index, range)| {
            context.check()?;
            let (train, test) = (periods(&range.train), periods(&range.test));
            let mut stage = Stage { train, test, held: None, sizes: (0, 0), cost: 0 };
            let in_time = |row: usize| stage.sides(period_of_row[row], 0);
            let (early, late) = count_sides(times.len(), in_time);
            let Some(groups) = &grouping else {
                return Ok(Stage { sizes: (early, late), ..stage });
            };
            stage.held = Some(held_out_groups(groups, in_time, 1.0, seed.child("stage", index)));
            let sides = |row: usize| stage.sides(period_of_row[row], groups.of_row[row]);
            stage.sizes = count_sides(times.len(), sides);
            stage.cost = early + late - stage.sizes.0 - stage.sizes.1;
            Ok(stage)
        });
        let stages = stages.collect::<Result<_>>()?;
        Ok(Self { period_of_row, group_of_row: grouping.map(|grouping| grouping.of_row), stages })
    }

    pub fn require_all(self) -> Result<Self> {
        match self.stages.iter().position(Stage::is_empty) {
            None => Ok(self),
            Some(index) if self.stages[index].cost > 0 => Err(no_unseen_groups()),
            Some(index) => fail!(
                BadInput,
                "Split {} has no training rows. Widen `window` or shorten `gap`; both are in the \
                 units of the time column.",
                index + 1
            ),
        }
    }

    pub fn without_empty(mut self) -> Self {
        self.stages.retain(|stage| !stage.is_empty());
        self
    }

    pub fn map_rows(self, map: impl Fn(Vec<u32>) -> Vec<u32>) -> Self {
        let period_of_row = map(self.period_of_row);
        Self { period_of_row, group_of_row: self.group_of_row.map(map), stages: self.stages }
    }

    pub fn count(&self) -> usize {
        self.stages.len()
    }

    pub fn sizes(&self) -> Vec<(u32, u32)> {
        self.stages.iter().map(|stage| stage.sizes).collect()
    }

    pub fn costs(&self) -> impl Iterator<Item = u32> {
        self.stages.iter().map(|stage| stage.cost)
    }

    pub fn get(&self, index: usize) -> Split {
        let (stage, periods) = (&self.stages[index], &self.period_of_row);
        let group = |row: usize| self.group_of_row.as_ref().map_or(0, |groups| groups[row]);
        Split::of(periods.len(), |row| stage.sides(periods[row], group(row)))
    }
}

fn count_sides(n_rows: usize, sides: impl Fn(usize) -> (bool, bool)) -> (u32, u32) {
    let add = |(a, b), (train, test)| (a + u32::from(train), b + u32::from(test));
    (0..n_rows).map(sides).fold((0, 0), add)
}

pub(super) fn no_unseen_groups() -> Error {
    Error::BadInput(
        "There are too few groups for test rows that are both later and from unseen groups. Set \
         `known_groups = TRUE` to forecast for groups already seen, or ask for fewer splits."
            .into(),
    )
}

/// The groups to test, given whether each row is early or late.
///
/// A group with rows on both sides must give up one of them. Those with most of their rows late are
/// tested, until the ratio of test to training rows is `odds_factor` times what it was before.
pub(super) fn held_out_groups(
    grouping: &Grouping,
    sides: impl Fn(usize) -> (bool, bool),
    odds_factor: f64,
    seed: Seed,
) -> Bits {
    let mut counts = vec![[0_u32; 2]; grouping.count];
    for (row, &group) in grouping.of_row.iter().enumerate() {
        let ((early, late), count) = (sides(row), &mut counts[group as usize]);
        *count = [count[0] + u32::from(early), count[1] + u32::from(late)];
    }
    let rows = |group: u32, side: usize| f64::from(counts[group as usize][side]);
    let groups = 0..grouping.count as u32;
    let (mut held, mut straddling): (Vec<u32>, Vec<u32>) = groups
        .clone()
        .filter(|&group| rows(group, 1) > 0.0)
        .partition(|&group| rows(group, 0) == 0.0);
    straddling.shuffle(&mut seed.generator());
    straddling.sort_by_cached_key(|&group| (rows(group, 0) / rows(group, 1)).to_bits());

    let mut train: f64 = groups.clone().map(|group| rows(group, 0)).sum();
    let wanted = odds_factor * groups.map(|group| rows(group, 1)).sum::<f64>() / train;
    let mut test: f64 = held.iter().map(|&group| rows(group, 1)).sum();
    let imbalance = |train: f64, test: f64| (test / train / wanted).ln().abs();
    for group in straddling {
        let next = (train - rows(group, 0), test + rows(group, 1));
        if next.0 == 0.0 {
            continue;
        }
        if imbalance(next.0, next.1) >= imbalance(train, test) {
            break;
        }
        (train, test) = next;
        held.push(group);
    }
    Bits::of(grouping.count, &held)
}
