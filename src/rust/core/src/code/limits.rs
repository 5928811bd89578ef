//! Bounds on the time and memory that one script can take. docs/audit-code.md states them.

/// Levels of expressions within expressions. Each term of a sum or a pipe is a level.
pub const MAX_NESTING: usize = 1_000;
/// The script's own functions and `source()`, one within another.
pub const MAX_CALL_DEPTH: usize = 16;
/// Expressions evaluated, plus the facts carried through them.
pub const MAX_STEPS: usize = 5_000_000;
/// Distinct pairs of a model and rows that it is scored on.
pub const MAX_EVALUATIONS: usize = 1_000;
/// Levels of evaluation, through all calls. [`STACK_BYTES`] leaves each of them 32 KB.
pub const MAX_RECURSION: usize = 2 * MAX_NESTING;
pub const STACK_BYTES: usize = MAX_RECURSION * (32 << 10);
/// What R may parse in one call.
pub const MAX_SCRIPTS: usize = 5_000;
pub const MAX_SCRIPT_BYTES: usize = 2_000_000;
