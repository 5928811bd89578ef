//! How closely one predictor follows the target, from 0 to 1, by a measure that suits both.

use serde::Serialize;

use super::pair::Pair;
use crate::audit::profile::centred_ranks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Method {
    Spearman,
    #[serde(rename = "Correlation ratio")]
    CorrelationRatio,
    #[serde(rename = "Somers' D")]
    Somers,
    #[serde(rename = "Cramer's V")]
    Cramer,
}

impl Method {
    pub fn label(self) -> &'static str {
        match self {
            Self::Spearman => "Spearman",
            Self::CorrelationRatio => "correlation ratio",
            Self::Somers => "Somers' D",
            Self::Cramer => "Cramer's V",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Association {
    pub method: Method,
    /// `NaN` when either side is constant.
    pub value: f64,
    /// Whether an ordered predictor falls as the target rises.
    pub falling: bool,
}

impl Association {
    /// Over the rows where the predictor is present.
    pub fn new(pair: &Pair) -> Self {
        let (method, measure): (_, fn(&Pair) -> f64) = match (pair.x.ordered, pair.y.ordered) {
            (true, true) => (Method::Spearman, spearman),
            (false, true) => (Method::CorrelationRatio, correlation_ratio),
            (true, false) => (Method::Somers, somers),
            (false, false) => (Method::Cramer, cramer),
        };
        let varies = pair.x.n_levels() > 1 && pair.n_targets_present() > 1;
        let signed = if varies { measure(pair) } else { f64::NAN };
        Self { method, value: signed.abs().clamp(0.0, 1.0), falling: signed < 0.0 }
    }
}

fn sum_of_squares(ranks: &[f64], counts: &[u32]) -> f64 {
    ranks.iter().zip(counts).map(|(rank, &count)| rank * rank * f64::from(count)).sum()
}

/// The sum of the target's centred ranks at each level, and their total sum of squares.
fn rank_sums(pair: &Pair) -> (Vec<f64>, f64) {
    let ranks = centred_ranks(&pair.target_counts);
    let sum = |targets: &[u32]| targets.iter().map(|&target| ranks[target as usize]).sum();
    (pair.levels().map(sum).collect(), sum_of_squares(&ranks, &pair.target_counts))
}

fn spearman(pair: &Pair) -> f64 {
    let ranks = centred_ranks(&pair.x.counts);
    let (sums, total) = rank_sums(pair);
    let product: f64 = ranks.iter().zip(&sums).map(|(rank, sum)| rank * sum).sum();
    product / (total * sum_of_squares(&ranks, &pair.x.counts)).sqrt()
}

/// The root of the adjusted R² of the target's ranks on the levels, so that unique labels give 0.
fn correlation_ratio(pair: &Pair) -> f64 {
    let (sums, total) = rank_sums(pair);
    let between: f64 = sums.iter().zip(&pair.x.counts).map(|(s, &n)| s * s / f64::from(n)).sum();
    let (n, levels) = (pair.n_present() as f64, sums.len() as f64);
    // With hardly any repeats, the few that there are would decide the value.
    if n - levels < (0.05 * n).min(10.0) {
        return 0.0;
    }
    (1.0 - (1.0 - between / total) * (n - 1.0) / (n - levels)).max(0.0).sqrt()
}

/// `|2 AUC - 1|`, averaged over pairs of classes in proportion to their pairs of rows.
fn somers(pair: &Pair) -> f64 {
    let ranks = centred_ranks(&pair.x.counts);
    let mut sums = vec![0.0; pair.y.n_levels()];
    for (targets, rank) in pair.levels().zip(ranks) {
        targets.iter().for_each(|&class| sums[class as usize] += rank);
    }
    // Classes are put in the order of their mean rank, which makes it one count of concordance.
    let mean = |class: usize| sums[class] / f64::from(pair.target_counts[class].max(1));
    let mut order: Vec<usize> = (0..sums.len()).collect();
    order.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
    let mut place = vec![0; order.len()];
    order.iter().enumerate().for_each(|(index, &class)| place[class] = index);
    // A Fenwick tree of the rows passed, by the place of their class.
    let mut tree = vec![0u32; order.len() + 1];
    let below = |tree: &[u32], end: usize| {
        let nodes = std::iter::successors(Some(end), |&node| Some(node & node.wrapping_sub(1)));
        nodes.take_while(|&node| node > 0).map(|node| i64::from(tree[node])).sum::<i64>()
    };
    let (mut score, mut passed) = (0, 0);
    for targets in pair.levels() {
        for &class in targets {
            let place = place[class as usize];
            score += below(&tree, place) - (passed - below(&tree, place + 1));
        }
        for &class in targets {
            let mut node = place[class as usize] + 1;
            while node < tree.len() {
                tree[node] += 1;
                node += node & node.wrapping_neg();
            }
        }
        passed += targets.len() as i64;
    }
    let alike: f64 = pair.target_counts.iter().map(|&count| f64::from(count).powi(2)).sum();
    2.0 * score as f64 / ((passed as f64).powi(2) - alike)
}

/// `sqrt((chi2 / n - bias) / (most - bias))`, where `bias` is the mean of `chi2 / n` by chance and
/// `most` is its greatest value. Unique labels give 0.
fn cramer(pair: &Pair) -> f64 {
    let mut phi2 = -1.0;
    for targets in pair.levels() {
        for run in targets.chunk_by(|a, b| a == b) {
            let class_size = f64::from(pair.target_counts[run[0] as usize]);
            phi2 += (run.len() as f64).powi(2) / (targets.len() as f64 * class_size);
        }
    }
    let (levels, classes) = (pair.x.n_levels() as f64, pair.n_targets_present() as f64);
    let n = pair.n_present() as f64;
    if n - levels < (0.05 * n).min(10.0) {
        return 0.0;
    }
    let bias = (levels - 1.0) * (classes - 1.0) / (n - 1.0);
    ((phi2 - bias) / (levels.min(classes) - 1.0 - bias)).max(0.0).sqrt()
}
