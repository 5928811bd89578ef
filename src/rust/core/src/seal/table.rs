//! Tables as the seal sees them.

use crate::data::frame::Column;
use crate::data::identity::Table;

pub struct DeclaredTable<'a> {
    pub table: Table<'a>,
    /// Each row's number, or a hash of its name.
    pub names: Vec<u32>,
    pub group: Option<Column<'a>>,
    pub time: Option<Column<'a>>,
}

impl DeclaredTable<'_> {
    pub fn times(&self) -> Option<&[f64]> {
        self.time.as_ref()?.numbers()
    }

    /// The rows that a model can learn from.
    pub fn with_target(&self) -> Vec<u32> {
        let rows = 0..self.table.frame.n_rows as u32;
        self.table.target().map_or_else(|| rows.clone().collect(), |it| it.present(rows.clone()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Development,
    /// On neither side, for sharing a group or a time with the test rows.
    LeftOut,
    Test,
}

/// The whole table of a seal, in its order. It has a group only if test groups have to be unseen.
pub struct SealedTable<'a> {
    pub rows: DeclaredTable<'a>,
    pub sides: Vec<Side>,
}

impl<'a> SealedTable<'a> {
    /// `test` and `withheld` are row numbers from one. The withheld rows include the test rows.
    pub fn new(rows: DeclaredTable<'a>, test: &[usize], withheld: &[usize]) -> Self {
        let mut sides = vec![Side::Development; rows.table.frame.n_rows];
        withheld.iter().for_each(|row| sides[row - 1] = Side::LeftOut);
        test.iter().for_each(|row| sides[row - 1] = Side::Test);
        Self { rows, sides }
    }

    /// The rows of a side that have a target.
    pub fn on(&self, side: Side) -> impl Iterator<Item = u32> {
        self.rows.with_target().into_iter().filter(move |&row| self.sides[row as usize] == side)
    }
}
