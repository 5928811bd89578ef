//! A predictor that puts the rows in exactly the target's order.
//!
//! Two running totals do that too. What proves derivation is a smooth curve, or a rank.

use super::isotonic::{Chain, steps};
use super::{LEAST_FILL, Predictor, design};
use crate::audit::leakage::evidence::{COPY, Evidence};
use crate::wording;

/// How far a point of a smooth curve may lie from the line between its neighbours, as a share of
/// their distance.
const BEND: f64 = 0.05;
/// Ranks may have been given in a table this many times as long.
const RANKED_ROWS: f64 = 5.0;
/// As shares of its span, how far a rank lies from a straight line on average, and starts from zero.
const RANK_GAP: f64 = 0.04;
const RANK_START: f64 = 0.15;

pub fn formula(predictor: &Predictor, chain: &Chain) -> Option<Evidence> {
    let curve = curve(predictor, chain)?;
    // Where values tie, noise can hide within the ties unless there are rows enough to show it.
    let tied = 10 * curve.len() < 9 * chain.n_places(0).max(chain.n_places(1));
    let doubtful = tied && design::is_small(chain.n_rows(), predictor.thresholds);
    if doubtful || (0..2).any(|coarse| is_clustered(predictor, chain, coarse)) {
        return None;
    }
    let (smooth, ranked) = (is_smooth(chain, &curve), is_rank(predictor, chain));
    let what = match (smooth, ranked) {
        _ if predictor.is_time || predictor.is_label && predictor.is_identifier => return None,
        (true, _) => "a rescaled, transformed or rounded copy",
        (_, true) => "the rank",
        _ => return None,
    };
    let (name, target) = (predictor.pair.x.name(), predictor.pair.y.name());
    Some(Evidence {
        kind: COPY,
        proof: true,
        exact: chain.strays == 0 && smooth,
        surprisal: chain.surprisal,
        text: format!("`{name}` is {what} of `{target}`: {}.", movement(predictor, chain)),
    })
}

pub fn order(predictor: &Predictor, chain: &Chain) -> Option<Evidence> {
    curve(predictor, chain).filter(|_| !predictor.is_time)?;
    let (name, target) = (predictor.pair.x.name(), predictor.pair.y.name());
    let text =
        format!("`{name}` is in the same order as `{target}`: {}.", movement(predictor, chain));
    Some(Evidence::hint(COPY, chain.surprisal, text))
}

fn movement(predictor: &Predictor, chain: &Chain) -> String {
    let never = if predictor.association.falling { "rises" } else { "falls" };
    let rows = wording::rows(chain.points.len(), chain.n_rows());
    format!("on {rows}, it never {never} as `{}` rises", predictor.pair.y.name())
}

/// The values at each step of the chain, if there are enough steps.
fn curve(predictor: &Predictor, chain: &Chain) -> Option<Vec<[f64; 2]>> {
    let sides = [&predictor.pair.x, predictor.pair.y];
    let steps = steps(&chain.points);
    let values = |&point| [0, 1].map(|side| sides[side].number(chain.level(side, point)));
    let numeric = sides.iter().all(|side| side.is_numeric());
    (numeric && steps.len() >= predictor.thresholds.monotone_values)
        .then(|| steps.iter().map(values).collect())
}

fn is_smooth(chain: &Chain, curve: &[[f64; 2]]) -> bool {
    // A side that was rounded has ties, and may be out by its finest step.
    let untied = curve.len() == chain.points.len();
    let rounding = [0, 1].map(|side| {
        let tied = !untied && chain.n_places(side) < chain.n_places(1 - side).max(curve.len() + 1);
        let gaps = curve.windows(2).map(|two| (two[1][side] - two[0][side]).abs());
        if tied { gaps.fold(f64::INFINITY, f64::min) } else { 0.0 }
    });
    let on_line = |three: &&[[f64; 2]]| {
        let span = [0, 1].map(|side| three[2][side] - three[0][side]);
        let [x, y] = [0, 1].map(|side| (three[1][side] - three[0][side]) / span[side]);
        // Any two steady series are nearly in line. A copy also shares the uneven steps.
        let uneven = (x - 0.5).abs().max((y - 0.5).abs());
        let bend = if untied { BEND.min(uneven / 2.0 + 1e-6) } else { BEND };
        (x - y).abs() <= bend + rounding[0] / span[0].abs() + rounding[1] / span[1].abs()
    };
    let straight = curve.windows(3).filter(on_line).count();
    4 * straight >= 3 * (curve.len() - 2)
}

/// Whether the other side huddles around each value of the `coarse` one, as a response does around
/// a dose. Values that were rounded to it would be spread evenly over its step.
pub fn is_clustered(predictor: &Predictor, chain: &Chain, coarse: usize) -> bool {
    let sides = [&predictor.pair.x, predictor.pair.y];
    let value = |side: usize, point| sides[side].number(chain.level(side, point));
    // The coarse value, and the mean, sum of squares and count of the distinct values at it.
    let summary = |bin: &[[u32; 2]]| {
        let values = || bin.chunk_by(|a, b| a == b).map(|run| value(1 - coarse, run[0]));
        let count = values().count() as f64;
        let mean = values().sum::<f64>() / count;
        [value(coarse, bin[0]), mean, values().map(|value| (value - mean).powi(2)).sum(), count]
    };
    let bins: Vec<_> = chain.points.chunk_by(|a, b| a[coarse] == b[coarse]).map(summary).collect();
    let step = bins.windows(2).map(|two| (two[1][0] - two[0][0]).abs()).fold(f64::MAX, f64::min);
    let (mut filled, mut freedom) = (0.0, 0.0);
    for three in bins.windows(3) {
        let width = step * (three[2][1] - three[0][1]) / (three[2][0] - three[0][0]);
        filled += 12.0 * three[1][2] / width.powi(2);
        freedom += three[1][3] - 1.0;
    }
    freedom >= predictor.thresholds.monotone_values as f64 && filled < LEAST_FILL * freedom
}

/// Whether the predictor starts near zero and rises in step with the count of rows passed,
/// either in places or as a share. A running total does so in units of its own.
fn is_rank(predictor: &Predictor, chain: &Chain) -> bool {
    let value = |position: usize| predictor.pair.x.number(chain.level(0, chain.points[position]));
    let last = chain.points.len() - 1;
    let (start, span) = (value(0), value(last) - value(0));
    let off_line =
        |position: usize| (value(position) - start) / span - position as f64 / last as f64;
    let mean_gap = (0..=last).map(|position| off_line(position).abs()).sum::<f64>() / last as f64;
    let top = start.max(value(last));
    let places = top <= RANKED_ROWS * last as f64
        && (0..=last).all(|position| (2.0 * value(position)).fract() == 0.0);
    let share = [1.0, 100.0].iter().any(|whole| (0.9 * whole..=*whole).contains(&top));
    (places || share)
        && mean_gap <= RANK_GAP
        && start.abs().min(value(last).abs()) <= RANK_START * span.abs()
}
