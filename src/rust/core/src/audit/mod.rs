//! Looks for leakage and other hazards in a table, and states the evidence.
//!
//! Rules screen on a sample that does not depend on the order of rows or columns, and confirm
//! on all rows. `leakage` holds the rules about predictors that give the target away, and
//! [`table`] those about the split, the target and the data.

mod availability;
mod finding;
mod leakage;
mod lexicon;
mod names;
pub mod new_data;
mod partition;
mod profile;
mod robust;
mod ruleset;
mod sample;
mod source;
pub mod table;
mod thresholds;
mod unscored;

use serde::Serialize;

pub use availability::{Availability, Goal};
pub use finding::{Finding, Severity, Topic};
pub use leakage::Ranking;
use profile::Profile;
pub use ruleset::{Policy, Ruleset};
pub use thresholds::{THRESHOLDS, Thresholds};

use crate::data::frame::{Column, Frame};
use crate::split::Structure;
use crate::{Context, Result};

/// The table to audit, and what the user has declared about it.
pub struct Input<'a> {
    pub predictors: Frame<'a>,
    /// Categories mean classification. Some values may be missing.
    pub target: Column<'a>,
    pub group: Option<Column<'a>>,
    pub time: Option<Column<'a>>,
    /// The times with their gap or outcome times, if either is declared.
    pub delay: Option<Structure>,
    /// The table's remaining columns. No model sees them, but they may reveal entities or time.
    pub others: Vec<Column<'a>>,
    pub row_order_meaningful: bool,
    /// 1 for no seasons.
    pub seasonal_period: usize,
    pub goal: Goal,
    /// One per predictor.
    pub availability: Vec<Option<Availability>>,
    /// Rows that wait to be scored, with those of the predictors that they have. Labels are coded as
    /// in the predictors, and new ones follow.
    pub new_data: Option<Frame<'a>>,
    /// The table's own rows without a target, in the same form.
    pub unlabelled: Option<Frame<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Audit {
    /// The most severe first.
    pub findings: Vec<Finding>,
    pub ranking: Ranking,
    /// The weak signs, for the study that fits their weights.
    pub scores: Vec<leakage::Score>,
}

pub fn audit(input: &Input, ruleset: &Ruleset, context: &Context) -> Result<Audit> {
    let table = table::Table::new(input, &ruleset.thresholds, context)?;
    let (leaks, others) = rayon::join(|| leakage::examine(&table), || table::findings(&table));
    let (mut findings, associations, scores) = leaks?;
    let blocks = findings.iter().filter(|it| it.severity == Severity::Block);
    let blocked: Vec<String> = blocks.flat_map(|it| it.predictors.clone()).collect();
    let is_news = |it: &Finding| {
        it.topic != Topic::Leakage || !it.predictors.iter().all(|name| blocked.contains(name))
    };
    findings.extend(others?.into_iter().filter(is_news));
    findings.extend(unscored::findings(&table));
    let findings = ruleset.policy.apply(findings);
    let ranking = Ranking::new(&input.predictors, &associations, &findings);
    Ok(Audit { findings, ranking, scores })
}
