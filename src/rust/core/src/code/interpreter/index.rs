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
    pub(super) fn count(&mut self, rows: &Rows) -> Value {
        let key = key_of(("count", rows));
        self.counts.insert(key, rows.clone());
        Value::number(Amount::unknown(key))
    }

    /// The rows of which `amount` is the number plus `offset`.
    pub(super) fn counted(&self, amount: Amount, offset: i64) -> Option<&Rows> {
        self.counts.get(&amount.base).filter(|_| amount.offset == offset)
    }

    /// The division of rows by the values of a vector.
    pub(super) fn division(&self, vector: &Value, otherwise: Basis) -> Cut {
        match self.latest(vector, |kind| kind == Kind::Random) {
            Some(event) => {
                Cut::new(Basis::Random, key_of((&self.trace.events[event].columns, vector.key)))
            }
            None => Cut::new(otherwise, vector.key.max(ANY_TABLE + 1)),
        }
    }

    /// What a value selects when it is used as an index.
    pub(super) fn selection(&self, index: &Value) -> Rows {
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
            _ => self
                .division(index, if index.is_data() { Basis::Filter } else { Basis::Unknown })
                .into(),
        }
    }

    pub(super) fn complement(&self, index: &Value) -> Value {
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
    pub(super) fn anchored(&self, selected: &Rows, owner: Key, basis: Basis) -> Rows {
        selected.map_cuts(|cut| {
            Some(if cut.split == ANY_TABLE { Cut { basis, split: owner, ..cut } } else { cut })
        })
    }

    pub(super) fn take_rows(&mut self, table: &Value, index: &Value) -> Value {
        let mut taken = table.plain();
        taken.key = key_of((table.key, index.key));
        if !table.has_rows() {
            taken.read(&index.columns);
            let taken = taken.influenced_by(&index.clone().unscoped());
            // A lookup table, indexed by a column, gives one value for each row of that column.
            let is_lookup = index.is_column && !matches!(index.shape, Shape::Index(_));
            return if is_lookup {
                Value { rows: index.rows.clone(), is_column: true, ..taken }
            } else {
                taken
            };
        }
        let rows = self.unbound_part(&table.rows, index).unwrap_or_else(|| {
            let selected =
                self.anchored(&self.selection(index), key_of(&table.rows), Basis::Position);
            table.rows.and(&selected)
        });
        taken.rows = if rows.is_empty() {
            table.rows.and(&Cut::new(Basis::Unknown, taken.key).into())
        } else {
            rows
        };
        for cut in taken.rows.cuts_beyond(&table.rows) {
            self.trace.splits.entry(cut.split).or_insert_with(|| self.origin.clone());
        }
        if table.is_column {
            taken.read(&index.columns);
        }
        self.score_part(&taken);
        let taken = self.filtered_by(taken, index);
        match index.shape {
            Shape::Index(Index { repeats: true, .. }) => self.learn(Kind::Copies, taken),
            _ => taken,
        }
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
