//! Calendar parts of dates and date-times, and the trend and season of the declared time.

use std::iter::repeat;

use serde::{Deserialize, Serialize};

use super::column::PreparedColumn;
use super::cycle::{CalendarPart, Coding, Cycle, local};
use super::evidence::{Evidence, Test};
use super::recipe::{ColumnRecipe, Rule};
use super::set::PreparedSet;
use crate::Result;
use crate::data::calendar::{Zone, typical_step};
use crate::data::frame::{ColumnType, gather};
use crate::data::selection::ValuesView;
use crate::numeric::order::distinct_numbers;
use crate::numeric::vector::extremes;
use crate::split::Training;

/// The level at which a trend or a cycle has to show in the training rows.
const LEVEL: f64 = 0.01;
/// The seasons that a time of plain numbers may have, in steps, and how many must have passed.
const SEASONS: [u32; 5] = [4, 7, 12, 24, 52];
const FEWEST_SEASONS: f64 = 3.0;
/// A cycle with more slots in use gets this many Fourier pairs in place of indicators.
const MOST_INDICATORS: usize = 12;
const WAVES: u32 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dates {
    /// Indicators and waves, for learners that do not split; otherwise plain positions.
    pub cycles: bool,
    /// Whether a cycle is kept only if the training rows show that it bears on the target.
    #[serde(default)]
    pub tested: bool,
    /// A raw column, not asked for by name, that is itself kept only if it shows a trend.
    #[serde(default)]
    pub offered: Option<usize>,
    /// The zones of the raw columns that are not in UTC.
    #[serde(default)]
    pub zones: Vec<(usize, Zone)>,
}

impl Dates {
    pub(super) fn fit<'a>(
        &self,
        mut set: PreparedSet<'a>,
        covers: impl Fn(&PreparedColumn) -> bool,
    ) -> Result<PreparedSet<'a>> {
        let training = set.training();
        let wanted = |column: &PreparedColumn| covers(column) && is_time(column, training);
        let times = Vec::from_iter((0..set.columns.len()).filter(|&at| wanted(&set.columns[at])));
        if times.is_empty() {
            return Ok(set);
        }
        let evidence = Evidence::new(&set, wanted)?;
        for at in times.into_iter().rev() {
            set.context.check()?;
            let recipe = &set.columns[at].recipe;
            let parts = self.parts(recipe, set.training(), &evidence);
            // Most learners need a column, so the only one stays.
            let is_idle = self.offered == Some(recipe.source)
                && set.columns.len() + parts.len() > 1
                && evidence.of_trend(at).p_value > LEVEL;
            set.columns.splice(at + usize::from(!is_idle)..at + 1, parts);
        }
        Ok(set)
    }

    fn parts(
        &self,
        recipe: &ColumnRecipe,
        training: &Training,
        evidence: &Evidence,
    ) -> Vec<PreparedColumn> {
        let raw = training.predictors().column(recipe.source);
        let ValuesView::Numbers(times) = raw.values else { return Vec::new() };
        let zone = (raw.column_type == ColumnType::DateTime).then(|| {
            let own = self.zones.iter().find(|(source, _)| *source == recipe.source);
            own.map(|(_, zone)| zone.clone()).unwrap_or_default()
        });
        let times = times.gathered();
        let days = Vec::from_iter(times.iter().map(|&time| local(&zone, time)));
        let Some(step) = typical_step(&days) else { return Vec::new() };
        let ((first, last, _), sample) = (extremes(&days), gather(&days, &evidence.rows));
        let slots = |cycle: Cycle| {
            let slot = |&day: &f64| if day.is_nan() { day } else { cycle.place(day).slot as f64 };
            Vec::from_iter(sample.iter().map(slot))
        };
        let test = |cycle: Cycle| evidence.of_slots(&slots(cycle), cycle.n_slots());
        let cycles = if raw.column_type.is_dated() {
            let mut cycles = self.covered_cycles(last - first + step, step, zone.is_some());
            cycles.retain(|&cycle| !self.tested || test(cycle).p_value <= LEVEL);
            cycles
        } else {
            best_season(first, last, step, test).into_iter().collect()
        };
        let column = |(cycle, coding)| {
            let part = CalendarPart { zone: zone.clone(), cycle, coding };
            let name = format!("{}_{}", recipe.name, part.name());
            let values = part.values(&times);
            let recipe = ColumnRecipe::new(name, recipe.source, Rule::Calendar(part));
            PreparedColumn::computed(recipe, values, training)
        };
        let codings = |cycle| repeat(cycle).zip(self.codings(cycle, slots(cycle), step));
        cycles.into_iter().flat_map(codings).map(column).collect()
    }

    /// The cycles that the training rows pass through, in steps fine enough to show them.
    fn covered_cycles(&self, span: f64, step: f64, has_clock: bool) -> Vec<Cycle> {
        let covered = [
            (Cycle::Day, has_clock && span >= 2.0),
            (Cycle::Week, span >= 14.0 && step < 28.0),
            (Cycle::Month, span >= 60.0 && step < 28.0 && !self.cycles),
            (Cycle::Year, span >= 365.0 && step < 360.0),
        ];
        covered.into_iter().filter(|(_, is_covered)| *is_covered).map(|(cycle, _)| cycle).collect()
    }

    fn codings(&self, cycle: Cycle, slots: Vec<f64>, step: f64) -> Vec<Coding> {
        let slots = distinct_numbers(slots.into_iter().filter(|slot| !slot.is_nan()));
        let varies_within_slots = cycle == Cycle::Year && step < 28.0;
        if slots.len() < 2 {
            Vec::new()
        } else if !self.cycles {
            vec![Coding::Position]
        } else if slots.len() <= MOST_INDICATORS
            && !(varies_within_slots && slots.len() > 2 * WAVES as usize)
        {
            slots[1..].iter().map(|&slot| Coding::Is(slot as usize)).collect()
        } else {
            (1..=WAVES).flat_map(|waves| [Coding::Sine(waves), Coding::Cosine(waves)]).collect()
        }
    }
}

/// Numbers come with no calendar, so their season has to be found in the target.
fn best_season(first: f64, last: f64, step: f64, test: impl Fn(Cycle) -> Test) -> Option<Cycle> {
    let have_passed =
        |steps: &u32| (last - first) / step + 1.5 >= FEWEST_SEASONS * f64::from(*steps);
    let seasons = SEASONS.into_iter().filter(have_passed);
    let seasons = seasons.map(|steps| Cycle::Season { origin: first, step, steps });
    let tested = seasons.map(|season| (season, test(season)));
    let shown = tested.filter(|(_, test)| test.p_value <= LEVEL / SEASONS.len() as f64);
    shown.max_by(|a, b| a.1.merit.total_cmp(&b.1.merit)).map(|(season, _)| season)
}

/// A date, a date-time, or the numbers that are the declared time.
fn is_time(column: &PreparedColumn, training: &Training) -> bool {
    let raw = training.predictors().column(column.recipe.source);
    let (Rule::Number, ValuesView::Numbers(values)) = (&column.recipe.rule, raw.values) else {
        return false;
    };
    let is_declared = |times: &Vec<f64>| values.iter().eq(times.iter().copied());
    raw.column_type.is_dated() || training.structure().times.as_ref().is_some_and(is_declared)
}
