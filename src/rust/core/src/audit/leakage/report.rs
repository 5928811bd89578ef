//! Findings so far, and the predictors that they have settled. Each is reported once.

use super::analysis::Analysis;
use super::evidence::{Evidence, Found, GROUP_MEAN, IDENTIFIER, Kind};
use crate::audit::lexicon::{PAST, PLANNED, RELATIVE};
use crate::audit::source::Source;
use crate::audit::{Availability, Finding, Severity, Topic};
use crate::wording;

/// This many rows without a target can show which columns arrive before it.
const FEWEST_WAITING: usize = 5;
/// Measurements are seldom recorded to this many significant digits.
const UNROUNDED_DIGITS: i32 = 6;

const ASKED: &str = "Is it known at prediction time? If so, declare it \"available\" in \
    `availability`; if not, remove it.";
const OVERRULED: &str = "Declared availability does not outweigh this. Remove or waive it.";
const SETTLED: &str = "Your `availability` settles this.";

pub struct Report<'a> {
    pub analysis: &'a Analysis<'a>,
    pub findings: Vec<Finding>,
    /// The predictors that were blocked or warned about for their values, not for their order.
    pub leaks: Vec<usize>,
    caught: Vec<bool>,
}

impl<'a> Report<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let caught = vec![false; analysis.columns().len()];
        Self { analysis, findings: Vec::new(), leaks: Vec::new(), caught }
    }

    pub fn is_open(&self, index: usize) -> bool {
        !self.caught[index]
    }

    pub fn open(&self, order: &[usize]) -> Vec<usize> {
        order.iter().copied().filter(|&index| self.is_open(index)).collect()
    }

    pub fn add(&mut self, finding: Finding, about: &[usize]) {
        let own_values = ![IDENTIFIER.0, GROUP_MEAN.0].contains(&&*finding.code);
        if own_values && finding.severity != Severity::Info {
            self.leaks.extend(about);
        }
        self.findings.push(finding);
        about.iter().for_each(|&index| self.caught[index] = true);
    }

    fn advise(&mut self, evidence: &Evidence, severity: Severity, advice: &str, about: &[usize]) {
        let about = self.open(about);
        if !about.is_empty() {
            let Kind(code, title) = evidence.kind;
            let message = format!("{} {advice}", evidence.text);
            let finding = Topic::Leakage.finding(severity, code, title, message);
            self.add(finding.about(self.analysis.names(&about)), &about);
        }
    }

    /// Reports a pattern in one predictor, unless an earlier rule has caught it.
    pub fn single(&mut self, index: usize, evidence: &Evidence) {
        let (severity, advice) = match (evidence.proof, self.analysis.declared(index)) {
            (true, None) => (Severity::Block, "Remove it before fitting."),
            (true, Some(_)) => (Severity::Block, OVERRULED),
            (false, None) => (Severity::Warn, ASKED),
            (false, Some(_)) => (Severity::Info, SETTLED),
        };
        self.advise(evidence, severity, advice, &[index]);
    }

    /// Leaves a question about a predictor, unless the user has answered it.
    pub fn note(&mut self, index: usize, code: &'static str, title: &str, text: &str) {
        if self.analysis.declared(index).is_none() {
            let message = format!("{text} Check that it is known at prediction time.");
            let name = self.analysis.name(index);
            self.findings.push(Topic::Leakage.note(code, title, message).about([name]));
        }
    }

    /// Why a member of a formula seems to have been known before the target, if it does.
    fn came_first(&self, index: usize, found: &Found) -> Option<&'static str> {
        let (analysis, target) = (self.analysis, self.analysis.target());
        let named = |at, list| analysis.own_name(at).has_any(list);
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
        let n_waiting = analysis.table.target.n_missing;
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
        if suspects.is_empty() && evidence.proof {
            let advice = "They cannot all be available, or there would be nothing to predict. \
                          Remove at least one.";
            self.advise(evidence, severity, advice, &cleared);
        } else if suspects.is_empty() {
            self.advise(evidence, Severity::Info, SETTLED, &cleared);
        } else if cleared.is_empty() {
            let advice = "Remove them. If some are known at prediction time, declare those \
                          \"available\" in `availability`: that clears them as long as another \
                          stays out.";
            self.advise(evidence, severity, advice, &suspects);
        } else {
            let [kept, out] = [&cleared, &suspects].map(|it| wording::names(&analysis.names(it)));
            let is = if cleared.len() == 1 { "is" } else { "are" };
            let stays = if suspects.len() == 1 { "stays" } else { "stay" };
            let advice = format!("{kept} {is} cleared as available, as long as {out} {stays} out.");
            self.advise(evidence, severity, &advice, &suspects);
        }
    }
}
