//! An equation, with the error that rounding allows it in each row.

use rayon::prelude::*;

use super::SearchSpace;
use super::model::Model;
use crate::audit::leakage::column::LEAST_FILL;

/// The slack of a term is right only to first order.
const MARGIN: f64 = 1.05;

/// Which columns may have been rounded after the equation was applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rounded {
    Nothing,
    Response,
    /// The response and this source.
    One(usize),
    /// All but whole numbers, which may be counts.
    Fractions,
    Everything,
}

#[derive(Clone, Debug)]
pub struct Equation {
    pub model: Model,
    pub rounded: Rounded,
    /// The few amounts by which it is out, if a small term is absent from the data.
    pub remainders: Vec<f64>,
    pub surprisal: f64,
    /// Error that arithmetic alone may cause.
    pub floor: f64,
}

impl Equation {
    pub fn new(model: Model, rounded: Rounded, spread: f64) -> Self {
        Self { model, rounded, remainders: Vec::new(), surprisal: 0.0, floor: 1e-7 * spread }
    }

    pub fn tolerance(&self, space: &SearchSpace, row: u32) -> f64 {
        let own = self.model.response.slack(&space.sources, row);
        let rounding = match self.rounded {
            Rounded::Nothing => 0.0,
            Rounded::Response => MARGIN * own,
            _ => {
                let add = |(sum, squares), slack: f64| (sum + slack, squares + slack * slack);
                let (sum, squares) = self.slacks(space, row).fold((own, own * own), add);
                // Short of the worst case, and within three standard deviations.
                (0.99 * sum).min((3.0 * squares).sqrt())
            }
        };
        self.floor + rounding
    }

    /// How far the rounding of each term may have moved the result.
    fn slacks<'a>(&'a self, space: &'a SearchSpace, row: u32) -> impl Iterator<Item = f64> + 'a {
        let is_rounded = move |source: usize| match self.rounded {
            Rounded::One(only) => source == only,
            Rounded::Fractions => !space.sources[source].whole,
            rounded => rounded == Rounded::Everything,
        };
        let terms = self.model.terms.iter();
        terms.map(move |(term, by)| by.abs() * term.slack_of(&space.sources, row, is_rounded))
    }

    /// Whether the residuals are noise that happens to fit within the terms' rounding. Rounding
    /// fills its range and stops at the end of it. Noise falls short, or spills just over.
    pub fn is_noise(&self, space: &SearchSpace, rows: &[u32]) -> bool {
        let (mut inside, mut near, mut far, mut filled) = (0, 0, 0, 0.0);
        for &row in rows {
            let residual = self.model.residual(&space.sources, row).abs();
            let own = self.model.response.slack(&space.sources, row);
            let worst = self.floor + MARGIN * (own + self.slacks(space, row).sum::<f64>());
            if residual <= worst {
                // An error spread evenly up to `widest` has a mean square of `widest² / 3`.
                let widest = self.slacks(space, row).fold(self.floor, f64::max);
                filled += 3.0 * (residual / widest).min(2.0).powi(2);
                inside += 1;
            } else if residual <= 2.0 * worst {
                near += 1;
            } else {
                far += 1;
            }
        }
        let floating = self.model.members().iter().any(|&at| space.sources[at].is_floating());
        (!floating && filled < LEAST_FILL * f64::from(inside))
            || (near > far && 200 * near >= inside)
    }

    /// `None` where a value is missing.
    fn holds(&self, space: &SearchSpace, row: u32) -> Option<bool> {
        let (residual, tolerance) =
            (self.model.residual(&space.sources, row), self.tolerance(space, row));
        let near = |remainder: &f64| (residual - remainder).abs() <= tolerance;
        (!residual.is_nan()).then(|| {
            if self.remainders.is_empty() { near(&0.0) } else { self.remainders.iter().any(near) }
        })
    }

    /// The rows on which it holds, and the rows on which it could be tried.
    pub fn count(&self, space: &SearchSpace, rows: &[u32]) -> (usize, usize) {
        let count = |rows: &[u32]| {
            let results = rows.iter().filter_map(|&row| self.holds(space, row));
            results.fold((0, 0), |(held, tried), holds| (held + usize::from(holds), tried + 1))
        };
        rows.par_chunks(1 << 14).map(count).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1))
    }

    pub fn with(&self, model: Model) -> Self {
        Self { model, ..self.clone() }
    }
}
