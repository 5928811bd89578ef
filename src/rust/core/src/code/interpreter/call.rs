//! Calls: finds the function, evaluates the arguments, and enters the script's own functions.

use std::rc::Rc;

use super::arguments::{Argument, Arguments};
use super::{Frame, Interpreter, unbound};
use crate::code::cut::key_of;
use crate::code::library::{self, Entry};
use crate::code::limits::MAX_CALL_DEPTH;
use crate::code::syntax::{Arg, Call, Expr, Function, Name, Site};
use crate::code::value::{Shape, Value};

impl Interpreter<'_> {
    pub fn define(&mut self, function: &Rc<Function>) -> Value {
        self.defined.push((function.clone(), self.frame));
        Value::of(Shape::Closure(function.clone(), self.frame), key_of(function.site))
    }

    /// A function that the script only defines may still split, fit and score its arguments.
    pub fn call_the_uncalled(&mut self) {
        self.attached = None;
        while !self.defined.is_empty() {
            // Callers tend to come after their helpers, and give them real arguments.
            for (function, frame) in std::mem::take(&mut self.defined).into_iter().rev() {
                if !self.called.contains(&function.site) {
                    self.enter(&function, frame, Arguments::default(), function.site);
                }
            }
        }
    }

    /// As in R, a variable that is no function does not hide one.
    pub fn closure_named(&self, name: &str) -> Option<Value> {
        let mut found = self.scopes().filter_map(|frame| self.frames[frame].variables.get(name));
        let is_function = |value: &&Rc<Value>| match &value.shape {
            Shape::Closure(..) => true,
            Shape::Unbound(other) => &**other != name && !library::entries(other).is_empty(),
            _ => false,
        };
        found.find(is_function).map(|value| Value::clone(value))
    }

    pub fn call(&mut self, call: &Call) -> Value {
        if let Some(access) = call.function.call_to(&["$"]) {
            return self.method(access, call);
        }
        let function = match call.function.name() {
            Some(name) => match self.closure_named(name) {
                Some(closure) => closure,
                None => return self.call_by_name(name, call),
            },
            None => self.eval(&call.function),
        };
        let arguments = self.arguments(&call.args);
        self.invoke(&function, arguments, call.site)
    }

    fn method(&mut self, access: &Call, call: &Call) -> Value {
        let name = access.arg(1).name().cloned().unwrap_or_default();
        let object = self.eval_table(access.arg(0));
        if let Some(function) = object.as_list().and_then(|list| list.get(&name)) {
            let arguments = self.arguments(&call.args);
            return self.invoke(function, arguments, call.site);
        }
        // The object is bound, so that it is evaluated once even if the method takes expressions.
        let held: Name = ".object".into();
        let is_undefined = object.has_rows() && !object.is_data();
        self.bind(&held, if is_undefined { Value::default() } else { object });
        let receiver = match access.arg(0) {
            symbol @ Expr::Symbol(name) if self.lookup(name).is_some() => symbol.clone(),
            _ => Expr::Symbol(held),
        };
        let args = [Arg::unnamed(receiver)].into_iter().chain(call.args.iter().cloned()).collect();
        let name: Name = format!("${name}").into();
        let call = Call { function: Expr::Symbol(name.clone()), args, site: call.site };
        self.call_by_name(&name, &call)
    }

    fn call_by_name(&mut self, name: &Name, call: &Call) -> Value {
        let entry = library::entries(name).first();
        let lazy = entry.and_then(|entry| self.dispatch_lazily(entry, call));
        let value = lazy.unwrap_or_else(|| {
            let role = entry.map(|entry| entry.role);
            let drawing = self.drawing || role == Some("draw");
            let outer = std::mem::replace(&mut self.drawing, drawing);
            let arguments = match role {
                None | Some("rowwise" | "score") => self.arguments_in_table(&call.args),
                _ => self.arguments(&call.args),
            };
            self.drawing = outer;
            self.dispatch(name, arguments, call.site)
        });
        if let (Some(Entry { in_place: true, .. }), Expr::Symbol(name)) = (entry, call.arg(0)) {
            // A pipeline operator returns its output, and stays an operator.
            if !matches!(self.lookup(name).map(|old| &old.shape), Some(Shape::Recipe(_))) {
                self.bind(name, value.clone());
            }
        }
        value
    }

    pub fn arguments(&mut self, args: &[Arg]) -> Arguments {
        let mut arguments = Vec::with_capacity(args.len());
        for arg in args.iter().filter(|arg| !arg.value.is_missing()) {
            if matches!(&arg.value, Expr::Symbol(name) if &**name == "...") {
                let dots = self.lookup("...").and_then(Value::as_list);
                arguments.extend(dots.map(Arguments::of_list).unwrap_or_default().0);
            } else {
                let eval = if arg.is("data") { Self::eval_table } else { Self::eval };
                let value = eval(self, &arg.value);
                let expr = arg.value.clone();
                arguments.push(Argument { expr, ..Argument::new(arg.name.clone(), value) });
            }
        }
        Arguments(arguments)
    }

    /// Many functions take a table, and then the bare names of its columns.
    fn arguments_in_table(&mut self, args: &[Arg]) -> Arguments {
        let (first, rest) = args.split_at(args.len().min(1));
        let mut arguments = self.arguments(first);
        let table = arguments.at(0);
        let rest = if table.is_data() && !table.is_column && self.mask.is_none() {
            self.masked(&table, |this| this.arguments(rest))
        } else {
            self.arguments(rest)
        };
        arguments.0.extend(rest.0);
        arguments
    }

    /// Calls a function that was passed as a value.
    pub fn invoke(&mut self, function: &Value, arguments: Arguments, site: Site) -> Value {
        match &function.shape {
            Shape::Closure(function, frame) => self.enter(function, *frame, arguments, site),
            Shape::Formula(formula) => self.within(self.frame, |this| {
                for (name, at) in [(".", 0), (".x", 0), (".y", 1)] {
                    this.bind(&name.into(), arguments.at(at));
                }
                formula.right.as_ref().map(|body| this.eval(body)).unwrap_or_default()
            }),
            Shape::List(list) => {
                let apply = |function| self.invoke(function, arguments.clone(), site);
                Value::merged(&list.values().map(apply).collect::<Vec<_>>())
            }
            Shape::Unbound(name) => self.dispatch(name, arguments, site),
            _ => match function.name() {
                Some(name) => match self.closure_named(name) {
                    Some(closure) => self.invoke(&closure, arguments, site),
                    None => self.dispatch(name, arguments, site),
                },
                None => self.unknown(arguments),
            },
        }
    }

    /// The function that an argument stands for, even where a bare name would be a column.
    pub fn function_in(&self, argument: &Argument) -> Option<Value> {
        match (&argument.value.shape, &argument.expr) {
            (Shape::Closure(..) | Shape::Formula(_), _) => Some(argument.value.clone()),
            (_, Expr::Symbol(name) | Expr::Text(name)) => self
                .closure_named(name)
                .or_else(|| (!library::entries(name).is_empty()).then(|| unbound(name))),
            _ => None,
        }
    }

    fn within<T>(&mut self, parent: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.frames.push(Frame { parent: Some(parent), ..Frame::default() });
        let outer = std::mem::replace(&mut self.frame, self.frames.len() - 1);
        let result = work(self);
        self.frame = outer;
        result
    }

    fn enter(&mut self, function: &Function, parent: usize, given: Arguments, site: Site) -> Value {
        let is_too_deep = self.stack.len() >= MAX_CALL_DEPTH;
        if is_too_deep {
            self.gap(site, format!("calls more than {MAX_CALL_DEPTH} deep"));
        }
        // Recursion is not followed either.
        if is_too_deep || self.stack.contains(&site) {
            return given.merged();
        }
        self.called.insert(function.site);
        self.stack.push(site);
        let (mask, guards) = (self.mask.take(), std::mem::take(&mut self.guards));
        let value = self.within(parent, |this| {
            this.bind_parameters(function, given);
            let last = this.eval(&function.body);
            this.frames[this.frame].returned.take().into_iter().fold(last, Value::either)
        });
        (self.mask, self.guards) = (mask, guards);
        self.stack.pop();
        value
    }

    fn bind_parameters(&mut self, function: &Function, given: Arguments) {
        let is_parameter = |name: &Name| function.parameters.iter().any(|p| p.is(name));
        let (named, mut rest): (Vec<_>, Vec<_>) =
            given.0.into_iter().partition(|given| given.name.as_ref().is_some_and(is_parameter));
        let by_name = Arguments(named);
        for Arg { name, value: default } in &function.parameters {
            let Some(name) = name else { continue };
            let value = if &**name == "..." {
                Value::list(rest.drain(..).map(|given| (given.name, given.value)).collect(), None)
            } else if let Some(given) = by_name.named(name) {
                given.clone()
            } else if let Some(at) = rest.iter().position(|given| given.name.is_none()) {
                rest.remove(at).value
            } else if default.is_missing() {
                unbound(name)
            } else {
                self.eval(default)
            };
            self.bind(name, value);
        }
    }
}
