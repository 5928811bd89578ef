//! Features of a row's past: lags and rolling summaries that see neither its time nor a later one.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;
use serde::Deserialize;

use super::arrivals::Arrivals;
use super::groups::code_limit;
use super::span::Span;
use super::structure::Structure;
use super::summary::{Statistic, Summary};
use crate::data::frame::{Column, Frame};
use crate::numeric::buckets::Buckets;
use crate::runtime::memory::afford;
use crate::{Context, Result, fail};

const MOST_NEW_VALUES: usize = 500_000_000;

/// How far back a lag or a window reaches.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lookback {
    /// This many of the group's distinct times, from the start of the gap.
    Steps(usize),
    /// This much time, from the row itself.
    Span(Span),
}

#[derive(Deserialize)]
pub struct Request {
    lookbacks: Vec<Lookback>,
    /// Of each window. Lags have none.
    #[serde(default)]
    statistics: Vec<Statistic>,
    /// For each column, whether its values are known only from the outcome times on.
    awaited: Vec<bool>,
}

type Columns = Vec<Vec<f64>>;

/// For each column, one new column per lag, or per window and statistic.
pub fn look_back(
    frame: &Frame,
    structure: &Structure,
    Request { lookbacks, statistics, awaited }: &Request,
    context: &Context,
) -> Result<Columns> {
    let n_new = frame.columns.len() * lookbacks.len() * statistics.len().max(1);
    let history = History::new(structure, n_new)?;
    let new_columns = |(column, &is_awaited): (&Column, &bool)| {
        context.check()?;
        let outcome_times = structure.outcome_times.as_deref().filter(|_| is_awaited);
        if statistics.is_empty() {
            return Ok(history.lags(column, outcome_times, lookbacks));
        }
        let Some(values) = column.numbers() else {
            fail!(BadInput, "Column `{}` is not numeric. Use `add_lags()`.", column.name);
        };
        let roll = |window| history.rolling(values, outcome_times, window, statistics);
        joined(lookbacks.par_iter().map(|window| context.check().map(|()| roll(window))))
    };
    joined(frame.columns.par_iter().zip(awaited).map(new_columns))
}

