//! Reads settings from R lists through serde.
//!
//! A named list is a struct, any vector or list is a sequence, a vector of length one is also a
//! scalar, and `NULL` or a lone `NA` is `None`. An enum is a string, or a list of one named element.

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use crate::raw::{self, Atomic, View, items};

type Read<T> = Result<T, Error>;

pub fn from_r<'a, T: Deserialize<'a>>(object: View<'a>) -> leakguard_core::Result<T> {
    T::deserialize(Node::Object(object)).map_err(|cause| {
        leakguard_core::Error::BadInput(format!(
            "An argument is not as leakguard made it ({cause}). Create it again."
        ))
    })
}

#[derive(Clone, Copy)]
enum Node<'a> {
    Object(View<'a>),
    Number(f64),
    Flag(bool),
    Text(&'a str),
    Missing,
}

fn element(vector: Atomic<'_>, index: usize) -> Node<'_> {
    match vector {
        Atomic::Doubles(values) => Node::Number(values[index]),
        Atomic::Integers(values) => Node::Number(raw::widen(values[index])),
        Atomic::Bytes(values) => Node::Number(values[index].into()),
        Atomic::Logicals(values) if values[index] == raw::NA_INTEGER => Node::Number(f64::NAN),
        Atomic::Logicals(values) => Node::Flag(values[index] != 0),
        Atomic::Strings(values) if raw::is_na_string(values[index]) => Node::Missing,
        Atomic::Strings(values) => raw::text(&values[index]).map_or(Node::Missing, Node::Text),
    }
}

impl Node<'_> {
    /// An atomic vector of length one as its element, and anything else as it is.
    fn unwrapped(self) -> Self {
        match self {
            Node::Object(object) if object.len() == 1 => {
                raw::atomic(object).map_or(self, |vector| element(vector, 0))
            }
            _ => self,
        }
    }

    fn is_absent(self) -> bool {
        match self.unwrapped() {
            Node::Object(object) => object.is_null(),
            Node::Number(number) => number.is_nan(),
            other => matches!(other, Node::Missing),
        }
    }
}

fn fields(list: View<'_>) -> MapDeserializer<'_, impl Iterator<Item = (&str, Node<'_>)>, Error> {
    MapDeserializer::new(list.named().map(|(name, value)| (name, Node::Object(value))))
}

impl<'de> IntoDeserializer<'de, Error> for Node<'de> {
    type Deserializer = Self;
    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! whole_numbers {
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            match self.unwrapped() {
                Node::Number(number) if number as i64 as f64 == number => {
                    visitor.visit_i64(number as i64)
                }
                other => other.deserialize_any(visitor),
            }
        }
    )+};
}

impl<'de> Deserializer<'de> for Node<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.unwrapped() {
            Node::Number(number) => visitor.visit_f64(number),
            Node::Flag(flag) => visitor.visit_bool(flag),
            Node::Text(text) => visitor.visit_borrowed_str(text),
            Node::Object(object) if !object.is_null() => {
                Node::Object(object).deserialize_seq(visitor)
            }
            _ => visitor.visit_unit(),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let Node::Object(object) = self else { return self.deserialize_any(visitor) };
        if let Some(vector) = raw::atomic(object) {
            let elements = (0..object.len()).map(|index| element(vector, index));
            return visitor.visit_seq(SeqDeserializer::new(elements));
        }
        if !object.is_list() && !object.is_null() {
            return Err(Error::custom("expected a vector or a list"));
        }
        visitor.visit_seq(SeqDeserializer::new(items(object).map(Node::Object)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self {
            Node::Object(object) if object.is_list() => visitor.visit_map(fields(object)),
            _ => Err(Error::custom("expected a named list")),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        match self.unwrapped() {
            Node::Text(variant) => visitor.visit_enum(variant.into_deserializer()),
            Node::Object(object) if object.is_list() && object.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(fields(object)))
            }
            _ => Err(Error::custom("expected a string or a list of one element")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.is_absent() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self {
            Node::Object(object) => visitor.visit_bytes(raw::bytes(object).map_err(Error::custom)?),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }

    whole_numbers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    forward_to_deserialize_any! {
        bool f32 f64 char str string bytes unit unit_struct tuple tuple_struct identifier
    }
}
