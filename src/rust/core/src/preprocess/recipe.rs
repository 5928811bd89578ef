//! Fitted preprocessing: how to compute each prepared column from the raw ones.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::cycle::CalendarPart;
use super::encode::Encoding;
use super::restoration::Restoration;
use crate::Result;
use crate::data::features::{Feature, FeatureKind, Features, Source};
use crate::data::frame::{ColumnType, all_finite};
use crate::data::selection::{FrameView, ValuesView};
use crate::store::payload::require;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Rule {
    Number,
    /// `table` renumbers the raw codes that training had as `0..levels`, and holds `NaN` for the
    /// others. `missing` is the raw code that stands in for a missing value.
    Category {
        #[serde(with = "crate::store::bulk")]
        table: Vec<f64>,
        levels: u32,
        missing: Option<u32>,
    },
    Indicator {
        level: u32,
        missing: f64,
    },
    Encoded(Encoding),
    /// One where the raw value is missing.
    Missing,
    Calendar(CalendarPart),
    /// A linear combination of the columns of one of the recipe's projections.
    Component {
        projection: usize,
        #[serde(with = "crate::store::bulk")]
        loadings: Vec<f64>,
    },
}

/// The columns that a step mixed.
pub(super) type Projection = Vec<ColumnRecipe>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ColumnRecipe {
    pub name: String,
    /// The raw column; for a component, the first of them.
    pub source: usize,
    pub rule: Rule,
    /// `NaN` until imputed.
    pub fill: f64,
    pub center: f64,
    pub factor: f64,
}

impl ColumnRecipe {
    pub fn new(name: String, source: usize, rule: Rule) -> Self {
        Self { name, source, rule, fill: f64::NAN, center: 0.0, factor: 1.0 }
    }

    pub fn kind(&self) -> FeatureKind {
        match self.rule {
            Rule::Category { levels, .. } => FeatureKind::Categorical { levels },
            Rule::Indicator { .. } => FeatureKind::Indicator { source: self.source },
            _ => FeatureKind::Numeric,
        }
    }

