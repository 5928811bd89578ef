//! Predictors by their association with the target, each with the audit's verdict.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::association::Association;
use crate::audit::{Finding, Severity};
use crate::data::frame::Frame;

#[derive(Debug, Default, Serialize)]
pub struct Ranking {
    pub predictor: Vec<String>,
    pub association: Vec<f64>,
    pub method: Vec<String>,
    /// The gravest finding that names the predictor, "waived", or "ok" if there is none.
    pub verdict: Vec<&'static str>,
}

impl Ranking {
    /// `findings` come with the most severe first.
    pub fn new(predictors: &Frame, associations: &[Association], findings: &[Finding]) -> Self {
        let mut report = FxHashMap::default();
        for finding in findings {
            let verdict = match finding.severity {
                Severity::Block => "block",
                Severity::Warn => "warn",
                Severity::Info if finding.waived => "waived",
                Severity::Info => "info",
            };
            for name in &finding.predictors {
                report.entry(name).or_insert(verdict);
            }
        }
        let mut ranking = Self::default();
        for index in strongest_first(predictors, associations) {
            let name = &predictors.columns[index].name;
            ranking.predictor.push(name.clone());
            ranking.association.push(associations[index].value);
            let (initial, rest) = associations[index].method.split_at(1);
            ranking.method.push(initial.to_uppercase() + rest);
            ranking.verdict.push(report.get(name).unwrap_or(&"ok"));
        }
        ranking
    }
}

/// Ties go by name, so that the order of the columns does not matter.
pub fn strongest_first(predictors: &Frame, associations: &[Association]) -> Vec<usize> {
    let strength = |index: usize| associations[index].value.max(-1.0);
    let name = |index: usize| &predictors.columns[index].name;
    let mut order: Vec<usize> = (0..associations.len()).collect();
    order.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)).then(name(a).cmp(name(b))));
    order
}
