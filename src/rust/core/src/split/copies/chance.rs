//! How many rows would equal a given row by chance.
//!
//! Among `D` distinct rows, the expected number is `E = D * prod(q_j)`, where `q_j` is the chance
//! of agreeing with it in column `j` given agreement in the columns before. Each `q_j` is the
//! largest of three estimates from the other distinct rows: unconditional, given the one column
//! that says most about `j`, and given all earlier columns. Correlated columns therefore add little
//! evidence, and copies, being counted once, cannot make themselves look likely.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::matching::{can_label, cell};
use crate::data::frame::Column;
use crate::numeric::vector::range;
use crate::split::strata::scattered;

/// The distinct rows that a row is compared with, as a bit each.
const WORDS: usize = 16;
type RowSet = [u64; WORDS];
/// Further columns could only add evidence.
const MOST_COLUMNS: usize = 128;

pub(super) struct Model<'a> {
    n_distinct: f64,
    /// The rows compared with, ascending.
    reference: Vec<usize>,
    /// Most varied first.
    terms: Vec<Term<'a>>,
}

struct Term<'a> {
    column: &'a Column<'a>,
    /// The reference rows that have each value.
    having: FxHashMap<u64, RowSet>,
    /// For each reference row, the first with its value.
    first_alike: Vec<usize>,
    /// The earlier term that says most about this one.
    parent: Option<usize>,
    /// The chance of a value that no other reference row has.
    rare: f64,
}

fn size(set: &RowSet) -> f64 {
    set.iter().map(|word| word.count_ones()).sum::<u32>().into()
}

fn both(a: &RowSet, b: &RowSet) -> RowSet {
    std::array::from_fn(|word| a[word] & b[word])
}

impl<'a> Term<'a> {
    fn new(column: &'a Column<'a>, reference: &[usize]) -> Self {
        let mut having: FxHashMap<u64, RowSet> = FxHashMap::default();
        let mut first = FxHashMap::default();
        let mut first_alike = Vec::with_capacity(reference.len());
        for (index, &row) in reference.iter().enumerate() {
            having.entry(cell(column, row)).or_default()[index / 64] |= 1 << (index % 64);
            first_alike.push(*first.entry(cell(column, row)).or_insert(index));
        }
        Self { column, having, first_alike, parent: None, rare: 1.0 / reference.len() as f64 }
    }

    /// How often rows that agree in `earlier` agree here too, shrunk when few do.
    fn agreement_given(&self, earlier: &Term) -> f64 {
        let pairs = earlier.first_alike.iter().enumerate().filter(|(index, first)| index != *first);
        let (agree, all) = pairs.fold((0, 0), |(agree, all), (index, &first)| {
            (agree + u32::from(self.first_alike[index] == self.first_alike[first]), all + 1)
        });
        f64::from(agree) / f64::from(all + 5)
    }
}

/// A measurement's values at the given rows. Codes, and whole numbers that fill their range, have
/// no room between their values, so a rare one is no surprise.
fn measurements(term: &Term, rows: &[usize]) -> Option<Vec<f64>> {
    let values = term.column.numbers()?;
    let values: Vec<f64> = rows.iter().map(|&row| values[row]).collect();
    let (low, high) = range(&values);
    (!can_label(term.column) || high - low > 3.0 * term.having.len() as f64).then_some(values)
}

/// Whether `y` only rises, or only falls, along `order`.
fn is_monotone(y: &[f64], order: &[usize]) -> bool {
    let along = || order.iter().map(|&index| y[index]);
    order.len() >= 8 && (along().is_sorted() || along().rev().is_sorted())
}

/// Whether the values use more digits than anyone would type or round to.
fn is_unrounded(values: &[f64]) -> bool {
    let long = |value: &&f64| format!("{value:.7e}").parse() != Ok(**value);
    2 * values.iter().take(32).filter(long).count() > values.len().min(32) && !is_grid(values)
}

/// Whether neighbouring gaps are mostly alike, as in the logarithms of whole numbers. A ninth of
/// them are for random values.
fn is_grid(values: &[f64]) -> bool {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let alike = |run: &&[f64]| (0.8..1.25).contains(&((run[2] - run[1]) / (run[1] - run[0])));
    4 * sorted.windows(3).filter(alike).count() > values.len() + 8
}

impl<'a> Model<'a> {
    pub fn new(columns: &[&'a Column<'a>], distinct: &[usize]) -> Self {
        let reference: Vec<usize> =
            scattered(distinct.len(), 64 * WORDS).map(|at| distinct[at]).collect();
        let mut ranked: Vec<Term> =
            columns.par_iter().map(|column| Term::new(column, &reference)).collect();
        ranked.retain(|term| term.having.len() > 1);
        // Names break ties, so that the order of the columns cannot matter.
        ranked.sort_by_key(|term| (std::cmp::Reverse(term.having.len()), &term.column.name));
        ranked.truncate(MOST_COLUMNS);

        let n_distinct = distinct.len() as f64;
        let (mut terms, mut orders): (Vec<Term>, Vec<Vec<usize>>) = Default::default();
        for mut term in ranked {
            let is_key = term.having.len() == reference.len();
            match measurements(&term, &reference) {
                // A rescaled or transformed column repeats the evidence of its source.
                Some(values) if orders.iter().any(|order| is_monotone(&values, order)) => continue,
                Some(values) if is_key && is_unrounded(&values) => term.rare /= 1e4,
                None if is_key && !terms.is_empty() => continue,
                _ => {}
            }
            if let Some(values) = term.column.numbers().filter(|_| is_key) {
                let mut order: Vec<usize> = (0..reference.len()).collect();
                order.sort_by(|&a, &b| values[reference[a]].total_cmp(&values[reference[b]]));
                orders.push(order);
            }
            let agreements = terms.iter().map(|earlier| term.agreement_given(earlier)).enumerate();
            term.parent = agreements.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
            terms.push(term);
        }
        Self { n_distinct, reference, terms }
    }

    pub fn expected_equals(&self, row: usize) -> f64 {
        let mut others = [0; WORDS];
        let (full, rest) = (self.reference.len() / 64, self.reference.len() % 64);
        others[..full].fill(u64::MAX);
        others.iter_mut().skip(full).take(1).for_each(|word| *word = (1 << rest) - 1);
        if let Ok(index) = self.reference.binary_search(&row) {
            others[index / 64] ^= 1 << (index % 64);
        }
        let agreeing = |term: &Term| {
            term.having.get(&cell(term.column, row)).map_or([0; WORDS], |set| both(set, &others))
        };
        let (mut expected, mut alike, n_others) = (self.n_distinct, others, size(&others).max(1.0));
        for term in &self.terms {
            let agree = agreeing(term);
            let alone = (size(&agree) / n_others).max(term.rare);
            let given =
                |set: &RowSet, prior: f64| (size(&both(set, &agree)) + prior) / (size(set) + 1.0);
            let parent = term.parent.map_or(alone, |at| given(&agreeing(&self.terms[at]), alone));
            let pairwise = alone.max(parent);
            expected *= pairwise.max(given(&alike, pairwise));
            alike = both(&alike, &agree);
            if expected < 1e-12 {
                break;
            }
        }
        expected
    }
}
