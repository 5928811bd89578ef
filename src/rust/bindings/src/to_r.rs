//! Turns results into values for R through serde.
//!
//! A struct is a named list, and a sequence of scalars is an atomic vector (`logical(0)` if empty).
//! `u32` and smaller become integers, wider numbers doubles, `NaN` becomes `NA` and `None` `NULL`.
//! A `u64` above 2^53 would round, so hashes travel as text or bytes.

use serde::de::value::Error;
use serde::ser::{
    Error as _, Impossible, Serialize, SerializeSeq, SerializeStruct, SerializeStructVariant,
    Serializer,
};

use crate::raw::NA_INTEGER;
use crate::value::Value;

type Written<T = Item> = Result<T, Error>;

pub fn to_r(value: &impl Serialize) -> leakguard_core::Result<Value> {
    let written = value.serialize(Writer).map(Value::from);
    written.map_err(|cause| leakguard_core::Error::Internal(cause.to_string()))
}

/// Scalars are told apart from vectors until it is known whether they are in a sequence.
enum Item {
    Number(f64),
    Integer(i32),
    Flag(bool),
    Text(String),
    Object(Value),
}

impl From<Item> for Value {
    fn from(item: Item) -> Value {
        match item {
            Item::Number(number) => Value::Doubles(vec![number]),
            Item::Integer(integer) => Value::Integers(vec![integer]),
            Item::Flag(flag) => Value::Flags(vec![flag]),
            Item::Text(text) => Value::Texts(vec![text]),
            Item::Object(object) => object,
        }
    }
}

/// The first element decides the type.
struct Sequence(Option<Value>);

impl SerializeSeq for Sequence {
    type Ok = Item;
    type Error = Error;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, element: &T) -> Written<()> {
        match (&mut self.0, element.serialize(Writer)?) {
            (Some(Value::Doubles(all)), Item::Number(number)) => all.push(number),
            (Some(Value::Integers(all)), Item::Integer(integer)) => all.push(integer),
            (Some(Value::Flags(all)), Item::Flag(flag)) => all.push(flag),
            (Some(Value::Texts(all)), Item::Text(text)) => all.push(text),
            (Some(Value::List(all)), Item::Object(object)) => all.push(object),
            (Some(_), _) => return Err(Error::custom("a sequence mixes types")),
            (None, Item::Object(object)) => self.0 = Some(Value::List(vec![object])),
            (None, scalar) => self.0 = Some(scalar.into()),
        }
        Ok(())
    }

    fn end(self) -> Written {
        Ok(Item::Object(self.0.unwrap_or(Value::Flags(Vec::new()))))
    }
}

#[derive(Default)]
struct Fields(Vec<Name>, Vec<Value>);

impl SerializeStruct for Fields {
    type Ok = Item;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Written<()> {
        self.0.push(name);
        self.1.push(value.serialize(Writer)?.into());
        Ok(())
    }

    fn end(self) -> Written {
        Ok(Item::Object(Value::Named(self.0, self.1)))
    }
}

struct Variant(Name, Fields);

impl SerializeStructVariant for Variant {
    type Ok = Item;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Written<()> {
        self.1.serialize_field(name, value)
    }

    fn end(self) -> Written {
        Fields(vec![self.0], vec![self.1.end()?.into()]).end()
    }
}

struct Writer;
type Name = &'static str;
type Unsupported = Impossible<Item, Error>;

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
    type Ok = Item;
    type Error = Error;
    type SerializeSeq = Sequence;
    type SerializeStruct = Fields;
    type SerializeTuple = Unsupported;
    type SerializeTupleStruct = Unsupported;
    type SerializeTupleVariant = Unsupported;
    type SerializeMap = Unsupported;
    type SerializeStructVariant = Variant;

    scalars! {
        serialize_bool(value: bool) => Item::Flag(value);
        serialize_i8(value: i8) => Item::Integer(value.into());
        serialize_i16(value: i16) => Item::Integer(value.into());
        serialize_i32(value: i32) => Item::Integer(value);
        serialize_u8(value: u8) => Item::Integer(value.into());
        serialize_u16(value: u16) => Item::Integer(value.into());
        serialize_u32(value: u32) => Item::Integer(value.try_into().unwrap_or(NA_INTEGER));
        serialize_i64(value: i64) => Item::Number(value as f64);
        serialize_u64(value: u64) => Item::Number(value as f64);
        serialize_f32(value: f32) => Item::Number(value.into());
        serialize_f64(value: f64) => Item::Number(value);
        serialize_char(value: char) => Item::Text(value.into());
        // R refuses a zero byte, which a damaged model can hold.
        serialize_str(value: &str) => Item::Text(value.replace('\0', "\u{fffd}"));
        serialize_bytes(value: &[u8]) => Item::Object(Value::Bytes(value.into()));
        serialize_unit_struct(_name: Name) => Item::Object(Value::Null);
    }

    unsupported! {
        serialize_tuple(usize);
        serialize_tuple_struct(Name, usize);
        serialize_tuple_variant(Name, u32, Name, usize);
        serialize_map(Option<usize>);
    }

    fn serialize_unit(self) -> Written {
        Ok(Item::Object(Value::Null))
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
        Fields(vec![variant], vec![value.serialize(self)?.into()]).end()
    }

    fn serialize_struct_variant(self, _: Name, _: u32, name: Name, _: usize) -> Written<Variant> {
        Ok(Variant(name, Fields::default()))
    }

    fn serialize_seq(self, _: Option<usize>) -> Written<Sequence> {
        Ok(Sequence(None))
    }

    fn serialize_struct(self, _: Name, _: usize) -> Written<Fields> {
        Ok(Fields::default())
    }
}
