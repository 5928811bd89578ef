//! Naive forecasts: the last known value, and the value one season earlier.
//!
//! A row is forecast from the outcomes that the declaration says are known at its time: those past
//! the gap, whose outcome time has come. They include earlier held-out rows, as a lag would.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Structure;
use crate::data::bins::sample_positions;
use crate::data::calendar::typical_step;
use crate::numeric::weighted::weight_at;
use crate::runtime::seed::Seed;

/// In steps: quarters, weekdays, months, hours, half hours, weeks, quarter hours, and their weeks
/// and years.
const SEASONS: [u32; 12] = [4, 7, 12, 24, 48, 52, 96, 168, 336, 364, 365, 672];
/// How many times or seasons back a forecast looks for a known value.
const MOST_TRIES: usize = 64;
/// The methods are compared on at most this many rows.
const MOST_COMPARED: usize = 20_000;
/// Of so many seasons one would win by chance. So it has to lower the loss by a share of
/// `2 / sqrt(rows)`, within these limits.
const LEAST_GAIN: (f64, f64) = (0.02, 0.2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum Naive {
    #[default]
    Mean,
    LastValue,
    /// `length` is in the units of the time column.
    SeasonalNaive {
        steps: u32,
        length: f64,
    },
}

/// The outcomes of one series at one time.
struct Cell {
    time: f64,
    /// When the last of them is known, and the earliest such time of this and all later cells.
    known: f64,
    first_known: f64,
    sum: f64,
    count: f64,
}

pub struct Forecaster<'a> {
    target: &'a [f64],
    structure: &'a Structure,
    times: &'a [f64],
    step: f64,
    /// One for each known group, or else one in all.
    series: Vec<Vec<Cell>>,
    /// The sum and count that each group has at each time. A new group has no past of its own.
    own: FxHashMap<(u32, u64), (f64, f64)>,
}

impl<'a> Forecaster<'a> {
    /// `None` without a time.
    pub fn new(target: &'a [f64], structure: &'a Structure) -> Option<Self> {
        let times = structure.times.as_deref()?;
        let (step, series, own) = (typical_step(times)?, Vec::new(), FxHashMap::default());
        let mut forecaster = Self { target, structure, times, step, series, own };
        let mut rows = Vec::from_iter((0..target.len()).filter(|&row| !target[row].is_nan()));
        rows.par_sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        rows.into_iter().for_each(|row| forecaster.add(row));
        for cells in &mut forecaster.series {
            for at in (1..cells.len()).rev() {
                cells[at - 1].first_known = cells[at - 1].known.min(cells[at].first_known);
            }
        }
        Some(forecaster)
    }

    fn series_of(&self, row: usize) -> usize {
        let groups = self.structure.groups.as_ref().filter(|_| self.structure.known_groups);
        groups.map_or(0, |groups| groups[row] as usize)
    }

    fn add(&mut self, row: usize) {
        let (time, value, series) = (self.times[row], self.target[row], self.series_of(row));
        let known = self.structure.outcome_times.as_ref().map_or(time, |known| known[row]);
        self.series.resize_with(self.series.len().max(series + 1), Vec::new);
        let cells = &mut self.series[series];
        if let Some(cell) = cells.last_mut().filter(|cell| cell.time == time) {
            let known = cell.known.max(known);
            let (sum, count) = (cell.sum + value, cell.count + 1.0);
            *cell = Cell { time, known, first_known: known, sum, count };
        } else {
            cells.push(Cell { time, known, first_known: known, sum: value, count: 1.0 });
        }
        if let Some(groups) = self.structure.binding_groups() {
            let (sum, count) = self.own.entry((groups[row], time.to_bits())).or_default();
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
    }

    /// `None` where nothing is known yet.
    pub fn forecast(&self, method: Naive, row: u32) -> Option<f64> {
        let (row, now) = (row as usize, self.times[row as usize]);
        let (cells, limit) = (self.series.get(self.series_of(row))?, self.structure.gap.limit(now));
        let past =
            &cells[..cells.partition_point(|cell| cell.time < limit && cell.first_known <= now)];
        let value = |cell: &Cell| {
            let key =
                self.structure.binding_groups().map(|groups| (groups[row], cell.time.to_bits()));
            let (sum, count) = key.and_then(|key| self.own.get(&key).copied()).unwrap_or_default();
            (cell.known <= now && cell.count > count)
                .then(|| (cell.sum - sum) / (cell.count - count))
        };
        let last = || past.iter().rev().take(MOST_TRIES).find_map(value);
        match method {
            Naive::Mean => None,
            Naive::LastValue => last(),
            Naive::SeasonalNaive { length, .. } => {
                let (slack, first) = (self.step / 2.0, past.first()?.time);
                let fewest = ((now - past.last()?.time - slack) / length).ceil().max(1.0);
                let earlier = (0..MOST_TRIES).map(|more| now - (fewest + more as f64) * length);
                let near = |time: f64| {
                    let cell = past.get(past.partition_point(|cell| cell.time <= time - slack))?;
                    value(cell).filter(|_| cell.time < time + slack)
                };
                earlier.take_while(|&time| time + slack > first).find_map(near).or_else(last)
            }
        }
    }

    /// The method with the least error on `rows`. `means` has the training mean for each, which
    /// also stands in where a method has no value. `metric` is the one that selects.
    pub fn best(
        &self,
        rows: &[u32],
        means: &[f64],
        weights: Option<&[f64]>,
        metric: &str,
    ) -> Naive {
        let (sample, power) =
            (sample_positions(rows.len(), MOST_COMPARED, Seed(0)), 2 - i32::from(metric == "mae"));
        let loss = |&method: &Naive| {
            let of_row = |&at: &u32| {
                let (row, mean) = (rows[at as usize], means[at as usize]);
                let error = self.target[row as usize] - self.forecast(method, row).unwrap_or(mean);
                if error.is_nan() {
                    0.0
                } else {
                    weight_at(weights, row as usize) * error.abs().powi(power)
                }
            };
            (method, sample.iter().map(of_row).sum::<f64>())
        };
        let seasons = SEASONS
            .map(|steps| Naive::SeasonalNaive { steps, length: f64::from(steps) * self.step });
        let losses: Vec<_> = [&[Naive::Mean, Naive::LastValue], &seasons[..]]
            .concat()
            .par_iter()
            .map(loss)
            .collect();
        let gain = (2.0 / (sample.len() as f64).sqrt()).clamp(LEAST_GAIN.0, LEAST_GAIN.1);
        let better = |best: (Naive, f64), next: (Naive, f64)| {
            let is_seasonal = matches!(next.0, Naive::SeasonalNaive { .. });
            let bar = best.1 * if is_seasonal { 1.0 - gain } else { 1.0 };
            if next.1 < bar { next } else { best }
        };
        losses.into_iter().reduce(better).map_or(Naive::Mean, |(method, _)| method)
    }

    pub fn forecasts(&self, method: Naive, rows: &[u32], mean: f64) -> Vec<f64> {
        rows.par_iter().map(|&row| self.forecast(method, row).unwrap_or(mean)).collect()
    }
}
