//! The answer to "which candidate is best, and how good is it really?".

use serde::Serialize;

use super::cross_fit::CrossFitted;
use super::plan::{Candidate, Scope};
use super::planner::{Assessed, Pending, Planner, all_ready, attempt};
use super::stack::Member;
use super::tuning::{Evaluation, Performance};
use crate::data::target::Predictions;
use crate::metric::{BlockSums, Estimate, Metric, beats_baseline, corrected_estimates};
use crate::postprocess;
use crate::split::naive::Naive;
use crate::store::payload::{POSTPROCESSOR, Payload};
use crate::{Error, Result, Warning};

/// The plan's last candidate is the baseline. It competes only if it is alone.
#[derive(Serialize)]
pub struct Comparison {
    performances: Vec<Performance>,
    /// By candidate, then split, then metric.
    scores: Vec<f64>,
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
    /// The winner's, split by split.
    held_out: Vec<HeldOutPredictions>,
    postprocessor: postprocess::Summary,
    /// The same, for a fit of the winner on these rows.
    ready: Payload,
    warnings: Vec<Warning>,
}

#[derive(Serialize)]
struct HeldOutPredictions {
    rows: Vec<u32>,
    predictions: Predictions,
}

impl<'a> Planner<'a> {
    pub(super) fn compare(&mut self, nested: bool) -> Pending<Result<Comparison>> {
        let candidates = &self.study.plan.candidates[..];
        let rivals = &candidates[..(candidates.len() - 1).max(1)];
        let scopes: Vec<Scope> =
            (0..attempt!(self.study.splits()).count()).map(Scope::outer).collect();
        if scopes.is_empty() {
            return Some(Err(Error::BadInput("`splits` holds no split.".into())));
        }
        attempt!(self.race(rivals)?);
        let nested_scopes = if nested { &scopes[..] } else { &[] };
        let choices = all_ready(nested_scopes.iter().map(|scope| self.choose(scope, rivals)));
        let evaluation = attempt!(self.evaluate(scopes, candidates, true)?);
        let winner = attempt!(self.winner(&evaluation.performances[..rivals.len()]));
        let again =
            evaluation.scopes.iter().map(|scope| self.assess(scope, &candidates[winner], true));
        let winning = all_ready(again)?;
        let choices = choices?.into_iter().map(|choice| Ok(choice?.chosen));
        let choices = attempt!(choices.collect::<Result<Vec<u32>>>());
        let picks = evaluation.scopes.iter().zip(&choices);
        let picks =
            picks.map(|(scope, &chosen)| self.assess(scope, &candidates[chosen as usize], true));
        let picks = all_ready(picks)?;
        let members = match &candidates[winner] {
            Candidate::Stack(stack) if stack.shares_splits => {
                attempt!(self.weigh_members(&evaluation.scopes, stack)?)
            }
            _ => Vec::new(),
        };
        let comparison =
            self.conclude(evaluation, rivals.len(), (winner, winning), (choices, picks));
        Some(comparison.map(|comparison| Comparison { members, ..comparison }))
    }

    fn conclude(
        &self,
        mut evaluation: Evaluation,
        n_rivals: usize,
        (winner, winning): (usize, Vec<Assessed>),
        (nested_choices, picks): (Vec<u32>, Vec<Assessed>),
    ) -> Result<Comparison> {
        let baseline_method = self.strengthen_baseline(&mut evaluation)?;
        let Evaluation { assessed, performances, .. } = &evaluation;
        let (plan, target) = (&self.study.plan, &self.study.data.target);
        let seed = plan.seed.child("bootstrap", 0);
        let pool =
            |splits: &[Assessed]| evaluation.pool(&Vec::from_iter(splits), assessed.len() == 1);
        let CrossFitted { postprocessor, splits: winning, calibrated } =
            self.study.cross_fit(winning, self.context)?;
        let naive = pool(&winning)?;
        let (pooled, position): (Vec<BlockSums>, usize) = if nested_choices.is_empty() {
            let sound = (0..n_rivals).filter(|&rival| performances[rival].failure.is_none());
            let pooled =
                sound.clone().map(|rival| evaluation.pool_candidate(rival, &plan.candidates));
            (pooled.collect::<Result<_>>()?, sound.take_while(|&rival| rival < winner).count())
        } else {
            (vec![pool(&self.study.cross_fit(picks, self.context)?.splits)?], 0)
        };
        let reported = if nested_choices.is_empty() { &naive } else { &pooled[0] };
        let baseline = evaluation.pool_candidate(assessed.len() - 1, &plan.candidates)?;

        let unscored = vec![f64::NAN; Metric::all(target).len()];
        let scores = assessed.iter().flatten().flat_map(|assessed| {
            assessed.as_ref().map_or(&unscored, |assessed| &assessed.scores).iter().copied()
        });
        let (mut held_out, mut warnings) = (Vec::new(), Vec::new());
        for (split, (assessed, predictions)) in winning.iter().zip(calibrated).enumerate() {
            let assessed = assessed.as_deref().map_err(Error::clone)?;
            let rows = self.study.splits()?.get(split).test;
            held_out.push(HeldOutPredictions { rows, predictions });
            warnings.extend_from_slice(&assessed.warnings);
        }
        warnings.sort();
        warnings.dedup();
        let pooled: Vec<&BlockSums> = pooled.iter().collect();
        let estimates =
            corrected_estimates(&pooled, position, reported, plan.metric, seed, self.context)?;
        let corrected = estimates[plan.metric.position()].value;
        Ok(Comparison {
            scores: scores.collect(),
            winner: winner as u32,
            naive: naive.scores(),
            dropped: plan
                .candidates
                .iter()
                .map(|each| self.why_dropped(each).unwrap_or_default())
                .collect(),
            most_rows: self.most_rows.map(|rows| rows as u32),
            members: Vec::new(),
            estimates,
            no_interval: baseline.too_few_blocks(),
            baseline: baseline.scores(),
            baseline_method,
            beats_baseline: beats_baseline(reported, &baseline, plan.metric, corrected),
            ranked_across_splits: evaluation.joined.is_some(),
            performances: evaluation.performances,
            nested_choices,
            held_out,
            postprocessor: postprocessor.summary(),
            ready: POSTPROCESSOR.pack(&postprocessor)?,
            warnings,
        })
    }
}
