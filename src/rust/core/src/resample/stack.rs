//! Stacked regression (Breiman, 1996): tuned members, blended by weights fitted to their
//! out-of-fold predictions.

use std::borrow::Cow;

use serde::Serialize;

use super::plan::{Candidate, Scope};
use super::planner::{Assessed, Pending, Planner, all_ready, attempt};
use super::tuning::{Choice, Evaluation};
use crate::data::target::{Predictions, Target};
use crate::learn::WithWarnings;
use crate::{Error, Result};

const MOST_SWEEPS: usize = 10_000;

#[derive(Serialize)]
pub struct Member {
    pub weight: f64,
    pub choice: Option<Choice>,
    /// Why the member was dropped.
    pub failure: Option<Error>,
}

/// Each member, with what was made of it if it has weight.
type Blend<T> = Vec<(Member, Option<T>)>;

/// A member's choice, and the errors of its out-of-fold predictions.
type Tuned = Result<(Choice, Vec<f64>)>;

impl<'a> Planner<'a> {
    /// Tunes and weighs the members on inner folds of the scope's training rows. `finish` gives
    /// what the caller needs of each member that has weight, such as its refit; a member that fails
    /// there is dropped like any other, and the rest are weighed again.
    pub(super) fn blend<T>(
        &mut self,
        scope: &Scope,
        members: &'a [Vec<Candidate>],
        mut finish: impl FnMut(&mut Self, &'a Candidate) -> Pending<Result<T>>,
    ) -> Pending<Result<Blend<T>>> {
        let scopes = attempt!(self.inner_scopes(scope));
        let mut tuned = all_ready(members.iter().map(|member| self.tune_member(&scopes, member)))?;
        loop {
            let weights = attempt!(weigh(&tuned));
            let finished = all_ready((0..members.len()).map(|at| match &tuned[at] {
                Ok((choice, _)) if weights[at] > 0.0 => {
                    finish(self, &members[at][choice.chosen as usize]).map(|done| done.map(Some))
                }
                _ => Some(Ok(None)),
            }))?;
            let failed = finished
                .iter()
                .enumerate()
                .find_map(|(at, done)| done.as_ref().err().map(|error| (at, error.clone())));
            if let Some((at, error)) = failed {
                tuned[at] = Err(error);
                continue;
            }
            let described = tuned.into_iter().zip(weights).map(|(tuned, weight)| match tuned {
                Ok((choice, _)) => Member { weight, choice: Some(choice), failure: None },
                Err(error) => Member { weight, choice: None, failure: Some(error) },
            });
            return Some(Ok(described.zip(finished.into_iter().flatten()).collect()));
        }
    }

    fn tune_member(&mut self, scopes: &[Scope], candidates: &'a [Candidate]) -> Pending<Tuned> {
        let Evaluation { performances, .. } =
            attempt!(self.evaluate(scopes.to_vec(), candidates, true)?);
        let winner = attempt!(self.winner(&performances));
        let folds = scopes.iter().map(|scope| self.assess(scope, &candidates[winner], true));
        let mut errors = Vec::new();
        for (scope, assessed) in scopes.iter().zip(all_ready(folds)?) {
            let scorer = attempt!(self.study.sides(scope)).1;
            let assessed = attempt!(assessed);
            errors.extend(scorer.weigh(residuals(&scorer.truth, attempt!(assessed.predictions()))));
        }
        Some(Ok((Choice { chosen: winner as u32, performances }, errors)))
    }

    pub(super) fn assess_stack(
        &mut self,
        scope: &Scope,
        members: &'a [Vec<Candidate>],
    ) -> Pending<Assessed<'a>> {
        let blend = self.blend(scope, members, |planner, pick| planner.assess(scope, pick, true));
        let (blend, scorer) = (attempt!(blend?), attempt!(self.study.sides(scope)).1);
        let mut blended =
            WithWarnings::quiet(Predictions::zeros(scorer.rows.len(), scorer.truth.width()));
        for (member, assessed) in &blend {
            let Some(assessed) = assessed else { continue };
            blended.value.add_weighted(member.weight, attempt!(assessed.predictions()));
            blended.warnings.extend_from_slice(&assessed.warnings);
        }
        Some(scorer.assess(blended, true).map(Cow::Owned))
    }
}

/// For classes, against 0/1 columns, so that the blend minimises the Brier score.
fn residuals(truth: &Target, predictions: &Predictions) -> Vec<f64> {
    let actual = |at: usize| match truth {
        Target::Numeric(values) => values[at],
        Target::Classes { codes, .. } => {
            f64::from(codes[at % codes.len()] as usize == at / codes.len())
        }
    };
    predictions.values.iter().enumerate().map(|(at, value)| value - actual(at)).collect()
}

fn weigh(tuned: &[Tuned]) -> Result<Vec<f64>> {
    let errors: Vec<&[f64]> = tuned.iter().flatten().map(|(_, errors)| &errors[..]).collect();
    if let (true, Some(Err(first))) = (errors.is_empty(), tuned.first()) {
        return Err(first.clone());
    }
    let mut weights = convex_weights(&errors).into_iter();
    Ok(tuned
        .iter()
        .map(|member| member.iter().find_map(|_| weights.next()).unwrap_or(0.0))
        .collect())
}

/// Minimises `|sum w_i e_i|^2` over `w >= 0`, `sum w = 1`. By pairwise coordinate descent: each step
/// moves the best amount of weight between two members, which needs no invertible matrix.
fn convex_weights(errors: &[&[f64]]) -> Vec<f64> {
    let largest = errors.iter().copied().flatten().fold(f64::MIN_POSITIVE, |a, e| e.abs().max(a));
    let dot = |a: &[f64], b: &[f64]| -> f64 {
        a.iter().zip(b).map(|(a, b)| (a / largest) * (b / largest)).sum()
    };
    let gram: Vec<Vec<f64>> =
        errors.iter().map(|a| errors.iter().map(|b| dot(a, b)).collect()).collect();
    let n = errors.len();
    let mut weights = vec![1.0 / n as f64; n];
    for _ in 0..MOST_SWEEPS {
        let mut moved = 0.0;
        for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let curvature = gram[i][i] + gram[j][j] - 2.0 * gram[i][j];
            if curvature > 1e-12 * (gram[i][i] + gram[j][j]) {
                let slope: f64 = (0..n).map(|k| (gram[i][k] - gram[j][k]) * weights[k]).sum();
                let shift = (-slope / curvature).clamp(-weights[i], weights[j]);
                weights[i] += shift;
                weights[j] -= shift;
                moved += shift.abs();
            }
        }
        if moved < 1e-13 {
            break;
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::convex_weights;

    #[test]
    fn opposite_errors_cancel_and_a_worse_member_gets_nothing() {
        let weights = convex_weights(&[&[1.0, 1.0], &[-3.0, -3.0], &[5.0, 9.0]]);
        for (found, expected) in weights.iter().zip([0.75, 0.25, 0.0]) {
            assert!((found - expected).abs() < 1e-9, "{weights:?}");
        }
    }

    #[test]
    fn twins_share_their_weight() {
        assert_eq!(convex_weights(&[&[1.0, 2.0], &[1.0, 2.0]]), [0.5, 0.5]);
    }
}
