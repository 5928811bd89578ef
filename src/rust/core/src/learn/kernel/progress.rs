//! Progress within one fit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Context, Result};

/// Announces its units at the start, and has finished all of them when it is dropped.
pub struct Progress<'a> {
    pub context: &'a Context,
    units: usize,
    done: AtomicUsize,
}

impl<'a> Progress<'a> {
    const UNITS: usize = 1000;

    pub fn new(context: &'a Context) -> Self {
        context.expect_work(Self::UNITS);
        Self { context, units: Self::UNITS, done: AtomicUsize::new(0) }
    }

    /// For work that the caller counts by candidates.
    pub fn silent(context: &'a Context) -> Self {
        Self { context, units: 0, done: AtomicUsize::new(0) }
    }

    /// One of `parts` equal pieces of the work.
    pub fn part(&self, parts: usize) -> Self {
        let units = self.units / parts;
        self.done.fetch_add(units, Relaxed);
        Self { context: self.context, units, done: AtomicUsize::new(0) }
    }

    /// Records the share that is done, and fails if the caller has asked to stop.
    pub fn report(&self, share: f64) -> Result<()> {
        let done = (share.clamp(0.0, 1.0) * self.units as f64) as usize;
        if done > self.done.load(Relaxed) {
            self.context.finish_work(done.saturating_sub(self.done.fetch_max(done, Relaxed)));
        }
        self.context.check()
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.context.finish_work(self.units.saturating_sub(*self.done.get_mut()));
    }
}
