//! Target encoding outside a pipeline.

use leakguard_core::preprocess::standalone::{Settings, encode_frames};
use leakguard_core::split::Dataset;

use crate::entry::Argument;
use crate::raw::View;
use crate::to_r::to_r;
use crate::value::{Value, list};

entry_points!(
    mod encode;

    fn rs_target_encode(call: &Call, data: Dataset, new_frame: View, settings: Settings) {
        let new_data = new_frame.unless_null().map(Argument::read).transpose()?;
        let replacements =
            call.compute(|context| encode_frames(&data, new_data.as_ref(), &settings, context))?;
        let listed = replacements.into_iter().map(|each| {
            let (data, new_data) = (Value::Doubles(each.data), Value::Doubles(each.new_data));
            let (source, name) = (to_r(&(each.source as i32))?, to_r(&each.name)?);
            Ok(list!(source = source, name = name, data = data, new_data = new_data))
        });
        listed.collect::<leakguard_core::Result<_>>().map(Value::List)
    }
);
