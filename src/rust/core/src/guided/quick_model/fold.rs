//! Fits the two learners on one fold.

use std::sync::OnceLock;

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::encoding::Encoded;
use super::losses::squared_errors;
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::gather;
use crate::data::target::{Predictions, Target, Task};
use crate::learn::TrainingSet;
use crate::learn::baseline::Constant;
use crate::learn::linear::{Logistic, Ridge};
use crate::learn::registry::NativeLearner;
use crate::learn::tree::forest::{Forest, Mtry};
use crate::runtime::seed::Seed;
use crate::split::{Dataset, Split, Training};
use crate::{Context, Error, Result};

/// Of more columns, the learners get those most associated with the target.
const MOST_COLUMNS: usize = 40;
const MOST_COEFFICIENTS: usize = 100;
/// A linear model has at most one feature for this many training rows.
const ROWS_PER_FEATURE: usize = 3;
const FOREST: Forest =
    Forest { trees: 20, mtry: Some(Mtry::Share(0.5)), min_node_size: Some(5), max_depth: None };
/// Light, so that a formula of the columns is found all but exactly.
const RIDGE: Ridge = Ridge { penalty: 0.01 };
const LOGISTIC: Logistic = Logistic { penalty: 1.0 };

pub struct Fold<'a> {
    data: &'a Dataset<'a>,
    training: Training<'a>,
    pub test_rows: Vec<u32>,
    pub truth: Target<'static>,
    /// For each column, once it has been used.
    encoded: Vec<OnceLock<Encoded>>,
    associations: Vec<OnceLock<f64>>,
    seed: Seed,
}

/// One learner's held-out predictions, and the rise in their total loss as each column is shuffled.
pub struct Trial {
    pub predictions: Predictions,
    pub rises: Vec<(usize, f64)>,
}

/// A feature's column in the data, its kind, and its training then held-out values.
type Input<'a> = (usize, FeatureKind, &'a [f64]);

impl<'a> Fold<'a> {
    pub fn new(data: &'a Dataset<'a>, split: Split, seed: Seed) -> Self {
        let (training, test_rows) = data.divide(split);
        let n_columns = data.predictors.columns.len();
        let encoded = (0..n_columns).map(|_| OnceLock::new()).collect();
        let associations = vec![OnceLock::new(); n_columns];
        let truth = data.target.take(&test_rows);
        Self { data, training, test_rows, truth, encoded, associations, seed }
    }

    pub fn has_both_sides(&self) -> bool {
        self.n_train() > 0 && !self.test_rows.is_empty()
    }

    fn n_train(&self) -> usize {
        self.training.rows().len()
    }

    pub fn baseline(&self) -> Trial {
        let predictions = Constant::of(self.training.target(), None).repeated(self.test_rows.len());
        Trial { predictions, rises: Vec::new() }
    }

    /// Of the forest, then the linear model. With a `unit` of error, shuffles each column too.
    pub fn trials(
        &self,
        columns: &[usize],
        unit: Option<f64>,
        context: &Context,
    ) -> Result<[Trial; 2]> {
        let target = self.training.target();
        let mut room = (MOST_COEFFICIENTS / (target.width().max(2) - 1))
            .min(self.n_train() / ROWS_PER_FEATURE);
        let (mut for_forest, mut for_linear) = (Vec::new(), Vec::new());
        for column in self.shortlist(columns) {
            let encoded = self.encoded[column].get_or_init(|| self.encode(column));
            for_forest.push((column, encoded.kind, &encoded.for_forest[..]));
            if let Some(left) = room.checked_sub(encoded.for_linear.len()) {
                room = left;
                let features = encoded.for_linear.iter();
                for_linear.extend(features.map(|x| (column, FeatureKind::Numeric, &x[..])));
            }
        }
        let linear = match target.task() {
            Task::Regression => NativeLearner::Ridge(RIDGE),
            Task::Classification => NativeLearner::Logistic(LOGISTIC),
        };
        let run = |learner, inputs: &[Input]| match self.trial(learner, inputs, unit, context) {
            Err(Error::FitFailed(_)) => Ok(self.baseline()),
            outcome => outcome,
        };
        Ok([run(NativeLearner::Forest(FOREST), &for_forest)?, run(linear, &for_linear)?])
    }

    fn encode(&self, column: usize) -> Encoded {
        let rows = [self.training.rows(), &self.test_rows].concat();
        Encoded::new(&self.data.predictors.columns[column], &rows, self.n_train())
    }

    /// The strongest first.
    fn shortlist(&self, columns: &[usize]) -> Vec<usize> {
        let measure = |column| self.encode(column).association(self.training.target());
        let rated = |&at: &usize| (*self.associations[at].get_or_init(|| measure(at)), at);
        let mut rated: Vec<(f64, usize)> = columns.par_iter().map(rated).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        rated.into_iter().take(MOST_COLUMNS).map(|(_, column)| column).collect()
    }

    fn trial(
        &self,
        learner: NativeLearner,
        inputs: &[Input],
        unit: Option<f64>,
        context: &Context,
    ) -> Result<Trial> {
        if inputs.is_empty() {
            return Ok(self.baseline());
        }
        let (n_train, n_test) = (self.n_train(), self.test_rows.len());
        let known = inputs.iter().map(|&(_, kind, values)| ("", kind, &values[..n_train]));
        let known = Features::from_columns(n_train, known);
        let fit = learner.fit(&TrainingSet::new(&self.training, &known, self.seed), context)?;
        let predict = |inputs: Vec<(FeatureKind, &[f64])>| {
            let features = inputs.into_iter().map(|(kind, values)| ("", kind, values));
            let features = Features::from_columns(n_test, features);
            let values = fit.model.as_model().predict(&features, context)?;
            values.check_usable(n_test, self.truth.width()).map(|()| values)
        };
        let held_out: Vec<_> = inputs.iter().map(|&(_, kind, x)| (kind, &x[n_train..])).collect();
        let predictions = predict(held_out.clone())?;
        let Some(unit) = unit else { return Ok(Trial { predictions, rises: Vec::new() }) };

        let loss = |values: &_| squared_errors(&self.truth, values, unit).iter().sum::<f64>();
        let mut order: Vec<u32> = (0..n_test as u32).collect();
        order.shuffle(&mut self.seed.child("shuffle", 0).generator());
        let shuffled: Vec<Vec<f64>> = held_out.iter().map(|(_, x)| gather(x, &order)).collect();
        let rise = |of_column: &[Input]| {
            let (column, mut changed) = (of_column[0].0, held_out.clone());
            for at in (0..inputs.len()).filter(|&at| inputs[at].0 == column) {
                changed[at].1 = &shuffled[at];
            }
            Ok((column, loss(&predict(changed)?) - loss(&predictions)))
        };
        let rises = inputs.chunk_by(|a, b| a.0 == b.0).map(rise).collect::<Result<_>>()?;
        Ok(Trial { predictions, rises })
    }
}
