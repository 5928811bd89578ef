//! Arithmetic in either precision, written so that the compiler turns its loops into SIMD.

use faer::traits::RealField;

/// `f32` where a solver stops far above its rounding error or corrects it, and `f64` for all else.
pub trait Float: RealField + Copy + Default + Into<f64> {
    /// Far-off values are clamped, so that no difference is `NaN`.
    fn narrow(value: f64) -> Self;

    /// `self * factor + term`. Fusing is very slow on a processor that lacks the instruction.
    fn multiply_add<const FUSED: bool>(self, factor: Self, term: Self) -> Self;

    /// `2^-self` for `self >= 0`, by range reduction and a Taylor series. Negligible values are
    /// zero, which keeps subnormal numbers out of later products.
    fn exp2_neg<const FUSED: bool>(self) -> Self;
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

macro_rules! impl_float {
    ($float:ty, largest: $largest:expr, degree: $degree:expr, negligible: $negligible:expr) => {
        impl Float for $float {
            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value.clamp(-$largest, $largest) as Self
            }

            #[inline(always)]
            fn multiply_add<const FUSED: bool>(self, factor: Self, term: Self) -> Self {
                if FUSED { self.mul_add(factor, term) } else { self * factor + term }
            }

            #[inline(always)]
            fn exp2_neg<const FUSED: bool>(self) -> Self {
                // Adding this rounds to a whole number and leaves it in the lowest bits.
                const ROUNDER: $float = 1.5 / <$float>::EPSILON;
                let whole = ROUNDER - self;
                let fraction = (ROUNDER - whole) - self;
                let mut power = EXP2_SERIES[$degree] as Self;
                for k in (0..$degree).rev() {
                    power = power.multiply_add::<FUSED>(fraction, EXP2_SERIES[k] as Self);
                }
                let exponent = whole.to_bits() << (Self::MANTISSA_DIGITS - 1);
                let value = Self::from_bits(power.to_bits().wrapping_add(exponent));
                if self < $negligible { value } else { 0.0 }
            }
        }
    };
}

impl_float!(f32, largest: 1e15, degree: 6, negligible: 60.0);
impl_float!(f64, largest: 1e150, degree: 12, negligible: 120.0);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_match_the_standard_library() {
        for x in (0..59_000).map(|step| step as f64 / 1000.0) {
            for found in [x.exp2_neg::<true>(), x.exp2_neg::<false>()] {
                assert!((found * x.exp2() - 1.0).abs() < 1e-15, "{x}");
            }
            let x = x as f32;
            for found in [x.exp2_neg::<true>(), x.exp2_neg::<false>()] {
                assert!((found as f64 * (x as f64).exp2() - 1.0).abs() < 3e-7, "{x}");
            }
        }
    }

    #[test]
    fn powers_are_exact_at_both_ends() {
        assert_eq!([0.0, 1e4, f64::INFINITY].map(Float::exp2_neg::<true>), [1.0, 0.0, 0.0]);
        assert_eq!([0.0, 1e4, f32::INFINITY].map(Float::exp2_neg::<true>), [1.0, 0.0, 0.0]);
    }
}
