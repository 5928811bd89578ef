//! The sums that are kept per block, and the metrics that are functions of several of them.

use crate::numeric::vector::mean;

pub(super) const ROWS: usize = 0;
pub(super) const WEIGHT_SQUARED: usize = 1;
/// The jackknife pseudo-values of the caller's metric, and the weight of the rows that have one.
pub(super) const CUSTOM: usize = 2;
pub(super) const CUSTOM_WEIGHT: usize = 3;
/// From here on, every row counts by its case weight.
pub(super) const WEIGHT: usize = 4;
/// Squared errors; for classes, the Brier score's.
pub(super) const SQUARED: usize = 5;
/// Absolute errors; for classes, log losses.
pub(super) const ABSOLUTE: usize = 6;
pub(super) const TARGET: usize = 7;
pub(super) const TARGET_SQUARED: usize = 8;
pub(super) const ERROR: usize = 9;
pub(super) const CUBED: usize = 10;
pub(super) const NUMERIC_SUMS: usize = 11;
/// For classes, the cost of wrong calls.
pub(super) const COST: usize = 7;

/// The sums of one class.
#[derive(Clone, Copy)]
pub(super) enum Class {
    /// A plain count.
    Rows,
    Weight,
    Called,
    Correct,
    /// Summed only in folds that have both sides, like those below.
    Positives,
    PositivePlacements,
    Negatives,
    NegativePlacements,
    Precisions,
}

impl Class {
    #[inline]
    pub fn of(self, class: usize) -> usize {
        COST + 1 + (Self::Precisions as usize + 1) * class + self as usize
    }
}

/// Two classes have one curve between them.
pub(super) fn ranked_classes(n_classes: usize) -> std::ops::Range<usize> {
    usize::from(n_classes == 2)..n_classes
}

/// Gives each sum under some weighting of the blocks.
pub(super) type Sum<'a> = &'a dyn Fn(usize) -> f64;

/// What stays the same under every weighting of the blocks.
pub(super) struct Overall {
    pub n_classes: usize,
    pub scale: f64,
    /// Each class's AUC over all blocks.
    areas: Vec<f64>,
}

impl Overall {
    pub fn new(n_classes: usize, scale: f64, total: Sum) -> Self {
        let areas = (0..n_classes).map(|class| both_placements(class, total) / 2.0).collect();
        Self { n_classes, scale, areas }
    }

    /// `1 - sum((y - prediction)^2) / sum((y - mean(y))^2)`, over the scored rows.
    pub fn r2(&self, sum: Sum) -> f64 {
        let squares = sum(TARGET_SQUARED);
        let spread = squares - sum(TARGET).powi(2) / sum(WEIGHT);
        if spread > 1e-12 * squares { 1.0 - sum(SQUARED) / spread } else { f64::NAN }
    }

    pub fn accuracy(&self, sum: Sum) -> f64 {
        (0..self.n_classes).map(|class| sum(Class::Correct.of(class))).sum::<f64>() / sum(WEIGHT)
    }

    /// Over the classes that have rows.
    pub fn mean_recall(&self, sum: Sum) -> f64 {
        let recall = |class| sum(Class::Correct.of(class)) / sum(Class::Weight.of(class));
        mean_of_defined((0..self.n_classes).map(recall))
    }

    /// The mean of each class against the rest. Under a weighting it is the Hájek projection: the
    /// two sides' mean placements, less the AUC over all blocks.
    pub fn auc(&self, sum: Sum) -> f64 {
        let area = |class| both_placements(class, sum) - self.areas[class];
        mean_of_defined(ranked_classes(self.n_classes).map(area))
    }

    /// Like the three below, of the positive class, or the mean over many classes.
    pub fn average_precision(&self, sum: Sum) -> f64 {
        let area = |class| sum(Class::Precisions.of(class)) / sum(Class::Positives.of(class));
        mean_of_defined(ranked_classes(self.n_classes).map(area)).clamp(0.0, 1.0)
    }

    /// Zero for a class that no row is called.
    pub fn precision(&self, sum: Sum) -> f64 {
        self.hit_rate(sum, |_, called| called)
    }

    pub fn recall(&self, sum: Sum) -> f64 {
        self.hit_rate(sum, |actual, _| actual)
    }

    pub fn f1(&self, sum: Sum) -> f64 {
        self.hit_rate(sum, f64::midpoint)
    }

    /// Correct calls as a share of what `among` makes of a class's rows and its calls.
    fn hit_rate(&self, sum: Sum, among: fn(f64, f64) -> f64) -> f64 {
        let present = ranked_classes(self.n_classes).filter(|&it| sum(Class::Rows.of(it)) > 0.0);
        mean_of_defined(present.map(|class| {
            let among = among(sum(Class::Weight.of(class)), sum(Class::Called.of(class)));
            if among > 0.0 { (sum(Class::Correct.of(class)) / among).clamp(0.0, 1.0) } else { 0.0 }
        }))
    }
}

fn both_placements(class: usize, sum: Sum) -> f64 {
    sum(Class::PositivePlacements.of(class)) / sum(Class::Positives.of(class))
        + sum(Class::NegativePlacements.of(class)) / sum(Class::Negatives.of(class))
}

/// `NaN` when no value is defined.
pub(super) fn mean_of_defined(values: impl Iterator<Item = f64>) -> f64 {
    mean(values.filter(|value| value.is_finite()))
}
