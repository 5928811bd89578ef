//! Support vector machines: ε-insensitive regression, and soft-margin classification with one
//! machine per pair of classes.

mod decision;
mod dual;
mod gram;
mod kkt;
mod model;
mod probability;
mod settings;
mod smo;
mod span;
mod train;

use rustc_hash::FxHashSet;

use self::decision::{DecisionFunctions, Solution};
use self::gram::Gram;
use self::model::Link;
pub use self::model::SvmModel;
use self::settings::MAX_CLASSES;
pub use self::settings::{Kernel, Svm};
use self::train::{Trained, Trainer};
use super::candidates::{Setting, assess_in_groups, check_rows, check_size};
use super::expansion::Term;
use super::progress::Progress;
use super::scaling::InputScaling;
use crate::data::target::Predictions;
use crate::learn::{Detail, Fitted, Fold, HeldOut, Learner, Model, TrainingSet};
use crate::numeric::weighted::weight_at;
use crate::{Context, Result, fail};

/// Memory grows with the rows, but time with their square or faster.
const MAX_ROWS: usize = 100_000;
/// From here on spans stand in for refits, which would take long.
const ROWS_FOR_SPANS: usize = 5000;

/// Refuses a training set that is too large for so many candidates.
fn input_scaling(
    set: &TrainingSet,
    n_candidates: usize,
    context: &Context,
) -> Result<InputScaling> {
    check_size("learner_svm", set.features, MAX_ROWS)?;
    let (n_rows, width) = (set.features.n_rows(), set.features.n_features());
    let (threads, n_classes) = (rayon::current_num_threads(), set.target().width());
    let at_once = if n_classes > 1 { threads } else { threads.min(n_candidates) };
    // A row can support a machine against each other class. Terms are gathered and sorted.
    let n_terms = 4 * n_rows * (n_classes.clamp(2, MAX_CLASSES) - 1) * n_candidates;
    let bytes = at_once * Gram::peak_bytes(n_rows, width) + n_terms * size_of::<Term>();
    context.afford(bytes, "The support vector machine")?;
    InputScaling::of(set.features, context)
}

/// Trains candidates that share a kernel.
fn train(
    candidates: &[&Svm],
    inputs: &InputScaling,
    set: &TrainingSet,
    progress: &Progress,
) -> Result<(SvmModel, Vec<Trained>)> {
    let kernel = candidates[0].kernel;
    // The square root of gamma, which stays in range on features of any size.
    let rate = match candidates[0].gamma {
        Setting::Absolute(gamma) => gamma.sqrt(),
        Setting::Relative(multiple) => multiple.sqrt() / inputs.spread,
    };
    let inputs = match kernel {
        Kernel::Rbf => inputs.radial(rate),
        Kernel::Linear if inputs.spread < 1e12 => inputs.clone(),
        Kernel::Linear => {
            fail!(BadInput, "The predictors are too large for a linear kernel. Use `scale = TRUE`.")
        }
    };
    let points = inputs.apply(set.features, 0..set.features.n_rows());
    let trained = Trainer { candidates, points: &points, set, progress }.train()?;
    let solutions = trained.iter().flat_map(|each| &each.solutions);
    let machines = DecisionFunctions::new(kernel, &points, solutions, progress.context)?;
    let links = trained.iter().map(|each| each.link.clone()).collect();
    Ok((SvmModel { inputs, machines, links }, trained))
}

impl Svm {
    fn held_out(
        &self,
        model: &SvmModel,
        solutions: &[Solution],
        set: &TrainingSet,
        context: &Context,
    ) -> Result<Option<HeldOut>> {
        let n_rows = set.features.n_rows();
        let suits = self.kernel == Kernel::Rbf && n_rows >= ROWS_FOR_SPANS && set.wants_held_out();
        let (true, Link::Number(scale), [solution]) = (suits, &model.links[0], solutions) else {
            return Ok(None);
        };
        let positions: Vec<u32> = set.sample_positions().into_iter().step_by(3).collect();
        let points = model.inputs.apply(set.features, 0..n_rows);
        let bound = |row| self.cost * weight_at(set.weights(), row);
        let Some(shifts) = span::shifts(&points, solution, bound, &positions, context)? else {
            return Ok(None);
        };
        let mut predicted = model.machines.decide(&points.take(&positions), context)?;
        predicted.iter_mut().zip(shifts).for_each(|(value, shift)| *value -= shift);
        scale.restore(&mut predicted);
        Ok(Some(HeldOut::at(set, &positions, Predictions::numeric(predicted))))
    }
}

impl Learner for Svm {
    type Model = SvmModel;

    fn check_rows(&self, n_rows: usize) -> Result<()> {
        check_rows("learner_svm", n_rows, MAX_ROWS)
    }

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<SvmModel>> {
        let inputs = input_scaling(set, 1, context)?;
        let (model, mut trained) = train(&[self], &inputs, set, &Progress::new(context))?;
        let Trained { solutions, warnings, link } = trained.remove(0);
        let mut details = vec![Detail::number("cost", self.cost)];
        if self.kernel == Kernel::Rbf {
            details.push(Detail::number("gamma", self.gamma.resolve(inputs.spread.powi(-2))));
        }
        if let Link::Number(_) = link {
            details.push(Detail::number("epsilon", self.epsilon));
        }
        let terms = solutions.iter().flat_map(|solution| &solution.terms);
        let support = FxHashSet::from_iter(terms.map(|term| term.centre));
        details.push(Detail::number("support_vectors", support.len() as f64));
        let held_out = self.held_out(&model, &solutions, set, context)?;
        Ok(Fitted { model, warnings, details, held_out })
    }

    fn assess(candidates: &[&Self], fold: &Fold) -> Result<()> {
        let Fold { set, held_out, context, .. } = *fold;
        let inputs = input_scaling(set, candidates.len(), context)?;
        let kernel = |svm: &Self| ((svm.kernel == Kernel::Rbf).then_some(svm.gamma), svm.scale);
        assess_in_groups(candidates, kernel, true, fold, |group| {
            let (models, trained) = train(group, &inputs, set, &Progress::silent(context))?;
            let fits = trained.into_iter().map(|each| Ok(each.warnings)).collect();
            Ok((models.predict(held_out, context)?, fits))
        })
    }
}
