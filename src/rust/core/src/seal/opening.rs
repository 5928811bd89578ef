//! Whether a test's rows were opened before, under this seal or another.

use serde::{Deserialize, Serialize};

use super::table::{SealedTable, Side};
use crate::data::identity::hash::digest;
use crate::data::identity::{Link, Linkage, RowIds, Step, Table, is_monotone};

/// What a ledger keeps of an opened test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opening {
    /// The test rows, named by their numbers in the table.
    pub rows: RowIds,
    /// Of the whole table, in any order of rows and columns.
    pub table: Option<u64>,
}

impl SealedTable<'_> {
    pub fn opening(&self) -> Opening {
        self.opening_of(&self.rows.table, &Vec::from_iter(self.on(Side::Test)))
    }

    /// `kept` has the columns to remember the `rows` by.
    pub(super) fn opening_of(&self, kept: &Table, rows: &[u32]) -> Opening {
        let whole = digest(self.sides.len(), &self.rows.table.in_name_order());
        Opening { rows: RowIds::new(kept, rows, &self.row_numbers()), table: Some(whole) }
    }

    pub(super) fn row_numbers(&self) -> Vec<u32> {
        (1..=self.sides.len() as u32).collect()
    }

    pub(super) fn is_test(&self, row: u32) -> bool {
        self.sides[row as usize] == Side::Test
    }

    /// Where the rows opened `earlier` are in this table, if it has them with the same outcome.
    pub(super) fn link(&self, earlier: &Opening) -> Option<Link> {
        if self.has_other_target(&earlier.rows) {
            return None;
        }
        let linkage = Linkage::new(&earlier.rows, &self.rows.table);
        linkage.by_name(&self.row_numbers()).or_else(|| linkage.by_value())
    }

    /// Whether any test row is among those opened `earlier`. `own` is this test's opening.
    pub fn overlaps(&self, own: &Opening, earlier: &Opening) -> bool {
        let link = self.link(earlier).unwrap_or_else(|| vec![None]);
        // Equal rows cannot be told apart once they have moved, so any of them may be a test row.
        let is_same_table = own.table == earlier.table;
        link.iter().any(|row| row.map_or(is_same_table, |row| self.is_test(row)))
    }

    /// Whether the earlier target is still a column, and this target is no transformation of it.
    fn has_other_target(&self, earlier: &RowIds) -> bool {
        let table = &self.rows.table;
        let before = table.predictors().iter().find(|it| Some(&it.name) == earlier.target.as_ref());
        before.zip(table.target()).is_some_and(|(before, now)| {
            is_monotone(Step::along(before).zip(Step::along(now))).is_none()
        })
    }
}
