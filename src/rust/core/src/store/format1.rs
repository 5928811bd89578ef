//! Reads format 1, whose postcard bodies name nothing, into today's named fields.
//!
//! The order and types of the reads are format 1, and never change. The names and shapes built from
//! them follow today's types, which this module does not import. Fields that those lack are ignored.

pub mod seal;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub type Migration = fn(&mut Reader) -> Value;

/// `None` if the body is damaged.
pub fn read(body: &[u8], migration: Migration) -> Option<Value> {
    let mut old = Reader(Some(body));
    let value = migration(&mut old);
    old.0.map(|_| value)
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Value {
    Absent,
    Flag(bool),
    Count(u64),
    Number(f64),
    Text(String),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    List(Vec<Value>),
    Record(BTreeMap<&'static str, Value>),
}

/// A struct, or with one field an enum's variant. Fields are read in the order written.
macro_rules! record {
    ($($name:ident: $value:expr),+ $(,)?) => {
        Value::Record([$((stringify!($name), $value)),+].into())
    };
}

/// The bytes still to read. After a failure there are none, and every read gives a default.
pub struct Reader<'a>(Option<&'a [u8]>);

impl<'a> Reader<'a> {
    fn take<T: Deserialize<'a> + Default>(&mut self) -> T {
        let (value, rest) = self.0.and_then(|rest| postcard::take_from_bytes(rest).ok()).unzip();
        self.0 = rest;
        value.unwrap_or_default()
    }

    fn fail(&mut self) -> Value {
        self.0 = None;
        Value::Absent
    }

    fn variant(&mut self) -> u32 {
        self.take()
    }

    fn count(&mut self) -> Value {
        Value::Count(self.take())
    }

    fn number(&mut self) -> Value {
        Value::Number(self.take())
    }

    fn text(&mut self) -> Value {
        Value::Text(self.take())
    }

    fn bytes(&mut self) -> Value {
        Value::Bytes(self.take::<&[u8]>().into())
    }

    /// For a field that is stored [in bulk](super::bulk).
    fn bulk<T: Deserialize<'a> + Default + Serialize>(&mut self) -> Value {
        postcard::to_allocvec(&self.take::<T>()).map_or_else(|_| self.fail(), Value::Bytes)
    }

    fn option(&mut self, item: fn(&mut Self) -> Value) -> Value {
        if self.take() { item(self) } else { Value::Absent }
    }

    fn pair(&mut self, first: fn(&mut Self) -> Value, second: fn(&mut Self) -> Value) -> Value {
        Value::List(vec![first(self), second(self)])
    }

    fn list(&mut self, item: fn(&mut Self) -> Value) -> Value {
        let length: u64 = self.take();
        Value::List((0..length).map_while(|_| self.0.map(|_| item(self))).collect())
    }
}

pub fn model(old: &mut Reader) -> Value {
    record! { width: old.count(), parts: old.list(|old| old.pair(Reader::number, part)) }
}

fn part(old: &mut Reader) -> Value {
    record! {
        recipe: record! { outputs: old.list(prepared_column) },
        predictor: match old.variant() {
            0 => record! { Native: native_model(old) },
            1 => record! { External: old.count() },
            _ => old.fail(),
        },
    }
}

fn prepared_column(old: &mut Reader) -> Value {
    record! {
        name: old.text(),
        source: old.count(),
        rule: match old.variant() {
            0 => Value::Text("Number".into()),
            1 => record! { Category: record! {
                table: old.bulk::<Vec<f64>>(),
                levels: old.count(),
                missing: old.option(Reader::count),
            } },
            2 => record! { Indicator: record! { level: old.count(), missing: old.number() } },
            3 => record! { Encoded: record! {
                means: old.bulk::<Vec<f64>>(),
                prior: old.number(),
                missing: old.number(),
            } },
            _ => old.fail(),
        },
        fill: old.number(),
        center: old.number(),
        factor: old.number(),
    }
}

fn native_model(old: &mut Reader) -> Value {
    match old.variant() {
        0 => record! { Baseline: old.list(Reader::number) },
        1 => record! { Svm: svm(old) },
        2 => record! { Gp: gaussian_process(old) },
        3 => record! { Forest: forest(old) },
        4 => record! { Ols: linear(old, identity) },
        5 => record! { Ridge: linear(old, identity) },
        6 => record! { Huber: linear(old, |old| {
            // The scale and the share of downweighted rows, which R holds too.
            old.take::<(f64, f64)>();
            identity(old)
        }) },
        7 => record! { Logistic: linear(old, |old| record! {
            LogOdds: record! { present: old.list(Reader::count), n_classes: old.count() },
        }) },
        _ => old.fail(),
    }
}

