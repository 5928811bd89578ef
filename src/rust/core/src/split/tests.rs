//! Properties that every scheme must have, over seeded random designs.

use rand::Rng;

use super::*;
use crate::data::frame::{Frame, MISSING};
use crate::data::target::Target;
use crate::runtime::seed::Seed;
use crate::{Context, Result};

const FRACTIONS: Fractions = Fractions { train: 0.6, validation: 0.2 };

/// The low bits of `case` switch on groups, time, a gap, classes and missing targets.
fn simulate(case: u64) -> Dataset<'static> {
    let random = &mut Seed(case).generator();
    let n_rows = random.random_range(150..400);
    let has = |bit: u32| (case >> bit) & 1 == 1;
    let mut draw = |limit: u32| -> Vec<u32> {
        (0..n_rows)
            .map(|_| random.random_range(0..limit).min(random.random_range(0..limit)))
            .collect()
    };
    let structure = Structure {
        groups: has(0).then(|| draw(40)),
        times: has(1).then(|| draw(60).into_iter().map(f64::from).collect()),
        gap: Span::fixed(if has(2) { 2.0 } else { 0.0 }),
        ..Default::default()
    };
    let mut values = draw(if has(3) { 3 } else { 1000 });
    if has(4) {
        values.iter_mut().step_by(7).for_each(|value| *value = MISSING);
    }
    let number = |&value: &u32| if value == MISSING { f64::NAN } else { value.into() };
    let target = match has(3) {
        true => Target::Classes {
            codes: values.into(),
            labels: ["a", "b", "c"].map(String::from).into(),
        },
        false => Target::Numeric(values.iter().map(number).collect()),
    };
    Dataset { predictors: Frame { n_rows, columns: vec![] }, target, weights: None, structure }
}

fn five_folds(target: &Target, structure: &Structure, how: Balance, seed: u64) -> Result<Splits> {
    Splitter::new(target, structure, how, Seed(seed), &Context::default()).at_most_folds(5)
}

fn all(splits: &Splits) -> Vec<Split> {
    (0..splits.count()).map(|index| splits.get(index)).collect()
}

fn assert_obeys(split: &Split, target: &Target, structure: &Structure) {
    assert_eq!(Overlap::of(split, structure), Overlap::default());
    for side in [&split.train, &split.test] {
        assert!(!side.is_empty() && side.is_sorted_by(|a, b| a < b));
        assert!(side.iter().all(|&row| !target.is_missing(row as usize)));
    }
}

#[test]
fn every_scheme_obeys_the_declaration() {
    let context = &Context::default();
    for case in 0..96 {
        let Dataset { target, structure, .. } = &simulate(case);
        let design = Splitter::new(target, structure, Balance::Target, Seed(case), context);
        let folds = design.folds(4, 1, None).unwrap();
        let repeated = design.repeated_holdout(0.7, 3).unwrap();
        assert_eq!((folds.count(), repeated.count()), (4, 3));
        for splits in [&folds, &repeated] {
            all(splits).iter().for_each(|split| assert_obeys(split, target, structure));
            let sizes =
                all(splits).into_iter().map(|s| (s.train.len() as u32, s.test.len() as u32));
            assert_eq!(splits.sizes(), sizes.unzip());
        }
        if structure.times.is_none() {
            let mut tested: Vec<u32> =
                all(&folds).into_iter().flat_map(|split| split.test).collect();
            tested.sort_unstable();
            assert_eq!(tested, target.known_rows());
        }
        let Holdout { train, validation, test, .. } = design.holdout(FRACTIONS, None).unwrap();
        for (train, test) in [(&train, &validation), (&train, &test), (&validation, &test)] {
            assert_obeys(&Split { train: train.clone(), test: test.clone() }, target, structure);
        }
    }
}

#[test]
fn inner_folds_obey_the_declaration_and_use_every_row() {
    for case in 0..64 {
        let data = simulate(case);
        let training = data.training();
        let folds = training.inner_folds(5, Balance::Blind, Seed(1)).unwrap();
        let Structure { groups, times, gap, .. } = &data.structure;
        assert_eq!(folds.as_partition().is_some(), times.is_none());
        let splits = all(&folds);
        for (split, fold) in splits.iter().zip(0..) {
            assert_obeys(split, training.target(), training.structure());
            if let Some(labels) = folds.as_partition() {
                let sides = (0..labels.len() as u32).partition(|&row| labels[row as usize] == fold);
                assert_eq!((split.test.clone(), split.train.clone()), sides);
            } else if gap.length == 0.0 && groups.is_none() {
                let mut so_far = [&split.train[..], &split.test[..]].concat();
                so_far.sort_unstable();
                let next = splits.get(fold as usize + 1).map(|next| next.train.clone());
                assert_eq!(so_far, next.unwrap_or((0..training.rows().len() as u32).collect()));
            }
        }
    }
}

