//! Fitting, resampling and predicting.

use std::rc::Rc;

use super::Interpreter;
use super::arguments::{Argument, Arguments};
use super::columns::{drop_columns, predictors_in};
use super::formula::formula_in;
use crate::code::library::Slot;
use crate::code::syntax::Expr;
use crate::code::trace::{Choice, Event, EventId, Kind, Model, Prediction};
use crate::code::value::{Shape, Value};

impl Interpreter<'_> {
    pub fn model(&mut self, given: &Arguments) -> Model {
        let origin = self.origin.clone();
        let (formula, at) = (formula_in(given).unwrap_or_default(), given.data_position());
        let mut data = at.map_or_else(|| self.variables_of(&formula), |at| given.at(at));
        self.origin = origin.clone();
        if let Some(subset) = given.get(Slot::Subset) {
            data = self.take_rows(&data, subset);
        }
        let named_target = given.get(Slot::Target).and_then(|y| y.name().or(y.columns.first()));
        let target = formula.target.as_ref().or(named_target).cloned();
        let listed = given.get(Slot::Predictors).and_then(Value::names).map(<[_]>::to_vec);
        let predictors = formula.predictors.clone().or(listed);
        data = predictors_in(drop_columns(data, &formula.excluded), &target, &predictors);
        let mut settings = Value::default();
        for (_, argument) in given.0.iter().enumerate().filter(|&(other, _)| Some(other) != at) {
            match (&argument.value.shape, argument.slot) {
                (Shape::Formula(_) | Shape::Pasted(_), _) | (_, Slot::Predictors) => {
                    data = data.influenced_by(&argument.value);
                }
                (Shape::Model(_), _) => {}
                (_, Slot::Other | Slot::Model) if !argument.value.is_data() => {
                    settings = settings.influenced_by(&argument.value);
                }
                _ => {}
            }
        }
        let mut settings = settings.all_events();
        settings.extend(self.early_stopping(given, &data));
        let (inputs, last_of_loop) = (data.all_events(), self.loops.last().copied());
        Model {
            rows: data.rows,
            target,
            predictors,
            inputs,
            settings,
            origin,
            last_of_loop,
            stepwise: false,
            watched: given.get(Slot::Watch).map(|set| (set.rows.clone(), set.all_events())),
        }
    }

    /// The last watched set that is not the training data decides when to stop.
    fn early_stopping(&mut self, given: &Arguments, data: &Value) -> Option<EventId> {
        let in_parameters = (given.values().filter_map(Value::as_list)).find_map(|list| {
            list.get("early_stopping_rounds").or(list.get("early_stopping_round"))
        });
        let stop = given.get(Slot::Stop).or(in_parameters)?;
        let watched = if stop.is_data() { stop } else { given.get(Slot::Watch)? };
        let watched = Arguments::of([watched.clone()]).flattened();
        let last = watched.values().filter(|set| set.is_data() && set.rows != data.rows).last()?;
        let is_on = stop.amount().value() != Some(0);
        is_on.then(|| self.record(Kind::Choice(Choice::EarlyStopping), &last.rows, &[]))
    }

    /// Whatever is read from a fitted model, such as its coefficients, was learned from its rows.
    fn fitted(&mut self, model: Model) -> Value {
        let event = self.record(Kind::Fit, &model.rows, model.target.as_slice());
        let value = Value::of(Shape::Plain, self.fresh()).after(event);
        value.shaped(Shape::Model(Rc::new(model)))
    }

    fn fit_on(&mut self, given: &Arguments) -> Value {
        let model = self.model(given);
        self.fitted(model)
    }

    pub fn fit(&mut self, given: &Arguments) -> Value {
        let first = given.at(0);
        if matches!(first.shape, Shape::Recipe(_)) && self.origin.package == "mlr3" {
            let prepared = self.prepare(given);
            return Value::list(Vec::new(), Some(self.bake(&Arguments::of([prepared]))));
        }
        let fitted = self.fit_on(given);
        let is_network = matches!(first.shape, Shape::Network) || given.named("epochs").is_some();
        let changed = given.0.first().filter(|_| is_network && !first.has_rows());
        if let Some(Argument { expr: Expr::Symbol(name), .. }) = changed {
            self.bind(name, fitted.clone());
        }
        fitted
    }

    /// A fit with a resampled score, which is reported at once if that is all the call is for.
    pub fn resample(&mut self, given: &Arguments, is_reported: bool) -> Value {
        let fitted = self.fit_on(given);
        let method =
            given.named("trControl").and_then(|control| control.as_list()?.get("method")?.name());
        let resamples = method.is_none_or(|method| &**method != "none");
        let Some(model) = fitted.as_model().filter(|_| resamples) else { return fitted };
        let event = self.record_prediction(model, None);
        let fitted = fitted.after(event);
        if is_reported {
            self.show(&fitted);
        }
        fitted
    }

    pub fn fit_predict(&mut self, given: &Arguments) -> Value {
        let fitted = self.fit_on(given);
        self.predictions(&fitted, given.get(Slot::New), &Value::default())
    }

    pub fn last_fit(&mut self, given: &Arguments) -> Value {
        let (mut given, split) = (given.clone(), given.data());
        if let Some(at) = given.data_position() {
            given.0[at].value = self.side(&split, "training");
        }
        let (fitted, test) = (self.fit(&given), self.side(&split, "testing"));
        let score = self.score_on(&fitted, &test);
        fitted.influenced_by(&score)
    }

    /// `step()`, `prune()` and `update()`.
    pub fn refit(&mut self, given: &Arguments, stepwise: bool) -> Value {
        let Some(old) = given.values().find_map(Value::as_model) else { return given.merged() };
        let mut model = Model::clone(old);
        if let Some(data) = given.named("data").filter(|data| data.has_rows()) {
            (model.rows, model.inputs) = (data.rows.clone(), data.all_events());
        }
        let settings =
            given.values().filter(|value| value.as_model().is_none() && !value.has_rows());
        model.settings.extend(Value::merged(settings).all_events());
        self.steps += model.settings.len();
        model.stepwise |= stepwise;
        if stepwise || formula_in(given).is_some() {
            model.predictors = None;
        }
        self.fitted(model)
    }

    pub fn predict(&mut self, given: &Arguments) -> Value {
        let object = given.get(Slot::Model).or(given.values().find(|v| v.as_model().is_some()));
        let object = object.cloned().unwrap_or_default();
        let is_new = |given: &&Argument| given.slot == Slot::New && given.value.has_rows();
        let mut new = given.0.iter().find(is_new).map(|given| match given.value.shape {
            Shape::Split(_) if self.origin.package == "leakguard" => {
                self.side(&given.value, "testing")
            }
            _ => given.value.plain(),
        });
        if new.is_none() && given.named("valid").is_some_and(Value::is_true) {
            let watched = object.as_model().and_then(|model| model.watched.clone());
            new = watched.map(|(rows, inputs)| {
                inputs.into_iter().fold(Value { rows, ..Value::default() }, Value::after)
            });
        }
        if let (Some(table), Some(subset)) = (&new, given.get(Slot::Subset)) {
            new = Some(self.take_rows(table, subset));
        }
        let others =
            given.0.iter().filter(|given| given.slot != Slot::Model && !given.value.has_rows());
        let settings = Value::merged(others.map(|given| &given.value));
        match (&object.shape, new) {
            (Shape::Model(_), new) => self.predictions(&object, new.as_ref(), &settings),
            (Shape::Transformer, Some(new)) => new.influenced_by(&self.summary(object)),
            (Shape::Transformer, None) => object.plain(),
            // What an unknown function made of some rows, and can predict, was fitted on them.
            (_, new) if object.is_data() => {
                let fitted = self.fit_on(&Arguments::of([object]));
                self.predictions(&fitted, new.as_ref(), &settings)
            }
            (_, new) => {
                self.gap(self.origin.site(), "predictions of a model whose fit was not found");
                new.unwrap_or_default()
            }
        }
    }

    /// Rows times coefficients are predictions made by hand.
    pub fn product(&mut self, given: &Arguments) -> Value {
        let (new, weights) = (given.at(0), given.at(1));
        let fit = self.latest(&weights, |kind| matches!(kind, Kind::Fit | Kind::Supervised));
        let Some(fit) = fit.filter(|_| new.is_data() && !weights.has_rows()) else {
            return given.merged();
        };
        let Event { rows, origin, .. } = self.trace.events[fit].clone();
        let model = Shape::Model(Rc::new(Model { rows, origin, ..Model::default() }));
        self.predictions(&Value::default().shaped(model), Some(&new), &weights).influenced_by(&new)
    }

    /// For `new` rows, or else by resampling the model's own.
    fn record_prediction(&mut self, model: &Rc<Model>, new: Option<Value>) -> EventId {
        let resampled = new.is_none();
        let inputs = new.iter().flat_map(Value::all_events).collect();
        let rows = new.map_or(model.rows.clone(), |new| new.rows);
        let has_ended = model.last_of_loop.is_some_and(|event| !self.loops.contains(&event));
        let model = model.clone();
        let model_is_stale = has_ended && !self.loops.is_empty();
        let kind = if resampled { Kind::Resampled } else { Kind::Prediction };
        let event = self.record(kind(self.trace.predictions.len()), &rows, &[]);
        self.trace.predictions.push(Prediction { model, rows, inputs, resampled, model_is_stale });
        event
    }

    pub fn predictions(&mut self, fitted: &Value, new: Option<&Value>, settings: &Value) -> Value {
        let Some(model) = fitted.as_model() else { return Value::default() };
        let rows = new.map_or(&model.rows, |new| &new.rows).clone();
        let used =
            predictors_in(new.cloned().unwrap_or_default(), &model.target, &model.predictors);
        // Earlier predictions that were stored beside the new rows are no input of this model.
        let used = Value { rows: rows.clone(), ..self.keeping(used, |kind| kind != Kind::Fit) };
        let event = self.record_prediction(model, Some(used));

        let learned =
            self.keeping(fitted.plain(), |kind| matches!(kind, Kind::Fit | Kind::Choice(_)));
        let value = Value { rows, is_column: true, ..learned.influenced_by(settings) };
        let shaping = model.settings.iter().chain(&model.inputs).copied();
        shaping.filter(|&it| self.trace.kind(it).is_tuning()).fold(value, Value::after).after(event)
    }
}
