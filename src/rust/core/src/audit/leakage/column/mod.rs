//! Evidence in a single predictor. The same rules screen the sample and then confirm on all rows.

pub mod copy;
pub mod cut;
mod density;
pub mod design;
mod group_mean;
mod identifier;
pub mod indicator;
mod isotonic;
pub mod leave_one_out;
mod monotone;
mod nesting;
mod target_set;
pub mod text;
pub mod within;

use super::Thresholds;
use super::analysis::Analysis;
use super::association::Association;
use super::evidence::Evidence;
use super::pair::Pair;

use isotonic::Chain;

/// A column with at most this many values may be a set of codes, whatever its type.
pub const FEW_LEVELS: usize = 20;
/// On a scale this short, such as a rating, honest answers often agree.
pub const SHORT_SCALE: usize = 10;
/// Among more classes than this, some honestly lack a trait or a measurement.
pub const MOST_CLASSES: usize = 10;
/// Rounding errors show at least this share of the variance of an even spread.
pub const LEAST_FILL: f64 = 0.65;
/// A column with fewer values than this in the sample is examined on all rows.
const SPARSE_ROWS: usize = 50;

/// One predictor in some rows.
pub struct Predictor<'a> {
    pub pair: &'a Pair<'a>,
    pub association: Association,
    pub thresholds: &'a Thresholds,
    /// Whether it tells the time, so that following a trend is only natural.
    pub is_time: bool,
    /// Whether its name or type says that its numbers only label things, such as patients.
    pub is_label: bool,
    /// Whether it numbers the rows, and may do so in an order that the outcome decided.
    pub is_identifier: bool,
}

impl<'a> Predictor<'a> {
    /// A column of which nothing is known but its values.
    pub fn nameless(pair: &'a Pair<'a>, thresholds: &'a Thresholds) -> Self {
        let (association, [is_time, is_label, is_identifier]) =
            (Association::new(pair), [false; 3]);
        Self { pair, association, thresholds, is_time, is_label, is_identifier }
    }
}

/// What calls for a look at all rows of a predictor.
pub struct Suspicion {
    pub of_any_rule: bool,
    pub of_leave_one_out: bool,
}

/// The predictor's association in the sample, and what is suspected of it.
pub fn screen(analysis: &Analysis, index: usize) -> (Association, Suspicion) {
    let pair = analysis.sampled_pair(index);
    let (association, found) = examine(analysis, index, &pair);
    let sparse = !analysis.sample_is_whole() && pair.n_present() < SPARSE_ROWS;
    let unseen = sparse && analysis.profiles[index].n_present() > 0;
    let in_digits = |numbers| examine(analysis, index, &Pair::new(&numbers, &analysis.sampled)).1;
    let of_any_rule =
        unseen || found.is_some() || text::as_numbers(&pair).and_then(in_digits).is_some();
    let of_leave_one_out = leave_one_out::pattern(&pair).is_some();
    (association, Suspicion { of_any_rule, of_leave_one_out })
}

/// The first proof over all rows, or else the first hint.
pub fn confirm(analysis: &Analysis, index: usize) -> Option<Evidence> {
    let pair = Pair::new(&analysis.columns()[index], analysis.everything());
    let found = |pair: &Pair| examine(analysis, index, pair).1;
    let in_digits = |numbers| found(&Pair::new(&numbers, analysis.everything()));
    let in_digits = text::as_numbers(&pair).and_then(in_digits);
    in_digits.into_iter().chain(found(&pair)).min_by_key(|evidence| !evidence.proof)
}

/// Whether one side of the pair is a cut or a monotone function of the other.
pub fn restates(predictor: &Predictor) -> Option<Evidence> {
    let chain = Chain::find(predictor)?;
    cut::evidence(predictor, &chain).or_else(|| monotone::order(predictor, &chain))
}

/// The association in these rows, and the strongest evidence.
fn examine(analysis: &Analysis, index: usize, pair: &Pair) -> (Association, Option<Evidence>) {
    let (it, thresholds) = (analysis.profiles[index], analysis.thresholds);
    let is_time = it.tells_time();
    let is_label = it.name.is_entity() || pair.x.is_numeric() && text::holds_codes(it.column);
    let is_identifier = !is_time && it.numbers_rows;
    let association = Association::new(pair);
    let predictor = Predictor { pair, association, thresholds, is_time, is_label, is_identifier };
    let chain = Chain::find(&predictor);
    let cut = |chain: &Chain| cut::evidence(&predictor, chain).filter(|_| !is_identifier);
    // Two classes that overlap a little often fail to in a small table.
    let lucky =
        !pair.y.ordered && pair.y.n_levels() == 2 && design::is_small(pair.n_present(), thresholds);
    let threshold =
        chain.as_ref().and_then(cut).map(|cut| Evidence { proof: cut.proof && !lucky, ..cut });
    let found = [
        copy::equal_numbers(&predictor),
        chain.as_ref().and_then(|chain| monotone::formula(&predictor, chain)),
        nesting::evidence(&predictor),
        threshold.or_else(|| cut(&Chain::band(&predictor)?)),
        indicator::evidence(&predictor),
        group_mean::evidence(&predictor),
        identifier::evidence(analysis, &predictor),
        chain.as_ref().and_then(|chain| monotone::order(&predictor, chain)),
    ];
    // A sample holds only part of the evidence, and a past value often equals the present one.
    let weight = if pair.n_rows() < analysis.table.known_rows.len() { 2.0 } else { 1.0 };
    let excused =
        |evidence: &Evidence| analysis.is_past_target(index) && !(evidence.proof && evidence.exact);
    let tries = analysis.columns().len();
    let counts =
        |it: &Evidence| analysis.is_significant(weight * it.surprisal, tries) && !excused(it);
    (association, found.into_iter().flatten().filter(counts).min_by_key(|it| !it.proof))
}
