//! Files that R opens: the limits on scripts, and the reader's rules on a table's cells.

use leakguard_core::Result;
use leakguard_core::read::cells::{Cell, Row};
use leakguard_core::read::columns::{Conventions, Source, read_columns};
use leakguard_core::read::layout::{header_rows, layout, separators};
use rustc_hash::FxHashSet;

use crate::entry::{optional, part};
use crate::raw::{self, View};
use crate::to_r::to_r;
use crate::value::list;

fn cells(list: View<'_>) -> Result<Vec<Cell<'_>>> {
    let numbers: &[f64] = optional(list, "numbers")?.unwrap_or_default();
    let stored = numbers.iter().copied().chain(std::iter::repeat(f64::NAN));
    let texts = raw::texts(raw::field(list, "text"))?.into_iter();
    Ok(texts.zip(stored).map(|(text, stored)| Cell { text, stored }).collect())
}

fn rows(grid: View<'_>) -> Result<Vec<Row<'_>>> {
    Ok(Row::all(&cells(grid)?, &part::<_, Vec<usize>>(grid, "widths")?))
}

fn source(column: View<'_>) -> Result<Source<'_>> {
    let marks = raw::field(column, "marks").unless_null().map(raw::texts).transpose()?;
    Ok(Source {
        name: part(column, "name")?,
        cells: cells(column)?,
        declared: part(column, "type")?,
        marks,
    })
}

entry_points!(
    mod read;

    fn rs_parse_limits(_: &Call) {
        to_r(&leakguard_core::code::PARSE_LIMITS)
    }

    fn rs_separators(_: &Call, text: &str, widths: Vec<(char, Vec<usize>)>) {
        to_r(&separators(text, &widths))
    }

    fn rs_header_rows(_: &Call, grid: View) {
        to_r(&header_rows(&rows(grid)?)?)
    }

    fn rs_layout(_: &Call, grid: View, header: u32, commas: bool, asked: [FxHashSet<u32>; 2]) {
        to_r(&layout(&rows(grid)?, header, commas, &asked)?)
    }

    fn rs_read_columns(call: &Call, columns: View, given: Conventions, earlier: Conventions) {
        let sources = raw::items(columns).map(source).collect::<Result<Vec<_>>>()?;
        let (columns, settled) = call.compute(|_| Ok(read_columns(&sources, &given, &earlier)))?;
        Ok(list!(columns = to_r(&columns)?, conventions = to_r(&settled)?))
    }
);
