//! The multinomial logistic likelihood, of which the binary one is a case.
//!
//! The first class scores zero. Each other class has a column of coefficients, and its score is
//! their product with the row. Probabilities are proportional to the exponentials of the scores.

use std::borrow::Cow;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use ndarray::{Array1, Axis};

use super::design::{Block, DesignMatrix};
use super::model::BLOCK_ROWS;
use crate::data::frame::tabulate;
use crate::numeric::matrix::{array, array_mut, matrix, matrix_mut, mirror};
use crate::numeric::simd::vectorised;
use crate::numeric::softmax::softmax;
use crate::numeric::vector::{add_multiple, dot};
use crate::numeric::weighted::sums_by_code;
use crate::{Context, Result, Warning};

/// The classes that have rows, numbered from zero.
pub struct Classes<'a> {
    of_row: Cow<'a, [u32]>,
    /// The target's code for each class that has rows.
    pub present: Vec<u32>,
    /// The weight of each.
    totals: Vec<f64>,
    weights: Option<&'a [f64]>,
}

impl<'a> Classes<'a> {
    pub fn new(codes: &'a [u32], n_labels: usize, weights: Option<&'a [f64]>) -> Self {
        let counts = tabulate(codes, n_labels);
        let present: Vec<u32> = (0..n_labels as u32).filter(|&c| counts[c as usize] > 0).collect();
        let position = |code: &u32| present.partition_point(|other| other < code) as u32;
        let has_all = present.len() == n_labels;
        let of_row: Cow<[u32]> =
            if has_all { codes.into() } else { codes.iter().map(position).collect() };
        let totals = match weights {
            Some(weights) => sums_by_code(&of_row, present.len(), |row| weights[row]),
            None => present.iter().map(|&code| counts[code as usize].into()).collect(),
        };
        Self { of_row, present, totals, weights }
    }

    /// Multiplies each column of a block's table by the rows' weights.
    pub fn weigh(&self, block: &Block, table: &mut [f64]) {
        let Some(weights) = self.weights else { return };
        for column in table.chunks_mut(block.n_rows) {
            column.iter_mut().zip(&weights[block.rows()]).for_each(|(value, w)| *value *= w);
        }
    }

    /// The number of columns of coefficients.
    pub fn n_free(&self) -> usize {
        self.present.len() - 1
    }

    /// Where each row's own class lies in a block's table of one column per class.
    fn places(&self, block: &Block) -> impl Iterator<Item = usize> {
        let rows = self.of_row[block.rows()].iter().enumerate();
        let n_rows = block.n_rows;
        rows.map(move |(row, &class)| class as usize * n_rows + row)
    }

    /// For classes `a` and `b`, the square `X' diag(w p[a] ([a = b] - p[b])) X`.
    fn add_hessian(
        &self,
        block: &mut Block,
        probabilities: &[f64],
        hessian: &mut [f64],
        context: &Context,
    ) {
        let width = block.values.len() / block.n_rows;
        let by_class: Vec<&[f64]> = probabilities.chunks(block.n_rows).collect();
        let mut weights = [0.0; BLOCK_ROWS];
        for (a, own) in by_class.iter().enumerate().take_while(|_| context.check().is_ok()) {
            for (b, other) in by_class[..=a].iter().enumerate() {
                let same = f64::from(a == b);
                let rows = weights.iter_mut().zip(*own).zip(*other);
                vectorised!(rows.for_each(|((w, p), q)| *w = p * (same - q)));
                self.weigh(block, &mut weights[..block.n_rows]);
                let whole = matrix_mut(hessian, width * by_class.len());
                let square = whole.submatrix_mut(a * width, b * width, width, width);
                block.add_weighted_gram(&weights, square);
            }
        }
    }
}

/// Minus the log-likelihood, plus `Σ ridge[j] Σ_class (b[j, class] - mean b[j, ·])² / 2`. Taking
/// the coefficients about their mean makes the fit the same whichever class comes first.
pub struct Objective<'a> {
    pub design: &'a DesignMatrix<'a>,
    pub classes: &'a Classes<'a>,
    /// Empty without a penalty.
    pub ridge: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Convergence {
    Converged,
    /// The loss has stopped falling, but the scores keep growing.
    Separated,
    Unfinished,
}

impl Convergence {
    pub fn warning(self) -> Option<Warning> {
        match self {
            Self::Converged => None,
            Self::Separated => Some(Warning::new(
                "separation",
                "The predictors separate the classes perfectly on some or all rows, so some \
                 logistic coefficients are arbitrarily large and some probabilities are 0 or 1. \
                 Look for a leak or a rare level, or give `learner_logistic()` a `penalty`.",
            )),
            Self::Unfinished => Some(Warning::new(
                "not_converged",
                "Logistic regression did not converge. Give `learner_logistic()` a larger `penalty`.",
            )),
        }
    }
}

pub struct Evaluation {
    pub loss: f64,
    pub gradient: Vec<f64>,
    /// Only its lower triangle is meant.
    pub hessian: Option<Mat<f64>>,
}

