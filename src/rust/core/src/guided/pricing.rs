//! The two cross-validations whose difference is the price of a leak.

use serde::{Deserialize, Serialize};

use super::screening::is_suspect;
use crate::audit::{Finding, Severity, Topic};

/// The default forest has fewer trees in a table longer than this.
const LONG_TABLE: usize = 20_000;
const FOLDS: u32 = 5;

/// The predictors of one run, and the part of the declaration that its folds obey.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub predictors: Vec<String>,
    pub group_variable: Option<Vec<String>>,
    pub time_index_variable: Option<String>,
    pub known_groups: bool,
    pub group_copies: bool,
}

#[derive(Debug, Serialize)]
pub struct Leak {
    pub code: String,
    pub predictors: Vec<String>,
    /// With the leak, then without it; or why it has no price.
    pub setups: Option<Vec<Setup>>,
    pub refusal: Option<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct Plan {
    /// Without any column that a finding speaks against, so that one leak cannot hide another.
    pub honest: Setup,
    pub leaks: Vec<Leak>,
    pub default_trees: u32,
    pub default_folds: u32,
}

/// With `declared`, prices the findings that stand, and what the declared group and time have saved
/// the user from. Otherwise the findings are a verdict's, which prices waived ones too.
pub fn plan(findings: &[Finding], mut honest: Setup, declared: bool, n_rows: usize) -> Plan {
    let unresolved = || findings.iter().filter(|it| !declared || it.severity != Severity::Info);
    for finding in unresolved().filter(|it| it.topic == Topic::Leakage || is_suspect(it)) {
        honest.predictors.retain(|name| !finding.predictors.contains(name));
    }
    let group = honest.group_variable.clone().filter(|_| declared && !honest.known_groups);
    let time = honest.time_index_variable.clone().filter(|_| declared);
    let leaks = unresolved()
        .map(|finding| leak(&honest, &finding.code, finding.topic, finding.predictors.clone()))
        .chain(group.map(|group| leak(&honest, "ignored_group", Topic::Split, group)))
        .chain(time.map(|time| leak(&honest, "shuffled_time", Topic::Split, vec![time])));
    let leaks = leaks.flatten().collect();
    let default_trees = if n_rows > LONG_TABLE { 50 } else { 200 };
    Plan { honest, leaks, default_trees, default_folds: FOLDS }
}

fn leak(honest: &Setup, code: &str, topic: Topic, mut predictors: Vec<String>) -> Option<Leak> {
    let (mut with, mut without, mut refusal) = (honest.clone(), honest.clone(), None);
    match code {
        _ if topic == Topic::Leakage => with.predictors.extend(predictors.clone()),
        "duplicates" => with.group_copies = false,
        "near_duplicates" => {
            refusal = Some("Name their common source in `group_variable` to price them.")
        }
        "ignored_group" => with.group_variable = None,
        "shuffled_time" => {
            with.group_variable.take_if(|_| honest.known_groups);
            (with.time_index_variable, with.known_groups) = (None, false);
        }
        "undeclared_group" => {
            without.predictors.retain(|name| !predictors.contains(name));
            without.group_variable = Some(predictors.clone());
        }
        "undeclared_time" => {
            predictors.truncate(1);
            without.time_index_variable = Some(predictors.first()?.clone());
            // Entities are on both sides of both, so that only time differs.
            without.known_groups = with.group_variable.take().is_some();
        }
        _ => return None,
    }
    let setups = refusal.is_none().then(|| vec![with, without]);
    Some(Leak { code: code.into(), predictors, setups, refusal })
}
