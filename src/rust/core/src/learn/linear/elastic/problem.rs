//! The standardised columns and outcome of one fit, and the passes over them.

use std::borrow::Cow;
use std::sync::OnceLock;

use faer::Mat;
use rayon::prelude::*;

use super::dots::mixed_dot;
use crate::data::bins::sample_positions;
use crate::data::frame::{MISSING, gather, tabulate};
use crate::data::target::Target;
use crate::learn::linear::model::{Coefficients, Linear};
use crate::learn::linear::rescaling::Rescaling;
use crate::learn::{Link, TrainingSet};
use crate::numeric::matrix::{add_cross_product, matrix, mirror};
use crate::numeric::simd::vectorised;
use crate::numeric::vector::{add_multiple, dot};
use crate::preprocess::weighted_standardiser;
use crate::{Context, Result, fail};

/// A pass takes this many rows of every column before it goes on, so its vectors stay in cache.
const PASS_ROWS: usize = 4096;
const GRAM_ROWS: usize = 504;
/// Held-out values are kept within this many standard deviations, so that none is infinite.
const FARTHEST: f64 = 1e30;
/// With more columns, forming `X'WX` costs more than it saves. Numbers need it only once.
const MOST_GRAM_COLUMNS: usize = 1000;
const MOST_HESSIAN_COLUMNS: usize = 300;
const MOST_HESSIAN_VALUES: usize = 1 << 23;
const MOST_COEFFICIENTS: usize = 20_000_000;

pub enum Outcome {
    /// `(y - centre) / unit`.
    Numbers { values: Vec<f64>, centre: f64, unit: f64 },
    /// Each row's place among the classes that are `present` in training.
    Classes { places: Vec<u32>, present: Vec<u32>, n_classes: usize },
}

pub struct Problem {
    pub n_rows: usize,
    /// A column of ones, then the features. Single precision halves the memory and each pass.
    values: Vec<f32>,
    pub scalings: Vec<Rescaling>,
    /// They sum to one.
    pub weights: Vec<f64>,
    pub outcome: Outcome,
    null_gradients: OnceLock<Vec<Vec<f64>>>,
}

/// All the rows of a set, or a random sample of them.
struct RowSample(Option<Vec<u32>>);

impl RowSample {
    fn new(set: &TrainingSet, most: usize) -> Self {
        let n_rows = set.features.n_rows();
        let seed = set.seed.child("elastic net rows", 0);
        Self((n_rows > most).then(|| sample_positions(n_rows, most, seed)))
    }

    fn of<'a, T: Copy>(&self, values: &'a [T]) -> Cow<'a, [T]> {
        self.0.as_ref().map_or(values.into(), |rows| gather(values, rows).into())
    }
}

impl Problem {
    pub fn new(set: &TrainingSet, most_rows: usize, context: &Context) -> Result<Self> {
        if set.features.n_features().saturating_mul(set.target().width()) > MOST_COEFFICIENTS {
            fail!(
                TooLarge,
                "The elastic net takes at most 20 million coefficients (features times classes). \
                 Use fewer features or classes."
            );
        }
        Self::read(set, most_rows, None, context)
    }

    /// Other rows of the same features, on this problem's scales.
    pub fn held_out(&self, set: &TrainingSet, most_rows: usize, context: &Context) -> Result<Self> {
        Self::read(set, most_rows, Some(self), context)
    }

    fn read(
        set: &TrainingSet,
        most_rows: usize,
        like: Option<&Self>,
        context: &Context,
    ) -> Result<Self> {
        let (features, sample) = (set.features, RowSample::new(set, most_rows));
        let n_rows = features.n_rows().min(most_rows);
        if n_rows == 0 {
            fail!(FitFailed, "There are no rows to fit a linear model to.");
        }
        let (width, n_outputs) = (1 + features.n_features(), set.target().width());
        context.afford(n_rows * (4 * width + 32 * n_outputs), "The elastic net")?;
        let given = set.weights().map(|weights| sample.of(weights));
        let mut values = vec![0.0; n_rows * width];
        values[..n_rows].fill(1.0);
        let standardise = |all: &mut Vec<f64>, (feature, column): (usize, &mut [f32])| {
            context.check()?;
            features.read(feature, 0, all);
            let raw = sample.of(all);
            let own = || Rescaling::standardising(&raw, given.as_deref());
            let scaling = like.map_or_else(own, |like| like.scalings[feature]);
            let narrow = |&x: &f64| scaling.apply(x).clamp(-FARTHEST, FARTHEST) as f32;
            column.iter_mut().zip(raw.iter()).for_each(|(to, from)| *to = narrow(from));
            Ok(scaling)
        };
        let columns = values[n_rows..].par_chunks_mut(n_rows).enumerate();
        let scalings = columns.map_init(|| vec![0.0; features.n_rows()], standardise);
        let scalings = scalings.collect::<Result<_>>()?;
        let like = like.map(|like| &like.outcome);
        let outcome = Outcome::new(set.target(), &sample, given.as_deref(), like);
        let mut weights = given.map_or_else(|| vec![1.0; n_rows], Cow::into_owned);
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Ok(Self { n_rows, values, scalings, weights, outcome, null_gradients: OnceLock::new() })
    }

