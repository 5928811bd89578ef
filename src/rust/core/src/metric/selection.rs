//! Selection bias: the best of many cross-validated scores is partly luck.

use rand::Rng;

use super::block_sums::{BlockSums, PartitionSums};
use super::estimate::Estimate;
use super::interval::{jackknife_variance, t_quantile};
use super::sums::{Overall, mean_of_defined};
use super::table::Metric;
use crate::numeric::vector::dot;
use crate::runtime::seed::Seed;
use crate::{Context, Result, fail};

const BOOTSTRAPS: usize = 400;
/// Scores this close, relative to their size, differ by rounding alone.
const ROUNDING: f64 = 1e-9;

/// Bootstrap bias-corrected cross-validation (Tsamardinos, Greasidou and Borboudakis, 2018). Each
/// bootstrap of the blocks picks its own winner by `selecting`. The estimate is the overall winner's
/// score in `reported`, plus the mean out-of-bag difference between each bootstrap's winner and it.
pub fn corrected_estimates(
    candidates: &[&BlockSums],
    winner: usize,
    reported: &BlockSums,
    selecting: Metric,
    seed: Seed,
    context: &Context,
) -> Result<Vec<Estimate>> {
    if selecting.task.is_some_and(|task| task != reported.task) {
        fail!(Internal, "The metric does not belong to this comparison.");
    }
    let mut values = reported.scores();
    if candidates.len() > 1 {
        let shifts = mean_shifts(candidates, winner, selecting, seed, context)?;
        // Picking cannot have made the winner look worse than it is.
        if selecting.gain(shifts[selecting.position()], 0.0) < 0.0 {
            let metrics = Metric::of_task(reported.task);
            for ((value, shift), Metric { best, worst, .. }) in
                values.iter_mut().zip(shifts).zip(metrics)
            {
                let shifted = *value + if shift.is_nan() { 0.0 } else { shift };
                *value = shifted.clamp(best.min(worst), best.max(worst));
            }
        }
    }
    // The correction is uncertain too, which a winner's own variance does not show if, say, all its
    // predictions tie. So an interval reaches at least to the uncorrected score.
    let mut estimates = reported.estimates_around(&values);
    for (estimate, naive) in estimates.iter_mut().zip(reported.scores()) {
        if estimate.lower.is_finite() {
            (estimate.lower, estimate.upper) =
                (estimate.lower.min(naive), estimate.upper.max(naive));
        }
    }
    Ok(estimates)
}

fn mean_shifts(
    candidates: &[&BlockSums],
    winner: usize,
    selecting: Metric,
    seed: Seed,
    context: &Context,
) -> Result<Vec<f64>> {
    let metrics: Vec<Metric> = Metric::of_task(candidates[winner].task).collect();
    let overall: Vec<Overall> = candidates.iter().map(|sums| sums.overall()).collect();
    let score = |candidate: usize, metric: Metric, weights: &[f64]| {
        let sums = &candidates[candidate].partitions[0];
        (metric.formula)(&overall[candidate], &|sum| dot(sums.column(sum), weights))
    };
    let sums = &candidates[winner].partitions[0];
    let occupied = sums.occupied();
    let mut generator = seed.child("winner's curse", 0).generator();
    let mut shifts = vec![Vec::new(); metrics.len()];
    for _ in 0..BOOTSTRAPS {
        context.check()?;
        let mut in_bag = vec![0.0; sums.n_blocks()];
        for _ in &occupied {
            in_bag[occupied[generator.random_range(0..occupied.len() as u32) as usize]] += 1.0;
        }
        let mut best = (winner, score(winner, selecting, &in_bag));
        for candidate in 0..candidates.len() {
            let rival = score(candidate, selecting, &in_bag);
            if selecting.gain(rival, best.1) > ROUNDING * best.1.abs() {
                best = (candidate, rival);
            }
        }
        let out_of_bag: Vec<f64> = in_bag.iter().map(|&times| f64::from(times == 0.0)).collect();
        for (shifts, &metric) in shifts.iter_mut().zip(&metrics) {
            shifts.push(score(best.0, metric, &out_of_bag) - score(winner, metric, &out_of_bag));
        }
    }
    Ok(shifts.into_iter().map(|shifts| mean_of_defined(shifts.into_iter())).collect())
}

/// Whether the winner is clearly better than the baseline on the same rows: a one-sided paired
/// t test at 5% over blocks. `corrected` is the winner's value of `metric` from
/// [`corrected_estimates`], so that the luck of being picked does not count.
pub fn beats_baseline(
    winner: &BlockSums,
    baseline: &BlockSums,
    metric: Metric,
    corrected: f64,
) -> bool {
    let Metric { best, worst, formula, .. } = metric;
    let advantage = |score: f64, other: f64| {
        if best.is_infinite() || (best > worst && worst.is_finite()) {
            return metric.gain(score, other);
        }
        // Losses are compared as ratios, which a few large targets disturb less.
        let (ours, theirs) = ((score - best).abs(), (other - best).abs());
        (theirs / ours.max(theirs * ROUNDING)).ln()
    };
    let lead = advantage(corrected, baseline.scores()[metric.position()]);
    let overall = (winner.overall(), baseline.overall());
    let is_clear = |(ours, theirs): (&PartitionSums, &PartitionSums)| {
        let pairs = ours.jackknife(|sum| formula(&overall.0, sum)).into_iter();
        let pairs = pairs.zip(theirs.jackknife(|sum| formula(&overall.1, sum)));
        let leads: Vec<f64> =
            pairs.map(|(a, b)| advantage(a, b)).filter(|d| d.is_finite()).collect();
        lead > t_quantile(0.95, leads.len()) * jackknife_variance(ours, &leads).sqrt() + ROUNDING
    };
    winner.partitions.iter().zip(&baseline.partitions).all(is_clear)
}
