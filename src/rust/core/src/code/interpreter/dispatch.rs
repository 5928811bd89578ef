//! From a library function's role to the code that models it.

use std::rc::Rc;

use super::Interpreter;
use super::arguments::Arguments;
use crate::code::cut::{Basis, key_of};
use crate::code::library::{self, Entry};
use crate::code::syntax::{Call, Function, Site};
use crate::code::trace::Kind;
use crate::code::value::{Shape, Value};

impl Interpreter<'_> {
    /// The roles that take their arguments as expressions. `None` for the others.
    pub fn dispatch_lazily(&mut self, entry: &'static Entry, call: &Call) -> Option<Value> {
        let verb: fn(&mut Self, Value, &Call) -> Value = match entry.role {
            "ignore" => return Some(Value::default()),
            "load" => return Some(self.load(call)),
            "source" => return Some(self.source(call)),
            "try" => return Some(self.attempt(call)),
            "switch" => return Some(self.switch(call)),
            "replicate" => return Some(self.replicate(call)),
            "defer" => {
                let function =
                    Function { parameters: Vec::new(), body: call.arg(0).clone(), site: call.site };
                return Some(self.define(&Rc::new(function)));
            }
            "mutate" => Self::mutate,
            "mutate_each" => Self::mutate_each,
            "summarise" => Self::summarise,
            "group" => Self::group,
            "filter" => Self::filter,
            "slice" => Self::slice,
            "select" => Self::select,
            "pull" => Self::pull,
            "arrange" => |this, table, call| this.arrange(table, call, false),
            "top" => |this, table, call| this.arrange(table, call, true),
            "with" => |this, table, call| this.masked(&table, |this| this.eval(call.arg(1))),
            _ => return None,
        };
        let eval = if call.name() == "sort" { Self::eval } else { Self::eval_table };
        let table = eval(self, call.arg(0));
        Some(verb(self, table, call))
    }

    pub fn dispatch(&mut self, name: &str, mut given: Arguments, site: Site) -> Value {
        let entry = library::entries(name).iter().find(|entry| given.satisfy(entry));
        let bare = name.rsplit("::").next().unwrap_or(name);
        self.begin(bare, entry.map_or("", |entry| entry.package), site);
        let is_opted_out = given.named("data.table").is_some_and(|flag| !flag.is_true());
        let mut value = match entry {
            Some(entry) => {
                if matches!(entry.role, "supervised" | "score" | "tabulate") {
                    given = self.with_variables(given);
                }
                given.assign_slots(entry);
                self.perform(entry.role, given, site)
            }
            None => self.unknown(given),
        };
        if matches!(value.shape, Shape::Plain) && entry.is_none_or(|e| e.role != "same") {
            value.key = key_of((value.key, bare));
        }
        value.is_data_table |=
            entry.is_some_and(|entry| entry.package == "data.table") && !is_opted_out;
        value
    }

    fn perform(&mut self, role: &str, given: Arguments, site: Site) -> Value {
        match role {
            "read" => self.read(&given),
            "same" => self.same(&given),
            "round" => self.round(&given),
            "describe" => Value::of(Shape::Plain, given.merged().key),
            "names" => self.names(&given.at(0)),
            "row_names" => self.row_names(&given),
            "count" => self.length(&given.at(0)),
            "reduce" => self.summary(given.merged()),
            "concatenate" => self.concatenate(&given),
            "list" => self.list(given),
            "paste" => self.paste(&given),
            "formula" => self.as_formula(&given),
            "sequence" => self.sequence(&given),
            "repeat" => self.repeat(&given),
            "which" => self.which(given.at(0)),
            "is_missing" => self.is_missing(given.at(0)),
            "difference" | "anti_join" => self.difference(&given),
            "head" => self.end_rows(&given, true),
            "tail" => self.end_rows(&given, false),
            "order" => self.order(&given),

            "bind_rows" => self.bind_rows(&given.flattened()),
            "bind_columns" => self.bind_columns(&given),
            "join" => self.join(&given),
            "design" => self.design(&given),
            "across" => self.across(&given, site),
            "aggregate" => self.aggregate(&given),
            "ungroup" => Value { groups: Vec::new(), ..given.at(0) },
            "rename" => given.at(0).plain().unscoped(),

            "apply" => self.apply(given, false, site),
            "apply_margin" => self.apply_margin(given, site),
            "apply_pairs" => self.apply_pairs(given, site),
            "apply_groups" => self.apply_groups(&given, site),
            "do_call" => self.do_call(&given, site),
            "return" => self.leave(given.at(0)),
            "assign" => self.assign_by_name(&given, site),
            "get" => self.get_by_name(&given, site),
            "attach" => {
                self.attached = Some(given.at(0).plain());
                Value::default()
            }
            "opaque" => self.evaluate_text(&given, site),
            "show" | "draw" => {
                given.values().for_each(|value| self.show(value));
                if role == "show" { given.at(0) } else { Value::default() }
            }

            "seed" => {
                self.seed = Some(given.at(0).key);
                Value::default()
            }
            "random" => self.random_values(&given),
            "sample" => self.sample(&given),
            "sample_rows" => self.sample_rows(&given),
            "draw_index" => Value::index(self.draw(Basis::Random, &given).into(), false),
            "draw_mask" => Value::index(self.draw(Basis::Random, &given).into(), true),
            "draw_folds" => self.draw_parts(Basis::Fold, &given),
            "draw_parts" => self.draw_parts(Basis::Random, &given),
            "parts_in_order" => self.draw_parts(Basis::Position, &given),
            "split_table" => given.data().shaped(self.draw_parts(Basis::Random, &given).shape),
            "split_by" => self.split_by(&given),
            "split" => self.split(Basis::Random, &given),
            "split_in_order" => self.split(Basis::Position, &given),
            "folds" => self.split(Basis::Fold, &given),
            "training" | "testing" | "validation" => self.side(&given.at(0), role),

            "statistic" => self.summary_statistic(&given),
            "screen" => self.screen(&given),
            "extreme" => self.extreme(&given),
            "tabulate" => self.tabulate(&given),
            "correlate" => self.correlate(&given),
            "transform" => self.transform(&given),
            "scale" => self.scale(&given),
            "bin" => self.bin(&given),
            "transformer" => self.learn(Kind::Statistic, given.merged()).shaped(Shape::Transformer),
            "encoder" => Value::default().shaped(Shape::Transformer),
            "supervised" => self.supervised(&given),
            "oversample" => self.learn(Kind::Copies, self.data_of(&given)),
            "temporal" => self.learn(Kind::Temporal, given.merged()),
            "lookahead" => self.learn(Kind::Lookahead, given.merged()),
            "recipe" => self.recipe(&given),
            "step" => self.step(Kind::Statistic, &given),
            "supervised_step" => self.step(Kind::Supervised, &given),
            "oversample_step" => self.step(Kind::Copies, &given),
            "prepare" => self.prepare(&given),
            "bake" => self.bake(&given),

            "network" => Value::of(Shape::Network, self.fresh()),
            "fit" => self.fit(&given),
            "tune" => self.resample(&given, false),
            "cross_validate" => self.resample(&given, true),
            "fit_predict" => self.fit_predict(&given),
            "last_fit" => self.last_fit(&given),
            "refit" => self.refit(&given, false),
            "stepwise" => self.refit(&given, true),
            "predict" => self.predict(&given),
            "product" => self.product(&given),
            "evaluate" => {
                let predictions = self.predict(&given);
                self.score(&Arguments::of([predictions]))
            }
            "score" => self.score_call(&given),
            "best" => self.best(given.merged(), true),
            "choose" => self.choose(&given),

            // Row-wise functions, and verbs that were passed as values.
            _ => self.rowwise(&given),
        }
    }

    /// A recipe, a workflow or a network stays one as things are added to it.
    fn rowwise(&mut self, given: &Arguments) -> Value {
        let is_recipe =
            |value: &&Value| matches!(value.shape, Shape::Recipe(_) | Shape::Formula(_));
        let joins_learner =
            &*self.origin.function == "%>>%" && !given.values().all(|v| is_recipe(&v));
        // A model that is only passed along with some data, as to a benchmark, shapes none of it.
        let is_passed =
            |value: &&Value| given.at(0).has_rows() && !value.has_rows() && value.holds_model();
        let merged = Value::merged(given.values().filter(|value| !is_passed(value)));
        let parts = given.flattened();
        match (given.at(0).shape, parts.values().find(is_recipe)) {
            (Shape::Network, _) => Value::of(Shape::Network, merged.key),
            (Shape::Model(_), _) if !given.at(0).has_rows() => self.summary(merged),
            (Shape::Recipe(_), Some(recipe)) if !joins_learner => {
                recipe.clone().influenced_by(&self.keeping(merged, |kind| kind != Kind::Unknown))
            }
            (_, Some(recipe)) if !joins_learner && !merged.has_rows() => {
                merged.shaped(recipe.shape.clone())
            }
            _ => merged,
        }
    }

    /// A function that nothing describes. With a formula and data it fits, with a model and rows
    /// it predicts, with predictions and other rows it scores, and otherwise it works row by row.
    pub fn unknown(&mut self, given: Arguments) -> Value {
        let has_target = |v: &Value| matches!(&v.shape, Shape::Formula(f) if f.left.is_some());
        if self.compares_predictions(&given) {
            let function = self.origin.function.clone();
            if !function.is_empty() {
                self.gap(self.origin.site(), format!("`{function}()`, and takes it to be a score"));
            }
            return self.score(&given);
        }
        let (model, new) = (given.at(0), given.at(1));
        if model.as_model().is_some() && new.is_data() {
            return self.predictions(&model, Some(&new), &Value::default());
        }
        let value = if given.values().any(has_target) && given.data().has_rows() {
            given.data().shaped(Shape::Model(Rc::new(self.model(&given))))
        } else {
            self.rowwise(&given)
        };
        if !value.has_rows() || self.origin.function.is_empty() {
            return value;
        }
        let event = self.record(Kind::Unknown, &value.rows, &[]);
        value.after(event)
    }
}
