//! Whether the training rows show that a trend or a cycle bears on the target.
//!
//! Each test is an analysis of variance of what an additive fit of the other columns leaves over.
//! That fit is a few rounds of backfitting on a sample, so it costs little beside the learner's.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::column::PreparedColumn;
use super::scale::standardised;
use super::set::PreparedSet;
use crate::Result;
use crate::data::bins::sample_positions;
use crate::data::frame::gather;
use crate::data::target::Target;
use crate::numeric::vector::{add_multiple, dot};

const MOST_ROWS: usize = 20_000;
const MOST_CLASSES: usize = 10;
const MOST_TERMS: usize = 100;
/// The additive fit spends at most one degree of freedom on this many rows.
const ROWS_PER_TERM: usize = 3;
const ROUNDS: usize = 3;

enum Term {
    /// Mean zero, and a sum of squares of one or zero.
    Slope(Vec<f64>),
    Levels(Vec<usize>, usize),
}

impl Term {
    fn new(values: &[f64], levels: usize) -> Self {
        if levels > 0 {
            let code = |x: &f64| if x.is_nan() { levels } else { *x as usize };
            return Self::Levels(values.iter().map(code).collect(), levels + 1);
        }
        let root = (values.len() as f64).sqrt();
        Self::Slope(standardised(values, None).into_iter().map(|x| x / root).collect())
    }

    /// Takes the term's fit out of `residuals`, and returns its degrees of freedom.
    fn remove(&self, residuals: &mut [f64]) -> usize {
        match self {
            Self::Slope(values) => {
                add_multiple(residuals, -dot(values, residuals), values);
                1
            }
            Self::Levels(codes, levels) => {
                let mut cells = vec![(0.0, 0.0); *levels];
                for (&code, residual) in codes.iter().zip(&*residuals) {
                    cells[code] = (cells[code].0 + residual, cells[code].1 + 1.0);
                }
                let rows = residuals.iter_mut().zip(codes);
                rows.for_each(|(residual, &code)| *residual -= cells[code].0 / cells[code].1);
                cells.iter().filter(|cell| cell.1 > 0.0).count() - 1
            }
        }
    }
}

pub struct Evidence {
    /// The sample, as positions among the training rows.
    pub rows: Vec<u32>,
    /// Each term, under its column's position in the set.
    terms: Vec<(usize, Term)>,
    /// The target, or an indicator for each class, and what the terms leave of it.
    responses: Vec<Vec<f64>>,
    residuals: Vec<Vec<f64>>,
    spent: usize,
}

impl Evidence {
    /// The columns that are `first` enter the fit even if there are too few rows for all.
    pub fn new(set: &PreparedSet, first: impl Fn(&PreparedColumn) -> bool) -> Result<Self> {
        let training = set.training();
        let seed = set.seed.child("evidence", 0);
        let rows = sample_positions(training.rows().len(), MOST_ROWS, seed);
        let mut columns = Vec::from_iter(set.columns.iter().enumerate());
        columns.sort_by_key(|(_, column)| !first(column));
        let (mut terms, mut spent) = (Vec::new(), 0);
        for (at, column) in columns.into_iter().take(MOST_TERMS) {
            set.context.check()?;
            let levels = column.levels() as usize;
            if (spent + levels.max(1)) * ROWS_PER_TERM <= rows.len() {
                spent += levels.max(1);
                terms.push((at, Term::new(&gather(&column.unscaled(training), &rows), levels)));
            }
        }
        let raw: Vec<Vec<f64>> = match training.target().take(&rows) {
            Target::Numeric(values) => vec![values.into()],
            Target::Classes { codes, labels } => {
                let is =
                    |class| codes.iter().map(|&code| f64::from(code as usize == class)).collect();
                (usize::from(labels.len() == 2)..labels.len()).take(MOST_CLASSES).map(is).collect()
            }
        };
        let responses = raw.iter().map(|values| standardised(values, None)).collect();
        let mut evidence = Self { rows, terms, responses, residuals: Vec::new(), spent };
        evidence.residuals = evidence.without(usize::MAX);
        Ok(evidence)
    }

    fn without(&self, column: usize) -> Vec<Vec<f64>> {
        let mut all = self.responses.clone();
        for residuals in &mut all {
            let terms = self.terms.iter().filter(|(at, _)| *at != column);
            for (_, term) in std::iter::repeat_n(terms, ROUNDS).flatten() {
                term.remove(residuals);
            }
        }
        all
    }

    /// The test of a straight line in a column of the set.
    pub fn of_trend(&self, column: usize) -> Test {
        self.test(&self.without(column), &self.residuals, 1)
    }

    /// The test of a mean for each slot, given the slot of each sampled row.
    pub fn of_slots(&self, slots: &[f64], n_slots: usize) -> Test {
        let (term, mut after) = (Term::new(slots, n_slots), self.residuals.clone());
        let freedom = after.iter_mut().map(|residuals| term.remove(residuals)).max();
        self.test(&self.residuals, &after, freedom.unwrap_or(0))
    }

    fn test(&self, before: &[Vec<f64>], after: &[Vec<f64>], freedom: usize) -> Test {
        let n_rows = self.rows.len() as f64;
        let (freedom, left) = (freedom as f64, n_rows - (1 + self.spent + freedom) as f64);
        // What is left of an exact fit is rounding, which may follow any cycle.
        let squares = |residuals: &Vec<f64>| dot(residuals, residuals) + 1e-12 * n_rows;
        let ratios =
            before.iter().zip(after).map(|(before, after)| squares(before) / squares(after));
        let ratio = ratios.fold(1.0, f64::max);
        let chance = FisherSnedecor::new(freedom, left)
            .map_or(1.0, |null| null.sf((ratio - 1.0) * left / freedom));
        let p_value = chance * before.len() as f64;
        Test { p_value, merit: n_rows * ratio.ln() - freedom * n_rows.ln() }
    }
}

pub struct Test {
    /// With Bonferroni's correction for the number of classes.
    pub p_value: f64,
    /// The fall in the Bayesian information criterion.
    pub merit: f64,
}
