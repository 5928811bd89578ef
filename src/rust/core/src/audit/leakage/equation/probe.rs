//! Tries every sum and difference of two or three terms on a few pairs of rows.
//!
//! Each pair of rows votes alone, so missing values and wrong rows cost only their own vote, and
//! the terms need have no correlation with the response. Taking the difference between the two
//! rows removes any constant.

use crate::simd::vectorised;
use rayon::prelude::*;

use super::Table;
use super::model::{Model, Term};

const VOTERS: usize = 16;
const MOST_FOR_TRIPLES: usize = 60;
const WINNERS: usize = 3;

/// The change in a term between the rows of each pair, and how far rounding may have moved it.
#[derive(Clone, Copy)]
struct Changes {
    change: [f64; VOTERS],
    slack: [f64; VOTERS],
}

impl Changes {
    fn less(&self, sign: f64, other: &Self) -> Self {
        Self {
            change: std::array::from_fn(|voter| self.change[voter] - sign * other.change[voter]),
            slack: std::array::from_fn(|voter| self.slack[voter] + other.slack[voter]),
        }
    }

    /// The votes for `self = other` and for `self = -other`. Slack above `limit` proves nothing.
    #[inline(always)]
    fn votes(&self, other: &Self, limit: &[f64; VOTERS]) -> [u64; 2] {
        let mut votes = [0, 0];
        for (voter, &limit) in limit.iter().enumerate() {
            let slack = self.slack[voter] + other.slack[voter];
            let slack = if slack < limit { slack } else { limit };
            votes[0] += u64::from((self.change[voter] - other.change[voter]).abs() <= slack);
            votes[1] += u64::from((self.change[voter] + other.change[voter]).abs() <= slack);
        }
        votes
    }
}

/// The best few equations with coefficients of 1 and -1, the shortest first among equals.
pub fn candidates(table: &Table, response: Term, terms: &[Term]) -> Vec<Model> {
    let sources = &table.sources;
    let rows = table.rows.iter().copied().filter(|&row| !response.value(sources, row).is_nan());
    let rows: Vec<u32> = rows.take(8 * VOTERS).collect();
    // Rows pair off where there are enough, and otherwise each is also paired with the next.
    let pairs = rows.windows(2).step_by(2).chain(rows.windows(2).skip(1).step_by(2));
    let differ = |two: &&[u32]| response.value(sources, two[0]) != response.value(sources, two[1]);
    let pairs: Vec<&[u32]> = pairs.filter(differ).take(VOTERS).collect();
    let changes = |term: Term| {
        // Whole numbers are nearly always exact in a sum, and slack would let any of them pass.
        let exact = sources[term.sources()[0]].whole && (term != response || term.is_additive());
        let mut changes = Changes { change: [f64::NAN; VOTERS], slack: [0.0; VOTERS] };
        for (voter, two) in pairs.iter().enumerate() {
            changes.change[voter] = term.value(sources, two[0]) - term.value(sources, two[1]);
            let slack = term.slack(sources, two[0]) + term.slack(sources, two[1]);
            let floor = if term.is_additive() && sources[0].whole { 1.0 } else { 0.0 };
            changes.slack[voter] = if exact { 1e-9 } else { slack.max(floor) };
        }
        changes
    };
    let target = changes(response);
    let limit = target.change.map(|change| 0.1 * change.abs());
    let all: Vec<Changes> = terms.iter().map(|&term| changes(term)).collect();
    let needed = (pairs.len() as u64 * 3 / 8).max(4);

    // Each entry is the votes lost, the number of terms, and the terms with their signs.
    type Entry = (u64, usize, Vec<(usize, i8)>);
    let finish = |left: &Changes, chosen: &[(usize, i8)], from: usize, best: &mut Vec<Entry>| {
        vectorised(
            #[inline(always)]
            || {
                for (last, changes) in all.iter().enumerate().skip(from) {
                    let [plus, minus] = left.votes(changes, &limit);
                    if plus.max(minus) >= needed {
                        let (votes, sign) = (plus, 1).max((minus, -1));
                        let key = (VOTERS as u64 - votes, chosen.len());
                        if best.len() < WINNERS || key < (best[WINNERS - 1].0, best[WINNERS - 1].1)
                        {
                            best.push((key.0, key.1, [chosen, &[(last, sign)]].concat()));
                            best.sort_unstable();
                            best.truncate(WINNERS);
                        }
                    }
                }
            },
        );
    };
    let starting_with = |first: usize| {
        let mut best = Vec::new();
        if first == 0 {
            finish(&target, &[], 0, &mut best);
        }
        for sign in [1, -1] {
            let left = target.less(f64::from(sign), &all[first]);
            finish(&left, &[(first, sign)], first + 1, &mut best);
            for second in (first + 1..all.len()).filter(|_| all.len() <= MOST_FOR_TRIPLES) {
                for then in [1, -1] {
                    let left = left.less(f64::from(then), &all[second]);
                    finish(&left, &[(first, sign), (second, then)], second + 1, &mut best);
                }
            }
        }
        best
    };
    let firsts = (0..all.len()).into_par_iter().with_min_len(32);
    let mut best: Vec<Entry> = firsts.flat_map_iter(starting_with).collect();
    best.sort_unstable();
    let model = |(_, _, chosen): Entry| {
        let terms = chosen.iter().map(|&(term, sign)| (terms[term], f64::from(sign))).collect();
        Model { response, terms, constant: 0.0 }.centred(sources, &rows)
    };
    best.into_iter().take(WINNERS).map(model).collect()
}
