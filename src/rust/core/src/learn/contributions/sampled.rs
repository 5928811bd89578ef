//! Shapley values of any model, by sampling orders of the columns (Štrumbelj and Kononenko, 2014).
//!
//! A walk starts at a background row and takes on a row's values one column at a time. Each change
//! in the prediction goes to that column. Every order is also walked backwards, which makes the
//! result exact for effects of single columns and of pairs. All rows meet the same walks.

use rand::seq::SliceRandom;

use super::Explanation;
use crate::data::frame::{Column, Frame, MISSING, Values};
use crate::data::target::Predictions;
use crate::runtime::seed::Seed;
use crate::{Result, fail};

/// Two for each bin of a column's histogram.
pub const BACKGROUND_ROWS: usize = 20;
const MOST_COLUMNS: usize = 1000;
/// The values that the walks of one batch of rows may take.
const BATCH_VALUES: usize = 1 << 22;

pub struct Walks {
    /// Each raw column's value in each background row, as a number or a code.
    background: Vec<Vec<f64>>,
    /// The raw columns in the order of each walk. Walk `w` starts at background row `w / 2`.
    orders: Vec<Vec<usize>>,
}

impl Walks {
    /// `columns` are those that the model reads. Each column of `background` is shuffled by itself.
    pub fn new(mut background: Vec<Vec<f64>>, mut columns: Vec<usize>) -> Result<Self> {
        if columns.len() > MOST_COLUMNS {
            fail!(
                TooLarge,
                "Contributions of a kernel model or an R learner are sampled, for at most 1,000 \
                 predictors, and this one reads {}. Use a linear or a tree model, or `prep_select()`.",
                columns.len()
            );
        }
        let mut random = Seed(0).child("contributions", 0).generator();
        background.iter_mut().for_each(|column| column.shuffle(&mut random));
        let pair = |_| {
            columns.shuffle(&mut random);
            [columns.clone(), columns.iter().rev().copied().collect()]
        };
        Ok(Self { background, orders: (0..BACKGROUND_ROWS).flat_map(pair).collect() })
    }

    fn length(&self) -> usize {
        self.orders[0].len() + 1
    }

    /// How many rows to explain at once.
    pub fn batch(&self) -> usize {
        (BATCH_VALUES / (self.orders.len() * self.length() * self.background.len().max(1))).max(1)
    }

    pub fn n_values(&self, n_rows: usize) -> usize {
        n_rows * self.orders.len() * self.length() * self.background.len()
    }

    /// The rows to predict: by row of `frame`, then by walk, then by step.
    pub fn rows(&self, frame: &Frame) -> Result<Frame<'static>> {
        let n_rows = frame.n_rows * self.orders.len() * self.length();
        let mixed = |(at, (column, background)): (usize, (&Column, &Vec<f64>))| {
            let turn = |order: &Vec<usize>| {
                order.iter().position(|&own| own == at).map_or(0, |step| step + 1)
            };
            let turns = Vec::from_iter(self.orders.iter().map(turn));
            let (name, column_type) = (&column.name, column.column_type);
            match &column.values {
                Values::Numbers(own) => {
                    Column::numeric(name, column_type, self.mix(own, background, &turns))
                }
                Values::Categories { codes, labels } => {
                    let code = |&code: &f64| if code.is_nan() { MISSING } else { code as u32 };
                    let background = Vec::from_iter(background.iter().map(code));
                    let codes = self.mix(codes, &background, &turns);
                    Column::categorical(name, column_type, codes, labels.clone())
                }
            }
        };
        let columns = frame.columns.iter().zip(&self.background).enumerate().map(mixed);
        Frame::new(n_rows, columns.collect::<Result<_>>()?)
    }

    /// `turns` has the first step of each walk at which the column has the row's own value.
    fn mix<T: Copy>(&self, own: &[T], background: &[T], turns: &[usize]) -> Vec<T> {
        let mut values = Vec::with_capacity(own.len() * turns.len() * self.length());
        for &own in own {
            for (walk, &turn) in turns.iter().enumerate() {
                values.extend(std::iter::repeat_n(background[walk / 2], turn));
                values.extend(std::iter::repeat_n(own, self.length() - turn));
            }
        }
        values
    }

    /// From the predictions of [`Self::rows`].
    pub fn explain(&self, predictions: &Predictions) -> Explanation {
        let (n_walks, length) = (self.orders.len(), self.length());
        let walks = |output: usize| predictions.column(output).chunks(length);
        let base = |output| walks(output).take(n_walks).map(|walk| walk[0] / n_walks as f64).sum();
        let (n_rows, base) =
            (predictions.n_rows / (n_walks * length), (0..predictions.width).map(base));
        let mut explanation = Explanation::zeros(n_rows, self.background.len(), base.collect());
        for output in 0..predictions.width {
            for (at, walk) in walks(output).enumerate() {
                for (&column, pair) in self.orders[at % n_walks].iter().zip(walk.windows(2)) {
                    let change = (pair[1] - pair[0]) / n_walks as f64;
                    explanation.values[[at / n_walks, output, column]] += change;
                }
            }
        }
        explanation
    }
}
