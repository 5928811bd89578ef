//! A predictor that bins the target, or a target that is a threshold of a predictor.
//!
//! Honest classes can be separable too, but the density of rows falls between them. At a cut
//! point of one distribution it does not.

use super::isotonic::{Chain, Point};
use super::{FEW_LEVELS, Predictor, density, design, monotone};
use crate::audit::leakage::evidence::{CUT, Evidence};
use crate::wording;

/// A gap of more than this many of the usual spacings is a valley.
const WIDEST_GAP: f64 = 10.0;
/// Classes this far apart, for their width, are one value each with a little noise added.
const JITTER_VALLEY: f64 = 12.0;
/// Beyond this share of the thinning allowed, a cut is only suspected.
const SURE_THINNING: f64 = 0.7;

/// The cut, if any, in a column made from several.
pub fn find(predictor: &Predictor) -> Option<Evidence> {
    evidence(predictor, &Chain::find(predictor)?)
}

pub fn evidence(predictor: &Predictor, chain: &Chain) -> Option<Evidence> {
    let Predictor { pair, thresholds, .. } = predictor;
    let (sides, points) = ([&pair.x, pair.y], &chain.points);
    let places = [chain.n_places(0), chain.n_places(1)];
    let coarse = usize::from(places[1] < places[0]);
    let fine = 1 - coarse;
    let ratio = if places[coarse] <= FEW_LEVELS { 1.5 } else { 4.0 };
    let finer = places[fine] as f64 >= ratio * places[coarse] as f64;
    if !sides[fine].ordered || places[coarse] < 2 || !finer {
        return None;
    }
    let bins: Vec<&[_]> = points.chunk_by(|a, b| a[coarse] == b[coarse]).collect();
    // Rows that share a value with more rows in another bin.
    let divided = points
        .chunk_by(|a, b| a[fine] == b[fine])
        .map(|tied| tied.len() - tied.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0));
    let divided: usize = divided.sum();
    let informative = points.len() - bins.iter().map(|bin| bin.len()).max()?;
    if (divided + chain.strays) as f64 > thresholds.stray_rows * informative as f64 {
        return None;
    }

    let value = |&point: &Point| match sides[fine].is_numeric() {
        true => sides[fine].number(chain.level(fine, point)),
        false => f64::from(point[fine]),
    };
    let values: Vec<f64> = points.iter().map(value).collect();
    let mut at = 0;
    let edge = |two: &[&[Point]]| {
        at += two[0].len();
        let size = two[0].len().min(two[1].len());
        // The more rows two honest classes have, the thinner the tails that keep them apart.
        let apart = if divided + chain.strays == 0 { (size as f64).sqrt() / 10.0 } else { 0.0 };
        let thinning =
            density::at_border(&values[at - two[0].len()..at], &values[at..at + two[1].len()]);
        (CutPoint::new(&values, at, size), thinning / (thresholds.cut_thinning * apart.max(1.0)))
    };
    let edges: Vec<(CutPoint, f64)> = bins.windows(2).map(edge).collect();
    let crowded_within = |share: f64| {
        let is_crowded = |(edge, thinning): &&(CutPoint, f64)| {
            edge.touches && edge.valley <= thresholds.cut_valley && *thinning <= share
        };
        2 * edges.iter().filter(is_crowded).count() >= edges.len()
    };
    let huddled = bins.len() > FEW_LEVELS && monotone::is_clustered(predictor, chain, coarse);
    let crowded = crowded_within(1.0) && !huddled;
    let jittered = coarse == 1
        && places[fine] > FEW_LEVELS
        && edges.iter().all(|(edge, _)| edge.valley >= JITTER_VALLEY);
    if !crowded && !jittered {
        return None;
    }

    let label = |side: usize, point| sides[side].label(chain.level(side, point));
    let range = |bin: &&[Point]| {
        let mut ends = [bin[0], bin[bin.len() - 1]];
        ends.sort_by_key(|&point| chain.level(fine, point));
        let [low, high] = ends.map(|point| label(fine, point));
        let range = if low == high { format!("at {low}") } else { format!("from {low} to {high}") };
        format!("{} {range}", label(coarse, bin[0]))
    };
    let shown: Vec<String> = bins.iter().take(6).map(range).collect();
    let more =
        if bins.len() > 6 { format!(", and {} more", bins.len() - 6) } else { String::new() };
    let text = format!(
        "`{}` is `{}` cut into {} ranges, on {}: {}{more}.",
        sides[coarse].name(),
        sides[fine].name(),
        bins.len(),
        wording::rows(points.len(), chain.n_rows()),
        shown.join(", ")
    );
    let ample = points.len() >= thresholds.proof_rows && 5 * informative >= thresholds.proof_rows;
    // Ordered labels have no distances, so nothing shows whether a valley parts them.
    let entities = !sides[fine].is_numeric()
        || design::repeats_measurements(sides[fine])
        || (fine == 0 && design::labels_entities(predictor));
    Some(Evidence {
        kind: CUT,
        proof: crowded && crowded_within(SURE_THINNING) && ample && !entities && !predictor.is_time,
        exact: chain.strays == 0,
        surprisal: chain.surprisal,
        text,
    })
}

/// Where one bin ends and the next begins.
struct CutPoint {
    /// The spacing of rows around the edge, over the wider of the spacings further out.
    valley: f64,
    /// Whether the two rows at the edge are about as close as their neighbours are.
    touches: bool,
}

impl CutPoint {
    /// `values` are monotone, the second bin starts `at`, and the smaller bin has `size` rows.
    fn new(values: &[f64], at: usize, size: usize) -> Self {
        let reach = (size / 4).max(2);
        let below = |rows: usize| at.saturating_sub(rows);
        let above = |rows: usize| (at + rows - 1).min(values.len() - 1);
        let spacing =
            |from: usize, to: usize| (values[to] - values[from]).abs() / (to - from).max(1) as f64;
        // Values on a grid cannot come closer than its step, however many rows they have.
        let step = |edge: f64, next: Option<&f64>| next.map_or(0.0, |next| (next - edge).abs());
        let low = values[at - 1];
        let high = values[at];
        let low_step = step(low, values[..at].iter().rfind(|&&value| value != low));
        let high_step = step(high, values[at..].iter().find(|&&value| value != high));
        let tied = values[below(2)] == low || values[above(2)] == high;
        let grid = if tied { low_step.max(high_step) } else { 0.0 };
        let outer =
            spacing(below(3 * reach), below(reach)).max(spacing(above(reach), above(3 * reach)));
        let inner = spacing(below(reach), at - 1).max(spacing(at, above(reach)));
        Self {
            valley: spacing(below(reach), above(reach)) / outer.max(grid / reach as f64),
            touches: spacing(at - 1, at) <= (WIDEST_GAP * inner).max(3.0 * grid),
        }
    }
}
