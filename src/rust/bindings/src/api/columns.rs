//! Conversions of R vectors that R itself does slowly or not at all.

use leakguard_core::data::frame::ColumnType;
use leakguard_core::data::subgroups::Subgroups;
use leakguard_core::data::target::Task;
use leakguard_core::data::text;
use leakguard_core::fail;
use leakguard_core::numeric::bits::exact_key;
use rustc_hash::FxHashMap;

use crate::entry::{Rows, UncheckedFrame};
use crate::raw::{self, Atomic, NA_INTEGER, View};
use crate::to_r::to_r;
use crate::value::{Value, list};

const NA_INTEGER64: i64 = i64::MIN;

fn coded(codes: Vec<i32>, first: Vec<i32>) -> Value {
    list!(codes = Value::Integers(codes), first = Value::Integers(first))
}

/// Numbers each distinct key from 1 as it first appears, and gives the position of that appearance.
fn intern(keys: impl ExactSizeIterator<Item = Option<u64>>) -> Value {
    let mut seen = FxHashMap::default();
    let mut first: Vec<i32> = Vec::new();
    let codes = keys.enumerate().map(|(row, key)| {
        key.map_or(NA_INTEGER, |key| {
            // Fx hashing spreads the low bits, and a double's are often all zero.
            *seen.entry(key ^ (key >> 32)).or_insert_with(|| {
                first.push(row as i32 + 1);
                first.len() as i32
            })
        })
    });
    let codes = codes.collect();
    coded(codes, first)
}

/// As [`intern`], through a table, if the values span no more than their count, as codes do.
fn intern_codes(values: &[i32]) -> Option<Value> {
    let greatest = values.iter().fold(0, |most, &value| most.max(value as u32)) as usize;
    let mut table = (greatest <= values.len()).then(|| vec![0; greatest + 1])?;
    let mut first = Vec::new();
    let codes = values.iter().zip(1..).map(|(&value, row)| {
        let code = &mut table[value as usize];
        if *code == 0 {
            first.push(row);
            *code = first.len() as i32;
        }
        *code
    });
    let codes = codes.collect();
    Some(coded(codes, first))
}

/// The first bytes as a number settle most comparisons without reading the text.
fn with_sort_key(text: &str) -> (u64, &str) {
    let start = std::array::from_fn(|i| text.as_bytes().get(i).copied().unwrap_or(0));
    (u64::from_be_bytes(start), text)
}

entry_points!(
    mod columns;

    /// Strings are told apart by address, so the same text in two encodings gets two codes.
    fn rs_intern(_: &Call, vector: View) {
        Ok(match raw::atomic(vector) {
            Some(Atomic::Strings(texts)) => {
                intern(texts.iter().map(|&text| (!raw::is_na_string(text)).then_some(text as u64)))
            }
            Some(Atomic::Doubles(values)) if vector.is_integer64() => {
                let bits = values.iter().map(|value| value.to_bits());
                intern(bits.map(|bits| (bits as i64 != NA_INTEGER64).then_some(bits)))
            }
            Some(Atomic::Doubles(values)) => {
                intern(values.iter().map(|&value| (!value.is_nan()).then(|| exact_key(value))))
            }
            Some(Atomic::Integers(values) | Atomic::Logicals(values)) => {
                let keys = values.iter().map(|&code| (code != NA_INTEGER).then_some(code as u64));
                intern_codes(values).unwrap_or_else(|| intern(keys))
            }
            _ => fail!(BadInput, "Expected a vector of numbers, text or categories."),
        })
    }

    /// As `rs_intern`, with the codes in the byte order of the text, which has to be UTF-8.
    fn rs_rank_text(_: &Call, vector: View) {
        let mut sorted = Vec::with_capacity(vector.len());
        for (element, at) in raw::strings(vector)?.iter().zip(0..) {
            if !raw::is_na_string(*element) {
                sorted.push((with_sort_key(raw::text(element)?), at));
            }
        }
        sorted.sort_unstable();
        let (mut codes, mut first) = (vec![NA_INTEGER; vector.len()], Vec::<i32>::new());
        for equals in sorted.chunk_by(|a, b| a.0 == b.0) {
            first.push(equals[0].1 + 1);
            equals.iter().for_each(|equal| codes[equal.1 as usize] = first.len() as i32);
        }
        Ok(coded(codes, first))
    }

    fn rs_integer64_to_double(_: &Call, bits: &[f64]) {
        let widen = |value: i64| if value == NA_INTEGER64 { f64::NAN } else { value as f64 };
        Ok(Value::Doubles(bits.iter().map(|bits| widen(bits.to_bits() as i64)).collect()))
    }

    fn rs_parse_dates(_: &Call, labels: View, order: text::DateOrder) {
        let days = |label: &str| text::parse_date(label, order).unwrap_or(f64::NAN);
        Ok(Value::Doubles(raw::texts(labels)?.into_iter().map(days).collect()))
    }

    fn rs_looks_numeric(_: &Call, labels: View, meaning: ColumnType, is_target: bool) {
        to_r(&text::looks_numeric(&raw::texts(labels)?, meaning, is_target))
    }

    fn rs_has_two_classes(_: &Call, numbers: View, meaning: ColumnType) {
        to_r(&match raw::atomic(numbers) {
            Some(Atomic::Integers(values) | Atomic::Logicals(values)) => {
                meaning.has_two_classes(values.iter().copied().map(raw::widen))
            }
            _ => meaning.has_two_classes(raw::doubles(numbers)?.iter().copied()),
        })
    }

    fn rs_task(_: &Call, name: &str, classes: Vec<&str>, n_rows: usize) {
        to_r(&Task::of(name, &classes, n_rows)?)
    }

    fn rs_subgroup_levels(call: &Call, frame: UncheckedFrame, rows: Rows) {
        call.run(|_| Ok(Subgroups::new(&frame.0.columns[0], &rows.0)))
    }
);
