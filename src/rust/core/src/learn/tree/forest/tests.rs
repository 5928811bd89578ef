use std::sync::Mutex;

use rand::Rng;

use super::bootstrap::Sample;
use super::feature_sampler::{FeatureSampler, SplitMix64};
use super::relabeling::Relabeling;
use super::search::SplitFinder;
use super::splitting::{Totals, find_runs};
use super::tree::Node;
use super::*;
use crate::Error;
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::Frame;
use crate::data::target::Target;
use crate::learn::{Model, WithWarnings};
use crate::runtime::seed::Seed;
use crate::split::{Dataset, Structure};
use crate::store::payload::MODEL;

const KINDS: [FeatureKind; 3] =
    [FeatureKind::Numeric, FeatureKind::Numeric, FeatureKind::Categorical { levels: 7 }];

fn forest(trees: u32, mtry: u32, min_node_size: u32, max_depth: Option<u32>) -> Forest {
    Forest { trees, mtry: Some(Mtry::Count(mtry)), min_node_size: Some(min_node_size), max_depth }
}

/// Runs `test` on a training set of 300 rows whose target is numeric, or has `n_classes`.
fn with_training_set(n_classes: Option<usize>, test: impl FnOnce(&TrainingSet)) {
    let (n_rows, mut generator) = (300, Seed(1).generator());
    let mut column = |levels: f64| -> Vec<f64> {
        (0..n_rows).map(|_| (generator.random::<f64>() * levels).floor()).collect()
    };
    let (columns, noise) = ([column(1e6), column(4.0), column(7.0)], column(100.0));
    let outcome = |row: usize| columns[0][row] / 3e5 + columns[2][row] % 3.0 + noise[row] / 70.0;
    let outcomes = (0..n_rows).map(outcome);
    let target = match n_classes {
        None => Target::Numeric(outcomes.collect()),
        Some(n_classes) => Target::Classes {
            codes: outcomes.map(|outcome| outcome as u32 % n_classes as u32).collect(),
            labels: (0..n_classes).map(|class| class.to_string()).collect(),
        },
    };
    let predictors = Frame::new(n_rows, Vec::new()).unwrap();
    let data = Dataset { predictors, target, weights: None, structure: Structure::default() };
    let columns = columns.iter().zip(KINDS).map(|(values, kind)| ("x", kind, &values[..]));
    test(&TrainingSet::new(&data.training(), &Features::from_columns(n_rows, columns), Seed(2)));
}

/// The impurity left by dividing `samples`, straight from its definition.
fn impurity_after(samples: &[Sample], classes: bool, goes_left: impl Fn(&Sample) -> bool) -> f64 {
    let squares = |side: bool, value: &dyn Fn(f64) -> f64| {
        let members = || samples.iter().filter(|sample| goes_left(sample) == side);
        let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
            members().map(|sample| f64::from(sample.weight) * term(value(sample.outcome))).sum()
        };
        let mean = sum(&|y| y) / sum(&|_| 1.0);
        sum(&|y| (y - mean).powi(2))
    };
    let both = |value: &dyn Fn(f64) -> f64| squares(true, value) + squares(false, value);
    if classes {
        (0..4).map(|class| both(&|outcome| f64::from(outcome == f64::from(class)))).sum()
    } else {
        both(&|outcome| outcome)
    }
}

/// Divides one node on all of its features; gives the impurity left, and the least possible.
fn found_and_best(
    ranks: &[u16],
    n_features: usize,
    samples: &mut [Sample],
    classes: bool,
) -> [f64; 2] {
    let mut runs = Vec::new();
    if classes {
        samples.sort_by_key(|sample| sample.outcome as u32);
        find_runs(samples, &mut runs);
    }
    let (mut sums, mut divided) = (vec![0; samples.len()], samples.to_vec());
    let relabeling = if classes { Relabeling::Classes } else { Relabeling::Residuals };
    let node = relabeling.relabel(samples, Totals::of(samples).mean(), &runs, &mut sums).unwrap();
    let mut finder =
        SplitFinder::new(FeatureSampler::new(n_features, n_features, &[]), samples.len());
    let split = finder.divide(ranks, &node, &mut SplitMix64(3), samples, &mut divided);
    let split = split.unwrap();

    let rank = |sample: &Sample, feature: usize| ranks[sample.row as usize * n_features + feature];
    let goes_left = |sample: &Sample| rank(sample, split.column as usize) <= split.cut;
    assert!(
        divided.iter().enumerate().all(|(at, sample)| goes_left(sample) == (at < split.n_left))
    );
    let mut cuts: Vec<(usize, u16)> =
        ranks.iter().enumerate().map(|(index, &rank)| (index % n_features, rank)).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let after =
        |(feature, cut)| impurity_after(samples, classes, |sample| rank(sample, feature) <= cut);
    let best = cuts.into_iter().map(after).fold(f64::INFINITY, f64::min);
    [impurity_after(samples, classes, goes_left), best]
}

