//! Contributions to some scores, and how they carry over to a function of those scores.

use crate::data::target::Predictions;
use crate::numeric::vector::{add_multiple, dot};

/// Slopes are averaged over this many points between the base and a row's scores.
const POINTS: usize = 4;
/// The step of a finite difference, as a share of the size of the score.
const STEP: f64 = 1e-6;

pub struct Explanation {
    pub n_rows: usize,
    pub n_columns: usize,
    /// One for each score.
    pub base: Vec<f64>,
    /// By row, then by score, then by raw column.
    pub values: Vec<f64>,
}

impl Explanation {
    pub fn zeros(n_rows: usize, n_columns: usize, base: Vec<f64>) -> Self {
        Self { n_rows, n_columns, values: vec![0.0; n_rows * base.len() * n_columns], base }
    }

    pub fn of(&self, row: usize, score: usize) -> &[f64] {
        &self.values[(row * self.base.len() + score) * self.n_columns..][..self.n_columns]
    }

    pub fn of_mut(&mut self, row: usize, score: usize) -> &mut [f64] {
        &mut self.values[(row * self.base.len() + score) * self.n_columns..][..self.n_columns]
    }

    /// How far a row's score is from the base.
    pub fn distance(&self, row: usize, score: usize) -> f64 {
        self.of(row, score).iter().sum()
    }

    pub fn add_weighted(&mut self, weight: f64, other: &Self) {
        add_multiple(&mut self.base, weight, &other.base);
        add_multiple(&mut self.values, weight, &other.values);
    }

    /// The explanation of `function(scores)`. Each contribution is multiplied by the function's mean
    /// slope on the straight line from the base to the row. With one score that is the secant. With
    /// more, the slopes are moved along that line until rows add up (Gonzalez's discrete gradient).
    pub fn through(&self, function: impl Fn(Predictions) -> Predictions) -> Self {
        let (n_rows, width) = (self.n_rows, self.base.len());
        let by_score = |score| (0..n_rows).map(move |row| self.distance(row, score));
        let distances = Vec::from_iter((0..width).flat_map(by_score));
        let along = |share: f64| {
            let point = |(at, distance): (usize, &f64)| self.base[at / n_rows] + share * distance;
            Predictions { n_rows, width, values: distances.iter().enumerate().map(point).collect() }
        };
        let base = function(Predictions { n_rows: 1, width, values: self.base.clone() }).values;
        let step = |score: usize, row: usize| {
            let size = self.base[score].abs() + distances[score * n_rows + row].abs();
            STEP * size.max(1.0)
        };
        // By row, then by output, then by score.
        let mut slopes = vec![0.0; n_rows * base.len() * width];
        for point in (0..POINTS).map(|point| along((point as f64 + 0.5) / POINTS as f64)) {
            let here = function(point.clone());
            for score in 0..width {
                let mut moved = point.clone();
                (0..n_rows).for_each(|row| moved.column_mut(score)[row] += step(score, row));
                for (at, (there, here)) in
                    function(moved).values.iter().zip(&here.values).enumerate()
                {
                    let (output, row) = (at / n_rows, at % n_rows);
                    let slope = (there - here) / step(score, row) / POINTS as f64;
                    if slope.is_finite() {
                        slopes[(row * base.len() + output) * width + score] += slope;
                    }
                }
            }
        }
        let (ends, mut carried) = (function(along(1.0)), Self::zeros(n_rows, self.n_columns, base));
        for (at, slopes) in slopes.chunks_mut(width.max(1)).enumerate() {
            let (row, output) = (at / ends.width, at % ends.width);
            let line = Vec::from_iter((0..width).map(|score| distances[score * n_rows + row]));
            let shortfall = ends.column(output)[row] - carried.base[output] - dot(slopes, &line);
            // Over a shorter line, the shortfall is rounding.
            if (0..width).any(|score| line[score].abs() > STEP * step(score, row)) {
                add_multiple(slopes, shortfall / dot(&line, &line), &line);
            }
            for (score, &slope) in slopes.iter().enumerate() {
                add_multiple(carried.of_mut(row, output), slope, self.of(row, score));
            }
        }
        carried
    }
}
