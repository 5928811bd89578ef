//! 95% intervals from a jackknife over blocks.
//!
//! A loss gets a t interval on the log scale. Its upper end also allows for a miss larger than any
//! that was seen, since a small sample of skewed errors usually lacks its tail. A share gets
//! Wilson's interval, at the number of independent rows that would give its variance.

use statrs::distribution::{ChiSquared, ContinuousCDF, StudentsT};

use super::block_sums::PartitionSums;
use super::blocks::Unit;
use super::sums::{
    ABSOLUTE, CUBED, Class, ERROR, ROWS, SQUARED, WEIGHT, WEIGHT_SQUARED, mean_of_defined,
    ranked_classes,
};

const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
/// Each fold trains on the rows that the others score, so their errors move together. That raises
/// the variance by a factor between 1, for a stable model, and about 2, for one that fits noise.
const FOLD_DEPENDENCE: f64 = 1.5;
/// With fewer wrong or right calls than this, nothing shows how they cluster.
const FEWEST_EVENTS: f64 = 10.0;

/// A score, and what it would be without each block.
pub(super) struct Jackknife<'a> {
    pub sums: &'a PartitionSums,
    pub n_classes: usize,
    /// For classes, the cost of the dearer mistake.
    pub scale: f64,
    pub value: f64,
    pub left_out: Vec<f64>,
    /// A factor on the variance, for dependence that these blocks do not hold together.
    pub inflation: f64,
}

pub(super) fn rmse(score: &Jackknife) -> (f64, f64) {
    let (down, up) = score.loss_factors(|rmse| rmse * rmse, unseen_squares(score.sums));
    (score.value * down.sqrt(), score.value * up.sqrt())
}

pub(super) fn mae(score: &Jackknife) -> (f64, f64) {
    let unseen = largest_share(score.sums, ABSOLUTE) + per_row(score.sums, 1.0, 6.0);
    let (down, up) = score.loss_factors(|mae| mae, unseen);
    (score.value * down, score.value * up)
}

pub(super) fn r2(score: &Jackknife) -> (f64, f64) {
    let (unexplained, unseen) = (1.0 - score.value, unseen_squares(score.sums));
    let (down, up) = score.loss_factors(|r2| 1.0 - r2, unseen);
    // An unseen miss adds to the target's variance as well as to the error.
    let up = up / (1.0 + unseen * unexplained.min(1.0));
    (1.0 - unexplained * up, 1.0 - unexplained * down)
}

pub(super) fn log_loss(score: &Jackknife) -> (f64, f64) {
    score.probability_loss(ABSOLUTE, 3.0)
}

pub(super) fn brier(score: &Jackknife) -> (f64, f64) {
    let (lower, upper) = score.probability_loss(SQUARED, 1.0);
    (lower, upper.min(1.0))
}

pub(super) fn accuracy(score: &Jackknife) -> (f64, f64) {
    let rows = score.sums.total(ROWS);
    if score.independent_units() == rows && !score.sums.is_cross_validated {
        return wilson(score.value, rows);
    }
    score.share(rows, f64::INFINITY)
}

pub(super) fn balanced_accuracy(score: &Jackknife) -> (f64, f64) {
    let (size, count) = score.classes();
    score.share(size * count, rows_behind_recalls(score.sums, score.n_classes))
}

pub(super) fn auc(score: &Jackknife) -> (f64, f64) {
    score.share(score.classes().0, f64::INFINITY)
}

pub(super) fn of_positives(score: &Jackknife) -> (f64, f64) {
    score.share(score.total(Class::Rows), f64::INFINITY)
}

pub(super) fn precision(score: &Jackknife) -> (f64, f64) {
    let flagged = score.total(Class::Called);
    if flagged > 0.0 { score.share(flagged, f64::INFINITY) } else { (0.0, 1.0) }
}

pub(super) fn f1(score: &Jackknife) -> (f64, f64) {
    let either = score.total(Class::Weight) + score.total(Class::Called);
    score.share(either - score.total(Class::Correct), f64::INFINITY)
}

pub(super) fn cost(score: &Jackknife) -> (f64, f64) {
    score.with_one_more(score.scale, 0.0)
}

/// A t interval, for a metric of unknown range.
pub(super) fn symmetric(score: &Jackknife) -> (f64, f64) {
    let variance = score.inflation * jackknife_variance(score.sums, &score.left_out);
    let half = t_quantile(0.975, score.left_out.len()) * variance.sqrt();
    (score.value - half, score.value + half)
}

