//! Thresholds, and the user's say over what is found.

use serde::Deserialize;

use super::{Finding, Severity, Thresholds, Topic};
use crate::wording;

/// In R these are one flat list, from which each part reads its own fields.
#[derive(Clone, Debug)]
pub struct Ruleset {
    pub policy: Policy,
    pub thresholds: Thresholds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Strict,
    /// Leakage blocks become warnings.
    Warn,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Policy {
    pub mode: Mode,
    /// Names of predictors, or codes of findings.
    pub waive: Vec<String>,
    /// One per waiver; empty where none was given.
    pub reasons: Vec<String>,
}

impl Policy {
    /// The reason for waiving a name or code, if it is waived.
    pub fn waiver(&self, name: &str) -> Option<&str> {
        let position = self.waive.iter().position(|waived| waived == name)?;
        Some(self.reasons.get(position).map_or("", String::as_str))
    }

    /// Applies the mode and the waivers, and puts the most severe findings first. A waived finding
    /// stays, as information.
    pub fn apply(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let mut result = Vec::new();
        for mut finding in findings {
            if self.mode == Mode::Warn && finding.topic == Topic::Leakage {
                finding.severity = finding.severity.max(Severity::Warn);
            }
            if let Some(reason) = self.waiver(&finding.code) {
                result.push(waived(finding, "Waived", &[reason]));
                continue;
            }
            let (excused, rest): (Vec<String>, Vec<String>) =
                finding.predictors.iter().cloned().partition(|name| self.waiver(name).is_some());
            if excused.is_empty() {
                result.push(finding);
                continue;
            }
            let reasons: Vec<&str> = excused.iter().filter_map(|name| self.waiver(name)).collect();
            let note = format!("Waived for {}", wording::names(&excused));
            result.push(waived(finding.clone().about(&excused), &note, &reasons));
            if !rest.is_empty() {
                finding.message = format!("{} {note} only.", finding.message);
                result.push(finding.about(rest));
            }
        }
        result.sort_by_key(|finding| (finding.severity, finding.topic));
        result
    }
}

fn waived(finding: Finding, note: &str, reasons: &[&str]) -> Finding {
    let mut reasons: Vec<&str> = reasons.iter().map(|text| text.trim_end_matches('.')).collect();
    reasons.retain(|reason| !reason.is_empty());
    reasons.dedup();
    let colon = if reasons.is_empty() { "" } else { ": " };
    let message = format!("{} {note}{colon}{}.", finding.message, reasons.join("; "));
    Finding { message, severity: Severity::Info, waived: true, ..finding }
}
