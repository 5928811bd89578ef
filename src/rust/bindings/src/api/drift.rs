//! Profiles of training columns, and how a batch differs from them.

use extendr_api::prelude::*;
use leakguard_core::audit::new_data;
use leakguard_core::data::frame::gather;
use leakguard_core::data::target::Predictions;
use leakguard_core::diagnose::drift::{self, Profile, Sensitivity};
use leakguard_core::diagnose::shift::reliance;
use leakguard_core::metric::clusters;
use leakguard_core::postprocess::Postprocessor;
use leakguard_core::resample::FittedModel;
use leakguard_core::runtime::seed::Seed;
use serde::Serialize;

use crate::columns;
use crate::from_r::from_r;
use crate::guard::guard;
use crate::raw;

// `rows` count from zero, and `NULL` means all.
#[extendr]
fn rs_profile_columns(control: Robj, frame: Robj, rows: Robj, structure: Robj) -> Robj {
    guard(control, |call| {
        let frame = columns::unchecked_frame(&frame)?;
        let rows: Option<Vec<u32>> = from_r(&rows)?;
        let structure = columns::structure(&structure)?;
        call.run(|_| {
            let of_rows =
                |all: Vec<u32>| rows.as_ref().map(|rows| gather(&all, rows)).unwrap_or(all);
            let clusters = clusters(&structure).map(of_rows);
            Ok(drift::profile(&frame, rows.as_deref(), clusters.as_deref()))
        })
    })
}

#[extendr]
fn rs_prediction_drift(control: Robj, profiles: Robj, batch: Robj) -> Robj {
    guard(control, |call| {
        let profiles: Vec<Profile> = from_r(&profiles)?;
        let batch = columns::unchecked_frame(&batch)?;
        call.run(|_| {
            let mut found = drift::compare(&profiles, &batch, Sensitivity::Gross);
            found.retain(|drift| drift.sign.spoils_predictions());
            Ok(found)
        })
    })
}

// For each column, `count` values like those of training.
#[extendr]
fn rs_draw_columns(control: Robj, profiles: Robj, count: Robj) -> Robj {
    guard(control, |call| {
        let (profiles, count): (Vec<Profile>, usize) = (from_r(&profiles)?, from_r(&count)?);
        let draw = |(at, profile): (usize, &Profile)| match &profile.histogram {
            Some(histogram) => histogram.draw(count, Seed(0).child("column", at)),
            None => vec![f64::NAN; count],
        };
        call.run(|_| Ok(Vec::from_iter(profiles.iter().enumerate().map(draw))))
    })
}

#[extendr]
fn rs_reliance(control: Robj, predictions: Robj, n_columns: Robj) -> Robj {
    guard(control, |call| {
        let (predictions, n_columns) = (from_r(&predictions)?, from_r(&n_columns)?);
        call.run(|_| Ok(reliance(&predictions, n_columns)))
    })
}

#[derive(Serialize)]
struct PredictionSamples {
    usual: Vec<f64>,
    batch: Vec<f64>,
}

#[extendr]
fn rs_prediction_samples(control: Robj, payload: Robj, predictions: Robj) -> Robj {
    guard(control, |call| {
        let (bytes, predictions): (_, Predictions) = (raw::bytes(&payload)?, from_r(&predictions)?);
        call.run(|_| {
            let usual = FittedModel::open(bytes)?.postprocessor.usual;
            Ok(PredictionSamples { usual, batch: Postprocessor::outcomes(&predictions) })
        })
    })
}

#[extendr]
fn rs_audit_new_data(control: Robj, request: Robj, batch: Robj) -> Robj {
    guard(control, |call| {
        let (request, batch) = (from_r(&request)?, columns::frame(&batch)?);
        call.run(|_| Ok(new_data::audit(&request, &batch)))
    })
}

extendr_module! {
    mod drift;
    fn rs_profile_columns;
    fn rs_prediction_drift;
    fn rs_draw_columns;
    fn rs_reliance;
    fn rs_prediction_samples;
    fn rs_audit_new_data;
}
