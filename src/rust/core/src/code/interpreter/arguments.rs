//! Evaluated arguments, matched to what the table of functions says that they mean.

use crate::code::library::{Entry, Slot};
use crate::code::syntax::{Expr, Name};
use crate::code::value::{List, Shape, Value};

#[derive(Clone)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Value,
    pub expr: Expr,
    pub slot: Slot,
}

#[derive(Clone, Default)]
pub struct Arguments(pub Vec<Argument>);

impl Argument {
    pub fn new(name: Option<Name>, value: Value) -> Self {
        Self { name, value, expr: Expr::Missing, slot: Slot::Other }
    }

    fn is_written(&self, wanted: &str) -> bool {
        let wanted = match wanted.split_once('=') {
            Some((name, _)) if self.name.as_deref() != Some(name) => return false,
            Some((_, "*")) => {
                return !self.value.is_null() && self.value.amount().value() != Some(0);
            }
            Some((_, "TRUE")) => return self.value.is_true(),
            Some((_, value)) => value,
            None if wanted == "~" => return matches!(self.value.shape, Shape::Formula(_)),
            None => wanted,
        };
        match self.value.amount().value() {
            Some(number) => wanted.parse() == Ok(number),
            None => self.value.name().is_some_and(|text| &**text == wanted),
        }
    }
}

impl Arguments {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self(values.into_iter().map(|value| Argument::new(None, value)).collect())
    }

    pub fn of_list(list: &List) -> Self {
        let items = list.items.iter().cloned().chain(list.any.clone().map(|any| (None, any)));
        Self(items.map(|(name, value)| Argument::new(name, value)).collect())
    }

    pub fn satisfy(&self, entry: &Entry) -> bool {
        let is_given = |wanted: &&str| self.0.iter().any(|argument| argument.is_written(wanted));
        entry.when.is_empty() || entry.when.iter().any(is_given)
    }

    /// R's matching: by name first, then by position.
    pub fn assign_slots(&mut self, entry: &Entry) {
        let mut free = entry.formals.clone();
        for argument in &mut self.0 {
            let name = argument.name.as_deref();
            if let Some(at) = free.iter().position(|&(formal, _)| Some(formal) == name) {
                argument.slot = free.remove(at).1;
            }
        }
        let takes_functions = entry.formals.iter().any(|&(_, slot)| slot == Slot::Function);
        // A workflow is known by the formula that it holds, and yet takes the model's place.
        let model_leads = free.first().is_some_and(|&(_, slot)| slot == Slot::Model);
        let unnamed = self.0.iter_mut().enumerate().filter(|(at, argument)| {
            let is_formula = matches!(argument.value.shape, Shape::Formula(_) | Shape::Pasted(_));
            argument.name.is_none() && (takes_functions || !is_formula || model_leads && *at == 0)
        });
        unnamed.zip(free).for_each(|((_, argument), (_, slot))| argument.slot = slot);
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|argument| &argument.value)
    }

    pub fn at(&self, index: usize) -> Value {
        self.values().nth(index).cloned().unwrap_or_default()
    }

    pub fn named(&self, name: &str) -> Option<&Value> {
        let found = self.0.iter().find(|argument| argument.name.as_deref() == Some(name));
        found.map(|argument| &argument.value)
    }

    pub fn in_slot(&self, slot: Slot) -> Option<&Argument> {
        self.0.iter().find(|given| given.slot == slot && !given.value.is_null())
    }

    pub fn get(&self, slot: Slot) -> Option<&Value> {
        self.in_slot(slot).map(|argument| &argument.value)
    }

    /// The place of the argument that holds the rows to work on.
    pub fn data_position(&self) -> Option<usize> {
        let candidates = self.0.iter().enumerate().filter(|(_, given)| {
            given.value.has_rows() && matches!(given.slot, Slot::Data | Slot::Other | Slot::Target)
        });
        let rank = |given: &Argument| {
            let is_named_data = given.name.as_deref() == Some("data");
            (!is_named_data, given.slot != Slot::Data, !given.value.is_data())
        };
        candidates.min_by_key(|(_, given)| rank(given)).map(|(at, _)| at)
    }

    pub fn data(&self) -> Value {
        self.data_position().map(|at| self.at(at)).unwrap_or_default()
    }

    pub fn merged(&self) -> Value {
        Value::merged(self.values())
    }

    /// With each list replaced by its elements, as `do.call()` and `bind_rows()` take them.
    pub fn flattened(&self) -> Self {
        Self::of(self.values().flat_map(|value| match value.as_list() {
            Some(list) => list.values().cloned().collect(),
            None => vec![value.clone()],
        }))
    }
}
