//! Rules out nearly all sums of terms with one byte per term and voter, many terms at a time.
//!
//! A term's mark is its change in 40ths of the response's, modulo 256. Marks add as changes do, so
//! a sum that is within a tenth of the response has a mark close to 40. No sum that could win a
//! vote is lost, and the few that pass by accident fail the exact count.

pub const VOTERS: usize = 16;
/// The mark of the response itself.
const WHOLE: u8 = 40;
/// A tenth of the response, and the rounding of three marks.
const REACH: u8 = 5;
const LANES: usize = 32;

pub type Marks = [u8; VOTERS];

pub struct Sieve {
    by_term: Vec<Marks>,
    /// The same for each voter, with room to read a whole block from any term.
    by_voter: [Vec<u8>; VOTERS],
}

impl Sieve {
    pub const RESPONSE: Marks = [WHOLE; VOTERS];

    /// The response changes for every voter, or that voter would have no scale.
    pub fn new(response: &[f64; VOTERS], terms: impl Iterator<Item = [f64; VOTERS]>) -> Self {
        // Adding this rounds a number, and leaves its low bits at the end of the mantissa.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let scale = response.map(|change| f64::from(WHOLE) / change);
        let marks = |changes: [f64; VOTERS]| {
            std::array::from_fn(|voter| (changes[voter] * scale[voter] + ROUNDER).to_bits() as u8)
        };
        let by_term: Vec<Marks> = terms.map(marks).collect();
        let of_voter = |voter| by_term.iter().map(|marks| marks[voter]).chain([0; LANES]).collect();
        Self { by_voter: std::array::from_fn(of_voter), by_term }
    }

    /// What is `left` once a term is taken from it with the given sign.
    #[inline(always)]
    pub fn less(&self, left: &Marks, (term, sign): (usize, i8)) -> Marks {
        let marks = &self.by_term[term];
        std::array::from_fn(|voter| left[voter].wrapping_sub(marks[voter].wrapping_mul(sign as u8)))
    }

    /// Adds to `passed` the terms, starting `from` one, that with either sign come close to `left`
    /// for at least `needed` voters.
    #[inline(always)]
    pub fn pass(&self, left: &Marks, from: usize, needed: u8, passed: &mut Vec<usize>) {
        // Shifts the window to the top of the signed range, so that one comparison tests it.
        const SHIFT: u8 = i8::MAX as u8 - REACH;
        let close = |shifted: u8| u8::from(shifted as i8 >= (SHIFT - REACH) as i8);
        let n_terms = self.by_term.len();
        for start in (from..n_terms).step_by(LANES) {
            let (mut plus, mut minus) = ([0u8; LANES], [0u8; LANES]);
            for (marks, &left) in self.by_voter.iter().zip(left) {
                let marks = &marks[start..start + LANES];
                for lane in 0..LANES {
                    plus[lane] += close(marks[lane].wrapping_add(SHIFT.wrapping_sub(left)));
                    minus[lane] += close(marks[lane].wrapping_add(SHIFT.wrapping_add(left)));
                }
            }
            let votes: [u8; LANES] = std::array::from_fn(|lane| plus[lane].max(minus[lane]));
            if votes.iter().fold(0, |most, &votes| votes.max(most)) >= needed {
                let terms = (start..n_terms).zip(votes);
                passed.extend(terms.filter(|&(_, votes)| votes >= needed).map(|(term, _)| term));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_within_a_tenth_always_passes_and_others_seldom_do() {
        let wave = |term: usize| -> [f64; VOTERS] {
            std::array::from_fn(|voter| 1e4 * ((term * VOTERS + voter).pow(2) as f64).sin())
        };
        for seed in 1..=200 {
            let (response, a, b) = (wave(seed).map(|x| x / 1e3), wave(seed + 1), wave(seed + 2));
            let miss = if seed % 2 == 0 { 0.9001 } else { 1.0999 };
            let last = std::array::from_fn(|voter| a[voter] - b[voter] - miss * response[voter]);
            let terms = [a, b].into_iter().chain((500..540).map(wave)).chain([last]);
            let (sieve, mut passed) = (Sieve::new(&response, terms), Vec::new());
            let left = sieve.less(&sieve.less(&Sieve::RESPONSE, (0, 1)), (1, -1));
            sieve.pass(&left, 2, VOTERS as u8, &mut passed);
            assert_eq!(passed, [42]);
        }
    }
}
