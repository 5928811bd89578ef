//! Sequential minimal optimisation within a working set that fits the processor's cache.
//!
//! Each step moves weight from one row to another, chosen by the second-order rule of Fan, Chen
//! and Lin (2005). Residuals are followed in single precision and in units of the current gap; the
//! caller then brings its own up to date exactly, so that rounding errors do not add up.

use super::kkt::DualVariable;
use crate::learn::kernel::points::LANES;
use crate::numeric::simd::vectorised;

pub const MAX_SIZE: usize = 1024;

/// Stands in for an infinite offset, which would turn into `NaN`.
const BLOCKED: f32 = 1e12;

/// The least curvature, for rows that coincide.
const FLAT: f32 = 1e-7;

pub struct WorkingSet<'a> {
    /// The kernel among the rows, each row filled up to whole panels.
    pub kernel: &'a [f32],
    pub weights: &'a mut [DualVariable],
    /// Divided by `unit`.
    pub residuals: &'a [f64],
    pub epsilon: f64,
    pub unit: f64,
}

impl WorkingSet<'_> {
    /// Steps until the gap is below `tolerance` units, at most `max_steps` times. Counts the steps.
    pub fn optimise(self, tolerance: f32, max_steps: usize) -> usize {
        vectorised!(self.step_until(tolerance, max_steps))
    }

    #[inline(always)]
    fn step_until(self, tolerance: f32, max_steps: usize) -> usize {
        let Self { kernel, weights, residuals, epsilon, unit } = self;
        let padded = weights.len().next_multiple_of(LANES);
        let line = |row: usize| &kernel[row * padded..][..padded];
        let mut diagonal = vec![0.0; padded];
        let (mut rises, mut falls) = (vec![-BLOCKED; padded], vec![BLOCKED; padded]);
        let (diagonal, rises, falls) = (&mut diagonal[..], &mut rises[..], &mut falls[..]);
        let tube = epsilon / unit;
        let slopes = |weight: &DualVariable, residual: f64| {
            let narrow = |slope: f64| (slope as f32).clamp(-BLOCKED, BLOCKED);
            (narrow(weight.rise(residual, tube)), narrow(weight.fall(residual, tube)))
        };
        for (row, weight) in weights.iter().enumerate() {
            diagonal[row] = line(row)[row];
            (rises[row], falls[row]) = slopes(weight, residuals[row]);
        }

        let mut up = shift(rises, falls, 0.0, line(0), line(0));
        for step in 0..max_steps {
            let (down, gap) = partner(rises[up], diagonal[up], falls, diagonal, line(up));
            if gap <= tolerance {
                return step;
            }
            let curvature = (diagonal[up] + diagonal[down] - 2.0 * line(up)[down]).max(FLAT);
            let best = f64::from((rises[up] - falls[down]) / curvature) * unit;
            let (ceiling, floor) = (weights[up].ceiling(), weights[down].floor());
            let (room_up, room_down) = (ceiling - weights[up].value, weights[down].value - floor);
            let amount = best.min(room_up).min(room_down);
            let rise_residual = f64::from(rises[up]) - weights[up].rise(0.0, tube);
            let fall_residual = f64::from(falls[down]) - weights[down].fall(0.0, tube);
            weights[up].value = if amount < room_up { weights[up].value + amount } else { ceiling };
            weights[down].value =
                if amount < room_down { weights[down].value - amount } else { floor };
            (rises[up], falls[up]) = slopes(&weights[up], rise_residual);
            (rises[down], falls[down]) = slopes(&weights[down], fall_residual);
            up = shift(rises, falls, (amount / unit) as f32, line(up), line(down));
        }
        max_steps
    }
}

/// A value's rank with its row in the lowest bits, so that one integer maximum finds both.
#[inline(always)]
fn tag(rank: i32, row: i32) -> i32 {
    (rank & !(MAX_SIZE as i32 - 1)) | row
}

/// Applies a step to the slopes, and finds the row that gains most by rising.
#[inline(always)]
fn shift(rises: &mut [f32], falls: &mut [f32], amount: f32, up: &[f32], down: &[f32]) -> usize {
    let (mut best, mut row) = (i32::MIN, 0);
    for ((rise, fall), (up, down)) in rises.iter_mut().zip(falls).zip(up.iter().zip(down)) {
        let change = amount * (up - down);
        *rise -= change;
        *fall -= change;
        let bits = rise.to_bits() as i32;
        best = best.max(tag(bits ^ ((bits >> 31) & i32::MAX), row));
        row += 1;
    }
    best as usize % MAX_SIZE
}

/// The row whose fall gains most beside the rising one, and the largest violation.
#[inline(always)]
fn partner(rise: f32, own: f32, falls: &[f32], diagonal: &[f32], kernel: &[f32]) -> (usize, f32) {
    let (mut best, mut gap, mut row) = (i32::MIN, 0, 0);
    for (fall, (other, between)) in falls.iter().zip(diagonal.iter().zip(kernel)) {
        let violation = rise - fall;
        let curvature = (own + other) - (between + between);
        // Keeps the violation's sign, and a negative number ranks below every positive one.
        let gain = violation * violation.abs() / if curvature > FLAT { curvature } else { FLAT };
        best = best.max(tag(gain.to_bits() as i32, row));
        gap = gap.max(violation.to_bits() as i32);
        row += 1;
    }
    (best as usize % MAX_SIZE, f32::from_bits(gap as u32))
}
