//! Decides whether a fitted equation is exact, to the precision of the data.
//!
//! A close fit is not enough. The residuals have to be what rounding alone would leave, and that
//! rounding has to be small beside the spread of the response.

use super::SearchSpace;
use super::model::Model;
use super::simplify::{roundings, simplest};
use super::tolerance::{Equation, Rounded};
use crate::audit::leakage::surprisal;
use crate::audit::robust::{centre_and_spread, quantile};
use crate::data::ranks::Ranks;

const MOST_ROWS: usize = 1500;
/// In an equation of at most this many columns, each is tried as the only rounded one.
const FEW_MEMBERS: usize = 4;
/// Residuals, as shares of the response's spread, that surely are rounding and that cannot be.
const EXACT_MISFIT: f64 = 1e-5;
const LOOSE_MISFIT: f64 = 0.25;

/// The rows on which a model can be tried, and the spread of its response there.
pub fn trial(space: &SearchSpace, model: &Model) -> (Vec<u32>, f64) {
    let complete = |row: &u32| !model.residual(&space.sources, *row).is_nan();
    let rows: Vec<u32> = space.rows.iter().copied().filter(complete).take(MOST_ROWS).collect();
    let values = rows.iter().map(|&row| model.response.value(&space.sources, row));
    let spread = centre_and_spread(values).1;
    (rows, spread)
}

/// Whether the residuals are small enough that rounding might explain them.
pub fn is_promising(space: &SearchSpace, model: &Model, misfit: f64) -> bool {
    let rows = &space.rows[..space.rows.len().min(100)];
    let equation = Equation::new(model.clone(), Rounded::Everything, 0.0);
    let ratio =
        |&row: &u32| model.residual(&space.sources, row).abs() / equation.tolerance(space, row);
    misfit < EXACT_MISFIT
        || (misfit < LOOSE_MISFIT && quantile(rows.iter().map(ratio), 0.5).max(0.0) <= 1.5)
}

/// `choices` is the number of terms from which the model's were picked.
pub fn judge(space: &SearchSpace, model: &Model, choices: usize) -> Option<Equation> {
    let (rows, spread) = trial(space, model);
    let held = |equation: &Equation| equation.count(space, &rows).0 as f64;
    let needed = space.share * rows.len() as f64;
    let members = model.members();
    let mut kinds = vec![Rounded::Nothing, Rounded::Response];
    if (2..=FEW_MEMBERS).contains(&members.len()) {
        kinds.extend(members.iter().copied().map(Rounded::One));
    }
    let whole = members.iter().filter(|&&source| space.sources[source].whole).count();
    kinds.extend((whole > 0 && whole + 1 < members.len()).then_some(Rounded::Fractions));
    // Several whole numbers behind a response with decimals are counts, not rounded values.
    let counts = whole > 1 && whole == members.len() && !space.sources[0].whole;
    kinds.extend((!counts).then_some(Rounded::Everything));
    let kinds = kinds.into_iter().filter(|&kind| kind == Rounded::Nothing || !space.exact_only);
    let roundings = roundings(space, model, &rows);
    let tidied = kinds.filter_map(|rounded| {
        let rough = Equation::new(model.clone(), rounded, spread);
        // Tidy coefficients can be exact where fitted ones were not.
        let equation = simplest(space, rough, &roundings, &rows, needed)?;
        let blur = quantile(rows.iter().map(|&row| equation.tolerance(space, row)), 0.5) / spread;
        let coarse = 4.0 * blur > space.table.thresholds.equation_precision;
        let curved = !model.is_sum() && !model.is_product();
        let single = equation.model.members().len() == 1;
        let doubtful = rounded > Rounded::Response && (coarse || curved || single);
        let noise = doubtful && equation.is_noise(space, &rows);
        (blur <= allowed_blur(space, &equation, rows.len()) && !noise)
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
    let by_chance = tie_chance(rows.iter().map(|&row| space.sources[0].values[row as usize]))
        .max(blur)
        .max(1e-4);
    let surprisal = -(held - k - 1.0) * by_chance.ln()
        - surprisal::ln_choose(rows.len(), held as usize)
        - k * (2.0 * choices as f64).ln();
    Some(Equation { surprisal, ..equation })
}

/// The chance that two values drawn from these are equal.
pub fn tie_chance(values: impl Iterator<Item = f64>) -> f64 {
    let sizes = Ranks::of(values).counts().into_iter().map(f64::from);
    sizes.clone().map(|size| size * size).sum::<f64>() / sizes.sum::<f64>().powi(2)
}

/// The more freedom an equation had to fit, the less rounding it may hide behind.
fn allowed_blur(space: &SearchSpace, equation: &Equation, n_rows: usize) -> f64 {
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
    factor * space.table.thresholds.equation_precision
}
