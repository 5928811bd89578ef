//! Gaussian process regression with the kernel `k(x, y) = exp(-|x - y|² / (2 lengthscale²))`.
//!
//! With `A = K + noise * I`, and `k` the kernel between `x` and the training rows, a new outcome
//! at `x` has mean `kᵀ A⁻¹ y` and variance `signal * (1 - kᵀ A⁻¹ k + noise)`.

use faer::Mat;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::candidates::{Setting, assess_in_groups, check_rows, check_size};
use super::expansion::{BLOCK, Expansion, Term};
use super::progress::Progress;
use super::scaling::{InputScaling, TargetScaling};
use super::system::{Solution, System, kernel_matrix};
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::gather;
use crate::data::target::{Predictions, Task};
use crate::learn::blocks::predict_blocks;
use crate::learn::{Detail, Fitted, Fold, HeldOut, Learner, Model, TrainingSet};
use crate::numeric::vector::dot;
use crate::runtime::seed::Seed;
use crate::store::payload::require;
use crate::{Context, Result};

/// The factor then fills the lower half of 800 MB.
const MAX_ROWS: usize = 10_000;

/// Up to here kernels are fitted side by side, each copied for its candidates. Past here a
/// factor takes long enough to repay iterative refinement.
const SHARED_ROWS: usize = 1500;

/// The last rows of a factor give their leave-one-out errors cheaply.
const LEFT_OUT_ROWS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gp {
    /// A relative one multiplies the spread of the features.
    pub lengthscale: Setting,
    /// An absolute one goes with a signal variance of 1. A relative one is a share of the signal
    /// variance, which is then its maximum likelihood estimate `yᵀ A⁻¹ y / n`.
    pub noise: Setting,
    pub scale: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GpModel {
    mean: PosteriorMeans,
    signal: f64,
    /// As a share of `signal`.
    noise: f64,
}

/// The posterior means of candidates that share a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct PosteriorMeans {
    inputs: InputScaling,
    scale: TargetScaling,
    expansion: Expansion<f64>,
    /// Of the centres.
    #[serde(default)]
    case_weights: Option<Vec<f64>>,
}

impl PosteriorMeans {
    fn predict(&self, count: usize, features: &Features, context: &Context) -> Result<Predictions> {
        predict_blocks(features.n_rows(), count, BLOCK, context, |rows| {
            let points = self.inputs.apply(features, rows);
            let mut sums = vec![0.0; points.len * count];
            self.expansion.add_to(&points.panels(), 0..points.len, &mut sums, context)?;
            self.scale.restore(&mut sums);
            Ok(sums)
        })
    }
}

/// One candidate's `yᵀ A⁻¹ y`.
struct Solved {
    explained: f64,
    held_out: Option<HeldOut>,
}

/// Trains candidates that share a kernel. Each is solved, or else has its failure.
fn train(
    group: &[&Gp],
    inputs: &InputScaling,
    set: &TrainingSet,
    progress: &Progress,
) -> Result<(PosteriorMeans, Vec<Result<Solved>>)> {
    let values = set.numbers()?;
    let (scale, target) = TargetScaling::target(values, group[0].scale)?;
    let lengthscale = group[0].lengthscale.resolve(inputs.spread);
    let inputs = inputs.radial(std::f64::consts::FRAC_1_SQRT_2 / lengthscale);
    let mut order: Vec<u32> = (0..target.len() as u32).collect();
    // Makes the last rows a random sample.
    if order.len() > LEFT_OUT_ROWS {
        order.shuffle(&mut Seed(0).generator());
    }
    let points = inputs.apply(set.features, 0..target.len()).take(&order);
    let (target, context) = (gather(&target, &order), progress.context);
    let case_weights = set.weights().map(|weights| gather(weights, &order));
    let is_small = points.len <= SHARED_ROWS;
    let shared = (is_small && group.len() > 1).then(|| kernel_matrix(&points, 0.0, context));
    let shared = shared.transpose()?;
    let n_last = if set.wants_held_out() { points.len.min(LEFT_OUT_ROWS) } else { 0 };
    let mut terms = Vec::new();
    let fits = group.iter().zip(0..).map(|(gp, output)| {
        let (noise, case_weights) = (gp.noise.resolve(1.0), case_weights.as_deref());
        let system = System { points: &points, noise, case_weights, progress };
        let refined = if is_small { None } else { system.solve_by_refinement(&target, n_last)? };
        let Solution { weights, precisions } =
            refined.map_or_else(|| system.solve(shared.clone(), &target, n_last), Ok)?;
        let term = |(&weight, centre)| Term { centre, output, weight };
        terms.extend(weights.iter().zip(0..).map(term));
        // Left out, row `i` has the error `(A⁻¹ y)[i] / A⁻¹[i, i]` (Rasmussen and Williams, 5.4.2).
        let held_out = (n_last > 0).then(|| {
            let first = order.len() - n_last;
            let left_out = |(at, precision): (usize, f64)| {
                values[order[at] as usize] - weights[at] / precision * scale.unit
            };
            let predicted = (first..).zip(precisions).map(left_out).collect();
            HeldOut::at(set, &order[first..], Predictions::numeric(predicted))
        });
        Ok(Solved { explained: dot(&weights, &target), held_out })
    });
    let fits = fits.collect();
    context.check()?;
    let expansion = Expansion::new(&points, terms);
    Ok((PosteriorMeans { inputs, scale, expansion, case_weights }, fits))
}

