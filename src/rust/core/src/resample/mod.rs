//! The one loop behind comparing, tuning, stacking and fitting.
//!
//! A [`Planner`] reads a [`Plan`] and the [`Results`] so far, and gives either the final answer or
//! the [`Job`]s that it still needs. Whoever runs those jobs (this crate's threads, R, or a cluster)
//! adds their results and asks again. A job's result depends on the plan and its own key alone.

mod compare;
pub mod contributions;
mod cross_fit;
mod external;
mod external_column;
mod fit;
mod job;
mod model;
mod naive_baseline;
mod out_of_fold;
mod permuted;
mod plan;
mod planner;
mod race;
mod scorer;
mod smearing;
mod stack;
mod tuning;
mod worker;

use serde::Serialize;

pub use compare::check_grid;
pub use job::{Job, Results};
pub use model::FittedModel;
pub use plan::{Plan, Study};

use crate::{Context, Result};
use plan::Goal;
use planner::{Planner, ready};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Comparison(compare::Comparison),
    Fit(fit::Fit),
}

pub enum Progress {
    Done(Box<Answer>),
    /// Jobs that the caller has to run.
    Waiting(Vec<Job>),
}

impl Study<'_> {
    /// Plans and works until done, or until only jobs for the caller are left: those of R learners,
    /// and unless `work_here`, all others too.
    pub fn advance(
        &self,
        results: &mut Results,
        work_here: bool,
        context: &Context,
    ) -> Result<Progress> {
        loop {
            let mut planner = Planner::new(self, results, context);
            let answer = match self.plan.goal {
                Goal::Compare { nested } => planner.compare(nested).map(Answer::Comparison),
                Goal::Fit(origin) => planner.fit(origin).map(Answer::Fit),
            };
            context.check()?;
            if let Ok(answer) = ready(answer) {
                return Ok(Progress::Done(Box::new(answer?)));
            }
            let (here, elsewhere): (Vec<Job>, Vec<Job>) =
                planner.jobs.into_iter().partition(|job| work_here && !job.is_external());
            if here.is_empty() {
                return Ok(Progress::Waiting(elsewhere));
            }
            results.absorb(self.run_jobs(&here, context)?);
        }
    }
}