impl Objective<'_> {
    /// The fit that has only intercepts.
    pub fn start(&self) -> Vec<f64> {
        let (width, totals) = (self.design.width(), &self.classes.totals);
        let mut coefficients = vec![0.0; width * self.classes.n_free()];
        for (column, total) in coefficients.chunks_mut(width).zip(&totals[1..]) {
            column[0] = (total / totals[0]).ln();
        }
        coefficients
    }

    pub fn evaluate(&self, coefficients: &[f64], with_hessian: bool) -> Result<Evaluation> {
        let (width, size) = (self.design.width(), coefficients.len());
        let context = self.design.context;
        let length = 1 + size + if with_hessian { size * size } else { 0 };
        let sums = self.design.sum_blocks(length, |block, sums| {
            let (loss, sums) = sums.split_at_mut(1);
            let (gradient, hessian) = sums.split_at_mut(size);
            let (mut probabilities, block_loss) = self.probabilities(block, coefficients);
            loss[0] += block_loss;
            if with_hessian {
                self.classes.add_hessian(block, &probabilities[block.n_rows..], hessian, context);
            }
            let errors = matrix(self.errors(block, &mut probabilities), block.n_rows);
            let gradient = matrix_mut(gradient, width);
            matmul(gradient, Accum::Add, block.matrix().transpose(), errors, 1.0, Par::Seq);
        })?;
        context.check()?;
        let hessian = with_hessian.then(|| {
            let mut hessian = matrix(&sums[1 + size..], size).to_owned();
            // Each square of the matrix is symmetric, and only its lower triangle was summed.
            for row in (0..size).step_by(width) {
                for column in (0..row).step_by(width) {
                    mirror(hessian.as_mut().submatrix_mut(row, column, width, width));
                }
            }
            hessian
        });
        let mut found = Evaluation { loss: sums[0], gradient: sums[1..=size].to_vec(), hessian };
        self.add_penalty(coefficients, &mut found);
        Ok(found)
    }

    /// Subtracts `step`, shortened until the loss falls, from the coefficients: Armijo's backtracking.
    pub fn descend(
        &self,
        coefficients: &mut Vec<f64>,
        step: &mut [f64],
        current: &Evaluation,
        with_hessian: bool,
    ) -> Result<Option<Evaluation>> {
        let rounding = 1e-13 * (current.loss + self.design.n_rows() as f64);
        for _ in 0..40 {
            let mut trial = coefficients.clone();
            add_multiple(&mut trial, -1.0, step);
            let next = self.evaluate(&trial, with_hessian)?;
            if next.loss <= current.loss - 1e-4 * dot(step, &current.gradient) + rounding {
                *coefficients = trial;
                return Ok(Some(next));
            }
            step.iter_mut().for_each(|value| *value *= 0.4);
        }
        Ok(None)
    }

    /// One column per class, and minus the block's log-likelihood.
    pub fn probabilities(&self, block: &Block, coefficients: &[f64]) -> (Vec<f64>, f64) {
        let n_rows = block.n_rows;
        let mut scores = vec![0.0; n_rows * self.classes.present.len()];
        let (free, by_class) = (&mut scores[n_rows..], matrix(coefficients, self.design.width()));
        matmul(matrix_mut(free, n_rows), Accum::Replace, block.matrix(), by_class, 1.0, Par::Seq);
        if let Some(weights) = self.classes.weights {
            let mut probabilities = scores.clone();
            softmax(&mut probabilities, n_rows);
            // The likeliest class gives the normalising constant without underflow.
            let of_row = |((row, own), weight): ((usize, usize), &f64)| {
                let places = (row..scores.len()).step_by(n_rows);
                let top = places.max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(own);
                weight * (scores[top] - scores[own] - probabilities[top].ln())
            };
            let rows = self.classes.places(block).enumerate().zip(&weights[block.rows()]);
            let loss = rows.map(of_row).sum();
            return (probabilities, loss);
        }
        let observed =
            Array1::from_iter(self.classes.places(block).map(|place| scores[place])).sum();
        let loss = softmax(&mut scores, n_rows) - observed;
        (scores, loss)
    }

    /// Probability less outcome, times the weight, for each class but the first.
    pub fn errors<'p>(&self, block: &Block, probabilities: &'p mut [f64]) -> &'p [f64] {
        self.classes.places(block).for_each(|place| probabilities[place] -= 1.0);
        self.classes.weigh(block, probabilities);
        &probabilities[block.n_rows..]
    }

    fn add_penalty(&self, coefficients: &[f64], found: &mut Evaluation) {
        let (width, n_classes) = (self.design.width(), self.classes.present.len() as f64);
        for (j, &ridge) in self.ridge.iter().enumerate() {
            let places = (j..coefficients.len()).step_by(width);
            let mean = places.clone().map(|a| coefficients[a]).sum::<f64>() / n_classes;
            for a in places.clone() {
                let slope = ridge * (coefficients[a] - mean);
                found.loss += slope * coefficients[a] / 2.0;
                found.gradient[a] += slope;
                if let Some(hessian) = &mut found.hessian {
                    places.clone().for_each(|b| hessian[(b, a)] -= ridge / n_classes);
                    hessian[(a, a)] += ridge;
                }
            }
        }
    }
}

/// Turns small changes `s` of the later classes' scores into those of their probabilities,
/// `p[a] (s[a] - Σ p[b] s[b])`.
pub fn probability_changes(probabilities: &[f64], scores: &mut [f64], n_rows: usize) {
    let (probabilities, mut scores) = (array(probabilities, n_rows), array_mut(scores, n_rows));
    let means = (&probabilities * &scores).sum_axis(Axis(1));
    scores -= &means.insert_axis(Axis(1));
    scores *= &probabilities;
}
