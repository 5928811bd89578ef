//! Scores, and how far they can be trusted.
