//! The study loop, the jobs that R runs, and prediction.

use leakguard_core::Result;
use leakguard_core::data::frame::Frame;
use leakguard_core::metric::is_loss;
use leakguard_core::resample::{FittedModel, Job, Progress, Results, Study, check_grid};
use leakguard_core::store::payload::{JOB, Payload};

use crate::columns;
use crate::entry::{Stored, UncheckedFrame, part};
use crate::from_r::from_r;
use crate::guard::Call;
use crate::raw::{self, View, items};
use crate::to_r::to_r;
use crate::value::{Value, list};

fn open_study<'a>(call: &Call, dataset: View<'a>, setup: View) -> Result<Study<'a>> {
    let UncheckedFrame(predictors) = part(dataset, "predictors")?;
    let data = columns::dataset_of(call.compute(|_| predictors.checked())?, dataset)?;
    Ok(Study::new(part(setup, "plan")?, data, part(setup, "splits")?, call.custom_metric()))
}

fn open_job(job: View) -> Result<Job> {
    JOB.unpack(raw::bytes(job)?)
}

entry_points!(
    mod resample;

    /// Returns `answer`, or else `jobs` for R to run and the `results` to hand back with theirs.
    fn rs_advance(call: &Call, dataset: View, setup: View, results: View, work_here: bool) {
        let (study, mut known) = (open_study(call, dataset, setup)?, Results::default());
        for batch in items(results) {
            known.absorb(JOB.unpack(raw::bytes(batch)?)?);
        }
        Ok(match call.compute(|context| study.advance(&mut known, work_here, context))? {
            Progress::Done(answer) => list!(answer = to_r(&answer)?),
            Progress::Waiting(jobs) => {
                let packed: Vec<Payload> =
                    jobs.iter().map(|job| JOB.pack(job)).collect::<Result<_>>()?;
                let external: Vec<bool> = jobs.iter().map(Job::is_external).collect();
                let results = to_r(&JOB.pack(&known)?)?;
                list!(jobs = to_r(&packed)?, external = Value::Flags(external), results = results)
            }
        })
    }

    fn rs_run_jobs(call: &Call, dataset: View, setup: View, jobs: View) {
        let study = open_study(call, dataset, setup)?;
        let jobs: Vec<Job> = items(jobs).map(open_job).collect::<Result<_>>()?;
        call.run(|context| JOB.pack(&study.run_jobs(&jobs, context)?))
    }

    /// Returns the learners' `input`, or the job's `results` if its preprocessing failed.
    fn rs_prepare_job(call: &Call, dataset: View, setup: View, job: View) {
        let (study, job) = (open_study(call, dataset, setup)?, open_job(job)?);
        Ok(match call.run(|context| study.prepare_external(&job, context)) {
            Ok(input) => list!(input = input),
            Err(error) => list!(results = to_r(&JOB.pack(&Study::fail_external(&job, error)?)?)?),
        })
    }

    fn rs_finish_job(call: &Call, dataset: View, setup: View, job: View, outputs: Vec<_>) {
        let (study, job) = (open_study(call, dataset, setup)?, open_job(job)?);
        call.run(|context| JOB.pack(&study.finish_external(&job, outputs, context)?))
    }

    fn rs_external_inputs(call: &Call, model: Stored, frame: Frame) {
        call.run(|_| FittedModel::open(model.0)?.external_inputs(&frame))
    }

    fn rs_predict(call: &Call, model: Stored, frame: Frame, output: View, external: View) {
        let (output, external) = (from_r(output)?, from_r(external)?);
        let predictions = call.compute(|context| {
            FittedModel::open(model.0)?.output(output, &frame, external, context)
        })?;
        let width = to_r(&(predictions.width as i32))?;
        Ok(list!(width = width, values = Value::Doubles(predictions.values)))
    }

    /// `NULL` for a model without intervals.
    fn rs_intervals(call: &Call, model: Stored, frame: UncheckedFrame, at: &[f64], level: f64) {
        call.run(|context| FittedModel::open(model.0)?.bounds(&frame.0, at, level, context))
    }

    fn rs_check_grid(_: &Call, n_candidates: f64) {
        to_r(&check_grid(n_candidates as usize)?)
    }

    /// Of the call's custom metric.
    fn rs_is_loss(call: &Call, n_classes: usize) {
        let metric = call.custom_metric();
        call.run(|_| Ok(metric.and_then(|metric| is_loss(&metric, n_classes))))
    }
);
