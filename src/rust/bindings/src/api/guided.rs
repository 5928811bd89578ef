//! The policy of a study: line-up, screening, prices, questions, dependence, intervals and the verdict.

use leakguard_core::audit::Finding;
use leakguard_core::data::frame::Frame;
use leakguard_core::data::target::Target;
use leakguard_core::guided::clusterings::clusterings;
use leakguard_core::guided::preselection::preselection;
use leakguard_core::guided::{dependence, lineup, pricing, questions, screening, verdict};
use leakguard_core::numeric::wald;
use leakguard_core::split::{Dataset, Structure};

use crate::entry::{Rows, UncheckedFrame};
use crate::to_r::to_r;
use crate::value::one_based;

entry_points!(
    mod guided;

    fn rs_lineup(_: &Call, shape: lineup::Shape) {
        to_r(&lineup::lineup(shape))
    }

    fn rs_time_left(_: &Call, budget: f64, spent: f64) {
        to_r(&lineup::time_left(budget, spent))
    }

    fn rs_screen(_: &Call, findings: Vec<Finding>, offered: Vec<String>, named: bool) {
        to_r(&screening::screen(&findings, &offered, named))
    }

    fn rs_plan_prices(_: &Call, found: Vec<Finding>, setup: pricing::Setup, all: bool, n: usize) {
        to_r(&pricing::plan(&found, setup, all, n))
    }

    fn rs_questions(call: &Call, data: Dataset, request: questions::Request) {
        call.run(|context| questions::questions(&data, &request, context))
    }

    fn rs_assess_dependence(
        call: &Call,
        data: Dataset,
        others: UncheckedFrame,
        settings: dependence::Settings,
    ) {
        call.run(|context| dependence::assess(&data, &others.0, &settings, context))
    }

    fn rs_cluster_rows(call: &Call, numbers: Frame) {
        Ok(one_based(&call.compute(|context| dependence::cluster_rows(&numbers, context))?))
    }

    fn rs_preselection(call: &Call, frame: UncheckedFrame, target: Target, may_be_blind: bool) {
        call.run(|context| preselection(&frame.0, target, may_be_blind, context))
    }

    fn rs_bearing_on_score(_: &Call, all: verdict::Evidence, used: Vec<String>, copies: bool) {
        to_r(&all.bearing_on_score(&used, copies))
    }

    fn rs_clusterings(_: &Call, structure: Structure, rows: Rows, is_weighted: bool) {
        to_r(&clusterings(&structure, &rows.0, is_weighted)?)
    }

    fn rs_widest_intervals(_: &Call, clusterings: Vec<wald::Estimates>) {
        to_r(&wald::widest(&clusterings))
    }

    fn rs_verdict(_: &Call, evidence: verdict::Evidence) {
        to_r(&evidence.verdict())
    }
);
