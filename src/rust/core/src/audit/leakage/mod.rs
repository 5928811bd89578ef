//! Predictors that give the target away.
//!
//! The rules look for what derivation leaves behind, not for strength. They run in order: the name
//! rule, declared availability, proofs in one column, proofs in several, then warnings, the score of weak
//! signs, and last whatever restates a reported column.

mod adjacent;
mod analysis;
mod any_of;
mod association;
mod column;
mod declared;
mod descent;
mod equation;
mod evidence;
mod formula;
mod pair;
mod ranking;
mod report;
mod score;
mod surprisal;

use rayon::prelude::*;

use analysis::{Analysis, screening_rows};
use association::Association;
use evidence::{COPY, CUT, Evidence, IDENTIFIER};
pub use ranking::Ranking;
use report::Report;
pub use score::Score;

use super::table::Table;
use super::{Finding, Thresholds};
use crate::Result;

/// The most equations or comparisons to report, and the most leaks to try to rebuild.
const MOST_SEARCHES: usize = 8;

/// The findings, and each predictor's association with the target.
pub(super) fn examine(table: &Table) -> Result<(Vec<Finding>, Vec<Association>, Vec<Score>)> {
    let rows = screening_rows(table);
    let analysis = &Analysis::new(table, &rows);
    let screen = |index| table.context.check().map(|()| column::screen(analysis, index));
    let screened = (0..analysis.columns().len()).into_par_iter().map(screen);
    let (mut associations, suspected): (Vec<_>, Vec<_>) = screened.collect::<Result<_>>()?;

    let mut report = Report::new(analysis);
    adjacent::report(&mut associations, &mut report)?;
    declared::report(&mut report);

    let order = ranking::strongest_first(&table.input.predictors, &associations);
    let mut found = Vec::new();
    // One column at a time, so that memory stays within a few columns' worth.
    for &index in order.iter().filter(|&&index| suspected[index].of_any_rule) {
        table.context.check()?;
        found.extend(column::confirm(analysis, index).map(|evidence| (index, evidence)));
    }
    let (proofs, hints): (Vec<_>, Vec<_>) = found.iter().partition(|(_, evidence)| evidence.proof);
    proofs.iter().for_each(|(index, evidence)| report.single(*index, evidence));

    // A column that gives the target alone would end every search before it began.
    let gives_target = |evidence: &Evidence| match analysis.sampled.levels.ordered {
        true => evidence.kind == COPY && evidence.proof,
        false => evidence.proof || matches!(evidence.kind, CUT | IDENTIFIER),
    };
    let mut pool = order.clone();
    pool.retain(|index| !found.iter().any(|(at, evidence)| at == index && gives_target(evidence)));
    search_jointly(pool.clone(), &mut report)?;

    if let Some(found) = any_of::find(analysis, &pool) {
        report.joint(&found);
    }
    let within = column::within::find(analysis, &report.open(&order), &suspected)?;
    let (proofs, later): (Vec<_>, Vec<_>) = within.iter().partition(|(_, evidence)| evidence.proof);
    for (index, evidence) in [proofs, hints, later].concat() {
        report.single(*index, evidence);
    }
    for leak in report.leaks.clone().into_iter().take(MOST_SEARCHES) {
        let pool = Vec::from_iter(order.iter().copied().filter(|it| !report.leaks.contains(it)));
        if let Some(found) = equation::rebuilding(analysis, leak, &pool)? {
            report.joint(&found);
        }
    }
    let scores = score::examine(&report.open(&order), &associations, &mut report);
    for link in descent::links(analysis, &report.leaks, &report.open(&order)) {
        link.evidence.iter().for_each(|evidence| report.single(link.index, evidence));
    }
    let strong = score::strong(analysis, &report.open(&order), &associations);
    report.findings.extend(strong);
    Ok((report.findings, associations, scores))
}

/// Reports equations and formulas among `pool` until what is left holds no more.
fn search_jointly(mut pool: Vec<usize>, report: &mut Report) -> Result<()> {
    let analysis = report.analysis;
    for _ in 0..MOST_SEARCHES {
        let found = match equation::of_target(analysis, &pool)? {
            None => formula::find(analysis, &pool)?,
            equation => equation,
        };
        let (Some(found), before) = (found, pool.len()) else { break };
        report.joint(&found);
        pool.retain(|index| report.is_open(*index) || !found.members.contains(index));
        if pool.len() == before {
            break;
        }
    }
    Ok(())
}
