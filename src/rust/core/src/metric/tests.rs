use rand::Rng;

use super::*;
use crate::Context;
use crate::data::target::{Predictions, Target};
use crate::runtime::seed::Seed;
use crate::split::Structure;

fn classes(codes: &[u32], count: usize) -> Target<'static> {
    let labels = (0..count).map(|class| class.to_string()).collect();
    Target::Classes { codes: codes.to_vec().into(), labels }
}

fn binary(positive: &[f64]) -> Predictions {
    let values = positive.iter().map(|p| 1.0 - p).chain(positive.iter().copied()).collect();
    Predictions { n_rows: positive.len(), width: 2, values }
}

fn sums(truth: &Target, predictions: &Predictions) -> BlockSums {
    let rows: Vec<u32> = (0..truth.n_rows() as u32).collect();
    BlockSums::new(&blocks_of(truth), &rows, truth, predictions)
}

fn blocks_of(truth: &Target) -> Blocks {
    Blocks::new(truth, &Structure::default(), &Scoring::default(), Seed(1))
}

fn score(truth: &Target, predictions: &Predictions) -> Vec<f64> {
    super::score(truth, predictions, &Scoring::default())
}

fn uniform(count: usize, seed: u64) -> Vec<f64> {
    let mut generator = Seed(seed).generator();
    (0..count).map(|_| generator.random()).collect()
}

fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= 1e-12 * b.abs(), "{found:?} is not {expected:?}");
    }
}

#[test]
fn numeric_scores_hold_at_any_scale_and_offset() {
    for (offset, scale) in [(0.0, 1.0), (1e9, 1.0), (0.0, 1e200), (0.0, 1e-200)] {
        let place = |values: [f64; 4]| values.map(|value| offset + scale * value).to_vec();
        let truth = Target::Numeric(place([1.0, 2.0, 3.0, 6.0]).into());
        let found = score(&truth, &Predictions::numeric(place([2.0, 2.0, 3.0, 3.0])));
        assert_close(
            &found[table::RMSE.position()..],
            &[2.5f64.sqrt() * scale, scale, 1.0 - 10.0 / 14.0],
        );
    }
}

#[test]
fn class_scores_count_ties_as_a_half() {
    let truth = classes(&[0, 0, 1, 1], 2);
    let log_loss = -(0.9f64.ln() + 0.5f64.ln()) / 2.0;
    assert_close(
        &score(&truth, &binary(&[0.1, 0.5, 0.5, 0.9]))[ACCURACY.position()..],
        &[0.75, 0.75, 0.875, log_loss, 0.13, 5.0 / 6.0, 2.0 / 3.0, 1.0, 0.5, 0.25],
    );
    assert_eq!(score(&truth, &binary(&[0.9, 0.5, 0.5, 0.1]))[AUC.position()], 0.125);
}

#[test]
fn undefined_scores_are_nan() {
    assert!(score(&classes(&[1, 1], 2), &binary(&[0.2, 0.7]))[AUC.position()].is_nan());
    let constant = Target::Numeric(vec![0.1; 3].into());
    assert!(score(&constant, &Predictions::numeric(vec![0.2; 3]))[R2.position()].is_nan());
}

#[test]
fn merging_folds_keeps_their_ranks_apart() {
    let whole = classes(&[0, 0, 1, 0, 1, 1], 2);
    let blocks = blocks_of(&whole);
    let fold = |rows: &[u32], p| BlockSums::new(&blocks, rows, &whole.take(rows), &binary(&[p; 3]));
    let mut pooled = fold(&[0, 1, 2], 2.0 / 3.0);
    pooled.merge(&fold(&[3, 4, 5], 1.0 / 3.0));
    assert_eq!(pooled.scores()[AUC.position()], 0.5);
}

#[test]
fn repeats_do_not_narrow_an_interval() {
    let truth = Target::Numeric(uniform(600, 1).into());
    let once = sums(&truth, &Predictions::numeric(uniform(600, 2)));
    let mut twice = once.clone();
    twice.merge(&once);
    let (once, twice) = (once.estimates()[R2.position()], twice.estimates()[R2.position()]);
    assert!(twice.lower <= once.lower + 1e-12 && twice.upper >= once.upper - 1e-12);
}

#[test]
fn candidates_equal_up_to_rounding_get_no_correction() {
    let truth = Target::Numeric(uniform(100, 1).into());
    let jittered = |seed| {
        let jitter = uniform(100, seed);
        let values = uniform(100, 2).iter().zip(jitter).map(|(p, e)| p + 1e-14 * e).collect();
        sums(&truth, &Predictions::numeric(values))
    };
    let candidates: Vec<BlockSums> = (3..13).map(jittered).collect();
    let all: Vec<&BlockSums> = candidates.iter().collect();
    let found = corrected_estimates(&all, 4, all[4], table::RMSE, Seed(1), &Context::default());
    let first = table::RMSE.position();
    assert_eq!(found.unwrap()[first..], candidates[4].estimates()[first..]);
}

#[test]
fn the_best_of_fifty_guesses_is_corrected_to_chance() {
    let truth = classes(&[0, 1].repeat(50), 2);
    let baseline = sums(&truth, &binary(&[0.5; 100]));
    let auc = |sums: &BlockSums| sums.scores()[AUC.position()];
    let (mut naive, mut corrected, mut claims) = (0.0, 0.0, 0);
    for run in 0..20 {
        let guess = |index| sums(&truth, &binary(&uniform(100, 50 * run + index)));
        let candidates: Vec<BlockSums> = (0..50).map(guess).collect();
        let all: Vec<&BlockSums> = candidates.iter().collect();
        let winner = (0..50).max_by(|&a, &b| auc(all[a]).total_cmp(&auc(all[b]))).unwrap();
        let context = Context::default();
        let found = corrected_estimates(&all, winner, all[winner], AUC, Seed(run), &context);
        let value = found.unwrap()[AUC.position()].value;
        naive += auc(all[winner]) / 20.0;
        corrected += value / 20.0;
        claims += u32::from(beats_baseline(all[winner], &baseline, AUC, value));
    }
    assert!(naive > 0.6 && (corrected - 0.5).abs() < 0.03, "{naive} and {corrected}");
    assert!(claims <= 2);
}

#[test]
fn a_good_or_perfect_model_beats_the_baseline() {
    let values = uniform(40, 1);
    let truth = Target::Numeric(values.clone().into());
    let baseline = sums(&truth, &Predictions::numeric(vec![0.5; 40]));
    for (slope, expected) in [(1.0, true), (0.5, true), (0.0, false), (-0.5, false)] {
        let predicted = values.iter().map(|y| slope * y + (1.0 - slope) * 0.5).collect();
        let model = sums(&truth, &Predictions::numeric(predicted));
        for (&metric, value) in Metric::all(&truth).iter().zip(model.scores()) {
            let is_known = metric.task.is_some();
            assert_eq!(beats_baseline(&model, &baseline, metric, value), expected && is_known);
        }
    }
}
