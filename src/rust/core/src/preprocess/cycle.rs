//! The place of a time within a day, a week, a month, a year or a season of its own.

use std::f64::consts::TAU;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::calendar::{Zone, month_of, month_start, weekday};

const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// In days. It keeps a whole hour from being rounded into the one before.
const NUDGE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cycle {
    Day,
    Week,
    Month,
    Year,
    /// A whole number of steps of a time that is plain numbers.
    Season {
        origin: f64,
        step: f64,
        steps: u32,
    },
}

pub struct Place {
    /// The hour, the weekday, the day of the month, the month or the step, from zero.
    pub slot: usize,
    /// As people count it: hours from 0, and days or steps from 1.
    position: f64,
    /// The share of the cycle that has passed.
    phase: f64,
}

impl Cycle {
    pub fn n_slots(self) -> usize {
        match self {
            Self::Day => 24,
            Self::Week => 7,
            Self::Month => 31,
            Self::Year => 12,
            Self::Season { steps, .. } => steps as usize,
        }
    }

    /// `time` is in local days, or for a season in its own units.
    pub fn place(self, time: f64) -> Place {
        let day = (time + NUDGE).floor();
        let counted = |index: f64| Place {
            slot: (index as usize).min(self.n_slots().saturating_sub(1)),
            position: index + 1.0,
            phase: index / self.n_slots() as f64,
        };
        match self {
            Self::Day => {
                let seconds = (time.rem_euclid(1.0) * 86_400.0).round() % 86_400.0;
                Place { position: seconds / 3600.0, ..counted(seconds / 3600.0) }
            }
            Self::Week => counted(weekday(day)),
            Self::Month => counted(day - month_start(month_of(day))),
            Self::Year => {
                let month = month_of(day);
                let january = month - month.rem_euclid(12.0);
                let (start, end) = (month_start(january), month_start(january + 12.0));
                let phase = (day - start) / (end - start);
                Place { position: day - start + 1.0, phase, ..counted(month - january) }
            }
            Self::Season { origin, step, steps } => {
                counted(((time - origin) / step).round().rem_euclid(steps.into()))
            }
        }
    }
}

/// How a place becomes a number.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Coding {
    Position,
    Is(usize),
    /// Fourier terms, with this many waves in a cycle.
    Sine(u32),
    Cosine(u32),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CalendarPart {
    /// For a date-time.
    pub zone: Option<Zone>,
    pub cycle: Cycle,
    pub coding: Coding,
}

impl CalendarPart {
    pub fn values(&self, times: &[f64]) -> Vec<f64> {
        let value = |&time: &f64| {
            if time.is_nan() { time } else { self.code(self.cycle.place(local(&self.zone, time))) }
        };
        times.par_iter().with_min_len(1 << 14).map(value).collect()
    }

    fn code(&self, place: Place) -> f64 {
        match self.coding {
            Coding::Position => place.position,
            Coding::Is(slot) => f64::from(place.slot == slot),
            Coding::Sine(waves) => (TAU * f64::from(waves) * place.phase).sin(),
            Coding::Cosine(waves) => (TAU * f64::from(waves) * place.phase).cos(),
        }
    }

    pub fn name(&self) -> String {
        let (cycle, position) = match self.cycle {
            Cycle::Day => ("day".into(), "hour"),
            Cycle::Week => ("week".into(), "weekday"),
            Cycle::Month => ("month".into(), "day_of_month"),
            Cycle::Year => ("year".into(), "day_of_year"),
            Cycle::Season { steps, .. } => (format!("season{steps}"), "season"),
        };
        match (self.coding, self.cycle) {
            (Coding::Position, _) => position.into(),
            (Coding::Is(slot), Cycle::Week) => WEEKDAYS[slot].into(),
            (Coding::Is(slot), Cycle::Year) => MONTHS[slot].into(),
            (Coding::Is(slot), Cycle::Day) => format!("hour_{slot}"),
            (Coding::Is(slot), _) => format!("{cycle}_{}", slot + 1),
            (Coding::Sine(waves), _) => format!("{cycle}_sin{waves}"),
            (Coding::Cosine(waves), _) => format!("{cycle}_cos{waves}"),
        }
    }
}

/// What [`Cycle::place`] takes.
pub fn local(zone: &Option<Zone>, time: f64) -> f64 {
    zone.as_ref().map_or(time, |zone| zone.local_days(time))
}
