//! Equations of several columns that give another: sums, differences, products and ratios.

mod consensus;
mod exactness;
mod fit;
mod model;
mod remainder;
mod search;
mod selection;
mod simplify;
mod text;
mod tolerance;

use std::borrow::Cow;

use super::analysis::Analysis;
use super::column::SHORT_SCALE;
use super::column::text::as_days;
use super::evidence::{COPY, EQUATION, Evidence, Found, REBUILT};
use crate::audit::source::Source;
use crate::audit::table::Table;
use crate::data::frame::Column;
use crate::data::ranks::{Ranks, commonest};
use crate::{Result, wording};
use model::Term;
use tolerance::{Equation, Rounded};

/// Pairs of columns grow as the square of this. A wider table is searched on its strongest columns.
const MOST_COLUMNS: usize = 4000;
const FEWEST_ROWS: usize = 8;

/// The columns and rows to search.
struct SearchSpace<'a> {
    table: &'a Table<'a>,
    least_surprisal: f64,
    /// The share of rows on which an equation must hold.
    share: f64,
    /// The column to explain, then the others by name, so that their order cannot matter.
    sources: Vec<Source<'a>>,
    /// Positions within `sources`, strongest first.
    by_strength: Vec<usize>,
    /// Distinct rows, in an order as good as random.
    rows: Vec<u32>,
    /// Class codes have no rounding and no logarithms.
    exact_only: bool,
}

impl SearchSpace<'_> {
    fn accepts(&self, equation: &Equation) -> bool {
        equation.model.terms.len() <= self.table.thresholds.equation_terms
            && equation.surprisal >= self.least_surprisal
    }
}

/// The shortest equation for the target among `pool`, which is strongest first.
pub fn of_target(analysis: &Analysis, pool: &[usize]) -> Result<Option<Found>> {
    let Some(mut found) = explain(analysis, analysis.target(), pool)? else {
        return Ok(None);
    };
    let [only] = found.members[..] else { return Ok(Some(found)) };
    found.evidence.kind = COPY;
    found.evidence.proof &= !analysis.profiles[only].name.tells_time();
    // A steady series stays within rounding of its own past.
    Ok((found.evidence.exact || !analysis.is_past_target(only)).then_some(found))
}

/// An equation among `pool` for a predictor that leaks, so that leaving it out is not enough.
pub fn rebuilding(analysis: &Analysis, leak: usize, pool: &[usize]) -> Result<Option<Found>> {
    if !analysis.profiles[leak].is_numeric() {
        return Ok(None);
    }
    Ok(explain(analysis, &analysis.columns()[leak], pool)?.map(|found| {
        let text =
            format!("`{}` leaks, and can be rebuilt: {}", analysis.name(leak), found.evidence.text);
        Found { evidence: Evidence::hint(REBUILT, found.evidence.surprisal, text), ..found }
    }))
}

