//! Random draws, and the functions that split rows.

use super::Interpreter;
use super::arguments::Arguments;
use crate::code::cut::{Amount, Basis, Cut, Part, key_of};
use crate::code::library::Slot;
use crate::code::rows::Rows;
use crate::code::trace::Kind;
use crate::code::value::{Index, Shape, Value};

/// `sample()` with replacement from at most this many values deals labels, not row numbers.
const MAX_LABELS: i64 = 20;

impl Interpreter<'_> {
    /// The rows that an argument holds or counts.
    fn population(&self, value: &Value) -> Option<Rows> {
        match &value.shape {
            Shape::Number(last) | Shape::Span { last, .. } => self.counted(*last, 0).cloned(),
            Shape::Index(index) => Some(index.rows.clone()),
            _ => value.has_rows().then(|| value.rows.clone()),
        }
    }

    /// A new random split. After the same seed, the same draw from the same rows is the same split.
    pub fn draw(&mut self, basis: Basis, given: &Arguments) -> Cut {
        let population = given.values().find_map(|value| self.population(value));
        let population =
            population.map(|rows| rows.map_cuts(|cut| (cut.basis != Basis::Filter).then_some(cut)));
        let copies = self.latest(&given.merged(), |kind| kind == Kind::Copies);
        let split = match self.seed {
            Some(seed) => key_of((seed, &self.origin.function, population, copies)),
            None => self.fresh(),
        };
        self.seed = self.seed.map(key_of);
        self.trace.splits.entry(split).or_insert_with(|| self.origin.clone());
        Cut::new(basis, split)
    }

    /// Random numbers or labels, by which rows may later be divided.
    pub fn random_values(&mut self, given: &Arguments) -> Value {
        let split = self.draw(Basis::Random, given).split;
        let event = self.record(Kind::Random, &Rows::default(), &[split.to_string().into()]);
        Value { key: split, ..Value::default().after(event) }
    }

    pub fn sample(&mut self, given: &Arguments) -> Value {
        let from = given.get(Slot::Data).cloned().unwrap_or_else(|| given.at(0));
        let size = given.get(Slot::Size).map(Value::amount);
        let repeats = given.get(Slot::Replace).is_some_and(Value::is_true);
        let length = match from.shape {
            Shape::Number(last) | Shape::Span { first: Amount::ONE, last, .. } => Some(last),
            _ => None,
        };
        let is_few = length.is_some_and(|length| match length.value() {
            Some(length) => length <= MAX_LABELS,
            None => {
                self.counted(length, 0).is_none()
                    && size.is_some_and(|n| n != length && self.counted(n, 0).is_some())
            }
        });
        let is_shuffle = !repeats && (size.is_none() || size == length);
        match &from.shape {
            Shape::Constants { logical: true } => {
                Value::index(self.draw(Basis::Random, given).into(), true)
            }
            Shape::Constants { .. } | Shape::Text(_) => self.random_values(given),
            _ if is_few && repeats => self.random_values(given),
            Shape::Index(_) | Shape::Plain if is_shuffle && self.population(&from).is_some() => {
                from
            }
            _ if is_shuffle => self.random_values(given).shaped(Shape::Permutation),
            _ => {
                let rows = self.candidates(&from).and(&self.draw(Basis::Random, given).into());
                let key = key_of(&rows);
                Value::of(Shape::Index(Index { rows, is_mask: false, repeats }), key)
            }
        }
    }

    pub fn sample_rows(&mut self, given: &Arguments) -> Value {
        let table = given.data().plain();
        let repeats = given.get(Slot::Replace).is_some_and(Value::is_true);
        let is_all =
            |size: Amount| size == Amount::ONE || self.counted(size, 0) == Some(&table.rows);
        if !repeats && given.get(Slot::Size).is_none_or(|size| is_all(size.amount())) {
            return table;
        }
        let rows = self.draw(Basis::Random, given).into();
        self.take_rows(&table, &Value::of(Shape::Index(Index { rows, is_mask: false, repeats }), 1))
    }

    pub fn draw_parts(&mut self, basis: Basis, given: &Arguments) -> Value {
        // `createFolds(list = FALSE)` gives each row the number of its fold.
        if given.named("list").is_some_and(|list| !list.is_true()) {
            return self.random_values(given);
        }
        let cut = self.draw(basis, given);
        Value::of(Shape::Parts(cut), cut.split)
    }

    pub fn split_by(&mut self, given: &Arguments) -> Value {
        let (whole, by) = (given.at(0), given.at(1));
        let cut = self.division(&by, Basis::Filter);
        if !whole.is_data() {
            return Value::of(Shape::Parts(Cut { basis: Basis::Fold, ..cut }), cut.split);
        }
        whole.shaped(Shape::Parts(cut))
    }

    pub fn split(&mut self, basis: Basis, given: &Arguments) -> Value {
        // A seal keeps the split that it is given.
        let made = given.values().filter(|_| basis == Basis::Random).find_map(|v| match v.shape {
            Shape::Parts(cut) => Some(cut.with(Part::Label(key_of("test_idx"))).opposite()),
            Shape::Split(cut) => Some(cut),
            _ => None,
        });
        let cut = made.unwrap_or_else(|| self.draw(basis, given));
        given.data().shaped(Shape::Split(cut))
    }

    pub fn side(&mut self, split: &Value, role: &str) -> Value {
        let cut = match split.shape {
            Shape::Split(cut) => cut,
            _ => Cut::new(Basis::Unknown, split.key),
        };
        let held_out = |label| Rows::from(cut.opposite()).and(&cut.with(Part::Label(label)).into());
        let made_by = self.trace.splits.get(&cut.split);
        let has_three = made_by.is_some_and(|it| it.function.contains("initial_validation"));
        let rows = match role {
            "training" => cut.into(),
            "testing" if !has_three => cut.opposite().into(),
            "testing" => held_out(1),
            _ => held_out(2),
        };
        self.take_rows(split, &Value::index(rows, false))
    }
}
