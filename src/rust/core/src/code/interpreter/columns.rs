//! Reading, writing and selecting the columns of a table.

use super::Interpreter;
use crate::code::cut::key_of;
use crate::code::syntax::Name;
use crate::code::trace::Kind;
use crate::code::value::{Influence, Shape, Value};

impl Interpreter<'_> {
    pub fn column(&self, table: &Value, name: &Name) -> Value {
        let mut column = keep_columns(table.plain(), std::slice::from_ref(name)).unscoped();
        column.columns = vec![name.clone()];
        column.read(&table.groups);
        Value { key: key_of(("column", name)), is_column: table.has_rows(), ..column }
    }

    /// The left side of `:=`. A name that the script defines is `(columns)` or `!!column`.
    pub fn new_column(&self, written: Option<&Name>) -> Option<Name> {
        written.filter(|name| self.lookup(name).is_none()).cloned()
    }

    /// With `is_whole`, the value replaces the column; otherwise it sets some of its rows.
    pub fn with_column(&self, table: Value, name: &Name, value: &Value, is_whole: bool) -> Value {
        let mut table =
            if is_whole { drop_columns(table, std::slice::from_ref(name)) } else { table };
        for event in value.events() {
            let is_general = table.influences.contains(&Influence { event, column: None });
            if !is_general && self.trace.kind(event) != Kind::Copies {
                table.influences.push(Influence { event, column: Some(name.clone()) });
            }
        }
        table.key = key_of((table.key, name, value.key));
        Value { is_column: false, ..table.tidied() }
    }

    /// The columns that `chosen` picks. Whatever shaped that choice now shapes the table.
    pub fn choose_columns(&mut self, table: Value, chosen: &Value) -> Value {
        let is_one = matches!(chosen.shape, Shape::Number(amount) if amount.offset >= 0);
        let table = match (chosen.name(), chosen.names()) {
            (Some(name), _) => self.field(&table, name),
            (_, Some(names)) => keep_columns(table.plain(), names),
            _ if is_one => {
                let key = key_of((table.key, chosen.key));
                Value { key, is_column: table.has_rows(), ..table.plain().unscoped() }
            }
            _ => Value { is_column: false, ..table.plain() },
        };
        let keeps_loop = !table.has_rows() || !is_one;
        let choice = self.keeping(self.summary(chosen.clone()), |kind| match kind {
            Kind::Loop => keeps_loop,
            Kind::Prediction(_) | Kind::Score { .. } | Kind::Resampled(_) => !table.has_rows(),
            _ => true,
        });
        table.influenced_by(&choice)
    }
}

pub fn keep_columns(mut table: Value, names: &[Name]) -> Value {
    table.influences.retain(|influence| {
        influence.column.is_none() || names.iter().any(|name| influence.touches(name))
    });
    table
}

pub fn drop_columns(mut table: Value, names: &[Name]) -> Value {
    table.influences.retain(|made| made.column.as_ref().is_none_or(|name| !names.contains(name)));
    table
}

/// The part of a table that a model reads: the `predictors` if they are known, and not the target.
pub fn predictors_in(table: Value, target: &Option<Name>, predictors: &Option<Vec<Name>>) -> Value {
    let table = drop_columns(table, target.as_slice());
    predictors.iter().fold(table, |table, names| keep_columns(table, names))
}