    /// The values before imputing and scaling, from a view that this [`Self::suits`].
    pub fn read<'a>(&'a self, view: FrameView<'a>, projections: &'a [Projection]) -> Source<'a> {
        use ValuesView::{Categories, Numbers};
        match (view.column(self.source).values, &self.rule) {
            (_, Rule::Component { projection, loadings }) => Source::Computed(
                features(&projections[*projection], view, &[]).combination(loadings),
            ),
            (Numbers(values), Rule::Missing) => Source::Gaps(values),
            (Numbers(times), Rule::Calendar(part)) => {
                Source::Computed(part.values(&times.gathered()))
            }
            (Numbers(values), _) => Source::Numbers(values),
            (Categories { codes, .. }, Rule::Category { table, missing, .. }) => {
                let missing = missing.map_or(f64::NAN, |code| table[code as usize]);
                Source::Lookup { codes, table, unseen: f64::NAN, missing }
            }
            (Categories { codes, .. }, &Rule::Indicator { level, missing }) => {
                Source::Indicator { codes, level, missing }
            }
            (Categories { codes, .. }, Rule::Encoded(Encoding { means, prior, missing })) => {
                Source::Lookup { codes, table: means, unseen: *prior, missing: *missing }
            }
            (Categories { codes, .. }, Rule::Missing) => {
                Source::Lookup { codes, table: &[], unseen: 0.0, missing: 1.0 }
            }
            (Categories { .. }, Rule::Number | Rule::Calendar(_)) => {
                unreachable!("the view was checked")
            }
        }
    }

    pub fn feature<'a>(&'a self, view: FrameView, source: Source<'a>) -> Feature<'a> {
        let Self { fill, center, factor, .. } = *self;
        let is_ordered = view.column(self.source).column_type == ColumnType::Ordered;
        Feature { name: &self.name, kind: self.kind(), is_ordered, source, fill, center, factor }
    }

    fn suits(&self, view: FrameView) -> bool {
        let has_numbers = || matches!(view.column(self.source).values, ValuesView::Numbers(_));
        self.source < view.n_columns()
            && (matches!(self.rule, Rule::Component { .. } | Rule::Missing)
                || has_numbers() == matches!(self.rule, Rule::Number | Rule::Calendar(_)))
    }

    fn is_sound(&self, projections: &[Projection], allow_missing: bool) -> bool {
        let imputed = self.fill.is_finite() || (allow_missing && self.fill.is_nan());
        let scaled = self.center.is_finite() && self.factor.is_finite();
        match &self.rule {
            Rule::Number | Rule::Calendar(_) => scaled && imputed,
            Rule::Missing => scaled,
            Rule::Component { projection, loadings } => {
                let n_inputs = projections.get(*projection).map(Vec::len);
                scaled && n_inputs == Some(loadings.len()) && all_finite(loadings)
            }
            Rule::Indicator { missing, .. } => scaled && (missing.is_finite() || imputed),
            Rule::Encoded(Encoding { means, prior, missing }) => {
                scaled && all_finite(means) && all_finite(&[*prior, *missing])
            }
            Rule::Category { table, levels, missing } => {
                let seen = table.iter().filter(|code| !code.is_nan());
                seen.clone().count() == *levels as usize
                    && seen.enumerate().all(|(position, &code)| code == position as f64)
                    && missing.is_none_or(|code| (code as usize) < table.len())
                    && (self.fill.is_nan() && self.center == 0.0 && self.factor == 1.0)
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub(super) outputs: Vec<ColumnRecipe>,
    #[serde(default)]
    pub(super) projections: Vec<Projection>,
    /// What becomes of the learner's predictions.
    #[serde(default)]
    pub restoration: Restoration,
    /// For a linear model, the training mean of each output.
    #[serde(default, with = "crate::store::bulk")]
    pub means: Vec<f64>,
}

impl Recipe {
    /// Column `a` with level `b_c` and column `a_b` with level `c` would share a name, so later
    /// ones are numbered.
    pub(super) fn new(
        mut outputs: Vec<ColumnRecipe>,
        projections: Vec<Projection>,
        restoration: Restoration,
    ) -> Self {
        let is_raw =
            |output: &ColumnRecipe| matches!(output.rule, Rule::Number | Rule::Category { .. });
        let raw_names = outputs.iter().filter(|output| is_raw(output));
        let mut taken: FxHashSet<String> = raw_names.map(|output| output.name.clone()).collect();
        for output in outputs.iter_mut().filter(|output| !is_raw(output)) {
            let stem = output.name.clone();
            let mut copies = 1;
            while !taken.insert(output.name.clone()) {
                copies += 1;
                output.name = format!("{stem}_{copies}");
            }
        }
        Self { outputs, projections, restoration, means: Vec::new() }
    }

    pub fn names(&self) -> Vec<String> {
        self.outputs.iter().map(|output| output.name.clone()).collect()
    }

    /// The raw column that each prepared one is made from.
    pub fn sources(&self) -> Vec<u32> {
        self.outputs.iter().map(|output| output.source as u32).collect()
    }

    /// The outputs, and the columns that were mixed into some of them.
    fn all_columns(&self) -> impl Iterator<Item = &ColumnRecipe> {
        self.outputs.iter().chain(self.projections.iter().flatten())
    }

    pub(super) fn has_calendar_parts(&self) -> bool {
        self.all_columns().any(|column| matches!(column.rule, Rule::Calendar(_)))
    }

    /// The raw columns that shape some prepared one, with repeats.
    pub fn used_columns(&self) -> impl Iterator<Item = u32> {
        self.all_columns().map(|each| each.source as u32)
    }

    pub fn kinds(&self) -> Vec<FeatureKind> {
        self.outputs.iter().map(ColumnRecipe::kind).collect()
    }

    /// The outputs made from each raw column; `None` if some output mixes several.
    pub fn by_column(&self, n_columns: usize) -> Option<Vec<Vec<usize>>> {
        let mut outputs = vec![Vec::new(); n_columns];
        self.outputs.iter().enumerate().for_each(|(at, output)| outputs[output.source].push(at));
        self.projections.is_empty().then_some(outputs)
    }

    /// For a categorical output: its raw column, and the raw code of each of its levels.
    pub fn raw_levels(&self, output: usize) -> Option<(usize, Vec<u32>)> {
        let ColumnRecipe { source, rule: Rule::Category { table, .. }, .. } = &self.outputs[output]
        else {
            return None;
        };
        let seen = (0..table.len() as u32).filter(|&code| !table[code as usize].is_nan());
        Some((*source, seen.collect()))
    }

    pub fn apply<'a>(&'a self, view: FrameView<'a>) -> Result<Features<'a>> {
        require(self.all_columns().all(|column| column.suits(view)))?;
        Ok(features(&self.outputs, view, &self.projections))
    }

    /// `allow_missing` is for a learner that takes missing values, so that none need be imputed.
    pub fn validate(&self, allow_missing: bool) -> Result<()> {
        require(self.restoration.is_sound())?;
        require(self.projections.iter().flatten().all(|input| input.is_sound(&[], false)))?;
        require(self.outputs.iter().all(|output| output.is_sound(&self.projections, allow_missing)))
    }
}

fn features<'a>(
    columns: &'a [ColumnRecipe],
    view: FrameView<'a>,
    projections: &'a [Projection],
) -> Features<'a> {
    let features = columns.iter().map(|each| each.feature(view, each.read(view, projections)));
    Features::new(view.n_rows(), features.collect())
}
