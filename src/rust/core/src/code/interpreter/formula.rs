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
    unwritten(target.map(Name::from), None)
}

/// A formula with two sides, which the script does not spell out.
fn unwritten(target: Option<Name>, predictors: Option<Vec<Name>>) -> Rc<Formula> {
    Rc::new(Formula { target, predictors, left: Some(Expr::Null), ..Formula::default() })
}

impl Interpreter<'_> {
    pub fn formula(&mut self, call: &Call) -> Value {
        let two_sided = call.args.len() > 1;
        // In `case_when()`, both sides are ordinary values.
        if two_sided && self.mask.is_some() && is_condition(call.arg(0)) {
            return self.arguments(&call.args).merged();
        }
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
        let settings = self.keeping(settings, Kind::is_tuning);
        let formula = Formula {
            target: left.as_ref().and_then(|left| left.names().pop()),
            predictors: names.iter().all(|name| &**name != ".").then_some(names),
            excluded,
            left,
            right: Some(right.clone()),
        };
        Value::of(Shape::Formula(Rc::new(formula)), key).influenced_by(&settings)
    }

    pub fn as_formula(&mut self, given: &Arguments) -> Value {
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
    pub fn formula_of(&self, fitted: &Value) -> Value {
        let Some(model) = fitted.as_model() else { return fitted.plain() };
        let learned =
            self.keeping(self.summary(fitted.clone()), |kind| kind == Kind::Fit && model.stepwise);
        learned.shaped(Shape::Formula(unwritten(model.target.clone(), model.predictors.clone())))
    }

    /// The variables of a formula that comes with no table, as in `lm(train$y ~ train$x)`.
    pub fn variables_of(&mut self, formula: &Formula) -> Value {
        let terms = formula.right.as_ref().filter(|_| formula.predictors.is_some());
        terms.map(|terms| self.eval(terms).plain()).unwrap_or_default()
    }

    /// The two sides of a formula as arguments, where it comes with no table: `roc(truth ~ guess)`.
    pub fn with_variables(&mut self, mut given: Arguments) -> Arguments {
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
    pub fn design(&mut self, given: &Arguments) -> Value {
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
