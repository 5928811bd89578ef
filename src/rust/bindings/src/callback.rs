//! Lets the workers have a user's metric computed. Only R's own thread may call R, so they post
//! their rows and wait for its answer.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use leakguard_core::metric::{CustomMetric, CustomRows};

use crate::raw::{self, View};
use crate::to_r::to_r;

/// Dropping it lets every waiting worker go on, with an undefined score.
pub struct Questions(Receiver<(CustomRows, Sender<Vec<f64>>)>);

pub fn open() -> (CustomMetric, Questions) {
    let (post, questions) = channel();
    let metric = move |rows| {
        let (reply, answer) = channel();
        drop(post.send((rows, reply)));
        answer.recv().unwrap_or_default()
    };
    (Arc::new(metric), Questions(questions))
}

impl Questions {
    /// Answers one, if any is waiting. An error in `function` unwinds.
    pub fn answer(&self, function: View) {
        let Ok((rows, reply)) = self.0.try_recv() else { return };
        let Ok(rows) = to_r(&rows) else { return };
        let values = rows.pass_to(function);
        drop(reply.send(raw::doubles((&values).into()).map(Vec::from).unwrap_or_default()));
    }
}
