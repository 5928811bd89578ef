//! The policy of a guided study.

pub mod clusterings;
pub mod dependence;
pub mod lineup;
pub mod preselection;
pub mod pricing;
pub mod questions;
pub mod quick_model;
pub mod screening;
pub mod verdict;
