//! What both kernel learners promise. Agreement with other packages is tested from R.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rand::Rng;

use super::candidates::Setting::{Absolute, Relative};
use super::gp::Gp;
use super::svm::{Kernel, Svm};
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::Frame;
use crate::data::target::{Predictions, Target};
use crate::learn::{Fold, Learner, Model, TrainingSet, WithWarnings};
use crate::runtime::seed::Seed;
use crate::split::{Dataset, Structure};
use crate::{Context, Error, Result};

const GP: Gp = Gp { lengthscale: Relative(1.0), noise: Absolute(0.1), scale: true };
const SVM: Svm =
    Svm { cost: 1.0, gamma: Relative(1.0), epsilon: 0.1, kernel: Kernel::Rbf, scale: true };

struct Table(Vec<Vec<f64>>);

impl Table {
    fn random(n: usize, seed: u64) -> Self {
        let mut generator = Seed(seed).generator();
        Self((0..4).map(|_| (0..n).map(|_| generator.random_range(-2.0..2.0)).collect()).collect())
    }

    fn features(&self) -> Features<'_> {
        let columns = self.0[..3].iter().map(|column| ("x", FeatureKind::Numeric, &column[..]));
        Features::from_columns(self.0[0].len(), columns)
    }

    fn row(&self, row: usize) -> Self {
        Self(self.0.iter().map(|column| vec![column[row]]).collect())
    }

    fn outcomes(&self) -> impl Iterator<Item = f64> {
        (0..self.0[0].len()).map(|i| self.0[0][i].sin() * self.0[1][i] + 0.2 * self.0[3][i])
    }

    fn numbers(&self) -> Target<'static> {
        Target::Numeric(self.outcomes().collect())
    }

    /// Four labels, of which the second has no rows.
    fn classes(&self) -> Target<'static> {
        let codes =
            self.outcomes().map(|y| [0, 2, 3][usize::from(y > -0.3) + usize::from(y > 0.3)]);
        Target::Classes {
            codes: codes.collect(),
            labels: ["a", "b", "c", "d"].map(String::from).into(),
        }
    }

    fn with_training_set<T>(&self, target: Target, run: impl FnOnce(&TrainingSet) -> T) -> T {
        let predictors = Frame::new(target.n_rows(), Vec::new()).unwrap();
        let data = Dataset { predictors, target, weights: None, structure: Structure::default() };
        run(&TrainingSet::new(&data.training(), &self.features(), Seed(1)))
    }
}

fn on_threads<T: Send>(threads: usize, run: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run)
}

fn shared_work_equals_lone_fits<L: Learner>(candidates: &[L], table: &Table, target: Target) {
    let (held_out, context) = (Table::random(300, 2), Context::default());
    table.with_training_set(target, |set| {
        let found = Mutex::new(vec![None; candidates.len()]);
        let sink = |position: usize, result: Result<WithWarnings<Predictions>>| {
            found.lock().unwrap()[position] = Some(result.unwrap().value);
        };
        let all: Vec<&L> = candidates.iter().collect();
        let fold = Fold { set, held_out: &held_out.features(), sink: &sink, context: &context };
        on_threads(3, || L::assess(&all, &fold)).unwrap();
        for (candidate, shared) in candidates.iter().zip(found.into_inner().unwrap()) {
            let alone = on_threads(1, || {
                candidate.fit(set, &context)?.model.predict(&held_out.features(), &context)
            });
            assert!(shared == Some(alone.unwrap()));
        }
    });
    let (done, announced) = context.progress();
    assert!(done > 0 && done == announced);
}

#[test]
fn assessing_together_equals_fitting_alone_on_any_threads() {
    let machines = [
        SVM,
        Svm { gamma: Absolute(1.0), ..SVM },
        Svm { cost: 5.0, epsilon: 0.2, ..SVM },
        Svm { kernel: Kernel::Linear, ..SVM },
    ];
    let processes =
        [GP, Gp { lengthscale: Absolute(1.0), ..GP }, Gp { noise: Relative(0.01), ..GP }];
    for table in [Table::random(150, 1), Table::random(2100, 1)] {
        shared_work_equals_lone_fits(&machines, &table, table.numbers());
        shared_work_equals_lone_fits(&processes, &table, table.numbers());
    }
    let table = Table::random(200, 1);
    shared_work_equals_lone_fits(&machines, &table, table.classes());
}

