//! Residuals, the rows that are missed worst, and which classes are taken for which.

use serde::Serialize;

use super::Scored;
use crate::Result;
use crate::metric::called;
use crate::split::groups::Grouping;

#[derive(Debug, Serialize)]
pub struct Misses {
    /// One per entry.
    pub residuals: Vec<f64>,
    /// The first entry of each of the worst rows, worst first.
    pub worst: Vec<u32>,
}

/// Rows are ranked by their mean absolute residual over repeats.
pub fn misses(scored: &Scored, most: usize) -> Misses {
    let residuals = scored.residuals();
    let rows = Grouping::new(&scored.rows);
    let mut ranked = Vec::from_iter(rows.first_rows().into_iter().map(|first| (0.0, first)));
    for ((&row, residual), weight) in rows.of_row.iter().zip(&residuals).zip(scored.shares()) {
        ranked[row as usize].0 += weight * residual.abs();
    }
    let worst_first = |a: &(f64, u32), b: &(f64, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if most < ranked.len() {
        ranked.select_nth_unstable_by(most, worst_first);
        ranked.truncate(most);
    }
    ranked.sort_unstable_by(worst_first);
    Misses { residuals, worst: ranked.iter().map(|&(_, first)| first).collect() }
}

/// Rows by observed class (varying fastest) and called class, each counting its weight. Repeats share
/// their row's count.
pub fn confusion(scored: &Scored) -> Result<Vec<f64>> {
    let width = scored.predictions.width;
    let mut counts = vec![0.0; width * width];
    for (entry, (&class, share)) in scored.classes()?.iter().zip(scored.shares()).enumerate() {
        let call = called(&scored.predictions, entry, scored.terms.threshold);
        counts[call as usize * width + class as usize] += share * scored.weight(entry);
    }
    Ok(counts)
}
