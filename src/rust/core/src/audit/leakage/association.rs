//! How closely one predictor follows the target, from 0 to 1, by a measure that suits both.

use super::pair::Pair;
use super::surprisal::ln_factorial;
use crate::data::ranks::centred_ranks;

/// Labels have to repeat in this many rows, or in this share of them.
const FEWEST_REPEATS: f64 = 10.0;
const REPEATED_SHARE: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Association {
    pub method: &'static str,
    /// `NaN` when either side is constant.
    pub value: f64,
    /// Whether an ordered predictor falls as the target rises.
    pub falling: bool,
    /// The value that a perfect ordering would reach, given the ties on each side.
    pub ceiling: f64,
    /// A cautious `-ln p` against independence.
    pub surprisal: f64,
}

impl Association {
    /// Over the rows where the predictor is present.
    pub fn new(pair: &Pair) -> Self {
        Self::measure(pair, pair.x.ordered)
    }

    /// Takes the levels of a categorical predictor in the order of their codes.
    pub fn in_order(pair: &Pair) -> Self {
        Self::measure(pair, true)
    }

    fn measure(pair: &Pair, ordered: bool) -> Self {
        let (method, measure): (_, fn(&Pair) -> f64) = match (ordered, pair.y.ordered) {
            (true, true) => ("Spearman", spearman),
            (false, true) => ("correlation ratio", correlation_ratio),
            (true, false) => ("Somers' D", somers),
            (false, false) => ("Cramer's V", cramer),
        };
        let (n, classes) = (pair.n_present() as f64, pair.n_targets_present());
        // With hardly any repeats, the few that there are would decide the value.
        let is_unique =
            !ordered && n - (pair.x.n_levels() as f64) < FEWEST_REPEATS.min(REPEATED_SHARE * n);
        let signed = match pair.x.n_levels().min(classes) {
            ..=1 => f64::NAN,
            _ if is_unique => 0.0,
            _ => measure(pair),
        };
        // A label that no other row has tells nothing about new rows.
        let repeats = if ordered { 1.0 } else { 2.0 * (1.0 - pair.x.n_levels() as f64 / n) };
        let value = signed.abs().clamp(0.0, 1.0) * repeats.min(1.0).sqrt();

        let counts = [&pair.x.counts, &pair.target_counts];
        let cubes =
            |counts: &Vec<u32>| counts.iter().map(|&count| f64::from(count).powi(3)).sum::<f64>();
        let [x, y] = counts.map(|counts| n.powi(3) - cubes(counts));
        let ceiling = if pair.y.ordered { (x.min(y) / x.max(y)).sqrt() } else { 1.0 };

        // The normal tail holds only as far as there are rows outside the commonest value.
        let commonest = counts.into_iter().flatten().max().map_or(0.0, |&count| f64::from(count));
        let rows = (n - 1.0).min(4.0 * (n - commonest));
        let surprisal = match (ordered, pair.y.ordered) {
            (true, true) => rows * value * value / 2.0,
            (true, false) => 0.75 * rows * value * value / 2.0 - ln_factorial(classes.max(1) - 1),
            _ => rows.min(n - pair.x.n_levels() as f64) * value * value / 3.0,
        };
        Self { method, value, falling: signed < 0.0, ceiling, surprisal }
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
    let sign = if order.len() == 2 && order[0] == 1 { -1.0 } else { 1.0 };
    sign * 2.0 * score as f64 / ((passed as f64).powi(2) - alike)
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
    let bias = (levels - 1.0) * (classes - 1.0) / (n - 1.0);
    ((phi2 - bias) / (levels.min(classes) - 1.0 - bias)).max(0.0).sqrt()
}
