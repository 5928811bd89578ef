//! The clusters behind the cluster-robust intervals of an explanatory model.

use serde::Serialize;

use crate::metric::time_clusters;
use crate::split::Structure;
use crate::split::groups::Grouping;
use crate::{Result, fail};

#[derive(Serialize)]
pub struct Clustering {
    unit: &'static str,
    /// From zero, for each row.
    codes: Vec<u32>,
}

/// One for each part of the declaration. Blocks of space are groups, and errors that persist in
/// time mostly stay within a stretch of it. Case weights are no inverse variances, so with them and
/// no other cluster, the jackknife leaves out each row.
pub fn clusterings(
    structure: &Structure,
    rows: &[u32],
    is_weighted: bool,
) -> Result<Vec<Clustering>> {
    let structure = structure.take(rows);
    let time = time_clusters(&structure);
    let Structure { groups, crossed, .. } = structure;
    let by_row = is_weighted && groups.is_none() && time.is_none();
    let by_row = by_row.then(|| (0..rows.len() as u32).collect());
    let units = [("group", groups), ("crossed group", crossed), ("time", time), ("row", by_row)];
    let number = |(unit, codes): (_, Vec<u32>)| match Grouping::new(&codes) {
        Grouping { of_row, count: 2.. } => Ok(Clustering { unit, codes: of_row }),
        _ => fail!(
            BadInput,
            "The complete rows are all of one {unit}, so there is no variation between {unit}s to \
             base intervals on. Add rows, or leave out the columns with missing values."
        ),
    };
    units.into_iter().filter_map(|(unit, codes)| Some((unit, codes?))).map(number).collect()
}
