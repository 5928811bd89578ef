//! From a model's scores to its predictions.

use serde::{Deserialize, Serialize};

use crate::data::target::Predictions;
use crate::numeric::softmax::softmax;
use crate::numeric::vector::add_multiple;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Link {
    Identity,
    /// The one score is the probability of the second class.
    Share,
    /// A score for each class that is `present`, ascending. The first may go without and score
    /// zero, and of two it always does.
    LogOdds {
        present: Vec<u32>,
        n_classes: usize,
    },
}

impl Link {
    /// The columns of a prediction.
    pub fn width(&self, n_scores: usize) -> usize {
        match *self {
            Self::Identity => n_scores,
            Self::Share => 2,
            Self::LogOdds { n_classes, .. } => n_classes,
        }
    }

    /// There is at least one row.
    pub fn apply(&self, Predictions { n_rows, width, mut values }: Predictions) -> Predictions {
        match *self {
            Self::Identity => {}
            Self::Share => {
                values.splice(0..0, Vec::from_iter(values.iter().map(|share| 1.0 - share)));
            }
            Self::LogOdds { ref present, n_classes } => {
                if width < present.len() {
                    values.splice(0..0, vec![0.0; n_rows]);
                } else {
                    let first = values[..n_rows].to_vec();
                    values.chunks_mut(n_rows).for_each(|class| add_multiple(class, -1.0, &first));
                }
                softmax(&mut values, n_rows);
                let mut all = Predictions::zeros(n_rows, n_classes);
                for (column, &class) in values.chunks(n_rows).zip(present) {
                    all.column_mut(class as usize).copy_from_slice(column);
                }
                return all;
            }
        }
        Predictions { n_rows, width: self.width(width), values }
    }

    pub fn is_valid(&self, n_scores: usize, width: usize) -> bool {
        let takes_scores = match self {
            Self::Identity => true,
            Self::Share => n_scores == 1,
            Self::LogOdds { present, .. } => {
                present.is_sorted_by(|a, b| a < b)
                    && present.last().is_some_and(|&last| (last as usize) < width)
                    && (n_scores + 1 == present.len() || (n_scores == present.len() && width != 2))
            }
        };
        takes_scores && self.width(n_scores) == width
    }
}
