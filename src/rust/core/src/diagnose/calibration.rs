//! Whether rows given a probability near p belong to the class that often.

use serde::Serialize;

use super::Scored;
use crate::Result;
use crate::numeric::bits::sort_key;

const MOST_BINS: usize = 10;
const ROWS_PER_BIN: f64 = 10.0;

#[derive(Debug, Default, Serialize)]
pub struct Calibration {
    pub n: Vec<u32>,
    pub predicted: Vec<f64>,
    pub observed: Vec<f64>,
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

/// Bins of about equal size, by ascending probability. Equal probabilities share a bin.
pub fn calibration(scored: &Scored, class: usize) -> Result<Calibration> {
    let (truth, given) = (scored.classes()?, scored.predictions.column(class));
    let at = |entry: u32| given[entry as usize];
    let mut entries = scored.entries();
    entries.sort_by_cached_key(|&entry| sort_key(at(entry)));
    let n_rows = scored.n_distinct_rows() as f64;
    let n_bins = ((n_rows / ROWS_PER_BIN).round() as usize).clamp(2, MOST_BINS);

    let mut table = Calibration::default();
    let mut start = 0;
    for bin in 1..=n_bins {
        let last = at(entries[(bin * entries.len()).div_ceil(n_bins) - 1]);
        let end = entries.partition_point(|&entry| at(entry) <= last);
        let members = &entries[std::mem::replace(&mut start, end)..end];
        if members.is_empty() {
            continue;
        }
        let (n, share) = scored.share(members, |entry| truth[entry] as usize == class);
        table.n.push(n);
        table.predicted.push(scored.mean(members, |entry| given[entry]));
        table.observed.push(share.value);
        table.lower.push(share.lower);
        table.upper.push(share.upper);
    }
    Ok(table)
}
