use super::*;
use crate::Context;
use crate::data::frame::{Column, ColumnType, Frame};
use crate::data::selection::FrameView;
use crate::data::target::Target;
use crate::learn::TrainingSet;
use crate::runtime::seed::Seed;
use crate::split::{Balance, Dataset, Split, Structure};
use crate::store::payload::MODEL;

const SCALE: Step = Step { columns: None, action: Action::Scale {} };
const IMPUTE: Step =
    Step { columns: None, action: Action::Impute { strategy: Strategy::Mean, indicators: false } };

/// `a` and the target count the rows, and `b` is their square.
fn counting(n_rows: usize, structure: Structure) -> Dataset<'static> {
    let powers = |power| Vec::from_iter((0..n_rows).map(|row| (row as f64).powi(power)));
    let column = |name, power| Column::numeric(name, ColumnType::Number, powers(power)).unwrap();
    let predictors = Frame { n_rows, columns: vec![column("a", 1), column("b", 2)] };
    Dataset { predictors, target: Target::Numeric(powers(1).into()), weights: None, structure }
}

fn numbers<'a>(target: &'a Target) -> &'a [f64] {
    let Target::Numeric(values) = target else { panic!("the target is numeric") };
    values
}

#[test]
fn a_step_can_mix_columns_and_change_rows_between_lazy_steps() {
    let (data, context) = (counting(6, Structure::default()), Context::default());
    let (training, held_out) = data.divide(Split { train: vec![0, 1, 2, 3], test: vec![4, 5] });
    let set = prepare(&[IMPUTE], &training, AppliedTo::NewData, Seed(1), &context).unwrap();
    let set = set.project(&[0, 1], vec![("sum".into(), vec![1.0, 1.0])]).resample(&[1, 1, 2, 2]);
    assert_eq!(set.features().column(0), [2.0, 2.0, 6.0, 6.0]);
    assert_eq!(numbers(set.training().target()), [1.0, 1.0, 2.0, 2.0]);
    let fold = set.training().inner_folds(2, Balance::Blind, Seed(1)).unwrap().get(0).test;
    assert!(fold == [0, 1] || fold == [2, 3], "copies were split: {fold:?}");

    let set = SCALE.fit(set, AppliedTo::NewData).unwrap();
    assert_eq!(set.features().column(0), [-1.0, -1.0, 1.0, 1.0]);
    let stored: Recipe = MODEL.unpack(&MODEL.pack(&set.recipe()).unwrap().0).unwrap();
    stored.validate(false).unwrap();
    let unseen = stored.apply(FrameView::new(&data.predictors, Some(&held_out))).unwrap();
    assert_eq!((unseen.n_features(), unseen.column(0)), (1, vec![8.0, 13.0]));
}

#[test]
fn weights_follow_resampled_rows_and_keep_a_mean_of_one() {
    let weights = Some(vec![1.0, 2.0, 3.0, 4.0]);
    let data = Dataset { weights, ..counting(4, Structure::default()) };
    let training = data.training();
    let context = Context::default();
    let set = PreparedSet::raw(&training, Seed(1), &context).resample(&[1, 1, 2, 2]);
    assert_eq!(set.training().weights().unwrap(), [0.8, 0.8, 1.2, 1.2]);
}

#[test]
fn validation_rows_obey_the_declaration_and_shape_no_step() {
    let groups = Some(Vec::from_iter((0..40).map(|row| row / 4)));
    let times = Some(Vec::from_iter((0..40).map(f64::from)));
    for structure in
        [Structure { groups, ..Default::default() }, Structure { times, ..Default::default() }]
    {
        let (data, context) = (counting(40, structure), Context::default());
        let training = data.training();
        let prepared = prepare(&[SCALE], &training, AppliedTo::NewData, Seed(1), &context).unwrap();
        let features = prepared.features();
        let set = TrainingSet::prepared(&[SCALE], &training, &prepared, &features, Seed(1));
        let check = |inner: &TrainingSet, validation: &TrainingSet| {
            let (fitted, checked) = (numbers(inner.target()), numbers(validation.target()));
            let apart = |a: f64, b: f64| match data.structure.times {
                Some(_) => a < b,
                None => a as u32 / 4 != b as u32 / 4,
            };
            assert!(fitted.iter().all(|&a| checked.iter().all(|&b| apart(a, b))));
            let (centre, factor) = standardiser(fitted);
            let expected = Vec::from_iter(checked.iter().map(|a| (a - centre) * factor));
            assert_eq!(validation.features.column(0), expected);
            Ok(checked.len())
        };
        assert!(set.with_validation(&context, check).unwrap() > 0);
    }
}
