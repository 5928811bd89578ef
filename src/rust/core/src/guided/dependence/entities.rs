//! Things with several rows: the values of one column, or a set of columns that recurs together.
//!
//! Two rows that agree in some of an entity's columns are often of one entity, and so agree in its
//! other columns more than chance allows. A set grows by the column with the highest such agreement
//! (Cohen's kappa), which rises towards 1 as the set comes to identify the entity.

use rayon::prelude::*;

use super::table::{Candidate, Kind, LEAST_Z, SCORED_ROWS, Similarity, Table, by_key};
use crate::data::frame::{Column, ColumnType, Values};
use crate::data::identity::hash::combine;
use crate::numeric::bits::{mix, sort_key};
use crate::split::copies::cell;
use crate::{Context, Result};

const SEARCHED_ROWS: usize = 3000;
/// The most varied columns are searched, and the first few of them start a set.
const MOST_COLUMNS: usize = 60;
const SEEDS: usize = 8;
const LONGEST_SET: usize = 8;
/// A row is paired with this many of those that share its key.
const PARTNERS: usize = 8;
const LEAST_AGREEMENT_Z: f64 = 4.0;
/// From this kappa on, a set is worth scoring.
const RECURRING: f64 = 0.3;
/// From this kappa on, a column adds nothing to a set: it is constant within its entities.
const CONSTANT: f64 = 0.98;
/// A kappa that falls below this share of the last one is that of a column that varies within them.
const LEAST_KAPPA_KEPT: f64 = 0.7;
/// Fewer values are a category, and up to `FEWEST_CERTAIN` they may be.
const FEWEST_UNITS: usize = 8;
const FEWEST_CERTAIN: usize = 15;
/// Units are even if they are worth this share of as many equal ones.
const EVEN: f64 = 0.8;
/// The share of a number's similarity that its neighbouring values must not explain.
const LEAST_ROUGHNESS: f64 = 0.4;
/// An entity may have this many of the scored rows, or more if there are few entities.
const ROWS_PER_ENTITY: usize = 25;
const MOST_CANDIDATES: usize = 6;

#[derive(Clone)]
struct Set<'a> {
    columns: Vec<&'a Column<'a>>,
    similarity: Similarity,
    /// The further columns that are constant within its entities.
    n_constant: usize,
    is_named: bool,
}

/// One number's keys sort as it does. A missing value is a value of a set, but ties no rows alone.
fn key(columns: &[&Column], row: u32) -> u64 {
    let row = row as usize;
    match columns {
        [only] if only.is_missing(row) => combine(1, row as u64),
        [Column { values: Values::Numbers(values), .. }] => {
            sort_key(values[row]) as u64 ^ (1 << 63)
        }
        _ => columns.iter().fold(0, |hash, column| combine(hash, cell(column, row))),
    }
}

/// The share of the rows whose key another has, and the chance that two have the same.
fn repetition(keyed: &[(u64, u32)]) -> (f64, f64) {
    let sizes = || keyed.chunk_by(|a, b| a.0 == b.0).map(|unit| unit.len() as f64);
    let count = keyed.len() as f64;
    let pairs: f64 = sizes().map(|size| size * (size - 1.0)).sum();
    (sizes().filter(|&size| size > 1.0).sum::<f64>() / count, pairs / (count * (count - 1.0)))
}

/// Rows from all over the table if that shows their repeats, and otherwise all rows of some keys.
fn keyed_sample(table: &Table, columns: &[&Column]) -> Vec<(u64, u32)> {
    let keyed = |row: u32| (key(columns, row), row);
    let spread = by_key(table.spread(SEARCHED_ROWS).map(keyed));
    if spread.len() == table.rows.len() || repetition(&spread).0 >= 0.8 {
        return spread;
    }
    let limit = u64::MAX / table.rows.len() as u64 * SEARCHED_ROWS as u64;
    by_key(table.rows.iter().map(|&row| keyed(row)).filter(|it| combine(2, it.0) <= limit))
}

