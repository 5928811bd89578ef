//! Asking for memory on behalf of R code.

entry_points!(
    mod memory;

    fn rs_afford(_: &Call, bytes: usize, what: &str) {
        leakguard_core::runtime::memory::afford(bytes, what).map(|()| crate::value::Value::Null)
    }
);
