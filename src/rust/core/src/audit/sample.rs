//! Rows chosen by their content, so that no order of rows or columns changes the choice.

use crate::data::frame::gather;
use crate::numeric::vector::rows_where;

const MOST_BUCKET_BITS: u32 = 16;

/// Takes `size` of `rows` at even steps through the order of their hashes, or all if there are
/// no more. Taking the lowest hashes instead would keep or lose all copies of a row together.
/// They come in that order, which is as good as random. Copies of a row are adjacent.
pub fn draw(hashes: &[u64], rows: &[u32], size: usize) -> Vec<u32> {
    let size = size.min(rows.len());
    let places = (0..size).map(|at| (2 * at + 1) * rows.len() / (2 * size));
    // A radix selection: only the buckets that hold one of those places need sorting.
    let bits = rows.len().max(2).ilog2().min(MOST_BUCKET_BITS);
    let bucket = |row: u32| (hashes[row as usize] >> (u64::BITS - bits)) as usize;
    let mut starts = vec![0_u32; (1 << bits) + 1];
    rows.iter().for_each(|&row| starts[bucket(row) + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let holder = |place: usize| starts.partition_point(|&start| start as usize <= place) - 1;
    let mut is_wanted = vec![false; 1 << bits];
    places.clone().for_each(|place| is_wanted[holder(place)] = true);
    let mut order = gather(rows, &rows_where(rows.len(), |at| is_wanted[bucket(rows[at])]));
    order.sort_by_cached_key(|&row| hashes[row as usize]);
    let row_at = |place: usize| {
        let held = holder(place);
        order[order.partition_point(|&row| bucket(row) < held) + place - starts[held] as usize]
    };
    places.map(row_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::bits::mix;

    #[test]
    fn copies_are_sampled_in_proportion() {
        let hashes: Vec<u64> =
            (0..10_000).map(|row| mix(if row < 7000 { 5 } else { row })).collect();
        let rows: Vec<u32> = (0..10_000).collect();
        let sample = draw(&hashes, &rows, 100);
        assert_eq!(sample.len(), 100);
        assert_eq!(sample.iter().filter(|&&row| row < 7000).count(), 70);
        assert_eq!(draw(&hashes, &rows[..3], 100).len(), 3);
        assert!(draw(&hashes, &[], 100).is_empty());
    }

    #[test]
    fn equals_even_steps_through_the_sorted_hashes() {
        for (n_rows, size) in [(0, 5), (1, 5), (40, 50), (5000, 70)] {
            let hashes: Vec<u64> = (0..n_rows).map(|row| mix(row / 3)).collect();
            let rows: Vec<u32> = (0..n_rows as u32).collect();
            let mut sorted = rows.clone();
            sorted.sort_by_key(|&row| hashes[row as usize]);
            let taken = size.min(rows.len());
            let steps = (0..taken).map(|at| sorted[(2 * at + 1) * rows.len() / (2 * taken)]);
            assert_eq!(draw(&hashes, &rows, size), Vec::from_iter(steps));
        }
    }
}
