//! Weak signs of a leak, none of which proves one, added up by logistic regression.
//!
//! `bench/studies/audit-score.R` fits the weights, and validates them leaving whole tables out.

use rayon::prelude::*;
use serde::Serialize;

use super::analysis::Analysis;
use super::association::Association;
use super::column::{FEW_LEVELS, indicator};
use super::descent;
use super::evidence::{Evidence, WEAK_SIGNS};
use super::report::Report;
use crate::audit::lexicon::{self, AFTERWARDS, CONSEQUENCES, DURATIONS, EVENTS};
use crate::audit::robust::{centre_and_spread, quantile};
use crate::audit::{Finding, Topic};

use crate::wording;

const INTERCEPT: f64 = -4.8;
/// Each sign runs from 0 to 1. Those with words are reasons for suspicion.
const SIGNS: [(&str, f64, &str); 13] = [
    ("share_of_best", 2.4, ""),
    ("lead", 2.0, ""),
    ("follows_leak", 1.4, "it follows a reported column more closely than it follows the target"),
    ("settles", 1.8, SETTLES),
    ("named_beforehand", -1.2, ""),
    ("named_after_target", 1.2, "its name is built on the target's"),
    ("named_afterwards", 1.2, "its name suggests something recorded after the outcome"),
    ("named_outcome", 2.7, "its name suggests another outcome"),
    ("named_duration", 2.1, "its name suggests a follow-up time, which ends with the outcome"),
    ("survival_pair", 1.3, "the two names suggest a time to an event and its status"),
    ("bounds", 3.6, "it never crosses the target, as with a part and its total"),
    ("touches", 1.7, "it comes right up to the target"),
    ("ties", 0.4, "it equals the target far more often than chance allows"),
];
/// Honest traits do this too, so a warning needs another reason.
const SETTLES: &str = "some of its values all but settle the outcome";
/// A sign below this is not put into words.
const NOTICEABLE: f64 = 0.1;
/// A bound counts in full if this share of unrelated rows would cross it.
const FULL_CROSSING: f64 = 0.1;
const CROSSINGS_DUE: f64 = 10.0;
/// In some row a part makes up this share of its total.
const REACHED: f64 = 0.75;
/// A bound is tight if a tenth of the rows lie within this many standard deviations of the target.
const TIGHT: f64 = 0.05;
/// A status takes at most this many values: censored, and two events.
const MOST_STATUSES: usize = 3;

#[derive(Debug, Serialize)]
pub struct Score {
    pub predictor: String,
    signs: Vec<&'static str>,
    values: Vec<f64>,
    /// Whether it is strong enough, and has a reason against it, to be warned about.
    suspect: bool,
    probability: f64,
}

/// Scores the `open` predictors, strongest first, whose link to the target is beyond chance.
pub fn examine(open: &[usize], associations: &[Association], report: &mut Report) -> Vec<Score> {
    let analysis = report.analysis;
    let links = descent::links(analysis, &report.leaks, open);
    let names: Vec<[bool; 6]> = open.par_iter().map(|&index| name_signs(analysis, index)).collect();
    let is_named = |names: &[bool; 6]| names[1..].contains(&true);
    let n_named = names.iter().filter(|names| is_named(names)).count();
    let strength =
        |place: usize| open.get(place).map_or(0.0, |&at| associations[at].value.max(0.0));

    let counts = &analysis.sampled.levels.counts;
    let has_outcomes =
        counts.iter().any(|&rows| FEW_LEVELS * rows as usize >= analysis.sampled.rows.len());

    let score = |(place, &index): (usize, &usize)| {
        let (column, own) = (&analysis.columns()[index], strength(place));
        let tries = if is_named(&names[place]) { n_named } else { open.len() };
        let coverage = || indicator::coverage(&analysis.sampled_pair(index), analysis.thresholds);
        let (settles, surprisal) = if has_outcomes { coverage() } else { (0.0, 0.0) };
        let settles = if analysis.is_significant(surprisal, open.len()) { settles } else { 0.0 };
        let named = names[place].map(f64::from);
        let [.., survival] = named;
        if !analysis.is_significant(associations[index].surprisal, tries)
            && settles + survival == 0.0
        {
            return None;
        }
        let with_leaks = links.iter().filter(|link| link.index == index);
        let follows = with_leaks.map(|link| link.association - own).fold(0.0, f64::max);

        let lead = (own - strength(place + 1)).max(0.0) * f64::from(place == 0);
        let share = own / strength(0).max(f64::MIN_POSITIVE);
        let values =
            [&[share, lead, follows, settles][..], &named, &bound_signs(analysis, index)].concat();
        let signs = || SIGNS.iter().zip(values.iter().copied());
        let logit = INTERCEPT + signs().map(|(sign, value)| sign.1 * value).sum::<f64>();
        let noticed = signs().filter(|(sign, value)| *value >= NOTICEABLE && !sign.2.is_empty());
        let reasons: Vec<String> = noticed.map(|(sign, _)| sign.2.into()).collect();
        let strong = own.max(settles).max(survival) >= analysis.thresholds.hint_association;
        let score = Score {
            predictor: column.name.clone(),
            signs: SIGNS.iter().map(|sign| sign.0).collect(),
            values,
            suspect: strong
                && reasons.iter().any(|reason| reason != SETTLES)
                && !analysis.is_past_target(index),
            probability: 1.0 / (1.0 + (-logit).exp()),
        };
        Some((index, score, reasons))
    };
    let scores: Vec<_> = open.par_iter().enumerate().filter_map(score).collect();
    for (index, score, reasons) in scores.iter().filter(|it| !it.2.is_empty()) {
        let Association { value, method, surprisal, .. } = associations[*index];
        let text = format!(
            "`{}` predicts `{}` ({method} {value:.2}); {}. That gives it a chance of about {} of \
             being a leak.",
            score.predictor,
            analysis.target().name,
            reasons.join("; "),
            wording::percent(score.probability.clamp(0.01, 0.95))
        );
        if score.suspect && score.probability >= analysis.thresholds.warn_probability {
            report.single(*index, &Evidence::hint(WEAK_SIGNS, surprisal, text));
        } else if score.probability >= analysis.thresholds.note_probability {
            report.note(*index, "weak_sign", "Weak signs of a leak", &text);
        }
    }
    scores.into_iter().map(|(_, score, _)| score).collect()
}