fn joined(parts: impl ParallelIterator<Item = Result<Columns>>) -> Result<Columns> {
    Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The rows of one group at one time.
struct TimePoint {
    time: f64,
    /// Positions in `History::order`.
    rows: Range<u32>,
    /// The group's points that this one may see.
    past: Range<u32>,
}

/// The rows arranged by group and then time.
struct History {
    order: Vec<u32>,
    points: Vec<TimePoint>,
    point_of_row: Vec<u32>,
}

impl History {
    fn new(structure: &Structure, n_columns: usize) -> Result<Self> {
        let Some(times) = &structure.times else { fail!(BadInput, "Lags need a time column.") };
        if times.len() * n_columns > MOST_NEW_VALUES {
            fail!(TooLarge, "That would add over 500 million values. Ask for fewer new columns.");
        }
        // Each new value is held by Rust and then by R.
        afford(2 * 8 * times.len() * n_columns, "Adding these columns")?;
        let one_group = || vec![0; times.len()].into();
        let groups = structure.groups.as_deref().map_or_else(one_group, Cow::from);
        let mut timed = Buckets::new(&groups, code_limit(&groups), |row| (times[row], row as u32));
        timed.par_sort_each(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let (mut order, mut points) = (Vec::with_capacity(times.len()), Vec::<TimePoint>::new());
        let mut point_of_row = vec![0; times.len()];
        for group in timed.iter() {
            let mut past = points.len() as u32..points.len() as u32;
            for tied in group.chunk_by(|a, b| a.0 == b.0) {
                let (time, start) = (tied[0].0, order.len() as u32);
                let end = structure.gap.limit(time);
                // The limit can move back around a repeated hour or a short month.
                while !past.is_empty() && points[past.end as usize - 1].time >= end {
                    past.end -= 1;
                }
                while points.get(past.end as usize).is_some_and(|point| point.time < end) {
                    past.end += 1;
                }
                for &(_, row) in tied {
                    order.push(row);
                    point_of_row[row as usize] = points.len() as u32;
                }
                let rows = start..order.len() as u32;
                points.push(TimePoint { time, rows, past: past.clone() });
            }
        }
        Ok(Self { order, points, point_of_row })
    }

    fn rows(&self, point: &TimePoint) -> &[u32] {
        &self.order[point.rows.start as usize..point.rows.end as usize]
    }

    /// The points that `point` sees within `lookback`.
    fn window(&self, point: &TimePoint, lookback: &Lookback) -> Range<usize> {
        let (first, end) = (point.past.start as usize, point.past.end as usize);
        match lookback {
            Lookback::Steps(steps) => first.max(end.saturating_sub(*steps))..end,
            Lookback::Span(span) => {
                let limit = span.limit(point.time);
                first + self.points[first..end].partition_point(|old| old.time < limit)..end
            }
        }
    }

    fn to_rows(&self, of_point: &[f64]) -> Vec<f64> {
        self.point_of_row.par_iter().map(|&point| of_point[point as usize]).collect()
    }

    fn summary(&self, point: &TimePoint, values: &[f64]) -> Summary {
        let each = self.rows(point).iter().map(|&row| Summary::of(values[row as usize]));
        each.fold(Summary::default(), Summary::merge)
    }

    /// Visits each group's points in order, each with the values that are known by its time.
    fn replay(
        &self,
        outcome_times: &[f64],
        values: &[f64],
        mut visit: impl FnMut(&TimePoint, &Arrivals),
    ) {
        for group in self.points.chunk_by(|a, b| a.past.start == b.past.start) {
            let first = group[0].past.start as usize;
            let rows = group.iter().flat_map(|point| self.rows(point));
            let mut awaited: Vec<usize> = rows.map(|&row| row as usize).collect();
            awaited.sort_by(|&a, &b| outcome_times[b].total_cmp(&outcome_times[a]));
            let mut arrivals = Arrivals::new(first..first + group.len());
            for point in group {
                while let Some(&row) = awaited.last().filter(|&&it| outcome_times[it] <= point.time)
                {
                    arrivals.add(self.point_of_row[row] as usize, values[row]);
                    awaited.pop();
                }
                visit(point, &arrivals);
            }
        }
    }

    /// A column per lag: the mean of that time's numbers, or the code of its category.
    fn lags(&self, column: &Column, outcome_times: Option<&[f64]>, lags: &[Lookback]) -> Columns {
        let codes = || (0..self.order.len() as u32).map(|row| column.number(row)).collect();
        let values = column.numbers().map_or_else(codes, Cow::from);
        let is_categorical = column.numbers().is_none();
        // Categories that disagree give none, since choosing one would depend on the rows' order.
        let value = |tied: Summary| {
            let disagree = is_categorical && tied.get(Statistic::Min) != tied.get(Statistic::Max);
            if disagree { f64::NAN } else { tied.get(Statistic::Mean) }
        };
        if let Some(outcome_times) = outcome_times {
            let mut columns = vec![Vec::with_capacity(self.points.len()); lags.len()];
            self.replay(outcome_times, &values, |point, known| {
                for (column, lag) in columns.iter_mut().zip(lags) {
                    let at = match lag {
                        Lookback::Steps(steps) => known.step_back(point.past.end as usize, *steps),
                        Lookback::Span(span) => (self.window(point, lag).next())
                            .filter(|&at| span.separates(self.points[at].time, point.time)),
                    };
                    column.push(at.map_or(f64::NAN, |at| value(known.total(at..at + 1))));
                }
            });
            return columns.iter().map(|column| self.to_rows(column)).collect();
        }
        let of_point: Vec<f64> =
            self.points.par_iter().map(|point| value(self.summary(point, &values))).collect();
        let back = |point: &TimePoint, lag: &Lookback| {
            let mut window = self.window(point, lag);
            let exact = match lag {
                Lookback::Steps(steps) => window.len() == *steps,
                Lookback::Span(span) => span.separates(self.points[window.start].time, point.time),
            };
            window.next().filter(|_| exact).map_or(f64::NAN, |oldest| of_point[oldest])
        };
        let column = |lag| self.points.par_iter().map(|point| back(point, lag)).collect::<Vec<_>>();
        lags.iter().map(|lag| self.to_rows(&column(lag))).collect()
    }

    /// A column per statistic, of the known values in each row's window.
    fn rolling(
        &self,
        values: &[f64],
        outcome_times: Option<&[f64]>,
        window: &Lookback,
        statistics: &[Statistic],
    ) -> Columns {
        let summary = |at: usize| self.summary(&self.points[at], values);
        let mut columns = vec![Vec::with_capacity(self.points.len()); statistics.len()];
        let mut record = |total: Summary| {
            columns.iter_mut().zip(statistics).for_each(|(column, &of)| column.push(total.get(of)));
        };
        if let Some(outcome_times) = outcome_times {
            self.replay(outcome_times, values, |point, known| {
                let mut seen = self.window(point, window);
                // A step is a time of which something is known.
                if let Lookback::Steps(steps) = window {
                    seen.start =
                        known.step_back(seen.end, *steps).unwrap_or(point.past.start as usize);
                }
                record(known.total(seen));
            });
        } else {
            let mut queue = TwoStacks::default();
            let windows: Vec<_> =
                self.points.par_iter().map(|at| self.window(at, window)).collect();
            windows.into_iter().for_each(|window| record(queue.slide(window, summary)));
        }
        columns.iter().map(|column| self.to_rows(column)).collect()
    }
}

/// Two-stacks sliding-window aggregation. It never subtracts, so a huge value leaves no trace.
#[derive(Default)]
struct TwoStacks {
    /// Totals from each older item up to `middle`, the oldest last.
    older: Vec<Summary>,
    middle: usize,
    /// The total from `middle` up to `end`.
    newer: Summary,
    end: usize,
}

impl TwoStacks {
    fn slide(&mut self, range: Range<usize>, item: impl Fn(usize) -> Summary) -> Summary {
        let moved_back = range.start < self.middle - self.older.len() || range.end < self.end;
        if range.start >= self.middle || moved_back {
            self.older.clear();
            for at in range.clone().rev() {
                self.older.push(item(at).merge(self.older.last().copied().unwrap_or_default()));
            }
            (self.middle, self.newer, self.end) = (range.end, Summary::default(), range.end);
        }
        self.newer = (self.end..range.end).map(item).fold(self.newer, Summary::merge);
        self.end = range.end;
        self.older.truncate(self.middle - range.start);
        self.older.last().map_or(self.newer, |older| older.merge(self.newer))
    }
}
