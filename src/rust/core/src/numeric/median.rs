//! The exact median, by Floyd-Rivest selection: a sample brackets it, and one pass keeps the few
//! values inside. Imputation fills take most of a quick fit without it.

use rayon::prelude::*;

use super::simd::vectorised;

const SAMPLE: usize = 4096;
/// Four standard errors of the median's rank within the sample.
const MARGIN: usize = 128;

/// `values` is not empty, and holds no `NaN`.
pub fn median(values: &[f64]) -> f64 {
    median_by(values, |value| value)
}

/// The median of `size(value)`.
pub fn median_by(values: &[f64], size: impl Fn(f64) -> f64 + Copy + Sync) -> f64 {
    let n = values.len();
    let (below, mut middle) = (n > 4 * SAMPLE)
        .then(|| bracketed(values, size))
        .filter(|(below, middle)| *below <= (n - 1) / 2 && n / 2 < below + middle.len())
        .unwrap_or_else(|| (0, values.iter().map(|&value| size(value)).collect()));
    let (smaller, &mut upper, _) = middle.select_nth_unstable_by(n / 2 - below, f64::total_cmp);
    let lower = smaller.iter().copied().reduce(f64::max).filter(|_| n % 2 == 0);
    lower.map_or(upper, |lower| lower.midpoint(upper))
}

/// Interpolated as by R's `quantile()`, and `NaN` if there are no values.
pub fn quantiles(values: &[f64], shares: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.par_sort_unstable_by(f64::total_cmp);
    let at = |place: f64| sorted.get(place as usize).copied().unwrap_or(f64::NAN);
    let places = shares.iter().map(|share| share * (values.len() as f64 - 1.0));
    places.map(|place| at(place) + place.fract() * (at(place.ceil()) - at(place))).collect()
}

/// The sizes in a range that a sample puts around the median, and how many lie below it.
fn bracketed(values: &[f64], size: impl Fn(f64) -> f64 + Copy + Sync) -> (usize, Vec<f64>) {
    let mut sample: Vec<f64> =
        (0..SAMPLE).map(|i| size(values[i * values.len() / SAMPLE])).collect();
    let (_, &mut low, above) = sample.select_nth_unstable_by(SAMPLE / 2 - MARGIN, f64::total_cmp);
    let high = *above.select_nth_unstable_by(2 * MARGIN, f64::total_cmp).1;
    let sift = |chunk: &[f64]| {
        vectorised(
            #[inline(always)]
            || {
                let (mut below, mut inside) = (0, Vec::with_capacity(chunk.len() / 12));
                // Few values are inside, so mark them a word at a time and then fetch only those.
                for word in chunk.chunks(64) {
                    let mut marks = 0_u64;
                    for (bit, &value) in word.iter().enumerate() {
                        below += usize::from(size(value) < low);
                        marks |= u64::from((low <= size(value)) & (size(value) <= high)) << bit;
                    }
                    while marks != 0 {
                        inside.push(size(word[marks.trailing_zeros() as usize]));
                        marks &= marks - 1;
                    }
                }
                (below, inside)
            },
        )
    };
    let (below, middle): (Vec<usize>, Vec<Vec<f64>>) = values.par_chunks(1 << 15).map(sift).unzip();
    (below.iter().sum(), middle.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_median_by_sorting() {
        let patterns: [fn(usize) -> f64; 3] =
            [|i| (i as f64).sin(), |i| (i % 3) as f64, |i| if i % 8 == 0 { 1e9 } else { i as f64 }];
        let sizes: [fn(f64) -> f64; 2] = [f64::abs, |value| value];
        for n in [1, 2, 7, 8 * SAMPLE, 8 * SAMPLE + 1, 20 * SAMPLE + 3] {
            for (pattern, size) in patterns.into_iter().flat_map(|p| sizes.map(|size| (p, size))) {
                let values: Vec<f64> = (0..n).map(pattern).collect();
                let mut sorted: Vec<f64> = values.iter().copied().map(size).collect();
                sorted.sort_by(f64::total_cmp);
                assert_eq!(median_by(&values, size), (sorted[(n - 1) / 2] + sorted[n / 2]) / 2.0);
            }
        }
    }
}
