//! Splits that obey the declaration, and the only way to a training view.

mod arrivals;
mod balance;
mod buffer;
pub mod copies;
pub mod fingerprint;
mod forward;
pub mod groups;
pub mod history;
mod labels;
pub mod naive;
mod overlap;
mod profiles;
mod purge;
mod search;
mod sides;
mod span;
mod splits;
mod splitter;
mod strata;
mod structure;
mod summary;
#[cfg(test)]
mod tests;
mod timeline;
mod unseen;
mod view;

pub use buffer::Buffer;
pub use overlap::Overlap;
pub use purge::Dropped;
pub use sides::{NO_FOLD, Split};
pub use span::Span;
pub use splits::{Balance, Splits};
pub use splitter::{Fractions, Holdout, Splitter};
pub(crate) use strata::scattered;
pub use structure::Structure;
pub use summary::Statistic;
pub(crate) use summary::Summary;
pub use view::{Dataset, Training};
