//! The sums that a tally keeps per block, and each metric as a function of them.

use super::Metric;

pub(super) const ROWS: usize = 0;
/// Squared errors; for classes, the Brier score's.
pub(super) const SQUARED: usize = 1;
/// Absolute errors; for classes, log losses.
pub(super) const ABSOLUTE: usize = 2;
pub(super) const TARGET: usize = 3;
pub(super) const TARGET_SQUARED: usize = 4;
pub(super) const ERROR: usize = 5;
pub(super) const CUBED: usize = 6;
pub(super) const NUMERIC_SUMS: usize = 7;

/// The sums of one class.
#[derive(Clone, Copy)]
pub(super) enum Class {
    Rows,
    Correct,
    /// Counted only in folds that have both sides, like the three below.
    Positives,
    PositivePlacements,
    Negatives,
    NegativePlacements,
}

impl Class {
    #[inline]
    pub fn of(self, class: usize) -> usize {
        3 + 6 * class + self as usize
    }
}

/// Two classes have one curve between them.
pub(super) fn ranked_classes(n_classes: usize) -> std::ops::Range<usize> {
    usize::from(n_classes == 2)..n_classes
}

/// Turns sums into scores.
pub(super) struct Reader {
    pub n_classes: usize,
    pub scale: f64,
    /// Each class's AUC over all blocks.
    pub areas: Vec<f64>,
}

impl Reader {
    pub fn new(n_classes: usize, scale: f64, total: impl Fn(usize) -> f64) -> Self {
        let areas = (0..n_classes).map(|class| both_placements(class, &total) / 2.0).collect();
        Self { n_classes, scale, areas }
    }

    /// `sum` gives each sum under some weighting of the blocks. AUC is its first-order projection:
    /// the two sides' mean placements, less the AUC over all blocks.
    pub fn score(&self, metric: Metric, sum: impl Fn(usize) -> f64) -> f64 {
        let classes = 0..self.n_classes;
        match metric {
            Metric::Rmse => (sum(SQUARED) / sum(ROWS)).sqrt() * self.scale,
            Metric::Mae | Metric::LogLoss => sum(ABSOLUTE) / sum(ROWS) * self.scale,
            Metric::Brier => sum(SQUARED) / sum(ROWS),
            Metric::R2 => {
                let squares = sum(TARGET_SQUARED);
                let spread = squares - sum(TARGET).powi(2) / sum(ROWS);
                if spread > 1e-12 * squares { 1.0 - sum(SQUARED) / spread } else { f64::NAN }
            }
            Metric::Accuracy => classes.map(|k| sum(Class::Correct.of(k))).sum::<f64>() / sum(ROWS),
            Metric::BalancedAccuracy => {
                mean_of_defined(classes.map(|k| sum(Class::Correct.of(k)) / sum(Class::Rows.of(k))))
            }
            Metric::Auc => mean_of_defined(
                ranked_classes(self.n_classes).map(|k| both_placements(k, &sum) - self.areas[k]),
            ),
        }
    }
}

fn both_placements(class: usize, sum: impl Fn(usize) -> f64) -> f64 {
    sum(Class::PositivePlacements.of(class)) / sum(Class::Positives.of(class))
        + sum(Class::NegativePlacements.of(class)) / sum(Class::Negatives.of(class))
}

/// `NaN` when no value is defined.
pub(super) fn mean_of_defined(values: impl Iterator<Item = f64>) -> f64 {
    let defined = values.filter(|value| value.is_finite());
    let (sum, count) = defined.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
