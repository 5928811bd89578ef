//! Findings that follow from the availability that the user declared.

use super::report::Report;
use crate::audit::{Availability, Severity, Topic};
use crate::wording;

/// Adds one finding per status. Only a block ends the examination of a predictor.
pub fn report(report: &mut Report) {
    let analysis = report.analysis;
    for (status, code, label) in Availability::ALL {
        let declared = |&at: &usize| analysis.declared(at) == Some(status) && report.is_open(at);
        let indices: Vec<usize> = (0..analysis.columns().len()).filter(declared).collect();
        let severity = status.severity(analysis.table.input.goal);
        let Some(severity) = severity.filter(|_| !indices.is_empty()) else { continue };
        let mut names = analysis.names(&indices);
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
        let message = format!("You declared {} as \"{label}\". {advice}", wording::names(&names));
        let finding = Topic::Leakage.finding(severity, code, label, message);
        report.add(finding.about(names), if severity == Severity::Block { &indices } else { &[] });
    }
}
