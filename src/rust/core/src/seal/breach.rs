//! Whether a model has seen what a seal withholds.
//!
//! A row that merely equals a sealed one is not that row. Where row names have survived, they tell
//! equal rows apart. Otherwise values are counted: a model is at fault when it trained on a row's
//! values more often than the development rows hold them.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::record::{TrainingRecord, scale_of};
use super::table::{SealedTable, Side};
use crate::data::identity::hash::{counts, row_hashes};
use crate::data::identity::{Link, Linkage};

/// By how many standard deviations the withheld rows that were seen must outnumber coincidences.
const DEVIATIONS: f64 = 4.0;
/// A target whose spread differs by more than this factor is in other units.
const SPREAD_RATIO: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Breach {
    SealedRows,
    /// Rows that the split put on neither side.
    LeftOutRows,
    SealedEntities,
    LaterRows,
    /// Rows from outside the table, whose groups or times the model did not record.
    UndeclaredRows,
    /// Development rows whose target was transformed, so that errors on the test mean nothing.
    OtherUnits,
}

/// For each key of the table, its rows on each [`Side`].
type Occurrences = FxHashMap<u64, [u32; 3]>;

impl SealedTable<'_> {
    pub fn breach(&self, record: &TrainingRecord) -> Option<Breach> {
        let linkage = Linkage::new(&record.rows, &self.rows.table);
        let (mut trained, keys) = linkage.exact_keys();
        let mut link = None;
        for names in self.numberings() {
            let Some(found) = linkage.by_name(&names) else { continue };
            let rows = found.iter().zip(&trained);
            let sides = rows.map(|(row, key)| row.filter(|&row| keys[row as usize] == *key));
            let sides =
                sides.map(|row| Some(self.sides[row? as usize])).collect::<Option<Vec<_>>>();
            if let Some(sides) = sides {
                let seen = sides.into_iter().max().and_then(breach_of);
                return seen.or_else(|| self.declared_breach(record, false));
            }
            link.get_or_insert(found);
        }
        let mut table = Occurrences::default();
        for row in self.rows.with_target().into_iter().map(|row| row as usize) {
            table.entry(keys[row]).or_default()[self.sides[row] as usize] += 1;
        }
        let n_exact = trained.iter().filter(|key| table.contains_key(key)).count();
        let link = link.or_else(|| (n_exact < trained.len()).then(|| linkage.by_value())?);
        // While most rows are unchanged, a changed one can be cleared but is no evidence.
        let is_changed = 2 * n_exact <= trained.len();
        for (key, row) in trained.iter_mut().zip(link.iter().flatten()) {
            let Some(row) = row.map(|row| row as usize) else { continue };
            if is_changed || (self.sides[row] == Side::Development && !table.contains_key(key)) {
                *key = keys[row];
            }
        }
        let has_outside_rows = trained.iter().any(|key| !table.contains_key(key));
        let other_units = |link: &Link| linkage.target_differs(link) && self.is_rescaled(record);
        (furthest_side(trained, &table).and_then(breach_of))
            .or_else(|| link.filter(other_units).map(|_| Breach::OtherUnits))
            .or_else(|| self.declared_breach(record, has_outside_rows))
    }

    /// What the training rows may be called: by their number among the development rows, as in a
    /// tibble, by their name in the table, or by their number in it.
    fn numberings(&self) -> [Vec<u32>; 3] {
        let mut numbers = 1..;
        let number = |&side| (side == Side::Development).then(|| numbers.next())?;
        let development = self.sides.iter().map(number).map(Option::unwrap_or_default).collect();
        [development, self.rows.names.clone(), self.row_numbers()]
    }

    /// Rounding or clipping a target leaves it in its units.
    fn is_rescaled(&self, record: &TrainingRecord) -> bool {
        let development = Vec::from_iter(self.on(Side::Development));
        let ours = self.rows.table.target().and_then(|target| scale_of(target, &development));
        ours.zip(record.scale).is_some_and(|((mean, spread), (other_mean, other_spread))| {
            let (narrow, wide) = (spread.min(other_spread), spread.max(other_spread));
            (mean - other_mean).abs() > wide || wide > SPREAD_RATIO * narrow
        })
    }

    fn declared_breach(&self, record: &TrainingRecord, has_outside_rows: bool) -> Option<Breach> {
        let unrecorded = has_outside_rows.then_some(Breach::UndeclaredRows);
        let of_groups = self.rows.group.as_ref().and_then(|group| {
            let Some(trained) = &record.groups else { return unrecorded };
            let hashes = record.rows.hasher.unwrap_or(row_hashes)(self.sides.len(), &[group]);
            let is_trained = |row: u32| trained.binary_search(&hashes[row as usize]).is_ok();
            self.on(Side::Test).any(is_trained).then_some(Breach::SealedEntities)
        });
        of_groups.or_else(|| {
            let times = self.rows.times()?;
            let Some(latest) = record.latest else { return unrecorded };
            self.on(Side::Test)
                .any(|row| times[row as usize] <= latest)
                .then_some(Breach::LaterRows)
        })
    }
}

fn breach_of(seen: Side) -> Option<Breach> {
    match seen {
        Side::Development => None,
        Side::LeftOut => Some(Breach::LeftOutRows),
        Side::Test => Some(Breach::SealedRows),
    }
}

/// The withheld side whose rows are needed to account for the `trained` keys, if any is.
fn furthest_side(trained: Vec<u64>, table: &Occurrences) -> Option<Side> {
    let trained = counts(trained);
    let occurrences = |key| table.get(key).copied().unwrap_or_default();
    let found: Vec<(u32, [u32; 3])> =
        trained.iter().map(|(key, &n)| (n, occurrences(key))).collect();
    let n_test_keys = table.values().filter(|[.., test]| *test > 0).count();
    if found.len() == n_test_keys && found.iter().all(|(n, [.., test])| n == test) {
        return Some(Side::Test);
    }
    // Once rows are repeated or added, a count above the development rows' shows nothing.
    let is_resampled = found.iter().any(|(n, sides)| *n > sides.iter().sum());
    let seen = found.iter().filter(|&&(n, [development, left_out, test])| {
        left_out + test > 0 && n > development && (development == 0 || !is_resampled)
    });
    let n_outside = found.iter().filter(|(_, sides)| *sides == [0; 3]).count();
    let by_chance = n_outside as f64 * coincidence_rate(table);
    let is_telling = seen.clone().count() as f64 > by_chance + DEVIATIONS * by_chance.sqrt();
    let side =
        |&(_, [.., test]): &(u32, [u32; 3])| if test > 0 { Side::Test } else { Side::LeftOut };
    seen.filter(|_| is_telling).map(side).max()
}

/// For each row from another table that equals no row here, how many would equal a withheld one.
/// It is judged by how many withheld rows equal a development row.
fn coincidence_rate(table: &Occurrences) -> f64 {
    let (mut shared, mut apart, mut n_withheld, mut n_development) = (0.0, 1.0, 0, 0);
    for &[development, left_out, test] in table.values() {
        n_withheld += left_out + test;
        n_development += development;
        match (development, left_out + test) {
            (_, 0) => {}
            (0, _) => apart += 1.0,
            _ => shared += 1.0,
        }
    }
    shared / apart * f64::from(n_withheld) / f64::from(n_development)
}
