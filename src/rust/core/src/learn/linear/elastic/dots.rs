//! Products with columns that are kept in single precision.

#[inline(always)]
pub fn mixed_dot(column: &[f32], by_row: &[f64]) -> f64 {
    sum_lanes(column, by_row, |x, y| x * y)
}

/// Columns are often short, so the lanes are joined in pairs rather than one after another.
#[inline(always)]
pub fn sum_lanes(column: &[f32], by_row: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    const LANES: usize = 16;
    let (left, right) = (column.chunks_exact(LANES), by_row.chunks_exact(LANES));
    let rest = left.remainder().iter().zip(right.remainder());
    let rest: f64 = rest.map(|(&x, &y)| term(x.into(), y)).sum();
    let mut sums = [0.0; LANES];
    for (x, y) in left.zip(right) {
        for lane in 0..LANES {
            sums[lane] += term(x[lane].into(), y[lane]);
        }
    }
    let mut quarters = [0.0; 4];
    for lane in 0..4 {
        quarters[lane] = (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
    }
    // Without this barrier the compiler vectorises the loop above across the final sum, poorly.
    let [a, b, c, d] = std::hint::black_box(quarters);
    (a + b) + (c + d) + rest
}

/// In single precision, which is enough to screen columns.
#[inline(always)]
pub fn rough_dot(column: &[f32], by_row: &[f32]) -> f64 {
    const LANES: usize = 8;
    let (left, right) = (column.chunks_exact(LANES), by_row.chunks_exact(LANES));
    let rest: f32 = left.remainder().iter().zip(right.remainder()).map(|(x, y)| x * y).sum();
    let mut sums = [0.0; LANES];
    for (x, y) in left.zip(right) {
        for lane in 0..LANES {
            sums[lane] += x[lane] * y[lane];
        }
    }
    f64::from(sums.iter().sum::<f32>() + rest)
}
