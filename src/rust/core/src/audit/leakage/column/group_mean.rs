//! A predictor that is the mean of the target over the rows that share it.
//!
//! A mean taken from other rows misses these rows' mean by their sampling error. One that included
//! them misses by less: by nothing on the same rows, and by a fifth in variance on 80% of them.

use super::Predictor;
use crate::audit::leakage::evidence::{Evidence, GROUP_MEAN};
use crate::numeric::vector::mean;
use crate::wording;

const FEWEST_GROUPS: usize = 4;
/// A miss this small, in units of the sampling variance, is only rounding.
const ROUNDING: f64 = 1e-3;

pub fn evidence(predictor: &Predictor) -> Option<Evidence> {
    let Predictor { pair, thresholds, .. } = predictor;
    let (x, y, n) = (&pair.x, pair.y, pair.n_present());
    let groups = x.n_levels();
    let averageable = y.is_numeric() || y.n_levels() == 2;
    if !x.is_numeric() || !averageable || groups < FEWEST_GROUPS || n < 2 * groups {
        return None;
    }
    let flipped = !y.is_numeric() && predictor.association.falling;
    let value = |&code: &u32| match y.is_numeric() {
        true => y.number(code as usize),
        false => f64::from((code == 1) != flipped),
    };
    let overall = mean(pair.present().iter().map(value));
    let (mut within, mut miss, mut between) = (0.0, 0.0, 0.0);
    for (level, targets) in pair.levels().enumerate() {
        let size = targets.len() as f64;
        let mean = mean(targets.iter().map(value));
        within += targets.iter().map(|code| (value(code) - mean).powi(2)).sum::<f64>();
        miss += size * (mean - x.number(level)).powi(2);
        between += size * (mean - overall).powi(2);
    }
    let ratio = (miss / groups as f64) / (within / (n - groups) as f64);
    // A rounded or binned copy also sits at the mean of its rows, but they hardly vary.
    let varied = within > 0.1 * between && between > 2.0 * miss;
    let how = if ratio <= ROUNDING { "is" } else { "is closer than sampling allows to" };
    (varied && ratio <= thresholds.group_mean_error).then(|| Evidence {
        kind: GROUP_MEAN,
        proof: ratio <= ROUNDING,
        exact: ratio <= ROUNDING,
        // The Chernoff bound on the lower tail of a chi-squared variable.
        surprisal: groups.min(n - groups) as f64 * (ratio - 1.0 - ratio.max(1e-12).ln()) / 4.0,
        text: format!(
            "Each of the {} values of `{}` {how} the mean of `{}` over the rows that have it, so \
             every row's own outcome went into it. `target_encode()` makes such means safely.",
            wording::count(groups),
            x.name(),
            y.name()
        ),
    })
}
