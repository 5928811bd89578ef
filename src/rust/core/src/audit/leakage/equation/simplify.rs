//! A fitted equation, as a person would have written it.

use super::SearchSpace;
use super::model::Model;
use super::tolerance::Equation;

/// A simpler equation has to hold in this share of the rows in which the fitted one does.
const AS_OFTEN: f64 = 0.995;

/// The model with ever less rounded coefficients, and last as it is.
pub fn roundings(space: &SearchSpace, model: &Model, rows: &[u32]) -> Vec<Model> {
    let rounder = [0.04, 0.004, 4e-4, 1e-5, 1e-8].into_iter().flat_map(|within| {
        let terms = model.terms.iter().map(|&(term, by)| (term, roundest(by, within))).collect();
        let centred = Model { terms, ..*model }.centred(&space.sources, rows);
        // The median residual can miss the true constant by more than the smallest rows allow.
        let constant = round_constant(model, centred.constant, within);
        [centred.clone(), Model { constant, ..centred }]
    });
    rounder.chain([model.clone()]).collect()
}

/// The equation with the roundest numbers and the fewest terms that holds about as often.
pub fn simplest(
    space: &SearchSpace,
    rough: Equation,
    roundings: &[Model],
    rows: &[u32],
    needed: f64,
) -> Option<Equation> {
    let held = |equation: &Equation| equation.count(space, rows).0 as f64;
    let recentred =
        |terms| rough.with(Model { terms, ..rough.model }.centred(&space.sources, rows));
    let enough = (AS_OFTEN * held(&rough) - 1.0).max(needed);
    let mut rounder = roundings.iter().map(|model| rough.with(model.clone()));
    let mut equation = rounder.find(|equation| held(equation) >= enough)?;
    // A term that matters in one or two rows has only been fitted to their errors.
    for place in (0..equation.model.terms.len()).rev() {
        let mut terms = equation.model.terms.clone();
        terms.remove(place);
        let shorter = recentred(terms);
        if held(&shorter) >= (held(&equation) - 2.0).max(needed) {
            equation = shorter;
        }
    }
    let (enough, constant) = ((AS_OFTEN * held(&equation)).max(needed), equation.model.constant);
    let round = |within| round_constant(&rough.model, constant, within);
    let constants = [0.0].into_iter().chain([0.1, 0.01, 1e-3, 1e-5].map(round));
    let mut rounder =
        constants.map(|constant| equation.with(Model { constant, ..equation.model.clone() }));
    let best = rounder.find(|equation| held(equation) >= enough).unwrap_or(equation.clone());
    (!best.model.terms.is_empty()).then_some(best)
}

fn round_constant(model: &Model, constant: f64, within: f64) -> f64 {
    match model.is_product() {
        true => roundest(constant.exp(), within).ln(),
        false => roundest(constant, within),
    }
}

/// The number with the fewest digits, itself or in its reciprocal, within a relative distance.
fn roundest(value: f64, within: f64) -> f64 {
    let to_digits =
        |value: f64, digits: usize| format!("{value:.digits$e}").parse().unwrap_or(value);
    let mut rounder =
        (0..10).flat_map(|digits| [to_digits(value, digits), 1.0 / to_digits(1.0 / value, digits)]);
    rounder.find(|round: &f64| (round - value).abs() <= within * value.abs()).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::roundest;

    #[test]
    fn coefficients_round_to_what_a_person_would_write() {
        assert_eq!(roundest(-0.9987, 0.04), -1.0);
        assert_eq!(roundest(0.333_31, 0.004), 1.0 / 3.0);
        assert_eq!(roundest(1.800_001, 1e-5), 1.8);
    }
}
