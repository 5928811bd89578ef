//! The weighted mean and variance of a feature, in one pass.

use crate::data::features::Features;
use crate::numeric::simd::vectorised;
use crate::numeric::vector::dot;

const BLOCK_ROWS: usize = 1024;

#[derive(Clone, Copy)]
pub struct MeanVariance {
    pub mean: f64,
    pub variance: f64,
}

impl MeanVariance {
    /// `weights` have a mean of one.
    pub fn of(features: &Features, feature: usize, weights: Option<&[f64]>) -> Self {
        let n_rows = features.n_rows();
        // Distances from the first value keep their digits, and halves of them cannot overflow.
        let mut first = [0.0];
        features.read(feature, 0, &mut first[..n_rows.min(1)]);
        let origin = first[0] / 2.0;
        let mut shares = [1.0 / n_rows as f64; BLOCK_ROWS];
        let [mut halves, mut weighted] = [[0.0; BLOCK_ROWS]; 2];
        let [mut mean, mut square] = [0.0; 2];
        for start in (0..n_rows).step_by(BLOCK_ROWS) {
            let length = BLOCK_ROWS.min(n_rows - start);
            let halves = &mut halves[..length];
            features.read_mapped(feature, start, halves, move |x| x / 2.0 - origin);
            let own = weights.map_or(&[][..], |weights| &weights[start..]);
            shares.iter_mut().zip(own).for_each(|(share, weight)| *share = weight / n_rows as f64);
            vectorised!({
                let terms = weighted.iter_mut().zip(&*halves).zip(&shares);
                terms.for_each(|((to, half), share)| *to = half * share);
                mean += dot(halves, &shares[..length]);
                square += dot(halves, &weighted[..length]);
            });
        }
        Self { mean: 2.0 * (origin + mean), variance: 4.0 * (square - mean * mean) }
    }
}
