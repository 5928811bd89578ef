//! What the interpreter saw a script do. The rules read nothing else.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::cut::Key;
use super::rows::Rows;
use super::syntax::{Name, Site};

pub type EventId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A statistic. It is supervised if the columns that it read prove to include the target.
    Statistic,
    /// A statistic that only decides which rows or columns to keep.
    Screen,
    /// A selection or an encoding by the target.
    Supervised,
    Fit,
    Copies,
    /// A setting chosen by a score on the event's rows.
    Choice(Choice),
    /// Predictions of `Trace::predictions[_]`.
    Prediction(usize),
    /// A resampled score of `Trace::predictions[_]`, which counts once the script shows it.
    Resampled(usize),
    /// A score of `Trace::predictions[prediction]`. It is `swept` if a loop varies a setting behind it.
    Score {
        prediction: usize,
        swept: bool,
    },
    /// The variable of a loop.
    Loop,
    Random,
    Temporal,
    Lookahead,
    /// A function that is neither the script's nor in the table.
    Unknown,
}

impl Kind {
    pub fn reads_target(self) -> bool {
        matches!(self, Self::Supervised | Self::Fit | Self::Choice(_))
    }

    /// Whether it varies a setting, or picks one.
    pub fn is_tuning(self) -> bool {
        matches!(self, Self::Loop | Self::Choice(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The best score of a loop over settings.
    BestOfSweep,
    EarlyStopping,
    /// Any other, which matters only if something is then scored with it.
    Other,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: Kind,
    pub rows: Rows,
    /// The columns that were read; for a fit, its target.
    pub columns: Vec<Name>,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub function: Name,
    /// As the table of functions has it, so that a fix can be in the same idiom.
    pub package: &'static str,
    /// The call, preceded by the calls of the script's own functions that led to it.
    pub stack: Rc<[Site]>,
}

impl Origin {
    pub fn site(&self) -> Site {
        self.stack.last().copied().unwrap_or_default()
    }

    /// The call in the innermost function that also led to `other`. For a helper that scales a
    /// column, that is the line which applies it to the table.
    pub fn site_beside(&self, other: &Self) -> Site {
        let differing = self.stack.iter().zip(other.stack.iter()).find(|(a, b)| a != b);
        differing.map_or(self.site(), |(&site, _)| site)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub rows: Rows,
    pub target: Option<Name>,
    /// The predictors, where a formula or an argument names them all.
    pub predictors: Option<Vec<Name>>,
    /// What shaped its predictors.
    pub inputs: Vec<EventId>,
    /// What shaped its other arguments.
    pub settings: Vec<EventId>,
    pub origin: Origin,
    /// The loop in which it was fitted, unless a list keeps one model for each round.
    pub last_of_loop: Option<EventId>,
    /// Whether fitting chose among the predictors, so that even its formula was learned.
    pub stepwise: bool,
    /// The rows that were scored while it was fitted, and what shaped them.
    pub watched: Option<(Rows, Vec<EventId>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Prediction {
    pub model: Rc<Model>,
    pub rows: Rows,
    /// What shaped the new rows.
    pub inputs: Vec<EventId>,
    /// Whether a library made folds within `rows`.
    pub resampled: bool,
    /// Whether a loop is under way, other than the finished one that left the model behind.
    pub model_is_stale: bool,
}

/// Predictions compared with the truth.
#[derive(Clone, Debug)]
pub struct Evaluation {
    pub prediction: usize,
    pub rows: Rows,
    /// What shaped the predictions, such as a threshold.
    pub settings: Vec<EventId>,
    pub origin: Origin,
    /// How many events came before.
    pub time: EventId,
}

/// What the names of variables say that some rows are for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    pub training: bool,
    pub test: bool,
}

#[derive(Debug, Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub predictions: Vec<Prediction>,
    pub evaluations: Vec<Evaluation>,
    pub splits: FxHashMap<Key, Origin>,
    pub intents: FxHashMap<Rows, Intent>,
    /// What could not be followed, and where.
    pub gaps: BTreeSet<(Site, String)>,
    /// The limit that ended the analysis early, if any.
    pub cut_short: Option<String>,
}

impl Trace {
    pub fn add(&mut self, event: Event) -> EventId {
        self.events.push(event);
        self.events.len() - 1
    }

    pub fn kind(&self, event: EventId) -> Kind {
        self.events[event].kind
    }

    pub fn intent(&self, rows: &Rows) -> Intent {
        self.intents.get(rows).copied().unwrap_or_default()
    }
}
