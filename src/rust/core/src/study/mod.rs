//! The one loop behind comparing, tuning, stacking and fitting.
