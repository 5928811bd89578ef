//! The audit of a batch of rows to be scored, against what was kept of the training rows.
//!
//! A column is reported once, on its first sign: those that spoil a prediction, then the same signs
//! in fewer rows, then a shift in its distribution. Each needs a size that matters as well as a
//! small chance, so that neither a short batch nor a long one cries wolf.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::unscored::{self, RowSource, unknown_at_prediction};
use super::{Finding, Severity, Topic};
use crate::data::frame::{Column, Frame};
use crate::data::target::Predictions;
use crate::diagnose::drift::{self, Drift, Profile, Sensitivity, Sign, present_sample};
use crate::diagnose::reliance::{self, Redrawn};
use crate::diagnose::shift::{Histogram, Shift};
use crate::metric::Metric;
use crate::numeric::median::median;
use crate::postprocess::Postprocessor;
use crate::wording::{percent, significant};

/// The level of the test for a shift: shared among the columns, and again for the predictions.
const ALPHA: f64 = 0.01;
/// The usual bound of a stable population.
const LEAST_INDEX: f64 = 0.1;
/// Of a longer batch, so many evenly spaced rows are predicted.
const MOST_PREDICTED: usize = 5000;

#[derive(Deserialize)]
pub struct Request {
    profiles: Vec<Profile>,
    /// The predictors that the batch lacks. It holds missing values for them.
    absent: Vec<String>,
    /// Whether the training rows came from a model, whose predictors must all be given.
    is_model: bool,
    /// The declared columns that the model reads but does not watch, and the batch has no value of.
    empty_inputs: Vec<String>,
    redrawn: Option<Redrawn>,
    predicted: Option<Predicted>,
    score: Option<Score>,
    /// Why the batch could not be predicted or scored.
    refusal: Option<String>,
}

#[derive(Deserialize)]
struct Predicted {
    /// The model's out-of-sample predictions: ascending, and empty if it has none.
    usual: Vec<f64>,
    batch: Predictions,
    /// What the numbers are, such as "prediction".
    noun: String,
    /// For many classes, whose codes the numbers are.
    labels: Option<Vec<String>>,
}

/// A score and the one promised, each as its value and the ends of its interval. Any may be `NaN`.
#[derive(Deserialize)]
struct Score {
    metric: Metric,
    found: [f64; 3],
    promised: [f64; 3],
}

#[derive(Serialize)]
pub struct Report {
    findings: Vec<Finding>,
    /// For each column, its share of the model's reliance, its population stability index, and the
    /// code of any finding.
    reliance: Vec<f64>,
    shift: Vec<f64>,
    sign: Vec<String>,
}

/// What the model has to predict for the audit.
#[derive(Serialize)]
pub struct Plan {
    /// Of the batch, counted from one.
    rows: Vec<u32>,
    draws: reliance::Draws,
}

/// `inputs` are all the columns that the model reads, of which the batch has the first.
pub fn plan(request: &Request, batch: &Frame, inputs: &[Profile]) -> Plan {
    let count = batch.n_rows.min(MOST_PREDICTED);
    let step = (batch.n_rows - 1) as f64 / (count - 1).max(1) as f64;
    let rows = (0..count).map(|at| (1.0 + at as f64 * step).round_ties_even() as u32).collect();
    let has_sign = Vec::from_iter(audit(request, batch).sign.iter().map(|sign| !sign.is_empty()));
    Plan { rows, draws: reliance::Draws::new(inputs, &has_sign) }
}

pub fn audit(request: &Request, batch: &Frame) -> Report {
    let profiles = &request.profiles;
    let mut drifts = drift::compare(profiles, batch, Sensitivity::Gross);
    drifts.retain(|drift| !request.absent.contains(&drift.column));
    let lacking = unscored::lacking(&drifts, batch, |_| None, RowSource::NewData);
    drifts.extend(drift::compare(profiles, batch, Sensitivity::Fine));
    let examine = |(profile, column): (&Profile, &Column)| {
        let name = &column.name;
        let sample = present_sample(column);
        let shift = profile.histogram.compare(&sample);
        let absent = request.absent.contains(name).then(|| absent(name, request.is_model));
        let lacks = lacking.iter().find(|seen| seen.0 == *name && seen.1 != Severity::Info);
        let finding = absent
            .or_else(|| lacks.map(likely_leak))
            .or_else(|| Some(drifted(drifts.iter().find(|it| it.column == *name)?, column)))
            .or_else(|| shifted(profile, column, &sample, shift.as_ref()?, profiles.len()));
        (shift.map_or(f64::NAN, |shift| shift.index), finding.map(|it| it.about([name])))
    };
    let (shift, found): (Vec<f64>, Vec<Option<Finding>>) =
        profiles.par_iter().zip(&batch.columns).map(examine).unzip();
    let sign =
        found.iter().map(|it| it.as_ref().map_or(String::new(), |it| it.code.clone())).collect();

    let reliance = reliance::shares(request.redrawn.as_ref(), profiles.len());
    let mut ranked: Vec<(f64, Finding)> =
        reliance.iter().zip(found).filter_map(|(&share, it)| Some((share, it?))).collect();
    ranked.sort_by(|a, b| b.0.max(0.0).total_cmp(&a.0.max(0.0)));
    let of_columns = ranked.into_iter().map(with_reliance);
    let of_predictions = request.predicted.as_ref().and_then(|it| it.finding(profiles, &reliance));
    let findings = request.score.iter().map(Score::finding).chain(request.obstacles());
    let findings = findings.chain(of_columns).chain(of_predictions);
    Report { findings: findings.collect(), reliance, shift, sign }
}

