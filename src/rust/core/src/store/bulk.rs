//! A long array of numbers as one string of bytes: `#[serde(with = "crate::store::bulk")]`.
//!
//! The bytes are postcard's: a length, then little-endian floats or variable-length integers. They
//! hold no names, so the order of an element's fields is part of the stored format.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

pub fn serialize<S: Serializer>(array: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&postcard::to_allocvec(array).map_err(ser::Error::custom)?)
}

pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    postcard::from_bytes(Deserialize::deserialize(from)?).map_err(de::Error::custom)
}
