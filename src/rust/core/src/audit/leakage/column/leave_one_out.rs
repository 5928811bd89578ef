//! A predictor that is the mean of the target over the other rows of a group.
//!
//! `x = (sum - y) / (size - 1)` leaves the row's own target out, and so gives it away: within a
//! group, `x` falls exactly as `y` rises. That survives smoothing, rounding and dropping rows.

use crate::audit::leakage::analysis::Analysis;
use crate::audit::leakage::association::Association;
use crate::audit::leakage::evidence::{Evidence, GROUP_MEAN};
use crate::audit::leakage::pair::Pair;
use crate::audit::leakage::surprisal::ln_factorial;
use crate::audit::partition::Partition;
use crate::data::frame::Column;
use crate::wording;

/// Two classes in four groups give this many.
pub const FEWEST_VALUES: usize = 8;
/// The least share of steps at which the target falls, and the most of the mixing that is due.
const FALLING_STEPS: f64 = 0.6;
const MIXED_CLASSES: f64 = 0.25;
const ADVICE: &str = "`target_encode()` makes such means safely.";

/// The target as the number that was averaged. With classes, that is 1 for the second, or for the
/// first if `flipped`.
fn averaged<'a>(analysis: &'a Analysis, flipped: bool) -> impl Fn(u32) -> f64 + 'a {
    let first = analysis.table.target.level_counts.iter().position(|&count| count > 0);
    move |row| match (first, analysis.target().number(row)) {
        (Some(first), code) => f64::from((code == first as f64) == flipped),
        (None, value) => value,
    }
}

/// Whether the predictor lies within the target's range and has its mean, as any group mean does.
fn could_average(analysis: &Analysis, index: usize, flipped: bool) -> bool {
    let (own, target) = (&analysis.profiles[index], &analysis.table.target);
    let (low, high) =
        if analysis.sampled.levels.ordered { (target.min, target.max) } else { (0.0, 1.0) };
    let rounding = 0.01 * (high - low);
    if own.min < low - rounding || own.max > high + rounding {
        return false;
    }
    let (column, target) = (&analysis.columns()[index], averaged(analysis, flipped));
    let misses = analysis.table.sample.iter().map(|&row| target(row) - column.number(row));
    let add = |(n, sum, squares), miss: f64| (n + 1.0, sum + miss, squares + miss * miss);
    let (n, sum, squares) = misses.filter(|miss| !miss.is_nan()).fold((0.0, 0.0, 0.0), add);
    (sum / n).abs() <= (squares / n).sqrt() * (0.02 + 2.0 / f64::sqrt(n))
}

/// The pattern within the values of `grouping`, where the predictor is known to be `falling` or not.
pub fn within(
    analysis: &Analysis,
    index: usize,
    grouping: &Column,
    falling: bool,
) -> Option<Evidence> {
    if (!falling && analysis.sampled.levels.ordered) || !could_average(analysis, index, !falling) {
        return None;
    }
    let (column, target) = (&analysis.columns()[index], averaged(analysis, !falling));
    let groups = Partition::by(grouping, &column.present(analysis.table.known_rows.clone()));
    let (mut steps, mut wrong, mut sloped, mut gentle, mut surprisal) = (0, 0, 0, 0, 0.0);
    for rows in groups.each() {
        let mut points: Vec<[f64; 2]> =
            rows.iter().map(|&row| [target(row), column.number(row)]).collect();
        points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(b[1].total_cmp(&a[1])));
        let breaks = |two: &&[[f64; 2]]| {
            two[1][1] > two[0][1] || (two[1][0] == two[0][0] && two[1][1] != two[0][1])
        };
        wrong += points.windows(2).filter(breaks).count();
        let (first, last) = (points[0], points[points.len() - 1]);
        let (rise, fall) = (last[0] - first[0], first[1] - last[1]);
        if rise > 0.0 && fall > 0.0 {
            sloped += 1;
            gentle += usize::from(fall * (points.len() - 1) as f64 <= 1.25 * rise);
            // The orders of the predictor's values within the group, of which this is one.
            let ties = || points.chunk_by(|a, b| a[1] == b[1]).map(<[_]>::len);
            surprisal += ln_factorial(points.len()) - ties().map(ln_factorial).sum::<f64>();
            steps += points.len() - ties().max()?;
        }
    }
    if sloped < 2 || wrong as f64 > analysis.thresholds.wrong_rows * steps as f64 {
        return None;
    }
    let text = format!(
        "Within each value of `{}`, `{}` gives away `{}`, on {}: it moves against it, as the mean of \
         the group's other rows does. {ADVICE}",
        grouping.name,
        column.name,
        analysis.target().name,
        wording::rows(groups.n_rows() - wrong, groups.n_rows())
    );
    Some(Evidence {
        kind: GROUP_MEAN,
        // Only a mean moves by as little as one row's share.
        proof: 5 * gentle >= 4 * sloped,
        exact: wrong == 0,
        surprisal: surprisal - wrong as f64 * (groups.n_rows() as f64).ln(),
        text,
    })
}

