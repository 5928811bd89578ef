//! Hashes of values that outlast a trip through text. Models and ledgers store them, so a change
//! here needs a new format.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::data::frame::{Column, Values};
use crate::data::text::{DateOrder, parse_date};
use crate::numeric::bits;
use crate::numeric::simd::{prefetch_beyond, vectorised};

/// Long runs of a column read fastest, but their hashes should stay in the cache.
const BLOCK: usize = 16_384;
const MISSING_KEY: u64 = u64::MAX;
/// No quick key has a low bit set.
const UNSURE: u64 = 1;
/// The low bits of a number that are rounded away, which leaves about 11 digits.
const DROPPED_BITS: u32 = 16;
/// Writing 15 digits moves a number by less than this share of it.
const TEXT_ERROR: f64 = 1e-14;
/// The same share in units of the last place, rounded up.
const TEXT_ERROR_ULPS: u64 = 96;
/// From here on numbers are rounded to whole ones instead, so that long ids stay apart.
const LONG_NUMBERS: std::ops::Range<f64> = (1u64 << 36) as f64..(1u64 << 53) as f64;

#[inline]
fn rounded(value: f64) -> u64 {
    if LONG_NUMBERS.contains(&value.abs()) {
        return value.round().to_bits();
    }
    ((value + 0.0).to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS << DROPPED_BITS
}

/// The key of a number, or [`UNSURE`] near a rounding boundary.
#[inline(always)]
fn quick_key(value: f64) -> u64 {
    const HALF: u64 = 1 << (DROPPED_BITS - 1);
    let raised = (value + 0.0).to_bits().wrapping_add(HALF);
    let past_margin = (raised.wrapping_add(TEXT_ERROR_ULPS) % (2 * HALF)) as i64;
    let is_sure = (past_margin > 2 * TEXT_ERROR_ULPS as i64) & (value.abs() < LONG_NUMBERS.start);
    if is_sure { raised >> DROPPED_BITS << DROPPED_BITS } else { UNSURE }
}

#[inline(always)]
fn settled(quick_key: u64, value: f64) -> u64 {
    if quick_key == UNSURE { careful_key(value) } else { quick_key }
}

/// Equal for a number and for what is read back after writing it with 15 digits or more.
#[inline]
pub fn number_key(value: f64) -> u64 {
    settled(quick_key(value), value)
}

/// Folds each value's key into its hash. Only the quick keys can use vector instructions.
fn add_numbers(hashes: &mut [u64], values: &[f64]) {
    const LANES: usize = 128;
    let mut keys = [0; LANES];
    vectorised!(for (hashes, values) in hashes.chunks_mut(LANES).zip(values.chunks(LANES)) {
        values.iter().step_by(8).for_each(prefetch_beyond);
        keys.iter_mut().zip(values).for_each(|(key, &value)| *key = quick_key(value));
        for ((hash, &key), &value) in hashes.iter_mut().zip(&keys).zip(values) {
            *hash = combine(*hash, settled(key, value));
        }
    });
}

#[cold]
fn careful_key(value: f64) -> u64 {
    if value.is_nan() {
        return MISSING_KEY;
    }
    let key = rounded(value * (1.0 - TEXT_ERROR));
    if key == rounded(value * (1.0 + TEXT_ERROR)) { key } else { borderline_key(value) }
}

/// Writing could move this number across a rounding boundary, so it is rounded as written.
fn borderline_key(value: f64) -> u64 {
    if value.fract() == 0.0 && LONG_NUMBERS.contains(&value.abs()) {
        return value.to_bits();
    }
    rounded(as_written(value))
}

/// Rounded to 15 digits. Where the power of ten is exact, one division does it (Clinger's fast path).
fn as_written(value: f64) -> f64 {
    let exponent = 14.0 - value.abs().log10().floor();
    let scale = 10_f64.powi(exponent as i32);
    let digits = (value * scale).round();
    let is_exact = (0.0..=22.0).contains(&exponent) && digits.abs() > 1e14 && digits.abs() < 1e15;
    if is_exact && value.mul_add(scale, -digits).abs() < 0.5 {
        return digits / scale;
    }
    format!("{value:.14e}").parse().unwrap_or(value)
}

/// A label that spells a number, a flag, a date or a missing value has the key of that value.
fn label_key(label: &str) -> u64 {
    let value = match label.trim() {
        "" | "NA" => Some(f64::NAN),
        "TRUE" | "true" | "T" => Some(1.0),
        "FALSE" | "false" | "F" => Some(0.0),
        text => (text.parse().ok().filter(|number: &f64| number.abs() < LONG_NUMBERS.end))
            .or_else(|| date_value(text)),
    };
    value.map_or_else(|| xxh3_64(label.trim().as_bytes()), number_key)
}

/// An ISO 8601 date in days, or a date-time in seconds, taken to be UTC.
fn date_value(text: &str) -> Option<f64> {
    let Some((date, time)) = text.split_once([' ', 'T']) else {
        return parse_date(text, DateOrder::Ymd);
    };
    let parts = time.trim_end_matches('Z').split(':').zip([3600.0, 60.0, 1.0]);
    let seconds = parts.map(|(part, unit)| Some(unit * part.parse::<f64>().ok()?));
    Some(86_400.0 * parse_date(date, DateOrder::Ymd)? + seconds.sum::<Option<f64>>()?)
}

/// Folds `key` into `hash`. Round numbers differ in their high bits only, which a product loses.
#[inline]
pub fn combine(hash: u64, key: u64) -> u64 {
    bits::mix(hash ^ key ^ (key >> 32) ^ 0x2d35_8dcc_aa6c_78a5)
}

/// A hash of each row's values in `columns`, taken in that order.
pub fn row_hashes(n_rows: usize, columns: &[&Column]) -> Vec<u64> {
    let label_keys = |column: &&Column| match &column.values {
        Values::Numbers(_) => Vec::new(),
        Values::Categories { labels, .. } => labels.iter().map(|it| label_key(it)).collect(),
    };
    let labels: Vec<Vec<u64>> = columns.par_iter().map(label_keys).collect();
    let mut hashes = vec![0; n_rows];
    hashes.par_chunks_mut(BLOCK).enumerate().for_each(|(block, hashes)| {
        for (column, labels) in columns.iter().zip(&labels) {
            match &column.values {
                Values::Numbers(values) => add_numbers(hashes, &values[block * BLOCK..]),
                Values::Categories { codes, .. } => {
                    for (hash, &code) in hashes.iter_mut().zip(&codes[block * BLOCK..]) {
                        *hash = combine(*hash, *labels.get(code as usize).unwrap_or(&MISSING_KEY));
                    }
                }
            }
        }
        hashes.iter_mut().for_each(|hash| *hash = combine(*hash, 0));
    });
    hashes
}

/// A row name that is a number stands for itself. The suffix that R gives a repeated row, as in
/// `7.1`, is ignored.
pub fn name_key(name: &str) -> u32 {
    let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
    stem.parse().unwrap_or_else(|_| xxh3_64(name.as_bytes()) as u32)
}

/// A hash of all the rows together that does not depend on their order.
pub fn digest(n_rows: usize, columns: &[&Column]) -> u64 {
    row_hashes(n_rows, columns).into_iter().fold(0, u64::wrapping_add)
}

/// How often each hash occurs.
pub fn counts(hashes: impl IntoIterator<Item = u64>) -> FxHashMap<u64, u32> {
    let mut counts = FxHashMap::default();
    hashes.into_iter().for_each(|hash| *counts.entry(hash).or_default() += 1);
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_rounds_as_text_does() {
        let powers = (-12..18).map(|exponent| 10_f64.powi(exponent));
        let values = powers.flat_map(|power| (0..2000).map(move |i| power * f64::from(i).cos()));
        for value in values.chain([0.5 + 5e-16, 1.0 - 1e-16, 123_456_789_012_345.5]) {
            assert_eq!(Ok(as_written(value)), format!("{value:.14e}").parse());
        }
    }
}
