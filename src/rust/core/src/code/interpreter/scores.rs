//! Scores, and the choices that a script makes by them.

use super::Interpreter;
use super::arguments::Arguments;
use crate::code::cut::{Amount, Cut};
use crate::code::limits::MAX_EVALUATIONS;
use crate::code::rows::Rows;
use crate::code::trace::{Choice, Evaluation, EventId, Kind};
use crate::code::value::{Shape, Value};
use crate::wording::count;

impl Interpreter<'_> {
    pub fn is_prediction(&self, value: &Value) -> bool {
        self.latest(value, |kind| matches!(kind, Kind::Prediction(_))).is_some()
    }

    pub fn is_score(&self, value: &Value) -> bool {
        self.latest(value, |kind| matches!(kind, Kind::Score { .. })).is_some()
    }

    /// Whether the arguments are predictions, and other rows that could be the truth.
    pub fn compares_predictions(&self, given: &Arguments) -> bool {
        let is_whole = |value: &Value| {
            let mut general = value.influences.iter().filter(|made| made.column.is_none());
            general.any(|made| matches!(self.trace.kind(made.event), Kind::Prediction(_)))
        };
        given.values().filter(|value| value.has_rows()).count() > 1 && given.values().any(is_whole)
    }

    fn evaluate(&mut self, prediction: usize, rows: Rows, settings: Vec<EventId>) {
        let is_same = |old: &Evaluation| {
            old.prediction == prediction && old.rows == rows && old.settings == settings
        };
        if self.trace.evaluations.iter().any(is_same) {
            return;
        }
        if self.trace.evaluations.len() >= MAX_EVALUATIONS {
            return self.stop(format!("{} scores", count(MAX_EVALUATIONS)));
        }
        let (origin, time) = (self.origin.clone(), self.trace.events.len());
        self.trace.evaluations.push(Evaluation { prediction, rows, settings, origin, time });
    }

    /// Errors of a whole table that are then narrowed: `(y - predict(model, data))[-train]`.
    pub fn score_part(&mut self, errors: &Value) {
        if !errors.is_column || errors.rows.cuts().any(Cut::is_one_row) {
            return;
        }
        for event in errors.events() {
            if let Kind::Score { prediction, .. } = self.trace.kind(event) {
                let scored = &self.trace.events[event].rows;
                let training = &self.trace.predictions[prediction].model.rows;
                if training.is_within(scored) && errors.rows.is_apart_from(training) {
                    self.evaluate(prediction, errors.rows.clone(), Vec::new());
                }
            }
        }
    }

    /// Printing or plotting a tuned model reports its resampled score.
    pub fn show(&mut self, value: &Value) {
        for event in value.events() {
            if let Kind::Resampled(prediction) = self.trace.kind(event) {
                let origin = self.trace.events[event].origin.clone();
                let outer = std::mem::replace(&mut self.origin, origin);
                self.evaluate(prediction, self.trace.events[event].rows.clone(), Vec::new());
                self.origin = outer;
            }
        }
    }

    pub fn score(&mut self, given: &Arguments) -> Value {
        let merged = given.merged();
        let is_setting = |kind| matches!(kind, Kind::Choice(_) | Kind::Fit);
        let choices = self.keeping(merged.clone(), |kind| matches!(kind, Kind::Choice(_)));
        let swept = merged.events().any(|event| self.loops.contains(&event));
        let mut score = self.keeping(self.summary(merged), |kind| {
            matches!(kind, Kind::Score { .. } | Kind::Choice(_))
        });
        for value in given.values() {
            self.show(value);
            let settings =
                self.keeping(value.clone().influenced_by(&choices), is_setting).all_events();
            for event in value.events() {
                let Kind::Prediction(prediction) = self.trace.kind(event) else { continue };
                // Predictions of a whole table may be scored on a part of it.
                let predicted = &self.trace.predictions[prediction].rows;
                let scored = value.rows.over_all_rounds();
                let rows = if scored.is_within(predicted) { scored } else { predicted.clone() };
                self.evaluate(prediction, rows.clone(), settings.clone());
                if !rows.is_within(&self.trace.predictions[prediction].model.rows) {
                    score = score.after(self.record(Kind::Score { prediction, swept }, &rows, &[]));
                }
            }
        }
        score
    }

    /// The best of some scores is a choice by their rows. A mere ranking is not `decisive`.
    pub fn best(&mut self, scores: Value, decisive: bool) -> Value {
        let mut chosen = scores.clone();
        let mut seen = Vec::new();
        let can_choose = !self.drawing && !scores.has_rows();
        for event in scores.events().filter(|_| can_choose) {
            let Kind::Score { swept, .. } = self.trace.kind(event) else { continue };
            let choice = if swept && decisive { Choice::BestOfSweep } else { Choice::Other };
            let rows = self.trace.events[event].rows.clone();
            if !seen.contains(&(choice, rows.clone())) {
                chosen = chosen.after(self.record(Kind::Choice(choice), &rows, &[]));
                seen.push((choice, rows));
            }
        }
        if self.rowwise { chosen.shaped(Shape::Plain) } else { self.summary(chosen) }
    }

    /// A score function may be given a model and a table, in place of predictions.
    pub fn score_call(&mut self, given: &Arguments) -> Value {
        let (model, new) = (given.at(0), given.at(1));
        if model.as_model().is_none() || model.has_rows() || !new.is_data() || new.is_column {
            return self.score(given);
        }
        self.score_on(&model, &new)
    }

    pub fn score_on(&mut self, model: &Value, new: &Value) -> Value {
        let predictions = self.predictions(model, Some(new), &Value::default());
        self.score(&Arguments::of([predictions]))
    }

    /// To keep one row of sorted scores is to pick the best.
    pub fn end_of_ranking(&mut self, table: Value, size: Option<&Value>) -> Value {
        let is_ranked = self.latest(&table, |kind| kind == Kind::Choice(Choice::Other)).is_some();
        let is_one = size.is_some_and(|size| size.amount() == Amount::ONE);
        if is_ranked && is_one && !table.has_rows() { self.best(table, true) } else { table }
    }

    /// A library's search for the best threshold.
    pub fn choose(&mut self, given: &Arguments) -> Value {
        let scores = self.score(given);
        self.best(scores, false)
    }
}
