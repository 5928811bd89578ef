//! `$`, `[` and `[[`, with data.table's forms of `[`.

use super::Interpreter;
use super::arguments::Arguments;
use super::columns::drop_columns;
use crate::code::cut::{Amount, Basis, Cut, Part, key_of};
use crate::code::syntax::{Call, Expr, Name};
use crate::code::trace::{Event, Kind};
use crate::code::value::{List, Shape, Value};

/// Fields in which libraries return a whole table.
const TABLE_FIELDS: [&str; 8] =
    ["data", "dt", "ximp", "X", "syn_data", "completeObs", "imputations", "splits"];
/// Fields that hold the model itself.
const MODEL_FIELDS: [&str; 8] =
    ["finalModel", "best.model", "fit", "leader", "model_ids", "model", "call", ".workflow"];
/// Fields that hold a resampled score.
const SCORE_FIELDS: [&str; 7] =
    ["results", "resample", "pred", "cvm", "evaluation_log", "best.performance", "performances"];

impl Interpreter<'_> {
    pub fn dollar(&mut self, call: &Call) -> Value {
        let object = self.eval_table(call.arg(0));
        self.begin("$", "base", call.site);
        call.arg(1).name().map(|name| self.field(&object, name)).unwrap_or_default()
    }

    pub fn field(&mut self, object: &Value, name: &Name) -> Value {
        match &object.shape {
            Shape::List(list) => list.get(name).cloned().unwrap_or_else(|| any_item(list)),
            Shape::Parts(cut) => self.part(object, cut.with(Part::Label(key_of(name)))),
            Shape::Split(_) if name.starts_with("train") || &**name == "development" => {
                self.side(object, "training")
            }
            Shape::Index(_) if &**name == "train_idx" => self.complement(object),
            Shape::Split(_) if &**name == "data" => object.plain(),
            Shape::Split(_) | Shape::Index(_) => object.clone(),
            Shape::Transformer => object.plain(),
            Shape::Model(_) if MODEL_FIELDS.contains(&&**name) => object.clone(),
            Shape::Model(_) if matches!(&**name, "formula" | "terms") => self.formula_of(object),
            Shape::Model(_) if !object.has_rows() => {
                if SCORE_FIELDS.contains(&&**name) {
                    self.show(object);
                }
                self.keeping(object.plain(), |kind| !matches!(kind, Kind::Resampled(_)))
            }
            _ if &**name == "confusion" && self.is_prediction(object) => {
                self.score(&Arguments::of([object.clone()]))
            }
            _ if TABLE_FIELDS.contains(&&**name) && !object.is_column && self.is_bundle(object) => {
                object.plain()
            }
            _ if object.has_rows() => self.column(object, name),
            _ => self.entry_of_summary(object, name),
        }
    }

    /// Whether a library function that may return a list made this value.
    fn is_bundle(&self, object: &Value) -> bool {
        self.latest(object, |kind| kind != Kind::Random).is_some()
    }

    /// One column of a correlation matrix is a statistic of that column, which may be the target.
    fn entry_of_summary(&mut self, summary: &Value, name: &Name) -> Value {
        let mut entry = self.column(summary, name);
        entry.key = key_of((summary.key, name));
        for influence in &mut entry.influences {
            let event = &self.trace.events[influence.event];
            if &*event.origin.function == "cor" && event.columns.is_empty() {
                influence.event =
                    self.trace.add(Event { columns: vec![name.clone()], ..event.clone() });
            }
        }
        entry.tidied()
    }

    pub fn subset(&mut self, call: &Call) -> Value {
        let indices: Vec<&Expr> = (call.args.iter().skip(1))
            .filter(|arg| arg.name.is_none() || arg.is("i") || arg.is("j"))
            .map(|arg| &arg.value)
            .collect();
        let object =
            if indices.len() > 1 { self.eval_table(call.arg(0)) } else { self.eval(call.arg(0)) };
        let is_table = object.has_rows() && !object.is_column;
        let index = |this: &mut Self, expr: &Expr| {
            let compares =
                matches!(expr, Expr::Call(_)) && expr.call_to(&["-", "!", ":", "c"]).is_none();
            let eval = |this: &mut Self| this.eval(expr);
            let value = if is_table && compares { this.masked(&object, eval) } else { eval(this) };
            this.begin("[", "base", call.site);
            value
        };
        match indices[..] {
            [] => object,
            [only] => {
                let only = index(self, only);
                self.element(&object, &only, call.name() == "[[")
            }
            [rows, columns, ..] => {
                let rows = index(self, rows);
                if let Some(result) = self.data_table(&object, &rows, columns, call) {
                    return result;
                }
                let chosen = index(self, columns);
                match (&object.shape, rows.is_null()) {
                    (Shape::Index(_), true) => object,
                    (Shape::Index(_), false) => self.element(&object, &rows, false),
                    _ => self.cells(&object, &rows, &chosen, columns),
                }
            }
        }
    }

    fn cells(&mut self, table: &Value, rows: &Value, chosen: &Value, written: &Expr) -> Value {
        let table = Value { is_column: false, ..table.plain() };
        let mut taken = match rows.name() {
            _ if rows.is_null() => table,
            Some(name) if !table.has_rows() => self.entry_of_summary(&table, name),
            _ => self.take_rows(&table, rows),
        };
        if !chosen.is_null() {
            taken = self.choose_columns(drop_columns(taken, &self.excluded(written)), chosen);
        }
        if taken.is_column {
            taken.read(&rows.columns);
        }
        taken
    }

    /// The columns that `!names(x) %in% ...`, `names(x) != ...` or `setdiff(names(x), ...)` drop.
    fn excluded(&self, written: &Expr) -> Vec<Name> {
        if written.call_to(&["!", "-", "!=", "setdiff"]).is_none() {
            return Vec::new();
        }
        let resolve = |name: Name| match self.lookup(&name).and_then(Value::names) {
            Some(names) => names.to_vec(),
            None => vec![name],
        };
        written.names().into_iter().flat_map(resolve).collect()
    }

    /// `object[index]`, or with `is_single`, `object[[index]]`.
    pub fn element(&mut self, object: &Value, index: &Value, is_single: bool) -> Value {
        let decided = self.keeping(index.clone(), |kind| matches!(kind, Kind::Choice(_)));
        match (&object.shape, index.name()) {
            (Shape::List(_) | Shape::Parts(_) | Shape::Model(_), Some(name)) => {
                self.field(object, name)
            }
            (Shape::List(list), _) => match index.position().and_then(|at| list.items.get(at)) {
                Some((_, item)) => item.clone(),
                None if is_single || matches!(index.shape, Shape::Number(_)) => {
                    any_item(list).influenced_by(&decided)
                }
                None => object.clone(),
            },
            (&Shape::Parts(cut), _) => self.parts_at(object, cut, index),
            (Shape::Split(_) | Shape::Model(_), _) => object.clone(),
            (Shape::Index(_), _) if is_single => object.clone(),
            // `dim(x)[1]` is the number of rows.
            (Shape::Number(_), _) if index.amount().value() == Some(1) => object.clone(),
            (Shape::Index(_) | Shape::Permutation | Shape::Span { .. }, _) => {
                let is_range = matches!(object.shape, Shape::Span { .. });
                let basis = if is_range { Basis::Position } else { Basis::Random };
                let within = self.anchored(&self.selection(index), object.key, basis);
                let rows = self.selection(object).and(&within);
                Value::index(rows, false).influenced_by(&Value::merged([object, index]))
            }
            (Shape::Text(_), _) if index.influences.is_empty() => object.plain(),
            _ if selects_rows(object, index, is_single) => self.take_rows(object, index),
            _ => {
                let chosen = self.choose_columns(object.clone(), index);
                Value { is_column: chosen.is_column && (is_single || object.is_column), ..chosen }
            }
        }
    }

    fn parts_at(&mut self, parts: &Value, cut: Cut, index: &Value) -> Value {
        let negated = match &index.shape {
            Shape::Index(others) => others.rows.cuts().find_map(|other| match other.part {
                Part::Range(first, _) if !other.inside => Some(Value::number(first).key),
                _ => None,
            }),
            Shape::Number(Amount { base: 0, offset: at @ ..0 }) => {
                Some(Value::known(at.saturating_neg()).key)
            }
            _ => None,
        };
        let cut = cut.with(Part::Label(negated.unwrap_or(index.key)));
        self.part(parts, if negated.is_some() { cut.opposite() } else { cut })
    }

    pub fn part(&mut self, parts: &Value, cut: Cut) -> Value {
        let index = Value::index(cut.into(), false);
        if parts.has_rows() { self.take_rows(parts, &index) } else { index }
    }

    /// `table[rows, name := value, by]` and `table[rows, .(summary), by]`.
    fn data_table(&mut self, table: &Value, rows: &Value, j: &Expr, call: &Call) -> Option<Value> {
        let by = call.args.iter().find(|arg| arg.is("by") || arg.is("keyby"));
        let mut grouped = table.plain();
        grouped.groups = by.map(|arg| arg.value.names()).unwrap_or_default();
        let Some(update) = j.call_to(&[":="]) else {
            if by.is_none() && j.call_to(&[".", "list"]).is_none() {
                return None;
            }
            let taken = self.take_rows(&grouped, rows);
            let Expr::Call(j) = j else { return Some(taken) };
            let value = self.masked(&taken, |this| match j.name() {
                "." | "list" => this.arguments(&j.args).merged(),
                _ => this.eval_call(j),
            });
            let value = if value.has_rows() { value } else { self.summarised(&taken, value) };
            return Some(Value { is_column: false, ..value });
        };
        let taken = self.take_rows(&grouped, rows);
        let mut updated = table.plain();
        let pairs: Vec<(Option<Name>, &Expr)> = match update.args.first()?.name {
            Some(_) => update.args.iter().map(|arg| (arg.name.clone(), &arg.value)).collect(),
            None => vec![(self.new_column(update.arg(0).name()), update.arg(1))],
        };
        for (name, expr) in pairs {
            let value = self.masked(&taken, |this| this.eval(expr));
            updated = match name {
                Some(name) => self.with_column(updated, &name, &value, rows.is_null()),
                None => updated.influenced_by(&value.unscoped()),
            };
        }
        self.assign(call.arg(0), updated.clone(), false);
        Some(updated)
    }
}

/// With one index, a table gives columns, unless the index is plainly about rows.
fn selects_rows(object: &Value, index: &Value, is_single: bool) -> bool {
    match &index.shape {
        Shape::Text(_) => false,
        _ if !object.has_rows() || object.is_column => true,
        _ if is_single => false,
        _ if object.is_data_table => true,
        Shape::Index(selected) => index.is_data() || selected.rows.cuts().any(Cut::is_random),
        _ => false,
    }
}

fn any_item(list: &List) -> Value {
    list.any.clone().unwrap_or_else(|| Value::any_of(list.values().cloned()))
}
