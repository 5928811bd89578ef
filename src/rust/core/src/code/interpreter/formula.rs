//! Model formulas: which column is the target, and which are predictors.

use std::rc::Rc;

use super::Interpreter;
use super::arguments::Arguments;
use super::columns::{drop_columns, predictors_in};
use crate::code::cut::key_of;
use crate::code::syntax::{Call, Expr, Name};
use crate::code::trace::Kind;
use crate::code::value::{Formula, Shape, Value};

/// The formula among the arguments, or the one in a recipe or in pasted text.
pub fn formula_in(given: &Arguments) -> Option<Rc<Formula>> {
    given.values().find_map(|value| match &value.shape {
        Shape::Formula(formula) => Some(formula.clone()),
        Shape::Recipe(recipe) => recipe.formula.clone(),
        Shape::Pasted(start) => Some(from_text(start)),
        _ => None,
    })
}

fn from_text(start: &str) -> Rc<Formula> {
    let target = start.split('~').next().map(str::trim).filter(|name| !name.is_empty());
    Rc::new(Formula {
        target: target.map(Name::from),
        left: Some(Expr::Null),
        ..Formula::default()
    })
}

impl Interpreter<'_> {
    pub(super) fn formula(&mut self, call: &Call) -> Value {
        let two_sided = call.args.len() > 1;
        let (left, right) =
            (two_sided.then(|| call.arg(0).clone()), call.arg(usize::from(two_sided)));
        let (mut excluded, mut sum) = (Vec::new(), right);
        while let Some(terms) = sum.call_to(&["+", "-"]) {
            if terms.name() == "-" {
                excluded.extend(terms.arg(1).names());
            }
            sum = terms.arg(0);
        }
        let names = right.names();
        self.steps += names.len();
        let key = key_of(&names);
        // A term may hold a setting, as `poly(x, degree)` does.
        let settings = names.iter().filter_map(|name| self.lookup(name));
        let settings = Value::merged(settings.filter(|value| two_sided && !value.has_rows()));
        let settings = self.keeping(settings, |kind| matches!(kind, Kind::Loop | Kind::Choice(_)));
        let formula = Formula {
            target: left.as_ref().and_then(|left| left.names().pop()),
            predictors: names.iter().all(|name| &**name != ".").then_some(names),
            excluded,
            left,
            right: Some(right.clone()),
        };
        let value = Value::of(Shape::Formula(Rc::new(formula)), key).influenced_by(&settings);
        // In `case_when()`, both sides are ordinary values.
        match self.mask {
            Some(_) if two_sided && is_condition(call.arg(0)) => {
                self.arguments(&call.args).merged()
            }
            _ => value,
        }
    }

    pub(super) fn as_formula(&mut self, given: &Arguments) -> Value {
        let first = given.at(0);
        let start = match (&first.shape, given.named("response").or(given.values().nth(1))) {
            (Shape::Formula(_), _) => return first,
            (Shape::Model(_), _) => return self.formula_of(&first),
            (_, Some(response)) => response.name().cloned(),
            (Shape::Pasted(start), _) => Some(start.clone()),
            _ => first.name().cloned(),
        };
        self.summary(given.merged()).shaped(Shape::Formula(from_text(&start.unwrap_or_default())))
    }

    /// Only a stepwise fit's formula was learned from its rows.
    pub(super) fn formula_of(&self, fitted: &Value) -> Value {
        let Some(model) = fitted.as_model() else { return fitted.plain() };
        let (target, predictors) = (model.target.clone(), model.predictors.clone());
        let formula = Formula { target, predictors, left: Some(Expr::Null), ..Formula::default() };
        let learned =
            self.keeping(self.summary(fitted.clone()), |kind| kind == Kind::Fit && model.stepwise);
        learned.shaped(Shape::Formula(Rc::new(formula)))
    }

    /// The variables of a formula that comes with no table, as in `lm(train$y ~ train$x)`.
    pub(super) fn variables_of(&mut self, formula: &Formula) -> Value {
        let terms = formula.right.as_ref().filter(|_| formula.predictors.is_some());
        terms.map(|terms| self.eval(terms).plain()).unwrap_or_default()
    }

    /// The two sides of a formula as arguments, where it comes with no table: `roc(truth ~ guess)`.
    pub(super) fn with_variables(&mut self, mut given: Arguments) -> Arguments {
        let Some(formula) = formula_in(&given).filter(|_| !given.merged().has_rows()) else {
            return given;
        };
        let origin = self.origin.clone();
        let sides: Vec<Value> =
            formula.left.iter().chain(&formula.right).map(|side| self.eval(side)).collect();
        self.origin = origin;
        given.0.extend(Arguments::of(sides).0);
        given
    }

    /// `model.matrix()`.
    pub(super) fn design(&mut self, given: &Arguments) -> Value {
        let data = self.data_of(given);
        match formula_in(given) {
            Some(formula) if data.has_rows() => {
                let data = drop_columns(data, &formula.excluded);
                predictors_in(data, &formula.target, &formula.predictors).unscoped()
            }
            Some(formula) => self.variables_of(&formula),
            None => data,
        }
    }
}

fn is_condition(expr: &Expr) -> bool {
    let tests = ["==", "!=", "<", "<=", ">", ">=", "&", "|", "!", "%in%", "is.na"];
    matches!(expr, Expr::Flag(_)) || expr.call_to(&tests).is_some()
}
