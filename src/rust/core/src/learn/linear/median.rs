//! The exact median of absolute values, without copying or reordering them all.

use rayon::prelude::*;

const SAMPLE: usize = 8192;
/// Four standard errors of the median's rank within the sample.
const MARGIN: usize = 180;

/// `values` is not empty.
pub fn median_absolute(values: &[f64]) -> f64 {
    let n = values.len();
    let (below, mut middle) = (n > 4 * SAMPLE)
        .then(|| bracketed(values))
        .filter(|(below, middle)| *below <= (n - 1) / 2 && n / 2 < below + middle.len())
        .unwrap_or_else(|| (0, values.iter().map(|&value| size(value)).collect()));
    let (smaller, &mut upper, _) = middle.select_nth_unstable(n / 2 - below);
    let lower = if n % 2 == 0 { smaller.iter().copied().max().unwrap_or(upper) } else { upper };
    (f64::from_bits(lower) + f64::from_bits(upper)) / 2.0
}

/// Orders as the absolute value does.
#[inline(always)]
fn size(value: f64) -> u64 {
    value.abs().to_bits()
}

/// The sizes in a range that a sample puts around the median, and how many lie below it.
fn bracketed(values: &[f64]) -> (usize, Vec<u64>) {
    const CHUNK: usize = 1 << 14;
    let mut sample: Vec<u64> =
        (0..SAMPLE).map(|i| size(values[i * values.len() / SAMPLE])).collect();
    let low = *sample.select_nth_unstable(SAMPLE / 2 - MARGIN).1;
    let high = *sample.select_nth_unstable(SAMPLE / 2 + MARGIN).1;
    let sift = |inside: &mut Vec<u64>, chunk: &[f64]| {
        let (mut below, mut count) = (0, 0);
        for &value in chunk {
            let size = size(value);
            inside[count] = size;
            count += usize::from(size.wrapping_sub(low) <= high - low);
            below += usize::from(size < low);
        }
        (below, inside[..count].to_vec())
    };
    let (below, middle): (Vec<usize>, Vec<Vec<u64>>) =
        values.par_chunks(CHUNK).map_init(|| vec![0; CHUNK], sift).unzip();
    (below.iter().sum(), middle.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_median_by_sorting() {
        let patterns: [fn(usize) -> f64; 3] =
            [|i| (i as f64).sin(), |i| (i % 3) as f64, |i| if i % 8 == 0 { 1e9 } else { i as f64 }];
        for n in [1, 2, 7, 8 * SAMPLE, 8 * SAMPLE + 1] {
            for pattern in patterns {
                let values: Vec<f64> = (0..n).map(pattern).collect();
                let mut sorted: Vec<f64> = values.iter().map(|value| value.abs()).collect();
                sorted.sort_by(f64::total_cmp);
                assert_eq!(median_absolute(&values), (sorted[(n - 1) / 2] + sorted[n / 2]) / 2.0);
            }
        }
    }
}
