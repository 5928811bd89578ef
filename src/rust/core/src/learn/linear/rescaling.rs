//! Bringing columns and the target to a size near one, without losing digits.

use super::model::Linear;
use crate::numeric::median::median;
use crate::preprocess::weighted_standardiser;

/// `(x - shift) * factor`. A shift near the centre saves the digits that a cross-product would
/// lose, and a factor near the reciprocal of the spread keeps squares within range.
#[derive(Clone, Copy, Debug)]
pub struct Rescaling {
    pub shift: f64,
    pub factor: f64,
}

impl Rescaling {
    /// From a few rows, to save a pass. The shift is their median and the factor a power of two,
    /// so a constant becomes exactly zero and scaling adds no rounding.
    pub fn guess(n_rows: usize, centre: bool, value_at: impl Fn(usize) -> f64) -> Self {
        let size = n_rows.min(63);
        let sample: Vec<f64> = (0..size).map(|i| value_at(i * n_rows / size)).collect();
        let shift = if centre { median(&sample) } else { 0.0 };
        let spread = sample.iter().fold(0.0, |most, value| (value - shift).abs().max(most));
        let size = [spread, shift.abs()].into_iter().find(|size| size.is_normal()).unwrap_or(1.0);
        Self { shift, factor: 2f64.powi(-(size.log2() as i32).clamp(-1000, 1000)) }
    }

    /// To mean 0 and population standard deviation 1, or to zeros if the values are constant.
    pub fn standardising(values: &[f64], weights: Option<&[f64]>) -> Self {
        let (shift, factor) = weighted_standardiser(values, weights);
        Self { shift, factor }
    }

    #[inline(always)]
    pub fn apply(self, value: f64) -> f64 {
        (value - self.shift) * self.factor
    }
}

/// A numeric target, rescaled as the columns of a design are.
#[derive(Clone, Copy)]
pub struct Response<'a> {
    pub values: &'a [f64],
    pub rescaling: Rescaling,
}

impl<'a> Response<'a> {
    /// For a fit of classes. Restoring changes nothing.
    pub const NONE: Self = Self { values: &[], rescaling: Rescaling { shift: 0.0, factor: 1.0 } };

    pub fn new(values: &'a [f64], centre: bool) -> Self {
        Self { values, rescaling: Rescaling::guess(values.len(), centre, |i| values[i]) }
    }

    /// Takes a model of the rescaled response back to the target's units.
    pub fn restore(&self, mut model: Linear) -> Linear {
        let Rescaling { shift, factor } = self.rescaling;
        for output in &mut model.outputs {
            output.level = output.level / factor + shift;
            output.slopes.iter_mut().for_each(|slope| *slope /= factor);
        }
        model
    }
}
