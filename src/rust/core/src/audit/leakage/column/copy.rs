//! A predictor that equals the target on many rows.

use super::{Predictor, SHORT_SCALE};
use crate::audit::leakage::evidence::{COPY, Evidence};
use crate::audit::leakage::surprisal;
use crate::data::ranks::commonest;
use crate::wording;

/// An honest measurement misses narrowly about as often as it hits. A copy hits far more often.
pub const HITS_PER_NEAR_MISS: usize = 5;
/// If none of this many values is ever equal to the target, too few of the rest can be.
const VALUES_TRIED: usize = 150;

pub fn equal_numbers(predictor: &Predictor) -> Option<Evidence> {
    let Predictor { pair, thresholds, .. } = predictor;
    let (x, y) = (&pair.x, pair.y);
    if !x.is_numeric() || !y.is_numeric() || y.n_levels() < 3 {
        return None;
    }
    // Two columns that are both mostly zero agree without either being a copy.
    let usual = commonest(&pair.target_counts)?;
    let (n, n_usual) = (pair.n_present(), pair.target_counts[usual] as usize);
    let matches = |at| pair.level(at).iter().any(|&code| y.number(code as usize) == x.number(at));
    if !(0..x.n_levels()).step_by(x.n_levels().div_ceil(VALUES_TRIED).max(1)).any(matches) {
        return None;
    }
    let (mut equal, mut equal_usual, mut near, mut expected) = (0, 0, 0, 0.0);
    let mut at = 0;
    for (level, targets) in pair.levels().enumerate() {
        let value = x.number(level);
        while at < y.n_levels() && y.number(at) < value {
            at += 1;
        }
        let shared = at < y.n_levels() && y.number(at) == value;
        let neighbours = at.saturating_sub(1)..=at + usize::from(shared);
        for target in targets.iter().map(|&target| target as usize) {
            match (shared && target == at, target == usual) {
                (true, true) => equal_usual += 1,
                (true, false) => equal += 1,
                (false, _) => near += usize::from(neighbours.contains(&target)),
            }
        }
        if shared && at != usual {
            expected += targets.len() as f64 * f64::from(pair.target_counts[at]);
        }
    }
    let share = equal as f64 / (n - n_usual).max(1) as f64;
    let short = y.n_levels() <= SHORT_SCALE;
    let least = if short { thresholds.label_agreement } else { thresholds.partial_copy_share };
    if equal == 0 || share < least || equal < HITS_PER_NEAR_MISS * near {
        return None;
    }
    let needed = if short { 1.0 - thresholds.wrong_rows } else { thresholds.copy_share };
    let rows = wording::rows(equal + equal_usual, n);
    Some(Evidence {
        kind: COPY,
        proof: share >= needed,
        exact: equal + equal_usual == n,
        surprisal: surprisal::of_excess(equal as f64, expected / n as f64),
        text: format!("`{}` equals `{}` on {rows}.", x.name(), y.name()),
    })
}
