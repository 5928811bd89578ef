//! A sum that is exact but for a term that the data lacks, such as a fee with a few fixed amounts.

use super::SearchSpace;
use super::exactness::{tie_chance, trial};
use super::model::{Model, Term};
use super::tolerance::{Equation, Rounded};
use crate::audit::leakage::surprisal;
use crate::audit::robust::centre_and_spread;
use crate::numeric::order::sorted;

const MOST_AMOUNTS: usize = 8;
/// The amounts must be this many times sparser than the response's own values. Otherwise they are
/// only small noise on a coarse scale.
const SPARSENESS: f64 = 5.0;

/// Tries the terms of a loose fit whose coefficients are about equal in size. They need not be
/// near 1, because the absent term shrinks them all.
pub fn judge(space: &SearchSpace, loose: &Model, choices: usize) -> Option<Equation> {
    if space.exact_only {
        return None;
    }
    let effect = |&(term, by): &(Term, f64)| {
        let values = space.rows.iter().map(|&row| term.value(&space.sources, row));
        (by.abs() * centre_and_spread(values).1).max(0.0)
    };
    let possible = loose.terms.iter().filter(|(_, by)| (0.25..1.4).contains(&by.abs()));
    let effects = possible.map(|term| (effect(term), term.1.abs()));
    let size = effects.max_by(|a, b| a.0.total_cmp(&b.0))?.1;
    let alike = loose.terms.iter().filter(|(_, by)| (0.6..1.5).contains(&(by.abs() / size)));
    let terms: Vec<_> = alike.map(|&(term, by)| (term, by.signum())).collect();
    let mut model = Model { terms, constant: 0.0, ..*loose };
    let (rows, spread) = trial(space, &model);
    let response = |&row: &u32| space.sources[0].values[row as usize];
    let unit = 2.0 * space.sources[0].slack(response(rows.first()?));
    let remainders = |model: &Model| -> Vec<f64> {
        rows.iter().map(|&row| (model.residual(&space.sources, row) / unit).round()).collect()
    };
    let bunching = |model: &Model| tie_chance(remainders(model).into_iter());
    let mut best = bunching(&model);
    for place in (0..model.terms.len()).rev().take(8) {
        let mut shorter = model.clone();
        shorter.terms.remove(place);
        let bunching = bunching(&shorter);
        if bunching >= best {
            (model, best) = (shorter, bunching);
        }
    }
    let by_chance = tie_chance(rows.iter().map(response));
    if model.terms.is_empty() || best < 4.0 * by_chance {
        return None;
    }

    let remainders = sorted(remainders(&model));
    let mut runs: Vec<&[f64]> = remainders.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let common = runs.iter().take(MOST_AMOUNTS).filter(|run| run.len() >= 3.max(rows.len() / 100));
    let amounts = sorted(common.clone().map(|run| run[0]));
    let held: usize = common.map(|run| run.len()).sum();
    let values = sorted(rows.iter().map(response));
    let gaps = values.windows(2).map(|two| ((two[1] - two[0]) / unit).round());
    let step = gaps.filter(|&gap| gap > 0.0).reduce(f64::min)?;
    let sparse = amounts.last()? - amounts[0] >= SPARSENESS * step * (amounts.len() - 1) as f64;
    if !sparse || (held as f64) < space.share * rows.len() as f64 {
        return None;
    }
    let k = model.terms.len() as f64;
    let mut equation = Equation::new(model, Rounded::Response, spread);
    equation.remainders = amounts.iter().map(|amount| amount * unit).collect();
    equation.surprisal = -((held - amounts.len()) as f64) * (by_chance * amounts.len() as f64).ln()
        - surprisal::ln_choose(rows.len(), held)
        - k * (2.0 * choices as f64).ln();
    Some(equation)
}
