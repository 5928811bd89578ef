//! Decides whether a fitted equation is exact, to the precision of the data.
//!
//! A close fit is not enough. The residuals have to be what rounding alone would leave, and that
//! rounding has to be small beside the spread of the response.

use rayon::prelude::*;

use super::Table;
use super::model::Model;
use super::scale::{centre_and_spread, quantile};
use super::tidy::{roundings, tidy};
use crate::audit::leakage::chance;
use crate::audit::leakage::column::LEAST_FILL;

const MOST_ROWS: usize = 1500;
/// In an equation of at most this many columns, each is tried as the only rounded one.
const FEW_MEMBERS: usize = 4;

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
    pub surprise: f64,
    /// Error that arithmetic alone may cause.
    floor: f64,
}

impl Equation {
    pub fn new(model: Model, rounded: Rounded, spread: f64) -> Self {
        Self { model, rounded, remainders: Vec::new(), surprise: 0.0, floor: 1e-7 * spread }
    }

    pub fn tolerance(&self, table: &Table, row: u32) -> f64 {
        let own = self.model.response.slack(&table.sources, row);
        self.floor
            + match self.rounded {
                Rounded::Nothing => 0.0,
                Rounded::Response => 1.05 * own,
                _ => {
                    let slacks = self.slacks(table, row);
                    let add = |(sum, squares), slack: f64| (sum + slack, squares + slack * slack);
                    let (sum, squares) = slacks.fold((own, own * own), add);
                    // Short of the worst case, and within three standard deviations.
                    (0.99 * sum).min((3.0 * squares).sqrt())
                }
            }
    }

    /// How far the rounding of each term may have moved the result.
    fn slacks<'a>(&'a self, table: &'a Table, row: u32) -> impl Iterator<Item = f64> + 'a {
        let is_rounded = move |source: usize| match self.rounded {
            Rounded::One(only) => source == only,
            Rounded::Fractions => !table.sources[source].whole,
            rounded => rounded == Rounded::Everything,
        };
        let terms = self.model.terms.iter();
        terms.map(move |(term, by)| by.abs() * term.slack_of(&table.sources, row, is_rounded))
    }

    /// Whether the residuals are noise that happens to fit within the terms' rounding. Rounding
    /// fills its range and stops at the end of it. Noise falls short, or spills just over.
    fn is_noise(&self, table: &Table, rows: &[u32]) -> bool {
        let (mut inside, mut near, mut far, mut filled) = (0, 0, 0, 0.0);
        for &row in rows {
            let residual = self.model.residual(&table.sources, row).abs();
            let own = self.model.response.slack(&table.sources, row);
            let worst = self.floor + 1.05 * (own + self.slacks(table, row).sum::<f64>());
            if residual <= worst {
                // An error spread evenly up to `widest` has a mean square of `widest² / 3`.
                let widest = self.slacks(table, row).fold(self.floor, f64::max);
                filled += 3.0 * (residual / widest).min(2.0).powi(2);
                inside += 1;
            } else if residual <= 2.0 * worst {
                near += 1;
            } else {
                far += 1;
            }
        }
        let floating = self.model.members().iter().any(|&at| table.sources[at].is_floating());
        (!floating && filled < LEAST_FILL * f64::from(inside))
            || (near > far && 200 * near >= inside)
    }

    /// `None` where a value is missing.
    fn holds(&self, table: &Table, row: u32) -> Option<bool> {
        let (residual, tolerance) =
            (self.model.residual(&table.sources, row), self.tolerance(table, row));
        let near = |remainder: &f64| (residual - remainder).abs() <= tolerance;
        (!residual.is_nan()).then(|| {
            if self.remainders.is_empty() { near(&0.0) } else { self.remainders.iter().any(near) }
        })
    }

    /// The rows on which it holds, and the rows on which it could be tried.
    pub fn count(&self, table: &Table, rows: &[u32]) -> (usize, usize) {
        let count = |rows: &[u32]| {
            let results = rows.iter().filter_map(|&row| self.holds(table, row));
            results.fold((0, 0), |(held, tried), holds| (held + usize::from(holds), tried + 1))
        };
        rows.par_chunks(1 << 14).map(count).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1))
    }

    pub fn with(&self, model: Model) -> Self {
        Self { model, ..self.clone() }
    }
}

/// The rows on which a model can be tried, and the spread of its response there.
pub fn trial(table: &Table, model: &Model) -> (Vec<u32>, f64) {
    let complete = |row: &u32| !model.residual(&table.sources, *row).is_nan();
    let rows: Vec<u32> = table.rows.iter().copied().filter(complete).take(MOST_ROWS).collect();
    let values = rows.iter().map(|&row| model.response.value(&table.sources, row));
    let spread = centre_and_spread(values).1;
    (rows, spread)
}

