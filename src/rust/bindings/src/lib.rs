//! The R entry points: conversions and one guard, no decisions.

#[macro_use]
mod entry;

mod api;
mod callback;
mod columns;
mod from_r;
mod guard;
mod huge_pages;
mod pool;
mod raw;
mod to_r;
mod unwind;
mod value;