/// Whether one number only rises, or only falls, with the other: a recoding, not an attribute.
fn is_recoding(sorted: &[(u64, u32)], other: &Column) -> bool {
    let Some(values) = other.numbers() else { return false };
    let along = || sorted.iter().map(|it| values[it.1 as usize]).filter(|x| !x.is_nan());
    along().is_sorted() || along().rev().is_sorted()
}

/// The best set that grows from `seed`. `pool` has each column's chance of agreement.
fn grow<'a>(
    table: &Table,
    seed: &'a Column<'a>,
    pool: &[(&'a Column<'a>, f64)],
) -> Option<Set<'a>> {
    let (mut columns, mut last_kappa, mut sets) = (vec![seed], 0.0, Vec::new());
    while columns.len() <= LONGEST_SET {
        let keyed = keyed_sample(table, &columns);
        let at_lag = |lag| keyed.iter().zip(keyed.iter().skip(lag)).filter(|(a, b)| a.0 == b.0);
        let pairs = (1..=PARTNERS).flat_map(at_lag).map(|(a, b)| [a.1, b.1]);
        let pairs: Vec<[u32; 2]> =
            pairs.filter(|&[a, b]| table.group(a) != table.group(b)).collect();
        let kappa = |&(column, by_chance): &(&'a Column<'a>, f64)| {
            let agree = |[a, b]: &&[u32; 2]| cell(column, *a as usize) == cell(column, *b as usize);
            let count = pairs.len() as f64;
            let excess = pairs.iter().filter(agree).count() as f64 - by_chance * count;
            let z = excess / (count * by_chance * (1.0 - by_chance) + 1.0).sqrt();
            (z >= LEAST_AGREEMENT_Z).then(|| (excess / (count * (1.0 - by_chance)), column))
        };
        let unused = pool.iter().filter(|(it, _)| columns.iter().all(|own| own.name != it.name));
        let (mut constant, varying): (Vec<_>, Vec<_>) =
            unused.filter_map(kappa).partition(|(kappa, _)| *kappa >= CONSTANT);
        constant.retain(|(_, column)| columns.len() > 1 || !is_recoding(&keyed, column));
        if last_kappa >= RECURRING || !constant.is_empty() {
            let similarity = table.similarity(keyed.into_iter());
            let n_constant = constant.len();
            sets.push(Set { columns: columns.clone(), similarity, n_constant, is_named: false });
        }
        match varying.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((kappa, column)) if kappa >= LEAST_KAPPA_KEPT * last_kappa => {
                columns.push(column);
                last_kappa = kappa;
            }
            _ => break,
        }
    }
    sets.into_iter().filter(Set::is_worth_scoring).max_by(|a, b| a.rank().total_cmp(&b.rank()))
}

impl<'a> Set<'a> {
    fn is_worth_scoring(&self) -> bool {
        let Similarity { n_units, effective_units, .. } = self.similarity;
        self.similarity.is_evident()
            && n_units >= FEWEST_UNITS
            && 2.0 * effective_units >= FEWEST_UNITS as f64
    }

    /// An id is easier to declare than the columns that describe its entity.
    fn rank(&self) -> f64 {
        let is_label =
            matches!(self.columns[..], [Column { values: Values::Categories { .. }, .. }]);
        self.similarity.strength() * if is_label { 1.2 } else { 1.0 } + f64::from(self.is_named)
    }

    /// Close values of a measurement have close targets; close codes do not.
    fn of_column(column: &'a Column<'a>, similarity: Similarity, is_named: bool) -> Option<Self> {
        let roughness = 1.0 - similarity.of_neighbours / similarity.correlation;
        let is_code = match column.column_type {
            ColumnType::Factor | ColumnType::Text => true,
            _ => {
                similarity.n_units >= FEWEST_CERTAIN
                    && roughness >= LEAST_ROUGHNESS
                    && roughness * similarity.z >= LEAST_Z
            }
        };
        let set = Self { columns: vec![column], similarity, n_constant: 0, is_named };
        (is_named && similarity.n_units >= 3 || is_code && set.is_worth_scoring()).then_some(set)
    }

