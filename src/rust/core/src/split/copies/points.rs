//! Rows as points over their scaled measurements, and ways to pick rows that lie close together.

use crate::data::frame::{Column, gather};
use crate::numeric::bits::exact_key;
use crate::numeric::simd::vectorised;
use crate::numeric::vector::{centred, dot, rows_where, unit};
use crate::split::scattered;

const MOST_AXES: usize = 24;
/// The rows that a column's scale and resolution are estimated on.
const SAMPLE_ROWS: usize = 128;
/// A column with fewer distinct values ties too often to show closeness.
const FEWEST_VALUES: usize = 12;
const MOST_DECIMALS: i32 = 7;

/// A measurement, scaled by the distance between its first and last deciles.
#[derive(Clone, Copy)]
pub struct Axis<'a> {
    pub name: &'a str,
    pub values: &'a [f64],
    centre: f64,
    pub scale: f64,
    /// The last decimal place that the values use, or zero if they are not rounded.
    pub step: f64,
    /// The usual gap between values that often tie, and otherwise `step`.
    resolution: f64,
    pub distinct_share: f64,
    /// The squared distance that a tie can hide, in units of the scale.
    pub blur: f64,
}

impl<'a> Axis<'a> {
    /// `None` unless the values are mostly known and spread out.
    pub fn new(name: &'a str, values: &'a [f64]) -> Option<Self> {
        Self::from_rows(name, values, scattered(values.len(), SAMPLE_ROWS))
    }

    pub fn from_rows(
        name: &'a str,
        values: &'a [f64],
        rows: impl ExactSizeIterator<Item = usize>,
    ) -> Option<Self> {
        let n_read = rows.len();
        let mut seen: Vec<f64> = rows.map(|row| values[row]).filter(|x| x.is_finite()).collect();
        seen.sort_unstable_by(f64::total_cmp);
        let mut gaps: Vec<f64> = seen.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.retain(|&gap| gap > 0.0);
        if gaps.len() + 1 < FEWEST_VALUES || 5 * seen.len() < 4 * n_read {
            return None;
        }
        let quantile = |share: f64| seen[(share * (seen.len() - 1) as f64) as usize];
        let (centre, scale) = (quantile(0.5), quantile(0.9) - quantile(0.1));
        if !(quantile(0.2) < centre && centre < quantile(0.8) && scale.is_normal()) {
            return None;
        }
        let is_multiple = |step: &f64| {
            seen.iter().map(|x| x / step).all(|x| (x - x.round()).abs() <= 1e-12 * x.abs().min(1e9))
        };
        let step = (0..=MOST_DECIMALS).map(|k| 0.1f64.powi(k)).find(is_multiple).unwrap_or(0.0);
        let distinct_share = (gaps.len() + 1) as f64 / seen.len() as f64;
        let middle = gaps.len() / 2;
        let usual_gap = *gaps.select_nth_unstable_by(middle, f64::total_cmp).1;
        let resolution = if distinct_share < 0.5 { usual_gap } else { step };
        let tied = 1.0 - gaps.len() as f64 / (seen.len() - 1) as f64;
        let blur = tied * (usual_gap / scale).powi(2) / 6.0;
        Some(Self { name, values, centre, scale, step, resolution, distinct_share, blur })
    }

    pub fn of(column: &'a Column) -> Option<Self> {
        Self::new(&column.name, column.numbers()?)
    }

    pub fn ties(&self, rows: [u32; 2]) -> bool {
        exact_key(self.values[rows[0] as usize]) == exact_key(self.values[rows[1] as usize])
    }

    /// Whole numbers that are nearly all different may be row numbers, which copies do not share.
    pub fn could_be_identifier(&self) -> bool {
        self.step == 1.0 && self.distinct_share > 0.9
    }

    /// A missing value lies at the centre.
    #[inline]
    pub fn at(&self, row: u32) -> f32 {
        let value = (self.values[row as usize] - self.centre) / self.scale;
        if value.is_nan() { 0.0 } else { value.clamp(-1e6, 1e6) as f32 }
    }
}

/// The first columns that are measurements.
pub fn axes<'a>(columns: impl IntoIterator<Item = &'a Column<'a>>) -> Vec<Axis<'a>> {
    let all = columns.into_iter().filter_map(Axis::of);
    all.filter(|axis| !axis.could_be_identifier()).take(MOST_AXES).collect()
}

/// One vector of coordinates per axis.
#[derive(Clone)]
pub struct Points {
    pub coordinates: Vec<Vec<f32>>,
    /// The distance that rounding can hide.
    pub resolution: f64,
}

