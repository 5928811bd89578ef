//! Each predictor's contribution to a prediction.

use leakguard_core::Result;
use leakguard_core::data::frame::{Column, Frame};
use leakguard_core::data::target::Predictions;
use leakguard_core::diagnose::drift::Profile;
use leakguard_core::learn::contributions::sampled::{BACKGROUND_ROWS, Walks};
use leakguard_core::resample::{FittedModel, contributions};

use crate::entry::Stored;
use crate::to_r::to_r;
use crate::value::{Value, list};

fn walks(columns: Vec<usize>, profiles: &[Profile]) -> Result<Walks> {
    Walks::new(profiles.iter().map(|column| column.background(BACKGROUND_ROWS)).collect(), columns)
}

entry_points!(
    mod contributions;

    /// `NULL` if some part has to be sampled, and the model kept no profile to sample from.
    fn rs_contributions(
        call: &Call,
        model: Stored,
        frame: Frame,
        profiles: Vec<Profile>,
        request: contributions::Request,
        external: Vec<Predictions>,
    ) {
        let found = call.compute(|context| {
            let (model, n_columns) = (FittedModel::open(model.0)?, frame.columns.len());
            let walks = match model.sampled_columns(n_columns) {
                Some(_) if profiles.len() != n_columns => return Ok(None),
                columns => columns.map(|columns| walks(columns, &profiles)).transpose()?,
            };
            model.contributions(&frame, &request, walks.as_ref(), external, context).map(Some)
        })?;
        let Some(found) = found else { return Ok(Value::Null) };
        Ok(list!(about = to_r(&found)?, values = Value::Doubles(found.values)))
    }

    /// The rows that R learners have to predict for `frame`, and the most rows that it may have.
    fn rs_walked_rows(_: &Call, frame: Frame, profiles: Vec<Profile>) {
        let walks = walks((0..frame.columns.len()).collect(), &profiles)?;
        let rows = walks.rows(&frame)?;
        let numbers = |it: &Column| {
            Value::Doubles((0..rows.n_rows as u32).map(|row| it.number(row)).collect())
        };
        let columns = Value::List(rows.columns.iter().map(numbers).collect());
        Ok(list!(batch = to_r(&walks.batch())?, n_rows = to_r(&rows.n_rows)?, columns = columns))
    }
);
