//! The families of equations, and the order in which they are tried.

use rayon::prelude::*;

use super::exactness::{is_promising, judge};
use super::fit::Fit;
use super::model::{Model, Term};
use super::selection::Dictionary;
use super::tolerance::Equation;
use super::{SearchSpace, consensus, remainder};
use crate::Result;

/// With more terms than this, one fit cannot take them all.
const MOST_AT_ONCE: usize = 120;
/// Products and ratios are formed among this many columns.
const MOST_TO_COMBINE: usize = 20;
/// No logarithm of a real amount is larger.
const LARGEST_LOG: f64 = 40.0;
/// Nor is any markup or discount in per cent.
const LARGEST_PERCENTAGE: f64 = 60.0;
/// A fit this close can say which rows are wrong.
const GUIDING_MISFIT: f64 = 0.15;

pub const FAMILIES: usize = 8;

/// The equation with the fewest columns.
pub fn shortest(space: &SearchSpace) -> Result<Option<Equation>> {
    let columns = 1..space.sources.len();
    let clocks = columns.clone().filter(|&column| space.sources[column].is_clock).map(Term::Clock);
    let sums: Vec<Term> = columns.clone().map(Term::Plain).chain(clocks).collect();
    let mut search = Search { space, response: Term::Plain(0), terms: &sums, leads: Vec::new() };
    let additive = search.thorough()?;
    let leads = search.leads;
    if space.exact_only || additive.as_ref().is_some_and(|found| found.model.terms.len() <= 2) {
        return Ok(additive);
    }

    let mut factors: Vec<Term> = columns.clone().map(Term::Log).collect();
    for column in columns.clone().filter(|_| columns.len() <= MOST_TO_COMBINE) {
        let source = &space.sources[column];
        let scale = if source.greatest < 1.0 { 1 } else { 100 };
        if source.least > -f64::from(scale) && source.greatest <= LARGEST_PERCENTAGE {
            factors.extend([Term::Markup(column, scale), Term::Markup(column, -scale)]);
        }
    }
    let mut search = Search { space, response: Term::Log(0), terms: &factors, leads };
    let multiplicative = search.thorough()?;
    if let Some(found) = additive.into_iter().chain(multiplicative).min_by_key(length) {
        return Ok(Some(found));
    }

    let target = &space.sources[0];
    let may_be_logged = !target.whole && target.least.abs().max(target.greatest) < LARGEST_LOG;
    for response in [Term::Exp(0), Term::Exp10(0)].into_iter().filter(|_| may_be_logged) {
        let search = Search { space, response, terms: &sums, leads: Vec::new() };
        if let Some(found) = search.by_consensus() {
            return Ok(Some(found));
        }
    }

    let mut chosen: Vec<usize> = Vec::new();
    let leads = search.leads.iter().flat_map(|term| term.sources());
    for column in leads.chain(space.by_strength.iter().copied()) {
        if chosen.len() < MOST_TO_COMBINE && !chosen.contains(&column) {
            chosen.push(column);
        }
    }
    chosen.sort_unstable();
    let each = |term: fn(usize) -> Term| chosen.iter().map(move |&column| term(column));
    let pairs = || chosen.iter().flat_map(|&a| chosen.iter().map(move |&b| (a, b)));
    let ratios = || pairs().filter(|(a, b)| a != b).map(|(a, b)| Term::Ratio(a, b));
    let products = pairs().filter(|(a, b)| a <= b).map(|(a, b)| Term::Product(a, b));
    let mixed: [(Term, Vec<Term>); 4] = [
        (Term::Plain(0), each(Term::Plain).chain(each(Term::Log)).collect()),
        (Term::Log(0), each(Term::Plain).chain(each(Term::Log)).collect()),
        (Term::Plain(0), each(Term::Plain).chain(products).chain(ratios()).collect()),
        (Term::Inverse(0), each(Term::Inverse).chain(ratios()).collect()),
    ];
    let first = mixed.par_iter().find_map_first(|(response, terms)| {
        let mut search = Search { space, response: *response, terms, leads: Vec::new() };
        search.by_consensus().map(Ok).or_else(|| search.by_selection(256, 10, false).transpose())
    });
    first.transpose()
}

