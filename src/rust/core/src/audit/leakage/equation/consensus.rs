//! Every sum and difference of two or three terms, tried on a few pairs of rows (sample consensus).
//!
//! Each pair of rows votes alone, so missing values and wrong rows cost only their own vote, and
//! the terms need have no correlation with the response. Taking the difference between the two
//! rows removes any constant.

use rayon::prelude::*;

use super::SearchSpace;
use super::model::{Model, Term};
use crate::numeric::simd::vectorised;
use crate::numeric::vector::lesser;

const PAIRS: usize = 16;
/// The share of pairs that must agree, and their least number.
const QUORUM: f64 = 0.375;
const FEWEST_VOTES: usize = 4;
/// Rounding above this share of the response's change proves nothing.
const MOST_SLACK: f64 = 0.1;
const ARITHMETIC_ERROR: f64 = 1e-9;
const MOST_FOR_TRIPLES: usize = 60;
const MOST_CANDIDATES: usize = 3;

/// The votes lost, the number of terms, and each term's position and sign; the best sorts first.
type Candidate = (usize, usize, Vec<(usize, i8)>);

/// The change in a term between the rows of each pair, and how far rounding may have moved it.
struct Changes {
    change: [f64; PAIRS],
    slack: [f64; PAIRS],
}

impl Changes {
    /// The pairs in which `miss` of this change and the term's is within rounding, and `limit`.
    #[inline(always)]
    fn votes(&self, term: &Self, limit: &[f64; PAIRS], miss: impl Fn(f64, f64) -> f64) -> usize {
        let mut votes = 0;
        for (pair, &limit) in limit.iter().enumerate() {
            let slack = lesser(self.slack[pair] + term.slack[pair], limit);
            votes += usize::from(miss(self.change[pair], term.change[pair]).abs() <= slack);
        }
        votes
    }
}

struct Vote {
    response: Changes,
    terms: Vec<Changes>,
    quorum: usize,
}

/// The best few equations with coefficients of 1 and -1, the shortest first among equals.
pub fn candidates(space: &SearchSpace, response: Term, terms: &[Term]) -> Vec<Model> {
    let sources = &space.sources;
    let rows = space.rows.iter().copied().filter(|&row| response.is_defined(sources, row));
    let rows: Vec<u32> = rows.take(8 * PAIRS).collect();
    // Rows pair off where there are enough, and otherwise each is also paired with the next.
    let pairs = rows.windows(2).step_by(2).chain(rows.windows(2).skip(1).step_by(2));
    let differ = |two: &&[u32]| response.value(sources, two[0]) != response.value(sources, two[1]);
    let pairs: Vec<&[u32]> = pairs.filter(differ).take(PAIRS).collect();
    let changes = |&term: &Term| {
        // Whole numbers are nearly always exact in a sum, and slack would let any of them pass.
        let exact = sources[term.sources()[0]].whole && (term != response || term.is_additive());
        let floor = f64::from(term.is_additive() && sources[0].whole);
        let (mut change, mut slack) = ([f64::NAN; PAIRS], [ARITHMETIC_ERROR; PAIRS]);
        for (at, two) in pairs.iter().enumerate() {
            change[at] = term.value(sources, two[0]) - term.value(sources, two[1]);
            if !exact {
                slack[at] = (term.slack(sources, two[0]) + term.slack(sources, two[1])).max(floor);
            }
        }
        Changes { change, slack }
    };
    let quorum = FEWEST_VOTES.max((QUORUM * pairs.len() as f64) as usize);
    let vote =
        Vote { response: changes(&response), terms: terms.iter().map(changes).collect(), quorum };
    let model = |(.., chosen): Candidate| {
        let terms = chosen.iter().map(|&(term, sign)| (terms[term], f64::from(sign)));
        Model { response, terms: terms.collect(), constant: 0.0 }.centred(sources, &rows)
    };
    vote.extend(&[], &vote.response).into_iter().map(model).collect()
}

impl Vote {
    /// The best sums that start with the `chosen` terms, which leave `left` of the response.
    fn extend(&self, chosen: &[(usize, i8)], left: &Changes) -> Vec<Candidate> {
        let later = chosen.last().map_or(0, |last| last.0 + 1)..self.terms.len();
        let limit = self.response.change.map(|change| MOST_SLACK * change.abs());
        let with = |term: usize, sign: i8| [chosen, &[(term, sign)]].concat();
        let mut best = Vec::new();
        vectorised!(for last in later.clone() {
            let term = &self.terms[last];
            // Most terms fail on the sizes alone, which test both signs at once.
            if left.votes(term, &limit, |a, b| a.abs() - b.abs()) < self.quorum {
                continue;
            }
            let plus = left.votes(term, &limit, |a, b| a - b);
            let (votes, sign) = (plus, 1).max((left.votes(term, &limit, |a, b| a + b), -1));
            if votes >= self.quorum {
                best.push((PAIRS - votes, chosen.len() + 1, with(last, sign)));
            }
        });
        let longer = |(next, sign): (usize, i8)| {
            let (term, by) = (&self.terms[next], f64::from(sign));
            let change = std::array::from_fn(|pair| left.change[pair] - by * term.change[pair]);
            let slack = std::array::from_fn(|pair| left.slack[pair] + term.slack[pair]);
            self.extend(&with(next, sign), &Changes { change, slack })
        };
        if chosen.len() <= usize::from(self.terms.len() <= MOST_FOR_TRIPLES) {
            let signed = later.into_par_iter().flat_map_iter(|next| [(next, 1), (next, -1)]);
            best.par_extend(signed.flat_map_iter(longer));
        }
        best.sort_unstable();
        best.truncate(MOST_CANDIDATES);
        best
    }
}
