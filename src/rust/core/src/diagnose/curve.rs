//! ROC curves, and the choice of a point on one.

use serde::Serialize;

use super::{Scored, Terms};
use crate::Result;
use crate::metric::ThresholdRule;
use crate::metric::cuts::{self, Cut, cheapest, cut_at};
use crate::numeric::order::evenly;
use crate::numeric::vector::mean;

const MOST_POINTS: usize = 1000;
const GRID: usize = 200;

fn cuts(scored: &Scored, class: usize, entries: &[u32]) -> Result<Vec<Cut>> {
    let (truth, given) = (scored.classes()?, scored.predictions.column(class));
    let entries = entries.iter().map(|&entry| entry as usize);
    Ok(cuts::cuts(entries.map(|e| (given[e], truth[e] as usize == class, scored.weight(e)))))
}

#[derive(Debug, Default, Serialize)]
pub struct Roc {
    /// `NaN` on a curve that averages folds.
    pub threshold: Vec<f64>,
    pub false_positive_rate: Vec<f64>,
    pub true_positive_rate: Vec<f64>,
}

impl Roc {
    /// The highest true positive rate at this false positive rate, along straight lines.
    fn height(&self, rate: f64) -> f64 {
        let (xs, ys) = (&self.false_positive_rate, &self.true_positive_rate);
        let before = xs.partition_point(|&x| x <= rate) - 1;
        let Some(next) = xs.get(before + 1) else { return ys[before] };
        ys[before] + (ys[before + 1] - ys[before]) * (rate - xs[before]) / (next - xs[before])
    }
}

/// One class against the rest, with the folds' curves averaged vertically. As for AUC, the rows are
/// ranked together instead if some fold lacks a class. Empty unless both sides have rows.
pub fn roc(scored: &Scored, class: usize) -> Result<Roc> {
    let mut curves = Vec::new();
    for entries in scored.ranked_together() {
        let cuts = cuts(scored, class, &entries)?;
        let all = cuts[cuts.len() - 1];
        if all.positives > 0.0 && all.negatives > 0.0 {
            let points = evenly(&cuts, MOST_POINTS);
            curves.push(Roc {
                threshold: points.iter().map(|cut| cut.threshold).collect(),
                false_positive_rate: points.iter().map(|it| it.negatives / all.negatives).collect(),
                true_positive_rate: points.iter().map(|it| it.positives / all.positives).collect(),
            });
        }
    }
    if curves.len() < 2 {
        return Ok(curves.pop().unwrap_or_default());
    }
    let rates = (0..=GRID).map(|step| step as f64 / GRID as f64);
    let heights = rates.clone().map(|rate| mean(curves.iter().map(|curve| curve.height(rate))));
    Ok(Roc {
        threshold: vec![f64::NAN; GRID + 2],
        false_positive_rate: [0.0].into_iter().chain(rates).collect(),
        true_positive_rate: [0.0].into_iter().chain(heights).collect(),
    })
}

/// The threshold that a model with this `cost_ratio` would have. Without one, that of the highest
/// balanced accuracy.
fn choose_threshold(scored: &Scored, cost_ratio: Option<f64>) -> Result<f64> {
    let rule = ThresholdRule { cost_ratio, ..ThresholdRule::default() };
    let outcomes = (&scored.truth, &scored.predictions, scored.terms.weights.as_deref());
    if let Some(threshold) = rule.choose(outcomes) {
        return Ok(threshold);
    }
    let cuts = cuts(scored, 1, &scored.entries())?;
    let all = cuts[cuts.len() - 1];
    Ok(cheapest(&cuts, all.negatives, all.positives))
}

/// What comes of calling a row positive at or above a threshold.
#[derive(Debug, Serialize)]
pub struct Decisions {
    pub threshold: f64,
    pub sensitivity: f64,
    pub specificity: f64,
    pub precision: f64,
    pub accuracy: f64,
    pub balanced_accuracy: f64,
    /// Whether the threshold is the model's own.
    pub in_use: bool,
}

/// For each of `sides`, at the model's own threshold. If it has none, or other costs are asked about,
/// the first side chooses one, unless it `is_test`.
pub fn decisions(
    sides: &[Scored],
    is_test: bool,
    cost_ratio: Option<f64>,
) -> Result<Vec<Decisions>> {
    let Terms { rule, threshold, .. } = sides[sides.len() - 1].terms;
    let has_these_costs = rule.cost_ratio == cost_ratio && rule.recall.or(rule.threshold).is_none();
    let own = threshold.filter(|_| cost_ratio.is_none() || has_these_costs);
    let threshold = match own {
        Some(threshold) => threshold,
        None if is_test => return Ok(Vec::new()),
        None => choose_threshold(&sides[0], cost_ratio)?,
    };
    sides.iter().map(|scored| decide(scored, threshold, own.is_some())).collect()
}

fn decide(scored: &Scored, threshold: f64, in_use: bool) -> Result<Decisions> {
    let cuts = cuts(scored, 1, &scored.entries())?;
    let all = cuts[cuts.len() - 1];
    let called = cut_at(&cuts, threshold);
    let cleared = all.negatives - called.negatives;
    let (sensitivity, specificity) = (called.positives / all.positives, cleared / all.negatives);
    Ok(Decisions {
        threshold,
        sensitivity,
        specificity,
        precision: called.positives / (called.positives + called.negatives),
        accuracy: (called.positives + cleared) / (all.positives + all.negatives),
        balanced_accuracy: (sensitivity + specificity) / 2.0,
        in_use,
    })
}
