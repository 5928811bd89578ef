//! The worker threads, which sleep between calls. Starting them anew costs about half a millisecond.

use std::cell::Cell;

use leakguard_core::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub struct Pool {
    pub threads: ThreadPool,
    process: u32,
}

thread_local! {
    static IDLE: Cell<Option<Pool>> = const { Cell::new(None) };
}

impl Pool {
    pub fn of(count: usize) -> Result<Self> {
        let process = std::process::id();
        match IDLE.take() {
            // A forked child has its parent's pool without the threads, and must not even drop it.
            Some(pool) if pool.process != process => std::mem::forget(pool),
            Some(pool) if pool.threads.current_num_threads() == count => return Ok(pool),
            _ => {}
        }
        let threads = ThreadPoolBuilder::new().num_threads(count).build().map_err(|cause| {
            Error::TooLarge(format!("Could not start {count} threads ({cause}). Lower `threads`."))
        })?;
        Ok(Self { threads, process })
    }

    pub fn keep(self) {
        IDLE.set(Some(self));
    }
}
