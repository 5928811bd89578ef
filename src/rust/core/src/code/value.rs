//! What is known of an R value without computing it: the rows that it holds, and the events that
//! shaped it.

use std::rc::Rc;

use super::cut::{Amount, Cut, Key, key_of};
use super::rows::Rows;
use super::syntax::{Expr, Function, Name};
use super::trace::{EventId, Kind, Model, Origin};
use crate::numeric::order::distinct;

/// Lists that are deeper or longer than this are known only as a whole.
const MAX_LIST_DEPTH: usize = 8;
const MAX_LIST_LENGTH: usize = 256;
const MAX_COLUMNS_READ: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub key: Key,
    pub rows: Rows,
    /// Sorted, without repeats.
    pub influences: Vec<Influence>,
    /// The named columns that it was computed from.
    pub columns: Vec<Name>,
    /// The columns by which a table is grouped.
    pub groups: Vec<Name>,
    /// Whether it has one element for each row, and so is no table.
    pub is_column: bool,
    /// A data.table takes a lone index as rows, where a data frame takes it as columns.
    pub is_data_table: bool,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Influence {
    pub event: EventId,
    /// The one column of a table that the event shaped; otherwise it may have shaped any.
    pub column: Option<Name>,
}

#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    Plain,
    Null,
    /// A name that the script never defines: a table from elsewhere, or a library's function.
    Unbound(Name),
    Flag(bool),
    Number(Amount),
    /// `first:last`, or with `negated`, all but those.
    Span {
        first: Amount,
        last: Amount,
        negated: bool,
    },
    Text(Rc<[Name]>),
    /// Pasted text, of which only the start is known.
    Pasted(Name),
    /// A short vector of constants; `logical` if they are `TRUE` and `FALSE`.
    Constants {
        logical: bool,
    },
    Index(Index),
    /// Every row number once, in some order.
    Permutation,
    /// A list with one element for each part of a split: tables, or else indices.
    Parts(Cut),
    /// An object that holds a table and its split. The cut is the training side.
    Split(Cut),
    List(Rc<List>),
    Closure(Rc<Function>, usize),
    Formula(Rc<Formula>),
    Recipe(Rc<Recipe>),
    /// Something that `predict()` applies to a table to give a table.
    Transformer,
    /// A model that fitting changes in place.
    Network,
    Model(Rc<Model>),
}

/// Row numbers, or a logical mask.
#[derive(Clone, Debug)]
pub struct Index {
    pub rows: Rows,
    pub is_mask: bool,
    pub repeats: bool,
}

#[derive(Clone, Debug, Default)]
pub struct List {
    pub items: Vec<(Option<Name>, Value)>,
    /// What was stored under an index that is not known, as in a loop.
    pub any: Option<Value>,
    depth: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Formula {
    pub target: Option<Name>,
    /// `None` for a dot, or if they are not known.
    pub predictors: Option<Vec<Name>>,
    pub excluded: Vec<Name>,
    pub left: Option<Expr>,
    pub right: Option<Expr>,
}

/// Steps that learn nothing until they are prepared.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub formula: Option<Rc<Formula>>,
    pub template: Value,
    pub steps: Vec<(Kind, Origin)>,
    pub prepared: bool,
}

impl Influence {
    /// Dummy coding and `data.frame()` add suffixes to a column's name.
    pub fn touches(&self, name: &str) -> bool {
        self.column.as_deref().is_none_or(|column| {
            name.strip_prefix(column).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }
}

impl List {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.items.iter().map(|(_, value)| value).chain(&self.any)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.items.iter().find(|(key, _)| key.as_deref() == Some(name)).map(|(_, value)| value)
    }
}

impl Value {
    pub fn of(shape: Shape, key: Key) -> Self {
        Self { shape, key, ..Self::default() }
    }

    pub fn number(amount: Amount) -> Self {
        let key = if amount.offset == 0 && amount.base != 0 { amount.base } else { key_of(amount) };
        Self::of(Shape::Number(amount), key)
    }

    pub fn known(number: i64) -> Self {
        Self::number(Amount::known(number))
    }

    pub fn flag(flag: bool) -> Self {
        Self::of(Shape::Flag(flag), key_of(flag))
    }

    pub fn text(names: Vec<Name>) -> Self {
        let key = key_of(&names);
        Self::of(Shape::Text(names.into()), key)
    }

    pub fn table(source: Key) -> Self {
        Self { key: source, rows: Rows::source(source), ..Self::default() }
    }

    pub fn index(rows: Rows, is_mask: bool) -> Self {
        let key = key_of(&rows);
        Self::of(Shape::Index(Index { rows, is_mask, repeats: false }), key)
    }

