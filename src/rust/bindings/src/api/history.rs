//! Entry points for lags and rolling summaries. Each returns one flat list of new columns.

use extendr_api::prelude::*;
use leakguard_core::frame::{MISSING, Values};
use leakguard_core::split::history::{History, Statistic, Window};
use leakguard_core::{Result, fail};
use rayon::prelude::*;

use crate::columns;
use crate::from_r::from_r;
use crate::guard::guard;
use crate::raw::NA_INTEGER;

enum Lagged {
    Numbers(Vec<f64>),
    Rows(Vec<u32>),
}

impl From<Lagged> for Robj {
    fn from(column: Lagged) -> Robj {
        let na = f64::na();
        match column {
            Lagged::Numbers(values) => {
                values.iter().map(|&value| if value.is_nan() { na } else { value }).collect_robj()
            }
            Lagged::Rows(rows) => {
                let number = |&row: &u32| if row == MISSING { NA_INTEGER } else { row as i32 + 1 };
                rows.iter().map(number).collect_robj()
            }
        }
    }
}

fn flat_list(columns: Vec<Vec<Lagged>>) -> Robj {
    List::from_values(columns.into_iter().flatten().map(Robj::from).collect::<Vec<_>>()).into()
}

// Numbers come back as values, and categories as the rows to take values from.
#[extendr]
fn rs_lags(control: Robj, frame: Robj, structure: Robj, lags: Robj) -> Robj {
    guard(control, |call| {
        let (frame, structure) = (columns::frame(&frame)?, columns::structure(&structure)?);
        let lags: Vec<u32> = from_r(&lags)?;
        let lagged = call.compute(|context| {
            let history = History::new(&structure)?;
            let lag = |values: &Values| match values {
                Values::Numbers(values) => {
                    history.lag_numbers(values, &lags).into_iter().map(Lagged::Numbers).collect()
                }
                Values::Categories { codes, .. } => {
                    history.lag_rows(codes, &lags).into_iter().map(Lagged::Rows).collect()
                }
            };
            frame
                .columns
                .iter()
                .map(|column| context.check().map(|()| lag(&column.values)))
                .collect()
        });
        lagged.map(flat_list)
    })
}

#[extendr]
fn rs_rolling(
    control: Robj,
    frame: Robj,
    structure: Robj,
    windows: Robj,
    statistics: Robj,
) -> Robj {
    guard(control, |call| {
        let (frame, structure) = (columns::frame(&frame)?, columns::structure(&structure)?);
        let (windows, statistics): (Vec<Window>, Vec<Statistic>) =
            (from_r(&windows)?, from_r(&statistics)?);
        let rolled = call.compute(|context| {
            let history = History::new(&structure)?;
            let roll = |job: usize| -> Result<Vec<Lagged>> {
                context.check()?;
                let column = &frame.columns[job / windows.len()];
                let Values::Numbers(values) = &column.values else {
                    fail!(BadInput, "Column `{}` is not numeric. Use `add_lags()`.", column.name);
                };
                let columns = history.rolling(values, windows[job % windows.len()], &statistics);
                Ok(columns.into_iter().map(Lagged::Numbers).collect())
            };
            (0..frame.columns.len() * windows.len()).into_par_iter().map(roll).collect()
        });
        rolled.map(flat_list)
    })
}

extendr_module! {
    mod history;
    fn rs_lags;
    fn rs_rolling;
}
