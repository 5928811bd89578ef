//! Recipes and mlr3's pipeline operators, whose steps learn only when they are prepared.

use std::rc::Rc;

use super::Interpreter;
use super::arguments::Arguments;
use super::formula::formula_in;
use crate::code::library::Slot;
use crate::code::trace::Kind;
use crate::code::value::{Recipe, Shape, Value};

fn recipe_in(value: &Value) -> Recipe {
    match &value.shape {
        Shape::Recipe(recipe) => Recipe::clone(recipe),
        _ => Recipe::default(),
    }
}

impl Interpreter<'_> {
    pub fn recipe(&mut self, given: &Arguments) -> Value {
        let template = given.data().plain();
        let recipe = Recipe { formula: formula_in(given), template, ..Recipe::default() };
        let formulas = given.values().filter(|value| matches!(value.shape, Shape::Formula(_)));
        Value::merged(formulas).shaped(Shape::Recipe(Rc::new(recipe)))
    }

    pub fn step(&mut self, kind: Kind, given: &Arguments) -> Value {
        let mut recipe = recipe_in(&given.at(0));
        recipe.steps.push((kind, self.origin.clone()));
        self.steps += recipe.steps.len();
        given.at(0).shaped(Shape::Recipe(Rc::new(recipe)))
    }

    pub fn prepare(&mut self, given: &Arguments) -> Value {
        let mut recipe = recipe_in(&given.at(0));
        if let Some(training) = given.get(Slot::Data) {
            recipe.template = training.plain();
        }
        // The fault lies where the rows are chosen, so the events are at this call.
        let preparing = self.origin.clone();
        for (kind, step) in std::mem::take(&mut recipe.steps) {
            (self.origin.function, self.origin.package) = (step.function, step.package);
            recipe.template = self.learn(kind, recipe.template);
        }
        self.origin = preparing;
        recipe.prepared = true;
        given.at(0).shaped(Shape::Recipe(Rc::new(recipe)))
    }

    /// Steps that add rows are skipped for new data.
    pub fn bake(&mut self, given: &Arguments) -> Value {
        let recipe = recipe_in(&given.at(0));
        match given.get(Slot::New) {
            Some(new) => new.plain().influenced_by(&self.summary(recipe.template)),
            None if recipe.prepared => recipe.template,
            None => given.merged(),
        }
    }
}
