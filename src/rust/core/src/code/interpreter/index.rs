//! Which rows an index, a mask or a range selects.

use super::Interpreter;
use crate::code::cut::{Amount, Basis, Cut, Key, Part, key_of};
use crate::code::rows::Rows;
use crate::code::trace::{Event, Kind};
use crate::code::value::{Index, Shape, Value};

/// The split of a range of positions, until it meets the table whose rows it counts.
const ANY_TABLE: Key = 1;

fn range(first: Amount, last: Amount) -> Cut {
    Cut::new(Basis::Position, ANY_TABLE).with(Part::Range(first, last))
}

impl Interpreter<'_> {
    pub fn count(&mut self, rows: &Rows) -> Value {
        let key = key_of(("count", rows));
        self.counts.insert(key, rows.clone());
        Value::number(Amount::unknown(key))
    }

    /// The rows of which `amount` is the number plus `offset`.
    pub fn counted(&self, amount: Amount, offset: i64) -> Option<&Rows> {
        self.counts.get(&amount.base).filter(|_| amount.offset == offset)
    }

    /// The division of rows by the values of a vector.
    pub fn division(&self, vector: &Value, otherwise: Basis) -> Cut {
        match self.latest(vector, |kind| kind == Kind::Random) {
            Some(event) => {
                Cut::new(Basis::Random, key_of((&self.trace.events[event].columns, vector.key)))
            }
            None => Cut::new(otherwise, vector.key.max(ANY_TABLE + 1)),
        }
    }

    /// What a value selects when it is used as an index.
    pub fn selection(&self, index: &Value) -> Rows {
        match &index.shape {
            Shape::Index(index) => index.rows.clone(),
            Shape::Null | Shape::Permutation | Shape::Flag(true) => Rows::all(),
            &Shape::Span { first, last, negated: false } => {
                let is_whole = first == Amount::ONE && self.counted(last, 0).is_some();
                if is_whole { Rows::all() } else { range(first, last).into() }
            }
            &Shape::Span { first, last, .. } => range(first, last).opposite().into(),
            // Dropping a stray row or two divides nothing.
            Shape::Number(amount) if amount.value().is_some_and(|at| at < 0) => Rows::all(),
            &Shape::Number(amount) => range(amount, amount).into(),
            _ if index.is_data() => self.division(index, Basis::Filter).into(),
            _ => self.division(index, Basis::Unknown).into(),
        }
    }

    /// The rows that are drawn or removed from. `1:n` is taken to be all, whatever `n` is.
    pub fn candidates(&self, from: &Value) -> Rows {
        match from.shape {
            Shape::Span { first: Amount::ONE, .. } => Rows::all(),
            Shape::Index(_) | Shape::Span { .. } => self.selection(from),
            _ => Rows::all(),
        }
    }

    pub fn complement(&self, index: &Value) -> Value {
        let is_mask = matches!(index.shape, Shape::Index(Index { is_mask: true, .. }));
        let rest = Value::index(Rows::all().without(&self.selection(index)), is_mask);
        Value { key: rest.key, ..index.clone().shaped(rest.shape) }
    }

    /// After `all <- rbind(a, b)`, `1:nrow(a)` is `a` again, and what follows is `b`.
    fn unbound_part(&self, table: &Rows, index: &Value) -> Option<Rows> {
        let Shape::Span { first, last, negated } = index.shape else { return None };
        let (part, leads) = match first {
            Amount::ONE => (self.counted(last, 0)?, true),
            _ => (self.counted(first, 1)?, false),
        };
        if part == table {
            return None;
        }
        Some(match (part.is_within(table), leads != negated) {
            (true, true) => part.clone(),
            (true, false) => table.without(part),
            (false, _) => {
                let cut = Cut::new(Basis::Position, key_of((table, part)));
                table.and(&if leads != negated { cut } else { cut.opposite() }.into())
            }
        })
    }

    /// `selected`, with its ranges tied to the table or the permutation that has key `owner`.
    pub fn anchored(&self, selected: &Rows, owner: Key, basis: Basis) -> Rows {
        selected.map_cuts(|cut| {
            Some(if cut.split == ANY_TABLE { Cut { basis, split: owner, ..cut } } else { cut })
        })
    }

    pub fn take_rows(&mut self, table: &Value, index: &Value) -> Value {
        let mut taken = table.plain();
        taken.key = key_of((table.key, index.key));
        if !table.has_rows() {
            taken.read(&index.columns);
            // A lookup table, indexed by a column, gives one value for each row of that column.
            if index.is_column && !matches!(index.shape, Shape::Index(_)) {
                (taken.rows, taken.is_column) = (index.rows.clone(), true);
            }
            return taken.influenced_by(&index.clone().unscoped());
        }
        taken.rows = self.unbound_part(&table.rows, index).unwrap_or_else(|| {
            let selected =
                self.anchored(&self.selection(index), key_of(&table.rows), Basis::Position);
            table.rows.and(&selected)
        });
        if !taken.has_rows() {
            taken.rows = table.rows.and(&Cut::new(Basis::Unknown, taken.key).into());
        }
        for cut in taken.rows.cuts_beyond(&table.rows) {
            self.trace.splits.entry(cut.split).or_insert_with(|| self.origin.clone());
        }
        if table.is_column {
            taken.read(&index.columns);
        }
        self.score_part(&taken);
        let taken = self.filtered_by(taken, index);
        if index.repeats_rows() { self.learn(Kind::Copies, taken) } else { taken }
    }

    /// A statistic that only decides which rows stay, such as a bound on outliers, is a screen.
    fn filtered_by(&mut self, mut taken: Value, index: &Value) -> Value {
        let own: Vec<_> = taken.events().collect();
        for event in index.events().filter(|event| !own.contains(event)) {
            match self.trace.kind(event) {
                Kind::Statistic => {
                    let screen = Event { kind: Kind::Screen, ..self.trace.events[event].clone() };
                    taken = taken.after(self.trace.add(screen));
                }
                Kind::Choice(_) => taken = taken.after(event),
                _ => {}
            }
        }
        taken
    }
}
