//! Functions that learn something from the rows that they are given.

use super::Interpreter;
use super::arguments::Arguments;
use crate::code::cut::Cut;
use crate::code::library::Slot;
use crate::code::trace::Kind;
use crate::code::value::{Shape, Value};

impl Interpreter<'_> {
    /// The same rows, shaped by an event that saw them all.
    pub fn learn(&mut self, kind: Kind, value: Value) -> Value {
        let sees_one_row = self.rowwise || value.rows.cuts().any(Cut::is_one_row);
        if !value.has_rows() || sees_one_row {
            return value.plain();
        }
        let event = self.record(kind, &value.rows, &value.columns);
        value.plain().after(event)
    }

    pub fn statistic(&mut self, kind: Kind, value: Value) -> Value {
        let learned = if self.is_score(&value) { value } else { self.learn(kind, value) };
        self.summary(learned)
    }

    /// The share of missing values serves only to drop columns.
    pub fn summary_statistic(&mut self, given: &Arguments) -> Value {
        let first = given.at(0);
        let counts_gaps = matches!(first.shape, Shape::Index(_)) && first.columns.is_empty();
        self.statistic(if counts_gaps { Kind::Screen } else { Kind::Statistic }, given.merged())
    }

    /// A filter of terms returns its table; `nearZeroVar()` returns column numbers.
    pub fn screen(&mut self, given: &Arguments) -> Value {
        let screened = self.learn(Kind::Screen, given.merged());
        let is_table = self.origin.package == "tm" && &*self.origin.function != "findFreqTerms";
        if is_table { screened } else { self.summary(screened) }
    }

    pub fn extreme(&mut self, given: &Arguments) -> Value {
        match given.merged() {
            scores if self.is_score(&scores) => {
                self.best(scores, given.0.len() == 1 || given.named("na.rm").is_some())
            }
            values => self.statistic(Kind::Statistic, values),
        }
    }

    pub fn tabulate(&mut self, given: &Arguments) -> Value {
        let merged = given.merged();
        let is_two_way = given.0.len() > 1 || !merged.is_column;
        let is_confusion = is_two_way && self.is_prediction(&merged);
        if is_confusion { self.score(given) } else { self.statistic(Kind::Statistic, merged) }
    }

    /// The correlation of a table with one other column is a ranking by the target.
    pub fn correlate(&mut self, given: &Arguments) -> Value {
        let merged = given.merged();
        if self.is_prediction(&merged) {
            return self.score(given);
        }
        let is_pair = given.values().filter(|value| value.has_rows()).count() > 1;
        self.statistic(if is_pair { Kind::Supervised } else { Kind::Statistic }, merged)
    }

    /// Rows that the call ignores are changed, but not learned from.
    pub fn transform(&mut self, given: &Arguments) -> Value {
        let Some(mask) = given.get(Slot::Ignored) else {
            return self.learn(Kind::Statistic, given.merged());
        };
        if !matches!(mask.shape, Shape::Index(_)) {
            self.gap(self.origin.site(), "which rows are ignored, and takes them to be the test");
            return given.data().plain();
        }
        let used = self.take_rows(&given.data(), &self.complement(mask));
        given.data().plain().influenced_by(&self.statistic(Kind::Statistic, used))
    }

    /// Given a centre and a scale, `scale()` learns neither.
    pub fn scale(&mut self, given: &Arguments) -> Value {
        let supplied =
            given.0.iter().filter(|given| given.slot == Slot::Other && !given.value.is_true());
        let merged = Value::merged([&given.data()].into_iter().chain(given.values()));
        if supplied.count() >= 2 { merged } else { self.learn(Kind::Statistic, merged) }
    }

    /// Given a number of bins, `cut()` learns their range. Given their edges, it learns nothing.
    pub fn bin(&mut self, given: &Arguments) -> Value {
        match given.get(Slot::Size).map(|breaks| &breaks.shape) {
            Some(Shape::Number(_)) => self.learn(Kind::Statistic, given.merged()),
            _ => given.merged(),
        }
    }

    pub fn supervised(&mut self, given: &Arguments) -> Value {
        let mut data = self.data_of(given);
        // A test of a contingency table learned from the rows that the table counted.
        let counted =
            self.latest(&data, |kind| kind == Kind::Statistic).filter(|_| !data.has_rows());
        if let Some(table) = counted {
            data.rows = self.trace.events[table].rows.clone();
            data.influences.retain(|influence| influence.event != table);
        }
        let learned = self.learn(Kind::Supervised, data);
        match given.get(Slot::New) {
            Some(new) => {
                let encoded = new.plain().influenced_by(&self.summary(learned.clone()));
                let parts = [("data", learned), ("new_data", encoded)];
                Value::list(parts.map(|(name, part)| (Some(name.into()), part)).into(), None)
            }
            None if self.origin.package == "stats" => self.summary(learned),
            None => learned,
        }
    }

    /// The table of a call, which a formula alone may give.
    pub fn data_of(&self, given: &Arguments) -> Value {
        let data = given.data();
        Value { is_column: false, ..Value::merged([&data].into_iter().chain(given.values())) }
    }
}
