//! Findings so far, and the predictors that they have settled. Each is reported once.

use super::case::Case;
use super::trace::Trace;
use crate::audit::{Availability, Finding, Severity};
use crate::wording;

pub struct Verdicts<'a> {
    case: &'a Case<'a>,
    pub findings: Vec<Finding>,
    caught: Vec<bool>,
}

impl<'a> Verdicts<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        Self { case, findings: Vec::new(), caught: vec![false; case.columns().len()] }
    }

    pub fn is_open(&self, index: usize) -> bool {
        !self.caught[index]
    }

    pub fn open(&self, order: &[usize]) -> Vec<usize> {
        order.iter().copied().filter(|&index| self.is_open(index)).collect()
    }

    pub fn add(&mut self, finding: Finding, about: &[usize]) {
        self.findings.push(finding);
        about.iter().for_each(|&index| self.caught[index] = true);
    }

    /// Reports a trace in one predictor, unless an earlier rule has caught it.
    pub fn single(&mut self, index: usize, trace: &Trace) {
        if self.is_open(index) {
            let answered = self.case.declared(index).is_some();
            self.add(trace.finding(&[self.case.name(index)], answered), &[index]);
        }
    }

    /// Whether the user vouches for a predictor, or its name says that it is the target's past.
    pub fn is_trusted(&self, index: usize) -> bool {
        let declared = self.case.declared(index);
        declared == Some(Availability::Available)
            || declared.is_none() && self.case.is_past_target(index)
    }

    /// Reports a trace that needs several predictors, some of which may be honest.
    pub fn joint(&mut self, members: &[usize], trace: &Trace) {
        if let [only] = members {
            return self.single(*only, trace);
        }
        let case = self.case;
        let names =
            |indices: &[usize]| indices.iter().map(|&index| case.name(index)).collect::<Vec<_>>();
        let (cleared, suspects): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&index| self.is_trusted(index) && self.is_open(index));
        let severity = if trace.proof { Severity::Block } else { Severity::Warn };
        let (severity, blamed, advice) = if suspects.is_empty() && trace.proof {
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
            self.add(trace.advised(severity, &advice, &names(&blamed)), &blamed);
        }
    }
}
