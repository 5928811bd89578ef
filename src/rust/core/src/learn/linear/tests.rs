use std::sync::Mutex;

use super::*;
use crate::Context;
use crate::Result;
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::Frame;
use crate::data::target::Target;
use crate::learn::TrainingSet;
use crate::learn::{Fitted, Fold, Learner, Model, WithWarnings};
use crate::runtime::seed::Seed;
use crate::split::{Dataset, Structure};

fn noise(n: usize, stream: usize) -> Vec<f64> {
    use rand::Rng;
    let mut generator = Seed(1).child("noise", stream).generator();
    (0..n).map(|_| generator.random::<f64>() - 0.5).collect()
}

fn numeric(columns: &[Vec<f64>]) -> Features<'_> {
    let named = columns.iter().map(|column| ("x", FeatureKind::Numeric, &column[..]));
    Features::from_columns(columns[0].len(), named)
}

fn classes(codes: Vec<u32>, n_labels: u32) -> Target<'static> {
    Target::Classes { codes: codes.into(), labels: (0..n_labels).map(|c| c.to_string()).collect() }
}

fn with_training_set<T>(
    features: &Features,
    target: &Target,
    work: impl FnOnce(&TrainingSet) -> T,
) -> T {
    let predictors = Frame::new(features.n_rows(), Vec::new()).unwrap();
    let data = Dataset {
        predictors,
        target: target.clone(),
        weights: None,
        structure: Structure::default(),
    };
    work(&TrainingSet::new(&data.training(), features, Seed(1)))
}

fn fit<L: Learner>(learner: &L, features: &Features, target: &Target) -> Fitted<L::Model> {
    with_training_set(features, target, |set| learner.fit(set, &Context::default()).unwrap())
}

fn predict(model: &impl Model, features: &Features) -> Vec<f64> {
    model.predict(features, &Context::default()).unwrap().values
}

fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{found:?} is not {expected:?}");
}

#[test]
fn a_large_offset_costs_no_digits() {
    let times = [(0..10).map(|i| 1.7e9 + f64::from(i)).collect()];
    let y: Vec<f64> = (0..10).map(|i| 3.0 + 2.0 * f64::from(i)).collect();
    let model = fit(&Ols {}, &numeric(&times), &Target::Numeric(y.clone().into())).model;
    assert_close(&model.outputs[0].slopes, &[2.0], 1e-14);
    assert_close(&predict(&model, &numeric(&times)), &y, 1e-13);
}

#[test]
fn nearly_dependent_columns_are_kept_and_dependent_ones_dropped() {
    let (a, b, c) = (noise(3000, 1), noise(3000, 2), noise(3000, 3));
    let near: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a + 1e-6 * b).collect();
    let y: Vec<f64> = (0..3000).map(|i| 1.0 + 2.0 * a[i] - 3.0 * near[i] + c[i]).collect();
    let columns = [a.clone(), a, vec![0.1; 3000], near, c];
    let fitted = fit(&Ols {}, &numeric(&columns), &Target::Numeric(y.into()));
    assert_close(&fitted.model.coefficients(), &[1.0, 2.0, 0.0, 0.0, -3.0, 1.0], 1e-8);
    assert_eq!(fitted.warnings[0].class, "aliased");
}

#[test]
fn an_unseen_level_gets_the_average_effect() {
    let kind = FeatureKind::Indicator { source: 0 };
    let levels = [[1.0, 1.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
    let features = Features::from_columns(4, levels.iter().map(|level| ("f", kind, &level[..])));
    let fitted = fit(&Ols {}, &features, &Target::Numeric(vec![1.0, 2.0, 3.0, 10.0].into()));
    assert!(fitted.warnings.is_empty());
    assert_close(&predict(&fitted.model, &features), &[2.0, 2.0, 2.0, 10.0], 1e-12);
    assert_close(&predict(&fitted.model, &numeric(&[vec![0.0], vec![0.0]])), &[4.0], 1e-12);
}

#[test]
fn a_lone_indicator_of_a_larger_factor_is_kept() {
    let level = [1.0, 1.0, 0.0, 0.0];
    let features =
        Features::from_columns(4, [("f", FeatureKind::Indicator { source: 0 }, &level[..])]);
    let model = fit(&Ols {}, &features, &Target::Numeric(vec![1.0, 3.0, 5.0, 7.0].into())).model;
    assert_close(&predict(&model, &features), &[2.0, 2.0, 6.0, 6.0], 1e-12);
}

#[test]
fn an_absent_class_keeps_a_column_of_zeros() {
    let (columns, context) = ([noise(60, 1)], Context::default());
    for (codes, absent) in [((0..60).map(|i| 1 + i % 2).collect(), 0), (vec![0; 60], 2)] {
        for penalty in [0.0, 1.0] {
            let model =
                fit(&Logistic { penalty }, &numeric(&columns), &classes(Vec::clone(&codes), 3));
            model.model.validate(&[FeatureKind::Numeric], 3).unwrap();
            let found = model.model.predict(&numeric(&columns), &context).unwrap();
            assert_eq!(found.column(absent), [0.0; 60]);
            assert_close(&[found.values.iter().sum()], &[60.0], 1e-10);
        }
    }
}

fn assert_assess_equals_fit<L: Learner>(candidates: &[L], features: &Features, target: &Target) {
    let reported = Mutex::new(vec![Vec::new(); candidates.len()]);
    with_training_set(features, target, |set| {
        let sink = |i: usize, found: Result<WithWarnings<crate::data::target::Predictions>>| {
            reported.lock().unwrap()[i] = found.unwrap().value.values;
        };
        let all: Vec<&L> = candidates.iter().collect();
        L::assess(
            &all,
            &Fold { set, held_out: features, sink: &sink, context: &Context::default() },
        )
        .unwrap();
    });
    for (candidate, together) in candidates.iter().zip(reported.into_inner().unwrap()) {
        assert_eq!(together, predict(&fit(candidate, features, target).model, features));
    }
}

#[test]
fn sharing_work_between_penalties_changes_no_bit() {
    for (n, p) in [(1200, 2), (12, 30)] {
        let columns: Vec<_> = (0..p).map(|j| noise(n, j)).collect();
        let (features, penalties) = (numeric(&columns), [3.0, 0.0, 0.1, 50.0]);
        let y = Target::Numeric(noise(n, 99).into());
        assert_assess_equals_fit(&penalties.map(|penalty| Ridge { penalty }), &features, &y);
        let y = classes((0..n as u32).map(|i| i % 3).collect(), 3);
        assert_assess_equals_fit(&penalties.map(|penalty| Logistic { penalty }), &features, &y);
    }
}

#[test]
fn a_model_of_other_features_is_refused() {
    let columns = [noise(20, 1)];
    let model = fit(&Huber {}, &numeric(&columns), &Target::Numeric(noise(20, 2).into())).model;
    assert!(model.validate(&[FeatureKind::Numeric], 1).is_ok());
    assert!(model.validate(&[FeatureKind::Numeric; 2], 1).is_err());
    assert!(model.validate(&[FeatureKind::Numeric], 2).is_err());
}
