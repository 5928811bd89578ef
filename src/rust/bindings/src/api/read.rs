//! Files that R opens: the limits on scripts, and the reader's rules on a table's cells.

use leakguard_core::read::cells::{Grid, Row};
use leakguard_core::read::columns::{Conventions, Source, read_columns};
use leakguard_core::read::layout::{check_widths, header_rows, hold_tables, layout, separators};
use rustc_hash::FxHashSet;

use crate::to_r::to_r;
use crate::value::list;

entry_points!(
    mod read;

    fn rs_hold_tables(_: &Call, sheet_widths: Vec<usize>) {
        to_r(&hold_tables(&sheet_widths))
    }

    fn rs_check_widths(_: &Call, widths: Vec<usize>, n_bytes: usize) {
        to_r(&check_widths(&widths, n_bytes)?)
    }

    fn rs_separators(_: &Call, text: &str, widths: Vec<(char, Vec<usize>)>) {
        to_r(&separators(text, &widths))
    }

    fn rs_header_rows(_: &Call, grid: Grid) {
        to_r(&header_rows(&Row::all(&grid))?)
    }

    fn rs_layout(_: &Call, grid: Grid, header: u32, commas: bool, asked: [FxHashSet<u32>; 2]) {
        to_r(&layout(&Row::all(&grid), header, commas, &asked)?)
    }

    fn rs_read_columns(call: &Call, from: Vec<Source>, given: Conventions, like: Conventions) {
        let (columns, settled) = call.compute(|_| Ok(read_columns(&from, &given, &like)))?;
        Ok(list!(columns = to_r(&columns)?, conventions = to_r(&settled)?))
    }
);
