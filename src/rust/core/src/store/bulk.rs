//! A long array of numbers as one string of bytes: `#[serde(with = "crate::store::bulk")]`.
//!
//! The bytes are postcard's: a length, then little-endian floats or variable-length integers. They
//! hold no names, so the order of an element's fields is part of the stored format.

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

pub fn serialize<S: Serializer>(array: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    let bytes = postcard::serialize_with_flavor(array, Buffer(Vec::new()));
    serializer.serialize_bytes(&bytes.map_err(ser::Error::custom)?)
}

/// postcard's own buffer calls `memcpy` for every integer, and most take one byte.
struct Buffer(Vec<u8>);

impl Flavor for Buffer {
    type Output = Vec<u8>;

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes {
            [byte] => self.0.push(*byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    postcard::from_bytes(Deserialize::deserialize(from)?).map_err(de::Error::custom)
}
