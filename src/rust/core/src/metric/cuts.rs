//! What each threshold on a probability would flag.

/// The weight of the rows at or above a probability.
#[derive(Clone, Copy)]
pub struct Cut {
    pub threshold: f64,
    pub positives: f64,
    pub negatives: f64,
}

/// From no row to all of them, one distinct probability at a time. Each row has its probability,
/// whether it is positive, and its weight.
pub fn cuts(rows: impl Iterator<Item = (f64, bool, f64)>) -> Vec<Cut> {
    let mut ranked: Vec<(f64, bool, f64)> = rows.collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut cut = Cut { threshold: f64::INFINITY, positives: 0.0, negatives: 0.0 };
    let mut cuts = vec![cut];
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        cut.threshold = tied[0].0;
        for &(_, is_positive, weight) in tied {
            *if is_positive { &mut cut.positives } else { &mut cut.negatives } += weight;
        }
        cuts.push(cut);
    }
    cuts
}

/// The last cut whose rows are all at or above `threshold`.
pub fn cut_at(cuts: &[Cut], threshold: f64) -> Cut {
    cuts[cuts.partition_point(|cut| cut.threshold >= threshold).max(1) - 1]
}

/// The threshold that flags the rows of this cut, midway to the next probability.
pub fn threshold_below(cuts: &[Cut], index: usize) -> f64 {
    let Some(next) = cuts.get(index + 1) else { return 0.0 };
    let just_above = f64::from_bits(next.threshold.to_bits() + 1);
    cuts[index].threshold.min(1.0).midpoint(next.threshold).max(just_above)
}

/// The threshold with the least total cost; among equals, the one nearest a half.
pub fn cheapest(cuts: &[Cut], per_miss: f64, per_alarm: f64) -> f64 {
    let options = cuts.iter().enumerate().map(|(index, cut)| {
        (per_alarm * cut.negatives - per_miss * cut.positives, threshold_below(cuts, index))
    });
    let distance = |threshold: f64| (threshold - 0.5).abs();
    let best =
        options.min_by(|a, b| a.0.total_cmp(&b.0).then(distance(a.1).total_cmp(&distance(b.1))));
    best.map_or(0.5, |(_, threshold)| threshold)
}