impl Jackknife<'_> {
    /// Of the positive class, or of all of many classes.
    fn total(&self, sum: Class) -> f64 {
        ranked_classes(self.n_classes).flat_map(|class| self.sums.column(sum.of(class))).sum()
    }

    /// The factors that take a mean loss to the ends of its interval. `unseen` is the allowance for
    /// misses that the sample lacks, as a share of the loss.
    fn loss_factors(&self, as_loss: impl Fn(f64) -> f64, unseen: f64) -> (f64, f64) {
        let logs: Vec<f64> = self.left_out.iter().map(|&score| as_loss(score).ln()).collect();
        let is_flawless = logs.iter().all(|&log| log == f64::NEG_INFINITY);
        let variance = if is_flawless { 0.0 } else { jackknife_variance(self.sums, &logs) };
        let spread = t_quantile(0.975, logs.len()) * (self.inflation * variance).sqrt();
        ((-spread).exp(), (1.0 + unseen) * spread.exp())
    }

    fn probability_loss(&self, losses: usize, miss: f64) -> (f64, f64) {
        self.with_one_more(miss, largest_share(self.sums, losses))
    }

    /// Every row may have been confidently right, so one confident `miss` is added.
    fn with_one_more(&self, miss: f64, unseen: f64) -> (f64, f64) {
        let added = miss / self.independent_units();
        let (down, up) = self.loss_factors(|loss| loss + added, unseen);
        (((self.value + added) * down - added).max(0.0), (self.value + added) * up)
    }

    /// Rows, groups or stretches of time, however often each was scored. Groups and stretches count
    /// for more than one row each, as far as their rows are seen to be independent.
    fn independent_units(&self) -> f64 {
        let blocks = self.sums.column(ROWS).iter().zip(&self.sums.capacity);
        let units: f64 = blocks.map(|(rows, &most)| rows.min(most.into())).sum();
        let measured = self.design_effect().map_or(0.0, |effect| self.sums.total(ROWS) / effect);
        units.max(measured.min(self.sums.n_rows as f64)) * efficiency(self.sums)
    }

    /// An upper 95% limit for Kish's design effect: that of the classes or of the wrong calls,
    /// whichever cluster more.
    fn design_effect(&self) -> Option<f64> {
        let (sums, classes) = (self.sums, ranked_classes(self.n_classes));
        let total = |column: &[f64]| column.iter().sum::<f64>();
        let (weights, rows) = (sums.column(WEIGHT), sums.total(ROWS));
        // The squared deviations of the blocks' totals, and what independent rows would give.
        let squares = |events: &[f64]| {
            let share = total(events) / total(weights);
            let seen = events.iter().zip(weights).map(|(some, all)| (some - share * all).powi(2));
            [seen.sum::<f64>(), share * (1.0 - share) * sums.total(WEIGHT_SQUARED)]
        };
        let correct_in = |block: usize| -> f64 {
            (0..self.n_classes).map(|class| sums.column(Class::Correct.of(class))[block]).sum()
        };
        let correct: Vec<f64> = (0..sums.n_blocks()).map(correct_in).collect();
        let accuracy = total(&correct) / total(weights);
        if sums.unit == Unit::Row || rows * accuracy.min(1.0 - accuracy) < FEWEST_EVENTS {
            return None;
        }
        let of_classes = classes.map(|class| squares(sums.column(Class::Weight.of(class))));
        let of_classes = of_classes.fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        let [of_calls, of_classes] = [squares(&correct), of_classes].map(|it| it[0] / it[1]);
        let n_blocks = self.left_out.len() as f64;
        let least = ChiSquared::new(n_blocks - 1.0).ok()?.inverse_cdf(0.05);
        Some((of_calls.max(of_classes) * n_blocks / least).max(1.0))
    }

    /// The harmonic mean size of the classes that have rows, and their number.
    fn classes(&self) -> (f64, f64) {
        let sizes = (0..self.n_classes).map(|class| self.sums.total(Class::Rows.of(class)));
        let sizes = sizes.filter(|&rows| rows > 0.0);
        (1.0 / mean_of_defined(sizes.clone().map(f64::recip)), sizes.count() as f64)
    }

    /// Wilson's interval for a share of `rows`, at an effective sample size of at most `most`.
    fn share(&self, rows: f64, most: f64) -> (f64, f64) {
        // A score near 0 or 1 shows no variance, so the count falls back to the independent units.
        let fallback = rows * self.independent_units() / self.sums.total(ROWS);
        let prior = 0.25 / fallback;
        let variance = self.inflation * jackknife_variance(self.sums, &self.left_out);
        let effective = (self.value * (1.0 - self.value) + prior) / (variance + prior / fallback);
        let effective = if most.is_finite() { effective.min(most) } else { effective };
        let for_few_blocks = (NORMAL_QUANTILE / t_quantile(0.975, self.left_out.len())).powi(2);
        wilson(self.value, effective * for_few_blocks)
    }
}

