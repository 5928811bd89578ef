//! Arithmetic in either precision, written so that the compiler turns its loops into SIMD.

use std::ops::{Deref, DerefMut, Sub};

/// `f32` for support vector machines, whose solver stops far above its rounding error, and `f64`
/// for all else.
pub trait Real: Copy + Default + Send + Sync + Sub<Output = Self> + Into<f64> {
    /// Far-off values are clamped, so that no difference is `NaN`.
    fn narrow(value: f64) -> Self;

    /// `self * factor + term`. Fusing is very slow on a processor that lacks the instruction.
    fn times_plus<const FUSED: bool>(self, factor: Self, term: Self) -> Self;

    /// `2^-self` for `self >= 0`. Negligible values are zero, which keeps subnormal numbers out
    /// of later products.
    fn halvings<const FUSED: bool>(self) -> Self;
}

/// The Taylor coefficients of `2^x`: `ln(2)^k / k!`.
const EXP2_SERIES: [f64; 13] = {
    let mut series = [1.0; 13];
    let mut k = 1;
    while k < series.len() {
        series[k] = series[k - 1] * std::f64::consts::LN_2 / k as f64;
        k += 1;
    }
    series
};

macro_rules! real {
    ($float:ty, largest: $largest:expr, degree: $degree:expr, negligible: $negligible:expr) => {
        impl Real for $float {
            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value.clamp(-$largest, $largest) as Self
            }

            #[inline(always)]
            fn times_plus<const FUSED: bool>(self, factor: Self, term: Self) -> Self {
                if FUSED { self.mul_add(factor, term) } else { self * factor + term }
            }

            #[inline(always)]
            fn halvings<const FUSED: bool>(self) -> Self {
                // Adding this rounds to a whole number and leaves it in the lowest bits.
                const ROUNDER: $float = 1.5 / <$float>::EPSILON;
                let whole = ROUNDER - self;
                let fraction = (ROUNDER - whole) - self;
                let mut power = EXP2_SERIES[$degree] as Self;
                for k in (0..$degree).rev() {
                    power = power.times_plus::<FUSED>(fraction, EXP2_SERIES[k] as Self);
                }
                let exponent = whole.to_bits() << (Self::MANTISSA_DIGITS - 1);
                let value = Self::from_bits(power.to_bits().wrapping_add(exponent));
                if self < $negligible { value } else { 0.0 }
            }
        }
    };
}

real!(f32, largest: 1e15, degree: 6, negligible: 60.0);
real!(f64, largest: 1e150, degree: 12, negligible: 120.0);

/// A buffer that starts on a cache line, so that no vector load straddles two.
pub struct Aligned<T> {
    values: Vec<T>,
    start: usize,
}

impl<T: Copy> Aligned<T> {
    const LINE: usize = 64;

    pub fn filled(value: T, len: usize) -> Self {
        let slack = Self::LINE / size_of::<T>();
        let mut values = vec![value; len + slack];
        let start = values.as_ptr().align_offset(Self::LINE).min(slack);
        values.truncate(start + len);
        Self { values, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.values[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[self.start..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halvings_match_the_standard_library() {
        for x in (0..59_000).map(|step| step as f64 / 1000.0) {
            for found in [x.halvings::<true>(), x.halvings::<false>()] {
                assert!((found * x.exp2() - 1.0).abs() < 1e-15, "{x}");
            }
            let x = x as f32;
            for found in [x.halvings::<true>(), x.halvings::<false>()] {
                assert!((found as f64 * (x as f64).exp2() - 1.0).abs() < 3e-7, "{x}");
            }
        }
    }

    #[test]
    fn halvings_are_exact_at_both_ends() {
        assert_eq!([0.0, 1e4, f64::INFINITY].map(Real::halvings::<true>), [1.0, 0.0, 0.0]);
        assert_eq!([0.0, 1e4, f32::INFINITY].map(Real::halvings::<true>), [1.0, 0.0, 0.0]);
    }
}
