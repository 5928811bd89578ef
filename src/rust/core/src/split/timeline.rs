//! Cuts time into past and future, by value, and never between rows of the same time.

use std::ops::Range;

use rayon::prelude::*;

use super::forward::{TimeRanges, no_unseen_groups};
use super::groups::Grouping;
use super::purge::separate;
use super::sides::{NO_FOLD, TEST, TRAIN, VALIDATION};
use super::span::Span;
use crate::data::ranks::starts;
use crate::runtime::seed::Seed;
use crate::{Result, fail};

pub(super) struct Timeline<'a> {
    pub times: &'a [f64],
    gap: &'a Span,
    /// The distinct times, ascending. A cut is a position here: the first time of the later side.
    distinct: Vec<f64>,
    /// The rows before each distinct time, and then all of them.
    rows_before: Vec<u32>,
    /// When the first outcome of each distinct time or a later one is known. Empty if all are at once.
    first_known: Vec<f64>,
}

impl<'a> Timeline<'a> {
    pub fn new(times: &'a [f64], gap: &'a Span, outcome_times: Option<&[f64]>) -> Self {
        let mut distinct = times.to_vec();
        distinct.par_sort_unstable_by(f64::total_cmp);
        let ties = distinct.chunk_by(|a, b| a == b).map(|run| run.len() as u32);
        let rows_before = starts(&Vec::from_iter(ties));
        distinct.dedup();
        let mut first_known = vec![f64::INFINITY; outcome_times.map_or(0, |_| distinct.len())];
        for (time, &known) in times.iter().zip(outcome_times.unwrap_or_default()) {
            let first = &mut first_known[distinct.partition_point(|earlier| earlier < time)];
            *first = first.min(known);
        }
        for at in (1..first_known.len()).rev() {
            first_known[at - 1] = first_known[at - 1].min(first_known[at]);
        }
        Self { times, gap, distinct, rows_before, first_known }
    }

    /// The first cut that has distinct time `kept` before its gap, and an outcome as late known.
    fn first_cut_keeping(&self, kept: usize) -> usize {
        let Some(&time) = self.distinct.get(kept) else { return self.distinct.len() };
        let known = self.first_known.get(kept).copied().unwrap_or(time);
        self.distinct.partition_point(|&start| self.gap.limit(start) <= time || start < known)
    }

    pub fn most_folds(&self) -> usize {
        self.distinct.len() - self.first_cut_keeping(0)
    }

    /// The cut within `allowed` that has nearest to `rows` before it.
    fn nearest(&self, rows: f64, allowed: Range<usize>) -> usize {
        let before = |cut: usize| f64::from(self.rows_before[cut]);
        let above = self.rows_before.partition_point(|&before| f64::from(before) < rows);
        let above = above.clamp(1, self.distinct.len());
        let cut = above - usize::from(rows - before(above - 1) <= before(above) - rows);
        cut.clamp(allowed.start, allowed.end - 1)
    }

    fn time_at(&self, cut: usize) -> f64 {
        self.distinct.get(cut).copied().unwrap_or(f64::INFINITY)
    }

    fn ranges(&self, test: Range<usize>, reach: Option<&Span>) -> TimeRanges {
        TimeRanges::new(self.time_at(test.start)..self.time_at(test.end), self.gap, reach)
    }

    fn too_few<T>(&self, needs: &str, advice: &str) -> Result<T> {
        let count = self.distinct.len();
        let gap = match () {
            () if self.gap.length > 0.0 => ", and more for the `gap`",
            () if !self.first_known.is_empty() => ", and more while outcomes are awaited",
            () => "",
        };
        fail!(BadInput, "{needs} distinct times{gap}, but the data has {count}. {advice}")
    }