    pub fn list(items: Vec<(Option<Name>, Value)>, any: Option<Value>) -> Self {
        let mut list = List { items, any, depth: 0 };
        let depths = list.values().filter_map(|value| Some(value.as_list()?.depth));
        list.depth = 1 + depths.max().unwrap_or(0);
        let whole = Self { is_column: false, ..Self::merged(list.values()) };
        if list.depth > MAX_LIST_DEPTH || list.items.len() > MAX_LIST_LENGTH {
            return whole;
        }
        whole.shaped(Shape::List(Rc::new(list)))
    }

    /// The result of a row-wise function: the rows of its first table, shaped by every argument.
    pub fn merged<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut merged = Self::default();
        let mut rows_are_guessed = true;
        for value in values {
            merged.key = key_of((merged.key, value.key));
            merged.influences.extend_from_slice(&value.influences);
            merged.read(&value.columns);
            if value.has_rows() && (!merged.has_rows() || rows_are_guessed && value.is_data()) {
                merged.rows = value.rows.clone();
                merged.groups.clone_from(&value.groups);
                merged.is_column = value.is_column;
                merged.is_data_table = value.is_data_table;
                rows_are_guessed = !value.is_data();
            }
        }
        merged.tidied()
    }

    /// A variable after a branch. Its shape is that of the side which says more.
    pub fn either(self, other: Self) -> Self {
        let rank = |value: &Self| {
            let is_object = !matches!(value.shape, Shape::Null | Shape::Plain | Shape::Unbound(_));
            let is_model = matches!(value.shape, Shape::Model(_));
            (is_model, value.is_data(), is_object)
        };
        let (mut kept, other) =
            if rank(&other) > rank(&self) { (other, self) } else { (self, other) };
        if kept.key != other.key {
            match (&kept.shape, &other.shape) {
                (Shape::Flag(_) | Shape::Number(_) | Shape::Null | Shape::Text(_), _) => {
                    kept.shape = Shape::Plain;
                    kept.key = key_of((kept.key, other.key));
                }
                // What one branch learned from its own rows says nothing of the other's rows.
                _ if kept.has_rows() && other.has_rows() && kept.rows != other.rows => return kept,
                _ => {}
            }
        }
        kept.influenced_by(&other)
    }

    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().reduce(Self::either).unwrap_or_default()
    }

    pub fn tidied(mut self) -> Self {
        self.influences.sort();
        self.influences.dedup();
        self
    }

    pub fn read(&mut self, columns: &[Name]) {
        for column in columns {
            if self.columns.len() < MAX_COLUMNS_READ && !self.columns.contains(column) {
                self.columns.push(column.clone());
            }
        }
    }

    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn plain(&self) -> Self {
        self.clone().shaped(Shape::Plain)
    }

    pub fn after(mut self, event: EventId) -> Self {
        self.influences.push(Influence { event, column: None });
        self.key = key_of((self.key, event));
        self.tidied()
    }

    pub fn influenced_by(mut self, other: &Self) -> Self {
        self.influences.extend_from_slice(&other.influences);
        self.tidied()
    }

    /// Forgets which column each event shaped.
    pub fn unscoped(mut self) -> Self {
        self.influences.iter_mut().for_each(|influence| influence.column = None);
        self.tidied()
    }

    pub fn events(&self) -> impl Iterator<Item = EventId> {
        self.influences.iter().map(|influence| influence.event)
    }

    /// Sorted, without repeats.
    pub fn all_events(&self) -> Vec<EventId> {
        distinct(self.events())
    }

    pub fn has_rows(&self) -> bool {
        !self.rows.is_empty()
    }

    /// Whether it holds rows, by more than the guess that an undefined name is a table.
    pub fn is_data(&self) -> bool {
        self.has_rows() && !matches!(self.shape, Shape::Unbound(_))
    }

    pub fn amount(&self) -> Amount {
        match self.shape {
            Shape::Number(amount) => amount,
            _ => Amount::unknown(self.key),
        }
    }

    /// The place in a list, from 0, that a known number stands for.
    pub fn position(&self) -> Option<usize> {
        usize::try_from(self.amount().value()?).ok()?.checked_sub(1)
    }

    pub fn names(&self) -> Option<&[Name]> {
        match &self.shape {
            Shape::Text(names) => Some(names),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&Name> {
        self.names().filter(|names| names.len() == 1).map(|names| &names[0])
    }

    pub fn as_list(&self) -> Option<&List> {
        match &self.shape {
            Shape::List(list) => Some(list),
            _ => None,
        }
    }

    pub fn as_model(&self) -> Option<&Rc<Model>> {
        match &self.shape {
            Shape::Model(model) => Some(model),
            _ => None,
        }
    }

    pub fn holds_model(&self) -> bool {
        let is_model = |value: &Self| value.as_model().is_some();
        is_model(self) || self.as_list().is_some_and(|list| list.values().any(is_model))
    }

    pub fn repeats_rows(&self) -> bool {
        matches!(self.shape, Shape::Index(Index { repeats: true, .. }))
    }

    pub fn is_true(&self) -> bool {
        matches!(self.shape, Shape::Flag(true))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Null)
    }
}
