//! Recognises rows again, so that a sealed test can tell who has seen them.

mod hash;
mod record;

pub use hash::{hash_text, row_hashes};
pub use record::{Record, Rows};
