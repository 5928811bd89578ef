//! Assignment to variables, and to parts of them.

use std::rc::Rc;

use super::Interpreter;
use super::arguments::Arguments;
use crate::code::syntax::{Call, Expr, Name, Site};
use crate::code::trace::{Kind, Model};
use crate::code::value::{List, Shape, Value};

const TEST_WORDS: [&str; 4] = ["test", "valid", "holdout", "prueba"];
/// Words that only happen to contain one of those.
const FALSE_FRIENDS: [&str; 5] = ["latest", "contest", "protest", "greatest", "invalid"];
const TRAINING_WORDS: [&str; 2] = ["train", "entrena"];

impl Interpreter<'_> {
    pub fn assignment(&mut self, call: &Call) -> Value {
        let value = defined(self.eval(call.arg(1)));
        let guarded = self.guarded(value.clone(), call.arg(0).name().is_none());
        self.assign(call.arg(0), guarded, call.name() == "<<-");
        value
    }

    /// A condition on single rows shapes the elements that are set under it.
    fn guarded(&self, value: Value, is_element: bool) -> Value {
        self.guards.iter().fold(value, |value, guard| match guard.has_rows() {
            true if is_element => Value::merged([&value, guard]),
            true => value,
            false => value.influenced_by(guard),
        })
    }

    pub fn assign(&mut self, target: &Expr, value: Value, outer: bool) {
        match target {
            Expr::Symbol(name) | Expr::Text(name) => self.assign_variable(name, value, outer),
            Expr::Call(call) => {
                let old = defined(self.eval_table(call.arg(0)));
                let new = self.replace(old, call, value);
                self.assign(call.arg(0), new, outer);
            }
            _ => {}
        }
    }

    fn assign_variable(&mut self, name: &Name, value: Value, outer: bool) {
        let is_table = value.has_rows() && !value.is_column && matches!(value.shape, Shape::Plain);
        if is_table && !self.is_prediction(&value) {
            self.note_intent(name, &value);
        }
        let holds = |&frame: &usize| self.frames[frame].variables.contains_key(name);
        let frame = if outer { self.scopes().skip(1).find(holds).unwrap_or(0) } else { self.frame };
        self.frames[frame].variables.insert(name.clone(), Rc::new(value));
    }

    /// Flow alone cannot tell a training score from a test that was trained on. Names can.
    fn note_intent(&mut self, name: &str, value: &Value) {
        let name =
            FALSE_FRIENDS.iter().fold(name.to_lowercase(), |name, word| name.replace(word, ""));
        let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let (test, training) = (says(&TEST_WORDS), says(&TRAINING_WORDS));
        if test != training {
            let intent = self.trace.intents.entry(value.rows.clone()).or_default();
            intent.test |= test;
            intent.training |= training;
        }
    }

    /// `old`, after the replacement function of `call` has put `value` in it.
    fn replace(&mut self, old: Value, call: &Call, value: Value) -> Value {
        let indices: Vec<Value> = match call.name() {
            "$" | "@" => vec![Value::text(call.arg(1).name().cloned().into_iter().collect())],
            "[" | "[[" => call.args[1..].iter().map(|arg| self.eval(&arg.value)).collect(),
            "names" | "colnames" if old.as_list().is_none() => return old.unscoped(),
            _ => return old,
        };
        let Some(last) = indices.last() else { return old.influenced_by(&value) };
        let is_whole = indices.len() == 1 || indices[0].is_null();
        let starts_list = call.name() != "[" && old.is_null() && !value.is_column;
        if old.as_list().is_some() || starts_list {
            return stored(old.as_list().cloned().unwrap_or_default(), last, value);
        }
        let is_constant =
            matches!(old.shape, Shape::Number(_) | Shape::Text(_) | Shape::Constants { .. });
        if !is_constant && !matches!(old.shape, Shape::Plain | Shape::Null) {
            return old;
        }
        // `mask[drawn] <- TRUE` turns row numbers into a mask.
        if let (Shape::Index(index), Shape::Flag(set), false) =
            (&last.shape, &value.shape, old.has_rows())
        {
            let mask = Value::index(index.rows.clone(), true);
            return if *set { mask } else { self.complement(&mask) };
        }
        let shapes = |kind| !matches!(kind, Kind::Loop | Kind::Copies);
        let value = value.influenced_by(&self.keeping(Value::merged(&indices), shapes));
        // An empty container that a loop fills row by row ends with all of those rows.
        let rows = if old.has_rows() { old.rows.clone() } else { value.rows.over_all_rounds() };
        let table = Value { rows, ..old.plain() };
        let Some(names) = last.names().filter(|_| !old.is_column) else {
            let value = self.keeping(value.unscoped(), |kind| kind != Kind::Copies);
            return Value { key: self.fresh(), ..table.influenced_by(&value) };
        };
        names.iter().fold(table, |table, name| self.with_column(table, name, &value, is_whole))
    }

    pub fn assign_by_name(&mut self, given: &Arguments, site: Site) -> Value {
        match given.at(0).name() {
            Some(name) => self.assign_variable(name, given.at(1), given.0.len() > 2),
            None => drop(self.gap(site, "`assign()` to a computed name")),
        }
        given.at(1)
    }

    pub fn get_by_name(&mut self, given: &Arguments, site: Site) -> Value {
        match given.at(0).name() {
            Some(name) => self.symbol(name),
            None => self.gap(site, "`get()` of a computed name"),
        }
    }
}

fn defined(value: Value) -> Value {
    if matches!(value.shape, Shape::Unbound(_)) { value.plain() } else { value }
}

/// A model that a list keeps is no longer just the last one that its loop fitted.
pub fn kept(value: Value) -> Value {
    let Some(model) = value.as_model() else { return value };
    let model = Model { last_of_loop: None, ..Model::clone(model) };
    value.shaped(Shape::Model(Rc::new(model)))
}

fn stored(mut list: List, index: &Value, value: Value) -> Value {
    let (value, name) = (kept(value), index.name());
    let position = match name {
        Some(_) => list.items.iter().position(|(key, _)| key.as_ref() == name),
        None => index.position(),
    };
    match position {
        Some(at) if at < list.items.len() => list.items[at].1 = value,
        _ if name.is_some() || position == Some(list.items.len()) => {
            list.items.push((name.cloned(), value))
        }
        _ => list.any = Some(list.any.take().into_iter().fold(value, Value::either)),
    }
    Value::list(list.items, list.any)
}
