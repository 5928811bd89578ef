//! Finds the rows whose hash an earlier row has.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::numeric::buckets::Buckets;

/// The filters of more rows than this would miss the processor's cache, so they go part by part.
const CACHED_ROWS: usize = 1 << 21;
const TILE_ROWS: usize = 1 << 18;
const PART_ROWS: usize = 1 << 15;

/// The low half of a hash, and its row.
type Entry = (u32, u32);

/// For each row the first with its hash, or `None` if all hashes differ.
pub fn first_equal(hashes: &[u64]) -> Option<Vec<u32>> {
    let entry = |row: usize| (hashes[row] as u32, row as u32);
    let pairs = if hashes.len() <= CACHED_ROWS {
        vec![repeats(hashes, (0..hashes.len()).map(entry), hashes.len())]
    } else {
        // Radix partitioning by the high half, which puts equal hashes in one part.
        let n_parts = hashes.len() / PART_ROWS;
        let partition = |(tile, hashes): (usize, &[u64])| {
            let parts = hashes.iter().map(|hash| (((hash >> 32) * n_parts as u64) >> 32) as u32);
            Buckets::new(&Vec::from_iter(parts), n_parts, |at| entry(tile * TILE_ROWS + at))
        };
        let tiles: Vec<_> = hashes.par_chunks(TILE_ROWS).enumerate().map(partition).collect();
        let entries = |part| tiles.iter().flat_map(move |tile| tile.get(part)).copied();
        let of_part = |part| repeats(hashes, entries(part), 2 * PART_ROWS);
        (0..n_parts).into_par_iter().map(of_part).collect()
    };
    let mut firsts = None;
    for (row, first) in pairs.into_iter().flatten() {
        firsts.get_or_insert_with(|| Vec::from_iter(0..hashes.len() as u32))[row as usize] = first;
    }
    firsts
}

/// Each row that repeats a hash, beside the first to have it. Two blocked Bloom filters, of the
/// hashes seen once and twice, clear most rows without a hash table.
fn repeats(
    hashes: &[u64],
    entries: impl Iterator<Item = Entry> + Clone,
    count: usize,
) -> Vec<(u32, u32)> {
    let mut once = vec![0_u64; (count / 8).next_power_of_two()];
    let mut twice = vec![0_u64; once.len().div_ceil(8)];
    let last_once = once.len() - 1;
    let last_twice = twice.len() - 1;
    let bits = |key: u32| {
        let bit = |shift: u32| 1 << (key.wrapping_mul(0x9e37_79b9) >> shift & 63);
        bit(14) | bit(20) | bit(26)
    };
    entries.clone().for_each(|(key, _)| {
        let word = &mut once[key as usize & last_once];
        let bits = bits(key);
        if *word & bits == bits {
            twice[key as usize & last_twice] |= bits;
        }
        *word |= bits;
    });
    let mut seen = FxHashMap::default();
    let mut pairs = Vec::new();
    entries.for_each(|(key, row)| {
        if twice[key as usize & last_twice] & bits(key) == bits(key) {
            let first = *seen.entry(hashes[row as usize]).or_insert(row);
            pairs.extend((first != row).then_some((row, first)));
        }
    });
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::bits::mix;

    #[test]
    fn finds_every_repeat_in_one_part_or_many() {
        for n_rows in [1000, CACHED_ROWS as u32 + 7] {
            let hashes =
                |period: u32| Vec::from_iter((0..n_rows).map(|row| mix((row % period).into())));
            assert_eq!(first_equal(&hashes(n_rows)), None);
            for period in [1 + n_rows / 1000, n_rows - 1] {
                let firsts = Vec::from_iter((0..n_rows).map(|row| row % period));
                assert_eq!(first_equal(&hashes(period)), Some(firsts));
            }
        }
    }
}
