//! Scores of predictions, their intervals, and the correction for having picked a winner.

mod block_sums;
mod blocks;
pub mod cuts;
mod estimate;
mod interval;
mod placement;
mod scoring;
mod selection;
mod sums;
mod table;
#[cfg(test)]
mod tests;
mod threshold;

pub use block_sums::{BlockSums, log_loss};
pub use blocks::{Blocks, clusters, time_clusters};
pub use estimate::{Estimate, score, scorer};
pub(crate) use estimate::{mean_and_error, residuals};
pub use interval::wilson;
pub use placement::some_lack_a_class;
pub use scoring::{CustomMetric, CustomRows, Scoring, is_loss};
pub use selection::{beats_baseline, corrected_estimates};
pub use table::{ACCURACY, AUC, DEFAULT_METRICS, METRICS, Metric, R2};
pub use threshold::{ThresholdRule, called};
