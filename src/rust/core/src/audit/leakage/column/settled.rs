//! The outcomes that one side of a division of the rows might settle.

use super::FEW_LEVELS;
use crate::audit::leakage::pair::Pair;
use crate::audit::profile::commonest;
use crate::wording::listed;

/// Some levels of the target.
pub struct Settled {
    levels: Set,
    /// Whether it is enough that one side implies it. Otherwise the other side must rule it out.
    pub one_way: bool,
}

enum Set {
    Any(Vec<usize>),
    Not(usize),
    AtLeast(usize),
    AtMost(usize),
}

impl Settled {
    pub fn has(&self, level: usize) -> bool {
        match &self.levels {
            Set::Any(levels) => levels.binary_search(&level).is_ok(),
            Set::Not(other) => level != *other,
            Set::AtLeast(least) => level >= *least,
            Set::AtMost(most) => level <= *most,
        }
    }

    pub fn describe(&self, pair: &Pair) -> String {
        let label = |&level: &usize| pair.y.label(level);
        match &self.levels {
            Set::Any(levels) if levels.len() == 1 => label(&levels[0]),
            Set::Any(levels) => {
                format!("among {}", listed(&levels.iter().map(label).collect::<Vec<_>>(), 4))
            }
            Set::AtMost(0) => label(&0),
            Set::Not(level) => format!("not {}", label(level)),
            Set::AtLeast(level) => format!("at least {}", label(level)),
            Set::AtMost(level) => format!("at most {}", label(level)),
        }
    }
}

/// The side's commonest class, and all the classes that lie mostly on that side.
pub fn classes(counts: &[u32], totals: &[u32]) -> Vec<Settled> {
    let mut outcomes =
        vec![Settled { levels: Set::Any(Vec::from_iter(commonest(counts))), one_way: true }];
    let mostly: Vec<usize> =
        (0..counts.len()).filter(|&class| 2 * counts[class] > totals[class]).collect();
    if mostly.len() > 1 && totals.len() <= FEW_LEVELS {
        outcomes.push(Settled { levels: Set::Any(mostly), one_way: false });
    }
    outcomes
}

/// The commonest value of a numeric target, the other values, and the tails that the side fills.
/// With `open_tails`, also a tail that holds the whole side and other rows too.
pub fn ranges(counts: &[u32], totals: &[u32], open_tails: bool) -> Vec<Settled> {
    let size = counts.iter().sum::<u32>() as usize;
    let usual = commonest(totals).unwrap_or(0);
    let n: u32 = totals.iter().sum();
    let mut outcomes = Vec::new();
    if 10 * totals[usual] >= n {
        // At the end of the scale it is a state of its own, such as "no claim".
        let one_way = usual == 0 || usual + 1 == totals.len();
        outcomes.push(Settled { levels: Set::Any(vec![usual]), one_way });
        outcomes.push(Settled { levels: Set::Not(usual), one_way });
    }
    for (from_top, tail) in [(true, Set::AtLeast as fn(usize) -> Set), (false, Set::AtMost)] {
        let level = |step: usize| if from_top { totals.len() - 1 - step } else { step };
        let passed = |counts: &[u32]| -> Vec<usize> {
            let add = |sum: &mut usize, step| {
                *sum += counts[level(step)] as usize;
                Some(*sum)
            };
            (0..totals.len()).scan(0, add).collect()
        };
        let (ours, all) = (passed(counts), passed(totals));
        outcomes.push(Settled {
            levels: tail(level(all.partition_point(|&rows| rows < size))),
            one_way: false,
        });
        // An honest tendency thins out towards the end of its range. A rule stops short.
        let end = ours.partition_point(|&rows| rows < size);
        let last_tenth = all.partition_point(|&rows| 10 * rows <= 9 * all[end]).checked_sub(1);
        let stops_short = last_tenth.is_some_and(|from| {
            3 * (size - ours[from]) * all[end] >= 2 * size * (all[end] - all[from])
        });
        if open_tails && stops_short && 5 * all[end] <= 4 * n as usize {
            outcomes.push(Settled { levels: tail(level(end)), one_way: true });
        }
    }
    outcomes
}
