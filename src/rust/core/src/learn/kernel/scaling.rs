//! The coordinates in which a kernel is computed, and the scale of a numeric target.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::points::Points;
use crate::data::features::Features;
use crate::data::frame::all_finite;
use crate::numeric::float::Float;
use crate::numeric::median::median;
use crate::preprocess::standardiser;
use crate::{Context, Result, fail};

/// `(x - origin) * factor` for the features that vary in training, so that a constant one has no
/// effect whatever it holds later. The origin is the median, which keeps rounding errors small.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputScaling {
    features: Vec<u32>,
    origin: Vec<f64>,
    /// The root of the summed variances: `sqrt(p)` for `p` standardised features.
    pub spread: f64,
    factor: f64,
}

impl InputScaling {
    pub fn of(training: &Features, context: &Context) -> Result<Self> {
        let mut inputs = Self { features: vec![], origin: vec![], spread: 0.0, factor: 1.0 };
        for feature in 0..training.n_features() {
            context.check()?;
            let values = training.column(feature);
            let TargetScaling { unit, .. } = TargetScaling::of(&values);
            if unit > 0.0 {
                inputs.spread = inputs.spread.hypot(unit);
                inputs.features.push(feature as u32);
                inputs.origin.push(median(&values));
            }
        }
        if inputs.features.is_empty() {
            inputs.spread = 1.0;
        }
        Ok(inputs)
    }

    /// The scaling under which `2^-|u - v|²` equals `exp(-(rate * |x - y|)²)`.
    pub fn radial(&self, rate: f64) -> Self {
        let factor = (rate * std::f64::consts::LOG2_E.sqrt()).clamp(f64::MIN_POSITIVE, f64::MAX);
        Self { factor, ..self.clone() }
    }

    pub fn width(&self) -> usize {
        self.features.len()
    }

    pub fn apply<T: Float>(&self, features: &Features, rows: Range<usize>) -> Points<T> {
        let (len, width) = (rows.len(), self.width());
        let mut values = vec![T::default(); len * width];
        let mut column = vec![0.0; len];
        for (axis, (&feature, origin)) in self.features.iter().zip(&self.origin).enumerate() {
            features.read(feature as usize, rows.start, &mut column);
            for (point, value) in values.chunks_exact_mut(width).zip(&column) {
                point[axis] = T::narrow((value - origin) * self.factor);
            }
        }
        Points { len, width, values }
    }

    pub fn is_valid(&self, n_features: usize) -> bool {
        self.features.iter().all(|&feature| (feature as usize) < n_features)
            && self.width() <= n_features
            && self.origin.len() == self.width()
            && all_finite(&self.origin)
            && self.factor.is_normal()
    }
}

/// A target is fitted as `(y - centre) / unit`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TargetScaling {
    pub centre: f64,
    pub unit: f64,
}

impl TargetScaling {
    /// The mean and the population standard deviation.
    pub fn of(values: &[f64]) -> Self {
        let (centre, factor) = standardiser(values);
        Self { centre, unit: if factor > 0.0 { factor.recip() } else { 0.0 } }
    }

    /// The scale of a target, and the target on that scale.
    pub fn target(values: &[f64], standardise: bool) -> Result<(Self, Vec<f64>)> {
        let scale = if standardise { Self::of(values) } else { Self { centre: 0.0, unit: 1.0 } };
        let divisor = if scale.unit > 0.0 { scale.unit } else { 1.0 };
        let scaled: Vec<f64> = values.iter().map(|y| (y - scale.centre) / divisor).collect();
        if !scaled.iter().all(|value| value.abs() < 1e100) {
            fail!(BadInput, "The target's values are too large for a kernel learner. Rescale it.");
        }
        Ok((scale, scaled))
    }

    pub fn restore(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = *value * self.unit + self.centre);
    }

    pub fn is_valid(&self) -> bool {
        all_finite(&[self.centre, self.unit])
    }
}
