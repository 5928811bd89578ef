//! Scores and diagnostics of held-out predictions.

use leakguard_core::Result;
use leakguard_core::data::frame::Frame;
use leakguard_core::data::target::{Predictions, Target, Task};
use leakguard_core::diagnose::{self, Scored, Shuffled, Shuffling, Terms};
use leakguard_core::metric::{DEFAULT_METRICS, METRICS, Metric, score, scorer};
use leakguard_core::resample::FittedModel;
use leakguard_core::runtime::seed::Seed;
use rayon::prelude::*;

use crate::columns;
use crate::entry::{Stored, optional, part};
use crate::from_r::from_r;
use crate::guard::Call;
use crate::raw::{self, View, field};
use crate::to_r::to_r;
use crate::value::list;

/// Reads what R's `scoring_terms()` prepares.
fn terms(call: &Call, prepared: View) -> Result<Terms> {
    Ok(Terms {
        weights: columns::numbers(prepared, "weights")?,
        rule: optional(prepared, "rule")?.unwrap_or_default(),
        threshold: part(prepared, "threshold")?,
        custom: call.custom_metric(),
    })
}

/// Reads what R's `read_scored()` prepares.
fn scored<'a>(call: &Call, prepared: View<'a>) -> Result<Scored<'a>> {
    let truth: Target = part(prepared, "truth")?;
    let values = raw::doubles(field(prepared, "values"))?.to_vec();
    let predictions = Predictions { n_rows: truth.n_rows(), width: truth.width(), values };
    let rows = part(prepared, "rows")?;
    let folds = part(prepared, "folds")?;
    let structure = part(prepared, "structure")?;
    let terms = terms(call, field(prepared, "terms"))?;
    Scored { truth, predictions, rows, folds, structure, terms }.checked()
}

entry_points!(
    mod diagnose;

    /// Every metric, and then the default of each task.
    fn rs_metrics(_: &Call) {
        to_r(&vec![METRICS.to_vec(), DEFAULT_METRICS.to_vec()])
    }

    /// The score by `metric`, or without one by every metric.
    fn rs_score(call: &Call, prepared: View, metric: Option<Metric>) {
        let Scored { truth, predictions, terms, .. } = &scored(call, prepared)?;
        call.run(|_| match metric {
            Some(metric) => Ok(vec![scorer(truth, metric, &terms.scoring())(predictions)]),
            None => Ok(score(truth, predictions, &terms.scoring())),
        })
    }

    fn rs_score_test(call: &Call, prepared: View, baseline: &[f64], metric: Metric) {
        let scored = scored(call, prepared)?;
        call.run(|_| Ok(scored.against(baseline.to_vec(), metric)))
    }

    fn rs_coverage(call: &Call, prepared: View, lower: &[f64], upper: &[f64], level: f64) {
        let scored = scored(call, prepared)?;
        call.run(|_| scored.coverage(lower, upper, level))
    }

    fn rs_subgroups(call: &Call, prepared: View, levels: Vec<u32>) {
        let scored = scored(call, prepared)?;
        call.run(|context| scored.subgroups(&levels, context))
    }

    fn rs_misses(call: &Call, prepared: View, most: usize) {
        let scored = scored(call, prepared)?;
        call.run(|_| Ok(diagnose::misses(&scored, most)))
    }

    fn rs_class_diagnostics(call: &Call, prepared: View, classes: Vec<usize>) {
        let scored = &scored(call, prepared)?;
        call.compute(|context| {
            let curves = classes.par_iter().map(|&class| {
                context.check()?;
                Ok((diagnose::roc(scored, class)?, diagnose::calibration(scored, class)?))
            });
            let (roc, calibration): (Vec<_>, Vec<_>) = curves.collect::<Result<_>>()?;
            let confusion = to_r(&diagnose::confusion(scored)?)?;
            Ok(list!(confusion = confusion, roc = to_r(&roc)?, calibration = to_r(&calibration)?))
        })
    }

    fn rs_decisions(call: &Call, sides: View, is_test: bool, cost_ratio: Option<f64>) {
        let sides = raw::items(sides).map(|side| scored(call, side)).collect::<Result<Vec<_>>>()?;
        call.run(|_| diagnose::decisions(&sides, is_test, cost_ratio))
    }

    fn rs_sample_held_out(call: &Call, sizes: Vec<usize>, how: Shuffling) {
        call.run(|_| Ok(diagnose::sample_held_out(&sizes, &how)))
    }

    fn rs_permutation(call: &Call, n_rows: usize, index: usize, seed: Seed) {
        call.run(|_| Ok(diagnose::permutation(n_rows, index, seed)))
    }

    fn rs_shuffled_scores(call: &Call, model: Stored, frame: Frame, truth: Target, how: View) {
        let (scoring, how) = (terms(call, field(how, "terms"))?.scoring(), from_r(how)?);
        call.run(|context| {
            let model = FittedModel::open(model.0)?;
            diagnose::shuffled_scores(&model, &frame, (&truth, &scoring), &how, context)
        })
    }

    fn rs_summarise_importance(call: &Call, folds: Vec<Shuffled>, metric: Metric, task: Task) {
        call.run(|_| diagnose::summarise(&folds, metric, task))
    }
);
