//! What a pipeline gets unasked: its default steps, and its baseline under time.

use extendr_api::prelude::*;
use leakguard_core::learn::default_steps::complete;
use leakguard_core::resample::FittedModel;
use leakguard_core::split::naive::{Forecaster, Naive};

use crate::columns;
use crate::from_r::from_r;
use crate::guard::guard;
use crate::raw::{self, field};
use crate::to_r::to_r;
use crate::value::{Value, list};

#[extendr]
fn rs_complete_steps(control: Robj, request: Robj) -> Robj {
    guard(control, |_| to_r(&complete(&from_r(&request)?)))
}

#[extendr]
fn rs_used_columns(control: Robj, payload: Robj) -> Robj {
    guard(control, |call| {
        let bytes = raw::bytes(&payload)?;
        call.run(|_| Ok(FittedModel::open(bytes)?.used_columns()))
    })
}

// `test` has the `rows` to forecast, the training `mean`, the `metric` and any `weights`.
#[extendr]
fn rs_naive_forecast(control: Robj, target: Robj, structure: Robj, test: Robj) -> Robj {
    guard(control, |call| {
        let (target, structure) = (raw::doubles(&target)?, columns::structure(&structure)?);
        let (rows, mean): (Vec<u32>, f64) =
            (from_r(field(&test, "rows"))?, from_r(field(&test, "mean"))?);
        let metric: String = from_r(field(&test, "metric"))?;
        let weights = field(&test, "weights").unless_null().map(raw::doubles).transpose()?;
        let (method, values) = call.compute(|_| {
            let means = vec![mean; rows.len()];
            let Some(forecaster) = Forecaster::new(target, &structure) else {
                return Ok((Naive::Mean, means));
            };
            let method = forecaster.best(&rows, &means, weights, &metric);
            Ok((method, forecaster.forecasts(method, &rows, mean)))
        })?;
        Ok(list!(method = to_r(&method)?, values = Value::Doubles(values)))
    })
}

extendr_module! {
    mod steps;
    fn rs_complete_steps;
    fn rs_used_columns;
    fn rs_naive_forecast;
}
