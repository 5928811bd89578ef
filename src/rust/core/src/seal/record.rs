//! What a model keeps of its training rows.

use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;

use super::table::DeclaredTable;
use crate::data::frame::Column;
use crate::data::identity::RowIds;
use crate::data::identity::hash::row_hashes;
use crate::numeric::order::distinct;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainingRecord {
    pub rows: RowIds,
    /// The distinct hashes of the declared group, ascending.
    #[serde(with = "crate::store::bulk")]
    pub groups: Option<Vec<u64>>,
    pub latest: Option<f64>,
    /// The mean and standard deviation of a numeric target.
    pub scale: Option<(f64, f64)>,
}

impl TrainingRecord {
    pub fn new(training: &DeclaredTable) -> Self {
        let rows = training.with_target();
        let distinct_hashes =
            |group: &Column| distinct(row_hashes(rows.len(), &[&group.take(&rows)]));
        let latest = |times: &[f64]| rows.iter().map(|&row| times[row as usize]).reduce(f64::max);
        Self {
            rows: RowIds::new(&training.table, &rows, &training.names),
            groups: training.group.as_ref().map(distinct_hashes),
            latest: training.times().and_then(latest),
            scale: training.table.target().and_then(|target| scale_of(target, &rows)),
        }
    }
}

pub(super) fn scale_of(target: &Column, rows: &[u32]) -> Option<(f64, f64)> {
    let values = target.numbers()?;
    let values = || rows.iter().map(|&row| values[row as usize]);
    Some((values().mean(), values().std_dev()))
}
