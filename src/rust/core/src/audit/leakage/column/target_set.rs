//! The outcomes that one side of a division of the rows might settle.

use super::FEW_LEVELS;
use crate::audit::leakage::pair::Levels;
use crate::data::ranks::commonest;
use crate::wording::listed;

/// Some levels of the target.
pub struct TargetSet {
    has: Vec<bool>,
    /// As in "at least 3".
    pub text: String,
    /// Whether it is enough that one side implies it. Otherwise the other side must rule it out.
    pub one_way: bool,
}

impl TargetSet {
    fn new(y: &Levels, has: impl Fn(usize) -> bool, text: String, one_way: bool) -> Self {
        Self { has: (0..y.n_levels()).map(has).collect(), text, one_way }
    }

    pub fn rows_of(&self, counts: &[u32]) -> usize {
        counts.iter().zip(&self.has).map(|(&n, &has)| n as usize * usize::from(has)).sum()
    }
}

/// The side's commonest class, and all the classes that lie mostly on that side.
pub fn classes(y: &Levels, counts: &[u32], totals: &[u32]) -> Vec<TargetSet> {
    let usual = commonest(counts).unwrap_or(0);
    let mut sets = vec![TargetSet::new(y, |class| class == usual, y.label(usual), true)];
    let mostly = |class: usize| 2 * counts[class] > totals[class];
    let labels: Vec<_> = (0..counts.len()).filter(|&it| mostly(it)).map(|it| y.label(it)).collect();
    if labels.len() > 1 && totals.len() <= FEW_LEVELS {
        sets.push(TargetSet::new(y, mostly, format!("among {}", listed(&labels, 4)), false));
    }
    sets
}

/// The commonest value of a numeric target, the other values, and the tails that the side fills.
/// With `open_tails`, also a tail that holds the whole side and other rows too.
pub fn ranges(y: &Levels, counts: &[u32], totals: &[u32], open_tails: bool) -> Vec<TargetSet> {
    let size = counts.iter().sum::<u32>() as usize;
    let usual = commonest(totals).unwrap_or(0);
    let n: u32 = totals.iter().sum();
    let mut outcomes = Vec::new();
    if 10 * totals[usual] >= n {
        // At the end of the scale it is a state of its own, such as "no claim".
        let one_way = usual == 0 || usual + 1 == totals.len();
        let label = y.label(usual);
        outcomes.push(TargetSet::new(y, |level| level == usual, label.clone(), one_way));
        outcomes.push(TargetSet::new(y, |level| level != usual, format!("not {label}"), one_way));
    }
    for (from_top, words) in [(true, "at least"), (false, "at most")] {
        let level = |step: usize| if from_top { totals.len() - 1 - step } else { step };
        let tail = |end: usize, one_way| {
            let text = format!("{words} {}", y.label(level(end)));
            TargetSet::new(y, |other| level(other) <= end, text, one_way)
        };
        let [ours, all] = [counts, totals].map(|counts| {
            let mut sums: Vec<usize> =
                (0..counts.len()).map(|at| counts[level(at)] as usize).collect();
            (1..sums.len()).for_each(|at| sums[at] += sums[at - 1]);
            sums
        });
        outcomes.push(tail(all.partition_point(|&rows| rows < size), false));
        // An honest tendency thins out towards the end of its range. A rule stops short.
        let end = ours.partition_point(|&rows| rows < size);
        let last_tenth = all.partition_point(|&rows| 10 * rows <= 9 * all[end]).checked_sub(1);
        let stops_short = last_tenth.is_some_and(|from| {
            3 * (size - ours[from]) * all[end] >= 2 * size * (all[end] - all[from])
        });
        if open_tails && stops_short && 5 * all[end] <= 4 * n as usize {
            outcomes.push(tail(end, true));
        }
    }
    outcomes
}
