//! Binding, joining and aggregating tables.

use super::Interpreter;
use super::arguments::Arguments;
use super::vectors::union_of;
use crate::code::cut::Basis;
use crate::code::library::Slot;
use crate::code::rows::Rows;
use crate::code::trace::Kind;
use crate::code::value::{Shape, Value};

impl Interpreter<'_> {
    pub fn bind_rows(&mut self, given: &Arguments) -> Value {
        let bound = Value { rows: union_of(given), is_column: false, ..given.merged() };
        let tables: Vec<&Value> = given.values().filter(|value| value.is_data()).collect();
        self.steps += tables.len() * tables.len();
        // Binding a class of rows to a table that has them already is oversampling by hand.
        let repeats = |(at, part): (usize, &&Value)| {
            tables.iter().enumerate().any(|(other, whole)| {
                let is_class = if part.rows == whole.rows {
                    part.key == whole.key && part.rows.cuts().any(|cut| cut.basis == Basis::Filter)
                } else {
                    part.rows.cuts_beyond(&whole.rows).any(|cut| cut.basis == Basis::Filter)
                };
                at != other && is_class && part.rows.is_within(&whole.rows)
            })
        };
        let is_new = self.latest(&bound, |kind| kind == Kind::Copies).is_none();
        let copies = is_new && tables.iter().enumerate().any(repeats);
        if copies { self.learn(Kind::Copies, bound) } else { bound }
    }

    pub fn bind_columns(&mut self, given: &Arguments) -> Value {
        let parts = given.0.iter().filter(|part| part.slot != Slot::Model);
        let whole = Value::merged(parts.clone().map(|part| &part.value));
        let mut table =
            Value { influences: Vec::new(), columns: Vec::new(), is_column: false, ..whole };
        table.is_data_table &= &*self.origin.function == "cbind";
        for part in parts {
            table = match &part.name {
                // The label of a boosting library's matrix is no predictor.
                Some(name) if &**name == "label" => table,
                Some(name) if part.value.is_column || !part.value.has_rows() => self
                    .with_column(table, name, &part.value, false)
                    .influenced_by(&self.keeping(part.value.clone(), |kind| kind == Kind::Copies)),
                _ => table.influenced_by(&part.value),
            };
        }
        self.simulated(table)
    }

    /// A table of random numbers is data of the script's own making.
    pub fn simulated(&self, table: Value) -> Value {
        if table.has_rows() || self.latest(&table, |kind| kind == Kind::Random).is_none() {
            return table;
        }
        Value { rows: Rows::source(table.key), ..self.keeping(table, |kind| kind != Kind::Random) }
    }

    /// A summary that is joined to the rows that it came from takes those rows.
    pub fn join(&mut self, given: &Arguments) -> Value {
        let (left, right) = (given.at(0), given.at(1));
        let is_of_right = left.events().any(|event| self.trace.events[event].rows == right.rows);
        let is_summary = right.has_rows() && is_of_right && left.rows.is_apart_from(&right.rows);
        let rows = if is_summary { &right } else { &left };
        Value { is_column: false, ..Value::merged([rows, &left, &right]) }
    }

    /// A grouped summary is a table of new rows, one for each group.
    pub fn summarised(&mut self, table: &Value, summary: Value) -> Value {
        let mut summary = self.keeping(summary.plain(), |kind| kind != Kind::Copies);
        let has_rows = table.has_rows() && !table.groups.is_empty() && !self.is_score(&summary);
        summary.rows = if has_rows { Rows::source(self.fresh()) } else { Rows::default() };
        Value { groups: Vec::new(), is_column: false, ..summary }
    }

    pub fn aggregate(&mut self, given: &Arguments) -> Value {
        let mut table = given.merged();
        for value in given.values() {
            if let Shape::Formula(formula) = &value.shape {
                table.read(formula.target.as_slice());
                table.read(formula.predictors.as_deref().unwrap_or_default());
            }
        }
        table.groups = vec!["by".into()];
        let summary = self.statistic(Kind::Statistic, table.clone());
        self.summarised(&table, summary)
    }
}
