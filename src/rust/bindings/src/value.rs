//! A result on its way to R. Entry points build it in Rust's memory, and only the guard turns it
//! into R objects, so there is one place where an allocation of R's can fail.

use std::ffi::c_int;

use extendr_api::{Robj, SEXP};

use crate::huge_pages;
use crate::raw::{
    INTSXP, LGLSXP, R_NamesSymbol, R_NilValue, RAWSXP, REALSXP, STRSXP, VECSXP, View,
};
use crate::unwind::protect;

// `SEXP` points to an opaque type, which is never passed by value.
#[allow(improper_ctypes, clashing_extern_declarations)]
unsafe extern "C" {
    fn Rf_allocVector(kind: c_int, length: isize) -> SEXP;
    fn Rf_mkCharLenCE(text: *const u8, length: c_int, encoding: c_int) -> SEXP;
    fn Rf_setAttrib(x: SEXP, name: SEXP, value: SEXP) -> SEXP;
    fn Rf_lang2(function: SEXP, argument: SEXP) -> SEXP;
    fn Rf_eval(call: SEXP, environment: SEXP) -> SEXP;
    fn Rf_protect(x: SEXP) -> SEXP;
    fn Rf_unprotect(count: c_int);
    fn SET_STRING_ELT(x: SEXP, index: isize, value: SEXP);
    fn SET_VECTOR_ELT(x: SEXP, index: isize, value: SEXP) -> SEXP;
    fn REAL(x: SEXP) -> *mut f64;
    fn INTEGER(x: SEXP) -> *mut i32;
    fn LOGICAL(x: SEXP) -> *mut i32;
    fn RAW(x: SEXP) -> *mut u8;
    static R_BaseEnv: SEXP;
    static R_NaReal: f64;
}

const CE_UTF8: c_int = 1;

pub enum Value {
    Null,
    /// `NaN` becomes `NA`.
    Doubles(Vec<f64>),
    Integers(Vec<i32>),
    Flags(Vec<bool>),
    Texts(Vec<String>),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Named(Vec<&'static str>, Vec<Value>),
}

/// A named list: `list!(codes = Value::Integers(codes), fit = to_r(&fit)?)`.
macro_rules! list {
    ($($name:ident = $value:expr),+ $(,)?) => {
        $crate::value::Value::Named(vec![$(stringify!($name)),+], vec![$($value),+])
    };
}
pub(crate) use list;

/// Rows as R numbers them.
pub fn one_based(rows: &[u32]) -> Value {
    Value::Integers(rows.iter().map(|&row| row as i32 + 1).collect())
}

impl Value {
    pub fn into_r(self) -> Robj {
        unsafe { Robj::from_sexp(protect(|| self.allocate())) }
    }

    /// Calls an R function with this as its argument.
    pub fn pass_to(&self, function: View) -> Robj {
        let call = || unsafe {
            let answer =
                Rf_eval(Rf_protect(Rf_lang2(function.object(), self.allocate())), R_BaseEnv);
            Rf_unprotect(1);
            answer
        };
        unsafe { Robj::from_sexp(protect(call)) }
    }

    /// This and the functions below run only under [`protect`], and so only borrow.
    unsafe fn allocate(&self) -> SEXP {
        unsafe {
            let missing = R_NaReal;
            match self {
                Self::Null => R_NilValue,
                Self::Doubles(values) => {
                    atomic(REALSXP, REAL, values, |x| if x.is_nan() { missing } else { x })
                }
                Self::Integers(values) => atomic(INTSXP, INTEGER, values, |x| x),
                Self::Flags(values) => atomic(LGLSXP, LOGICAL, values, i32::from),
                Self::Bytes(values) => atomic(RAWSXP, RAW, values, |x| x),
                Self::Texts(texts) => strings(texts),
                Self::List(items) => generic(items),
                Self::Named(names, items) => {
                    let list = Rf_protect(generic(items));
                    Rf_setAttrib(list, R_NamesSymbol, strings(names));
                    Rf_unprotect(1);
                    list
                }
            }
        }
    }
}

unsafe fn atomic<T: Copy, Stored>(
    kind: c_int,
    start: unsafe extern "C" fn(SEXP) -> *mut Stored,
    values: &[T],
    convert: impl Fn(T) -> Stored,
) -> SEXP {
    unsafe {
        let vector = Rf_allocVector(kind, values.len() as isize);
        let start = start(vector);
        huge_pages::advise(start.cast(), values.len() * size_of::<Stored>());
        for (index, &value) in values.iter().enumerate() {
            start.add(index).write(convert(value));
        }
        vector
    }
}

unsafe fn strings(texts: &[impl AsRef<str>]) -> SEXP {
    unsafe {
        let vector = Rf_protect(Rf_allocVector(STRSXP, texts.len() as isize));
        for (text, index) in texts.iter().map(AsRef::as_ref).zip(0..) {
            let element = Rf_mkCharLenCE(text.as_ptr(), text.len() as c_int, CE_UTF8);
            SET_STRING_ELT(vector, index, element);
        }
        Rf_unprotect(1);
        vector
    }
}

unsafe fn generic(items: &[Value]) -> SEXP {
    unsafe {
        let list = Rf_protect(Rf_allocVector(VECSXP, items.len() as isize));
        for (item, index) in items.iter().zip(0..) {
            SET_VECTOR_ELT(list, index, item.allocate());
        }
        Rf_unprotect(1);
        list
    }
}
