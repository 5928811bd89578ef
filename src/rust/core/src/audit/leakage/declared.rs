//! Findings that follow from the availability that the user declared.

use super::case::Case;
use super::verdicts::Verdicts;
use crate::audit::{Availability, Finding, Severity, Topic};
use crate::wording;

/// Adds one finding per status. Only a block ends the examination of a predictor.
pub fn report(case: &Case, verdicts: &mut Verdicts) {
    for status in Availability::ALL {
        let declared =
            |&index: &usize| case.declared(index) == Some(status) && verdicts.is_open(index);
        let indices: Vec<usize> = (0..case.columns().len()).filter(declared).collect();
        let (Some(severity), false) = (status.severity(case.survey.input.goal), indices.is_empty())
        else {
            continue;
        };
        let mut names: Vec<&str> = indices.iter().map(|&index| case.name(index)).collect();
        names.sort_unstable();
        let them = if names.len() == 1 { "it" } else { "them" };
        let advice = match severity {
            Severity::Block => format!("Remove {them} before fitting."),
            Severity::Warn => {
                format!(
                    "Use only the values that have arrived by prediction time, or remove {them}."
                )
            }
            Severity::Info => format!(
                "An explanation may use {them} if you state why, but a deployed model could not."
            ),
        };
        let label = status.label();
        let message = format!("You declared {} as \"{label}\". {advice}", wording::names(&names));
        let finding = Finding::new(severity, Topic::Leakage, status.code(), label, message);
        verdicts
            .add(finding.about(names), if severity == Severity::Block { &indices } else { &[] });
    }
}
