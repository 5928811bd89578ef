//! Findings that follow from the availability that the user declared.

use super::Case;
use crate::audit::{Availability, Finding, Severity, Topic, wording};

/// One finding per status, about the predictors that `open` admits.
pub fn findings(case: &Case, open: impl Fn(usize) -> bool) -> Vec<Finding> {
    let input = case.survey.input;
    let finding = |status: Availability| {
        let severity = status.severity(input.goal)?;
        let declared = |&index: &usize| input.availability[index] == Some(status) && open(index);
        let indices = (0..input.availability.len()).filter(declared);
        let mut names: Vec<&str> = indices.map(|index| &*case.columns()[index].name).collect();
        names.sort_unstable();
        let them = if names.len() == 1 { "it" } else { "them" };
        let advice = match severity {
            Severity::Block => format!("Remove {them} before fitting."),
            Severity::Warn => format!(
                "Use only the values that have arrived by prediction time, or remove {them}."
            ),
            Severity::Info => format!(
                "An explanation may use {them} if you state why, but a deployed model could not."
            ),
        };
        let label = status.label();
        let message = format!("You declared {} as \"{label}\". {advice}", wording::names(&names));
        let finding = Finding::new(severity, Topic::Leakage, status.code(), label, message);
        (!names.is_empty()).then(|| finding.about(names))
    };
    Availability::ALL.into_iter().filter_map(finding).collect()
}
