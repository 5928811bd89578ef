//! Trains the candidates that share a kernel: every kernel matrix serves all of them.

use rayon::prelude::*;

use super::decision::{DecisionFunctions, Solution};
use super::dual::Dual;
use super::gram::Gram;
use super::kkt::DualVariable;
use super::model::Link;
use super::probability::{Sigmoid, pairs};
use super::settings::{MAX_CLASSES, Svm};
use crate::data::frame::gather;
use crate::data::target::Target;
use crate::learn::TrainingSet;
use crate::learn::blocks::predict_blocks;
use crate::learn::kernel::expansion::{BLOCK, Term};
use crate::learn::kernel::points::Points;
use crate::learn::kernel::progress::Progress;
use crate::learn::kernel::scaling::TargetScaling;
use crate::numeric::order::distinct;
use crate::numeric::weighted::weight_at;
use crate::split::Split;
use crate::{Error, Result, Warning, fail};

/// The largest violation of the optimality conditions that is accepted.
const TOLERANCE: f64 = 1e-3;

const CALIBRATION_FOLDS: usize = 5;

/// One candidate's machines, and how their decision values become predictions.
pub struct Trained {
    pub solutions: Vec<Solution>,
    pub link: Link,
    pub warnings: Vec<Warning>,
}

impl Trained {
    fn new(solutions: Vec<Solution>, link: Link, mut warnings: Vec<Warning>) -> Self {
        if solutions.iter().any(|solution| !solution.converged) {
            let message = "`learner_svm()` reached its limit of steps before converging. Lower \
                           `cost`, or scale the predictors.";
            warnings.push(Warning::new("not_converged", message));
        }
        Self { solutions, link, warnings }
    }
}

pub struct Trainer<'a, 'data> {
    pub candidates: &'a [&'a Svm],
    pub points: &'a Points<f32>,
    pub set: &'a TrainingSet<'data>,
    pub progress: &'a Progress<'a>,
}

impl Trainer<'_, '_> {
    pub fn train(&self) -> Result<Vec<Trained>> {
        match self.set.target() {
            Target::Numeric(values) => self.regress(values),
            Target::Classes { codes, labels } => self.classify(codes, labels.len()),
        }
    }

    /// A row's cost is multiplied by its case weight.
    fn case_weights(&self, rows: &[u32]) -> Vec<f64> {
        rows.iter().map(|&row| weight_at(self.set.weights(), row as usize)).collect()
    }

    fn regress(&self, values: &[f64]) -> Result<Vec<Trained>> {
        let (scale, target) = TargetScaling::target(values, self.candidates[0].scale)?;
        // An unscaled target of small values needs a finer tolerance.
        let tolerance = TOLERANCE * TargetScaling::of(&target).unit.min(1.0);
        let rows: Vec<u32> = (0..values.len() as u32).collect();
        let cases = self.case_weights(&rows);
        let variable = |cost: f64| DualVariable { value: 0.0, lower: -cost, upper: cost };
        let solutions = self.solve(&rows, tolerance, self.progress, |svm| Dual {
            weights: cases.iter().map(|weight| variable(svm.cost * weight)).collect(),
            residuals: target.clone(),
            epsilon: svm.epsilon,
        })?;
        let finish = |solution| Trained::new(vec![solution], Link::Number(scale), Vec::new());
        Ok(solutions.into_iter().map(finish).collect())
    }

    /// One machine for each pair of the classes that have rows.
    fn classify(&self, codes: &[u32], n_classes: usize) -> Result<Vec<Trained>> {
        let present = distinct(codes.iter().copied());
        if present.len() > MAX_CLASSES {
            fail!(
                TooLarge,
                "`learner_svm()` takes at most {MAX_CLASSES} classes, not {}. Merge rare classes, \
                 or use `learner_forest()`.",
                present.len()
            );
        }
        let pairs: Vec<_> = pairs(present.len()).map(|(a, b)| [present[a], present[b]]).collect();
        let folds = if pairs.is_empty() { Vec::new() } else { self.calibration_folds()? };
        let all_rows: Vec<u32> = (0..codes.len() as u32).collect();
        let parts = pairs.len() * (folds.len() + 1);
        let by_pair = pairs.par_iter().map(|&classes| {
            let pair = Pair { trainer: self, codes, classes, parts };
            let (solutions, sigmoids) =
                rayon::join(|| pair.separate(&pair.among(&all_rows)), || pair.calibrate(&folds));
            Ok(solutions?.into_iter().zip(sigmoids?))
        });
        let mut by_pair: Vec<_> = by_pair.collect::<Result<_>>()?;

        let finish = |_| {
            let (solutions, fits): (_, Vec<_>) =
                by_pair.iter_mut().flat_map(Iterator::next).unzip();
            let message = "Some class is in too few rows, groups or times for `learner_svm()` to \
                           calibrate on held-out rows, so its probabilities are rough.";
            let warning =
                fits.iter().any(Option::is_none).then(|| Warning::new("uncalibrated", message));
            let sigmoids = fits.iter().map(|fit| fit.unwrap_or(Sigmoid::UNCALIBRATED)).collect();
            let link = Link::Classes { n_classes, present: present.clone(), sigmoids };
            Trained::new(solutions, link, warning.into_iter().collect())
        };
        Ok(self.candidates.iter().map(finish).collect())
    }

