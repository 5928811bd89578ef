//! Vector instructions, chosen at run time.

/// Compiles an expression for the widest vector instructions that this processor has. A large
/// function that it calls stays on the baseline instructions, unless it is `#[inline(always)]`.
macro_rules! vectorised {
    ($work:expr) => {
        $crate::numeric::simd::dispatch(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorised;

/// The bound matters: a closure inferred as `Fn` would be called through a shim that is not inlined.
#[inline(always)]
pub fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Whether `mul_add` is one instruction within [`vectorised`]. Otherwise it is very slow.
#[inline(always)]
pub fn can_fuse() -> bool {
    !matches!(pulp::Arch::new(), pulp::Arch::Scalar)
}
