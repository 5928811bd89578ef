//! The target as series in time: one step for each distinct time of each unit.

use std::ops::Range;

use rayon::prelude::*;

use crate::data::frame::Column;
use crate::split::{Statistic, Summary};

pub struct Step {
    /// Positions in `Series::order`.
    rows: Range<u32>,
    /// The steps of this one's unit.
    pub unit: Range<u32>,
    /// Over the step's rows; `NaN` if none has a target.
    pub mean: f64,
}

pub struct Series<'a> {
    pub times: &'a [f64],
    order: Vec<u32>,
    pub steps: Vec<Step>,
    /// The sum and the count of the targets before each step, less the first, to keep digits.
    totals: Vec<(f64, f64)>,
}

impl<'a> Series<'a> {
    /// Rows without a time are in no step.
    pub fn new(target: &Column, times: &'a [f64], unit: Option<&Column>) -> Self {
        let unit = |row: u32| unit.map_or(0, |unit| unit.key(row));
        let time = |row: u32| times[row as usize];
        let mut order: Vec<u32> =
            (0..times.len() as u32).filter(|&row| !time(row).is_nan()).collect();
        order.par_sort_by(|&a, &b| unit(a).cmp(&unit(b)).then(time(a).total_cmp(&time(b))));
        let known = |&row: &u32| Some(target.number(row)).filter(|value| value.is_finite());
        let origin = order.iter().find_map(known).unwrap_or(0.0);
        let (mut steps, mut totals, mut end) = (Vec::new(), vec![(0.0, 0.0)], 0);
        for rows in order.chunk_by(|&a, &b| unit(a) == unit(b)) {
            let tied = || rows.chunk_by(|&a, &b| time(a) == time(b));
            let unit = steps.len() as u32..(steps.len() + tied().count()) as u32;
            for rows in tied() {
                let add = |(sum, count), value| (sum + (value - origin), count + 1.0);
                let (sum, count) = rows.iter().filter_map(known).fold((0.0, 0.0), add);
                let before = totals[steps.len()];
                totals.push((before.0 + sum, before.1 + count));
                let rows = end..end + rows.len() as u32;
                end = rows.end;
                steps.push(Step { rows, unit: unit.clone(), mean: sum / count });
            }
        }
        Self { times, order, steps, totals }
    }

    /// The rows of each unit, earliest first.
    pub fn units(&self) -> impl Iterator<Item = &[u32]> {
        let rows =
            |unit: &[Step]| unit[0].rows.start as usize..unit[unit.len() - 1].rows.end as usize;
        self.steps.chunk_by(|a, b| a.unit == b.unit).map(move |unit| &self.order[rows(unit)])
    }

    pub fn has_ties(&self) -> bool {
        self.steps.len() < self.order.len()
    }

    pub fn rows(&self, step: usize) -> &[u32] {
        let rows = &self.steps[step].rows;
        &self.order[rows.start as usize..rows.end as usize]
    }

    pub fn time(&self, step: usize) -> f64 {
        self.times[self.rows(step)[0] as usize]
    }

    /// How many steps of its unit come before `step`.
    pub fn depth(&self, step: usize) -> usize {
        step - self.steps[step].unit.start as usize
    }

    /// The target `lag` steps before `step`, or `NaN`.
    pub fn lagged(&self, step: usize, lag: usize) -> f64 {
        if lag > self.depth(step) { f64::NAN } else { self.steps[step - lag].mean }
    }

    /// As many of the `width` steps from `lag` steps back as the unit has.
    pub fn window(&self, step: usize, lag: usize, width: usize) -> Range<usize> {
        let first = self.steps[step].unit.start as usize;
        let end = (step + 1).saturating_sub(lag).max(first);
        end.saturating_sub(width).max(first)..end
    }

    pub fn summarise(&self, steps: Range<usize>, statistic: Statistic) -> f64 {
        if statistic != Statistic::Mean {
            let each = self.steps[steps].iter().map(|step| Summary::of(step.mean));
            return each.fold(Summary::default(), Summary::merge).get(statistic);
        }
        let (before, after) = (self.totals[steps.start], self.totals[steps.end]);
        (after.0 - before.0) / (after.1 - before.1)
    }
}
