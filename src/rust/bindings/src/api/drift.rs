//! Profiles of training columns, and how a batch differs from them.

use leakguard_core::audit::new_data::{self, Request};
use leakguard_core::data::frame::{Frame, gather};
use leakguard_core::diagnose::drift::{self, Profile, Sensitivity};
use leakguard_core::metric::clusters;
use leakguard_core::resample::FittedModel;
use leakguard_core::split::Structure;

use crate::entry::{Stored, UncheckedFrame};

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

    fn rs_plan_new_data(call: &Call, request: Request, batch: Frame, inputs: Vec<Profile>) {
        call.run(|_| Ok(new_data::plan(&request, &batch, &inputs)))
    }

    fn rs_usual_predictions(call: &Call, model: Stored) {
        call.run(|_| Ok(FittedModel::open(model.0)?.postprocessor.usual))
    }

    fn rs_audit_new_data(call: &Call, request: Request, batch: Frame) {
        call.run(|_| Ok(new_data::audit(&request, &batch)))
    }
);
