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
mod vocabulary;

use rayon::prelude::*;
use serde::Serialize;

pub use availability::{Availability, Goal};
pub use finding::{Finding, Severity, Topic};
pub use leakage::Ranking;
use profile::Profile;
pub use ruleset::{Policy, Ruleset};
pub use thresholds::{THRESHOLDS, Thresholds};
pub use unscored::Unscored;

use crate::data::frame::{Column, Frame};
use crate::data::identity::hash::row_hashes;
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
    pub unscored: Unscored<'a>,
}

/// The input, with the summaries that rules share.
struct Summary<'a> {
    pub input: &'a Input<'a>,
    /// The rows whose target is known, ascending.
    pub known_rows: Vec<u32>,
    /// Drawn evenly from `known_rows`.
    pub sample: Vec<u32>,
    /// One per predictor.
    pub profiles: Vec<Profile>,
    pub target_profile: Profile,
    /// One per row, equal for rows that agree in the target and every predictor.
    pub row_hashes: Vec<u64>,
}

impl<'a> Summary<'a> {
    pub fn new(input: &'a Input<'a>, sample_rows: usize, context: &Context) -> Result<Self> {
        let Input { predictors, target, .. } = input;
        let mut known_rows: Vec<u32> = (0..predictors.n_rows as u32).collect();
        if target.has_missing {
            known_rows.retain(|&row| !target.is_missing(row as usize));
        }
        let mut by_name: Vec<&Column> = predictors.columns.iter().chain([target]).collect();
        by_name.sort_by_key(|column| &column.name);
        let row_hashes = row_hashes(predictors.n_rows, &by_name);
        let sample = sample::draw(&row_hashes, &known_rows, sample_rows);
        let profile = |column| context.check().map(|()| Profile::new(column, &sample));
        let profiles = predictors.columns.par_iter().map(profile).collect::<Result<_>>()?;
        let target_profile = profile(target)?;
        Ok(Self { input, known_rows, sample, profiles, target_profile, row_hashes })
    }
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
    let summary = Summary::new(input, ruleset.thresholds.sample_rows, context)?;
    let table = table::Table::new(&summary, &ruleset.thresholds, context)?;
    let (leaks, others) =
        rayon::join(|| leakage::examine(&table, context), || table::findings(&table, context));
    let (mut findings, associations, scores) = leaks?;
    findings.extend(table::not_yet_blocked(others?, &findings));
    findings.extend(unscored::findings(input, &summary.known_rows));
    let findings = ruleset.policy.apply(findings);
    let ranking = Ranking::new(&input.predictors, &associations, &findings);
    Ok(Audit { findings, ranking, scores })
}
