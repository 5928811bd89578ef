//! dplyr's verbs and their kin, whose arguments are evaluated among a table's columns.

use super::Interpreter;
use super::arguments::Arguments;
use super::columns::{drop_columns, keep_columns};
use crate::code::library::Slot;
use crate::code::syntax::{Arg, Call, Expr, Name, Site};
use crate::code::trace::Kind;
use crate::code::value::{Shape, Value};

/// The group of `rowwise()`, which no column can be called.
const EACH_ROW: &str = "";

fn rest(call: &Call) -> &[Arg] {
    call.args.get(1..).unwrap_or_default()
}

fn with_groups(mut table: Value, call: &Call) -> Value {
    let by = rest(call).iter().filter(|arg| arg.is(".by"));
    table.groups.extend(by.flat_map(|arg| arg.value.names()));
    table
}

impl Interpreter<'_> {
    fn eval_in(&mut self, table: &Value, expr: &Expr) -> Value {
        let rowwise = self.rowwise || table.groups.iter().any(|group| &**group == EACH_ROW);
        let outer = std::mem::replace(&mut self.rowwise, rowwise);
        let value = self.masked(table, |this| this.eval(expr));
        self.rowwise = outer;
        value
    }

    pub fn mutate(&mut self, table: Value, call: &Call) -> Value {
        let groups = table.groups.clone();
        let is_split = matches!(table.shape, Shape::Split(_));
        let mut table = with_groups(if is_split { table } else { table.plain() }, call);
        // `within()` takes a block of assignments.
        let block = call.arg(1).call_to(&["{"]).map(|block| &block.args[..]);
        for arg in block.unwrap_or(rest(call)).iter().filter(|arg| !arg.is(".by")) {
            let (name, expr) = match arg.value.call_to(&["<-", ":="]) {
                Some(set) => (self.new_column(set.arg(0).names().first()), set.arg(1)),
                None => (arg.name.clone(), &arg.value),
            };
            let value = match expr.call_to(&["map", "map_dbl", "lapply"]).filter(|_| is_split) {
                Some(each) => self.over_splits(&table, each),
                None => self.eval_in(&table, expr),
            };
            table = match name {
                Some(name) => self.with_column(table, &name, &value, true),
                None => table.influenced_by(&value),
            };
        }
        Value { groups, ..table }
    }

    /// `mutate(folds, fit = map(splits, f))`.
    fn over_splits(&mut self, folds: &Value, each: &Call) -> Value {
        let function = self.eval(each.arg(1));
        self.invoke(&function, Arguments::of([folds.clone()]), each.site)
    }

    pub fn mutate_each(&mut self, table: Value, call: &Call) -> Value {
        let skipped = if matches!(call.name(), "mutate_at" | "mutate_if") { 2 } else { 1 };
        let Some(function) = call.args.get(skipped) else { return table };
        let value = self.on_columns(&table, &function.value, call.site);
        table.plain().influenced_by(&value)
    }

    /// Applies a function, a formula, or a list of them to the columns of a table.
    fn on_columns(&mut self, table: &Value, function: &Expr, site: Site) -> Value {
        if let Some(several) = function.call_to(&["list", "funs", "c"]) {
            let apply = |Arg { value, .. }: &Arg| match value {
                Expr::Call(body) if several.name() == "funs" => {
                    self.on_columns(table, &Expr::call("~", [value.clone()], body.site), site)
                }
                _ => self.on_columns(table, value, site),
            };
            return Value::merged(&Vec::from_iter(several.args.iter().map(apply)));
        }
        let given = self.arguments(&[Arg::unnamed(function.clone())]);
        let Some(function) = given.0.first().and_then(|given| self.function_in(given)) else {
            return table.clone();
        };
        let mut column = Value { is_column: true, ..table.plain() };
        column.read(&table.groups);
        self.masked(table, |this| this.invoke(&function, Arguments::of([column]), site))
    }

    pub fn across(&mut self, given: &Arguments, site: Site) -> Value {
        let table = self.mask.clone().unwrap_or_default();
        let Some(function) = given.in_slot(Slot::Function) else { return table };
        let mut value = self.on_columns(&table, &function.expr, site);
        let keeps_names = given.named(".names").is_none() && function.value.as_list().is_none();
        let columns = given.in_slot(Slot::Predictors).filter(|_| keeps_names);
        let Some(names) = columns.and_then(|it| self.listed_columns(&it.expr)) else {
            return value;
        };
        value.influences.retain(|influence| !table.influences.contains(influence));
        names.iter().fold(table, |table, name| self.with_column(table, name, &value, false))
    }

    /// The columns of a selection, if it simply lists them.
    fn listed_columns(&self, expr: &Expr) -> Option<Vec<Name>> {
        match expr {
            Expr::Text(name) => Some(vec![name.clone()]),
            Expr::Symbol(name) => match self.lookup(name) {
                Some(value) if value.influences.is_empty() => value.names().map(<[Name]>::to_vec),
                Some(_) => None,
                None => Some(vec![name.clone()]),
            },
            _ => {
                let parts = expr.call_to(&["c", "all_of", "any_of", "one_of", "vars"])?.args.iter();
                let lists: Option<Vec<_>> =
                    parts.map(|arg| self.listed_columns(&arg.value)).collect();
                Some(lists?.concat())
            }
        }
    }

    pub fn summarise(&mut self, table: Value, call: &Call) -> Value {
        let mut table = with_groups(table, call);
        self.begin(call.name(), "dplyr", call.site);
        if matches!(call.name(), "count" | "tabulate") {
            table.groups.extend(rest(call).iter().flat_map(|arg| arg.value.names()));
            let counts = self.statistic(Kind::Screen, table.clone());
            return self.summarised(&table, counts);
        }
        let mut summary = Value::default();
        for arg in rest(call).iter().filter(|arg| !arg.is(".by") && !arg.is(".groups")) {
            let value = match call.name().contains('_') {
                true => self.on_columns(&table, &arg.value, call.site),
                false => self.eval_in(&table, &arg.value),
            };
            summary = summary.influenced_by(&value.unscoped());
        }
        self.summarised(&table, summary)
    }

    pub fn group(&mut self, table: Value, call: &Call) -> Value {
        let groups = match call.name() {
            "rowwise" => vec![EACH_ROW.into()],
            _ => rest(call).iter().flat_map(|arg| arg.value.names()).collect(),
        };
        Value { groups, ..table.plain() }
    }

    pub fn filter(&mut self, table: Value, call: &Call) -> Value {
        let mut table = table.plain();
        for (at, arg) in rest(call).iter().enumerate() {
            let is_selection =
                arg.is("select") || call.name() == "subset" && at == 1 && arg.name.is_none();
            if is_selection {
                table = self.select_by(table, std::slice::from_ref(arg));
            } else if !arg.value.is_missing() && (arg.name.is_none() || arg.is("subset")) {
                let condition = self.eval_in(&table, &arg.value);
                self.begin(call.name(), "dplyr", call.site);
                table = self.take_rows(&table, &condition);
            }
        }
        table
    }

    pub fn slice(&mut self, table: Value, call: &Call) -> Value {
        let index = self.eval(call.arg(1));
        self.begin(call.name(), "dplyr", call.site);
        let taken = self.take_rows(&table, &index);
        self.end_of_ranking(taken, Some(&index))
    }

    pub fn select(&mut self, table: Value, call: &Call) -> Value {
        self.select_by(table.plain(), rest(call))
    }

    fn select_by(&mut self, mut table: Value, args: &[Arg]) -> Value {
        let mut listed = Some(Vec::new());
        for arg in args {
            let negated = arg.value.call_to(&["-", "!"]).filter(|call| call.args.len() == 1);
            match (negated, self.listed_columns(negated.map_or(&arg.value, |call| call.arg(0)))) {
                (Some(_), Some(names)) => table = drop_columns(table, &names),
                (None, Some(names)) => listed.iter_mut().for_each(|all| all.extend(names.clone())),
                (_, None) => {
                    let chosen = self.eval_in(&Value::default(), &arg.value).plain();
                    table = self.choose_columns(table, &chosen);
                    listed = None;
                }
            }
        }
        let table = match listed.filter(|names| !names.is_empty()) {
            Some(names) => keep_columns(table, &names),
            None => table,
        };
        let renames = args.iter().any(|arg| arg.name.is_some() && !arg.is("select"));
        if renames { table.unscoped() } else { table }
    }

    pub fn pull(&mut self, table: Value, call: &Call) -> Value {
        match self.listed_columns(call.arg(1)).as_deref() {
            Some([name]) => self.column(&table, name),
            _ => Value { is_column: table.has_rows(), ..table.plain().unscoped() },
        }
    }

    /// Sorting scores ranks them; with `takes_top`, the best are then kept.
    pub fn arrange(&mut self, table: Value, call: &Call, takes_top: bool) -> Value {
        if table.has_rows() || matches!(table.shape, Shape::Index(_)) {
            return table;
        }
        self.begin(call.name(), "dplyr", call.site);
        let ranked = self.best(table.clone(), takes_top);
        let choice = self.keeping(ranked, |kind| matches!(kind, Kind::Choice(_)));
        table.plain().influenced_by(&choice)
    }
}
