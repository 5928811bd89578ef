//! Counts the looks at a table, and keeps small, nameless entries for the record that outlasts R.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::opening::Opening;
use super::table::{DeclaredTable, SealedTable, Side};
use crate::data::frame::{Column, Frame};
use crate::data::identity::{RowIds, Table};
use crate::store::payload::{OPENING, Payload};
use crate::{Context, Result};

/// An entry of the record keeps this many test rows, and this many of their predictors.
const KEPT_ROWS: usize = 128;
const KEPT_PREDICTORS: usize = 16;
/// Linking an entry takes a pass over the table. An opening passes over this many rows in all, or
/// else links this many entries that share a column's name with the table.
const LINKED_ROWS: usize = 200_000;
const FEWEST_LINKED: usize = 4;
/// The record keeps this many looks, for this many days.
const MOST_LOOKS: usize = 250;
const MOST_DAYS: f64 = 365.0;

/// An entry of a ledger or of the record.
pub struct Look {
    pub opening: Opening,
    /// A hash of its outcomes and predictions.
    pub key: String,
    pub has_reason: bool,
}

/// How a look stands to the earlier ones.
#[derive(Serialize)]
pub struct History {
    /// This test's own opening, and the hash of its table, for a new entry.
    rows: Payload,
    table: String,
    same_table: Vec<bool>,
    /// The first that may have opened some of these rows, and the one that this look repeats.
    overlapped: Option<u32>,
    repeated: Option<u32>,
    /// This look's place among the different looks at its table, from one.
    number: u32,
    /// With the later looks that were given no reason. One that had a reason was taken in the
    /// knowledge that this one stands.
    count: u32,
}

/// The positions of the looks that the record keeps, from their ages in days, oldest first.
pub fn kept_looks(ages: &[f64]) -> Vec<u32> {
    let recent =
        Vec::from_iter((0..ages.len() as u32).filter(|&at| ages[at as usize] <= MOST_DAYS));
    recent[recent.len().saturating_sub(MOST_LOOKS)..].to_vec()
}

impl SealedTable<'_> {
    /// Of a look that has one of `keys`. The record's openings are `sampled`, and a ledger's whole.
    pub fn history(
        &self,
        earlier: &[Look],
        keys: &[String],
        sampled: bool,
        context: &Context,
    ) -> Result<History> {
        let table = if sampled { &self.nameless() } else { self };
        let own = if sampled { table.sampled_opening() } else { table.opening() };
        let overlap = |it: &Look| context.check().map(|()| table.overlaps(&own, &it.opening));
        let overlaps: Vec<bool> = match sampled {
            true => table.at_this_table(&own, earlier, context)?,
            false => earlier.iter().map(overlap).collect::<Result<_>>()?,
        };
        let is_same = |at: &usize| overlaps[*at] || earlier[*at].opening.table == own.table;
        let all = || 0..earlier.len();
        let repeated = all().find(|&at| overlaps[at] && keys.contains(&earlier[at].key));
        let place = repeated.unwrap_or(earlier.len());
        let number = (0..place).filter(is_same).count() as u32 + 1;
        let later = all().skip(place + 1).filter(is_same).filter(|&at| !earlier[at].has_reason);
        Ok(History {
            rows: OPENING.pack(&own)?,
            table: format!("{:016x}", own.table.unwrap_or(0)),
            same_table: all().map(|at| is_same(&at)).collect(),
            overlapped: all().find(|&at| overlaps[at]).map(|at| at as u32),
            repeated: repeated.map(|at| at as u32),
            number,
            count: number + later.count() as u32,
        })
    }

    /// The same table under hashes of its columns' names.
    fn nameless(&self) -> SealedTable<'_> {
        let Table { frame, has_target } = &self.rows.table;
        let columns = frame.columns.iter().map(|column| Column {
            name: format!("{:012x}", xxh3_64(column.name.as_bytes()) >> 16),
            ..column.borrowed()
        });
        let frame = Frame { n_rows: frame.n_rows, columns: columns.collect() };
        let table = Table { frame, has_target: *has_target };
        let rows = DeclaredTable { table, names: Vec::new(), group: None, time: None };
        SealedTable { rows, sides: self.sides.clone() }
    }

    /// An opening of bounded size: evenly spaced test rows, and the predictors first by name.
    fn sampled_opening(&self) -> Opening {
        let Table { frame, has_target } = &self.rows.table;
        let columns = self.rows.table.in_name_order().into_iter().take(1 + KEPT_PREDICTORS);
        let frame =
            Frame { n_rows: frame.n_rows, columns: columns.map(Column::borrowed).collect() };
        let test = Vec::from_iter(self.on(Side::Test));
        let n_kept = test.len().min(KEPT_ROWS);
        let kept = Vec::from_iter((0..n_kept).map(|at| test[at * test.len() / n_kept]));
        let table = Table { frame, has_target: *has_target };
        self.opening_of(&table, &kept)
    }

    /// Which of the `earlier` openings, oldest first, were at this table: at the very same, or at a
    /// version of it whose opened rows are among these test rows.
    fn at_this_table(
        &self,
        own: &Opening,
        earlier: &[Look],
        context: &Context,
    ) -> Result<Vec<bool>> {
        let frame = &self.rows.table.frame;
        let names = FxHashSet::from_iter(frame.columns.iter().map(|column| &column.name));
        let n_shared = |opening: &Opening| {
            let RowIds { target, predictors, .. } = &opening.rows;
            predictors.iter().chain(target).filter(|name| names.contains(name)).count()
        };
        let mut likeliest = Vec::from_iter(earlier.iter().rev().map(|look| &look.opening));
        likeliest.sort_by_cached_key(|opening| std::cmp::Reverse(n_shared(opening)));

        let mut settled = FxHashMap::from_iter([(own.table, true)]);
        let (affordable, mut n_linked) = (LINKED_ROWS / frame.n_rows.max(1), 0);
        for opening in likeliest {
            if settled.contains_key(&opening.table) {
                continue;
            }
            if n_linked >= affordable && (n_linked >= FEWEST_LINKED || n_shared(opening) == 0) {
                break;
            }
            context.check()?;
            n_linked += 1;
            match self.link(opening) {
                // Another look at that version may have opened other rows.
                Some(link) if !link.iter().flatten().any(|&row| self.is_test(row)) => {}
                link => _ = settled.insert(opening.table, link.is_some()),
            }
        }
        Ok(earlier.iter().map(|look| settled.get(&look.opening.table) == Some(&true)).collect())
    }
}
