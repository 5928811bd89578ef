//! Some rows of a frame, without a copy, and with no way to the other rows.

use std::borrow::Cow;

use super::frame::{ColumnType, Frame, Values, gather};
use crate::numeric::simd::{prefetch_beyond, vectorised};

#[derive(Clone, Copy)]
pub struct FrameView<'a> {
    frame: &'a Frame<'a>,
    /// `None` for all rows in order, which read faster without the indices.
    rows: Option<&'a [u32]>,
}

pub struct ColumnView<'a> {
    pub name: &'a str,
    pub column_type: ColumnType,
    /// If false, no view of the frame has a missing value here.
    pub may_have_missing: bool,
    pub values: ValuesView<'a>,
}

pub enum ValuesView<'a> {
    Numbers(Selection<'a, f64>),
    Categories { codes: Selection<'a, u32>, labels: &'a [String] },
}

impl<'a> FrameView<'a> {
    pub fn new(frame: &'a Frame<'a>, rows: Option<&'a [u32]>) -> Self {
        Self { frame, rows }
    }

    pub fn n_rows(&self) -> usize {
        self.rows.map_or(self.frame.n_rows, <[u32]>::len)
    }

    pub fn n_columns(&self) -> usize {
        self.frame.columns.len()
    }

    pub fn column(&self, at: usize) -> ColumnView<'a> {
        let (column, rows) = (&self.frame.columns[at], self.rows);
        let values = match &column.values {
            Values::Numbers(values) => ValuesView::Numbers(Selection { values, rows }),
            Values::Categories { codes, labels } => {
                ValuesView::Categories { codes: Selection { values: codes, rows }, labels }
            }
        };
        let (column_type, may_have_missing) = (column.column_type, column.has_missing);
        ColumnView { name: &column.name, column_type, may_have_missing, values }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Selection<'a, T> {
    values: &'a [T],
    rows: Option<&'a [u32]>,
}

impl<'a, T: Copy + Default> Selection<'a, T> {
    pub fn all(values: &'a [T]) -> Self {
        Self { values, rows: None }
    }

    pub fn iter(self) -> impl Iterator<Item = T> {
        let n_rows = self.rows.map_or(self.values.len(), <[u32]>::len);
        (0..n_rows).map(move |at| self.values[self.rows.map_or(at, |rows| rows[at] as usize)])
    }

    pub fn gathered(self) -> Cow<'a, [T]> {
        self.rows.map_or(Cow::Borrowed(self.values), |rows| gather(self.values, rows).into())
    }

    /// Fills `out` with the converted values from position `start` on.
    #[inline(always)]
    pub fn read(self, start: usize, out: &mut [f64], convert: impl Fn(T) -> f64) {
        vectorised!(self.convert_into(start, out, convert));
    }

    /// Takes `convert` by value, so that no write to `out` can change what it holds.
    #[inline(always)]
    fn convert_into(self, start: usize, out: &mut [f64], convert: impl Fn(T) -> f64) {
        let range = start..start + out.len();
        let Some(rows) = self.rows else {
            for (out, values) in out.chunks_mut(128).zip(self.values[range].chunks(128)) {
                values.iter().step_by(8).for_each(prefetch_beyond);
                out.iter_mut().zip(values).for_each(|(to, &x)| *to = convert(x));
            }
            return;
        };
        // Picking first leaves a conversion without bounds checks, which vectorises.
        let mut picked = [T::default(); 128];
        for (out, rows) in out.chunks_mut(128).zip(rows[range].chunks(128)) {
            let values = rows.iter().map(|&row| &self.values[row as usize]);
            let values = values.inspect(|value| prefetch_beyond(*value));
            picked.iter_mut().zip(values).for_each(|(to, &x)| *to = x);
            out.iter_mut().zip(&picked).for_each(|(to, &x)| *to = convert(x));
        }
    }
}
