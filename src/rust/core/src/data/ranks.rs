//! Dense ranks of a column's values.

use rayon::prelude::*;

use super::frame::{Column, MISSING, Values, gather, tabulate};
use crate::numeric::bits::sort_key;

/// The code with the most rows; the last, if several have as many.
pub fn commonest(counts: &[u32]) -> Option<usize> {
    (0..counts.len()).max_by_key(|&code| counts[code])
}

/// Some rows of a column, with its distinct values numbered from 0 in ascending order.
#[derive(Clone, Debug)]
pub struct Ranks {
    /// One per row given; [`MISSING`] where the value is.
    pub codes: Vec<u32>,
    pub n_distinct: usize,
}

impl Ranks {
    pub fn new(column: &Column, rows: &[u32]) -> Self {
        match &column.values {
            Values::Numbers(values) => Self::of(rows.iter().map(|&row| values[row as usize])),
            Values::Categories { codes, labels } => {
                Self::renumber(gather(codes, rows), labels.len())
            }
        }
    }

    /// Plain integers sort fastest, so a value's position takes the place of its lowest bits. Only
    /// values that agree in the others are compared in full.
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        const PARALLEL_FROM: usize = 1 << 16;
        let values: Vec<f64> = values.collect();
        let low_bits = values.len().next_power_of_two() as i64 - 1;
        let present = values.iter().zip(0..).filter(|(value, _)| !value.is_nan());
        let mut keys = Vec::with_capacity(values.len());
        keys.extend(present.map(|(&value, at)| sort_key(value) & !low_bits | at));
        if keys.len() < PARALLEL_FROM {
            keys.sort_unstable()
        } else {
            keys.par_sort_unstable()
        }
        let value = |key: &i64| values[(key & low_bits) as usize];
        let (mut codes, mut n_distinct) = (vec![MISSING; values.len()], 0);
        for close in keys.chunk_by_mut(|a, b| (a ^ b) & !low_bits == 0) {
            close.sort_unstable_by_key(|key| sort_key(value(key)));
            for tied in close.chunk_by(|a, b| value(a) == value(b)) {
                tied.iter().for_each(|key| codes[(key & low_bits) as usize] = n_distinct as u32);
                n_distinct += 1;
            }
        }
        Self { codes, n_distinct }
    }

    /// Closes the gaps left by codes below `size` that do not occur.
    pub fn renumber(mut codes: Vec<u32>, size: usize) -> Self {
        let mut renumbered = tabulate(&codes, size);
        let mut n_distinct = 0;
        for slot in &mut renumbered {
            let occurs = *slot > 0;
            *slot = n_distinct as u32;
            n_distinct += usize::from(occurs);
        }
        let present = codes.iter_mut().filter(|code| **code != MISSING);
        present.for_each(|code| *code = renumbered[*code as usize]);
        Self { codes, n_distinct }
    }

    /// Rows per distinct value.
    pub fn counts(&self) -> Vec<u32> {
        tabulate(&self.codes, self.n_distinct)
    }

    /// For each distinct value, one of `rows` that has it.
    pub fn examples(&self, rows: &[u32]) -> Vec<u32> {
        let mut examples = vec![0; self.n_distinct];
        let present = self.codes.iter().zip(rows).filter(|(code, _)| **code != MISSING);
        present.for_each(|(&code, &row)| examples[code as usize] = row);
        examples
    }

    /// Each row's rank less the mean rank, with ties averaged, and 0 where the value is missing.
    pub fn centred(&self) -> Vec<f64> {
        let by_code = centred_ranks(&self.counts());
        self.codes
            .iter()
            .map(|&code| by_code.get(code as usize).map_or(0.0, |&rank| rank))
            .collect()
    }
}

/// Where each run of these lengths starts, and last where they all end.
pub fn starts(counts: &[u32]) -> Vec<u32> {
    let ends = counts.iter().scan(0, |end, count| {
        *end += count;
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

/// The mean rank of each run of ties, less the mean of all ranks.
pub fn centred_ranks(counts: &[u32]) -> Vec<f64> {
    let mut below = -f64::from(counts.iter().sum::<u32>()) / 2.0;
    let rank = |&count: &u32| {
        below += f64::from(count);
        below - f64::from(count) / 2.0
    };
    counts.iter().map(rank).collect()
}