#[test]
fn blind_folds_ignore_the_target_and_the_labels_of_groups() {
    for case in 0..8 {
        let mut data = simulate(case);
        let before = data.training().inner_folds(5, Balance::Blind, Seed(1)).unwrap();
        data.target = Target::Numeric(vec![1.0; data.target.n_rows()].into());
        data.structure.groups.iter_mut().flatten().for_each(|code| *code = 500 - 3 * *code);
        assert_eq!(before, data.training().inner_folds(5, Balance::Blind, Seed(1)).unwrap());
    }
}

#[test]
fn long_blind_folds_are_level_and_have_no_period() {
    let target = Target::Numeric(vec![0.0; 100_003].into());
    let structure = Structure::default();
    let folds = five_folds(&target, &structure, Balance::Blind, 1).unwrap();
    assert!(folds.sizes().1.iter().all(|size| (20_000..=20_001).contains(size)));
    let labels = folds.as_partition().unwrap();
    for lag in [1, 5, 16_384, 16_385] {
        let same = labels.iter().zip(&labels[lag..]).filter(|(a, b)| a == b).count();
        assert!((same as f64 / (labels.len() - lag) as f64 - 0.2).abs() < 0.01);
    }
}

#[test]
fn inner_folds_lower_their_count_down_to_two() {
    let target = Target::Numeric(vec![0.0; 6].into());
    let count = |structure: Structure| {
        five_folds(&target, &structure, Balance::Target, 1).ok().map(|folds| folds.count())
    };
    let grouped = |codes: [u32; 6]| Structure { groups: Some(codes.into()), ..Default::default() };
    let timed = |times: [f64; 6]| Structure { times: Some(times.into()), ..Default::default() };
    assert_eq!(count(grouped([0, 0, 1, 1, 2, 2])), Some(3));
    assert_eq!(count(grouped([4; 6])), None);
    assert_eq!(count(timed([1.0, 1.0, 1.0, 1.0, 2.0, 3.0])), Some(2));
    assert_eq!(count(timed([1.0, 1.0, 1.0, 2.0, 2.0, 2.0])), None);
}

#[test]
fn given_labels_must_obey_the_declaration() {
    let labels = [7, 7, 2, 2];
    let plain = Splits::from_labels(&labels, &Structure::default()).unwrap();
    assert_eq!(plain.get(0), Split { train: vec![2, 3], test: vec![0, 1] });
    let grouped = |codes: [u32; 4]| Structure { groups: Some(codes.into()), ..Default::default() };
    let timed = |times: [f64; 4]| Structure { times: Some(times.into()), ..Default::default() };
    assert!(Splits::from_labels(&labels, &grouped([0, 1, 2, 2])).is_ok());
    assert!(Splits::from_labels(&labels, &grouped([0, 1, 1, 2])).is_err());
    assert!(Splits::from_labels(&labels, &timed([1.0, 2.0, 2.0, 3.0])).is_err());
    let forward = Splits::from_labels(&labels, &timed([3.0, 4.0, 1.0, 2.0])).unwrap();
    assert_eq!(all(&forward), [Split { train: vec![2, 3], test: vec![0, 1] }]);
}

#[test]
fn overlap_counts_each_kind_of_breach() {
    let structure = Structure {
        groups: Some(vec![0, 1, 1, 2, 3]),
        times: Some(vec![1.0, 2.0, 3.0, 3.0, 4.0]),
        gap: Span::fixed(1.0),
        ..Default::default()
    };
    let overlap = Overlap::of(&Split { train: vec![0, 1], test: vec![1, 2, 3, 4] }, &structure);
    assert_eq!(overlap, Overlap { shared_rows: 1, seen_groups: 2, too_early: 3 });
}

#[test]
fn many_small_groups_are_level_to_a_few_rows() {
    let random = &mut Seed(1).generator();
    let groups: Vec<u32> = (0..100_000).map(|_| random.random_range(0..20_000)).collect();
    let codes: Vec<u32> = groups.iter().map(|group| u32::from(group % 4 == 0)).collect();
    let target =
        Target::Classes { codes: (&codes).into(), labels: ["a", "b"].map(String::from).into() };
    let structure = Structure { groups: Some(groups), ..Default::default() };
    let folds = five_folds(&target, &structure, Balance::Target, 2).unwrap();
    for Split { test, .. } in all(&folds) {
        let positives: u32 = test.iter().map(|&row| codes[row as usize]).sum();
        assert!(positives.abs_diff(codes.iter().sum::<u32>() / 5) <= 2);
        assert!(test.len().abs_diff(20_000) <= 5);
    }
}
