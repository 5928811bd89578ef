//! Base R's functions of vectors: constants, names, counts and sequences.

use super::Interpreter;
use super::arguments::Arguments;
use super::assign::kept;
use super::operators::span;
use crate::code::cut::{Amount, Basis, Cut, key_of};
use crate::code::library::Slot;
use crate::code::rows::Rows;
use crate::code::trace::Kind;
use crate::code::value::{Index, Shape, Value};

impl Interpreter<'_> {
    /// A file that is read twice gives the same rows.
    pub fn read(&mut self, given: &Arguments) -> Value {
        let is_literal = given.at(0).name().is_some();
        Value::table(if is_literal { given.merged().key } else { self.fresh() })
    }

    pub fn same(&mut self, given: &Arguments) -> Value {
        let first = given.at(0);
        let function = &*self.origin.function;
        let makes_table =
            ["frame", "matrix", "ibble", "table", "DF"].iter().any(|end| function.ends_with(end));
        let same = match &first.shape {
            Shape::List(list) if makes_table || function == "unlist" => {
                let only = list.values().next().filter(|_| list.values().count() == 1);
                only.cloned().unwrap_or_else(|| first.plain())
            }
            Shape::Unbound(_) => first.plain(),
            Shape::Plain if makes_table && !first.has_rows() => self.simulated(first),
            Shape::Null | Shape::Number(_) | Shape::Flag(_) if makes_table => first.plain(),
            _ if makes_table => Value { is_column: false, is_data_table: false, ..first },
            _ => first,
        };
        let is_setting = |kind| kind == Kind::Statistic && given.0.len() > 1;
        same.influenced_by(&self.keeping(given.merged(), is_setting))
    }

    pub fn round(&mut self, given: &Arguments) -> Value {
        let first = given.at(0);
        if first.amount().value().is_some() { first } else { first.plain() }
    }

    /// Names carry a selection of columns, but nothing of their values.
    pub fn names(&mut self, value: &Value) -> Value {
        let mut names = value.clone();
        if value.has_rows() {
            names.influences.retain(|influence| influence.column.is_none());
            names = self.keeping(names, Kind::reads_target);
        }
        self.summary(names)
    }

    pub fn row_names(&mut self, given: &Arguments) -> Value {
        let table = given.values().next().or(self.mask.as_ref()).cloned().unwrap_or_default();
        if !table.has_rows() {
            return self.summary(table);
        }
        Value { rows: table.rows.clone(), is_column: true, ..Value::index(table.rows, false) }
    }

    pub fn length(&mut self, value: &Value) -> Value {
        match value.shape {
            Shape::Span { first: Amount::ONE, last, .. } => Value::number(last),
            Shape::Plain | Shape::Unbound(_) if value.has_rows() => self.count(&value.rows),
            _ => Value::number(Amount::unknown(key_of(("length", value.key)))),
        }
    }

    pub fn concatenate(&mut self, given: &Arguments) -> Value {
        let values: Vec<&Value> = given.values().filter(|value| !value.is_null()).collect();
        let all = |test: fn(&Shape) -> bool| values.iter().all(|value| test(&value.shape));
        let is_index =
            |it: &Shape| matches!(it, Shape::Index(_) | Shape::Span { negated: false, .. });
        let merged = given.merged();
        match values[..] {
            [] => Value::of(Shape::Null, 1),
            [only] => only.clone(),
            _ if all(|shape| matches!(shape, Shape::Text(_))) => {
                let mut names: Vec<_> =
                    values.iter().filter_map(|value| value.names()).flatten().cloned().collect();
                let mut seen = rustc_hash::FxHashSet::default();
                names.retain(|name| seen.insert(name.clone()));
                Value::text(names).influenced_by(&merged)
            }
            _ if all(|shape| matches!(shape, Shape::Flag(_))) => {
                merged.shaped(Shape::Constants { logical: true })
            }
            _ if values.iter().all(|value| value.amount().value().is_some()) => {
                merged.shaped(Shape::Constants { logical: false })
            }
            _ if all(is_index) => {
                let rows =
                    values.iter().fold(Rows::default(), |all, it| all.or(&self.selection(it)));
                let repeats = values.iter().any(|value| value.repeats_rows());
                Value::of(Shape::Index(Index { rows, is_mask: false, repeats }), merged.key)
            }
            [first, ..] if first.as_list().is_some() || first.as_model().is_some() => {
                let any = given.flattened().values().cloned().map(kept).reduce(Value::either);
                Value::list(Vec::new(), any)
            }
            _ => Value { rows: union_of(given), ..merged },
        }
    }

    pub fn list(&mut self, given: Arguments) -> Value {
        if &*self.origin.function == "vector" {
            let is_list =
                given.values().any(|value| value.name().is_some_and(|mode| &**mode == "list"));
            return if is_list { Value::list(Vec::new(), None) } else { Value::default() };
        }
        Value::list(given.0.into_iter().map(|item| (item.name, kept(item.value))).collect(), None)
    }

    pub fn paste(&mut self, given: &Arguments) -> Value {
        match given.at(0).name() {
            Some(start) => given.merged().shaped(Shape::Pasted(start.clone())),
            None => given.merged(),
        }
    }

    pub fn sequence(&mut self, given: &Arguments) -> Value {
        let first = given.at(0);
        let by = given.named("by").or(given.values().nth(2));
        let whole = match given.0.len() {
            1 if first.is_data() || &*self.origin.function == "seq_along" => {
                span(Amount::ONE, self.length(&first).amount())
            }
            1 if matches!(first.shape, Shape::Span { .. }) => first,
            1 => span(Amount::ONE, first.amount()),
            _ if by.is_none_or(|by| by.amount() == Amount::ONE) => {
                span(first.amount(), given.at(1).amount())
            }
            _ => return self.summary(given.merged()),
        };
        whole.influenced_by(&self.keeping(given.merged(), Kind::is_tuning))
    }

    pub fn repeat(&mut self, given: &Arguments) -> Value {
        let first = given.at(0);
        let rows = match &first.shape {
            Shape::Index(index) if !index.is_mask => index.rows.clone(),
            Shape::Span { last, .. } if self.counted(*last, 0).is_some() => Rows::all(),
            _ => return given.merged(),
        };
        Value::of(Shape::Index(Index { rows, is_mask: false, repeats: true }), given.merged().key)
    }

    pub fn which(&mut self, mask: Value) -> Value {
        let shape = Value::index(self.selection(&mask), false).shape;
        mask.shaped(shape)
    }

    /// Whether a value is missing owes nothing to how the others were scaled.
    pub fn is_missing(&mut self, value: Value) -> Value {
        let index =
            Value::index(Cut::new(Basis::Filter, key_of(("missing", value.key))).into(), true);
        Value { rows: value.rows, is_column: value.is_column, ..index }
    }

    /// `setdiff()` of indices or of tables, and `anti_join()`.
    pub fn difference(&mut self, given: &Arguments) -> Value {
        let (whole, part) = (given.at(0), given.at(1));
        let are_tables = whole.has_rows() && part.has_rows();
        match (&whole.shape, &part.shape) {
            (Shape::Plain | Shape::Unbound(_), Shape::Plain) if are_tables => {
                if part.rows.is_apart_from(&whole.rows) {
                    return whole.plain();
                }
                self.take_rows(&whole, &Value::index(Rows::all().without(&part.rows), false))
            }
            (_, Shape::Index(_) | Shape::Span { .. }) => {
                Value::index(self.candidates(&whole).without(&self.selection(&part)), false)
                    .influenced_by(&part)
            }
            _ => given.merged(),
        }
    }

    /// `head()` and `tail()`, which are taken to be the two sides of one split.
    pub fn end_rows(&mut self, given: &Arguments, is_head: bool) -> Value {
        let table = given.at(0);
        let is_index = matches!(table.shape, Shape::Index(_) | Shape::Permutation);
        let size = given.get(Slot::Size).or(given.named("prop"));
        if size.is_none() || !table.has_rows() && !is_index {
            return self.end_of_ranking(given.merged(), size);
        }
        let cut = Cut::new(Basis::Position, key_of(("ends", &table.rows)));
        let end = Value::index(if is_head { cut } else { cut.opposite() }.into(), false);
        if is_index { self.element(&table, &end, false) } else { self.take_rows(&table, &end) }
    }

    pub fn order(&mut self, given: &Arguments) -> Value {
        let merged = given.merged();
        if merged.has_rows() {
            return Value::of(Shape::Permutation, merged.key);
        }
        self.best(merged, false).shaped(Shape::Permutation)
    }
}

pub fn union_of(given: &Arguments) -> Rows {
    given.values().fold(Rows::default(), |rows, value| rows.or(&value.rows))
}