#[test]
fn a_split_is_the_best_one_in_small_nodes_and_among_few_keys() {
    let mut generator = Seed(4).generator();
    for (n_samples, n_ranks) in [(2, 65_536), (5, 3), (15, 65_536), (40, 20), (150, 9)] {
        for (n_features, classes) in [(3, false), (11, false), (3, true), (11, true)] {
            let ranks: Vec<u16> = (0..n_samples * n_features)
                .map(|_| generator.random_range(0..n_ranks) as u16)
                .collect();
            let sample = |row: usize| Sample {
                row: row as u32,
                weight: generator.random_range(1..=3),
                outcome: if classes { (row % 4) as f64 } else { generator.random() },
            };
            let mut samples: Vec<Sample> = (0..n_samples).map(sample).collect();
            let [found, best] = found_and_best(&ranks, n_features, &mut samples, classes);
            assert!(found <= best + 1e-4, "{n_samples} samples: {found} against {best}");
        }
    }
}

#[test]
fn a_step_within_a_bin_is_found_exactly() {
    for (step, classes) in [(1, false), (133, false), (255, false), (133, true), (70, true)] {
        let ranks: Vec<u16> = (0..256).map(|row| row * 257).collect();
        let outcome = |row: u32| if row < step { 0.0 } else { f64::from(1 + row % 16 / 15) };
        let mut samples: Vec<Sample> =
            (0..256).map(|row| Sample { row, weight: 1, outcome: outcome(row) }).collect();
        let [found, best] = found_and_best(&ranks, 1, &mut samples, classes);
        assert!(found <= best + 1e-9, "step at {step}: {found} against {best}");
    }
}

#[test]
fn shared_trees_predict_as_lone_fits_do() {
    let grid = [
        forest(5, 2, 1, None),
        forest(9, 2, 20, None),
        forest(9, 1, 5, None),
        forest(7, 2, 3, Some(2)),
        forest(5, 2, 400, None),
    ];
    for n_classes in [None, Some(2), Some(5)] {
        with_training_set(n_classes, |set| {
            let (context, seen) = (Context::default(), Mutex::new(vec![None; grid.len()]));
            let sink = |position: usize, outcome: Result<WithWarnings<_>>| {
                seen.lock().unwrap()[position] = Some(outcome.unwrap().value);
            };
            let fold = Fold { set, held_out: set.features, sink: &sink, context: &context };
            Forest::assess(&grid.each_ref(), &fold).unwrap();
            for (candidate, shared) in grid.iter().zip(seen.into_inner().unwrap()) {
                let model = candidate.fit(set, &context).unwrap().model;
                assert_eq!(shared, Some(model.predict(set.features, &context).unwrap()));
            }
        });
    }
}

#[test]
fn depth_and_node_size_stop_growth() {
    with_training_set(None, |set| {
        let n_nodes = |forest: Forest| {
            forest.fit(set, &Context::default()).unwrap().model.trees[0].nodes.0.len()
        };
        assert_eq!(n_nodes(forest(1, 3, 1, Some(2))), 7);
        assert_eq!(n_nodes(forest(1, 3, 300, None)), 1);
        assert_eq!(n_nodes(forest(1, 3, 299, None)), 3);
    });
}

#[test]
fn a_fit_reports_its_progress_and_stops_when_asked() {
    with_training_set(None, |set| {
        let context = Context::default();
        forest(6, 2, 5, None).fit(set, &context).unwrap();
        assert_eq!(context.progress(), (6, 6));
        context.stop();
        assert_eq!(forest(6, 2, 5, None).fit(set, &context).err(), Some(Error::Interrupted));
    });
}

#[test]
fn a_damaged_model_is_refused_or_predicts_safely() {
    for n_classes in [None, Some(5)] {
        with_training_set(n_classes, |set| {
            let (context, width) = (Context::default(), set.target().width());
            let model = forest(2, 2, 40, None).fit(set, &context).unwrap().model;
            model.validate(&KINDS, width).unwrap();
            let mut looping = model.clone();
            looping.trees[0].nodes.0[0] = Node::split(0, 0, 0).to_bytes();
            assert!(looping.validate(&KINDS, width).is_err());
            assert!(model.validate(&KINDS[..2], width).is_err());

            let (bytes, mut generator) =
                (rmp_serde::to_vec_named(&model).unwrap(), Seed(5).generator());
            for _ in 0..200 {
                let mut bytes = bytes.clone();
                let place = generator.random_range(0..bytes.len() as u32) as usize;
                bytes[place] = generator.random();
                let decoded = MODEL.unpack::<ForestModel>(&MODEL.wrap(bytes).0).ok();
                if let Some(model) = decoded.filter(|model| model.validate(&KINDS, width).is_ok()) {
                    let predictions = model.predict(set.features, &context).unwrap();
                    assert!(predictions.values.iter().all(|value| value.is_finite()));
                }
            }
        });
    }
}