fn explain(analysis: &Analysis, column: &Column, pool: &[usize]) -> Result<Option<Found>> {
    let numbers = |&index: &usize| {
        let (column, profile) = (&analysis.columns()[index], analysis.profiles[index]);
        let varied = column.numbers().filter(|_| profile.min < profile.max).map(Cow::Borrowed);
        Some((index, varied.or_else(|| as_days(column).map(Cow::Owned))?))
    };
    let mut strongest: Vec<_> = pool.iter().filter_map(numbers).take(MOST_COLUMNS).collect();
    let (rows, usual) = informative_rows(analysis, column);
    if strongest.is_empty() || rows.len() < FEWEST_ROWS {
        return Ok(None);
    }
    let response: Vec<f64> = (0..column.n_rows() as u32).map(|row| column.number(row)).collect();
    strongest.sort_by_key(|(index, _)| analysis.name(*index));
    let mut by_strength: Vec<usize> = (1..=strongest.len()).collect();
    by_strength.sort_by_cached_key(|at| pool.iter().position(|&it| it == strongest[at - 1].0));
    let others =
        strongest.iter().map(|(index, values)| Source::new(analysis.name(*index), values, &rows));
    let sources = [Source::new(&column.name, &response, &rows)].into_iter().chain(others).collect();
    let exact_only = column.numbers().is_none();
    let Analysis { table, thresholds, .. } = *analysis;
    let least_surprisal = analysis.least_surprisal(search::FAMILIES);
    // On a short scale, close predictors agree exactly on most rows without any equation.
    let short = Ranks::new(column, &rows).n_distinct <= SHORT_SCALE;
    let share = if short { 1.0 - thresholds.wrong_rows } else { thresholds.equation_share };
    let space =
        SearchSpace { table, least_surprisal, share, sources, by_strength, rows, exact_only };

    let confirm = |equation: Equation| {
        let all = &analysis.table.known_rows;
        let (held, tried) = equation.count(&space, all);
        let enough = |(held, tried): (usize, usize)| held as f64 >= share * tried as f64;
        // A floor or a cap, as in `max(0, a - b)`, breaks the equation only at one value.
        let unusual = all.iter().copied().filter(|&row| Some(response[row as usize]) != usual);
        let rows = if enough((held, tried)) {
            wording::rows(held, tried)
        } else {
            let (value, rest) =
                (wording::number(usual?), equation.count(&space, &Vec::from_iter(unusual)));
            let rows = enough(rest).then(|| wording::rows(rest.0, rest.1))?;
            format!("{rows} where `{}` is not {value}", column.name)
        };
        let model = &equation.model;
        let multiplied = model.is_product() && model.terms.iter().all(|(_, power)| *power > 0.0);
        let members: Vec<usize> = model.members().iter().map(|at| strongest[at - 1].0).collect();
        let text = describe(&space, &equation, &rows);
        let exact = held == tried && equation.rounded == Rounded::Nothing;
        let proof = members.len() > 1 || equation.remainders.is_empty();
        let evidence =
            Evidence { kind: EQUATION, proof, exact, surprisal: equation.surprisal, text };
        Some(Found { members, multiplied, evidence })
    };
    Ok(search::shortest(&space)?.and_then(confirm))
}

/// The distinct sampled rows, less most of those at a dominant value, and that value. Any equation
/// with small coefficients would hold on them.
fn informative_rows(analysis: &Analysis, column: &Column) -> (Vec<u32>, Option<f64>) {
    let mut rows = column.present(analysis.sampled.rows.to_vec());
    rows.dedup_by_key(|row| analysis.table.row_hashes[*row as usize]);
    let ranks = Ranks::new(column, &rows);
    let counts = ranks.counts();
    let usual = commonest(&counts);
    let Some(usual) = usual.filter(|&code| 5 * counts[code] as usize > rows.len()) else {
        return (rows, None);
    };
    let value = column.number(ranks.examples(&rows)[usual]);
    let (common, others): (Vec<u32>, Vec<u32>) =
        rows.iter().partition(|&&row| column.number(row) == value);
    if column.numbers().is_some() && counts.len() > SHORT_SCALE {
        return (others, Some(value));
    }
    let with_common = |(place, row)| [Some(row), common.get(place).copied()];
    (others.into_iter().enumerate().flat_map(with_common).flatten().collect(), None)
}

fn describe(space: &SearchSpace, equation: &Equation, rows: &str) -> String {
    let Equation { model, rounded, remainders, .. } = equation;
    let mut text = format!("{} on {rows}", text::written(model, &space.sources));
    if !remainders.is_empty() {
        let amounts = Vec::from_iter(remainders.iter().copied().map(wording::number));
        text += ", apart from a term that only takes the values ";
        text += &wording::listed(&amounts, 8);
    } else if *rounded != Rounded::Nothing {
        text += ", to within rounding";
    }
    let signed = |&source: &usize| space.sources[source].least < 0.0;
    if model.is_product() && signed(&0) {
        text += ", ignoring signs";
    }
    if model.terms.iter().any(|(term, _)| matches!(term, Term::Clock(_))) {
        text += ", reading 1345 as the time 13:45";
    }
    if space.exact_only {
        text += ", counting the classes from 0";
    }
    text + "."
}