    /// Forward chaining: of `k + 1` blocks of about equal rows, each but the first is tested once.
    pub fn folds(&self, k: usize, reach: Option<&Span>) -> Result<Vec<TimeRanges>> {
        if k > self.most_folds() {
            let needs = format!("{k} folds in time order need {}", k + 1);
            return self.too_few(&needs, "Lower `k`.");
        }
        let (n_rows, end) = (self.times.len() as f64, self.distinct.len());
        // A long gap delays the first test rather than eat more than half of the first block.
        let half = self.nearest(n_rows / (2 * k + 2) as f64, 1..end) - 1;
        let mut earliest = self.first_cut_keeping(half).min(end - k);
        let (mut cuts, mut used) = (Vec::with_capacity(k + 1), 0.0);
        for left in (1..=k).rev() {
            let rows = used + (n_rows - used) / (left + 1) as f64;
            let cut = self.nearest(rows, earliest..end - left + 1);
            (earliest, used) = (cut + 1, self.rows_before[cut].into());
            cuts.push(cut);
        }
        cuts.push(end);
        Ok(cuts.windows(2).map(|cuts| self.ranges(cuts[0]..cuts[1], reach)).collect())
    }

    /// Rolling-origin holdouts of histories from just over half of the rows to all of them.
    pub fn origins(&self, train_fraction: f64, repeats: usize) -> Result<Vec<TimeRanges>> {
        if repeats > self.most_folds() {
            let needs = format!("{repeats} holdouts in time order need {}", repeats + 1);
            return self.too_few(&needs, "Lower `repeats`.");
        }
        let (first, mut limit) = (self.first_cut_keeping(0), self.distinct.len());
        let mut ranges = Vec::with_capacity(repeats);
        for earlier in (0..repeats).rev() {
            let rows = (self.times.len() * (repeats + earlier + 1)) as f64 / (2 * repeats) as f64;
            limit = self.nearest(train_fraction * rows, first + earlier..limit);
            let end = self.nearest(rows, limit + 1..self.distinct.len() + 1);
            ranges.push(self.ranges(limit..end, None));
        }
        ranges.reverse();
        Ok(ranges)
    }

    /// The part of each row, and the rows given up to keep groups apart.
    pub fn holdout(
        &self,
        counts: [usize; 3],
        grouping: Option<&Grouping>,
        seed: Seed,
    ) -> Result<(Vec<u32>, u32)> {
        let (three_way, end) = (counts[1] > 0, self.distinct.len());
        let advice = "Check `time_index_variable`.";
        let first = self.first_cut_keeping(0);
        let Some(last) =
            (first..end).rev().find(|&cut| !three_way || self.first_cut_keeping(cut) < end)
        else {
            let parts = 2 + usize::from(three_way);
            return self.too_few(&format!("{parts} parts in time order need {parts}"), advice);
        };
        let middle = self.nearest(counts[0] as f64, first..last + 1);
        let late = if three_way {
            self.nearest((counts[0] + counts[1]) as f64, self.first_cut_keeping(middle)..end)
        } else {
            middle
        };
        let (middle, late) = (self.distinct[middle], self.distinct[late]);
        let (train_end, validation_end) = (self.gap.limit(middle), self.gap.limit(late));
        let part = |&time: &f64| match time {
            _ if time >= late => TEST,
            _ if time < train_end => TRAIN,
            _ if time >= middle && time < validation_end => VALIDATION,
            _ => NO_FOLD,
        };
        let parts: Vec<u32> = self.times.iter().map(part).collect();
        let Some(grouping) = grouping else { return Ok((parts, 0)) };
        let attempt = |odds_factor: f64| {
            let mut kept = parts.clone();
            let seed = |part: u32| seed.child("part", part as usize);
            let mut cost = separate(&mut kept, TEST, grouping, odds_factor, seed(TEST));
            if three_way {
                cost += separate(&mut kept, VALIDATION, grouping, 1.0, seed(VALIDATION));
            }
            let is_lost = |part: u32| counts[part as usize] > 0 && !kept.contains(&part);
            if (TRAIN..=TEST).any(is_lost) { Err(no_unseen_groups()) } else { Ok((kept, cost)) }
        };
        let first = attempt(1.0)?;
        // Setting validation apart shrinks the earlier parts again, so the test side takes less.
        let odds_factor = || (test_odds(&parts) / test_odds(&first.0)).min(1.0);
        if three_way { attempt(odds_factor()) } else { Ok(first) }
    }
}

fn test_odds(parts: &[u32]) -> f64 {
    let count = |rows: Range<u32>| parts.iter().filter(|part| rows.contains(part)).count() as f64;
    count(TEST..TEST + 1) / count(TRAIN..TEST)
}
