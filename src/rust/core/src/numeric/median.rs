//! The exact median, by Floyd-Rivest selection: a sample brackets it, and one pass keeps the few
//! values inside. Imputation fills take most of a quick fit without it.

use rayon::prelude::*;

use super::vector::{count_where, rows_where};

const SAMPLE: usize = 4096;
/// Four standard errors of the median's rank within the sample.
const MARGIN: usize = 128;

/// Of the values that are not `NaN`, and `NaN` if there are none.
pub fn median(values: &[f64]) -> f64 {
    median_by(values, |value| value)
}

/// The median of `size(value)`.
pub fn median_by(values: &[f64], size: impl Fn(f64) -> f64 + Copy + Sync) -> f64 {
    let everything = || {
        let mut sizes: Vec<f64> = values.iter().map(|&value| size(value)).collect();
        sizes.retain(|size| !size.is_nan());
        (sizes.len(), 0, sizes)
    };
    let (n, below, mut middle) = bracketed(values, size).unwrap_or_else(everything);
    if n == 0 {
        return f64::NAN;
    }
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

/// How many sizes there are, how many lie below a range that a sample puts around the median, and
/// those within it. `None` if there are few, or the range misses.
fn bracketed(
    values: &[f64],
    size: impl Fn(f64) -> f64 + Copy + Sync,
) -> Option<(usize, usize, Vec<f64>)> {
    let n_drawn = if values.len() > 4 * SAMPLE { SAMPLE } else { 0 };
    let drawn = (0..n_drawn).map(|i| size(values[i * values.len() / SAMPLE]));
    let mut sample: Vec<f64> = drawn.filter(|size| !size.is_nan()).collect();
    let rank = (sample.len() / 2).checked_sub(MARGIN + 1)?;
    let (_, &mut low, above) = sample.select_nth_unstable_by(rank, f64::total_cmp);
    let high = *above.select_nth_unstable_by(2 * MARGIN, f64::total_cmp).1;
    let sift = |chunk: &[f64]| {
        let is_inside = |at: usize| (low <= size(chunk[at])) & (size(chunk[at]) <= high);
        let inside = rows_where(chunk.len(), is_inside);
        let known = count_where(chunk, |value| !value.is_nan());
        let below = count_where(chunk, |value| size(value) < low);
        (known, (below, Vec::from_iter(inside.iter().map(|&at| size(chunk[at as usize])))))
    };
    let (known, (below, inside)): (Vec<_>, (Vec<_>, Vec<_>)) =
        values.par_chunks(1 << 14).map(sift).unzip();
    let (n, below, inside) = (known.iter().sum::<usize>(), below.iter().sum(), inside.concat());
    (below <= (n - 1) / 2 && n / 2 < below + inside.len()).then_some((n, below, inside))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_median_by_sorting() {
        let patterns: [fn(usize) -> f64; 5] = [
            |i| (i as f64).sin(),
            |i| (i % 3) as f64,
            |i| if i % 8 == 0 { 1e9 } else { i as f64 },
            |i| if i % 7 == 1 { f64::NAN } else { (i as f64).cos() },
            |i| if i % 997 == 0 { i as f64 } else { f64::NAN },
        ];
        let sizes: [fn(f64) -> f64; 2] = [f64::abs, |value| value];
        for n in [1, 2, 7, 8 * SAMPLE, 8 * SAMPLE + 1, 20 * SAMPLE + 3] {
            for (pattern, size) in patterns.into_iter().flat_map(|p| sizes.map(|size| (p, size))) {
                let values: Vec<f64> = (0..n).map(pattern).collect();
                let mut sorted: Vec<f64> = values.iter().copied().map(size).collect();
                sorted.retain(|size| !size.is_nan());
                sorted.sort_by(f64::total_cmp);
                let n = sorted.len();
                assert_eq!(median_by(&values, size), (sorted[(n - 1) / 2] + sorted[n / 2]) / 2.0);
            }
        }
        assert!(median(&[]).is_nan() && median(&[f64::NAN; 5 * SAMPLE]).is_nan());
    }
}