/// Whether the residuals are small enough that rounding might explain them.
pub fn is_promising(table: &Table, model: &Model, misfit: f64) -> bool {
    let rows = &table.rows[..table.rows.len().min(100)];
    let equation = Equation::new(model.clone(), Rounded::Everything, 0.0);
    let ratio =
        |&row: &u32| model.residual(&table.sources, row).abs() / equation.tolerance(table, row);
    misfit < 1e-5 || (misfit < 0.25 && quantile(rows.iter().map(ratio), 0.5).max(0.0) <= 1.5)
}

/// `choices` is the number of terms from which the model's were picked.
pub fn judge(table: &Table, model: &Model, choices: usize) -> Option<Equation> {
    let (rows, spread) = trial(table, model);
    let held = |equation: &Equation| equation.count(table, &rows).0 as f64;
    let needed = table.share * rows.len() as f64;
    let members = model.members();
    let mut kinds = vec![Rounded::Nothing, Rounded::Response];
    if (2..=FEW_MEMBERS).contains(&members.len()) {
        kinds.extend(members.iter().copied().map(Rounded::One));
    }
    let whole = members.iter().filter(|&&source| table.sources[source].whole).count();
    kinds.extend((whole > 0 && whole + 1 < members.len()).then_some(Rounded::Fractions));
    // Several whole numbers behind a response with decimals are counts, not rounded values.
    let counts = whole > 1 && whole == members.len() && !table.sources[0].whole;
    kinds.extend((!counts).then_some(Rounded::Everything));
    let kinds = kinds.into_iter().filter(|&kind| kind == Rounded::Nothing || !table.exact_only);
    let roundings = roundings(table, model, &rows);
    let tidied = kinds.filter_map(|rounded| {
        let rough = Equation::new(model.clone(), rounded, spread);
        // Tidy coefficients can be exact where fitted ones were not.
        let equation = tidy(table, rough, &roundings, &rows, needed)?;
        let blur = quantile(rows.iter().map(|&row| equation.tolerance(table, row)), 0.5) / spread;
        let coarse = 4.0 * blur > table.thresholds.equation_precision;
        let curved = !model.is_sum() && !model.is_product();
        let single = equation.model.members().len() == 1;
        let doubtful = rounded > Rounded::Response && (coarse || curved || single);
        let noise = doubtful && equation.is_noise(table, &rows);
        (blur <= allowed_blur(table, &equation, rows.len()) && !noise)
            .then(|| (held(&equation), blur, equation))
    });
    // The least rounding that holds about as often as any. Once one holds everywhere, stop.
    let (mut tried, mut most) = (Vec::new(), 0.0);
    for found in tidied {
        most = found.0.max(most);
        tried.push(found);
        if most == rows.len() as f64 {
            break;
        }
    }
    let (held, blur, equation) = tried.into_iter().find(|(held, ..)| *held >= 0.99 * most)?;

    let k = equation.model.terms.len() as f64;
    let by_chance = tie_chance(rows.iter().map(|&row| table.sources[0].values[row as usize]))
        .max(blur)
        .max(1e-4);
    let surprise = -(held - k - 1.0) * by_chance.ln()
        - chance::ln_choose(rows.len(), held as usize)
        - k * (2.0 * choices as f64).ln();
    Some(Equation { surprise, ..equation })
}

/// The chance that two values drawn from these are equal.
pub fn tie_chance(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    let ties: usize = values.chunk_by(|a, b| a == b).map(|run| run.len() * run.len()).sum();
    ties as f64 / (values.len() as f64).powi(2)
}

/// The more freedom an equation had to fit, the less rounding it may hide behind.
fn allowed_blur(table: &Table, equation: &Equation, n_rows: usize) -> f64 {
    let Equation { model, rounded, .. } = equation;
    let size = model.terms[0].1.abs();
    let plain = if model.is_product() {
        model.terms.iter().all(|(_, power)| [0.5, 1.0, 2.0, 3.0].contains(&power.abs()))
    } else {
        let round = (size.log10() - size.log10().round()).abs() < 1e-12 || model.terms.len() > 1;
        round && model.terms.iter().all(|(_, by)| by.abs() == size)
    };
    let factor = match rounded {
        Rounded::Nothing => return 1.0,
        _ if plain && (model.is_sum() || model.is_product()) => 10.0,
        _ if plain => 5.0,
        _ if n_rows < 20 + 3 * model.terms.len() => 0.05,
        _ if !model.is_sum() => 0.25,
        Rounded::Response => 3.0,
        _ => 1.0,
    };
    factor * table.thresholds.equation_precision
}
