//! Points in two layouts, and the kernel between one point and many.
//!
//! Each kernel value is computed in a SIMD lane of its own, from differences taken in the order of
//! the features. So it is symmetric, and does not depend on the points beside it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::numeric::float::Float;
use crate::numeric::simd::{can_fuse, vectorised};

/// The points in one panel.
pub const LANES: usize = 32;

/// Point after point.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>"))]
pub struct Points<T> {
    pub len: usize,
    pub width: usize,
    #[serde(with = "crate::store::bulk")]
    pub values: Vec<T>,
}

impl<T: Float> Points<T> {
    #[inline]
    pub fn get(&self, index: usize) -> &[T] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * self.width);
        rows.iter().for_each(|&row| values.extend_from_slice(self.get(row as usize)));
        Self { len: rows.len(), width: self.width, values }
    }

    pub fn is_valid(&self, width: usize) -> bool {
        self.width == width
            && self.len.checked_mul(width) == Some(self.values.len())
            && self.values.iter().fold(true, |valid, &value| valid & value.into().is_finite())
    }

    pub fn panels(&self) -> Panels<T> {
        let padded = self.len.next_multiple_of(LANES);
        let mut values = vec![T::default(); padded * self.width];
        for index in 0..self.len {
            let panel = &mut values[index / LANES * LANES * self.width..][..LANES * self.width];
            for (lanes, &value) in panel.chunks_exact_mut(LANES).zip(self.get(index)) {
                lanes[index % LANES] = value;
            }
        }
        Panels { padded, width: self.width, values }
    }
}

/// Panels of [`LANES`] points, each stored feature by feature. The last is filled up with zeros.
pub struct Panels<T> {
    padded: usize,
    width: usize,
    values: Vec<T>,
}

impl<T: Float> Panels<T> {
    /// The number of points, with the filling.
    pub fn padded(&self) -> usize {
        self.padded
    }

    /// Runs of whole panels that cover `rows`, each small enough for the fastest cache.
    pub fn tiles(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let step = (24_000 / (size_of::<T>() * LANES * self.width.max(1))).clamp(1, 8) * LANES;
        let end = rows.end.next_multiple_of(LANES);
        rows.step_by(step).map(move |start| start..end.min(start + step))
    }

    /// `2^-|x - centre|²` for the points `x` from `start` on, in whole panels.
    pub fn radial(&self, centre: &[T], start: usize, out: &mut [T]) {
        let fused = can_fuse();
        vectorised!(match fused {
            true => self.radial_with::<true>(centre, start, out),
            false => self.radial_with::<false>(centre, start, out),
        });
    }

    #[inline(always)]
    fn radial_with<const FUSED: bool>(&self, centre: &[T], start: usize, out: &mut [T]) {
        self.fold(centre, start, out, |sum, x, c| (x - c).multiply_add::<FUSED>(x - c, sum));
        out.iter_mut().for_each(|value| *value = value.exp2_neg::<FUSED>());
    }

    /// `x · centre` for the points `x` from `start` on, in whole panels.
    pub fn dot(&self, centre: &[T], start: usize, out: &mut [T]) {
        vectorised!(self.fold(centre, start, out, |sum, x, c| x.multiply_add::<false>(c, sum)));
    }

    #[inline(always)]
    fn fold(&self, centre: &[T], start: usize, out: &mut [T], add: impl Fn(T, T, T) -> T) {
        let (values, size) = (&self.values[start * self.width..], LANES * self.width);
        for (panel, out) in out.chunks_exact_mut(LANES).enumerate() {
            let mut sums = [T::default(); LANES];
            for (lanes, &c) in values[panel * size..][..size].chunks_exact(LANES).zip(centre) {
                for lane in 0..LANES {
                    sums[lane] = add(sums[lane], lanes[lane], c);
                }
            }
            out.copy_from_slice(&sums);
        }
    }

    /// Adds `x · weights` to `sums` for the points `x` from `start` on, in double precision.
    pub fn add_linear(&self, weights: &[f64], start: usize, sums: &mut [f64]) {
        let (values, size) = (&self.values[start * self.width..], LANES * self.width);
        vectorised!(for (panel, sums) in sums.chunks_mut(LANES).enumerate() {
            let features = values[panel * size..][..size].chunks_exact(LANES);
            let mut products = [0.0; LANES];
            for (lanes, weight) in features.zip(weights) {
                for lane in 0..LANES {
                    products[lane] += weight * lanes[lane].into();
                }
            }
            sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
        });
    }
}
