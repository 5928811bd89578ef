//! Sums of gradients by bin, and the best cut that they show.
//!
//! Gradients are rounded to integers (Shi et al., 2022), so one addition sums a gradient and its
//! Hessian, and a leaf's histogram is exactly its parent's less its sibling's.

use std::ops::Sub;

use super::columns::BinnedColumn;
use crate::numeric::bits::mix;

/// What the sizes of all gradients, and of all Hessians, are scaled to add up to.
pub const QUANTISED_TOTAL: f64 = (1 << 30) as f64;

/// A gradient in the high half, and its Hessian in the low one.
#[derive(Clone, Copy, Default)]
pub struct GradientPair(i64);

impl GradientPair {
    #[inline(always)]
    pub fn rounded(gradient: f32, hessian: f32) -> Self {
        // Adding this rounds to a whole number and leaves it in the lowest bits.
        const ROUNDER: f64 = 1.5 / f64::EPSILON;
        let whole = |value: f32| (f64::from(value) + ROUNDER).to_bits();
        Self((whole(gradient) << 32 | whole(hessian) & 0xffff_ffff) as i64)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

/// The two halves of a [`GradientPair`], of which vector instructions take eight at a time.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Sums {
    hessian: i32,
    gradient: i32,
}

impl Sums {
    #[inline(always)]
    fn gradient(self) -> f32 {
        self.gradient as f32
    }

    #[inline(always)]
    fn hessian(self) -> f32 {
        self.hessian as f32
    }
}

impl Sub for Sums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let hessian = self.hessian.wrapping_sub(other.hessian);
        Self { hessian, gradient: self.gradient.wrapping_sub(other.gradient) }
    }
}

/// The running sums that a column keeps for a leaf: one a bin, filled up to whole vectors.
pub fn padded_width(column: &BinnedColumn) -> usize {
    (column.n_bins + 1).next_multiple_of(8)
}

/// Empties a histogram into its running sums.
#[inline(always)]
pub fn drain_into(histogram: &mut Histogram, running: &mut [Sums]) {
    let mut below = GradientPair::default();
    for (sums, &bin) in running.iter_mut().zip(&*histogram) {
        below = below.plus(bin);
        *sums = Sums { hessian: below.0 as i32, gradient: (below.0 >> 32) as i32 };
    }
    histogram[..running.len()].fill(GradientPair::default());
}

/// Room for any byte, and a little more, so that neighbouring histograms use different cache sets.
pub type Histogram = [GradientPair; 264];

/// Adds the rows to the histograms of `N` columns in one sweep.
#[inline(always)]
pub fn accumulate<const N: usize>(
    histograms: &mut [Histogram],
    columns: [&[u8]; N],
    rows: &[u16],
    pairs: &[GradientPair],
) {
    let (histograms, n_rows) = (&mut histograms[..N], columns[0].len());
    let columns: [&[u8]; N] = std::array::from_fn(|at| &columns[at][..n_rows]);
    for (&row, &pair) in rows.iter().zip(pairs) {
        for at in 0..N {
            let sum = &mut histograms[at][usize::from(columns[at][usize::from(row)])];
            *sum = sum.plus(pair);
        }
    }
}

/// The bins `low..=high` of a column against the rest.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    pub gain: f32,
    pub low: u8,
    pub high: u8,
}

/// The search for a cut in one leaf, in quantised units.
pub struct Search {
    total: Sums,
    least_hessian: f32,
    penalty: f32,
    unsplit: f32,
}

impl Search {
    /// `least_share` is that of the leaf's Hessian which each side must keep. It stands in for a
    /// count of rows, which the histograms lack.
    #[inline(always)]
    pub fn new(total: Sums, least_share: f32, penalty: f32) -> Self {
        let (g, h) = (total.gradient(), total.hessian());
        let least_hessian = (least_share * h).max(1.0);
        Self { total, least_hessian, penalty, unsplit: g * g / (h + penalty) }
    }

    #[inline(always)]
    fn gain(&self, side: Sums) -> f32 {
        let other = self.total - side;
        let (a, b) = (side.hessian() + self.penalty, other.hessian() + self.penalty);
        let (g, k) = (side.gradient(), other.gradient());
        let gain = (g * g * b + k * k * a) / (a * b) - self.unsplit;
        let allowed =
            (side.hessian() >= self.least_hessian) & (other.hessian() >= self.least_hessian);
        if allowed { gain } else { 0.0 }
    }

    /// The highest gain among `sides`, and its position. The position takes the place of the gain's
    /// last bits, which makes this a maximum of integers.
    #[inline(always)]
    fn best_of(&self, sides: impl Iterator<Item = Sums>) -> (f32, u8) {
        let mut best = 0;
        for (at, side) in sides.enumerate() {
            best = best.max((self.gain(side).to_bits() as i32 & !0xff) | at as i32);
        }
        (f32::from_bits(best as u32 & !0xff), best as u8)
    }

    /// `running` holds the running sums over the column's bins, the missing one last. With a
    /// `random` number, only the cut that it picks is tried.
    #[inline(always)]
    pub fn best_cut(&self, column: &BinnedColumn, running: &[Sums], random: Option<u64>) -> Cut {
        let missing_bin = column.n_bins as u8;
        let known = &running[..column.n_bins];
        let all_known = known[known.len() - 1];
        let (first, tried) = match random {
            Some(random) => self.random_cut(known, random),
            None => (0, running),
        };
        let (gain, at) = self.best_of(tried.iter().copied());
        let mut best = Cut { gain, low: (first + at).saturating_add(1), high: missing_bin };
        if all_known.hessian < self.total.hessian {
            // Now the missing values stay, and only the known ones above the cut move.
            let (gain, at) = self.best_of(tried.iter().map(|&below| all_known - below));
            if gain > best.gain {
                best = Cut { gain, low: first + at + 1, high: missing_bin - 1 };
            }
        } else if gain > 0.0 && 2.0 * tried[usize::from(at)].hessian() > self.total.hessian() {
            // Values that are missing only in new rows go with the majority.
            best.high -= 1;
        }
        if column.is_nominal {
            let levels = known[1..].iter().zip(known).map(|(&upto, &before)| upto - before);
            let (gain, at) = self.best_of(levels);
            if gain > best.gain {
                best = Cut { gain, low: at + 1, high: at + 1 };
            }
        }
        best
    }

    /// One of the cuts that leave enough on both sides, or else the one beside the missing bin.
    #[inline(always)]
    fn random_cut<'a>(&self, known: &'a [Sums], random: u64) -> (u8, &'a [Sums]) {
        let most = self.total.hessian() - self.least_hessian;
        let start = known.partition_point(|below| below.hessian() < self.least_hessian);
        let end = known.partition_point(|below| below.hessian() <= most);
        let offset = ((mix(random) >> 32) * end.saturating_sub(start) as u64) >> 32;
        let at = (start + offset as usize).min(known.len() - 1);
        (at as u8, &known[at..=at])
    }
}
