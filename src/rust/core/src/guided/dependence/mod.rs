//! One test of whether rows depend on one another in a way that the declaration does not cover.
//!
//! Searches propose structures within which the target is alike: entities, clusters, places and
//! times. The quick model is then scored on the declared folds, and with each structure kept whole.
//! Only the user knows whether new rows will be of new units, so a difference is put to them.

mod clusters;
mod entities;
mod order;
mod oversampling;
mod scores;
mod table;

use rustc_hash::FxHashMap;
use serde::Serialize;

pub use self::clusters::cluster_rows;
use self::table::{Candidate, Table};
pub use self::table::{Kind, Settings};
use crate::audit::{Severity, Topic};
use crate::data::frame::Frame;
use crate::split::Dataset;
use crate::{Context, Result};

/// Fewer rows cannot show a difference between two scores.
const FEWEST_ROWS: usize = 30;
const MOST_SCORED_ENTITIES: usize = 3;
/// A structure lies within another if this share of its pairs do.
const NESTED: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Flatters,
    /// The scores differ, but the structure may be an ordinary category.
    Open,
    Answered,
    Harmless,
}

#[derive(Debug, Serialize)]
pub struct Dependence {
    pub structure: Kind,
    pub columns: Vec<String>,
    /// Entities, clusters or blocks of space; of an oversampled table, the rows that were made.
    pub count: usize,
    pub declared: f64,
    pub kept_whole: f64,
    pub status: Status,
    /// Whether each declared group lies within one unit, so that the units can replace the groups.
    pub holds_groups: bool,
    pub reach: Option<f64>,
}

impl Kind {
    fn is_temporal(self) -> bool {
        matches!(self, Self::Time | Self::RowOrder)
    }
}

/// The share of `pairs` that `other` ties too, among those whose rows it knows.
fn share_within(pairs: &[[u32; 2]], other: &Candidate) -> f64 {
    let units: FxHashMap<u32, u32> =
        other.rows.iter().copied().zip(other.units.iter().copied()).collect();
    let key = |row: u32| match &other.keys {
        Some(keys) => Some(keys[row as usize]),
        None => units.get(&row).map(|&unit| unit.into()),
    };
    let tied: Vec<bool> = pairs.iter().filter_map(|&[a, b]| Some(key(a)? == key(b)?)).collect();
    tied.iter().filter(|&&tied| tied).count() as f64 / tied.len() as f64
}

/// Whether an `earlier` structure leaves nothing to ask about this one. The same patients are in
/// the same hospitals, but the same hospitals may have new patients.
fn is_covered(candidate: &Candidate, earlier: &Candidate, status: Status) -> bool {
    let is_finer = share_within(&candidate.pairs, earlier) >= NESTED;
    if candidate.kind.is_temporal() && earlier.kind.is_temporal() {
        return status == Status::Flatters || is_finer;
    }
    // The neighbouring rows of a series form clusters.
    if earlier.kind.is_temporal() {
        return status != Status::Harmless && is_finer;
    }
    let is_coarser =
        !candidate.kind.is_temporal() && share_within(&earlier.pairs, candidate) >= NESTED;
    match status {
        Status::Flatters => is_finer || is_coarser,
        Status::Answered => is_coarser,
        Status::Open | Status::Harmless => is_finer && is_coarser,
    }
}

fn holds_groups(table: &Table, candidate: &Candidate) -> bool {
    let mut unit_of_group = FxHashMap::default();
    let mut units = candidate.rows.iter().zip(&candidate.units);
    let mut holds = |group, key: u64| *unit_of_group.entry(group).or_insert(key) == key;
    match &candidate.keys {
        Some(keys) => table.rows.iter().all(|&row| holds(table.group(row), keys[row as usize])),
        None => units.all(|(&row, &unit)| holds(table.group(row), unit.into())),
    }
}

