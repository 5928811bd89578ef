//! The audit of a batch of rows to be scored, against what was kept of the training rows.
//!
//! A column is reported once, on its first sign: those that spoil a prediction, then the same signs
//! in fewer rows, then a shift in its distribution. Each needs a size that matters as well as a
//! small chance, so that neither a short batch nor a long one cries wolf.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::unscored::{self, Origin};
use super::{Finding, Severity, Topic};
use crate::data::frame::{Column, ColumnType, Frame, Values};
use crate::diagnose::drift::{self, Drift, Profile, Sensitivity, Sign, present_sample};
use crate::diagnose::shift::{Histogram, Shift};
use crate::metric::Metric;
use crate::numeric::median::median_by;
use crate::wording::{percent, significant};

/// The level of the test for a shift: shared among the columns, and again for the predictions.
const ALPHA: f64 = 0.01;
/// The usual bound of a stable population.
const LEAST_INDEX: f64 = 0.1;

#[derive(Deserialize)]
pub struct Request {
    profiles: Vec<Profile>,
    /// The predictors that the batch lacks. It holds missing values for them.
    absent: Vec<String>,
    /// One share per column, `NaN` where it is not known.
    reliance: Vec<f64>,
    predictions: Option<PredictionSamples>,
    score: Option<Score>,
    /// Whether the training rows came from a model, whose predictors must all be given.
    is_model: bool,
}

