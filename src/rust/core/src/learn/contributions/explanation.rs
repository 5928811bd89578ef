//! Contributions to some scores, and how they carry over to a function of those scores.

use ndarray::{Array1, Array2, Array3, Axis, s};

use crate::data::target::Predictions;
use crate::numeric::matrix::array;

/// Slopes are averaged over this many points between the base and a row's scores.
const POINTS: usize = 4;
/// The step of a finite difference, as a share of the size of the score.
const STEP: f64 = 1e-6;

pub struct Explanation {
    /// One for each score.
    pub base: Array1<f64>,
    /// By row, score and raw column.
    pub values: Array3<f64>,
}

impl Explanation {
    pub fn zeros(n_rows: usize, n_columns: usize, base: Vec<f64>) -> Self {
        Self { values: Array3::zeros((n_rows, base.len(), n_columns)), base: base.into() }
    }

    /// How far each row's scores are from the base.
    pub fn distances(&self) -> Array2<f64> {
        self.values.sum_axis(Axis(2))
    }

    pub fn add_weighted(&mut self, weight: f64, other: &Self) {
        self.base.scaled_add(weight, &other.base);
        self.values.scaled_add(weight, &other.values);
    }

    /// The explanation of `function(scores)`. Each contribution is multiplied by the function's mean
    /// slope on the straight line from the base to the row. With one score that is the secant. With
    /// more, the slopes are moved along that line until rows add up (Gonzalez's discrete gradient).
    pub fn through(&self, function: impl Fn(Predictions) -> Predictions) -> Self {
        let (n_rows, width, n_columns) = self.values.dim();
        let distances = self.distances();
        let apply = |scores: &Array2<f64>| {
            let n_rows = scores.nrows();
            let values = scores.t().iter().copied().collect();
            array(&function(Predictions { n_rows, width, values }).values, n_rows).to_owned()
        };
        let along = |share: f64| &distances * share + &self.base;
        let base = apply(&self.base.clone().insert_axis(Axis(0))).row(0).to_vec();
        let steps = (distances.abs() + self.base.abs()).mapv(|size| STEP * size.max(1.0));
        // By row, output and score.
        let mut slopes = Array3::<f64>::zeros((n_rows, base.len(), width));
        for point in (0..POINTS).map(|point| along((point as f64 + 0.5) / POINTS as f64)) {
            let here = apply(&point);
            for (score, mut slopes) in slopes.axis_iter_mut(Axis(2)).enumerate() {
                let mut moved = point.clone();
                let step = steps.column(score);
                moved.column_mut(score).scaled_add(1.0, &step);
                let found = (apply(&moved) - &here) / step.insert_axis(Axis(1)) / POINTS as f64;
                slopes += &found.mapv_into(|slope| if slope.is_finite() { slope } else { 0.0 });
            }
        }
        let mut carried = Self::zeros(n_rows, n_columns, base);
        for ((row, output), end) in apply(&along(1.0)).indexed_iter() {
            let mut slopes = slopes.slice_mut(s![row, output, ..]);
            let line = distances.row(row);
            let shortfall = end - carried.base[output] - slopes.dot(&line);
            // Over a shorter line, the shortfall is rounding.
            if line.iter().zip(steps.row(row)).any(|(length, step)| length.abs() > STEP * step) {
                slopes.scaled_add(shortfall / line.dot(&line), &line);
            }
            let mut sums = carried.values.slice_mut(s![row, output, ..]);
            for (score, &slope) in slopes.iter().enumerate() {
                sums.scaled_add(slope, &self.values.slice(s![row, score, ..]));
            }
        }
        carried
    }
}
