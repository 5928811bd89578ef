//! What a pipeline gets unasked: its default steps, and its baseline under time.

use leakguard_core::learn::default_steps::{Request, complete};
use leakguard_core::resample::FittedModel;
use leakguard_core::split::Structure;
use leakguard_core::split::naive::{Forecaster, Naive};

use crate::entry::Stored;
use crate::from_r::from_r;
use crate::raw::{self, View, field};
use crate::to_r::to_r;
use crate::value::{Value, list};

entry_points!(
    mod steps;

    fn rs_complete_steps(_: &Call, request: Request) {
        to_r(&complete(&request))
    }

    fn rs_used_columns(call: &Call, model: Stored) {
        call.run(|_| Ok(FittedModel::open(model.0)?.used_columns()))
    }

    /// `test` has the `rows` to forecast, the training `mean`, the `metric` and any `weights`.
    fn rs_naive_forecast(call: &Call, target: &[f64], structure: Structure, test: View) {
        let (rows, mean): (Vec<u32>, f64) =
            (from_r(field(test, "rows"))?, from_r(field(test, "mean"))?);
        let metric: String = from_r(field(test, "metric"))?;
        let weights = field(test, "weights").unless_null().map(raw::doubles).transpose()?;
        let (method, values) = call.compute(|_| {
            let means = vec![mean; rows.len()];
            let Some(forecaster) = Forecaster::new(target, &structure) else {
                return Ok((Naive::Mean, means));
            };
            let method = forecaster.best(&rows, &means, weights, &metric);
            Ok((method, forecaster.forecasts(method, &rows, mean)))
        })?;
        Ok(list!(method = to_r(&method)?, values = Value::Doubles(values)))
    }
);
