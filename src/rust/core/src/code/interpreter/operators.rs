//! Arithmetic, comparisons and logic, which is how scripts build ranges, masks and scores.

use super::Interpreter;
use super::arguments::Arguments;
use super::control::current_round;
use crate::code::cut::{Amount, Basis, Cut, Part, key_of};
use crate::code::rows::Rows;
use crate::code::syntax::Call;
use crate::code::trace::Kind;
use crate::code::value::{Index, Shape, Value};

impl Interpreter<'_> {
    pub fn operator(&mut self, call: &Call) -> Value {
        let (operator, left) = (call.name(), self.eval(call.arg(0)));
        if call.args.len() == 1 {
            return self.unary(operator, left);
        }
        let both = Arguments::of([left, self.eval(call.arg(1))]);
        if matches!(operator, "==" | "!=" | "-" | "&") && self.compares_predictions(&both) {
            self.begin(operator, "base", call.site);
            return Value { rows: both.merged().rows, is_column: true, ..self.score(&both) };
        }
        let (left, right) = (&both.0[0].value, &both.0[1].value);
        let mut merged = both.merged();
        merged.key = key_of((merged.key, operator));
        let rows = match operator {
            ":" => return span(left.amount(), right.amount()).influenced_by(&merged),
            "+" | "-" | "*" | "/" => return arithmetic(operator, left, right, merged),
            "&" | "&&" => self.selection(left).and(&self.selection(right)),
            "|" | "||" => self.selection(left).or(&self.selection(right)),
            "%in%" => self.membership(left, right),
            _ => match constant_comparison(operator, left, right) {
                Some(holds) => return Value::flag(holds),
                None => self.comparison(operator, left, right),
            },
        };
        merged.shaped(Value::index(rows, true).shape)
    }

    fn unary(&mut self, operator: &str, value: Value) -> Value {
        match (operator, &value.shape) {
            ("!", &Shape::Flag(flag)) => Value::flag(!flag),
            ("!", _) => self.complement(&value),
            ("-", &Shape::Span { first, last, negated }) => {
                let key = key_of((value.key, operator));
                Value { key, ..value.shaped(Shape::Span { first, last, negated: !negated }) }
            }
            ("-", Shape::Number(Amount { base: 0, offset })) => {
                Value::known(offset.saturating_neg())
            }
            ("-", Shape::Index(Index { is_mask: true, rows, .. }))
                if rows.cuts().any(Cut::is_random) =>
            {
                Value::index(Cut::new(Basis::NegatedMask, value.key).into(), false)
            }
            ("-", Shape::Constants { .. }) => value.shaped(Shape::Permutation),
            ("-", Shape::Plain) if value.is_column => value,
            ("-", _) => self.complement(&value),
            _ => value,
        }
    }

    fn membership(&self, left: &Value, right: &Value) -> Rows {
        let is_part = || right.rows != left.rows && right.rows.is_within(&left.rows);
        match &right.shape {
            Shape::Index(index) => index.rows.clone(),
            Shape::Plain if is_part() => right.rows.clone(),
            _ => self.division(left, Basis::Filter).with(Part::Label(right.key)).into(),
        }
    }

    fn comparison(&self, operator: &str, left: &Value, right: &Value) -> Rows {
        let varies = |value: &Value| {
            value.is_data() || self.latest(value, |kind| kind == Kind::Random).is_some()
        };
        let swapped = varies(right) && !varies(left) || left.key == current_round();
        let (vector, bound) = if swapped { (right, left) } else { (left, right) };
        let mut division = self.division(vector, Basis::Filter);
        let (rows, holds) = if matches!(operator, "==" | "!=") {
            if bound.key == current_round() {
                division.basis = Basis::Fold;
            }
            let (rows, is_same) = match (truth(bound), &vector.shape, bound.amount().value()) {
                (Some(flag), ..) => (self.selection(vector), flag),
                (_, Shape::Index(index), Some(bit @ (0 | 1))) => (index.rows.clone(), bit == 1),
                _ => (division.with(Part::Label(bound.key)).into(), true),
            };
            (rows, is_same == (operator == "=="))
        } else {
            (division.with(Part::Below(bound.key)).into(), operator.starts_with('<') != swapped)
        };
        if holds { rows } else { Rows::all().without(&rows) }
    }
}

fn truth(value: &Value) -> Option<bool> {
    match (&value.shape, value.name().map(|name| &**name)) {
        (&Shape::Flag(flag), _) => Some(flag),
        (_, Some(text @ ("TRUE" | "FALSE"))) => Some(text == "TRUE"),
        _ => None,
    }
}

/// Options of a script's own functions are mostly strings.
fn constant_comparison(operator: &str, left: &Value, right: &Value) -> Option<bool> {
    let same = left.name()? == right.name()?;
    matches!(operator, "==" | "!=").then_some(same == (operator == "=="))
}

pub fn span(first: Amount, last: Amount) -> Value {
    Value::of(Shape::Span { first, last, negated: false }, key_of((first, last)))
}

fn arithmetic(operator: &str, left: &Value, right: &Value, merged: Value) -> Value {
    if left.is_data() || right.is_data() {
        return merged;
    }
    let (a, b) = (left.amount(), right.amount());
    let amount = match (operator, a.value(), b.value()) {
        ("+", _, Some(b)) => a.plus(b),
        ("+", Some(a), _) => b.plus(a),
        ("-", _, Some(b)) => a.plus(b.saturating_neg()),
        ("*", Some(a), Some(b)) => Amount::known(a.saturating_mul(b)),
        _ => return merged,
    };
    match left.shape {
        Shape::Number(_) | Shape::Plain if !merged.has_rows() => {
            Value::number(amount).influenced_by(&merged)
        }
        _ => merged,
    }
}
