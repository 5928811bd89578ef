//! Decodes any bytes as a stored model of each format, and predicts from whatever is accepted.

#![no_main]

use std::sync::LazyLock;

use leakguard_core::data::frame::{Column, ColumnType, Frame, MISSING, all_finite};
use leakguard_core::learn::Output;
use leakguard_core::learn::contributions::sampled::{BACKGROUND_ROWS, Walks};
use leakguard_core::resample::FittedModel;
use leakguard_core::store::payload::MODEL;
use leakguard_core::{Context, Error};

/// The predictors of `tools/write-fuzz-seeds.R`, with gaps, an extreme value and an unseen level.
static FRAME: LazyLock<Frame> = LazyLock::new(|| {
    let numbers = |values: [f64; 4]| Column::numeric("x", ColumnType::Number, values.to_vec());
    let categories = |codes: [u32; 4]| {
        Column::categorical("k", ColumnType::Factor, codes.to_vec(), vec![String::new(); 4])
    };
    let columns = [
        numbers([0.5, -1.0, f64::NAN, 2.0]),
        numbers([0.0, 3.0, -0.2, 1e300]),
        categories([0, 1, 2, MISSING]),
        categories([3, 0, MISSING, 1]),
    ];
    Frame::new(4, columns.map(Result::unwrap).into()).unwrap()
});

fn stay_on_this_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}

fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert!(!matches!(error, Error::Internal(_)), "{error}")).ok()
}

libfuzzer_sys::fuzz_target!(init: stay_on_this_thread(), |body: &[u8]| {
    for format in 1..=MODEL.format {
        // Wrapping adds a valid checksum, which would otherwise turn nearly every input away.
        let mut kind = MODEL;
        kind.format = format;
        predict_from(&kind.wrap(body.into()).0);
    }
});

fn predict_from(payload: &[u8]) {
    let Some(model) = accepted(FittedModel::open(payload)) else { return };
    accepted(model.external_inputs(&FRAME));
    let walks =
        model.sampled_columns(4).map(|read| Walks::new(vec![vec![0.0; BACKGROUND_ROWS]; 4], read));
    let (walks, context) = (walks.map(Result::unwrap), Context::default());
    accepted(model.contributions(&FRAME, &Default::default(), walks.as_ref(), vec![], &context));
    for output in [Output::Prediction, Output::StdDev, Output::Decision] {
        if let Some(found) = accepted(model.output(output, &FRAME, vec![], &context)) {
            assert_eq!(found.values.len(), FRAME.n_rows * found.width);
            assert!(all_finite(&found.values));
        }
    }
}
