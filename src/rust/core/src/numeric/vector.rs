//! Arithmetic on slices, written to vectorise and to give the same bits on any processor.

use crate::numeric::simd::vectorised;

/// Sums in fixed lanes.
#[inline(always)]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    const LANES: usize = 16;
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
    vectorised(
        #[inline(always)]
        || {
            for (product, column) in products.iter_mut().zip(columns) {
                *product = dot(column, other);
            }
        },
    );
    products
}

/// `sums += weight * values`, in double precision.
#[inline]
pub fn add_multiple<T: Copy + Into<f64>>(sums: &mut [f64], weight: f64, values: &[T]) {
    vectorised(
        #[inline(always)]
        || sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * value.into()),
    );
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

/// Written without a branch, which would be taken at random.
pub fn rows_where(n_rows: usize, keep: impl Fn(usize) -> bool) -> Vec<u32> {
    let (mut rows, mut count) = (vec![0; n_rows], 0);
    for row in 0..n_rows {
        rows[count] = row as u32;
        count += usize::from(keep(row));
    }
    rows.truncate(count);
    rows.shrink_to_fit();
    rows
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

/// The least and greatest value, and the least magnitude but zero. A comparison with a missing
/// value is false, which skips it.
pub fn extremes(values: &[f64]) -> (f64, f64, f64) {
    let mut min = f64::INFINITY;
    let mut max = f64::NEG_INFINITY;
    let mut least = f64::INFINITY;
    vectorised(
        #[inline(always)]
        || {
            for block in values.chunks(2048) {
                min = min.min(lowest(block, |x| x));
                max = max.max(-lowest(block, |x| -x));
                least = least.min(lowest(block, |x| if x == 0.0 { f64::NAN } else { x.abs() }));
            }
        },
    );
    (min, max, least)
}

#[inline(always)]
fn lowest(values: &[f64], size: impl Fn(f64) -> f64) -> f64 {
    let whole = values.chunks_exact(16);
    let mut lanes = [f64::INFINITY; 16];
    let rest = whole.remainder();
    for chunk in whole {
        lanes.iter_mut().zip(chunk).for_each(|(low, &value)| *low = lesser(size(value), *low));
    }
    rest.iter().map(|&value| size(value)).chain(lanes).fold(f64::INFINITY, f64::min)
}