#[test]
fn a_row_is_predicted_alike_alone_and_in_a_batch() {
    let (table, batch, context) =
        (Table::random(203, 1), Table::random(300, 2), Context::default());
    let check = |predict: &dyn Fn(&Features) -> Result<Predictions>| {
        let together = predict(&batch.features()).unwrap();
        for row in [0, 31, 50, 95, 96, 257, 299] {
            let expected: Vec<f64> =
                (0..together.width).map(|at| together.column(at)[row]).collect();
            assert_eq!(predict(&batch.row(row).features()).unwrap().values, expected);
        }
        assert!(predict(&Table::random(0, 1).features()).unwrap().values.is_empty());
    };
    let process =
        table.with_training_set(table.numbers(), |set| GP.fit(set, &context)).unwrap().model;
    check(&|features| process.predict(features, &context));
    check(&|features| process.std_dev(features, &context));
    for kernel in [Kernel::Rbf, Kernel::Linear] {
        let fit = |set: &TrainingSet| Svm { kernel, ..SVM }.fit(set, &context);
        let machine = table.with_training_set(table.classes(), fit).unwrap().model;
        check(&|features| machine.predict(features, &context));
        check(&|features| machine.decision_values(features, &context));
    }
}

/// Changes each stored byte in turn. Whatever still decodes and validates must predict.
fn validation_stops_damage<M>(model: &M, width: usize, also: impl Fn(&M, &Features))
where
    M: Model + serde::Serialize + serde::de::DeserializeOwned,
{
    let (batch, kinds) = (Table::random(2, 2), [FeatureKind::Numeric; 3]);
    assert_eq!(model.validate(&kinds, width), Ok(()));
    assert!(model.validate(&kinds[..2], width).is_err() && model.validate(&kinds, 7).is_err());
    let bytes = postcard::to_allocvec(model).unwrap();
    for (position, byte) in (0..bytes.len()).flat_map(|at| [0, 1, 9, 255].map(|byte| (at, byte))) {
        let mut damaged = bytes.clone();
        damaged[position] = byte;
        let decoded = postcard::from_bytes::<M>(&damaged).ok();
        if let Some(model) = decoded.filter(|model| model.validate(&kinds, width).is_ok()) {
            assert_eq!(model.predict(&batch.features(), &Context::default()).unwrap().width, width);
            also(&model, &batch.features());
        }
    }
}

#[test]
fn a_model_that_validates_cannot_panic() {
    let (table, context) = (Table::random(12, 1), Context::default());
    let process =
        table.with_training_set(table.numbers(), |set| GP.fit(set, &context)).unwrap().model;
    validation_stops_damage(&process, 1, |model, features| drop(model.std_dev(features, &context)));
    for kernel in [Kernel::Rbf, Kernel::Linear] {
        let fit = |set: &TrainingSet| Svm { kernel, ..SVM }.fit(set, &context);
        let machine = table.with_training_set(table.classes(), fit).unwrap().model;
        validation_stops_damage(&machine, 4, |model, features| {
            assert_eq!(model.decision_values(features, &context).unwrap().width, 6);
        });
    }
}

fn stops_when_asked(learner: impl Learner, n_rows: usize) {
    let (table, context) = (Table::random(n_rows, 1), Context::default());
    std::thread::scope(|scope| {
        let fit = scope.spawn(|| {
            table.with_training_set(table.numbers(), |set| {
                on_threads(1, || learner.fit(set, &context).err())
            })
        });
        while context.progress().0 == 0 && !fit.is_finished() {
            std::thread::sleep(Duration::from_millis(1));
        }
        let asked = Instant::now();
        context.stop();
        assert_eq!(fit.join().unwrap(), Some(Error::Interrupted));
        assert!(asked.elapsed() < Duration::from_secs(1));
    });
}

#[test]
fn a_fit_stops_midway_when_asked() {
    stops_when_asked(GP, 4000);
    stops_when_asked(Svm { cost: 100.0, ..SVM }, 5000);
}
