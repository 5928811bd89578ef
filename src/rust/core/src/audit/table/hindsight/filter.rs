//! Recognises a column as a filter of the target's past: a lag, a rolling summary or a recursion.
//!
//! A fit has to be close, and sharp: the same filter further back must fit far worse. A column that
//! only moves with the target, by a trend, a season or a common cause, fits many lags alike.

use super::series::Series;
use crate::data::frame::{Column, all_finite};
use crate::data::ranks::Ranks;
use crate::numeric::order::evenly;
use crate::numeric::vector::{centred, dot, remove_projection};
use crate::split::Statistic;

const MOST_CASES: usize = 400;
const FEWEST_CASES: usize = 12;
/// Windows are tried on this many cases, and those that pass on this many more.
const SCREEN_CASES: [usize; 2] = [8, 48];
const SCREEN_MISFIT: f64 = 0.05;
/// A mean is tried up to a year of days wide at a short lag, and otherwise only if short. Other
/// statistics are tried where both are short.
const MOST_WIDTH: usize = 366;
const SHORT: usize = 32;
/// The share of variance that rounding a column may leave unexplained, and that arithmetic may.
pub const CLOSE: f64 = 0.01;
pub const EXACT: f64 = 1e-9;
/// How many times worse every rival must fit.
const SHARPNESS: f64 = 10.0;
/// A column that changes less often than this could line up with the target by chance.
const FEWEST_CHANGES: usize = 6;
const EXPANDING: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Any one-to-one function of one target.
    Lag,
    Window {
        statistic: Statistic,
        width: usize,
    },
    /// `x[t] = a x[t - 1] + b y[t - lag] + c y[t - lag - 1]`: a difference, a running total or an
    /// exponentially weighted mean.
    Recursion,
}

#[derive(Clone, Copy)]
pub struct Filter {
    shape: Shape,
    /// The steps back to the newest target that it uses.
    pub lag: usize,
}

impl Filter {
    /// The steps whose targets surely enter it.
    pub fn width(self) -> usize {
        if let Shape::Window { width, .. } = self.shape { width } else { 1 }
    }

    pub fn describe(self, target: &str) -> String {
        let back = format!("{} step{} earlier", self.lag, if self.lag == 1 { "" } else { "s" });
        match self.shape {
            Shape::Lag => format!("is `{target}` from {back}"),
            Shape::Window { width: EXPANDING, .. } => {
                format!("is the mean of `{target}` up to {back}")
            }
            Shape::Window { statistic, width } => {
                let statistic = format!("{statistic:?}").to_lowercase();
                format!("follows the {statistic} of {width} steps of `{target}` up to {back}")
            }
            Shape::Recursion => format!("is computed from `{target}` up to {back}"),
        }
    }

    fn rivals(self) -> impl Iterator<Item = Self> {
        let shifted = (self.lag + 1..=3 * self.lag + 2).map(move |lag| Self { lag, ..self });
        let narrower = [1, 2].into_iter().filter_map(move |less| match self.shape {
            Shape::Window { statistic, width } if width > less => Some(Self {
                shape: Shape::Window { statistic, width: width - less },
                lag: self.lag + 1,
            }),
            _ => None,
        });
        shifted.chain(narrower)
    }
}

#[derive(Clone, Copy)]
struct Case {
    step: usize,
    value: f64,
    previous: f64,
}

/// A column's values at some steps, in ascending order of the value.
pub struct Cases<'a> {
    series: &'a Series<'a>,
    cases: Vec<Case>,
}

impl<'a> Cases<'a> {
    /// Steps from the later half of each unit, whose windows are least often cut short.
    pub fn steps_of(series: &Series) -> Vec<usize> {
        let is_late = |&step: &usize| 2 * series.depth(step) >= series.steps[step].unit.len();
        evenly(&Vec::from_iter((0..series.steps.len()).filter(is_late)), MOST_CASES)
    }

    pub fn new(series: &'a Series, steps: &[usize], column: &Column) -> Self {
        let value = |step: usize| column.number(series.rows(step)[0]);
        let case = |&step: &usize| Case { step, value: value(step), previous: value(step - 1) };
        let mut cases: Vec<Case> =
            steps.iter().map(case).filter(|it| it.value.is_finite()).collect();
        cases.sort_by(|a, b| a.value.total_cmp(&b.value));
        Self { series, cases }
    }

    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Self {
        Self { cases: self.cases.iter().copied().filter(|it| keep(it.step)).collect(), ..*self }
    }

    /// The best fit of each shape, among lags up to `most_lag`.
    pub fn best_filters(&self, most_lag: usize) -> Vec<Filter> {
        if self.cases.len() < FEWEST_CASES {
            return Vec::new();
        }
        let of_shape = |shape| (1..=most_lag).map(move |lag| Filter { shape, lag });
        let [few, more] = SCREEN_CASES.map(|count| evenly(&self.cases, count));
        let deepest = self.cases.iter().map(|it| self.series.depth(it.step)).max().unwrap_or(0);
        let window =
            |statistic, width, lag| Filter { shape: Shape::Window { statistic, width }, lag };
        let means = (1..=most_lag).flat_map(|lag| {
            let widths = 2..=deepest.min(if lag <= SHORT { MOST_WIDTH } else { SHORT });
            widths.chain([EXPANDING]).map(move |width| window(Statistic::Mean, width, lag))
        });
        let others = (1..=most_lag.min(SHORT)).flat_map(|lag| {
            let of = move |width| {
                [Statistic::Sd, Statistic::Min, Statistic::Max].map(|it| window(it, width, lag))
            };
            (2..=deepest.min(SHORT)).flat_map(of)
        });
        let screened =
            means.chain(others).filter(|&it| self.window_misfit(it, &few) <= SCREEN_MISFIT);
        let misfit = |filter| self.misfit(filter);
        let best = [
            least(of_shape(Shape::Lag), misfit),
            least(screened, |filter| self.window_misfit(filter, &more)),
            least(of_shape(Shape::Recursion), misfit),
        ];
        best.into_iter().flatten().collect()
    }