fn length(equation: &Equation) -> (bool, usize, usize) {
    (!equation.remainders.is_empty(), equation.model.members().len(), equation.model.terms.len())
}

/// A search for `response` as a weighted sum of some of `terms`.
struct Search<'a> {
    space: &'a SearchSpace<'a>,
    response: Term,
    terms: &'a [Term],
    /// Terms that explained much, though they made no equation.
    leads: Vec<Term>,
}

impl Search<'_> {
    fn thorough(&mut self) -> Result<Option<Equation>> {
        self.space.table.context.check()?;
        let mut found = self.by_consensus();
        let at_once =
            self.terms.len() <= MOST_AT_ONCE.min(self.space.rows.len().saturating_sub(8) / 2);
        if found.is_none() && at_once {
            // Columns with many gaps come last, where they cannot crowd out the others.
            let rows = &self.space.rows[..self.space.rows.len().min(200)];
            let mut terms = self.terms.to_vec();
            let sources = &self.space.sources;
            terms.sort_by_cached_key(|term| {
                rows.iter().filter(|&&row| !term.is_defined(sources, row)).count()
            });
            found = self.solve(&terms, None).0;
        }
        if found.as_ref().is_none_or(|found| length(found) > (false, 2, 2)) {
            let rows = if at_once { 400 } else { 1000 };
            let most = self.space.table.thresholds.equation_terms + 4;
            let by_selection = self.by_selection(rows, most, !at_once)?;
            found = found.into_iter().chain(by_selection).min_by_key(length);
        }
        Ok(found)
    }

    fn by_consensus(&self) -> Option<Equation> {
        let candidates = consensus::candidates(self.space, self.response, self.terms);
        let solved =
            candidates.iter().filter_map(|start| self.solve(&start.bare_terms(), Some(start)).0);
        solved.min_by_key(length)
    }

    /// Selects terms and fits them; then again, ignoring the rows that the first fit found wrong.
    fn by_selection(
        &mut self,
        rows: usize,
        most: usize,
        cancelling: bool,
    ) -> Result<Option<Equation>> {
        let mut guide: Option<Model> = None;
        for round in 0..2 {
            self.space.table.context.check()?;
            let dictionary =
                Dictionary::new(self.space, self.response, self.terms, rows, guide.as_ref());
            let Some(dictionary) = dictionary else { break };
            let chosen = dictionary.forward(most);
            self.leads.extend(chosen.iter().take(6));
            let (mut found, mut fit) = self.solve(&chosen, None);
            if found.is_none() && cancelling && round == 0 {
                self.space.table.context.check()?;
                let wider = [dictionary.cancelling(12), chosen].concat();
                let (solved, wider) = self.solve(&wider, None);
                found = solved;
                fit = fit.into_iter().chain(wider).min_by(|a, b| a.misfit.total_cmp(&b.misfit));
            }
            if found.is_some() {
                return Ok(found);
            }
            let Some(fit) = fit.filter(|fit| fit.misfit < GUIDING_MISFIT) else { break };
            guide = fit.pruned();
        }
        Ok(None)
    }

    /// The equation among these terms, if there is one, and the fit of them all.
    fn solve(&self, terms: &[Term], start: Option<&Model>) -> (Option<Equation>, Option<Fit>) {
        let (space, choices) = (self.space, self.terms.len());
        let Some(fit) = Fit::new(space, self.response, terms, start) else { return (None, None) };
        let loose = fit.model();
        let refit =
            |model: &Model| Fit::new(space, self.response, &model.bare_terms(), Some(model));
        let exact = || {
            let short = is_promising(space, &loose, fit.misfit).then(|| fit.pruned())??;
            let models = refit(&short)?.shortenings();
            models.iter().rev().find_map(|model| judge(space, &refit(model)?.model(), choices))
        };
        let nearly = || {
            (loose.is_sum() && fit.misfit < 1.0)
                .then(|| remainder::judge(space, &loose, choices))?
        };
        let sound = |found: &Equation| space.accepts(found);
        (exact().filter(sound).or_else(|| nearly().filter(sound)), Some(fit))
    }
}
