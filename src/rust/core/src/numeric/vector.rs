//! Arithmetic on slices, written to vectorise and to give the same bits on any processor.

use crate::numeric::simd::{prefetch_beyond, vectorised};

const LANES: usize = 16;

/// Sums in fixed lanes.
#[inline(always)]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let (left, right) = (left.chunks_exact(LANES), right.chunks_exact(LANES));
    let rest: f64 = left.remainder().iter().zip(right.remainder()).map(|(a, b)| a * b).sum();
    let mut sums = [0.0; LANES];
    for (a, b) in left.zip(right) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + rest
}

/// The product of each of `columns` with `other`.
pub fn dots(columns: &[Vec<f64>], other: &[f64]) -> Vec<f64> {
    let mut products = vec![0.0; columns.len()];
    vectorised!(for (product, column) in products.iter_mut().zip(columns) {
        *product = dot(column, other);
    });
    products
}

/// `sums += weight * values`, in double precision.
#[inline]
pub fn add_multiple<T: Copy + Into<f64>>(sums: &mut [f64], weight: f64, values: &[T]) {
    vectorised!(
        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * value.into())
    );
}

/// The greatest magnitude.
pub fn largest<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    values.iter().fold(0.0, |largest, &value| value.into().abs().max(largest))
}

/// Of the values that are not `NaN`.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let known = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The values less their mean, and zero for `NaN`. A constant gives exact zeros.
pub fn centred(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let values = Vec::from_iter(values);
    let origin = values.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
    let mean = mean(values.iter().map(|value| value - origin));
    values.into_iter().map(|x| if x.is_nan() { 0.0 } else { x - origin - mean }).collect()
}

/// Scaled to length one, unless all are zero.
pub fn unit(values: &[f64]) -> Vec<f64> {
    let scale = dot(values, values).sqrt().max(f64::MIN_POSITIVE).recip();
    values.iter().map(|value| value * scale).collect()
}

/// Leaves the residuals of least squares on `onto`: one step of Gram-Schmidt.
pub fn remove_projection(values: &mut [f64], onto: &[f64]) {
    let slope = dot(values, onto) / dot(onto, onto).max(f64::MIN_POSITIVE);
    add_multiple(values, -slope, onto);
}

/// The correlation of each value with the next; `NaN` if the values are constant.
pub fn serial_correlation(values: &[f64]) -> f64 {
    let values = centred(values.iter().copied());
    values.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / dot(&values, &values)
}

/// A branch on each row would be taken at random, so rows are first marked in words of 64 bits.
pub fn rows_where(n_rows: usize, keep: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut words = vec![0_u64; n_rows.div_ceil(64)];
    vectorised!(for (word, start) in words.iter_mut().zip((0..).step_by(64)) {
        let bits = 0..64.min(n_rows - start);
        *word = bits.fold(0, |word, bit| word | (u64::from(keep(start + bit)) << bit));
    });
    let mut rows = Vec::with_capacity(words.iter().map(|word| word.count_ones() as usize).sum());
    for (mut word, start) in words.into_iter().zip((0..n_rows as u32).step_by(64)) {
        rows.extend((0..word.count_ones()).map(|_| {
            let row = start + word.trailing_zeros();
            word &= word - 1;
            row
        }));
    }
    rows
}

pub fn count_where<T: Copy>(values: &[T], is_counted: impl Fn(T) -> bool) -> usize {
    vectorised!(values.iter().map(|&value| usize::from(is_counted(value))).sum())
}

/// `b` if either is `NaN`. That makes it one instruction, which `min` is not.
#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// The counterpart of [`lesser`].
#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The least and greatest of the finite values, and `NaN` if there are none.
pub fn range(values: &[f64]) -> (f64, f64) {
    let finite = values.iter().filter(|value| value.is_finite());
    finite.fold((f64::NAN, f64::NAN), |(low, high), &value| (low.min(value), high.max(value)))
}

/// The least and greatest value, and the least magnitude but zero. A comparison with a missing
/// value is false, which skips it.
pub fn extremes(values: &[f64]) -> (f64, f64, f64) {
    const LANES: usize = 8;
    let (chunks, mut rest) = (values.chunks_exact(LANES), [f64::NAN; LANES]);
    rest[..chunks.remainder().len()].copy_from_slice(chunks.remainder());
    let [min, negated_max, least] = vectorised!({
        let mut lowest = [[f64::INFINITY; LANES]; 3];
        for chunk in chunks.chain([&rest[..]]) {
            prefetch_beyond(&chunk[0]);
            for (lane, &x) in chunk[..LANES].iter().enumerate() {
                let sizes = [x, -x, if x == 0.0 { f64::NAN } else { x.abs() }];
                (0..3).for_each(|at| lowest[at][lane] = lesser(sizes[at], lowest[at][lane]));
            }
        }
        lowest.map(|lanes| lanes.into_iter().fold(f64::INFINITY, lesser))
    });
    (min, -negated_max, least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extremes_are_found_in_any_lane_and_in_the_remainder() {
        for shift in 0..21 {
            let mut values = [3.0; 21];
            values[..5].copy_from_slice(&[-7.0, f64::NAN, 0.0, -0.5, 9.0]);
            values.rotate_right(shift);
            assert_eq!(extremes(&values), (-7.0, 9.0, 0.5));
        }
        assert_eq!(extremes(&[f64::NAN]), (f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY));
    }
}
