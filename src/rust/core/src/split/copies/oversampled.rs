//! Copies in coarse columns, where only some classes were copied.
//!
//! Equal rows are no surprise there, but chance repeats the rows of every class. An oversampled
//! class repeats far more than the least repeated one and has hardly any lone row, although most
//! combinations of its own values never occur.

use super::chance::Model;
use crate::data::frame::{Column, MISSING, tabulate};
use crate::data::identity;
use crate::numeric::bits::mix;
use crate::split::scattered;

const FEWEST_ORIGINALS: usize = 4;
/// How many times as often as the least repeated class an oversampled one repeats.
const LEAST_RATIO: f64 = 2.0;
const MOST_LONE_SHARE: f64 = 0.25;
/// The most equal rows that the class's distinct rows may expect among themselves.
const MOST_EXPECTED: f64 = 0.7;

/// `first_equal` ignores the class. Gives the first row of each set, or `None` if there are none.
pub(super) fn find(columns: &[&Column], first_equal: &[u32], classes: &[u32]) -> Option<Vec<u32>> {
    let key = |row: usize| u64::from(first_equal[row]) << 32 | u64::from(classes[row]);
    let keys: Vec<u64> = (0..classes.len()).map(|row| mix(key(row))).collect();
    let mut original = identity::first_equal(&keys)?;
    let sizes = tabulate(&original, original.len());
    let mut distinct: Vec<usize> =
        (0..sizes.len()).filter(|&row| sizes[row] > 0 && classes[row] != MISSING).collect();
    distinct.sort_by_key(|&row| classes[row]);
    let by_class: Vec<&[usize]> = distinct.chunk_by(|&a, &b| classes[a] == classes[b]).collect();
    let n_rows = |rows: &[usize]| rows.iter().map(|&row| f64::from(sizes[row])).sum::<f64>();
    let repeats = |rows: &[usize]| n_rows(rows) / rows.len() as f64;
    // A rare class repeats little just for being rare, so it is no standard for a common one.
    let standard = |own: &[usize]| {
        let as_varied = by_class.iter().filter(|other| other.len() > own.len());
        as_varied.map(|other| repeats(other)).fold(f64::INFINITY, f64::min)
    };
    let is_oversampled = |rows: &[usize]| {
        let lone = rows.iter().filter(|&&row| sizes[row] == 1).count();
        let is_sparse = || {
            let (model, read) = (Model::new(columns, rows), scattered(rows.len(), 128));
            let most = MOST_EXPECTED * read.len() as f64;
            read.map(|at| model.expected_equals(rows[at])).sum::<f64>() < most
        };
        rows.len() >= FEWEST_ORIGINALS
            && repeats(rows) >= LEAST_RATIO * standard(rows)
            && lone as f64 <= MOST_LONE_SHARE * rows.len() as f64
            && is_sparse()
    };
    let copied: Vec<u32> =
        by_class.iter().filter(|rows| is_oversampled(rows)).map(|rows| classes[rows[0]]).collect();
    for (row, first) in original.iter_mut().enumerate() {
        if !copied.contains(&classes[row]) {
            *first = row as u32;
        }
    }
    (!copied.is_empty()).then_some(original)
}
