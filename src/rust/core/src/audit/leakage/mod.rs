//! Predictors that give the target away.

mod adjacent;
mod association;
mod declared;
pub mod names;
mod pair;
mod ranking;

use std::sync::OnceLock;

use rayon::prelude::*;
use serde::Deserialize;

use association::Association;
use names::Name;
use pair::{Outcome, Pair};
pub use ranking::Ranking;

use super::{Finding, Input, Ruleset, Survey};
use crate::frame::Column;
use crate::{Context, Result};

/// R's `leakage_thresholds()` holds the defaults and ranges, and `?audit_ruleset` explains each.
#[derive(Clone, Debug, Deserialize)]
pub struct Thresholds {
    pub sample_rows: usize,
    pub name_association: f64,
}

/// What the rules share.
pub struct Case<'a> {
    survey: &'a Survey<'a>,
    thresholds: &'a Thresholds,
    names: Vec<Name>,
    target_name: Name,
    sampled: Outcome<'a>,
    everything: OnceLock<Outcome<'a>>,
}

impl<'a> Case<'a> {
    fn new(survey: &'a Survey<'a>, thresholds: &'a Thresholds) -> Self {
        let Input { predictors, target, .. } = survey.input;
        Self {
            survey,
            thresholds,
            names: predictors.columns.iter().map(|column| Name::new(&column.name)).collect(),
            target_name: Name::new(&target.name),
            sampled: Outcome::new(target, &survey.sample.rows),
            everything: OnceLock::new(),
        }
    }

    fn columns(&self) -> &'a [Column<'a>] {
        &self.survey.input.predictors.columns
    }

    fn everything(&self) -> &Outcome<'a> {
        let Survey { input, known_rows, .. } = self.survey;
        self.everything.get_or_init(|| Outcome::new(&input.target, known_rows))
    }

    fn associations(&self) -> Vec<Association> {
        let measure = |(column, profile): (_, &super::Profile)| {
            Association::new(&Pair::from_ranks(column, &profile.ranks, &self.sampled))
        };
        self.columns().par_iter().zip(&self.survey.profiles).map(measure).collect()
    }
}

/// The findings, and each predictor's association with the target.
pub fn examine(
    survey: &Survey,
    ruleset: &Ruleset,
    context: &Context,
) -> Result<(Vec<Finding>, Vec<Association>)> {
    let case = Case::new(survey, &ruleset.leakage);
    let mut associations = case.associations();
    let caught = adjacent::caught(&case, &mut associations, context)?;
    let mut findings = Vec::new();
    if !caught.is_empty() {
        findings.push(adjacent::finding(&case, &caught, &associations));
    }
    findings.extend(declared::findings(&case, |index| !caught.contains(&index)));
    Ok((findings, associations))
}

/// The name rule alone: the predictors that it catches.
pub fn target_adjacent(input: &Input, ruleset: &Ruleset, context: &Context) -> Result<Ranking> {
    let survey = Survey::new(input, ruleset.leakage.sample_rows, context)?;
    let case = Case::new(&survey, &ruleset.leakage);
    let mut associations = case.associations();
    let caught = adjacent::caught(&case, &mut associations, context)?;
    let findings = ruleset.policy.apply(vec![adjacent::finding(&case, &caught, &associations)]);
    let columns = caught.iter().map(|&index| case.columns()[index].borrowed()).collect();
    let predictors = crate::frame::Frame::new(input.predictors.n_rows, columns)?;
    let associations: Vec<_> = caught.iter().map(|&index| associations[index]).collect();
    Ok(Ranking::new(&predictors, &associations, &findings))
}
