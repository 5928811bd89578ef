//! The study loop, the jobs that R carries, and prediction.

use extendr_api::prelude::*;
use leakguard_core::Result;
use leakguard_core::guided::lineup::lineup;
use leakguard_core::resample::{FittedModel, Job, Progress, Results, Study};
use leakguard_core::store::payload::{JOB, Payload};

use crate::columns;
use crate::from_r::from_r;
use crate::guard::{Call, guard};
use crate::raw::{self, View, field, items};
use crate::to_r::to_r;
use crate::value::{Value, list};

fn open_study<'a>(call: &Call, dataset: &'a Robj, setup: &Robj) -> Result<Study<'a>> {
    let (plan, splits) = (from_r(field(setup, "plan"))?, from_r(field(setup, "splits"))?);
    let predictors = columns::unchecked_frame(field(dataset, "predictors"))?;
    let data = columns::dataset_of(call.compute(|_| predictors.checked())?, dataset.into())?;
    Ok(Study::new(plan, data, splits, call.custom_metric()))
}

fn open_job<'a>(job: impl Into<View<'a>>) -> Result<Job> {
    JOB.unpack(raw::bytes(job)?)
}

// Returns `answer`, or else `jobs` for R to carry and the `results` to hand back with theirs.
#[extendr]
fn rs_advance(control: Robj, dataset: Robj, setup: Robj, results: Robj, work_here: Robj) -> Robj {
    guard(control, |call| {
        let (study, work_here) = (open_study(call, &dataset, &setup)?, from_r(&work_here)?);
        let mut known = Results::default();
        for batch in items(&results) {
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
    })
}

#[extendr]
fn rs_run_jobs(control: Robj, dataset: Robj, setup: Robj, jobs: Robj) -> Robj {
    guard(control, |call| {
        let study = open_study(call, &dataset, &setup)?;
        let jobs: Vec<Job> = items(&jobs).map(open_job).collect::<Result<_>>()?;
        call.run(|context| JOB.pack(&study.run_jobs(&jobs, context)?))
    })
}

// Returns the learners' `input`, or the job's `results` if its preprocessing failed.
#[extendr]
fn rs_prepare_job(control: Robj, dataset: Robj, setup: Robj, job: Robj) -> Robj {
    guard(control, |call| {
        let (study, job) = (open_study(call, &dataset, &setup)?, open_job(&job)?);
        Ok(match call.run(|context| study.prepare_external(&job, context)) {
            Ok(input) => list!(input = input),
            Err(error) => {
                list!(results = to_r(&JOB.pack(&Study::fail_external(&job, error)?)?)?)
            }
        })
    })
}

#[extendr]
fn rs_finish_job(control: Robj, dataset: Robj, setup: Robj, job: Robj, outputs: Robj) -> Robj {
    guard(control, |call| {
        let (study, job) = (open_study(call, &dataset, &setup)?, open_job(&job)?);
        let outputs = from_r(&outputs)?;
        call.run(|context| JOB.pack(&study.finish_external(&job, outputs, context)?))
    })
}

#[extendr]
fn rs_external_inputs(control: Robj, payload: Robj, frame: Robj) -> Robj {
    guard(control, |call| {
        let (bytes, frame) = (raw::bytes(&payload)?, columns::frame(&frame)?);
        call.run(|_| FittedModel::open(bytes)?.external_inputs(&frame))
    })
}

#[extendr]
fn rs_predict(control: Robj, payload: Robj, frame: Robj, output: Robj, external: Robj) -> Robj {
    guard(control, |call| {
        let (bytes, frame) = (raw::bytes(&payload)?, columns::frame(&frame)?);
        let (output, external) = (from_r(&output)?, from_r(&external)?);
        let predictions = call.compute(|context| {
            FittedModel::open(bytes)?.output(output, &frame, external, context)
        })?;
        let width = to_r(&(predictions.width as i32))?;
        Ok(list!(width = width, values = Value::Doubles(predictions.values)))
    })
}

// `NULL` for a model without intervals.
#[extendr]
fn rs_intervals(control: Robj, payload: Robj, frame: Robj, predicted: Robj, level: Robj) -> Robj {
    guard(control, |call| {
        let (bytes, frame) = (raw::bytes(&payload)?, columns::unchecked_frame(&frame)?);
        let (predicted, level) = (raw::doubles(&predicted)?, from_r(&level)?);
        call.run(|context| {
            let conformal = FittedModel::open(bytes)?.postprocessor.conformal;
            conformal.map(|it| it.bounds(&frame, predicted, level, context)).transpose()
        })
    })
}

#[extendr]
fn rs_lineup(control: Robj, shape: Robj) -> Robj {
    guard(control, |_| to_r(&lineup(&from_r(&shape)?)))
}

extendr_module! {
    mod resample;
    fn rs_advance;
    fn rs_run_jobs;
    fn rs_prepare_job;
    fn rs_finish_job;
    fn rs_external_inputs;
    fn rs_predict;
    fn rs_intervals;
    fn rs_lineup;
}