impl Points {
    pub fn new(axes: &[Axis], rows: &[u32]) -> Self {
        let along = |axis: &Axis| rows.iter().map(|&row| axis.at(row)).collect();
        let hidden: f64 = axes.iter().map(|axis| (axis.resolution / axis.scale).powi(2)).sum();
        Self { coordinates: axes.iter().map(along).collect(), resolution: hidden.sqrt() }
    }

    pub fn count(&self) -> usize {
        self.coordinates[0].len()
    }

    pub fn get(&self, index: usize) -> Vec<f32> {
        self.coordinates.iter().map(|along| along[index]).collect()
    }

    pub fn squared_distances(&self, from: &[f32], squares: &mut Vec<f32>) {
        squares.clear();
        squares.resize(self.count(), 0.0);
        vectorised!(for (along, &own) in self.coordinates.iter().zip(from) {
            for (square, &value) in squares.iter_mut().zip(along) {
                *square += (value - own) * (value - own);
            }
        });
    }

    /// The axes that are worth one each once correlation is allowed for: the participation ratio
    /// `p^2 / sum(r^2)` of the correlation matrix.
    pub fn dimensions(&self) -> f64 {
        let clipped = |along: &Vec<f32>| centred(along.iter().map(|&x| x.clamp(-2.0, 2.0).into()));
        let unit: Vec<Vec<f64>> = self.coordinates.iter().map(|x| unit(&clipped(x))).collect();
        let pairs =
            unit.iter().enumerate().flat_map(|(at, a)| unit[..at].iter().map(move |b| (a, b)));
        let squares: f64 = pairs.map(|(a, b)| dot(a, b).powi(2)).sum();
        let p = unit.len() as f64;
        p * p / (p + 2.0 * squares)
    }
}

/// About `most` of the `wanted` rows, in a box around the row `anchor`. A random sample of a long
/// table would hold hardly any two rows that are close.
pub fn window(axes: &[Axis], anchor: u32, most: usize, wanted: impl Fn(u32) -> bool) -> Vec<u32> {
    const PROBES: usize = 64;
    let n_rows = axes[0].values.len();
    let narrow = |axis: &Axis, count: usize, row_at: &dyn Fn(usize) -> u32| {
        let own = axis.centre + f64::from(axis.at(anchor)) * axis.scale;
        let away = |at| (axis.values[row_at(at) as usize] - own).abs();
        let mut probes: Vec<f64> = scattered(count, PROBES).map(away).collect();
        let share = (most as f64 / count as f64).clamp(0.15, 0.8);
        let rank = (share * probes.len() as f64) as usize;
        (own, *probes.select_nth_unstable_by(rank, f64::total_cmp).1)
    };
    let mut rows: Vec<u32> = if n_rows <= 8 * most {
        (0..n_rows as u32).collect()
    } else {
        let (own, reach) = narrow(&axes[0], n_rows, &|at| at as u32);
        rows_where(n_rows, |row| (axes[0].values[row] - own).abs() <= reach)
    };
    rows.retain(|&row| wanted(row));
    for axis in axes.iter().cycle().skip(1).take(MOST_AXES) {
        if 4 * rows.len() <= 5 * most {
            break;
        }
        let (own, reach) = narrow(axis, rows.len(), &|at| rows[at]);
        let is_near = |at: usize| (axis.values[rows[at] as usize] - own).abs() <= reach;
        rows = gather(&rows, &rows_where(rows.len(), is_near));
    }
    rows.truncate(2 * most);
    rows
}

/// The leaves of a k-d tree, of at most `most` rows. Each `pass` cuts in other places, so that rows
/// which one parts meet in another.
pub fn cells(axes: &[Axis], mut rows: Vec<u32>, most: usize, pass: usize) -> Vec<Vec<u32>> {
    const CUTS: [f64; 3] = [0.5, 0.38, 0.6];
    let mut leaves = Vec::new();
    let mut pending = vec![(&mut rows[..], 5 * pass)];
    while let Some((rows, depth)) = pending.pop() {
        if rows.len() <= most {
            rows.sort_unstable();
            leaves.push(rows.to_vec());
            continue;
        }
        let (axis, cut) = (&axes[depth % axes.len()], CUTS[pass % CUTS.len()] * rows.len() as f64);
        rows.select_nth_unstable_by(cut as usize, |&a, &b| axis.at(a).total_cmp(&axis.at(b)));
        let (below, above) = rows.split_at_mut(cut as usize);
        pending.extend([(below, depth + 1), (above, depth + 1)]);
    }
    leaves
}
