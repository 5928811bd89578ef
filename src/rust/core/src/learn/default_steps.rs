//! The steps that a learner gets when the user left them out.

use serde::{Deserialize, Serialize};

use super::registry::NativeLearner;
use crate::preprocess::{Action, Dates, Step, Strategy};

/// Factors with more levels are target encoded for a learner that takes only numbers.
const MOST_ONE_HOT_LEVELS: u32 = 100;
/// A linear model has an effect for each known group, up to this many.
const MOST_GROUP_EFFECTS: usize = 200;

#[derive(Deserialize)]
pub struct Request {
    steps: Vec<Given>,
    learner: Consumer,
    #[serde(default)]
    columns: Columns,
    /// No indicators and no cycles, as when a stored pipeline was scored.
    plain: bool,
}

#[derive(Deserialize)]
struct Given {
    kind: String,
    /// False if it names its columns.
    on_all: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Consumer {
    Native(NativeLearner),
    External { takes_missing: bool, needs_numbers: bool },
}

/// What matters of the data. The declared time and known groups are there unasked.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Columns {
    has_dates: bool,
    time: Option<usize>,
    /// Each with its number of levels.
    groups: Vec<(usize, usize)>,
}

#[derive(Serialize)]
pub struct Completed {
    steps: Vec<Slot>,
    /// Whether the learner standardises as part of its fit, and no step has done so.
    scales_itself: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Slot {
    /// By its position among the user's.
    Given(u32),
    Added(Step),
}

#[derive(Default)]
struct Needs {
    is_linear: bool,
    numbers: bool,
    scaling: bool,
    scales_itself: bool,
    takes_missing: bool,
}

impl Consumer {
    fn needs(&self) -> Needs {
        use NativeLearner::{ElasticNet, Gp, Huber, Logistic, Ols, Ridge, Svm};
        let linear = Needs { is_linear: true, numbers: true, ..Needs::default() };
        let kernel = |scaling| Needs { numbers: true, scaling, ..Needs::default() };
        match *self {
            Self::Native(Ols(_) | Huber(_)) => linear,
            Self::Native(Ridge(_) | Logistic(_) | ElasticNet(_)) => {
                Needs { scales_itself: true, ..linear }
            }
            Self::Native(Svm(ref svm)) => kernel(svm.scale),
            Self::Native(Gp(ref gp)) => kernel(gp.scale),
            Self::Native(ref trees) => {
                Needs { takes_missing: trees.takes_missing(), ..Needs::default() }
            }
            Self::External { takes_missing, needs_numbers } => {
                Needs { takes_missing, numbers: needs_numbers, ..Needs::default() }
            }
        }
    }
}

struct Chain<'a>(Vec<(&'a str, bool, Slot)>);

impl<'a> Chain<'a> {
    /// The position after the last step of one of these kinds, or zero.
    fn after(&self, kinds: &[&str]) -> usize {
        self.0.iter().rposition(|(kind, ..)| kinds.contains(kind)).map_or(0, |at| at + 1)
    }

    /// As [`Self::after`], for a step on all columns.
    fn after_whole(&self, wanted: &str) -> usize {
        let is_wanted = |&(kind, on_all, _): &(&str, bool, Slot)| kind == wanted && on_all;
        self.0.iter().rposition(is_wanted).map_or(0, |at| at + 1)
    }

    fn add(&mut self, at: usize, kind: &'a str, columns: Option<Vec<usize>>, action: Action) {
        self.0.insert(at, (kind, columns.is_none(), Slot::Added(Step { columns, action })));
    }
}

pub fn complete(Request { steps, learner, columns, plain }: &Request) -> Completed {
    let given = (0..).zip(steps).map(|(at, step)| (&step.kind[..], step.on_all, Slot::Given(at)));
    let (mut chain, needs) = (Chain(given.collect()), learner.needs());
    let (is_native, has_dates) =
        (matches!(learner, Consumer::Native(_)), chain.after(&["dates"]) > 0);
    if !needs.takes_missing && chain.after_whole("impute") == 0 {
        let action = Action::Impute { strategy: Strategy::Median, indicators: is_native && !plain };
        chain.add(chain.after(&["recipe", "impute"]), "impute", None, action);
    }
    let start = chain.after(&["recipe"]);
    let groups_within = |most: usize| {
        let within = columns.groups.iter().filter(move |&&(_, levels)| levels <= most);
        Vec::from_iter(within.map(|&(group, _)| group))
    };
    if !is_native {
        // A learner written in R meets only the columns that it was told of.
        let mut unasked = groups_within(usize::MAX);
        unasked.extend(columns.time.filter(|_| !has_dates));
        if !unasked.is_empty() {
            chain.add(start, "select", Some(unasked), Action::Select { keep: 0 });
        }
    } else if !plain && !has_dates && (columns.has_dates || columns.time.is_some()) {
        let (cycles, offered) = (needs.numbers, columns.time);
        let dates = Dates { cycles, tested: true, offered, zones: Vec::new() };
        chain.add(start, "dates", None, Action::Dates(dates));
    }
    let effects = groups_within(MOST_GROUP_EFFECTS);
    if needs.is_linear && !effects.is_empty() {
        chain.add(start, "one_hot", Some(effects), Action::OneHot {});
    }
    if needs.numbers && chain.after_whole("one_hot") == 0 {
        if chain.after_whole("target_encode") == 0 {
            let action =
                Action::TargetEncode { smoothing: None, min_levels: MOST_ONE_HOT_LEVELS + 1 };
            let at = chain.after(&["impute", "target_encode", "one_hot"]);
            chain.add(at, "target_encode", None, action);
        }
        chain.add(chain.0.len(), "one_hot", None, Action::OneHot {});
    }
    let is_scaled = chain.after_whole("scale") > chain.after(&["target_encode", "dates"]);
    if needs.scaling && !is_scaled {
        chain.add(chain.0.len(), "scale", None, Action::Scale {});
    }
    let scales_itself = needs.scales_itself && chain.after_whole("scale") == 0;
    let steps = chain.0.into_iter().map(|(.., slot)| slot).collect();
    Completed { steps, scales_itself }
}
