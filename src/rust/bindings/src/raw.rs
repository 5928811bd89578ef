//! Read-only access to R's vectors. extendr's own accessors copy a shared vector that has
//! attributes, and take strings as UTF-8 unchecked.

use std::ffi::{CStr, c_char};

use extendr_api::{SEXP, prelude::*};
use leakguard_core::{Result, fail};

// `SEXP` points to an opaque type, which is never passed by value.
#[allow(improper_ctypes)]
unsafe extern "C" {
    fn REAL_RO(x: SEXP) -> *const f64;
    fn INTEGER_RO(x: SEXP) -> *const i32;
    fn LOGICAL_RO(x: SEXP) -> *const i32;
    fn RAW_RO(x: SEXP) -> *const u8;
    fn STRING_PTR_RO(x: SEXP) -> *const SEXP;
    fn R_CHAR(x: SEXP) -> *const c_char;
    static R_NaString: SEXP;
}

/// R's `NA` in integer and logical vectors.
pub const NA_INTEGER: i32 = i32::MIN;

/// The elements of an atomic vector.
#[derive(Clone, Copy)]
pub enum Atomic<'a> {
    Doubles(&'a [f64]),
    Integers(&'a [i32]),
    Logicals(&'a [i32]),
    Strings(&'a [SEXP]),
    Bytes(&'a [u8]),
}

pub fn atomic(vector: &Robj) -> Option<Atomic<'_>> {
    // SAFETY: each accessor matches the checked type, and `vector` keeps the memory alive.
    unsafe {
        Some(match vector.rtype() {
            Rtype::Doubles => Atomic::Doubles(elements(vector, REAL_RO)),
            Rtype::Integers => Atomic::Integers(elements(vector, INTEGER_RO)),
            Rtype::Logicals => Atomic::Logicals(elements(vector, LOGICAL_RO)),
            Rtype::Strings => Atomic::Strings(elements(vector, STRING_PTR_RO)),
            Rtype::Raw => Atomic::Bytes(elements(vector, RAW_RO)),
            _ => return None,
        })
    }
}

unsafe fn elements<T>(vector: &Robj, start: unsafe extern "C" fn(SEXP) -> *const T) -> &[T] {
    match vector.len() {
        // R's pointer to an empty vector need not be aligned.
        0 => &[],
        length => unsafe { std::slice::from_raw_parts(start(vector.get()), length) },
    }
}

pub fn doubles(vector: &Robj) -> Result<&[f64]> {
    match atomic(vector) {
        Some(Atomic::Doubles(values)) => Ok(values),
        _ => fail!(BadInput, "Expected a vector of doubles."),
    }
}

pub fn bytes(vector: &Robj) -> Result<&[u8]> {
    match atomic(vector) {
        Some(Atomic::Bytes(values)) => Ok(values),
        _ => Err(leakguard_core::payload::damaged()),
    }
}

pub fn is_na_string(element: SEXP) -> bool {
    // SAFETY: R sets this constant before any package loads.
    element == unsafe { R_NaString }
}

/// The text of one element of a character vector.
pub fn text(element: &SEXP) -> Result<&str> {
    // SAFETY: the element belongs to a live vector, and R ends every string with a zero byte.
    match unsafe { CStr::from_ptr(R_CHAR(*element)) }.to_str() {
        Ok(text) => Ok(text),
        Err(_) => fail!(BadInput, "A name or value is not valid UTF-8. Convert it with `iconv()`."),
    }
}

/// An integer or logical element as a number, with `NA` as `NaN`.
#[inline]
pub fn widen(value: i32) -> f64 {
    if value == NA_INTEGER { f64::NAN } else { f64::from(value) }
}
