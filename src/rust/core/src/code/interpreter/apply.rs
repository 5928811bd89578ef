//! The apply family, and purrr's maps.

use super::Interpreter;
use super::arguments::{Argument, Arguments};
use super::assign::kept;
use crate::code::cut::{Amount, Basis};
use crate::code::library::Slot;
use crate::code::syntax::Site;
use crate::code::trace::Kind;
use crate::code::value::{Shape, Value};

impl Interpreter<'_> {
    pub fn apply(&mut self, given: Arguments, by_row: bool, site: Site) -> Value {
        let sequence = self.opened(given.get(Slot::Data).cloned().unwrap_or_default());
        let function = given.in_slot(Slot::Function).and_then(|passed| self.function_in(passed));
        let Some(function) = function else { return given.merged() };
        let extra: Vec<Argument> =
            given.0.into_iter().filter(|given| given.slot == Slot::Other).collect();
        // The elements of a column are single rows; those of a table are whole columns.
        let rowwise = by_row || sequence.is_column && sequence.as_list().is_none();
        let outer = self.rowwise;
        self.rowwise |= rowwise;
        let mut results = self.in_loop(site, |this, event| {
            Vec::from_iter(this.elements(&sequence, event).into_iter().map(|element| {
                let arguments = [&[Argument::new(None, element)], &extra[..]].concat();
                this.invoke(&function, Arguments(arguments), site)
            }))
        });
        self.rowwise = outer;
        match (&sequence.shape, results.len()) {
            (Shape::List(list), count) if list.any.is_none() && list.items.len() == count => {
                let names = list.items.iter().map(|(name, _)| name.clone());
                Value::list(names.zip(results).collect(), None)
            }
            (_, 1) if rowwise && sequence.has_rows() => Value {
                rows: sequence.rows,
                is_column: sequence.is_column,
                ..results.remove(0).plain()
            },
            (Shape::Plain | Shape::Unbound(_), 1) if sequence.has_rows() => {
                Value { is_column: false, ..results.remove(0).plain() }
            }
            _ => collected(Value::any_of(results)),
        }
    }

    /// The parts of a table that was split in two, as a list.
    fn opened(&mut self, sequence: Value) -> Value {
        match sequence.shape {
            Shape::Parts(cut) if cut.basis == Basis::Random && sequence.has_rows() => {
                let part = |name: &str| (Some(name.into()), self.field(&sequence, &name.into()));
                Value::list(["train", "test"].map(part).into(), None)
            }
            _ => sequence,
        }
    }

    pub fn apply_margin(&mut self, mut given: Arguments, site: Site) -> Value {
        let by_row = given.get(Slot::Size).is_some_and(|margin| margin.amount() == Amount::ONE);
        let holds_rows = given.get(Slot::Data).is_some_and(Value::has_rows);
        given.0.iter_mut().for_each(|argument| argument.value.is_column = false);
        self.apply(given, by_row && holds_rows, site)
    }

    /// A function, and any number of sequences that it takes side by side.
    pub fn apply_pairs(&mut self, mut given: Arguments, site: Site) -> Value {
        let Some((at, function)) = self.last_function(&given) else { return given.merged() };
        given.0.remove(at);
        let result = self.in_loop(site, |this, event| {
            for argument in &mut given.0 {
                argument.value = Value::any_of(this.elements(&argument.value, event));
            }
            this.invoke(&function, given, site)
        });
        collected(result)
    }

    fn last_function(&self, given: &Arguments) -> Option<(usize, Value)> {
        let mut candidates =
            given.0.iter().enumerate().rev().filter(|(_, given)| !given.value.is_data());
        candidates.find_map(|(at, given)| Some((at, self.function_in(given)?)))
    }

    /// `tapply()` and `ave()`, whose default is the mean.
    pub fn apply_groups(&mut self, given: &Arguments, site: Site) -> Value {
        let (values, keeps_rows) = (given.merged(), &*self.origin.function == "ave");
        let result = match self.last_function(given) {
            Some((_, function)) => self.invoke(&function, Arguments::of([values.clone()]), site),
            None => self.statistic(Kind::Statistic, values.clone()),
        };
        if keeps_rows { values.influenced_by(&result) } else { self.summary(result) }
    }

    pub fn do_call(&mut self, given: &Arguments, site: Site) -> Value {
        let Some((at, function)) = self.last_function(given) else { return given.merged() };
        let list = given.at(usize::from(at == 0));
        let arguments = list.as_list().map_or(Arguments::of([list.clone()]), Arguments::of_list);
        self.invoke(&function, arguments, site)
    }
}

/// The list or vector of a loop's results, from the one that stands for them all.
fn collected(result: Value) -> Value {
    let rows = result.rows.over_all_rounds();
    match result.shape {
        Shape::Plain if !result.has_rows() || rows != result.rows => Value { rows, ..result },
        Shape::Number(_) | Shape::Flag(_) | Shape::Text(_) => result.plain(),
        _ => Value::list(Vec::new(), Some(kept(result))),
    }
}
