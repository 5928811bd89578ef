//! The prediction strategy: what a leaf holds, how it votes, and how votes become a prediction.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::splitting::ClassRun;
use super::tree::{ClassCount, Node, Tree};
use crate::data::target::{Predictions, Target};
use crate::learn::Link;
use crate::numeric::vector::extremes;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PredictionStrategy {
    /// Means, in multiples of `unit`: a power of two that keeps sums of extreme outcomes finite.
    Number { unit: f64, min: f64, max: f64 },
    /// The share of the second class. Its variance is half the Gini impurity.
    TwoClasses,
    /// Counts of this many classes.
    Classes(usize),
}

impl PredictionStrategy {
    pub fn of(target: &Target) -> Self {
        match target {
            Target::Numeric(values) => {
                let (min, max, _) = extremes(values);
                let unit = match max.max(-min) {
                    size if size > 1e250 => (1u128 << 100) as f64,
                    size if size < 1e-250 => 1.0 / (1u128 << 100) as f64,
                    _ => 1.0,
                };
                Self::Number { unit, min, max }
            }
            Target::Classes { labels, .. } if labels.len() == 2 => Self::TwoClasses,
            Target::Classes { labels, .. } => Self::Classes(labels.len()),
        }
    }

    pub fn many_classes(&self) -> Option<usize> {
        if let Self::Classes(n_classes) = *self { Some(n_classes) } else { None }
    }

    /// The number of sums that a row's votes need.
    pub fn n_sums(&self) -> usize {
        self.many_classes().unwrap_or(1)
    }

    pub fn matches(&self, width: usize) -> bool {
        match *self {
            Self::Number { unit, min, max } => {
                width == 1 && unit.is_normal() && min.is_finite() && max.is_finite() && min <= max
            }
            Self::TwoClasses => width == 2,
            Self::Classes(n_classes) => width == n_classes && width > 0,
        }
    }

    /// The leaf for a node's samples. Counts of classes are appended to the tree's `counts`.
    #[inline(always)]
    pub fn leaf(&self, mean: f64, runs: &[ClassRun], counts: &mut Vec<[u8; 8]>) -> Node {
        let Self::Classes(_) = self else { return Node::mean_leaf(mean) };
        counts.extend(runs.iter().map(|run| run.count.to_bytes()));
        Node::counts_leaf(counts.len() - runs.len(), runs.len())
    }

    /// Tells `add` what the leaf adds to each of a row's sums.
    #[inline(always)]
    pub fn vote(&self, tree: &Tree, leaf: Node, mut add: impl FnMut(usize, f64)) {
        let Self::Classes(_) = self else { return add(0, leaf.mean()) };
        let counts = tree.class_counts.0[leaf.counts()].iter().copied().map(ClassCount::from_bytes);
        let total = counts.clone().map(|count| f64::from(count.weight)).sum::<f64>();
        counts.for_each(|count| add(count.class as usize, f64::from(count.weight) / total));
    }

    /// From each row's votes, averaged over the trees.
    pub fn predict(&self, means: Array2<f64>) -> Predictions {
        let (n_rows, by_column) = (means.nrows(), means.t().into_iter().copied());
        match *self {
            Self::Number { unit, min, max } => {
                Predictions::numeric(by_column.map(|mean| (mean * unit).clamp(min, max)).collect())
            }
            Self::TwoClasses => {
                let second = by_column.map(|share| share.clamp(0.0, 1.0));
                Link::Share.apply(Predictions::numeric(second.collect()))
            }
            Self::Classes(width) => Predictions { n_rows, width, values: by_column.collect() },
        }
    }
}
