//! Each tree's bootstrap sample of the rows.

use rand::Rng;
use rand::distr::weighted::WeightedIndex;

use crate::runtime::seed::Generator;

/// A training row, with the number of times that it was drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub row: u32,
    pub weight: u32,
    /// A number in multiples of the prediction strategy's unit, or a class code.
    pub outcome: f64,
}

/// One bit per training row, set for those that a tree did not draw.
pub struct OutOfBag(Vec<u64>);

impl OutOfBag {
    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }
}

/// Draws as many rows as there are, with replacement, and leaves the distinct ones in `samples`.
/// A row's chance follows its case weight, as in ranger.
pub fn bootstrap(
    population: &[Sample],
    chances: Option<&WeightedIndex<f64>>,
    generator: &mut Generator,
    samples: &mut Vec<Sample>,
) -> OutOfBag {
    let n_rows = population.len();
    if let Some(chances) = chances {
        let mut counts = vec![0u32; n_rows];
        (0..n_rows).for_each(|_| counts[generator.sample(chances)] += 1);
        return keep_drawn(population, &counts, samples);
    }
    // Equal chances never come near the limit of a byte, and bytes stay in the cache.
    let mut counts = vec![0u8; n_rows];
    for _ in 0..n_rows {
        let row = (u128::from(generator.random::<u64>()) * n_rows as u128) >> 64;
        counts[row as usize] = counts[row as usize].saturating_add(1);
    }
    keep_drawn(population, &counts, samples)
}

fn keep_drawn<T: Copy + Into<u32>>(
    population: &[Sample],
    counts: &[T],
    samples: &mut Vec<Sample>,
) -> OutOfBag {
    let n_rows = population.len();
    samples.resize(n_rows, Sample::default());
    let mut kept = 0;
    for member in population {
        let weight = counts[member.row as usize].into();
        samples[kept] = Sample { weight, ..*member };
        kept += usize::from(weight > 0);
    }
    samples.truncate(kept);
    let undrawn =
        |rows: &[T]| rows.iter().rfold(0, |bits, &n| bits << 1 | u64::from(n.into() == 0));
    OutOfBag(counts.chunks(64).map(undrawn).collect())
}