    pub fn width(&self) -> usize {
        1 + self.scalings.len()
    }

    #[inline(always)]
    pub fn column(&self, at: usize) -> &[f32] {
        &self.values[at * self.n_rows..(at + 1) * self.n_rows]
    }

    /// Two classes have one output, the log odds. More have one each.
    pub fn n_outputs(&self) -> usize {
        match &self.outcome {
            Outcome::Numbers { .. } => 1,
            Outcome::Classes { present, .. } if present.len() <= 2 => present.len() - 1,
            Outcome::Classes { present, .. } => present.len(),
        }
    }

    /// What an output predicts: the number, or whether a row has the output's class.
    pub fn observed(&self, output: usize) -> Cow<'_, [f64]> {
        match &self.outcome {
            Outcome::Numbers { values, .. } => values.into(),
            Outcome::Classes { places, present, .. } => {
                let own = (output + usize::from(present.len() == 2)) as u32;
                places.iter().map(|&place| f64::from(place == own)).collect()
            }
        }
    }

    /// What a penalty is divided by, to be on the scale of the standardised outcome.
    pub fn unit(&self) -> f64 {
        if let Outcome::Numbers { unit, .. } = self.outcome { unit } else { 1.0 }
    }

    /// Whether coordinate descent should work on `X'WX` rather than on the rows.
    pub fn suits_gram(&self) -> bool {
        let width = self.width();
        let is_narrow = match self.outcome {
            Outcome::Numbers { .. } => width <= MOST_GRAM_COLUMNS,
            Outcome::Classes { .. } => {
                width <= MOST_HESSIAN_COLUMNS
                    && width * width * self.n_outputs() <= MOST_HESSIAN_VALUES
            }
        };
        is_narrow && self.n_rows >= width
    }

    /// For each output, the descent direction of the loss when only the intercepts are fitted.
    pub fn null_gradients(&self) -> &[Vec<f64>] {
        let of_output = |output| {
            let observed = self.observed(output);
            let mean = dot(&observed, &self.weights);
            let residuals = observed.iter().zip(&self.weights).map(|(y, w)| w * (y - mean));
            self.products(&Vec::from_iter(residuals))
        };
        self.null_gradients.get_or_init(|| (0..self.n_outputs()).map(of_output).collect())
    }

    /// `X' by_row`.
    pub fn products(&self, by_row: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.width()];
        vectorised!(
            for (start, by_row) in (0..).step_by(PASS_ROWS).zip(by_row.chunks(PASS_ROWS)) {
                for (at, sum) in sums.iter_mut().enumerate() {
                    *sum += mixed_dot(&self.column(at)[start..][..by_row.len()], by_row);
                }
            }
        );
        sums
    }

    /// The sum of some columns, each times its coefficient.
    pub fn scores(&self, terms: impl Iterator<Item = (usize, f64)>) -> Vec<f64> {
        let terms = Vec::from_iter(terms.filter(|&(_, coefficient)| coefficient != 0.0));
        let mut scores = vec![0.0; self.n_rows];
        for (start, scores) in (0..).step_by(PASS_ROWS).zip(scores.chunks_mut(PASS_ROWS)) {
            for &(at, coefficient) in &terms {
                add_multiple(scores, coefficient, &self.column(at)[start..]);
            }
        }
        scores
    }

    /// `X' diag(weights) X`.
    pub fn gram(&self, weights: &[f64], context: &Context) -> Result<Mat<f64>> {
        let (mut gram, mut block) = (Mat::zeros(self.width(), self.width()), Vec::new());
        for (start, weights) in (0..).step_by(GRAM_ROWS).zip(weights.chunks(GRAM_ROWS)) {
            context.check()?;
            let roots = Vec::from_iter(weights.iter().map(|weight| weight.sqrt()));
            block.clear();
            for at in 0..self.width() {
                let rows = self.column(at)[start..].iter().zip(&roots);
                block.extend(rows.map(|(&x, root)| f64::from(x) * root));
            }
            let block = matrix(&block, roots.len());
            add_cross_product(gram.as_mut(), block, block);
        }
        mirror(gram.as_mut());
        Ok(gram)
    }

    /// `solution` has the problem's coefficients, intercept first, for each of its outputs.
    pub fn model(&self, solution: &[&[f64]]) -> Linear {
        let centres = self.scalings.iter().map(|scaling| scaling.shift).collect();
        let unscaled = |standardised: &[f64], centre: f64| {
            let slopes = standardised[1..].iter().zip(&self.scalings);
            let slopes = slopes.map(|(slope, scaling)| slope * scaling.factor * self.unit());
            Coefficients { level: centre + standardised[0] * self.unit(), slopes: slopes.collect() }
        };
        match self.outcome {
            Outcome::Numbers { centre, .. } => {
                let outputs = vec![unscaled(solution[0], centre)];
                Linear { centres, outputs, link: Link::Identity }
            }
            Outcome::Classes { ref present, n_classes, .. } => {
                let against_first = |own: &&[f64]| {
                    let log_odds = own.iter().zip(solution[0]).map(|(own, first)| own - first);
                    unscaled(&Vec::from_iter(log_odds), 0.0)
                };
                let outputs = match solution {
                    [log_odds] => vec![unscaled(log_odds, 0.0)],
                    _ => solution.iter().skip(1).map(against_first).collect(),
                };
                let link = Link::LogOdds { present: present.clone(), n_classes };
                Linear { centres, outputs, link }
            }
        }
    }

    /// The mean squared error in the target's units, or the mean log loss. A class that training
    /// lacked costs the same under any coefficients, and is left out.
    pub fn loss(&self, solution: &[&[f64]]) -> f64 {
        let mut scores: Vec<_> =
            solution.iter().map(|output| self.scores(output.iter().copied().enumerate())).collect();
        match &self.outcome {
            Outcome::Numbers { values, unit, .. } => {
                let rows = values.iter().zip(&scores[0]).zip(&self.weights);
                rows.map(|((y, score), w)| w * (y - score).powi(2)).sum::<f64>() * unit * unit
            }
            Outcome::Classes { places, present, .. } => {
                if scores.len() < present.len() {
                    scores.insert(0, vec![0.0; self.n_rows]);
                }
                let of_row = |(row, &place): (usize, &u32)| {
                    let all = scores.iter().map(|class| class[row]);
                    let highest = all.clone().fold(f64::MIN, f64::max);
                    let total: f64 = all.map(|score| (score - highest).exp()).sum();
                    self.weights[row] * (total.ln() + highest - scores[place as usize][row])
                };
                places.iter().enumerate().filter(|&(_, &place)| place != MISSING).map(of_row).sum()
            }
        }
    }
}

