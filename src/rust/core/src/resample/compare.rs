//! The answer to "which candidate is best, and how good is it really?".

use std::collections::BTreeSet;

use serde::Serialize;

use super::cross_fit::CrossFitted;
use super::plan::Scope;
use super::planner::{Pending, Planner, all_ok};
use super::stack::Member;
use super::tuning::Performance;
use crate::data::target::Predictions;
use crate::metric::{BlockSums, Estimate, beats_baseline, corrected_estimates};
use crate::split::naive::Naive;
use crate::store::payload::{POSTPROCESSOR, Payload};
use crate::wording::count;
use crate::{Result, Warning, fail, postprocess};

const MOST_CANDIDATES: usize = 10_000;
/// Each score of a candidate on a split keeps about 20 kB for each class, for the bootstrap.
const MOST_SCORES: usize = 500_000;

/// The plan's last candidate is the baseline. It competes only if it is alone.
#[derive(Serialize)]
pub struct Comparison {
    performances: Vec<Performance>,
    winner: u32,
    /// For each candidate, why a race left it out; empty if none did.
    dropped: Vec<&'static str>,
    most_rows: Option<u32>,
    /// If the winner is a stack that shares the splits, its members as all splits weigh them.
    members: Vec<Member>,
    ranked_across_splits: bool,
    /// Under nested resampling, the candidate that each split's inner folds chose.
    nested_choices: Vec<u32>,
    /// The winner's pooled scores, once it is calibrated and has its threshold.
    naive: Vec<f64>,
    estimates: Vec<Estimate>,
    /// Why the estimates have no interval.
    no_interval: Option<String>,
    baseline: Vec<f64>,
    baseline_method: Naive,
    beats_baseline: bool,
    /// The rows that each split holds out, and the winner's predictions of them all.
    held_out: Vec<Vec<u32>>,
    predictions: Predictions,
    postprocessor: postprocess::Summary,
    /// The same, for a fit of the winner on these rows.
    ready: Payload,
    warnings: BTreeSet<Warning>,
}

/// Refuses a pipeline's grid before the caller expands it.
pub fn check_grid(n_candidates: usize) -> Result<()> {
    if n_candidates > MOST_CANDIDATES {
        let [n, most] = [n_candidates, MOST_CANDIDATES].map(count);
        fail!(
            TooLarge,
            "The pipeline has {n} candidates, and the limit is {most}. Give its parameters fewer \
             values."
        );
    }
    Ok(())
}

impl Planner<'_> {
    pub(super) fn compare(&mut self, nested: bool) -> Pending<Comparison> {
        let plan = &self.study.plan;
        let splits = self.study.splits()?;
        let context = self.context;
        let candidates = &plan.candidates;
        let last = plan.candidates.len() - 1;
        let rivals = &candidates[..last.max(1)];
        let scopes = self.outer_scopes()?;
        self.race(rivals)?;
        // A wait for these is passed on later, so that their jobs run beside the others.
        let choices = all_ok(scopes.iter().filter(|_| nested).map(|it| self.choose(it, rivals)));
        let mut evaluation = self.evaluate(&scopes, candidates, true)?;
        let winner = evaluation.winner(rivals.len())?;
        let winning = self.predict(scopes.iter().map(|scope| (scope, &rivals[winner])))?;
        let nested_choices = Vec::from_iter(choices?.iter().map(|choice| choice.chosen));
        let picks = nested_choices.iter().map(|&chosen| &rivals[chosen as usize]);
        let picks = self.predict(scopes.iter().zip(picks))?;
        let members = self.members(&scopes, &rivals[winner])?;

        // Nothing waits from here on, so this runs once.
        let baseline_method = self.strengthen_baseline(&scopes, &mut evaluation)?;
        let held_out = Vec::from_iter((0..splits.count()).map(|split| splits.get(split).test));
        let CrossFitted { postprocessor, folds, calibrated } =
            self.study.cross_fit(winning, &held_out, context)?;
        let naive = evaluation.pool(&folds, &rivals[winner])?;
        let performances = &evaluation.performances;
        let baseline = performances[last].sums.clone()?;
        let seed = plan.seed.child("bootstrap", 0);
        let metric = plan.metric;
        let (reported, sound): (_, Vec<&BlockSums>) = if !nested {
            (naive.clone(), performances[..last].iter().flat_map(|it| &it.sums).collect())
        } else {
            let picks = self.study.cross_fit(picks, &held_out, context)?.folds;
            (evaluation.pool(&picks, &rivals[winner])?, Vec::new())
        };
        let position = performances[..winner].iter().flat_map(|it| &it.sums).count();
        let estimates = corrected_estimates(&sound, position, &reported, metric, seed, context)?;
        let corrected = estimates[metric.position()].value;
        let warnings = BTreeSet::from_iter(folds.iter().flat_map(|fold| fold.warnings.clone()));
        let dropped = candidates.iter().map(|each| self.why_dropped(each).unwrap_or_default());
        Ok(Comparison {
            winner: winner as u32,
            naive: naive.scores(),
            dropped: dropped.collect(),
            most_rows: self.most_rows.map(|rows| rows as u32),
            members,
            estimates,
            no_interval: baseline.too_few_blocks(),
            baseline: baseline.scores(),
            baseline_method,
            beats_baseline: beats_baseline(&reported, &baseline, metric, corrected),
            ranked_across_splits: evaluation.joined.is_some(),
            performances: evaluation.performances,
            nested_choices,
            held_out,
            predictions: calibrated,
            postprocessor: postprocessor.summary(),
            ready: POSTPROCESSOR.pack(&postprocessor)?,
            warnings,
        })
    }

    fn outer_scopes(&self) -> Result<Vec<Scope>> {
        let (n_candidates, n_splits) =
            (self.study.plan.candidates.len(), self.study.splits()?.count());
        if n_splits == 0 {
            fail!(BadInput, "`splits` holds no split.");
        }
        if n_candidates * n_splits * self.study.data.target.width() > MOST_SCORES {
            let [n_candidates, n_splits, most] = [n_candidates, n_splits, MOST_SCORES].map(count);
            fail!(
                TooLarge,
                "{n_candidates} candidates on {n_splits} splits are past the limit of {most} for \
                 candidates times splits times classes. Use fewer."
            );
        }
        Ok((0..n_splits).map(Scope::outer).collect())
    }
}
