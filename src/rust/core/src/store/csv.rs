//! Tables as CSV, in which no text can run as a spreadsheet's formula.

use std::io::Write;

use rayon::prelude::*;

use crate::data::frame::{Column, ColumnType, Frame, Values};
use crate::{Context, Result};

const BLOCK_ROWS: usize = 4096;
const MISSING: &[u8] = b"NA";

/// The file in consecutive pieces. Text is always quoted, and no number loses a digit.
pub fn csv(table: &Frame, context: &Context) -> Result<Vec<Vec<u8>>> {
    let quote_labels = |column: &Column| column.labels().iter().map(|label| quote(label)).collect();
    let cells: Vec<Vec<String>> = table.columns.iter().map(quote_labels).collect();
    let block = |start: usize| {
        context.check()?;
        let mut out = Vec::new();
        for row in start..table.n_rows.min(start + BLOCK_ROWS) {
            for (column, cells) in table.columns.iter().zip(&cells) {
                match &column.values {
                    Values::Numbers(values) => {
                        write_number(values[row], column.column_type, &mut out)
                            .expect("memory takes any write")
                    }
                    Values::Categories { codes, .. } => {
                        out.extend(cells.get(codes[row] as usize).map_or(MISSING, String::as_bytes))
                    }
                }
                out.push(b',');
            }
            out.pop();
            out.push(b'\n');
        }
        Ok(out)
    };
    let names: Vec<String> = table.columns.iter().map(|column| quote(&column.name)).collect();
    let header = Ok((names.join(",") + "\n").into_bytes());
    let blocks = (0..table.n_rows).into_par_iter().step_by(BLOCK_ROWS).map(block);
    rayon::iter::once(header).chain(blocks).collect()
}

/// A number that is not a short decimal gets 17 digits. The fewest that identify it would do for an
/// exact reader, but R's then misses the last bit of about one in 16,000.
fn write_number(value: f64, column_type: ColumnType, out: &mut Vec<u8>) -> std::io::Result<()> {
    let size = value.abs();
    if value.is_nan() {
        out.write_all(MISSING)
    } else if column_type == ColumnType::Flag {
        out.write_all(if value == 0.0 { b"FALSE" } else { b"TRUE" })
    } else if value.is_infinite() {
        out.write_all(if value < 0.0 { b"-Inf" } else { b"Inf" })
    } else if f64::from(value as i32) == value {
        write!(out, "{}", value as i32)
    } else if size < 1e9 && (value * 1e5).round() / 1e5 == value {
        write!(out, "{value}")
    } else if (1e-4..1e16).contains(&size) {
        write!(out, "{value:.*}", (16.0 - size.log10().floor()) as usize)
    } else {
        write!(out, "{value:.16e}")
    }
}

/// Text that starts like a formula, and is not just a signed number, gets an apostrophe.
fn quote(text: &str) -> String {
    let starts_like_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['-', '+', '=', '@']);
    let is_formula = starts_like_formula && !text.parse().is_ok_and(f64::is_finite);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
