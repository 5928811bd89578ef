//! Each row's part in the areas under the ROC and the precision-recall curve.

use crate::numeric::bits::sort_key;
use crate::numeric::weighted::weight_at;

#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// DeLong's placement value, whose mean over either side is the AUC. For a positive row, the
    /// share of negatives scored below it; for a negative row, the share of positives scored above
    /// it. Ties count a half.
    pub rank: f64,
    /// The precision at a positive row, plus any row's first-order effect on the precision at the
    /// positives from it down. The effects sum to zero, which leaves the average precision.
    pub precision: f64,
}

/// `None` unless both sides have rows.
pub(super) fn placements(
    scores: &[f64],
    is_positive: impl Fn(usize) -> bool,
    weights: Option<&[f64]>,
) -> Option<Vec<Placement>> {
    let n_rows = scores.len();
    let sides = |rows: &mut dyn Iterator<Item = usize>| {
        let mut sides = [0.0; 2];
        rows.for_each(|row| sides[usize::from(is_positive(row))] += weight_at(weights, row));
        sides
    };
    let [negatives, positives] = sides(&mut (0..n_rows));
    if positives == 0.0 || negatives == 0.0 {
        return None;
    }
    let mut placed = vec![Placement { rank: f64::NAN, precision: f64::NAN }; n_rows];
    if scores.iter().any(|score| score.is_nan()) {
        return Some(placed);
    }
    let mut ranked: Vec<(i64, u32)> = scores.iter().copied().map(sort_key).zip(0..).collect();
    ranked.sort_unstable_by_key(|&(key, _)| key);

    let (mut negatives_below, mut positives_left) = (0.0, positives);
    // Over the positives so far, the sums of `weight / flagged` and of that times the precision.
    let (mut pull, mut drag) = (0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let [tied_negatives, tied_positives] = sides(&mut tied.iter().map(|it| it.1 as usize));
        let flagged = (positives_left + negatives - negatives_below).max(tied_positives);
        let precision = (positives_left / flagged).clamp(0.0, 1.0);
        if tied_positives > 0.0 {
            pull += tied_positives / flagged;
            drag += tied_positives / flagged * precision;
        }
        let of_positive = Placement {
            rank: (negatives_below + 0.5 * tied_negatives) / negatives,
            precision: precision + pull - drag,
        };
        let of_negative = Placement {
            rank: (positives_left - 0.5 * tied_positives) / positives,
            precision: -drag,
        };
        for &(_, row) in tied {
            placed[row as usize] =
                if is_positive(row as usize) { of_positive } else { of_negative };
        }
        negatives_below += tied_negatives;
        positives_left -= tied_positives;
    }
    Some(placed)
}

/// Whether ranking each fold by itself would leave rows out, given each fold's class counts.
pub fn some_lack_a_class(folds: impl Iterator<Item = Vec<u32>>) -> bool {
    let present = |counts: Vec<u32>| Vec::from_iter(counts.into_iter().map(|count| count > 0));
    let folds: Vec<Vec<bool>> = folds.map(present).collect();
    folds.iter().any(|classes| *classes != folds[0])
}
