//! What a pipeline gets unasked: its default steps, its calls, and its baseline under time.

use leakguard_core::data::target::{Predictions, Target};
use leakguard_core::learn::default_steps::{Request, complete};
use leakguard_core::metric::called;
use leakguard_core::postprocess::Settings;
use leakguard_core::resample::FittedModel;
use leakguard_core::split::Structure;
use leakguard_core::split::naive::{Forecaster, Naive};

use crate::entry::{Stored, optional, part};
use crate::raw::View;
use crate::to_r::to_r;
use crate::value::{Value, list, one_based};

entry_points!(
    mod steps;

    fn rs_complete_steps(_: &Call, request: Request) {
        to_r(&complete(&request))
    }

    fn rs_seeks_common_class(_: &Call, settings: Settings, target: Target) {
        to_r(&settings.seeks_common_class(&target))
    }

    /// Each row's class, counted from one.
    fn rs_called_classes(_: &Call, values: &[f64], width: usize, threshold: Option<f64>) {
        let given = Predictions { n_rows: values.len() / width, width, values: values.into() };
        let classes = (0..given.n_rows).map(|row| called(&given, row, threshold));
        Ok(one_based(&Vec::from_iter(classes)))
    }

    fn rs_used_columns(call: &Call, model: Stored) {
        call.run(|_| Ok(FittedModel::open(model.0)?.used_columns()))
    }

    /// `test` has the `rows` to forecast, the training `mean`, the `metric` and any `weights`.
    fn rs_naive_forecast(call: &Call, target: &[f64], structure: Structure, test: View) {
        let (rows, mean): (Vec<u32>, f64) = (part(test, "rows")?, part(test, "mean")?);
        let metric = part(test, "metric")?;
        let weights = optional(test, "weights")?;
        let (method, values) = call.compute(|_| {
            let means = vec![mean; rows.len()];
            let Some(forecaster) = Forecaster::new(target, &structure) else {
                return Ok((Naive::Mean, means));
            };
            let method = forecaster.best(&rows, &means, weights, metric);
            Ok((method, forecaster.forecasts(method, &rows, mean)))
        })?;
        Ok(list!(method = to_r(&method)?, values = Value::Doubles(values)))
    }
);
