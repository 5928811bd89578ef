//! Conversions of R vectors that R itself does slowly or not at all.

use extendr_api::prelude::*;
use leakguard_core::data::text;
use leakguard_core::{Result, fail};
use rustc_hash::FxHashMap;

use crate::from_r::from_r;
use crate::guard::guard;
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

// Strings are told apart by address, so the same text in two encodings gets two codes.
#[extendr]
fn rs_intern(control: Robj, vector: Robj) -> Robj {
    guard(control, |_| {
        Ok(match raw::atomic(&vector) {
            Some(Atomic::Strings(texts)) => {
                intern(texts.iter().map(|&text| (!raw::is_na_string(text)).then_some(text as u64)))
            }
            Some(Atomic::Doubles(values)) if View::from(&vector).is_integer64() => {
                let bits = values.iter().map(|value| value.to_bits());
                intern(bits.map(|bits| (bits as i64 != NA_INTEGER64).then_some(bits)))
            }
            Some(Atomic::Doubles(values)) => intern(
                values.iter().map(|value| (!value.is_nan()).then(|| (value + 0.0).to_bits())),
            ),
            Some(Atomic::Integers(values) | Atomic::Logicals(values)) => {
                let keys =
                    values.iter().map(|&value| (value != NA_INTEGER).then_some(value as u64));
                intern_codes(values).unwrap_or_else(|| intern(keys))
            }
            _ => fail!(BadInput, "Expected a vector of numbers, text or categories."),
        })
    })
}

// As `rs_intern`, with the codes in the byte order of the text, which has to be UTF-8.
#[extendr]
fn rs_rank_text(control: Robj, vector: Robj) -> Robj {
    guard(control, |_| {
        let mut sorted = Vec::with_capacity(View::from(&vector).len());
        for (element, at) in raw::strings(&vector)?.iter().zip(0..) {
            if !raw::is_na_string(*element) {
                let text = raw::text(element)?;
                // The first bytes as a number settle most comparisons without reading the text.
                let start = std::array::from_fn(|i| text.as_bytes().get(i).copied().unwrap_or(0));
                sorted.push((u64::from_be_bytes(start), text, at));
            }
        }
        sorted.sort_unstable();
        let (mut codes, mut first) =
            (vec![NA_INTEGER; View::from(&vector).len()], Vec::<i32>::new());
        for equals in sorted.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            first.push(equals[0].2 + 1);
            equals.iter().for_each(|equal| codes[equal.2 as usize] = first.len() as i32);
        }
        Ok(coded(codes, first))
    })
}

#[extendr]
fn rs_integer64_to_double(control: Robj, vector: Robj) -> Robj {
    guard(control, |_| {
        let integers = raw::doubles(&vector)?.iter().map(|value| value.to_bits() as i64);
        let widen = |value: i64| if value == NA_INTEGER64 { f64::na() } else { value as f64 };
        Ok(Value::Doubles(integers.map(widen).collect()))
    })
}

fn texts(vector: &Robj) -> Result<Vec<&str>> {
    raw::strings(vector)?.iter().map(raw::text).collect()
}

#[extendr]
fn rs_parse_dates(control: Robj, labels: Robj, order: Robj) -> Robj {
    guard(control, |_| {
        let order = from_r(&order)?;
        let days = |label: &str| text::parse_date(label, order).unwrap_or(f64::na());
        Ok(Value::Doubles(texts(&labels)?.into_iter().map(days).collect()))
    })
}

#[extendr]
fn rs_resemble_dates(control: Robj, labels: Robj) -> Robj {
    guard(control, |_| {
        Ok(Value::Flags(texts(&labels)?.into_iter().map(text::resembles_date).collect()))
    })
}

#[extendr]
fn rs_looks_numeric(control: Robj, labels: Robj, meaning: Robj, is_target: Robj) -> Robj {
    guard(control, |_| {
        to_r(&text::looks_numeric(&texts(&labels)?, from_r(&meaning)?, from_r(&is_target)?))
    })
}

extendr_module! {
    mod columns;
    fn rs_intern;
    fn rs_rank_text;
    fn rs_parse_dates;
    fn rs_resemble_dates;
    fn rs_looks_numeric;
    fn rs_integer64_to_double;
}