/// The constants here and in [`mae`] were set by simulation, to cover lognormal errors 90% of the
/// time from 19 rows up.
fn unseen_squares(sums: &PartitionSums) -> f64 {
    3.0 * largest_share(sums, SQUARED) + per_row(sums, 4.0, 45.0)
}

/// The largest block's share of the losses.
fn largest_share(sums: &PartitionSums, losses: usize) -> f64 {
    let largest = sums.column(losses).iter().fold(0.0, |most: f64, &loss| most.max(loss));
    if largest > 0.0 { largest / sums.total(losses) } else { 1.0 }
}

/// `(base + slope * skewness^2) / n`, where the errors' squared skewness counts up to 1.
fn per_row(sums: &PartitionSums, base: f64, slope: f64) -> f64 {
    let [first, second, third] =
        [ERROR, SQUARED, CUBED].map(|sum| sums.total(sum) / sums.total(WEIGHT));
    let central = third - 3.0 * first * second + 2.0 * first.powi(3);
    let skewness_squared = (central.powi(2) / (second - first * first).powi(3)).abs().min(1.0);
    (base + slope * skewness_squared)
        / (sums.total(ROWS).min(sums.n_rows as f64) * efficiency(sums))
}

/// The rows whose plain share would vary as the mean recall does, with two hits and two misses added
/// to each class (Agresti-Coull): a rare class is often all right or all wrong, which the jackknife
/// takes for certainty.
fn rows_behind_recalls(sums: &PartitionSums, n_classes: usize) -> f64 {
    let distinct = (sums.n_rows as f64 / sums.total(ROWS)).min(1.0) * efficiency(sums);
    let count = |class| sums.total(Class::Rows.of(class)) * distinct;
    let seen = |class| sums.total(Class::Correct.of(class)) / sums.total(Class::Weight.of(class));
    let recall = |class| (seen(class) * count(class) + 2.0) / (count(class) + 4.0);
    let variance = |class| recall(class) * (1.0 - recall(class)) / count(class);
    let present = (0..n_classes).filter(|&class| count(class) > 0.0);
    let share = mean_of_defined(present.clone().map(recall));
    share * (1.0 - share) * present.clone().count() as f64 / mean_of_defined(present.map(variance))
}

/// Kish's effective sample size under the case weights, as a share of the rows.
fn efficiency(sums: &PartitionSums) -> f64 {
    sums.total(WEIGHT) / sums.total(ROWS) * (sums.total(WEIGHT) / sums.total(WEIGHT_SQUARED))
}

/// Wilson's 95% interval: `(p + z^2 / 2n +- z sqrt(p (1 - p) / n + z^2 / 4n^2)) / (1 + z^2 / n)`.
pub fn wilson(share: f64, n: f64) -> (f64, f64) {
    let pull = NORMAL_QUANTILE * NORMAL_QUANTILE / n;
    let half = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
    let end = |offset: f64| ((share + pull / 2.0 + offset) / (1.0 + pull)).clamp(0.0, 1.0);
    (end(-half), end(half))
}

/// `(B - 1) / B * sum((x - mean(x))^2)` over `B` leave-one-out values.
pub(super) fn jackknife_variance(sums: &PartitionSums, left_out: &[f64]) -> f64 {
    let count = left_out.len() as f64;
    let mean = left_out.iter().sum::<f64>() / count;
    let squares: f64 = left_out.iter().map(|value| (value - mean).powi(2)).sum();
    squares * (count - 1.0) / count * if sums.is_cross_validated { FOLD_DEPENDENCE } else { 1.0 }
}

pub(super) fn t_quantile(level: f64, n_blocks: usize) -> f64 {
    StudentsT::new(0.0, 1.0, n_blocks as f64 - 1.0).map_or(f64::NAN, |t| t.inverse_cdf(level))
}
