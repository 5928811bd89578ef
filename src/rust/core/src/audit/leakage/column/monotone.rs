//! A predictor that puts the rows in exactly the target's order.
//!
//! Two running totals do that too. What proves derivation is a smooth curve, or a rank.

use super::Suspect;
use super::chain::{Chain, steps};
use crate::audit::leakage::trace::{Kind, Trace};
use crate::audit::wording;

/// How far a point of a smooth curve may lie from the line between its neighbours, as a share of
/// their distance.
const BEND: f64 = 0.05;

pub fn formula(suspect: &Suspect, chain: &Chain) -> Option<Trace> {
    let curve = curve(suspect, chain)?;
    let (smooth, ranked) = (is_smooth(chain, &curve), is_rank(suspect, chain));
    let what = match (smooth, ranked) {
        _ if suspect.is_time || suspect.named_identifier && suspect.is_identifier => return None,
        (true, _) => "a rescaled, transformed or rounded copy",
        (_, true) => "the rank",
        _ => return None,
    };
    let (name, target) = (suspect.pair.x.name(), suspect.pair.y.name());
    Some(Trace {
        kind: Kind::Copy,
        proof: true,
        flawless: chain.strays == 0 && smooth,
        surprise: chain.surprise,
        evidence: format!("`{name}` is {what} of `{target}`: {}.", movement(suspect, chain)),
    })
}

pub fn order(suspect: &Suspect, chain: &Chain) -> Option<Trace> {
    curve(suspect, chain).filter(|_| !suspect.is_time)?;
    let (name, target) = (suspect.pair.x.name(), suspect.pair.y.name());
    let evidence =
        format!("`{name}` is in the same order as `{target}`: {}.", movement(suspect, chain));
    Some(Trace::hint(Kind::Copy, chain.surprise, evidence))
}

fn movement(suspect: &Suspect, chain: &Chain) -> String {
    let never = if suspect.association.falling { "rises" } else { "falls" };
    let rows = wording::rows(chain.points.len(), chain.n_rows());
    format!("on {rows}, it never {never} as the target rises")
}

/// The values at each step of the chain, if there are enough steps.
fn curve(suspect: &Suspect, chain: &Chain) -> Option<Vec<[f64; 2]>> {
    let sides = [&suspect.pair.x, suspect.pair.y];
    let steps = steps(&chain.points);
    let values = |&point| [0, 1].map(|side| sides[side].number(chain.level(side, point)));
    let numeric = sides.iter().all(|side| side.is_numeric());
    (numeric && steps.len() >= suspect.thresholds.monotone_values)
        .then(|| steps.iter().map(values).collect())
}

fn is_smooth(chain: &Chain, curve: &[[f64; 2]]) -> bool {
    // A side that was rounded has ties, and may be out by its finest step.
    let rounding = [0, 1].map(|side| {
        let tied = chain.n_places(side) < chain.n_places(1 - side).max(curve.len() + 1);
        let gaps = curve.windows(2).map(|two| (two[1][side] - two[0][side]).abs());
        if tied { gaps.fold(f64::INFINITY, f64::min) } else { 0.0 }
    });
    let on_line = |three: &&[[f64; 2]]| {
        let span = [0, 1].map(|side| three[2][side] - three[0][side]);
        let [x, y] = [0, 1].map(|side| (three[1][side] - three[0][side]) / span[side]);
        (x - y).abs() <= BEND + rounding[0] / span[0].abs() + rounding[1] / span[1].abs()
    };
    let straight = curve.windows(3).filter(on_line).count();
    4 * straight >= 3 * (curve.len() - 2)
}

/// Whether the predictor starts near zero and rises in step with the count of rows passed.
fn is_rank(suspect: &Suspect, chain: &Chain) -> bool {
    let value = |position: usize| suspect.pair.x.number(chain.level(0, chain.points[position]));
    let last = chain.points.len() - 1;
    let (start, span) = (value(0), value(last) - value(0));
    let off_line =
        |position: usize| (value(position) - start) / span - position as f64 / last as f64;
    let mean_gap = (0..=last).map(|position| off_line(position).abs()).sum::<f64>() / last as f64;
    mean_gap <= 0.04 && start.abs().min(value(last).abs()) <= 0.15 * span.abs()
}
