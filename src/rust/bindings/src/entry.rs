//! Declares entry points. Each argument is read according to its type, under the guard.

use leakguard_core::Result;
use leakguard_core::data::frame::Frame;
use serde::Deserialize;

use crate::from_r::from_r;
use crate::raw::{self, View};

/// Each function returns a `Result<Value>`. R's `core()` supplies its first argument.
macro_rules! entry_points {
    (
        mod $module:ident;
        $(
            $(#[$doc:meta])*
            fn $name:ident($call:tt: &Call $(, $arg:ident: $type:ty)* $(,)?) $body:block
        )+
    ) => {
        use extendr_api::prelude::*;
        $(
            #[extendr]
            fn $name(control: Robj $(, $arg: Robj)*) -> Robj {
                $crate::guard::guard(control, |$call| {
                    $(let $arg: $type = $crate::entry::Argument::read((&$arg).into())?;)*
                    $body
                })
            }
        )+
        extendr_module! {
            mod $module;
            $(fn $name;)+
        }
    };
}

/// `Via` only keeps the implementation for serde's types apart from the others.
pub trait Argument<'a, Via>: Sized {
    fn read(object: View<'a>) -> Result<Self>;
}

pub struct Serde;

impl<'a, T: Deserialize<'a>> Argument<'a, Serde> for T {
    fn read(object: View<'a>) -> Result<Self> {
        from_r(object)
    }
}

/// Makes arguments of types that borrow R's memory, each with its reader.
macro_rules! borrowed_arguments {
    ($($type:ty => $read:expr,)+) => {$(
        impl<'a> $crate::entry::Argument<'a, ()> for $type {
            fn read(object: $crate::raw::View<'a>) -> leakguard_core::Result<Self> {
                ($read)(object)
            }
        }
    )+};
}

borrowed_arguments! {
    View<'a> => Ok,
    &'a [f64] => raw::doubles,
    Stored<'a> => |bytes| raw::bytes(bytes).map(Stored),
    Rows => |rows| from_r(rows).map(Rows::counted_from_one),
}

/// For rows that are only compared, where an infinite value is as good as any other. It saves a
/// pass over the numbers.
pub struct UncheckedFrame<'a>(pub Frame<'a>);

/// The bytes of a payload.
pub struct Stored<'a>(pub &'a [u8]);

/// Row numbers, which count from one in R and from zero here.
pub struct Rows(pub Vec<u32>);

impl Rows {
    fn counted_from_one(rows: Vec<u32>) -> Self {
        Self(rows.into_iter().map(|row| row.wrapping_sub(1)).collect())
    }
}

/// A list's element of that name.
pub fn part<'a, Via, T: Argument<'a, Via>>(list: View<'a>, name: &str) -> Result<T> {
    T::read(raw::field(list, name))
}

/// As [`part`], if it is there.
pub fn optional<'a, Via, T: Argument<'a, Via>>(list: View<'a>, name: &str) -> Result<Option<T>> {
    raw::field(list, name).unless_null().map(T::read).transpose()
}
