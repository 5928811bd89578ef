//! Turns results into R objects through serde.
//!
//! A struct is a named list, and a sequence of scalars is an atomic vector (`logical(0)` if empty).
//! `u32` and smaller become integers, wider numbers doubles, `NaN` becomes `NA` and `None` `NULL`.
//! A `u64` above 2^53 would round, so hashes travel as text or bytes.

use extendr_api::prelude::*;
use serde::de::value::Error;
use serde::ser::{Error as _, Impossible, Serialize, SerializeSeq, SerializeStruct, Serializer};

type Written<T = Value> = std::result::Result<T, Error>;

pub fn to_r(value: &impl Serialize) -> leakguard_core::Result<Robj> {
    let written = value.serialize(Writer).map(Robj::from);
    written.map_err(|cause| leakguard_core::Error::Internal(cause.to_string()))
}

/// The direct way for a long vector, without serde's intermediate copy.
pub fn doubles_to_r(values: &[f64]) -> Robj {
    let (na, mut vector) = (f64::na(), Robj::from(Doubles::new(values.len())));
    if let Some(slots) = vector.as_real_slice_mut().filter(|_| !values.is_empty()) {
        crate::memory::expect_dense_use(slots.as_mut_ptr().cast(), size_of_val(slots));
        let pairs = slots.iter_mut().zip(values);
        pairs.for_each(|(slot, &value)| *slot = if value.is_nan() { na } else { value });
    }
    vector
}

enum Value {
    Number(f64),
    Integer(i32),
    Flag(bool),
    Text(String),
    Object(Robj),
}

impl From<Value> for Robj {
    fn from(value: Value) -> Robj {
        match value {
            Value::Number(number) => number.into(),
            Value::Integer(integer) => [integer].into(),
            Value::Flag(flag) => flag.into(),
            Value::Text(text) => text.into(),
            Value::Object(object) => object,
        }
    }
}

/// Only one of the vectors fills, since the elements of a Rust sequence share a type.
#[derive(Default)]
struct Sequence {
    numbers: Vec<f64>,
    integers: Vec<i32>,
    flags: Vec<bool>,
    texts: Vec<String>,
    objects: Vec<Robj>,
}

impl Sequence {
    #[inline]
    fn push(&mut self, value: Value) {
        match value {
            Value::Number(number) => self.numbers.push(number),
            Value::Integer(integer) => self.integers.push(integer),
            Value::Flag(flag) => self.flags.push(flag),
            Value::Text(text) => self.texts.push(text),
            Value::Object(object) => self.objects.push(object),
        }
    }
}

impl SerializeSeq for Sequence {
    type Ok = Value;
    type Error = Error;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, element: &T) -> Written<()> {
        self.push(element.serialize(Writer)?);
        Ok(())
    }

    fn end(self) -> Written {
        let Self { numbers, integers, flags, texts, objects } = self;
        let filled = [numbers.len(), integers.len(), texts.len(), objects.len(), flags.len()];
        if filled.iter().filter(|&&length| length > 0).count() > 1 {
            return Err(Error::custom("a sequence mixes types"));
        }
        Ok(Value::Object(match filled.iter().position(|&length| length > 0) {
            Some(0) => numbers.into(),
            Some(1) => integers.into(),
            Some(2) => texts.into(),
            Some(3) => List::from_values(objects).into(),
            _ => flags.into(),
        }))
    }
}

#[derive(Default)]
struct Fields(Vec<(&'static str, Robj)>);

impl SerializeStruct for Fields {
    type Ok = Value;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Written<()> {
        self.0.push((name, value.serialize(Writer)?.into()));
        Ok(())
    }

    fn end(self) -> Written {
        Ok(Value::Object(List::from_pairs(self.0).into()))
    }
}

struct Writer;
type Name = &'static str;
type Unsupported = Impossible<Value, Error>;

macro_rules! scalars {
    ($($method:ident($value:ident: $type:ty) => $written:expr;)+) => {$(
        #[inline]
        fn $method(self, $value: $type) -> Written {
            Ok($written)
        }
    )+};
}

macro_rules! unsupported {
    ($($method:ident($($type:ty),*);)+) => {$(
        fn $method(self, $(_: $type),*) -> Written<Unsupported> {
            Err(Error::custom(concat!(stringify!($method), " has no R form")))
        }
    )+};
}

impl Serializer for Writer {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Sequence;
    type SerializeStruct = Fields;
    type SerializeTuple = Unsupported;
    type SerializeTupleStruct = Unsupported;
    type SerializeTupleVariant = Unsupported;
    type SerializeMap = Unsupported;
    type SerializeStructVariant = Unsupported;

    scalars! {
        serialize_bool(value: bool) => Value::Flag(value);
        serialize_i8(value: i8) => Value::Integer(value.into());
        serialize_i16(value: i16) => Value::Integer(value.into());
        serialize_i32(value: i32) => Value::Integer(value);
        serialize_u8(value: u8) => Value::Integer(value.into());
        serialize_u16(value: u16) => Value::Integer(value.into());
        serialize_u32(value: u32) => Value::Integer(value.try_into().unwrap_or(i32::na()));
        serialize_i64(value: i64) => Value::Number(value as f64);
        serialize_u64(value: u64) => Value::Number(value as f64);
        serialize_f32(value: f32) => Value::Number(value.into());
        serialize_f64(value: f64) => Value::Number(if value.is_nan() { f64::na() } else { value });
        serialize_char(value: char) => Value::Text(value.into());
        // R would jump out of Rust on meeting a zero byte, which a damaged model can hold.
        serialize_str(value: &str) => Value::Text(value.replace('\0', "\u{fffd}"));
        serialize_bytes(value: &[u8]) => Value::Object(Raw::from_bytes(value).into());
        serialize_unit_struct(_name: Name) => Value::Object(().into());
    }

    unsupported! {
        serialize_tuple(usize);
        serialize_tuple_struct(Name, usize);
        serialize_tuple_variant(Name, u32, Name, usize);
        serialize_map(Option<usize>);
        serialize_struct_variant(Name, u32, Name, usize);
    }

    fn serialize_unit(self) -> Written {
        Ok(Value::Object(().into()))
    }

    fn serialize_none(self) -> Written {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Written {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Written {
        let mut fields = Fields::default();
        fields.serialize_field(variant, value)?;
        fields.end()
    }

    fn serialize_seq(self, _: Option<usize>) -> Written<Sequence> {
        Ok(Sequence::default())
    }

    fn serialize_struct(self, _: Name, _: usize) -> Written<Fields> {
        Ok(Fields::default())
    }
}
