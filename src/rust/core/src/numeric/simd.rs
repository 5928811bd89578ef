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

/// Asks for the memory one page past `value`. The processor's own prefetcher stops at a page's end.
#[inline(always)]
pub fn prefetch_beyond<T>(value: &T) {
    let _ahead = std::ptr::from_ref(value).cast::<i8>().wrapping_add(4096);
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_ahead);
    }
}
