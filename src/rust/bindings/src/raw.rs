//! Read-only access to R's objects. extendr's own accessors copy a shared vector that has
//! attributes, take strings as UTF-8 unchecked, and register every part of a list that they pass.

use std::ffi::{CStr, c_char, c_int};
use std::marker::PhantomData;

use extendr_api::{SEXP, prelude::*};
use leakguard_core::{Result, fail};

use crate::unwind::protect;

// `SEXP` points to an opaque type, which is never passed by value.
#[allow(improper_ctypes, clashing_extern_declarations)]
unsafe extern "C" {
    fn TYPEOF(x: SEXP) -> c_int;
    fn ALTREP(x: SEXP) -> c_int;
    fn Rf_xlength(x: SEXP) -> isize;
    fn Rf_getAttrib(x: SEXP, name: SEXP) -> SEXP;
    fn Rf_inherits(x: SEXP, class: *const c_char) -> c_int;
    fn VECTOR_ELT(x: SEXP, index: isize) -> SEXP;
    fn REAL_RO(x: SEXP) -> *const f64;
    fn INTEGER_RO(x: SEXP) -> *const i32;
    fn LOGICAL_RO(x: SEXP) -> *const i32;
    fn RAW_RO(x: SEXP) -> *const u8;
    fn STRING_PTR_RO(x: SEXP) -> *const SEXP;
    fn R_CHAR(x: SEXP) -> *const c_char;
    static R_NaString: SEXP;
    pub static R_NamesSymbol: SEXP;
    pub static R_NilValue: SEXP;
}

// R's numbers for its types.
const NILSXP: c_int = 0;
pub const LGLSXP: c_int = 10;
pub const INTSXP: c_int = 13;
pub const REALSXP: c_int = 14;
pub const STRSXP: c_int = 16;
pub const VECSXP: c_int = 19;
pub const RAWSXP: c_int = 24;

/// R's `NA` in integer and logical vectors.
pub const NA_INTEGER: i32 = i32::MIN;

/// An argument, or a part of one. The argument keeps it alive, and R neither moves nor changes it
/// during a call; that is what makes every access in this file sound.
#[derive(Clone, Copy)]
pub struct View<'a>(SEXP, PhantomData<&'a Robj>);

impl<'a> From<&'a Robj> for View<'a> {
    fn from(object: &'a Robj) -> Self {
        Self(unsafe { object.get() }, PhantomData)
    }
}

impl<'a> View<'a> {
    fn kind(self) -> c_int {
        unsafe { TYPEOF(self.0) }
    }

    /// An ALTREP object answers with code of its own, which may allocate or fail.
    fn read<T: Copy>(self, access: impl Fn() -> T + Copy) -> T {
        if unsafe { ALTREP(self.0) } == 0 { access() } else { protect(access) }
    }

    pub fn len(self) -> usize {
        self.read(|| unsafe { Rf_xlength(self.0) }) as usize
    }

    pub fn is_null(self) -> bool {
        self.kind() == NILSXP
    }

    pub fn is_list(self) -> bool {
        self.kind() == VECSXP
    }

    pub fn is_raw(self) -> bool {
        self.kind() == RAWSXP
    }

    pub fn is_integer64(self) -> bool {
        protect(|| unsafe { Rf_inherits(self.0, c"integer64".as_ptr()) as u8 != 0 })
    }

    pub fn object(self) -> SEXP {
        self.0
    }

    pub fn unless_null(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }

    /// A list's names beside its elements; nothing if it has no names.
    pub fn named(self) -> impl Iterator<Item = (&'a str, Self)> {
        let names = Self(unsafe { Rf_getAttrib(self.0, R_NamesSymbol) }, PhantomData);
        let names = if names.is_null() { &[] } else { strings(names).unwrap_or_default() };
        names.iter().map(|name| text(name).unwrap_or_default()).zip(items(self))
    }

    unsafe fn elements<T>(self, start: unsafe extern "C" fn(SEXP) -> *const T) -> &'a [T] {
        match self.len() {
            // R's pointer to an empty vector need not be aligned.
            0 => &[],
            length => unsafe { std::slice::from_raw_parts(self.read(|| start(self.0)), length) },
        }
    }
}

/// The elements of a list; nothing for any other object.
pub fn items(list: View<'_>) -> impl ExactSizeIterator<Item = View<'_>> {
    let length = if list.is_list() { list.len() } else { 0 };
    let item = move |index| list.read(|| unsafe { VECTOR_ELT(list.0, index as isize) });
    (0..length).map(move |index| View(item(index), PhantomData))
}

/// A list's element of that name, or `NULL`.
pub fn field<'a>(list: impl Into<View<'a>>, name: &str) -> View<'a> {
    let found = list.into().named().find(|(key, _)| *key == name);
    found.map_or(View(unsafe { R_NilValue }, PhantomData), |(_, value)| value)
}

/// The elements of an atomic vector.
#[derive(Clone, Copy)]
pub enum Atomic<'a> {
    Doubles(&'a [f64]),
    Integers(&'a [i32]),
    Logicals(&'a [i32]),
    Strings(&'a [SEXP]),
    Bytes(&'a [u8]),
}

pub fn atomic(vector: View<'_>) -> Option<Atomic<'_>> {
    // SAFETY: each accessor matches the checked type.
    unsafe {
        Some(match vector.kind() {
            REALSXP => Atomic::Doubles(vector.elements(REAL_RO)),
            INTSXP => Atomic::Integers(vector.elements(INTEGER_RO)),
            LGLSXP => Atomic::Logicals(vector.elements(LOGICAL_RO)),
            STRSXP => Atomic::Strings(vector.elements(STRING_PTR_RO)),
            RAWSXP => Atomic::Bytes(vector.elements(RAW_RO)),
            _ => return None,
        })
    }
}

pub fn doubles(vector: View<'_>) -> Result<&[f64]> {
    match atomic(vector) {
        Some(Atomic::Doubles(values)) => Ok(values),
        _ => fail!(BadInput, "Expected a vector of doubles."),
    }
}

pub fn strings(vector: View<'_>) -> Result<&[SEXP]> {
    match atomic(vector) {
        Some(Atomic::Strings(elements)) => Ok(elements),
        _ => fail!(BadInput, "Expected a character vector."),
    }
}

pub fn texts(vector: View<'_>) -> Result<Vec<&str>> {
    strings(vector)?.iter().map(text).collect()
}

pub fn bytes(vector: View<'_>) -> Result<&[u8]> {
    match atomic(vector) {
        Some(Atomic::Bytes(values)) => Ok(values),
        _ => Err(leakguard_core::store::payload::damaged()),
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
