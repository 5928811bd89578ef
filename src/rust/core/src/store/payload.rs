//! Versioned, checksummed bytes for whatever R stores or carries without reading it.
//!
//! Layout: `LKGD`, the format of its kind as a little-endian `u32`, an XXH3 checksum of the body,
//! and the body in MessagePack, which names every field and variant.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::format1::{self, Migration};
use crate::{Error, Result, fail};

const MAGIC: &[u8; 4] = b"LKGD";
const HEADER: usize = 16;

/// Reaches R as a raw vector.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payload(#[serde(with = "serde_bytes")] pub Vec<u8>);

/// A kind of stored thing. Its format rises when a release would misread what is now written.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub format: u32,
    from_format_1: Option<Migration>,
}

pub const MODEL: Kind = Kind::new("model", 2, Some(format1::model));
pub const SPLITS: Kind = Kind::new("split", 2, Some(format1::round));
/// Format 1 of these two holds other hashes, and has readers of its own in [`format1::seal`].
pub const TRAINING_RECORD: Kind = Kind::new("training record", 2, None);
pub const OPENING: Kind = Kind::new("ledger entry", 2, None);
/// The body is R's own serialisation.
pub const PIPELINE_FILE: Kind = Kind::new("pipeline", 1, None);
/// What a comparison hands to the fit of its winner.
pub const POSTPROCESSOR: Kind = Kind::new("calibration", 2, None);
/// Jobs and their results, which pass between the processes of one run.
pub const JOB: Kind = Kind::new("job", 2, None);

impl Kind {
    const fn new(name: &'static str, format: u32, from_format_1: Option<Migration>) -> Self {
        Self { name, format, from_format_1 }
    }

    pub fn pack(self, value: &impl Serialize) -> Result<Payload> {
        Ok(self.wrap(encode(value)?))
    }

    pub fn unpack<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T> {
        let (format, body) = self.open(bytes)?;
        let value = match self.from_format_1 {
            _ if format == self.format => rmp_serde::from_slice(body).ok(),
            Some(migration) if format == 1 => match format1::read(body, migration) {
                Some(named) => rmp_serde::from_slice(&encode(&named)?).ok(),
                None => None,
            },
            _ => None,
        };
        value.ok_or_else(|| self.damaged())
    }

    /// Puts the header before a body.
    pub fn wrap(self, mut body: Vec<u8>) -> Payload {
        let checksum = xxh3_64(&body).to_le_bytes();
        body.reserve_exact(HEADER);
        body.splice(..0, [&MAGIC[..], &self.format.to_le_bytes(), &checksum].concat());
        Payload(body)
    }

    /// The format and the checked body.
    pub fn open(self, bytes: &[u8]) -> Result<(u32, &[u8])> {
        let parts = bytes.split_at_checked(HEADER).filter(|(header, _)| header.starts_with(MAGIC));
        let (header, body) = parts.ok_or_else(|| self.damaged())?;
        let format = u32::from_le_bytes([header[4], header[5], header[6], header[7]]);
        if format > self.format {
            let Self { name, format: known, .. } = self;
            fail!(
                BadPayload,
                "The stored {name} has format {format}, newer than this leakguard's {known}. \
                 Update leakguard."
            );
        }
        if format == 0 || header[8..] != xxh3_64(body).to_le_bytes() {
            return Err(self.damaged());
        }
        Ok((format, body))
    }

    pub fn damaged(self) -> Error {
        let name = self.name;
        Error::BadPayload(format!(
            "The stored {name} is damaged. Restore it from a copy, or make it again."
        ))
    }
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(|cause| match cause {
        rmp_serde::encode::Error::InvalidValueWrite(_) => {
            Error::TooLarge("Storing the result needs more memory than R can get.".into())
        }
        other => Error::Internal(other.to_string()),
    })
}

pub fn damaged() -> Error {
    MODEL.damaged()
}

/// Fails as a damaged model unless `sound`.
pub fn require(sound: bool) -> Result<()> {
    if sound { Ok(()) } else { Err(damaged()) }
}
