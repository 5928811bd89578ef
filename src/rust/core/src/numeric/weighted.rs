//! Statistics of rows that carry case weights, or that come in clusters.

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

/// The value with half of the weight on either side, by quickselect. `pairs` are values and their
/// weights, and there is at least one.
pub fn weighted_median(mut pairs: &mut [(f64, f64)]) -> f64 {
    let half = pairs.iter().map(|pair| pair.1).sum::<f64>() / 2.0;
    let (mut below, mut next) = (0.0, None);
    while pairs.len() > 1 {
        let middle = pairs.len() / 2;
        pairs.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        let (lower, upper) = pairs.split_at_mut(middle);
        let through = below + lower.iter().map(|pair| pair.1).sum::<f64>();
        if through >= half * (1.0 - 1e-12) {
            (next, pairs) = (Some(upper[0].0), lower);
        } else {
            (below, pairs) = (through, upper);
        }
    }
    let (value, weight) = pairs[0];
    let is_tied = below + weight <= half * (1.0 + 1e-12);
    next.filter(|_| is_tied).map_or(value, |next| value.midpoint(next))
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
    fn copies_of_a_row_count_once() {
        let effect = design_effect(&[0, 0, 1, 1], &[1.0, 1.0, 5.0, 5.0], None);
        assert!((effect - 2.0).abs() < 1e-12);
    }
}
