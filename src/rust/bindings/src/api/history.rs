//! Lags, rolling summaries and the calendar. New columns come as one flat list.

use leakguard_core::data::calendar::{Period, Zone, outcome_periods, times_before};
use leakguard_core::data::frame::Frame;
use leakguard_core::split::history::{Lookback, lags, rolling};
use leakguard_core::split::{Statistic, Structure};

use crate::value::Value;

fn flat_list(columns: Vec<Vec<Vec<f64>>>) -> Value {
    Value::List(columns.into_iter().flatten().map(Value::Doubles).collect())
}

entry_points!(
    mod history;

    /// Numbers come back as values, and categories as the zero-based rows to take values from.
    fn rs_lags(call: &Call, frame: Frame, structure: Structure, back: Vec<Lookback>) {
        call.compute(|context| lags(&frame, &structure, &back, context)).map(flat_list)
    }

    fn rs_rolling(
        call: &Call,
        frame: Frame,
        structure: Structure,
        back: Vec<Lookback>,
        of: Vec<Statistic>,
    ) {
        call.compute(|context| rolling(&frame, &structure, &back, &of, context)).map(flat_list)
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
