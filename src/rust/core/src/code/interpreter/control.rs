//! Branches, loops, `return()` and `source()`.

use std::rc::Rc;

use super::arguments::Arguments;
use super::{Interpreter, Variables};
use crate::code::cut::{Amount, Part, key_of};
use crate::code::limits::MAX_CALL_DEPTH;
use crate::code::rows::Rows;
use crate::code::syntax::{Arg, Call, Expr, Name, Site};
use crate::code::trace::{EventId, Kind};
use crate::code::value::{Shape, Value};

/// A list of at most this many values is looped over one by one.
const MAX_UNROLLED: usize = 8;

/// Every loop's variable has this key, so that "fold i" of one loop is "fold j" of the next.
pub fn current_round() -> u64 {
    key_of("round")
}

/// `if (score > best)`, where `best` may still hold its starting constant.
fn compares_candidates(test: &Expr) -> bool {
    let varies = |call: &Call| call.args.iter().all(|arg| !matches!(arg.value, Expr::Number(_)));
    let either_is = |call: &Call| call.args.iter().any(|arg| compares_candidates(&arg.value));
    test.call_to(&["<", "<=", ">", ">="]).is_some_and(varies)
        || test.call_to(&["&", "&&", "|", "||"]).is_some_and(either_is)
}

impl Interpreter<'_> {
    pub fn branch(&mut self, call: &Call) -> Value {
        let condition = self.eval(call.arg(0));
        if let Shape::Flag(holds) = condition.shape {
            return self.eval(call.arg(if holds { 1 } else { 2 }));
        }
        let guard = self.guard(condition, call);
        self.guards.push(guard.clone());
        let value = self.alternatives(&[call.arg(1), call.arg(2)]);
        self.guards.pop();
        value.influenced_by(&guard)
    }

    /// What a condition passes on to whatever is assigned under it (control dependence).
    fn guard(&mut self, condition: Value, call: &Call) -> Value {
        if condition.has_rows() {
            return self.keeping(condition, |kind| kind != Kind::Loop).unscoped();
        }
        self.begin("if", "base", call.site);
        let chooses = !self.loops.is_empty() && compares_candidates(call.arg(0));
        let condition = if chooses { self.best(condition, true) } else { condition };
        self.keeping(condition, Kind::reads_target)
    }

    /// Evaluates each from the same start, and joins the variables that they leave.
    fn alternatives(&mut self, bodies: &[&Expr]) -> Value {
        let before = self.frames[self.frame].variables.clone();
        let mut joined = Variables::default();
        let mut values = Vec::new();
        for body in bodies {
            self.frames[self.frame].variables.clone_from(&before);
            values.push(self.eval(body));
            self.steps += before.len() / 8;
            for (name, value) in self.frames[self.frame].variables.drain() {
                let is_old = |value| before.get(&name).is_some_and(|old| Rc::ptr_eq(old, value));
                let either = |first: &Value, second: &Value| first.clone().either(second.clone());
                let value = match joined.get(&name).filter(|other| !Rc::ptr_eq(other, &value)) {
                    Some(other) if is_old(other) => either(&value, other).into(),
                    Some(other) => either(other, &value).into(),
                    None => value,
                };
                joined.insert(name, value);
            }
        }
        self.frames[self.frame].variables.extend(joined);
        Value::any_of(values)
    }

    pub fn switch(&mut self, call: &Call) -> Value {
        let chosen = self.eval(call.arg(0));
        let cases = call.args.get(1..).unwrap_or_default();
        let named = chosen.name().and_then(|name| cases.iter().position(|case| case.is(name)));
        match named.and_then(|at| cases[at..].iter().find(|case| !case.value.is_missing())) {
            Some(case) => self.eval(&case.value),
            None => self.alternatives(&cases.iter().map(|case| &case.value).collect::<Vec<_>>()),
        }
    }

    pub fn attempt(&mut self, call: &Call) -> Value {
        let body = call.args.iter().find(|arg| arg.name.is_none() || arg.is("expr"));
        body.map(|arg| self.eval(&arg.value)).unwrap_or_default()
    }

    pub fn in_loop<T>(&mut self, site: Site, body: impl FnOnce(&mut Self, EventId) -> T) -> T {
        self.begin("for", "base", site);
        let event = self.record(Kind::Loop, &Rows::default(), &[]);
        self.loops.push(event);
        let result = body(self, event);
        self.loops.pop();
        result
    }

    /// The values that a loop's variable takes. Mostly one stands for them all.
    pub fn elements(&mut self, sequence: &Value, event: EventId) -> Vec<Value> {
        let round = Value::number(Amount::unknown(current_round()));
        let element = match &sequence.shape {
            Shape::List(list) if list.values().count() <= MAX_UNROLLED => {
                return list.values().cloned().collect();
            }
            Shape::Parts(cut) if cut.is_random() => {
                self.part(sequence, cut.with(Part::Label(round.key)))
            }
            Shape::Text(_) | Shape::Split(_) => sequence.clone(),
            _ if sequence.has_rows() => sequence.plain(),
            _ => round.influenced_by(sequence),
        };
        let key = element.key;
        vec![if element.has_rows() { element } else { Value { key, ..element.after(event) } }]
    }

    fn iterate(&mut self, variable: &Name, sequence: &Expr, body: &Expr, site: Site) -> Value {
        let sequence = self.eval(sequence);
        self.in_loop(site, |this, event| {
            Value::any_of(this.elements(&sequence, event).into_iter().map(|element| {
                this.bind(variable, element);
                this.eval(body)
            }))
        })
    }

    pub fn for_loop(&mut self, call: &Call) -> Value {
        if let Some(variable) = call.arg(0).name() {
            self.iterate(variable, call.arg(1), call.arg(2), call.site);
        }
        Value::default()
    }

    pub fn while_loop(&mut self, call: &Call) -> Value {
        self.in_loop(call.site, |this, event| {
            // The counter is whatever number the condition reads.
            for name in if call.name() == "while" { call.arg(0).names() } else { Vec::new() } {
                if matches!(this.lookup(&name).map(|value| &value.shape), Some(Shape::Number(_))) {
                    let counter = this.elements(&Value::default(), event).remove(0);
                    this.bind(&name, counter);
                }
            }
            this.arguments(&call.args);
        });
        Value::default()
    }

    pub fn foreach(&mut self, call: &Call) -> Value {
        match call.arg(0).call_to(&["foreach"]).and_then(|head| head.args.first()) {
            Some(Arg { name: Some(name), value }) => {
                self.iterate(name, value, call.arg(1), call.site)
            }
            _ => self.replicate(call),
        }
    }

    pub fn replicate(&mut self, call: &Call) -> Value {
        self.in_loop(call.site, |this, _| this.eval(call.arg(1)))
    }

    pub fn pipe(&mut self, call: &Call) -> Value {
        let (dot, value): (Name, _) = (".".into(), self.eval(call.arg(0)));
        let outer = self.frames[self.frame].variables.remove_entry(&dot);
        self.bind(&dot, value);
        let result = self.eval(call.arg(1));
        self.frames[self.frame].variables.remove(&dot);
        self.frames[self.frame].variables.extend(outer);
        result
    }

    pub fn leave(&mut self, value: Value) -> Value {
        let value = self.guards.iter().fold(value, Value::influenced_by);
        let returned = &mut self.frames[self.frame].returned;
        *returned = Some(returned.take().into_iter().fold(value.clone(), Value::either));
        value
    }

    pub fn source(&mut self, call: &Call) -> Value {
        let written = call.arg(0).names().pop().unwrap_or_default();
        let base_name = written.rsplit(['/', '\\']).next().unwrap_or_default();
        let is_meant = |&&at: &&usize| self.files[at].name == base_name && self.scripts[at].is_ok();
        let Some(&file) = self.files[call.site.file].sources.iter().find(is_meant) else {
            return self.gap(call.site, "`source()` of a file that was not found or not read");
        };
        if self.sourcing.len() >= MAX_CALL_DEPTH {
            return self.gap(call.site, format!("`source()` more than {MAX_CALL_DEPTH} deep"));
        }
        if !self.sourcing.contains(&file) {
            self.run_file(file);
        }
        Value::default()
    }

    /// `data(iris)` undoes whatever the script did to `iris`.
    pub fn load(&mut self, call: &Call) -> Value {
        let unnamed = call.args.iter().filter(|arg| arg.name.is_none());
        for name in unnamed.filter_map(|arg| arg.value.name()) {
            self.bind(name, Value::table(key_of(name)));
        }
        Value::default()
    }

    /// `eval(model$call)` refits a model; anything else is code that the audit cannot see.
    pub fn evaluate_text(&mut self, given: &Arguments, site: Site) -> Value {
        match given.at(0) {
            model if model.as_model().is_some() => model,
            _ => self.gap(site, "`eval()` of code that is built as the script runs"),
        }
    }
}
