//! Scores and diagnostics of held-out predictions.

use extendr_api::prelude::*;
use leakguard_core::Result;
use leakguard_core::diagnose::{self, Calibration, Roc, Scored, Shuffled, Terms};
use leakguard_core::metric::{DEFAULT_METRICS, METRICS, score, scorer};
use leakguard_core::resample::FittedModel;
use leakguard_core::runtime::seed::Seed;
use rayon::prelude::*;
use serde::Serialize;

use crate::columns;
use crate::from_r::from_r;
use crate::guard::{Call, guard};
use crate::raw::{self, View, field};
use crate::to_r::to_r;
use crate::value::Value;

/// Reads what R's `scoring_terms()` prepares.
fn terms(call: &Call, prepared: View) -> Result<Terms> {
    Ok(Terms {
        weights: columns::weights(prepared)?,
        rule: from_r::<Option<_>>(field(prepared, "rule"))?.unwrap_or_default(),
        threshold: from_r(field(prepared, "threshold"))?,
        custom: call.custom_metric(),
    })
}

/// Reads what R's `read_scored()` prepares, and runs `work` on it.
fn with_scored<T: Serialize + Send>(
    call: &Call,
    prepared: &Robj,
    work: impl FnOnce(&Scored, &leakguard_core::Context) -> Result<T> + Send,
) -> Result<Value> {
    let scored = Scored::new(
        columns::target(field(prepared, "truth"))?,
        raw::doubles(field(prepared, "values"))?.to_vec(),
        from_r(field(prepared, "rows"))?,
        from_r(field(prepared, "folds"))?,
        columns::structure(field(prepared, "structure"))?,
        terms(call, field(prepared, "terms"))?,
    )?;
    call.run(|context| work(&scored, context))
}

/// Every metric, and then the default of each task.
#[extendr]
fn rs_metrics(control: Robj) -> Robj {
    guard(control, |_| to_r(&vec![METRICS.to_vec(), DEFAULT_METRICS.to_vec()]))
}

/// The score by `metric`, or without one by every metric.
#[extendr]
fn rs_score(control: Robj, scored: Robj, metric: Robj) -> Robj {
    guard(control, |call| {
        let metric = from_r(&metric)?;
        with_scored(call, &scored, |Scored { truth, predictions, terms, .. }, _| match metric {
            Some(metric) => Ok(vec![scorer(truth, metric, &terms.scoring())(predictions)]),
            None => Ok(score(truth, predictions, &terms.scoring())),
        })
    })
}

#[extendr]
fn rs_score_test(control: Robj, scored: Robj, baseline: Robj, metric: Robj) -> Robj {
    guard(control, |call| {
        let (baseline, metric) = (raw::doubles(&baseline)?.to_vec(), from_r(&metric)?);
        with_scored(call, &scored, |scored, _| Ok(scored.against(baseline, metric)))
    })
}

#[extendr]
fn rs_coverage(control: Robj, scored: Robj, lower: Robj, upper: Robj) -> Robj {
    guard(control, |call| {
        let (lower, upper) = (raw::doubles(&lower)?, raw::doubles(&upper)?);
        with_scored(call, &scored, |scored, _| scored.coverage(lower, upper))
    })
}

#[extendr]
fn rs_subgroups(control: Robj, scored: Robj, levels: Robj) -> Robj {
    guard(control, |call| {
        let levels: Vec<u32> = from_r(&levels)?;
        with_scored(call, &scored, |scored, context| scored.subgroups(&levels, context))
    })
}

#[extendr]
fn rs_misses(control: Robj, scored: Robj, most: Robj) -> Robj {
    guard(control, |call| {
        let most = from_r(&most)?;
        with_scored(call, &scored, |scored, _| Ok(diagnose::misses(scored, most)))
    })
}

#[derive(Serialize)]
struct ClassDiagnostics {
    confusion: Vec<f64>,
    roc: Vec<Roc>,
    calibration: Vec<Calibration>,
}

#[extendr]
fn rs_class_diagnostics(control: Robj, scored: Robj, classes: Robj) -> Robj {
    guard(control, |call| {
        let classes: Vec<usize> = from_r(&classes)?;
        with_scored(call, &scored, |scored, context| {
            let curves = classes.par_iter().map(|&class| {
                context.check()?;
                Ok((diagnose::roc(scored, class)?, diagnose::calibration(scored, class)?))
            });
            let (roc, calibration) = curves.collect::<Result<_>>()?;
            Ok(ClassDiagnostics { confusion: diagnose::confusion(scored)?, roc, calibration })
        })
    })
}

#[extendr]
fn rs_choose_threshold(control: Robj, scored: Robj, cost_ratio: Robj) -> Robj {
    guard(control, |call| {
        let cost_ratio = from_r(&cost_ratio)?;
        with_scored(call, &scored, |scored, _| diagnose::choose_threshold(scored, cost_ratio))
    })
}

#[extendr]
fn rs_decisions(control: Robj, scored: Robj, threshold: Robj) -> Robj {
    guard(control, |call| {
        let threshold = from_r(&threshold)?;
        with_scored(call, &scored, |scored, _| diagnose::decisions(scored, threshold))
    })
}

#[extendr]
fn rs_permutation(control: Robj, n_rows: Robj, index: Robj, seed: Robj) -> Robj {
    guard(control, |call| {
        let (n_rows, index, seed) = (from_r(&n_rows)?, from_r(&index)?, Seed(from_r(&seed)?));
        call.run(|_| Ok(diagnose::permutation(n_rows, index, seed)))
    })
}

#[extendr]
fn rs_shuffled_scores(control: Robj, model: Robj, frame: Robj, truth: Robj, how: Robj) -> Robj {
    guard(control, |call| {
        let (model, frame) = (raw::bytes(&model)?, columns::frame(&frame)?);
        let scoring = terms(call, field(&how, "terms"))?.scoring();
        let (truth, how) = (columns::target(&truth)?, from_r(&how)?);
        call.run(|context| {
            diagnose::shuffled_scores(
                &FittedModel::open(model)?,
                &frame,
                (&truth, &scoring),
                &how,
                context,
            )
        })
    })
}

#[extendr]
fn rs_summarise_importance(control: Robj, folds: Robj, metric: Robj, task: Robj) -> Robj {
    guard(control, |call| {
        let folds: Vec<Shuffled> = from_r(&folds)?;
        let (metric, task) = (from_r(&metric)?, from_r(&task)?);
        call.run(|_| diagnose::summarise(&folds, metric, task))
    })
}

extendr_module! {
    mod diagnose;
    fn rs_metrics;
    fn rs_score;
    fn rs_score_test;
    fn rs_coverage;
    fn rs_subgroups;
    fn rs_misses;
    fn rs_class_diagnostics;
    fn rs_choose_threshold;
    fn rs_decisions;
    fn rs_permutation;
    fn rs_shuffled_scores;
    fn rs_summarise_importance;
}