    /// Entities are at least as many as the rows of each, or else about equal in size. The levels
    /// of a category are few and uneven.
    fn is_certain(&self, n_units: usize, n_rows: usize) -> bool {
        let Similarity { effective_units, n_units: n_repeated, .. } = self.similarity;
        let is_even = effective_units >= EVEN * n_repeated as f64;
        let fewest = FEWEST_CERTAIN.max(n_rows.isqrt() / if is_even { 4 } else { 1 });
        let has_attributes = self.columns.len() == 1 && self.n_constant >= 2;
        self.is_named
            || has_attributes
            || n_units >= fewest && effective_units >= EVEN * FEWEST_CERTAIN as f64
    }

    /// Whole entities, since a sample of rows would hold one row of each.
    fn candidate(&self, table: &Table) -> Candidate {
        let keys: Vec<u64> = (0..table.data.target.n_rows() as u32)
            .map(|row| mix(key(&self.columns, row)))
            .collect();
        let keyed = by_key(table.rows.iter().map(|&row| (keys[row as usize], row)));
        let entities = || keyed.chunk_by(|a, b| a.0 == b.0);
        let n_units = entities().count();
        let most = if keyed.len() > SCORED_ROWS {
            ROWS_PER_ENTITY.max(SCORED_ROWS / n_units)
        } else {
            usize::MAX
        };
        let numbered = entities()
            .zip(0..)
            .flat_map(|(rows, unit)| rows.iter().take(most).map(move |it| (it.1, unit)));
        let (rows, units) = numbered.take(SCORED_ROWS).unzip();
        let names = self.columns.iter().map(|column| column.name.clone()).collect();
        let could_be_category = !self.is_certain(n_units, keyed.len());
        let candidate = Candidate::new(Kind::Entity, names, rows, units);
        Candidate { keys: Some(keys), n_units, could_be_category, ..candidate }
    }
}

/// The likeliest first. The `named` columns are entities whatever their values show.
pub fn candidates(table: &Table, named: &[&str], context: &Context) -> Result<Vec<Candidate>> {
    let read = |&column: &_| {
        context.check()?;
        let keyed = keyed_sample(table, &[column]);
        let repeats = repetition(&keyed).0 > 0.0;
        Ok(repeats.then(|| {
            let cells =
                by_key(table.spread(SEARCHED_ROWS).map(|row| (cell(column, row as usize), row)));
            (column, repetition(&cells).1, table.similarity(keyed.into_iter()))
        }))
    };
    let read: Vec<_> = table.columns.par_iter().map(read).collect::<Result<_>>()?;
    let mut repeating: Vec<(&Column, f64, Similarity)> = read.into_iter().flatten().collect();
    repeating.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.name.cmp(&b.0.name)));
    // The rows of one date are a matter of time.
    repeating.retain(|it| !it.0.column_type.is_dated());

    let pool: Vec<_> = repeating.iter().take(MOST_COLUMNS).map(|it| (it.0, it.1)).collect();
    let seeds: Vec<_> = repeating.iter().filter(|it| it.2.coverage >= 0.1).take(SEEDS).collect();
    let grown = seeds.par_iter().map(|seed| context.check().map(|()| grow(table, seed.0, &pool)));
    let mut sets: Vec<Set> = grown.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    sets.extend(repeating.iter().filter_map(|&(column, _, similarity)| {
        Set::of_column(column, similarity, named.contains(&&*column.name))
    }));
    sets.sort_by(|a, b| b.rank().total_cmp(&a.rank()));
    // Several seeds grow into one set.
    sets.dedup_by(|a, b| {
        a.similarity.n_units == b.similarity.n_units
            && (a.similarity.z - b.similarity.z).abs() < 1e-6
    });
    Ok(sets.par_iter().take(MOST_CANDIDATES).map(|set| set.candidate(table)).collect())
}