fn name_signs(analysis: &Analysis, index: usize) -> [bool; 6] {
    let (it, levels) = (analysis.profiles[index], &analysis.sampled.levels);
    let target = &analysis.table.target.name;
    let beforehand = it.name.marks_past() || it.name.has_any(lexicon::PLANNED);
    let says = |list| !beforehand && analysis.own_name(index).has_any(list);
    let n_values = it.ranks.n_distinct;
    let status = !levels.ordered || levels.n_levels() <= MOST_STATUSES;
    let duration = status && it.is_numeric() && n_values > MOST_STATUSES && says(DURATIONS);
    let censoring = levels.n_levels() > FEW_LEVELS
        && target.has_any(DURATIONS)
        && n_values <= MOST_STATUSES
        && says(EVENTS);
    [
        beforehand || says(lexicon::TRAITS),
        it.name.is_built_on(target) || !beforehand && it.name.shares_stem(target),
        says(AFTERWARDS),
        says(EVENTS) || says(CONSEQUENCES),
        duration,
        censoring || duration && target.has_any(EVENTS),
    ]
}

/// Whether the column stays on one side of the target, comes close to it, and equals it. Chance is
/// measured by pairing each row with another row's target.
fn bound_signs(analysis: &Analysis, index: usize) -> [f64; 3] {
    let (it, levels) = (analysis.profiles[index], &analysis.sampled.levels);
    // A part and its total are both counts, or both amounts.
    let alike = it.is_numeric() && it.whole == analysis.table.target.whole;
    if !alike || !levels.ordered || levels.n_levels() < 3 {
        return [0.0; 3];
    }
    let pair = |&row: &u32| [it.column.number(row), analysis.target().number(row)];
    let mut pairs = Vec::from_iter(analysis.sampled.rows.iter().map(pair));
    pairs.retain(|[x, y]| !(x + y).is_nan());
    let n = pairs.len();
    let share = |shift: usize, test: fn(f64, f64) -> bool| {
        (0..n).filter(|&at| test(pairs[at][0], pairs[(at + shift) % n][1])).count() as f64
            / n as f64
    };
    let bound = |crosses| {
        let (seen, due) = (share(0, crosses), share(n / 2, crosses));
        let holds = seen <= analysis.thresholds.wrong_rows * due && due * n as f64 >= CROSSINGS_DUE;
        if holds { (due / FULL_CROSSING).min(1.0) } else { 0.0 }
    };
    // A petal is never as wide as it is long, but it does not come near to that either.
    let reached = pairs.iter().any(|[x, y]| x.min(*y) / x.max(*y) >= REACHED);
    let bounds = bound(|x, y| x > y).max(bound(|x, y| x < y)) * f64::from(reached);
    let spread = centre_and_spread(pairs.iter().map(|pair| pair[1])).1;
    let gaps = pairs.iter().filter(|[x, y]| x * y != 0.0).map(|[x, y]| (x - y).abs());
    let touches = bounds * f64::from(quantile(gaps, 0.1) <= TIGHT * spread);
    let equal: fn(f64, f64) -> bool = |x, y| x == y && y != 0.0;
    [bounds, touches, (share(0, equal) - 3.0 * share(n / 2, equal)).max(0.0).sqrt()]
}

pub fn strong(
    analysis: &Analysis,
    open: &[usize],
    associations: &[Association],
) -> Option<Finding> {
    let is_strong = |index: &&usize| {
        let Association { value, surprisal, .. } = associations[**index];
        value >= analysis.thresholds.strong_association
            && analysis.is_significant(surprisal, associations.len())
    };
    let strong: Vec<usize> = open.iter().filter(is_strong).copied().collect();
    let scored =
        |&index: &usize| format!("`{}` ({:.3})", analysis.name(index), associations[index].value);
    let message = format!(
        "`{}` is very closely associated with {}. No sign of derivation was found, and strength \
         alone is no leak, so nothing needs doing if the values are known at prediction time.",
        analysis.target().name,
        wording::listed(&strong.iter().map(scored).collect::<Vec<_>>(), 6)
    );
    let finding = Topic::Leakage.note("strong_predictor", "Very strong predictors", message);
    (!strong.is_empty()).then(|| finding.about(analysis.names(&strong)))
}
