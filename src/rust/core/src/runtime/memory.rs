//! Asking for memory before it is needed. Rust ends the process when an allocation fails.

use std::hint::black_box;

use crate::{Result, fail};

/// How much a call is given to work on.
#[derive(Default)]
pub struct InputSize {
    /// In all its vectors, and in the longest.
    pub values: usize,
    pub longest: usize,
    /// Of its longest table.
    pub rows: usize,
    /// Of stored models and splits.
    pub stored_bytes: usize,
}

impl InputSize {
    /// Asks for what any call may need in proportion to its input: one copy of it, a sorted or hashed
    /// copy of one vector, and the ranks, orders and sums that are kept for each row of a table.
    pub fn afford(&self, threads: usize) -> Result<()> {
        /// A smaller amount is not worth asking for.
        const SMALL: usize = 1 << 20;
        /// Linux refuses one request for more than all its memory, which few calls would use.
        const PIECE: usize = 1 << 28;
        /// glibc sets this much address space aside for each thread, which counts towards a cap.
        const THREAD_ARENA: usize = 1 << 26;
        match 8 * self.values + 40 * self.longest + 128 * self.rows + 4 * self.stored_bytes {
            ..SMALL => Ok(()),
            bytes => reserve(bytes + threads * THREAD_ARENA, PIECE, "Working on this data"),
        }
    }
}

/// Fails unless the process can still have `bytes` more. `what` starts the message: "The forest".
pub fn afford(bytes: usize, what: &str) -> Result<()> {
    reserve(bytes, usize::MAX, what)
}

fn reserve(bytes: usize, most_at_once: usize, what: &str) -> Result<()> {
    let mut trials = vec![Vec::<u8>::new(); bytes.div_ceil(most_at_once)];
    let piece = bytes.div_ceil(trials.len().max(1));
    if trials.iter_mut().any(|trial| trial.try_reserve_exact(piece).is_err()) {
        let megabytes = bytes.div_ceil(1_000_000);
        fail!(
            TooLarge,
            "{what} needs about {megabytes} MB, which is more memory than R can get. \
             Free some, or use less data or a smaller model."
        );
    }
    // The compiler would otherwise drop an allocation that nothing reads.
    black_box(trials);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_amount_is_an_error() {
        assert_eq!(afford(1 << 20, "A table"), Ok(()));
        let refusal = afford(1 << 60, "A table").unwrap_err().to_string();
        assert!(refusal.starts_with("A table needs about 1152921504607 MB"));
    }
}
