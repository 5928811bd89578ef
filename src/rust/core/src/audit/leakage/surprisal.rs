//! How unlikely a pattern is if the target has nothing to do with the predictor.
//!
//! Evidence is measured as surprisal, `-ln p`, so that allowing for many tries is a subtraction.

use statrs::function::factorial;

pub fn ln_factorial(n: usize) -> f64 {
    factorial::ln_factorial(n as u64)
}

pub fn ln_choose(n: usize, k: usize) -> f64 {
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}

/// The surprisal of a table of `(row, column, count)` cells given its margins:
/// `p = prod(row sums!) prod(column sums!) / (n! prod(cells!))`.
pub fn of_table(cells: impl IntoIterator<Item = (usize, usize, usize)>) -> f64 {
    let mut margins = [Vec::new(), Vec::new()];
    let (mut n, mut surprisal) = (0, 0.0);
    for (row, column, count) in cells {
        for (sums, index) in margins.iter_mut().zip([row, column]) {
            sums.resize(sums.len().max(index + 1), 0);
            sums[index] += count;
        }
        n += count;
        surprisal += ln_factorial(count);
    }
    surprisal + ln_factorial(n)
        - margins.iter().flatten().map(|&sum| ln_factorial(sum)).sum::<f64>()
}

/// The same for so many rows of a class, and so many of the others.
pub fn of_two_by_two([hits, class]: [usize; 2], [wrong, others]: [usize; 2]) -> f64 {
    of_table([(0, 0, hits), (0, 1, wrong), (1, 0, class - hits), (1, 1, others - wrong)])
}

/// The Chernoff bound on seeing `count` or more events where `expected` were due.
pub fn of_excess(count: f64, expected: f64) -> f64 {
    if count > expected { count * (count / expected).ln() - count + expected } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_perfect_tasting_of_eight_cups_is_one_in_seventy() {
        assert!((of_table([(0, 0, 4), (1, 1, 4)]).exp() - 70.0).abs() < 1e-9);
    }
}
