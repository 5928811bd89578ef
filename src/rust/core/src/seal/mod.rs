//! Recognises rows again, so that a sealed test can tell who has seen them.

mod breach;
mod hash;
mod opening;
mod outline;
mod record;

pub use breach::{Breach, Sealed};
pub use hash::{hash_text, look_key};
pub use opening::{Fingerprint, OpenedRows, Table};
pub use outline::Outline;
pub use record::{Record, Rows};