fn input_scaling(features: &Features, context: &Context) -> Result<InputScaling> {
    check_size("learner_gp", features, MAX_ROWS)?;
    // The points in both layouts, and in the model.
    let n_values = 3 * features.n_rows() * features.n_features();
    context.afford(n_values * size_of::<f64>(), "The Gaussian process")?;
    InputScaling::of(features, context)
}

impl Learner for Gp {
    type Model = GpModel;
    const TASKS: &[Task] = &[Task::Regression];

    fn check_rows(&self, n_rows: usize) -> Result<()> {
        check_rows("learner_gp", n_rows, MAX_ROWS)
    }

    fn fit(&self, set: &TrainingSet, context: &Context) -> Result<Fitted<GpModel>> {
        let inputs = input_scaling(set.features, context)?;
        let (mean, mut fits) = train(&[self], &inputs, set, &Progress::new(context))?;
        let Solved { explained, held_out } = fits.remove(0)?;
        let signal = match self.noise {
            Setting::Absolute(_) => 1.0,
            Setting::Relative(_) => explained.max(0.0) / set.features.n_rows() as f64,
        };
        let noise = self.noise.resolve(1.0);
        let details = vec![
            Detail::number("lengthscale", self.lengthscale.resolve(inputs.spread)),
            Detail::number("signal", signal),
            Detail::number("noise", signal * noise),
            Detail::number("noise_sd", (signal * noise).sqrt() * mean.scale.unit),
        ];
        Ok(Fitted { details, held_out, ..Fitted::new(GpModel { mean, signal, noise }) })
    }

    fn assess(candidates: &[&Self], fold: &Fold) -> Result<()> {
        let Fold { set, held_out, context, .. } = *fold;
        let inputs = input_scaling(set.features, context)?;
        let is_small = set.features.n_rows() <= SHARED_ROWS;
        let kernel = |gp: &Self| (gp.lengthscale, gp.scale);
        assess_in_groups(candidates, kernel, is_small, fold, |group| {
            let (means, fits) = train(group, &inputs, set, &Progress::silent(context))?;
            let joint = means.predict(group.len(), held_out, context)?;
            Ok((joint, fits.into_iter().map(|fit| fit.map(|_| Vec::new())).collect()))
        })
    }
}

impl Model for GpModel {
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions> {
        self.mean.predict(1, features, context)
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        let PosteriorMeans { inputs, scale, expansion, case_weights } = &self.mean;
        require(
            width == 1
                && inputs.is_valid(kinds.len())
                && scale.is_valid()
                && expansion.is_valid(inputs.width(), 1)
                && (1..=MAX_ROWS).contains(&expansion.centres.len)
                && case_weights.iter().all(|weights| weights.len() == expansion.centres.len)
                && [self.signal, self.noise].iter().all(|v| (0.0..=f64::MAX).contains(v)),
        )
    }

    /// Includes the noise. The factor is computed again, because storing it would take `n²` numbers.
    fn std_dev(&self, features: &Features, context: &Context) -> Result<Predictions> {
        // Every block has this shape, filled up if need be, so that every row is rounded alike.
        const ROWS: usize = 96;
        let PosteriorMeans { inputs, scale, expansion: Expansion { centres, .. }, case_weights } =
            &self.mean;
        if features.n_rows() == 0 {
            return Ok(Predictions::zeros(0, 1));
        }
        let (case_weights, progress) = (case_weights.as_deref(), &Progress::new(context));
        let system = System { points: centres, noise: self.noise, case_weights, progress };
        let factor = system.factor(None)?;
        predict_blocks(features.n_rows(), 1, ROWS, context, |rows| {
            let panels = inputs.apply(features, rows.clone()).panels();
            let mut kernel = Mat::zeros(ROWS, centres.len);
            for centre in 0..centres.len {
                let column = &mut kernel.col_as_slice_mut(centre)[..panels.padded()];
                panels.radial(centres.get(centre), 0, column);
            }
            factor.lower().solve_lower_triangular_in_place(kernel.as_mut().transpose_mut());
            let mut latent = vec![1.0; rows.len()];
            for centre in 0..centres.len {
                latent.iter_mut().zip(kernel.col_as_slice(centre)).for_each(|(v, k)| *v -= k * k);
            }
            let std_dev = |v: &f64| (self.signal * (v.max(0.0) + self.noise)).sqrt() * scale.unit;
            Ok(latent.iter().map(std_dev).collect())
        })
    }
}