#[derive(Deserialize)]
struct PredictionSamples {
    /// Ascending, and empty if the model has none.
    usual: Vec<f64>,
    batch: Vec<f64>,
    /// What the numbers are, such as "prediction".
    noun: String,
    /// For many classes, whose codes the numbers are.
    labels: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Score {
    metric: Metric,
    found: Range,
    promised: Option<Range>,
}

/// A score and its interval, which may be `NaN`.
#[derive(Deserialize)]
struct Range {
    value: f64,
    lower: f64,
    upper: f64,
}

#[derive(Serialize)]
pub struct Report {
    findings: Vec<Finding>,
    /// For each column, its population stability index, and the code of any finding.
    shift: Vec<f64>,
    sign: Vec<String>,
}

pub fn audit(request: &Request, batch: &Frame) -> Report {
    let Request { profiles, reliance, .. } = request;
    let is_given = |drift: &Drift| !request.absent.contains(&drift.column);
    let mut gross = drift::compare(profiles, batch, Sensitivity::Gross);
    gross.retain(is_given);
    let fine = drift::compare(profiles, batch, Sensitivity::Fine);
    let lacking = unscored::lacking(&gross, batch, |_| None, Origin::NewData);
    let examine = |(profile, column): (&Profile, &Column)| {
        let name = &column.name;
        let sample = present_sample(column);
        let shift = profile.histogram.as_ref().and_then(|usual| usual.compare(&sample));
        let absent = request.absent.contains(name).then(|| absent(name, request.is_model));
        let lacks = lacking.iter().find(|seen| seen.0 == *name && seen.1 != Severity::Info);
        let finding = absent
            .or_else(|| lacks.map(likely_leak))
            .or_else(|| {
                gross
                    .iter()
                    .chain(&fine)
                    .find(|it| it.column == *name)
                    .map(|it| drifted(it, column))
            })
            .or_else(|| shifted(profile, column, &sample, shift.as_ref()?, profiles.len()));
        (shift.map_or(f64::NAN, |shift| shift.index), finding.map(|it| it.about([name])))
    };
    let (shift, found): (Vec<f64>, Vec<Option<Finding>>) =
        profiles.par_iter().zip(&batch.columns).map(examine).unzip();
    let sign =
        found.iter().map(|it| it.as_ref().map_or(String::new(), |it| it.code.clone())).collect();

    let mut ranked: Vec<(f64, Finding)> =
        reliance.iter().zip(found).filter_map(|(&share, it)| Some((share, it?))).collect();
    ranked.sort_by(|a, b| b.0.max(0.0).total_cmp(&a.0.max(0.0)));
    let of_columns = ranked.into_iter().map(with_reliance);
    let of_predictions = request.predictions.as_ref().and_then(|it| it.finding(request));
    let findings = request.score.iter().map(Score::finding).chain(of_columns).chain(of_predictions);
    Report { findings: findings.collect(), shift, sign }
}

fn with_reliance((share, mut finding): (f64, Finding)) -> Finding {
    if share > 0.0 {
        finding.message += &format!(" It carries {} of the model's reliance.", percent(share));
    } else if share == 0.0 && finding.topic == Topic::Data {
        finding.message += " The model does not seem to rely on it.";
        finding.severity = Severity::Info;
    }
    finding
}

const LACKING: &str = "A predictor is lacking in the rows to be scored";

fn absent(name: &str, is_model: bool) -> Finding {
    let (severity, advice) = match is_model {
        true => (
            Severity::Block,
            "Supply it. If it is not known at prediction time, it is a leak: refit without it.",
        ),
        false => (
            Severity::Warn,
            "If it is the target, name it in `target`. If it is a predictor, it is a likely leak.",
        ),
    };
    let message = format!("`new_data` has no column `{name}`. {advice}");
    Finding::new(severity, Topic::Leakage, "unknown_at_prediction", LACKING, message)
}

fn likely_leak((_, severity, text): &unscored::Seen) -> Finding {
    let message = format!(
        "{text} A column that is filled in only later is a likely leak, and the model's score \
         would then not hold. If it is not known at prediction time, refit without it."
    );
    Finding::new(*severity, Topic::Leakage, "unknown_at_prediction", LACKING, message)
}

fn is_dated(column: &Column) -> bool {
    matches!(column.column_type, ColumnType::Date | ColumnType::DateTime)
}

fn drifted(drift: &Drift, column: &Column) -> Finding {
    let (code, title, advice) = match drift.sign {
        Sign::Missing => ("more_missing", "A predictor is missing more often", "Check its source."),
        Sign::UnseenLabels => {
            ("unseen_labels", "A predictor has new labels", "Check their spelling, or refit.")
        }
        Sign::OutOfRange => (
            "out_of_range",
            "A predictor is outside its training range",
            "Check its units, and any code for a missing value.",
        ),
        Sign::OtherScale => {
            ("other_scale", "A predictor seems to be in other units", "Check its units.")
        }
        Sign::Stuck => {
            ("stuck", "A predictor has stopped varying", "Check that it is still being recorded.")
        }
    };
    let mut message = drift.message.clone();
    if drift.sign == Sign::Missing {
        message += &format!(" In training it was missing in {}.", percent(drift.training_share));
    }
    // A batch is often of one day.
    let is_expected = drift.sign == Sign::Stuck && is_dated(column);
    let severity = if is_expected { Severity::Info } else { Severity::Warn };
    Finding::new(severity, Topic::Data, code, title, format!("{message} {advice}"))
}

/// A shift that whole groups or periods could make by chance is only a note.
fn severity(shift: &Shift, design_effect: f64, alpha: f64) -> Option<Severity> {
    let is_clear = |effect| shift.index >= LEAST_INDEX && shift.chance(effect) < alpha;
    is_clear(1.0).then(|| if is_clear(design_effect) { Severity::Warn } else { Severity::Info })
}

fn shifted(
    profile: &Profile,
    column: &Column,
    sample: &[f64],
    shift: &Shift,
    n_columns: usize,
) -> Option<Finding> {
    let severity = severity(shift, profile.design_effect(), ALPHA / n_columns as f64)?;
    let labels = match &column.values {
        Values::Categories { labels, .. } => Some(&labels[..]),
        // New rows are later than old ones.
        Values::Numbers(_) if is_dated(column) => return None,
        Values::Numbers(_) => None,
    };
    let change = describe(profile.histogram.as_ref()?, sample, shift, labels);
    let message = format!("`{}` has shifted. {change}", column.name);
    Some(Finding::new(severity, Topic::Data, "shifted", "A predictor has shifted", message))
}

fn describe(usual: &Histogram, sample: &[f64], shift: &Shift, labels: Option<&[String]>) -> String {
    let (bin, before, now) = shift.gained;
    let value = usual.bins.values.get(bin);
    let gainer = match labels {
        Some(labels) => {
            value.and_then(|&code| labels.get(code as usize)).map(|it| format!("\"{it}\""))
        }
        None => value.map(|&value| format!("values near {}", significant(value, 3))),
    };
    let (gainer, before, now) =
        (gainer.unwrap_or("rare labels".into()), percent(before), percent(now));
    let mut text = format!("The share of {gainer} went from {before} to {now}");
    if labels.is_none() && usual.bins.values.len() > 3 {
        let [before, now] = [usual.middle(), median_by(sample, |x| x)].map(|x| significant(x, 3));
        text += &format!(", and the median from about {before} to {now}");
    }
    format!("{text} (population stability index {}).", significant(shift.index, 2))
}

impl PredictionSamples {
    fn finding(&self, request: &Request) -> Option<Finding> {
        let noun = &self.noun;
        if self.usual.is_empty() {
            let message = "The model has no out-of-fold predictions to compare these with. To keep \
                           some, refit it with `calibrate = TRUE`, or for numbers `intervals = TRUE`.";
            let title = "The predictions were not checked";
            return Some(Finding::new(
                Severity::Info,
                Topic::Data,
                "predictions_unchecked",
                title,
                message,
            ));
        }
        let usual = Histogram::new(&self.usual, self.labels.is_some());
        let shift = usual.compare(&self.batch)?;
        // Predictions cluster as the columns do that they rely on.
        let effects = request.profiles.iter().zip(&request.reliance);
        let effect: f64 =
            effects.map(|(profile, share)| share.max(0.0) * profile.design_effect()).sum();
        let severity = severity(&shift, effect.max(1.0), ALPHA)?;
        let change = describe(&usual, &self.batch, &shift, self.labels.as_deref());
        let message = format!(
            "The {noun} has shifted. {change} The population may have changed, so check the score \
             once the outcomes are known."
        );
        Some(Finding::new(
            severity,
            Topic::Data,
            "predictions_shifted",
            "The predictions have shifted",
            message,
        ))
    }
}

impl Range {
    fn text(&self) -> String {
        let [value, lower, upper] = [self.value, self.lower, self.upper].map(|x| significant(x, 3));
        if self.lower.is_nan() {
            value
        } else {
            format!("{value} (95% interval {lower} to {upper})")
        }
    }
}

impl Score {
    fn finding(&self) -> Finding {
        let Self { metric, found, promised } = self;
        let note = |code, title, text: &str| {
            let seen = if found.value.is_nan() { "undefined".into() } else { found.text() };
            let message = format!("On the rows with an outcome, {} is {seen}{text}", metric.label);
            Finding::new(Severity::Info, Topic::Target, code, title, message)
        };
        let unjudged = "The score was not held against a promise";
        let Some(promised) = promised else {
            return note(
                "score_unchecked",
                unjudged,
                ". The model was stored without a score. Give a study or a test, or a model saved from one.",
            );
        };
        let against =
            |verdict: &str| format!(", against a promised {}. {verdict}", promised.text());
        if found.lower.is_nan() || promised.lower.is_nan() {
            return note("score_unchecked", unjudged, &against("There are too few rows to judge."));
        }
        let ends = |range: &Range| match metric.gain(range.upper, range.lower) > 0.0 {
            true => (range.lower, range.upper),
            false => (range.upper, range.lower),
        };
        let (worst_promised, best_found) = (ends(promised).0, ends(found).1);
        if metric.gain(best_found, worst_promised) < 0.0 {
            let text = against("Look for a leak or a change in the population, and refit.");
            Finding {
                severity: Severity::Warn,
                ..note("score_below_promise", "The score is worse than promised", &text)
            }
        } else if metric.gain(found.value, worst_promised) < 0.0 {
            note(
                "score_doubtful",
                "The score may be worse than promised",
                &against("So few rows could differ this much by chance."),
            )
        } else {
            note("score_as_promised", "The score is as promised", &against("The promise holds."))
        }
    }
}
