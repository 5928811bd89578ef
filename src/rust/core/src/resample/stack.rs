//! Stacked regression (Breiman, 1996): tuned members, blended by weights fitted to their
//! out-of-fold predictions.
//!
//! A stack that shares a comparison's splits is cross-fitted: the weights for one split come from
//! the predictions of the other splits' held-out rows, so it needs no fits of its own.

use std::borrow::Cow;

use ndarray::Array2;
use serde::Serialize;

use super::plan::{Candidate, Scope, Stack};
use super::planner::{Pending, Planner, all_ready};
use super::scorer::{Assessed, Folds, Scorer};
use super::tuning::Choice;
use crate::data::target::Predictions;
use crate::learn::WithWarnings;
use crate::{Error, Result};

const MOST_SWEEPS: usize = 10_000;

/// In a study's stack, a member with less is not worth its refit and its time in predicting.
const LEAST_WEIGHT: f64 = 0.02;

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
    /// Tunes and weighs the members on folds of the scope's training rows. `finish` gives what the
    /// caller needs of each member that has weight, such as its refit.
    pub(super) fn blend<T>(
        &mut self,
        scope: &Scope,
        stack: &'a Stack,
        finish: impl FnMut(&mut Self, &'a Candidate) -> Pending<T>,
    ) -> Pending<Blend<T>> {
        let shared = stack.shares_splits.then(|| self.study.splits_within(scope)).flatten();
        let scopes = match (&stack.weights, shared) {
            (Some(_), _) => Vec::new(),
            (None, Some(shared)) => shared,
            (None, None) => self.inner_scopes(scope)?,
        };
        self.blend_on(&scopes, stack, finish)
    }

    /// The members of a stack that shares these splits, as all of them weigh it.
    pub fn members(&mut self, scopes: &[Scope], candidate: &'a Candidate) -> Pending<Vec<Member>> {
        let Candidate::Stack(stack @ Stack { shares_splits: true, .. }) = candidate else {
            return Ok(Vec::new());
        };
        Ok(self.blend_on(scopes, stack, |_, _| Ok(()))?.into_iter().map(|it| it.0).collect())
    }

    /// A member that fails in `finish` is dropped like any other, and the rest are weighed again.
    fn blend_on<T>(
        &mut self,
        scopes: &[Scope],
        stack: &'a Stack,
        mut finish: impl FnMut(&mut Self, &'a Candidate) -> Pending<T>,
    ) -> Pending<Blend<T>> {
        let members = &stack.members;
        let tuned = all_ready(members.iter().map(|candidates| {
            if scopes.is_empty() {
                return Ok(Default::default());
            }
            let choice = self.evaluate(scopes, candidates, true)?.choice()?;
            let winner = &candidates[choice.chosen as usize];
            Ok((choice, self.predict(scopes.iter().map(|scope| (scope, winner)))?))
        }))?;
        let scorers = scopes.iter().map(|scope| Ok(self.study.sides(scope)?.1));
        let scorers: Vec<Scorer> = scorers.collect::<Result<_>>()?;
        // Classes are blended against 0/1 columns, which minimises the Brier score.
        let with_errors = |(choice, folds): (Choice, Folds)| {
            let mut errors = Vec::new();
            for (scorer, fold) in scorers.iter().zip(folds) {
                errors.extend(scorer.weighted_residuals(fold.predictions()?));
            }
            Ok((choice, errors))
        };
        let mut tuned: Vec<Tuned> = tuned.into_iter().map(|it| it.and_then(with_errors)).collect();
        loop {
            let weights = weigh(&tuned, stack)?;
            let finished = all_ready((0..members.len()).map(|at| match &tuned[at] {
                Ok((choice, _)) if weights[at] > 0.0 => {
                    finish(self, &members[at][choice.chosen as usize]).map(Some)
                }
                _ => Ok(None),
            }))?;
            let failure = |at: usize| Some((at, finished[at].as_ref().err()?.clone()));
            if let Some((at, error)) = (0..members.len()).find_map(failure) {
                tuned[at] = Err(error);
                continue;
            }
            let described = tuned.into_iter().zip(weights).map(|(tuned, weight)| match tuned {
                Ok((choice, _)) => Member { weight, choice: Some(choice), failure: None },
                Err(error) => Member { weight, choice: None, failure: Some(error) },
            });
            return Ok(described.zip(finished.into_iter().flatten()).collect());
        }
    }

    pub(super) fn assess_stack(
        &mut self,
        scope: &Scope,
        stack: &'a Stack,
    ) -> Pending<Assessed<'a>> {
        let blend = self.blend(scope, stack, |planner, pick| planner.assess(scope, pick, true))?;
        let (_, scorer) = self.study.sides(scope)?;
        let mut blended =
            WithWarnings::quiet(Predictions::zeros(scorer.rows.len(), scorer.truth.width()));
        for (member, assessed) in &blend {
            let Some(assessed) = assessed else { continue };
            blended.value.add_weighted(member.weight, assessed.predictions()?);
            blended.warnings.extend_from_slice(&assessed.warnings);
        }
        Ok(Cow::Owned(scorer.assess(blended, true)?))
    }
}

fn weigh(tuned: &[Tuned], stack: &Stack) -> Result<Vec<f64>> {
    let errors: Vec<&[f64]> = tuned.iter().flatten().map(|(_, errors)| &errors[..]).collect();
    if let (true, Some(Err(first))) = (errors.is_empty(), tuned.first()) {
        return Err(first.clone());
    }
    let least = if stack.shares_splits { LEAST_WEIGHT } else { 0.0 };
    let mut found = convex_weights(&errors).into_iter().map(|w| if w < least { 0.0 } else { w });
    let weight = |(at, member): (usize, &Tuned)| match (member, &stack.weights) {
        (Err(_), _) => 0.0,
        (Ok(_), Some(given)) => given[at],
        (Ok(_), None) => found.next().unwrap_or(0.0),
    };
    let weights: Vec<f64> = tuned.iter().enumerate().map(weight).collect();
    let total: f64 = weights.iter().sum();
    Ok(weights.iter().map(|weight| weight / total).collect())
}

/// Minimises `|sum w_i e_i|^2` over `w >= 0`, `sum w = 1`. By pairwise coordinate descent: each step
/// moves the best amount of weight between two members, which needs no invertible matrix.
fn convex_weights(errors: &[&[f64]]) -> Vec<f64> {
    let largest = errors.iter().copied().flatten().fold(f64::MIN_POSITIVE, |a, e| e.abs().max(a));
    let dot = |a: &[f64], b: &[f64]| -> f64 {
        a.iter().zip(b).map(|(a, b)| (a / largest) * (b / largest)).sum()
    };
    let n = errors.len();
    let gram = Array2::from_shape_fn((n, n), |(i, j)| dot(errors[i], errors[j]));
    let mut weights = vec![1.0 / n as f64; n];
    for _ in 0..MOST_SWEEPS {
        let mut moved = 0.0;
        for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let curvature = gram[[i, i]] + gram[[j, j]] - 2.0 * gram[[i, j]];
            if curvature > 1e-12 * (gram[[i, i]] + gram[[j, j]]) {
                let slope: f64 = (0..n).map(|k| (gram[[i, k]] - gram[[j, k]]) * weights[k]).sum();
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