fn candidates(table: &Table, context: &Context) -> Result<Vec<Candidate>> {
    let settings = table.settings;
    let entities = settings.named(|it| it.code == "undeclared_group");
    let clocks = settings
        .named(|it| it.code == "undeclared_time" && (it.waived || it.severity == Severity::Warn));
    let (found, tightest) = rayon::join(
        || entities::candidates(table, &entities, context),
        || clusters::tightest(table, context),
    );
    let mut found = found?;
    found.retain(|it| !it.columns.iter().any(|name| clocks.contains(&&**name)));
    if table.data.structure.times.is_none() {
        found.extend(order::clocks(table, &clocks));
        found.extend(order::row_order(table));
    }
    found.extend(tightest?);
    found.extend(clusters::named_places(table));
    found.retain(|it| !(it.kind == Kind::Places && settings.has_coordinates));
    // Where the declared groups are met again, so is whatever holds them.
    let are_known = table.data.structure.known_groups && table.data.structure.groups.is_some();
    found.retain(|it| !(are_known && holds_groups(table, it)));
    found.retain(|it| it.rows.len() >= FEWEST_ROWS);
    found.sort_by_key(|it| !settings.answers(it.kind, &it.columns) || it.kind.is_temporal());
    Ok(found)
}

fn oversampled(table: &Table, context: &Context) -> Result<Option<Dependence>> {
    let Some(originals) = oversampling::originals(table, context)? else { return Ok(None) };
    let is_answered = table.settings.answers(Kind::Oversampling, &[]);
    Ok(Some(Dependence {
        structure: Kind::Oversampling,
        columns: Vec::new(),
        count: table.rows.len() - originals.len(),
        declared: scores::plain(table, &table.rows, context)?,
        kept_whole: scores::plain(table, &originals, context)?,
        status: if is_answered { Status::Answered } else { Status::Flatters },
        holds_groups: false,
        reach: None,
    }))
}

/// The structures that were scored, the gravest first. `others` are the table's further columns.
pub fn assess(
    data: &Dataset,
    others: &Frame,
    settings: &Settings,
    context: &Context,
) -> Result<Vec<Dependence>> {
    let table = Table::new(data, &others.columns, settings);
    if table.rows.len() < FEWEST_ROWS || data.predictors.columns.is_empty() {
        return Ok(Vec::new());
    }
    let mut results = Vec::from_iter(oversampled(&table, context)?);
    // Made rows cluster, and often follow the others, so nothing else can be told beside them.
    if results.iter().any(|result| result.status == Status::Flatters) {
        return Ok(results);
    }
    let warned = settings.named(|it| it.topic == Topic::Split && it.severity == Severity::Warn);
    let mut scored: Vec<(Candidate, Status)> = Vec::new();
    for candidate in candidates(&table, context)? {
        let unanswered = scored.iter().filter(|(_, status)| *status != Status::Answered);
        let n_entities = unanswered.filter(|(it, _)| it.kind == Kind::Entity).count();
        let cover =
            scored.iter().find(|(earlier, status)| is_covered(&candidate, earlier, *status));
        let is_surplus = candidate.kind == Kind::Entity && n_entities >= MOST_SCORED_ENTITIES;
        let is_named = matches!(&candidate.columns[..], [only] if warned.contains(&&**only));
        if (cover.is_some() || is_surplus) && !is_named {
            continue;
        }
        let is_answered = settings.answers(candidate.kind, &candidate.columns)
            || matches!(cover, Some((_, Status::Answered)));
        let Some(scores) = scores::compare(&table, &candidate, context)? else { continue };
        let status = match () {
            () if is_answered => Status::Answered,
            () if !scores.differ => Status::Harmless,
            () if candidate.could_be_category => Status::Open,
            () => Status::Flatters,
        };
        results.push(Dependence {
            structure: candidate.kind,
            columns: candidate.columns.clone(),
            count: candidate.n_units,
            declared: scores.declared,
            kept_whole: scores.kept_whole,
            status,
            holds_groups: holds_groups(&table, &candidate),
            reach: candidate.reach,
        });
        scored.push((candidate, status));
    }
    results.sort_by_key(|result| result.status);
    Ok(results)
}
