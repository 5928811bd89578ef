//! Statistics of rows that carry case weights, or that come in clusters.

/// The most that two weights may differ by, so that their squares and products stay in range.
pub const MOST_WEIGHT_RATIO: f64 = 1e100;

/// The weights rescaled to a mean of one, so that their unit cannot matter.
pub fn unit_mean(mut weights: Vec<f64>) -> Vec<f64> {
    let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let mean = weights.iter().map(|weight| weight / largest).sum::<f64>() / weights.len() as f64;
    weights.iter_mut().for_each(|weight| *weight = *weight / largest / mean);
    weights
}

/// A row's weight, which is one where there are none.
#[inline]
pub fn weight_at(weights: Option<&[f64]>, row: usize) -> f64 {
    weights.map_or(1.0, |weights| weights[row])
}

/// The sum of `term(row)` over the rows of each code. All codes are below `limit`.
pub fn sums_by_code(codes: &[u32], limit: usize, term: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; limit];
    codes.iter().enumerate().for_each(|(row, &code)| sums[code as usize] += term(row));
    sums
}

/// The least value that has the share `level` of the weight at or below it, by quickselect. `pairs`
/// are values and their weights, and there is at least one.
pub fn weighted_quantile(mut pairs: &mut [(f64, f64)], level: f64) -> f64 {
    let total = |pairs: &[(f64, f64)]| pairs.iter().map(|pair| pair.1).sum::<f64>();
    let mut wanted = level * total(pairs);
    loop {
        let half = pairs.len() / 2;
        let (below, middle, above) = pairs.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0));
        let weight_below = total(below);
        if wanted <= weight_below && !below.is_empty() {
            pairs = below;
        } else if wanted <= weight_below + middle.1 || above.is_empty() {
            return middle.0;
        } else {
            (wanted, pairs) = (wanted - weight_below - middle.1, above);
        }
    }
}

/// Where exactly half of the weight lies on either side of a gap, it is the middle of that gap.
pub fn weighted_median(pairs: &mut [(f64, f64)]) -> f64 {
    const ROUNDING: f64 = 5e-13;
    weighted_quantile(pairs, 0.5 - ROUNDING).midpoint(weighted_quantile(pairs, 0.5 + ROUNDING))
}

/// The variance of a sum of centred terms that are independent between clusters: the sum of the
/// clusters' squared totals.
pub fn clustered_variance(clusters: &[u32], terms: impl Iterator<Item = f64>) -> f64 {
    let mut totals = vec![0.0; clusters.iter().max().map_or(0, |&last| last as usize + 1)];
    clusters.iter().zip(terms).for_each(|(&cluster, term)| totals[cluster as usize] += term);
    totals.iter().map(|total| total * total).sum()
}

/// Kish's design effect: how many of these rows tell as much about the mean of `values` as one
/// independent row would. At least one.
pub fn design_effect(clusters: &[u32], values: &[f64], weights: Option<&[f64]>) -> f64 {
    let weighted = |term: &dyn Fn(f64) -> f64| -> f64 {
        values.iter().enumerate().map(|(row, &value)| weight_at(weights, row) * term(value)).sum()
    };
    let total = weighted(&|_| 1.0);
    let mean = weighted(&|value| value) / total;
    let variance = weighted(&|value| (value - mean).powi(2)) / total;
    let terms = values.iter().enumerate().map(|(row, x)| weight_at(weights, row) * (x - mean));
    let of_mean = clustered_variance(clusters, terms) / (total * total);
    (of_mean * values.len() as f64 / variance).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_weights_give_the_median_of_repeated_values() {
        assert_eq!(weighted_median(&mut [(3.0, 1.0), (1.0, 1.0), (2.0, 1.0), (9.0, 1.0)]), 2.5);
        assert_eq!(weighted_median(&mut [(3.0, 1.0), (1.0, 1.0), (2.0, 1.0), (9.0, 3.0)]), 6.0);
        assert_eq!(weighted_median(&mut [(3.0, 1.0), (1.0, 5.0), (2.0, 1.0)]), 1.0);
    }

    #[test]
    fn a_weight_counts_as_copies() {
        let pairs = [(4.0, 1.0), (1.0, 1.0), (9.0, 6.0), (2.0, 1.0), (10.0, 1.0)];
        let at = |level| weighted_quantile(&mut pairs.clone(), level);
        assert_eq!([0.05, 0.25, 0.5, 0.85, 0.95].map(at), [1.0, 4.0, 9.0, 9.0, 10.0]);
    }

    #[test]
    fn copies_of_a_row_count_once() {
        let effect = design_effect(&[0, 0, 1, 1], &[1.0, 1.0, 5.0, 5.0], None);
        assert!((effect - 2.0).abs() < 1e-12);
    }
}