    fn calibration_folds(&self) -> Result<Vec<Split>> {
        match self.set.inner_folds(CALIBRATION_FOLDS) {
            Ok(folds) => Ok((0..folds.count()).map(|fold| folds.get(fold)).collect()),
            Err(Error::BadInput(cause)) => {
                fail!(BadInput, "`learner_svm()` calibrates its probabilities on folds. {cause}")
            }
            Err(error) => Err(error),
        }
    }

    /// Solves each candidate's problem on `rows`.
    fn solve(
        &self,
        rows: &[u32],
        tolerance: f64,
        progress: &Progress,
        dual_of: impl Fn(&Svm) -> Dual + Sync,
    ) -> Result<Vec<Solution>> {
        progress.context.check()?;
        let gram = Gram::new(self.candidates[0].kernel, self.points.take(rows));
        let solve = |svm: &&Svm| {
            let mut dual = dual_of(svm);
            let converged = dual.solve(&gram, tolerance, progress)?;
            let support = rows.iter().zip(&dual.weights).filter(|(_, weight)| weight.value != 0.0);
            let terms = support.map(|(&centre, w)| Term { centre, output: 0, weight: w.value });
            Ok(Solution { terms: terms.collect(), bias: dual.bias(), converged })
        };
        self.candidates.par_iter().with_max_len(1).map(solve).collect()
    }
}

/// Two classes. A positive decision value favours the later one.
struct Pair<'a, 'data> {
    trainer: &'a Trainer<'a, 'data>,
    codes: &'a [u32],
    classes: [u32; 2],
    /// The number of problems in the whole fit, for progress.
    parts: usize,
}

impl Pair<'_, '_> {
    fn among(&self, rows: &[u32]) -> Vec<u32> {
        let belongs = |row: &u32| self.classes.contains(&self.codes[*row as usize]);
        rows.iter().copied().filter(belongs).collect()
    }

    fn is_later(&self, rows: &[u32]) -> Vec<bool> {
        gather(self.codes, rows).iter().map(|&code| code == self.classes[1]).collect()
    }

    fn separate(&self, rows: &[u32]) -> Result<Vec<Solution>> {
        let signs: Vec<f64> =
            self.is_later(rows).iter().map(|&later| if later { 1.0 } else { -1.0 }).collect();
        let variable =
            |end: f64| DualVariable { value: 0.0, lower: end.min(0.0), upper: end.max(0.0) };
        let cases = signs.iter().zip(self.trainer.case_weights(rows));
        let signed = Vec::from_iter(cases.map(|(sign, weight)| sign * weight));
        self.trainer.solve(rows, TOLERANCE, &self.trainer.progress.part(self.parts), |svm| Dual {
            weights: signed.iter().map(|weight| variable(svm.cost * weight)).collect(),
            residuals: signs.clone(),
            epsilon: 0.0,
        })
    }

    /// Each candidate's sigmoid, from the folds that train on both classes.
    fn calibrate(&self, folds: &[Split]) -> Result<Vec<Option<Sigmoid>>> {
        let Trainer { candidates, points, progress, .. } = *self.trainer;
        let kernel = candidates[0].kernel;
        let context = progress.context;
        let held_out = folds.par_iter().with_max_len(1).filter_map(|fold| {
            let (train, test) = (self.among(&fold.train), self.among(&fold.test));
            let sides = self.is_later(&train);
            (sides.contains(&true) && sides.contains(&false) && !test.is_empty()).then(|| {
                let solutions = self.separate(&train)?;
                let machines = DecisionFunctions::new(kernel, points, solutions.iter(), context)?;
                let decide = |rows: std::ops::Range<usize>| {
                    machines.decide(&points.take(&test[rows]), context)
                };
                Ok((predict_blocks(test.len(), candidates.len(), BLOCK, context, decide)?, test))
            })
        });
        let (decisions, rows): (Vec<_>, Vec<_>) = held_out.collect::<Result<_>>()?;
        let rows = rows.concat();
        let (is_later, weights) = (self.is_later(&rows), self.trainer.case_weights(&rows));
        let fit = |candidate| {
            context.check()?;
            let own = decisions.iter().flat_map(|fold| fold.column(candidate)).copied();
            Ok(Sigmoid::fit(&Vec::from_iter(own), &is_later, &weights))
        };
        (0..candidates.len()).map(fit).collect()
    }
}
