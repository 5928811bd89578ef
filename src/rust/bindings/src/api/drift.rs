//! Profiles of training columns, and how a batch differs from them.

use leakguard_core::audit::new_data;
use leakguard_core::data::frame::{Frame, gather};
use leakguard_core::data::target::Predictions;
use leakguard_core::diagnose::drift::{self, Profile, Sensitivity};
use leakguard_core::diagnose::shift::reliance;
use leakguard_core::metric::clusters;
use leakguard_core::postprocess::Postprocessor;
use leakguard_core::resample::FittedModel;
use leakguard_core::runtime::seed::Seed;
use leakguard_core::split::Structure;

use crate::entry::{Stored, UncheckedFrame};
use crate::to_r::to_r;
use crate::value::list;

entry_points!(
    mod drift;

    /// `rows` count from zero, and `NULL` means all.
    fn rs_profile_columns(
        call: &Call,
        frame: UncheckedFrame,
        rows: Option<Vec<u32>>,
        ties: Structure,
    ) {
        call.run(|_| {
            let of_rows =
                |all: Vec<u32>| rows.as_ref().map(|rows| gather(&all, rows)).unwrap_or(all);
            let clusters = clusters(&ties).map(of_rows);
            Ok(drift::profile(&frame.0, rows.as_deref(), clusters.as_deref()))
        })
    }

    fn rs_prediction_drift(call: &Call, profiles: Vec<Profile>, batch: UncheckedFrame) {
        call.run(|_| {
            let mut found = drift::compare(&profiles, &batch.0, Sensitivity::Gross);
            found.retain(|drift| drift.sign.spoils_predictions());
            Ok(found)
        })
    }

    /// For each column, `count` values like those of training.
    fn rs_draw_columns(call: &Call, profiles: Vec<Profile>, count: usize) {
        let draw = |(at, profile): (usize, &Profile)| match &profile.histogram {
            Some(histogram) => histogram.draw(count, Seed(0).child("column", at)),
            None => vec![f64::NAN; count],
        };
        call.run(|_| Ok(Vec::from_iter(profiles.iter().enumerate().map(draw))))
    }

    fn rs_reliance(call: &Call, predictions: Predictions, n_columns: usize) {
        call.run(|_| Ok(reliance(&predictions, n_columns)))
    }

    fn rs_prediction_samples(call: &Call, model: Stored, predictions: Predictions) {
        call.compute(|_| {
            let usual = FittedModel::open(model.0)?.postprocessor.usual;
            let batch = Postprocessor::outcomes(&predictions);
            Ok(list!(usual = to_r(&usual)?, batch = to_r(&batch)?))
        })
    }

    fn rs_audit_new_data(call: &Call, request: new_data::Request, batch: Frame) {
        call.run(|_| Ok(new_data::audit(&request, &batch)))
    }
);