fn linear(old: &mut Reader, link: Migration) -> Value {
    record! {
        centres: old.list(Reader::number),
        outputs: old.list(|old| record! { level: old.number(), slopes: old.list(Reader::number) }),
        link: link(old),
    }
}

fn identity(_: &mut Reader) -> Value {
    Value::Text("Identity".into())
}

fn svm(old: &mut Reader) -> Value {
    record! {
        inputs: input_scaling(old),
        machines: record! {
            form: match old.variant() {
                0 => record! { Radial: expansion::<f32>(old) },
                1 => record! { Linear: old.list(|old| old.list(Reader::number)) },
                _ => old.fail(),
            },
            biases: old.list(Reader::number),
        },
        links: old.list(svm_link),
        cost: old.number(),
        gamma: old.number(),
        epsilon: old.number(),
        n_support: old.count(),
    }
}

fn svm_link(old: &mut Reader) -> Value {
    match old.variant() {
        0 => record! { Number: target_scale(old) },
        1 => record! { Classes: record! {
            n_classes: old.count(),
            present: old.list(Reader::count),
            sigmoids: old.list(|old| record! { slope: old.number(), intercept: old.number() }),
        } },
        _ => old.fail(),
    }
}

fn gaussian_process(old: &mut Reader) -> Value {
    record! {
        mean: record! {
            inputs: input_scaling(old),
            scale: target_scale(old),
            expansion: expansion::<f64>(old),
        },
        lengthscale: old.number(),
        signal: old.number(),
        noise: old.number(),
    }
}

fn input_scaling(old: &mut Reader) -> Value {
    record! {
        features: old.list(Reader::count),
        origin: old.list(Reader::number),
        spread: old.number(),
        factor: old.number(),
    }
}

fn target_scale(old: &mut Reader) -> Value {
    record! { centre: old.number(), unit: old.number() }
}

fn expansion<'a, T: Deserialize<'a> + Serialize>(old: &mut Reader<'a>) -> Value {
    record! {
        centres: record! { len: old.count(), width: old.count(), values: old.bulk::<Vec<T>>() },
        terms: old.bulk::<Vec<(u32, u32, f64)>>(),
    }
}

fn forest(old: &mut Reader) -> Value {
    record! {
        bins: old.list(|old| match old.variant() {
            0 => record! { Cuts: old.bytes() },
            1 => record! { Levels: record! {
                levels: old.count(),
                is_ordered: Value::Flag(old.take()),
            } },
            _ => old.fail(),
        }),
        prediction: match old.variant() {
            0 => record! {
                Number: record! { unit: old.number(), min: old.number(), max: old.number() },
            },
            1 => Value::Text("TwoClasses".into()),
            2 => record! { Classes: old.count() },
            _ => old.fail(),
        },
        trees: old.list(|old| record! {
            nodes: old.bytes(),
            class_counts: old.bytes(),
            level_ranks: old.bytes(),
        }),
        details: old.list(|old| record! {
            name: old.text(),
            labels: old.list(Reader::text),
            values: old.list(Reader::number),
        }),
    }
}

/// The number of rows, and one round of splits.
pub fn round(old: &mut Reader) -> Value {
    old.pair(Reader::count, |old| match old.variant() {
        0 => record! { Folds: record! { k: old.count(), fold_of_row: old.bulk::<Vec<u32>>() } },
        1 => record! { Forward: record! {
            period_of_row: old.bulk::<Vec<u32>>(),
            group_of_row: old.bulk::<Option<Vec<u32>>>(),
            stages: old.list(forward_stage),
        } },
        2 => record! { Single: record! { train: old.bytes(), test: old.bytes() } },
        _ => old.fail(),
    })
}

fn forward_stage(old: &mut Reader) -> Value {
    record! {
        train: record! { start: old.count(), end: old.count() },
        test: record! { start: old.count(), end: old.count() },
        held: old.option(Reader::bytes),
        sizes: old.pair(Reader::count, Reader::count),
        cost: old.count(),
    }
}
