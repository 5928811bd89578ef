//! Rows grouped by their value in one column, and what the rows of a level have in common.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::data::frame::Column;
use crate::data::ranks::Ranks;
use crate::numeric::buckets::Buckets;
use crate::numeric::vector::serial_correlation;

/// Enough pairs of rows to tell whether a column is constant within levels.
const PAIRS_READ: usize = 400;
const PAIRS_PER_EXCEPTION: usize = 50;
/// A pattern counts if chance would have broken it in this many pairs.
const PAIRS_DUE: usize = 10;
/// Balanced levels vary in size by at most this share of what chance would give.
const BALANCED: f64 = 0.45;

/// Levels are in ascending order of value, and their rows in the order in which they were given.
pub struct Partition(Buckets<u32>);

/// How alike the targets of a level are.
#[derive(Clone, Copy, Debug)]
pub struct Anova {
    /// The intraclass correlation: the share of variance that lies between levels.
    pub share: f64,
    /// The chance of as much if levels meant nothing.
    pub chance: f64,
    /// The correlation between the means of consecutive levels.
    pub smoothness: f64,
}

impl Partition {
    /// `ranks` has one code per element of `rows`. Rows with a missing value are dropped.
    pub fn new(rows: &[u32], ranks: &Ranks) -> Self {
        Self(Buckets::new(&ranks.codes, ranks.n_distinct, |at| rows[at]))
    }

    pub fn by(column: &Column, rows: &[u32]) -> Self {
        Self::new(rows, &Ranks::new(column, rows))
    }

    pub fn count(&self) -> usize {
        self.0.count()
    }

    pub fn n_rows(&self) -> usize {
        self.0.values.len()
    }

    pub fn each(&self) -> impl Iterator<Item = &[u32]> {
        self.0.iter()
    }

    /// The share of rows whose level has another row.
    pub fn share_repeated(&self) -> f64 {
        let alone = self.each().filter(|rows| rows.len() == 1).count();
        1.0 - alone as f64 / self.n_rows().max(1) as f64
    }

    /// Whether one level has most rows, as "none" or "other" would.
    pub fn is_mostly_one(&self) -> bool {
        self.each().any(|rows| 2 * rows.len() > self.n_rows())
    }

    /// Whether sizes vary far less than if rows had fallen into levels at random, which makes
    /// their variance equal to their mean.
    pub fn is_balanced(&self) -> bool {
        let mean = self.n_rows() as f64 / self.count() as f64;
        let squares: f64 = self.each().map(|rows| (rows.len() as f64 - mean).powi(2)).sum();
        mean >= 1.5 && squares / self.count() as f64 <= BALANCED * (mean - 1.0)
    }

    /// An even selection of pairs of rows that share a level.
    pub fn pairs(&self) -> Vec<[u32; 2]> {
        let all = self.each().flat_map(|rows| rows.windows(2)).map(|pair| [pair[0], pair[1]]);
        all.step_by((self.n_rows() - self.count()).div_ceil(PAIRS_READ).max(1)).collect()
    }

    /// Whether no value of `column` occurs twice in a level, though `agreement`, the chance that
    /// two rows share a value, says that many should. So it is with the visits of a patient.
    pub fn never_repeats(&self, column: &Column, agreement: f64) -> bool {
        let pairs: usize = self.each().map(|rows| rows.len() * (rows.len() - 1) / 2).sum();
        let mut keys = Vec::new();
        let distinct = |rows: &[u32]| {
            keys.clear();
            keys.extend(rows.iter().map(|&row| column.key(row)));
            keys.sort_unstable();
            keys.windows(2).all(|pair| pair[0] != pair[1])
        };
        pairs as f64 * agreement >= PAIRS_DUE as f64 && self.each().all(distinct)
    }

    /// One-way analysis of variance of the target's ranks, or of its class indicators.
    pub fn anova(&self, target: &Column) -> Anova {
        let ranks = Ranks::new(target, &self.0.values);
        let centred = ranks.centred();
        let sums: Vec<f64> = self.0.spans().map(|span| centred[span].iter().sum()).collect();
        // Scaled so that chance moves each as much, whatever the size of its level.
        let effects: Vec<f64> =
            self.each().zip(&sums).map(|(rows, sum)| sum / (rows.len() as f64).sqrt()).collect();
        let (n, k) = (self.n_rows() as f64, self.count() as f64);
        let (between, total) = if target.numbers().is_some() {
            let between = effects.iter().map(|effect| effect * effect).sum();
            (between, centred.iter().map(|rank| rank * rank).sum())
        } else {
            let overall = purity(&mut ranks.codes.clone());
            let mut codes = ranks.codes;
            let within: f64 = self.0.spans().map(|span| purity(&mut codes[span])).sum();
            (within - overall, n - overall)
        };
        let ratio = (between / (k - 1.0)) / ((total - between).max(1e-12 * total) / (n - k));
        let size =
            (n - self.each().map(|rows| (rows.len() as f64).powi(2)).sum::<f64>() / n) / (k - 1.0);
        match FisherSnedecor::new(k - 1.0, n - k) {
            Ok(by_chance) if ratio.is_finite() && ratio > 1.0 => Anova {
                share: (ratio - 1.0) / (ratio - 1.0 + size),
                chance: by_chance.sf(ratio),
                smoothness: serial_correlation(&effects),
            },
            _ => Anova { share: 0.0, chance: 1.0, smoothness: 0.0 },
        }
    }
}

/// The sum of squared class counts, over the number of rows.
fn purity(classes: &mut [u32]) -> f64 {
    classes.sort_unstable();
    let squares = classes.chunk_by(|a, b| a == b).map(|run| (run.len() as f64).powi(2));
    squares.sum::<f64>() / classes.len().max(1) as f64
}

/// Whether the two rows of nearly every pair agree in `column`, though by `agreement`, the chance
/// that any two rows do, many should not.
pub fn is_constant_within(pairs: &[[u32; 2]], column: &Column, agreement: f64) -> bool {
    let allowed = pairs.len() / PAIRS_PER_EXCEPTION;
    let (mut compared, mut differing) = (0, 0);
    for pair in pairs {
        let [a, b] = pair.map(|row| column.number(row));
        if !a.is_nan() && !b.is_nan() {
            compared += 1;
            differing += usize::from(a != b);
            if differing > allowed {
                return false;
            }
        }
    }
    f64::from(compared) * (1.0 - agreement) >= (PAIRS_DUE + 8 * differing) as f64
}
