//! An abstract interpreter of R. It runs a script on descriptions of values instead of values,
//! takes both sides of each branch and one round of each loop, and leaves a [`Trace`].

mod apply;
mod arguments;
mod assign;
mod call;
mod columns;
mod control;
mod dispatch;
mod formula;
mod index;
mod learn;
mod models;
mod operators;
mod recipes;
mod scores;
mod splits;
mod subset;
mod tables;
mod vectors;
mod verbs;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::{Key, key_of};
use super::limits::{MAX_RECURSION, MAX_STEPS};
use super::rows::Rows;
use super::syntax::{Call, Expr, Function, Name, Site};
use super::trace::{Event, EventId, Kind, Origin, Trace};
use super::value::{Shape, Value};
use super::{File, Script};
use crate::wording::count;

type Variables = FxHashMap<Name, Rc<Value>>;

#[derive(Default)]
struct Frame {
    variables: Variables,
    parent: Option<usize>,
    returned: Option<Value>,
}

#[derive(Default)]
struct Interpreter<'a> {
    files: &'a [File],
    scripts: &'a [Script],
    trace: Trace,
    frames: Vec<Frame>,
    frame: usize,
    /// The calls of the script's own functions that are under way.
    stack: Vec<Site>,
    /// The files that are being run, one within another.
    sourcing: Vec<usize>,
    /// The library call that is under way.
    origin: Origin,
    /// The table whose columns undefined names stand for, inside a verb or after `attach()`.
    mask: Option<Value>,
    attached: Option<Value>,
    /// The conditions of the branches that are under way.
    guards: Vec<Value>,
    loops: Vec<EventId>,
    /// The rows that each known `nrow()` counted.
    counts: FxHashMap<Key, Rows>,
    /// The state of the random numbers, if the script has set a seed.
    seed: Option<Key>,
    defined: Vec<(Rc<Function>, usize)>,
    called: FxHashSet<Site>,
    /// Inside a plot, a maximum is the end of an axis and no choice.
    drawing: bool,
    /// Inside a function that sees one row at a time, a summary learns nothing from other rows.
    rowwise: bool,
    serial: u64,
    steps: usize,
    depth: usize,
}

pub fn interpret(files: &[File], scripts: &[Script], file: usize) -> Trace {
    let frames = vec![Frame::default()];
    let mut interpreter = Interpreter { files, scripts, frames, ..Interpreter::default() };
    interpreter.run_file(file);
    interpreter.call_the_uncalled();
    interpreter.trace
}