impl Request {
    /// What kept the predictions or the score from being checked.
    fn obstacles(&self) -> impl Iterator<Item = Finding> {
        let of_inputs = self.empty_inputs.iter().map(|name| {
            let message =
                format!("`new_data` has no value of `{name}`, which the model reads. Supply it.");
            unknown_at_prediction(name, Severity::Block, message)
        });
        let refused = |why| Topic::Data.warn("unscorable", "The rows could not be scored", why);
        of_inputs.chain(self.refusal.clone().map(refused))
    }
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

fn absent(name: &str, is_model: bool) -> Finding {
    let advice = match is_model {
        true => "Supply it. If it is not known at prediction time, it is a leak: refit without it.",
        false => {
            "If it is the target, name it in `target`. If it is a predictor, it is a likely leak."
        }
    };
    let severity = if is_model { Severity::Block } else { Severity::Warn };
    unknown_at_prediction(name, severity, format!("`new_data` has no column `{name}`. {advice}"))
}

fn likely_leak((name, severity, text): &unscored::Seen) -> Finding {
    let message = format!(
        "{text} A column that is filled in only later is a likely leak, and the model's score \
         would then not hold. If it is not known at prediction time, refit without it."
    );
    unknown_at_prediction(name, *severity, message)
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
    let is_expected = drift.sign == Sign::Stuck && column.column_type.is_dated();
    let severity = if is_expected { Severity::Info } else { Severity::Warn };
    Topic::Data.finding(severity, code, title, format!("{message} {advice}"))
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
    let severity = severity(shift, profile.design_effect(), ALPHA / n_columns as f64);
    // New rows are later than old ones.
    let severity = severity.filter(|_| !column.column_type.is_dated())?;
    let labels = column.numbers().is_none().then(|| column.labels());
    let change = describe(&profile.histogram, sample, shift, labels);
    let message = format!("`{}` has shifted. {change}", column.name);
    Some(Topic::Data.finding(severity, "shifted", "A predictor has shifted", message))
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
        let [before, now] = [usual.middle(), median(sample)].map(|x| significant(x, 3));
        text += &format!(", and the median from about {before} to {now}");
    }
    format!("{text} (population stability index {}).", significant(shift.index, 2))
}

impl Predicted {
    fn finding(&self, profiles: &[Profile], reliance: &[f64]) -> Option<Finding> {
        if self.usual.is_empty() {
            let message = "The model has no out-of-fold predictions to compare these with. To keep \
                           some, refit it with `calibrate = TRUE`, or for numbers `intervals = TRUE`.";
            let title = "The predictions were not checked";
            return Some(Topic::Data.note("predictions_unchecked", title, message.into()));
        }
        let usual = Histogram::new(&self.usual, self.labels.is_some());
        let batch = Postprocessor::outcomes(&self.batch);
        let shift = usual.compare(&batch)?;
        // Predictions cluster as the columns do that they rely on.
        let effects =
            profiles.iter().zip(reliance).map(|(it, share)| share.max(0.0) * it.design_effect());
        let severity = severity(&shift, effects.sum::<f64>().max(1.0), ALPHA)?;
        let noun = &self.noun;
        let change = describe(&usual, &batch, &shift, self.labels.as_deref());
        let message = format!(
            "The {noun} has shifted. {change} The population may have changed, so check the score \
             once the outcomes are known."
        );
        let title = "The predictions have shifted";
        Some(Topic::Data.finding(severity, "predictions_shifted", title, message))
    }
}

impl Score {
    fn finding(&self) -> Finding {
        let Self { metric, found, promised } = *self;
        let [value, lower, upper] = found;
        let [promise, from, to] = promised;
        let text = |score: [f64; 3]| match score.map(|number| significant(number, 3)) {
            _ if score[0].is_nan() => "undefined".into(),
            [value, ..] if score[1].is_nan() => value,
            [value, lower, upper] => format!("{value} (95% interval {lower} to {upper})"),
        };
        let seen = format!("On the rows with an outcome, {} is {}", metric.label, text(found));
        let against = |verdict| format!("{seen}, against a promised {}. {verdict}", text(promised));
        let title = "The score was not held against a promise";
        let unchecked = |message| Topic::Target.note("score_unchecked", title, message);
        let falls_short = |score| metric.gain(score, from) < 0.0 && metric.gain(score, to) < 0.0;
        if promise.is_nan() {
            let advice = "Give a study or a test, or a model saved from one.";
            unchecked(format!("{seen}. The model was stored without a score. {advice}"))
        } else if lower.is_nan() || from.is_nan() {
            unchecked(against("There are too few rows to judge."))
        } else if falls_short(lower) && falls_short(upper) {
            let message = against("Look for a leak or a change in the population, and refit.");
            Topic::Target.warn("score_below_promise", "The score is worse than promised", message)
        } else if falls_short(value) {
            let message = against("So few rows could differ this much by chance.");
            Topic::Target.note("score_doubtful", "The score may be worse than promised", message)
        } else {
            let message = against("The promise holds.");
            Topic::Target.note("score_as_promised", "The score is as promised", message)
        }
    }
}