    /// Whether `filter` leaves at most `tolerance` unexplained, and its rivals far more.
    pub fn confirm(&self, filter: Filter, tolerance: f64) -> bool {
        let changes = |it: &&Case| it.value != it.previous;
        let misfit = self.misfit(filter);
        if !(misfit <= tolerance && self.cases.iter().filter(changes).count() >= FEWEST_CHANGES) {
            return false;
        }
        // Series too short to try a rival on leave only an exact fit convincing.
        let rival = filter.rivals().map(|rival| self.misfit(rival)).fold(f64::NAN, f64::min);
        if rival.is_nan() { misfit <= EXACT } else { rival > EXACT.max(SHARPNESS * misfit) }
    }

    /// The share of variance left unexplained; `NaN` if there is too little to judge by.
    fn misfit(&self, filter: Filter) -> f64 {
        let lagged = |it: &Case, back| self.series.lagged(it.step, filter.lag + back);
        let usable = self.cases.iter().filter(|it| lagged(it, 0).is_finite());
        if usable.clone().count() < FEWEST_CASES {
            return f64::NAN;
        }
        match filter.shape {
            Shape::Window { .. } => self.window_misfit(filter, &self.cases),
            Shape::Lag => {
                let pairs: Vec<(f64, f64)> = usable.map(|it| (it.value, lagged(it, 0))).collect();
                line_misfit(pairs.iter().copied()).min(function_misfit(&pairs))
            }
            Shape::Recursion => {
                let terms = usable.map(|it| [it.previous, lagged(it, 1), lagged(it, 0), it.value]);
                last_term_misfit(&Vec::from_iter(terms.filter(|it| all_finite(it))))
            }
        }
    }

    fn window_misfit(&self, filter: Filter, cases: &[Case]) -> f64 {
        let Shape::Window { statistic, .. } = filter.shape else { return f64::NAN };
        let window = |it: &Case| self.series.window(it.step, filter.lag, filter.width());
        let pairs = cases.iter().map(|it| (it.value, self.series.summarise(window(it), statistic)));
        line_misfit(pairs.filter(|pair| pair.1.is_finite()))
    }
}

fn least(filters: impl Iterator<Item = Filter>, misfit: impl Fn(Filter) -> f64) -> Option<Filter> {
    let fits = filters.map(|filter| (filter, misfit(filter))).filter(|fit| !fit.1.is_nan());
    fits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|fit| fit.0)
}

/// One less the squared correlation. Any two points lie on a line, so those give `NaN`.
fn line_misfit(mut pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let Some(origin) = pairs.next() else { return f64::NAN };
    let [mut n, mut x, mut y, mut xx, mut yy, mut xy] = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for (a, b) in pairs.map(|pair| (pair.0 - origin.0, pair.1 - origin.1)) {
        (n, x, y, xx, yy, xy) = (n + 1.0, x + a, y + b, xx + a * a, yy + b * b, xy + a * b);
    }
    let explained = (xy - x * y / n).powi(2) / ((xx - x * x / n) * (yy - y * y / n));
    if n > 2.0 { (1.0 - explained).abs() } else { f64::NAN }
}

/// How far the second values are from being a function of the first, which ascend: von Neumann's
/// ratio of their ranks. Where most neighbours tie, as categories do, only those are compared.
fn function_misfit(pairs: &[(f64, f64)]) -> f64 {
    let ranks = Ranks::of(pairs.iter().map(|pair| pair.1)).centred();
    let variance = dot(&ranks, &ranks) / ranks.len() as f64;
    let is_tied = |at: usize| pairs[at].0 == pairs[at - 1].0;
    let is_discrete = 2 * (1..pairs.len()).filter(|&at| is_tied(at)).count() > pairs.len();
    let compared = (1..pairs.len()).filter(|&at| !is_discrete || is_tied(at));
    let squares: f64 = compared.clone().map(|at| (ranks[at] - ranks[at - 1]).powi(2)).sum();
    squares / (2.0 * variance * compared.count() as f64)
}

/// Of what a constant and the first two terms leave of the fourth, the share that the third leaves
/// too (modified Gram-Schmidt).
fn last_term_misfit(rows: &[[f64; 4]]) -> f64 {
    if rows.len() < FEWEST_CASES {
        return f64::NAN;
    }
    let mut terms = [0, 1, 2, 3].map(|at| centred(rows.iter().map(|it| it[at])));
    let rounding = terms.each_ref().map(|term| EXACT * dot(term, term));
    for at in 0..2 {
        let (earlier, later) = terms.split_at_mut(at + 1);
        if dot(&earlier[at], &earlier[at]) > rounding[at] {
            later.iter_mut().for_each(|term| remove_projection(term, &earlier[at]));
        }
    }
    let is_left = |at: usize| dot(&terms[at], &terms[at]) > rounding[at];
    let pairs = terms[2].iter().copied().zip(terms[3].iter().copied());
    if is_left(2) && is_left(3) { line_misfit(pairs) } else { f64::NAN }
}
