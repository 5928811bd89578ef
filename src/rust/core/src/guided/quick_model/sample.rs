//! The rows that a quick model sees.

use rand::seq::SliceRandom;

use crate::data::frame::{gather, tabulate};
use crate::data::target::Target;
use crate::runtime::seed::Seed;

/// A rare class is topped up to this many rows, or nothing could be learnt about it.
const FEWEST_OF_A_CLASS: usize = 60;

/// Ascending rows with a known target: `size` of them at random, and at most half as many again
/// from classes that are rare among those.
pub fn sample_rows(target: &Target, size: usize, seed: Seed) -> Vec<u32> {
    let mut known = target.known_rows();
    if known.len() <= size {
        return known;
    }
    let random = &mut seed.generator();
    let (drawn, rest) = known.partial_shuffle(random, size);
    let mut rows = drawn.to_vec();
    if let Target::Classes { codes, labels } = target {
        let fewest = FEWEST_OF_A_CLASS.min(size / 2 / labels.len()) as u32;
        let mut counts = tabulate(&gather(codes, &rows), labels.len());
        let class = |row: u32| codes[row as usize] as usize;
        let mut rare: Vec<u32> =
            rest.iter().copied().filter(|&row| counts[class(row)] < fewest).collect();
        rare.shuffle(random);
        for row in rare {
            if counts[class(row)] < fewest {
                counts[class(row)] += 1;
                rows.push(row);
            }
        }
    }
    rows.sort_unstable();
    rows
}
