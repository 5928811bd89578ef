//! Picks, from too many terms to fit at once, those most likely to be in an equation.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

use super::Table;
use super::model::{Model, Term, centre_and_spread, leverage_weight, quantile};

/// Columns per task, and per block of correlations.
const BLOCK: usize = 128;
const CORRELATION_ROWS: usize = 200;
const PARTNERS: usize = 6;

/// Terms and then the response as centred columns, with gaps filled and wild rows scaled down.
pub struct Dictionary<'a> {
    terms: &'a [Term],
    values: Vec<f64>,
    n_rows: usize,
}

impl<'a> Dictionary<'a> {
    /// Rows that a `guide` cannot explain count for little.
    pub fn new(
        table: &Table,
        response: Term,
        terms: &'a [Term],
        rows: usize,
        guide: Option<&Model>,
    ) -> Option<Self> {
        let sources = &table.sources;
        let residual = |row: u32| {
            guide.map_or(response.value(sources, row), |guide| guide.residual(sources, row))
        };
        let rows: Vec<u32> =
            table.rows.iter().copied().filter(|&row| !residual(row).is_nan()).take(rows).collect();
        let n_rows = rows.len();
        if n_rows < 8 {
            return None;
        }
        let mut values = vec![0.0; n_rows * (terms.len() + 1)];
        values.par_chunks_mut(n_rows).enumerate().with_min_len(BLOCK).for_each(
            |(place, column)| {
                let term = terms.get(place).unwrap_or(&response);
                column
                    .iter_mut()
                    .zip(&rows)
                    .for_each(|(value, &row)| *value = term.value(sources, row));
                let (centre, spread) = centre_and_spread(column.iter().copied());
                for value in column {
                    *value = (*value - centre) / spread;
                    *value = if value.is_finite() { *value } else { 0.0 };
                }
            },
        );
        let mut weights = vec![0.0f64; n_rows];
        for column in values.chunks(n_rows) {
            weights.iter_mut().zip(column).for_each(|(far, value)| *far = far.max(value.abs()));
        }
        let scale = 2.0 * quantile(rows.iter().map(|&row| residual(row).abs()), 0.75).max(1e-12);
        for (weight, &row) in weights.iter_mut().zip(&rows) {
            let wrong = if guide.is_some() { (residual(row) / scale).powi(2) } else { 0.0 };
            *weight = leverage_weight(*weight) / (1.0 + wrong);
        }
        let total = dot(&weights, &weights);
        for column in values.chunks_mut(n_rows) {
            column.iter_mut().zip(&weights).for_each(|(value, weight)| *value *= weight);
            let mean = dot(column, &weights) / total;
            subtract(column, mean, &weights);
        }
        Some(Self { terms, values, n_rows })
    }

    fn column(&self, place: usize) -> &[f64] {
        &self.values[place * self.n_rows..][..self.n_rows]
    }

    fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.n_rows, self.terms.len() + 1)
    }

    /// Forward selection: each step adds the term that most reduces the sum of squares.
    pub fn forward(&self, most: usize) -> Vec<Term> {
        let count = self.terms.len();
        let products = |with: &[f64]| {
            let mut products = Mat::zeros(count + 1, 1);
            let with = MatRef::from_column_major_slice(with, self.n_rows, 1);
            matmul(&mut products, Accum::Replace, self.matrix().transpose(), with, 1.0, Par::Seq);
            products.col_as_slice(0).to_vec()
        };
        let whole: Vec<f64> =
            (0..=count).map(|place| dot(self.column(place), self.column(place))).collect();
        // Squared lengths, and products with the response, of what the chosen terms leave over.
        let (mut lengths, mut shared) = (whole.clone(), products(self.column(count)));
        let (mut chosen, mut basis, mut idle) = (Vec::new(), Vec::<Vec<f64>>::new(), 0);
        while chosen.len() < most.min(self.n_rows / 3)
            && idle < 2
            && lengths[count] > 1e-13 * whole[count]
        {
            let gain = |place: usize| shared[place].powi(2) / lengths[place];
            let open = (0..count).filter(|&place| lengths[place] > 1e-11 * whole[place]);
            let Some(best) = open.rev().max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else { break };
            let by_chance = (2.0 * (count as f64).ln() + 2.0) / self.n_rows as f64;
            idle = if gain(best) < by_chance.min(0.2) * lengths[count] { idle + 1 } else { 0 };
            let mut direction = self.column(best).to_vec();
            for earlier in &basis {
                let along = dot(&direction, earlier);
                subtract(&mut direction, along, earlier);
            }
            let length = dot(&direction, &direction).sqrt();
            direction.iter_mut().for_each(|value| *value /= length);
            let along = products(&direction);
            for place in 0..=count {
                lengths[place] -= along[place].powi(2);
                shared[place] -= along[place] * along[count];
            }
            chosen.push(self.terms[best]);
            basis.push(direction);
        }
        chosen
    }

    /// Terms that are unrelated to the response can add up to it only by cancelling one another,
    /// so they are correlated among themselves. Gives the pairs that explain most together, then
    /// the pairs most correlated.
    pub fn cancelling(&self, pairs: usize) -> Vec<Term> {
        let (count, n) = (self.terms.len(), self.n_rows.min(CORRELATION_ROWS));
        let mut unit = Mat::<f64>::zeros(n, count + 1);
        for place in 0..=count {
            let column = &self.column(place)[..n];
            let length = dot(column, column).sqrt().max(f64::MIN_POSITIVE);
            unit.col_as_slice_mut(place)
                .iter_mut()
                .zip(column)
                .for_each(|(to, from)| *to = from / length);
        }
        let alone: Vec<f64> = (0..count)
            .map(|place| dot(unit.col_as_slice(place), unit.col_as_slice(count)))
            .collect();
        // For each term, its best earlier partner by the first score, and a few by the second.
        let partners = |block: usize| {
            let (from, to) = (block * BLOCK, count.min((block + 1) * BLOCK));
            let mut between = Mat::<f64>::zeros(to, to - from);
            let (earlier, own) = (unit.subcols(0, to), unit.subcols(from, to - from));
            matmul(&mut between, Accum::Replace, earlier.transpose(), own, 1.0, Par::Seq);
            let mut best = [Vec::new(), Vec::new()];
            for b in from..to {
                let (mut together, mut closest) = ((0.0, b, b), [(0.0, b, b); PARTNERS]);
                for (a, &r) in between.col_as_slice(b - from)[..b].iter().enumerate() {
                    let (ra, rb) = (alone[a], alone[b]);
                    let explained = (ra * ra + rb * rb - 2.0 * ra * rb * r) / (1.0 - r * r + 1e-12);
                    if explained > together.0 {
                        together = (explained, a, b);
                    }
                    if r * r > closest[0].0 {
                        closest[0] = (r * r, a, b);
                        closest.sort_by(|a, b| a.0.total_cmp(&b.0));
                    }
                }
                best[0].push(together);
                best[1].extend(closest);
            }
            best
        };
        let blocks: Vec<_> = (0..count.div_ceil(BLOCK)).into_par_iter().map(partners).collect();
        let mut chosen = Vec::new();
        for (score, take) in [(0, pairs / 4), (1, pairs)] {
            let mut best: Vec<_> = blocks.iter().flat_map(|block| &block[score]).collect();
            best.sort_by(|a, b| b.0.total_cmp(&a.0));
            chosen.extend(best.iter().take(take).flat_map(|best| [best.1, best.2]));
        }
        chosen.into_iter().map(|place| self.terms[place]).collect()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let column = faer::ColRef::from_slice;
    column(a).transpose() * column(b)
}

fn subtract(from: &mut [f64], times: f64, other: &[f64]) {
    from.iter_mut().zip(other).for_each(|(value, other)| *value -= times * other);
}
