//! Preprocessing steps, each fitted on training rows only.
