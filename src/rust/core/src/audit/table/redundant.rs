//! Predictors that repeat one another.
//!
//! Comparing every pair on every row would be too slow for a wide table. Short random projections
//! of the ranks keep correlations near 1 nearly intact, so they choose the pairs to compare.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Table;
use crate::audit::{Finding, Profile, Topic};
use crate::data::frame::{ColumnType, MISSING};
use crate::numeric::bits::mix;
use crate::numeric::vector::{dot, dots, unit};
use crate::{Result, wording};

const SKETCH: usize = 32;
const PAIRS_CONFIRMED: usize = 3;
/// Fewer rows agree by chance too often.
const FEWEST_ROWS: usize = 20;

pub fn finding(table: &Table) -> Result<Option<Finding>> {
    let varied = |it: &&Profile| {
        let counts = it.ranks.counts();
        let commonest = counts.iter().max().copied().unwrap_or(0);
        (counts.iter().sum::<u32>() - commonest) as usize >= FEWEST_ROWS / 2
    };
    let columns: Vec<&Profile> = table.usable().filter(varied).collect();
    if table.sample.len() < FEWEST_ROWS {
        return Ok(None);
    }
    let correlated = correlated(table, &columns)?;
    let patterns: Vec<Option<u64>> = columns.par_iter().map(|it| pattern(it)).collect();
    let mut first_with = FxHashMap::default();
    let mut leaders: Vec<usize> = Vec::new();
    let mut sets: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for (index, it) in columns.iter().enumerate() {
        let recoded = patterns[index].map(|pattern| *first_with.entry(pattern).or_insert(index));
        let earlier = recoded.filter(|&first| first < index).or(correlated[index]);
        leaders.push(earlier.map_or(index, |earlier| leaders[earlier]));
        sets.entry(leaders[index]).or_default().push(&it.column.name);
    }
    sets.retain(|_, names| names.len() > 1);
    let shown: Vec<String> = sets.values().take(6).map(|names| wording::names(names)).collect();
    let message = format!(
        "These repeat one another, as recodings or with a rank correlation of {} or more: {}{}. \
         One of each set is enough; together they blur coefficients and importance.",
        wording::number(table.thresholds.redundant_correlation),
        shown.join("; "),
        if sets.len() > shown.len() { "; and more" } else { "" },
    );
    let found = Topic::Data.note("redundant", "Redundant predictors", message);
    Ok((!sets.is_empty()).then(|| found.about(sets.into_values().flatten())))
}

/// A hash that is equal for columns that divide the rows alike, whatever they call the parts.
fn pattern(it: &Profile) -> Option<u64> {
    let ranks = &it.ranks;
    let present = ranks.codes.iter().filter(|&&code| code != MISSING).count();
    (4 * ranks.n_distinct <= present).then(|| {
        let mut first_place = vec![MISSING; ranks.n_distinct];
        ranks.codes.iter().zip(0..).fold(0, |hash: u64, (&code, place)| {
            let first = first_place.get_mut(code as usize).map_or(MISSING, |first| {
                *first = place.min(*first);
                *first
            });
            mix(hash ^ (u64::from(first) + 1))
        })
    })
}

/// For each column, an earlier one whose rank correlation with it reaches the threshold in size.
fn correlated(table: &Table, columns: &[&Profile]) -> Result<Vec<Option<usize>>> {
    let least = table.thresholds.redundant_correlation;
    let sketches: Vec<Vec<f64>> = columns.par_iter().map(|it| sketch(it)).collect();
    let screen = 1.0 - 4.0 * (1.0 - least) - 1e-4;
    let partner = |index: usize| {
        table.context.check()?;
        let likeness = dots(&sketches[..index], &sketches[index]);
        let mut close = Vec::from_iter((0..index).filter(|&at| likeness[at].abs() >= screen));
        close.sort_by(|&a, &b| likeness[b].abs().total_cmp(&likeness[a].abs()));
        let mut tried = close.into_iter().take(PAIRS_CONFIRMED);
        Ok(tried.find(|&other| spearman(columns[index], columns[other]).abs() >= least - 1e-12))
    };
    (0..columns.len()).into_par_iter().map(partner).collect()
}

/// Has length 1, or 0 for categories without an order.
fn sketch(it: &Profile) -> Vec<f64> {
    let mut sums = [0.0; SKETCH];
    if !matches!(it.column.column_type, ColumnType::Factor | ColumnType::Text) {
        for (place, rank) in it.ranks.centred().into_iter().enumerate() {
            sums[place % SKETCH] += if mix(place as u64) >> 20 & 1 == 0 { rank } else { -rank };
        }
    }
    unit(&sums)
}

fn spearman(a: &Profile, b: &Profile) -> f64 {
    let (a, b) = (a.ranks.centred(), b.ranks.centred());
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}
