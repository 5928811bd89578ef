//! From what a user asks of a decision between two classes, to a threshold.

use serde::Deserialize;

use super::cuts::{Cut, cheapest, cut_at, cuts, threshold_below};
use crate::data::target::{Predictions, Target};
use crate::numeric::weighted::weight_at;

/// The cheapest threshold on the rows must save this many standard errors to be believed.
const CLEAR_SAVING: f64 = 2.0;

/// `threshold` or `recall` sets the threshold, and otherwise `cost_ratio`. With none of them the
/// likeliest class is predicted.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ThresholdRule {
    /// The false alarms that one miss is worth.
    pub cost_ratio: Option<f64>,
    pub recall: Option<f64>,
    pub threshold: Option<f64>,
}

/// Outcomes of two classes, their predictions and their weights.
pub type Outcomes<'a> = (&'a Target<'a>, &'a Predictions, Option<&'a [f64]>);

impl ThresholdRule {
    /// Whether the threshold is chosen on predictions.
    pub fn is_fitted(self) -> bool {
        self.threshold.is_none() && (self.recall.is_some() || self.cost_ratio.is_some())
    }

    /// The threshold that needs no rows: for costs, Bayes' `1 / (1 + ratio)` (Elkan, 2001).
    pub fn prior(self) -> Option<f64> {
        let bayes = self.cost_ratio.filter(|_| self.recall.is_none()).map(|r| 1.0 / (1.0 + r));
        self.threshold.or(bayes)
    }

    /// The threshold at which a candidate is scored on these rows. Candidates are compared at a
    /// wanted recall as they are by AUC: on how they rank the rows.
    pub fn for_comparing(self, outcomes: Outcomes) -> Option<f64> {
        self.prior().or_else(|| self.choose(outcomes))
    }

    /// For rows that no others can set a threshold for, and whose outcomes must not: the one that
    /// has the wanted recall if their probabilities are right.
    pub fn expected(self, predictions: &Predictions) -> Option<f64> {
        let recall = self.recall?;
        let given = predictions.column(1);
        let wanted = recall * given.iter().sum::<f64>();
        let cuts = cuts(given.iter().map(|&probability| (probability, true, probability)));
        Some(cuts[1..].iter().find(|cut| cut.positives >= wanted).map_or(0.0, |cut| cut.threshold))
    }

    /// The threshold that these rows call for.
    pub fn choose(self, (truth, predictions, weights): Outcomes) -> Option<f64> {
        let Target::Classes { codes, .. } = truth else { return None };
        if !self.is_fitted() || predictions.width != 2 {
            return self.threshold;
        }
        let rows = || {
            let rows = predictions.column(1).iter().zip(codes.iter()).enumerate();
            rows.map(|(row, (&given, &class))| (given, class == 1, weight_at(weights, row)))
        };
        let cuts = cuts(rows());
        if let Some(recall) = self.recall {
            return Some(reaching(&cuts, recall, rows().filter(|row| row.1).count()));
        }
        let (ratio, bayes) = (self.cost_ratio?, self.prior()?);
        let best = cheapest(&cuts, ratio, 1.0);
        let cost = |cut: Cut| cut.negatives - ratio * cut.positives;
        let saving = cost(cut_at(&cuts, bayes)) - cost(cut_at(&cuts, best));
        // At Bayes' threshold a row's cost has the variance `ratio`, even where none was missed.
        let disputed = rows().filter(|row| (row.0 >= bayes) != (row.0 >= best));
        let (seen, expected) = disputed.fold((0.0, 0.0), |sums, (_, is_positive, weight)| {
            let cost = if is_positive { ratio * weight } else { weight };
            (sums.0 + cost * cost, sums.1 + ratio * weight * weight)
        });
        Some(if saving > CLEAR_SAVING * f64::max(seen, expected).sqrt() { best } else { bayes })
    }
}

/// The highest threshold with this recall on new rows. A new positive ranks below the first `k` of
/// `m` with chance `1 - k / (m + 1)`, so one more is counted than there are.
fn reaching(cuts: &[Cut], recall: f64, n_positives: usize) -> f64 {
    let all = cuts[cuts.len() - 1].positives;
    let wanted = (recall * (1.0 + 1.0 / n_positives.max(1) as f64)).min(1.0) * all;
    threshold_below(cuts, cuts.partition_point(|cut| cut.positives < wanted * (1.0 - 1e-12)))
}

/// The class that a row is called: by the threshold if there is one, and else the likeliest.
#[inline]
pub fn called(predictions: &Predictions, row: usize, threshold: Option<f64>) -> u32 {
    match threshold {
        Some(threshold) if predictions.width > 1 => {
            (predictions.column(1)[row] >= threshold).into()
        }
        _ => predictions.likeliest(row),
    }
}
