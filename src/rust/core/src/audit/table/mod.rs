//! Findings about the split, the target and the data.

use serde::Deserialize;

use super::{Finding, Survey};
use crate::{Context, Result};

/// R's `table_thresholds()` holds the defaults and ranges.
#[derive(Clone, Debug, Deserialize)]
pub struct Thresholds {}

pub fn findings(_: &Survey, _: &Thresholds, _: &Context) -> Result<Vec<Finding>> {
    Ok(Vec::new())
}
