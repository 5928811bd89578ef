//! Picks, from too many terms to fit at once, those most likely to be in an equation.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use super::model::{Model, Term};
use super::{FEWEST_ROWS, SearchSpace};
use crate::audit::robust::{cauchy_weights, leverage_weight, standardise};
use crate::numeric::vector::{dot, dots, remove_projection, unit};

const CORRELATION_ROWS: usize = 200;
const PARTNERS: usize = 6;
/// The terms whose correlations come from one matrix product.
const PANEL: usize = 96;
/// A share of a column's sum of squares this small is rounding in the arithmetic.
const NOTHING_LEFT: f64 = 1e-11;

type Scored = (f64, [usize; 2]);

/// Terms and then the response as centred columns, with gaps filled and wild rows scaled down.
pub struct Dictionary<'a> {
    terms: &'a [Term],
    columns: Vec<Vec<f64>>,
}

impl<'a> Dictionary<'a> {
    /// Rows that a `guide` cannot explain count for little.
    pub fn new(
        space: &SearchSpace,
        response: Term,
        terms: &'a [Term],
        rows: usize,
        guide: Option<&Model>,
    ) -> Option<Self> {
        let sources = &space.sources;
        let residual = |row: u32| {
            guide.map_or(response.value(sources, row), |guide| guide.residual(sources, row))
        };
        let rows: Vec<u32> =
            space.rows.iter().copied().filter(|&row| !residual(row).is_nan()).take(rows).collect();
        if rows.len() < FEWEST_ROWS {
            return None;
        }
        let values = |term: &Term| rows.iter().map(|&row| term.value(sources, row)).collect();
        let mut columns: Vec<Vec<f64>> = terms.par_iter().chain([&response]).map(values).collect();
        let mut farthest = vec![0.0; rows.len()];
        for column in &mut columns {
            standardise(column, &mut farthest);
        }
        let mut weights: Vec<f64> = farthest.into_iter().map(leverage_weight).collect();
        if guide.is_some() {
            let residuals: Vec<f64> = rows.iter().map(|&row| residual(row)).collect();
            weights = cauchy_weights(&residuals).zip(weights).map(|(a, b)| a * b).collect();
        }
        for column in &mut columns {
            column.iter_mut().zip(&weights).for_each(|(value, weight)| *value *= weight);
            remove_projection(column, &weights);
        }
        Some(Self { terms, columns })
    }

    /// Forward selection: each step adds the term that most reduces the sum of squares.
    pub fn forward(&self, most: usize) -> Vec<Term> {
        let (count, n_rows) = (self.terms.len(), self.columns[0].len());
        let products = |with: &[f64]| dots(&self.columns, with);
        let whole: Vec<f64> = self.columns.iter().map(|column| dot(column, column)).collect();
        // Squared lengths, and products with the response, of what the chosen terms leave over.
        let (mut lengths, mut shared) = (whole.clone(), products(&self.columns[count]));
        let (mut chosen, mut basis, mut idle) = (Vec::new(), Vec::<Vec<f64>>::new(), 0);
        let by_chance = (2.0 * (count as f64).ln() + 2.0) / n_rows as f64;
        while chosen.len() < most.min(n_rows / 3) && idle < 2 {
            let is_left = |&place: &usize| lengths[place] > NOTHING_LEFT * whole[place];
            let gain = |place: usize| shared[place].powi(2) / lengths[place];
            let best = (0..count).filter(is_left).min_by(|&a, &b| gain(b).total_cmp(&gain(a)));
            let Some(best) = best.filter(|_| is_left(&count)) else { break };
            idle = if gain(best) < by_chance.min(0.2) * lengths[count] { idle + 1 } else { 0 };
            let mut direction = self.columns[best].clone();
            basis.iter().for_each(|earlier| remove_projection(&mut direction, earlier));
            let along = products(&unit(&direction));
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
        let (count, n) = (self.terms.len(), self.columns[0].len().min(CORRELATION_ROWS));
        let units: Vec<Vec<f64>> = self.columns.iter().map(|column| unit(&column[..n])).collect();
        let alone = dots(&units, &units[count]);
        let partners = |b: usize, between: &[f64]| {
            let together = |(a, r): (usize, &f64)| {
                let added = (alone[a] - alone[b] * r).powi(2) / (1.0 - r * r + NOTHING_LEFT);
                (alone[b].powi(2) + added, [a, b])
            };
            let closeness = |(a, r): (usize, &f64)| (r * r, [a, b]);
            let scored = between.iter().enumerate();
            (best(scored.clone().map(together), 1), best(scored.map(closeness), PARTNERS))
        };
        let all = Mat::from_fn(n, count, |row, term| units[term][row]);
        let of_panel = |first: usize| {
            let end = count.min(first + PANEL);
            let (earlier, panel) = (all.subcols(0, end), all.subcols(first, end - first));
            let mut between = Mat::zeros(end, end - first);
            matmul(&mut between, Accum::Replace, earlier.transpose(), panel, 1.0, Par::Seq);
            (first..end).map(move |b| partners(b, &between.col_as_slice(b - first)[..b]))
        };
        let panels = (0..count).into_par_iter().step_by(PANEL).with_max_len(1);
        let (together, closest): (Vec<_>, Vec<_>) = panels.flat_map_iter(of_panel).unzip();
        let chosen = [best(together.concat(), pairs / 4), best(closest.concat(), pairs)].concat();
        chosen.into_iter().flat_map(|(_, pair)| pair).map(|place| self.terms[place]).collect()
    }
}

/// The `most` pairs with the highest scores, highest first.
fn best(pairs: impl IntoIterator<Item = Scored>, most: usize) -> Vec<Scored> {
    let mut best: Vec<Scored> = Vec::new();
    for pair in pairs {
        if best.len() < most || pair.0 > best[most - 1].0 {
            best.insert(best.partition_point(|better| better.0 >= pair.0), pair);
            best.truncate(most);
        }
    }
    best
}
