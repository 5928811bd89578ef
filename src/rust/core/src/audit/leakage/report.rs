//! Findings so far, and the predictors that they have settled. Each is reported once.

use super::analysis::Analysis;
use super::evidence::{Evidence, Found};
use crate::audit::lexicon::{PAST, PLANNED, RELATIVE};
use crate::audit::source::Source;
use crate::audit::{Availability, Finding, Severity, Topic};
use crate::wording;

/// This many rows without a target can show which columns arrive before it.
const FEWEST_WAITING: usize = 5;
/// Measurements are seldom recorded to this many significant digits.
const UNROUNDED_DIGITS: i32 = 6;

pub struct Report<'a> {
    pub analysis: &'a Analysis<'a>,
    pub findings: Vec<Finding>,
    /// The predictors that were blocked or warned about for their values, not for their order.
    pub leaks: Vec<usize>,
    caught: Vec<bool>,
}

impl<'a> Report<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        Self {
            analysis,
            findings: Vec::new(),
            leaks: Vec::new(),
            caught: vec![false; analysis.columns().len()],
        }
    }

    pub fn is_open(&self, index: usize) -> bool {
        !self.caught[index]
    }

    pub fn open(&self, order: &[usize]) -> Vec<usize> {
        order.iter().copied().filter(|&index| self.is_open(index)).collect()
    }

    pub fn add(&mut self, finding: Finding, about: &[usize]) {
        let own_values = !["identifier_leakage", "target_mean_leakage"].contains(&&*finding.code);
        self.leaks
            .extend(about.iter().filter(|_| finding.severity != Severity::Info && own_values));
        self.findings.push(finding);
        about.iter().for_each(|&index| self.caught[index] = true);
    }

    /// Reports a pattern in one predictor, unless an earlier rule has caught it.
    pub fn single(&mut self, index: usize, evidence: &Evidence) {
        if self.is_open(index) {
            let answered = self.analysis.declared(index).is_some();
            self.add(evidence.finding(&[self.analysis.name(index)], answered), &[index]);
        }
    }

    /// Leaves a question about a predictor, unless the user has answered it.
    pub fn note(&mut self, index: usize, code: &'static str, title: &str, text: &str) {
        if self.analysis.declared(index).is_none() {
            let message = format!("{text} Check that it is known at prediction time.");
            let finding = Finding::new(Severity::Info, Topic::Leakage, code, title, message);
            self.findings.push(finding.about([self.analysis.name(index)]));
        }
    }

    /// Why a member of a formula seems to have been known before the target, if it does.
    fn came_first(&self, index: usize, found: &Found) -> Option<&'static str> {
        let (analysis, target) = (self.analysis, self.analysis.target());
        let named = |at: usize, list| {
            analysis.described[at].name.without(&analysis.target_name).has_any(list)
        };
        // A factor of the target is its quotient by the others, if it leaks or was left unrounded.
        let is_quotient = |at: usize| {
            let Some(values) = analysis.columns()[at].numbers() else { return false };
            let own = Source::new("", values, analysis.sampled.rows);
            let longest = analysis.target_source().is_some_and(|y| own.digits >= y.digits);
            self.leaks.contains(&at) || !own.whole && own.digits >= UNROUNDED_DIGITS && longest
        };
        let is_computed = |&at: &usize| {
            found.members.len() == 2 && (named(at, RELATIVE) || found.multiplied && is_quotient(at))
        };
        let waiting = || (0..target.n_rows()).filter(|&row| target.is_missing(row));
        let lacks = |&member: &usize| {
            waiting().filter(|&row| analysis.columns()[member].is_missing(row)).count()
        };
        let n_waiting = analysis.summary.target_profile.n_missing;
        if named(index, PLANNED) || named(index, PAST) {
            Some("its name suggests that it was fixed beforehand")
        } else if found.members.iter().any(is_computed) {
            (!is_computed(&index))
                .then_some("another member looks like a ratio or difference of it")
        } else {
            let others_wait = || found.members.iter().any(|member| 2 * lacks(member) > n_waiting);
            (n_waiting >= FEWEST_WAITING && lacks(&index) == 0 && others_wait())
                .then_some("it is present where the target and another member are missing")
        }
    }

    /// Whether the user vouches for a predictor, or its name says that it is the target's past.
    pub fn is_trusted(&self, index: usize) -> bool {
        let declared = self.analysis.declared(index);
        declared == Some(Availability::Available)
            || declared.is_none() && self.analysis.is_past_target(index)
    }

    /// Reports a pattern that needs several predictors, some of which may be honest.
    pub fn joint(&mut self, found: &Found) {
        let Found { members, evidence, .. } = found;
        if let [only] = &members[..] {
            return self.single(*only, evidence);
        }
        let analysis = self.analysis;
        let names = |indices: &[usize]| {
            indices.iter().map(|&index| analysis.name(index)).collect::<Vec<_>>()
        };
        let (cleared, mut suspects): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&index| self.is_trusted(index) && self.is_open(index));
        let early = |&index: &usize| Some((index, self.came_first(index, found)?));
        let early: Vec<_> = suspects.iter().filter_map(early).collect();
        for &(index, why) in early.iter().filter(|_| early.len() < members.len() - cleared.len()) {
            suspects.retain(|&other| other != index);
            if self.is_open(index) {
                let text =
                    format!("{} `{}` is kept, since {why}.", evidence.text, analysis.name(index));
                self.note(index, "earlier_member", "A member of a formula may be honest", &text);
                self.caught[index] = true;
            }
        }
        let severity = if evidence.proof { Severity::Block } else { Severity::Warn };
        let (severity, blamed, advice) = if suspects.is_empty() && evidence.proof {
            let advice = "They cannot all be available, or there would be nothing to predict. \
                          Remove at least one.";
            (severity, cleared, advice.to_string())
        } else if suspects.is_empty() {
            (Severity::Info, cleared, "Your `availability` settles this.".to_string())
        } else if cleared.is_empty() {
            let advice = "Remove them. If some are known at prediction time, declare those \
                          \"available\" in `availability`: that clears them as long as another \
                          stays out.";
            (severity, suspects, advice.to_string())
        } else {
            let (kept, out) = (wording::names(&names(&cleared)), wording::names(&names(&suspects)));
            let is = if cleared.len() == 1 { "is" } else { "are" };
            let stays = if suspects.len() == 1 { "stays" } else { "stay" };
            (
                severity,
                suspects,
                format!("{kept} {is} cleared as available, as long as {out} {stays} out."),
            )
        };
        let blamed = self.open(&blamed);
        if !blamed.is_empty() {
            self.add(evidence.advised(severity, &advice, &names(&blamed)), &blamed);
        }
    }
}