/// The surprisal of the pattern that is left when the column of groups is gone, and its words.
pub fn pattern(pair: &Pair) -> Option<(f64, String)> {
    if pair.y.ordered { falls_between_neighbours(pair) } else { settles_classes(pair) }
}

/// For a predictor that shows the [`pattern`] in the sample.
pub fn alone(analysis: &Analysis, index: usize) -> Option<Evidence> {
    let numeric = analysis.sampled.levels.ordered;
    if !(could_average(analysis, index, false) || !numeric && could_average(analysis, index, true))
    {
        return None;
    }
    let (surprisal, seen) = pattern(&Pair::new(&analysis.columns()[index], analysis.everything()))?;
    let text = format!(
        "`{}` has the mean of `{}`, and {seen}, as with a mean of the other rows in some group. \
         {ADVICE}",
        analysis.name(index),
        analysis.target().name
    );
    Some(Evidence::hint(GROUP_MEAN, surprisal, text))
}

/// Rows that are neighbours in the predictor tend to share a group. Under any smooth relation with
/// noise, the target would fall between half of them.
fn falls_between_neighbours(pair: &Pair) -> Option<(f64, String)> {
    // Rows that share a value but not a target were encoded by whole folds, as is safe.
    let settled = pair.levels().filter(|targets| targets[0] == targets[targets.len() - 1]);
    let mut targets = Vec::with_capacity(pair.x.n_levels());
    targets.extend(settled.map(|targets| targets[0]));
    let steps = || targets.iter().zip(targets.iter().skip(1));
    let falls = f64::from(steps().map(|(from, to)| u32::from(to < from)).sum::<u32>());
    let rises = f64::from(steps().map(|(from, to)| u32::from(to > from)).sum::<u32>());
    let share = falls / (falls + rises);
    let falls_throughout = |overall: Association| overall.falling && overall.value > 0.5;
    let seen = || format!("the target falls at {} of its steps upwards", wording::percent(share));
    // The falls in a random order are close to normal, with a variance of a twelfth per step.
    (share >= FALLING_STEPS && !falls_throughout(Association::new(pair)))
        .then(|| (5.0 * (falls + rises) * (share - 0.5).powi(2), seen()))
}

/// Rows that share an honest rate `p` differ in class with a chance of `2 p (1 - p)`.
fn settles_classes(pair: &Pair) -> Option<(f64, String)> {
    let (mut mixed, mut due) = (0.0, 0.0);
    for (level, classes) in pair.levels().enumerate() {
        let (rate, size) = (pair.x.number(level), classes.len() as f64);
        let first = classes.partition_point(|&class| class == 0) as f64;
        mixed += first * (size - first) / size;
        due += (size - 1.0) * rate * (1.0 - rate);
    }
    let seen = "rows that share a value nearly always share their class";
    (mixed < MIXED_CLASSES * due).then(|| (2.0 * (due.sqrt() - mixed.sqrt()).powi(2), seen.into()))
}
