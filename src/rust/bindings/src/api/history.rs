//! Lags, rolling summaries and the calendar. New columns come as one flat list.

use leakguard_core::data::calendar::{Period, Zone, outcome_periods, times_before};
use leakguard_core::data::frame::Frame;
use leakguard_core::split::Structure;
use leakguard_core::split::history::{Request, look_back};

use crate::value::Value;

entry_points!(
    mod history;

    /// Lags of numbers are values, and those of categories their codes from zero.
    fn rs_look_back(call: &Call, frame: Frame, structure: Structure, request: Request) {
        let columns = call.compute(|context| look_back(&frame, &structure, &request, context))?;
        Ok(Value::List(columns.into_iter().map(Value::Doubles).collect()))
    }

    fn rs_outcome_periods(_: &Call, known: &[f64], times: &[f64], periods: &[f64]) {
        Ok(Value::Doubles(outcome_periods(known, times, periods)))
    }

    fn rs_times_before(_: &Call, times: &[f64], parts: [f64; 3], zone: Option<Zone>) {
        Ok(Value::Doubles(times_before(times, parts, zone.as_ref())))
    }

    fn rs_period_numbers(_: &Call, times: &[f64], period: Period, zone: Option<Zone>) {
        let local = |&time: &f64| zone.as_ref().map_or(time, |zone| zone.local_days(time));
        Ok(Value::Doubles(times.iter().map(|time| period.number(local(time))).collect()))
    }
);
