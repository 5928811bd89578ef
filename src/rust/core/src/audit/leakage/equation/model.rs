//! Equations that are linear in simple functions of the columns.

use super::source::Source;

/// Each number indexes the sources, of which the first is the column to explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Plain(usize),
    /// Minutes since midnight.
    Clock(usize),
    /// `ln |x|`.
    Log(usize),
    /// `ln |1 + x / scale|`, for a rate that is added or, with a negative scale, taken off.
    Markup(usize, i8),
    Inverse(usize),
    Product(usize, usize),
    Ratio(usize, usize),
}

impl Term {
    pub fn sources(self) -> [usize; 2] {
        match self {
            Self::Product(a, b) | Self::Ratio(a, b) => [a, b],
            Self::Plain(a)
            | Self::Clock(a)
            | Self::Log(a)
            | Self::Markup(a, _)
            | Self::Inverse(a) => [a, a],
        }
    }

    pub fn is_additive(self) -> bool {
        matches!(self, Self::Plain(_) | Self::Clock(_))
    }

    pub fn is_factor(self) -> bool {
        matches!(self, Self::Log(_) | Self::Markup(..))
    }

    /// `NaN` where it is missing or undefined.
    #[inline]
    pub fn value(self, sources: &[Source], row: u32) -> f64 {
        let [a, b] = self.sources().map(|source| sources[source].values[row as usize]);
        let value = match self {
            Self::Plain(_) => a,
            Self::Clock(_) => a - 40.0 * (a / 100.0).floor(),
            Self::Log(_) => a.abs().ln(),
            Self::Markup(_, scale) => (1.0 + a / f64::from(scale)).abs().ln(),
            Self::Inverse(_) => 1.0 / a,
            Self::Product(..) => a * b,
            Self::Ratio(..) => a / b,
        };
        // Larger values would overflow when squared.
        if value.abs() < 1e150 { value } else { f64::NAN }
    }

    /// How far the rounding of its sources may have moved the value, to first order.
    #[inline]
    pub fn slack(self, sources: &[Source], row: u32) -> f64 {
        self.slack_of(sources, row, |_| true)
    }

    /// The same, if only some sources were rounded.
    #[inline]
    pub fn slack_of(self, sources: &[Source], row: u32, is_rounded: impl Fn(usize) -> bool) -> f64 {
        let [(a, da), (b, db)] = self.sources().map(|source| {
            let value = sources[source].values[row as usize];
            (value, if is_rounded(source) { sources[source].slack(value) } else { 0.0 })
        });
        match self {
            Self::Plain(_) | Self::Clock(_) => da,
            Self::Log(_) => da / a.abs(),
            Self::Markup(_, scale) => da / (a + f64::from(scale)).abs(),
            Self::Inverse(_) => da / (a * a),
            Self::Product(..) => da * b.abs() + db * a.abs(),
            Self::Ratio(..) => (da + db * (a / b).abs()) / b.abs(),
        }
    }
}

/// `response = constant + sum(coefficient * term)`.
#[derive(Clone, Debug)]
pub struct Model {
    pub response: Term,
    pub terms: Vec<(Term, f64)>,
    pub constant: f64,
}

impl Model {
    #[inline]
    pub fn residual(&self, sources: &[Source], row: u32) -> f64 {
        let sum: f64 = self.terms.iter().map(|(term, by)| by * term.value(sources, row)).sum();
        self.response.value(sources, row) - self.constant - sum
    }

    /// The sources on the right-hand side, ascending.
    pub fn members(&self) -> Vec<usize> {
        let mut members: Vec<usize> =
            self.terms.iter().flat_map(|(term, _)| term.sources()).collect();
        members.sort_unstable();
        members.dedup();
        members
    }

    pub fn bare_terms(&self) -> Vec<Term> {
        self.terms.iter().map(|&(term, _)| term).collect()
    }

    pub fn is_sum(&self) -> bool {
        self.response.is_additive() && self.terms.iter().all(|(term, _)| term.is_additive())
    }

    pub fn is_product(&self) -> bool {
        self.response.is_factor() && self.terms.iter().all(|(term, _)| term.is_factor())
    }

    /// The same, with the constant that makes the median residual zero.
    pub fn centred(mut self, sources: &[Source], rows: &[u32]) -> Self {
        self.constant = 0.0;
        self.constant = quantile(rows.iter().map(|&row| self.residual(sources, row)), 0.5);
        self
    }
}

/// Ignores `NaN`, and gives it if there is nothing else.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    let place = (share * values.len() as f64) as usize;
    if values.is_empty() {
        f64::NAN
    } else {
        *values.select_nth_unstable_by(place, f64::total_cmp).1
    }
}

/// A centre and a typical distance from it, which gross errors cannot move. The distance is `NaN`
/// for a constant.
pub fn centre_and_spread(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    const GLANCE: usize = 64;
    let centre = quantile(values.clone().filter(|value| !value.is_nan()).take(GLANCE), 0.5);
    let distances = values.map(|value| (value - centre).abs()).filter(|&distance| distance > 0.0);
    (centre, quantile(distances.take(GLANCE), 0.7))
}

/// A weight that keeps a row's standardised values within five spreads. Scaling a row leaves an
/// exact equation exact, and bounds what a wrong one can do.
pub fn leverage_weight(farthest: f64) -> f64 {
    (5.0 / farthest).min(1.0)
}
