//! From the scores of classes to their probabilities.

use std::f64::consts::LOG2_E;

use super::float::Float;
use super::simd::{can_fuse, vectorised};
use super::vector::{greater, lesser};

/// Scores are kept within this, so that none becomes `NaN` when the highest is subtracted.
const LARGEST: f64 = 1e300;

/// Turns one column of scores per class into probabilities. The first class scores zero. Returns
/// the sum over rows of `log Σ exp(score)`.
pub fn softmax(scores: &mut [f64], n_rows: usize) -> f64 {
    vectorised!(match can_fuse() {
        true => softmax_with::<true>(scores, n_rows),
        false => softmax_with::<false>(scores, n_rows),
    })
}

#[inline(always)]
fn softmax_with<const FUSED: bool>(scores: &mut [f64], n_rows: usize) -> f64 {
    let (mut highest, mut totals) = (vec![0.0; n_rows], vec![0.0; n_rows]);
    for column in scores[n_rows..].chunks_mut(n_rows) {
        for (x, most) in column.iter_mut().zip(&mut highest) {
            *x = lesser(greater(*x, -LARGEST), LARGEST);
            *most = greater(*x, *most);
        }
    }
    for column in scores.chunks_mut(n_rows) {
        for ((x, most), total) in column.iter_mut().zip(&highest).zip(&mut totals) {
            *x = ((most - *x) * LOG2_E).exp2_neg::<FUSED>();
            *total += *x;
        }
    }
    for column in scores.chunks_mut(n_rows) {
        column.iter_mut().zip(&totals).for_each(|(x, total)| *x /= total);
    }
    // A total lies between one and the number of classes, so one logarithm serves many rows.
    let logs: f64 = totals.chunks(48).map(|totals| totals.iter().product::<f64>().ln()).sum();
    logs + ndarray::aview1(&highest).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_its_definition_for_two_classes_and_for_a_thousand() {
        const ROWS: usize = 101;
        for (n_classes, size) in [(2, 30.0), (3, 30.0), (1000, 1e-3)] {
            let score = |i: usize| if i < ROWS { 0.0 } else { size * (i as f64).sin() };
            let mut found: Vec<f64> = (0..ROWS * n_classes).map(score).collect();
            let total = |row| (0..n_classes).map(|c| score(c * ROWS + row).exp()).sum::<f64>();
            let totals: Vec<f64> = (0..ROWS).map(total).collect();
            let logs: f64 = totals.iter().map(|total| total.ln()).sum();
            assert!((softmax(&mut found, ROWS) / logs - 1.0).abs() < 1e-13);
            for (i, probability) in found.iter().enumerate() {
                assert!((probability * totals[i % ROWS] / score(i).exp() - 1.0).abs() < 1e-13);
            }
        }
    }
}