impl Interpreter<'_> {
    fn run_file(&mut self, file: usize) {
        self.sourcing.push(file);
        for expr in self.scripts[file].iter().flatten() {
            let value = self.eval(expr);
            if expr.call_to(&["<-", "<<-", "%<>%", "for", "if", "{"]).is_none() {
                self.show(&value);
            }
        }
        self.sourcing.pop();
    }

    fn eval(&mut self, expr: &Expr) -> Value {
        if self.steps > MAX_STEPS || self.depth > MAX_RECURSION {
            let (steps, levels) = (count(MAX_STEPS), count(MAX_RECURSION));
            self.stop(format!("{steps} steps, or {levels} levels of evaluation"));
        }
        if self.trace.cut_short.is_some() {
            return Value::default();
        }
        self.depth += 1;
        let value = match expr {
            Expr::Symbol(name) => self.symbol(name),
            Expr::Text(text) => Value::text(vec![text.clone()]),
            &Expr::Number(whole) if whole.fract() == 0.0 => Value::known(whole as i64),
            Expr::Number(number) => Value::of(Shape::Plain, key_of(number.to_bits())),
            Expr::Flag(flag) => Value::flag(*flag),
            Expr::Null | Expr::Missing => Value::of(Shape::Null, 1),
            Expr::Function(function) => self.define(function),
            Expr::Call(call) => self.eval_call(call),
        };
        self.depth -= 1;
        self.steps += 1 + value.influences.len() + value.rows.cuts().count();
        value
    }

    fn eval_call(&mut self, call: &Call) -> Value {
        match call.name() {
            "{" => call.args.iter().fold(Value::default(), |_, arg| self.eval(&arg.value)),
            "<-" | "<<-" | "%<>%" => self.assignment(call),
            "if" => self.branch(call),
            "for" => self.for_loop(call),
            "while" | "repeat" => self.while_loop(call),
            "%do%" | "%dopar%" => self.foreach(call),
            "%>%" => self.pipe(call),
            "~" => self.formula(call),
            "$" | "@" => self.dollar(call),
            "[" | "[[" => self.subset(call),
            "+" | "-" | "*" | "/" | ":" | "!" | "&" | "&&" | "|" | "||" | "%in%" | "==" | "!="
            | "<" | "<=" | ">" | ">=" => self.operator(call),
            _ => self.call(call),
        }
    }

    fn stop(&mut self, limit: String) {
        self.trace.cut_short.get_or_insert(limit);
    }

    fn lookup(&self, name: &str) -> Option<&Value> {
        self.scopes().find_map(|frame| self.frames[frame].variables.get(name)).map(Rc::as_ref)
    }

    fn scopes(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.frame), |&frame| self.frames[frame].parent)
    }

    fn bind(&mut self, name: &Name, value: Value) {
        self.frames[self.frame].variables.insert(name.clone(), Rc::new(value));
    }

    fn symbol(&mut self, name: &Name) -> Value {
        let variable = self.lookup(name);
        if let Some(table) = &self.mask {
            let is_made = table.influences.iter().any(|made| made.column.as_ref() == Some(name));
            match variable.map(|value| &value.shape) {
                Some(Shape::Unbound(passed)) if &**name != "." => {
                    return self.column(table, passed);
                }
                Some(_) if is_made => return self.column(table, name),
                _ => {}
            }
        }
        match (variable, &**name, self.mask.as_ref().or(self.attached.as_ref())) {
            (Some(value), ..) => value.clone(),
            (_, "T" | "F", _) => Value::flag(&**name == "T"),
            (_, "pi" | "letters" | "LETTERS" | "break" | "next", _) => Value::default(),
            (_, ".SD" | ".data" | ".", Some(table)) => table.clone(),
            (_, ".N", Some(table)) => self.count(&table.rows.clone()),
            (_, _, Some(table)) => self.column(table, name),
            _ => unbound(name),
        }
    }

    /// For an expression that must be a table, so that an undefined name is not a column.
    fn eval_table(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Symbol(name) if !name.starts_with('.') && self.lookup(name).is_none() => {
                unbound(name)
            }
            _ => self.eval(expr),
        }
    }

    fn masked<T>(&mut self, table: &Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.mask.replace(table.plain());
        let result = work(self);
        self.mask = outer;
        result
    }

    /// Starts a library call, to which the events that follow belong.
    fn begin(&mut self, function: &str, package: &'static str, site: Site) {
        let stack = self.stack.iter().copied().chain([site]).collect();
        self.origin = Origin { function: function.into(), package, stack };
    }

    /// Records an event of the library call that is under way.
    fn record(&mut self, kind: Kind, rows: &Rows, columns: &[Name]) -> EventId {
        let (rows, columns, origin) = (rows.clone(), columns.to_vec(), self.origin.clone());
        self.trace.add(Event { kind, rows, columns, origin })
    }

    fn gap(&mut self, site: Site, what: impl Into<String>) -> Value {
        self.trace.gaps.insert((site, what.into()));
        Value::table(self.fresh())
    }

    fn fresh(&mut self) -> Key {
        self.serial += 1;
        key_of(("fresh", self.serial))
    }

    fn keeping(&self, mut value: Value, keep: impl Fn(Kind) -> bool) -> Value {
        value.influences.retain(|influence| keep(self.trace.kind(influence.event)));
        value
    }

    fn latest(&self, value: &Value, wanted: impl Fn(Kind) -> bool) -> Option<EventId> {
        value.events().filter(|&event| wanted(self.trace.kind(event))).max()
    }

    /// A value computed from many rows, which itself holds none.
    fn summary(&self, value: Value) -> Value {
        let value = Value { rows: Rows::default(), is_column: false, ..value.shaped(Shape::Plain) };
        self.keeping(value.unscoped(), |kind| {
            !matches!(kind, Kind::Copies | Kind::Random | Kind::Temporal | Kind::Unknown)
        })
    }
}

fn unbound(name: &Name) -> Value {
    Value::table(key_of(name)).shaped(Shape::Unbound(name.clone()))
}
