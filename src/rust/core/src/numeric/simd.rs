//! Vector instructions, chosen at run time.

/// Compiles an expression for the widest vector instructions that this processor has. A large
/// function that it calls stays on the baseline instructions, unless it is `#[inline(always)]`.
macro_rules! vectorised {
    ($work:expr) => {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorised;

/// Whether `mul_add` is one instruction within [`vectorised`]. Otherwise it is very slow.
#[inline(always)]
pub fn can_fuse() -> bool {
    !matches!(pulp::Arch::new(), pulp::Arch::Scalar)
}