impl Outcome {
    fn new(
        target: &Target,
        sample: &RowSample,
        weights: Option<&[f64]>,
        like: Option<&Self>,
    ) -> Self {
        match target {
            Target::Numeric(values) => {
                let values = sample.of(values);
                let (centre, unit) = if let Some(&Self::Numbers { centre, unit, .. }) = like {
                    (centre, unit)
                } else {
                    let (centre, factor) = weighted_standardiser(&values, weights);
                    (centre, if factor > 0.0 { factor.recip() } else { 1.0 })
                };
                let values = values.iter().map(|y| (y - centre) / unit).collect();
                Self::Numbers { values, centre, unit }
            }
            Target::Classes { codes, labels } => {
                let (codes, n_classes) = (sample.of(codes), labels.len());
                let present: Vec<u32> = if let Some(Self::Classes { present, .. }) = like {
                    present.clone()
                } else {
                    let counts = tabulate(&codes, n_classes);
                    (0..n_classes as u32).filter(|&class| counts[class as usize] > 0).collect()
                };
                let mut place_of = vec![MISSING; n_classes];
                (0..).zip(&present).for_each(|(place, &class)| place_of[class as usize] = place);
                Self::Classes { places: gather(&place_of, &codes), present, n_classes }
            }
        }
    }
}
