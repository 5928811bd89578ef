//! A predictor made from the target one group at a time: a rank within each year, a price in each
//! country's currency, or a mean of the group's other rows.
//!
//! Within a group, such a predictor moves only with the target or only against it. A few pairs of
//! rows are enough to clear nearly every column.

use std::borrow::Cow;

use super::isotonic::{Point, longest, steps};
use super::{Suspicion, leave_one_out};
use crate::audit::Profile;
use crate::audit::leakage::analysis::Analysis;
use crate::audit::leakage::evidence::{COPY, Evidence};
use crate::audit::leakage::surprisal;
use crate::audit::partition::Partition;
use crate::data::frame::{Column, MISSING};
use crate::data::ranks::Ranks;
use crate::{Result, wording};

const MOST_GROUPINGS: usize = 60;
/// Fewer pairs of rows that share a group could convince of nothing.
const FEWEST_PAIRS: usize = 10;

struct Grouping<'a> {
    column: &'a Column<'a>,
    /// Over the sample.
    groups: Cow<'a, Ranks>,
    /// Rows that share a group, and the change in the target from the first to the second.
    pairs: Vec<([u32; 2], f64)>,
}

/// The patterns among the `open` predictors.
pub fn find(
    analysis: &Analysis,
    open: &[usize],
    suspected: &[Suspicion],
) -> Result<Vec<(usize, Evidence)>> {
    let levels = &analysis.sampled.levels;
    if !levels.ordered && levels.n_levels() != 2 {
        return Ok(Vec::new());
    }
    let groupings = groupings(analysis);
    let tries = 2 * (groupings.len() + 1) * analysis.columns().len();
    let is_significant = |evidence: &Evidence| analysis.is_significant(evidence.surprisal, tries);
    let mut found = Vec::new();
    for &index in open {
        analysis.table.context.check()?;
        let Some(values) = analysis.columns()[index].numbers() else { continue };
        let varied = analysis.profiles[index].ranks.n_distinct >= leave_one_out::FEWEST_VALUES;
        if !varied || analysis.is_past_target(index) {
            continue;
        }
        let within = |grouping: &Grouping| {
            let falling = direction(values, &grouping.pairs, levels.ordered)?;
            let mean = leave_one_out::within(analysis, index, grouping.column, falling);
            mean.filter(is_significant)
                .or_else(|| order(analysis, index, grouping, falling).filter(is_significant))
        };
        let alone =
            || suspected[index].of_leave_one_out.then(|| leave_one_out::alone(analysis, index))?;
        let evidence = groupings.iter().find_map(within).or_else(|| alone().filter(is_significant));
        found.extend(evidence.map(|evidence| (index, evidence)));
    }
    Ok(found)
}

/// Columns of any role whose values repeat: categories first, then those with the fewest values.
fn groupings<'a>(analysis: &Analysis<'a>) -> Vec<Grouping<'a>> {
    let (input, rows) = (analysis.table.input, &analysis.table.sample);
    let ranked = |column| (column, Cow::Owned(Ranks::new(column, rows)));
    let coded =
        |it: &&Profile| it.whole == it.is_numeric() || it.ranks.n_distinct <= rows.len() / 10;
    let columns = analysis.table.columns.iter().filter(coded);
    let columns = columns.map(|it| (it.column, Cow::Borrowed(&it.ranks)));
    let mut all: Vec<_> =
        input.group.iter().chain(&input.time).map(ranked).chain(columns).collect();
    all.retain(|(_, groups)| {
        groups.n_distinct >= 2 && groups.n_distinct + FEWEST_PAIRS <= rows.len()
    });
    let is_numeric = |column: &Column| column.numbers().is_some();
    all.sort_by_key(|(column, groups)| (is_numeric(column), groups.n_distinct, &column.name));
    let change = |[a, b]: [u32; 2]| analysis.target().number(b) - analysis.target().number(a);
    let grouping = |(column, groups): (_, Cow<'a, Ranks>)| {
        let pairs = Partition::new(rows, &groups).pairs().into_iter();
        Grouping { column, groups, pairs: pairs.map(|two| (two, change(two))).collect() }
    };
    all.into_iter().take(MOST_GROUPINGS).map(grouping).collect()
}

/// Whether `values` fall as the target rises, if the pairs hardly ever disagree on that. Rows of
/// one class have to agree in their value.
fn direction(values: &[f64], pairs: &[([u32; 2], f64)], numeric: bool) -> Option<bool> {
    let (mut with, mut against, mut unexplained) = (0, 0, 0);
    for (seen, &([a, b], target)) in pairs.iter().enumerate() {
        let own = values[b as usize] - values[a as usize];
        with += usize::from(own * target.signum() > 0.0 && target != 0.0);
        against += usize::from(own * target.signum() < 0.0 && target != 0.0);
        unexplained += usize::from(!numeric && target == 0.0 && own.abs() > 0.0);
        if with.min(against) + unexplained > 2 + seen / 20 {
            return None;
        }
    }
    (with.max(against) > 3 * with.min(against)).then_some(against > with)
}

fn order(
    analysis: &Analysis,
    index: usize,
    grouping: &Grouping,
    falling: bool,
) -> Option<Evidence> {
    let (x, y) = (&analysis.profiles[index].ranks, &analysis.table.target.ranks);
    let room = x.codes.len() / analysis.thresholds.monotone_values;
    if !analysis.sampled.levels.ordered || grouping.groups.n_distinct > room {
        return None;
    }
    ordered_within(analysis, [x, y, &grouping.groups], falling)?;
    if analysis.profiles[index].tells_time() {
        return None;
    }
    let columns = [&analysis.columns()[index], analysis.target(), grouping.column];
    let ranks = columns.map(|column| Ranks::new(column, &analysis.table.known_rows));
    let (kept, n, surprisal) = ordered_within(analysis, ranks.each_ref(), falling)?;
    let text = format!(
        "Within each value of `{}`, `{}` is in the {} `{}`, on {}, as a rank or a \
         rescaling within groups would be.",
        grouping.column.name,
        analysis.name(index),
        if falling { "reverse order of" } else { "same order as" },
        analysis.target().name,
        wording::rows(kept, n)
    );
    Some(Evidence::hint(COPY, surprisal, text))
}

/// The rows in order, the rows tried and the surprisal, if nearly all are in order.
fn ordered_within(
    analysis: &Analysis,
    [x, y, groups]: [&Ranks; 3],
    falling: bool,
) -> Option<(usize, usize, f64)> {
    let mut by_group: Vec<Vec<Point>> = vec![Vec::new(); groups.n_distinct];
    for ((&x, &y), &group) in x.codes.iter().zip(&y.codes).zip(&groups.codes) {
        if x != MISSING && group != MISSING {
            by_group[group as usize].push([if falling { MISSING - x } else { x }, y]);
        }
    }
    let n: usize = by_group.iter().map(Vec::len).sum();
    let (mut wrong, mut n_steps, mut surprisal) = (0, 0, 0.0);
    for mut points in by_group {
        points.sort_unstable();
        let (kept, strays) = longest(&points);
        let steps = steps(&kept).len();
        (wrong, n_steps) = (wrong + strays.len(), n_steps + steps);
        surprisal += surprisal::ln_factorial(steps);
        if wrong as f64 > analysis.thresholds.wrong_rows * n as f64 {
            return None;
        }
    }
    let ample = n_steps >= analysis.thresholds.monotone_values * groups.n_distinct;
    ample.then(|| (n - wrong, n, surprisal - surprisal::ln_choose(n, wrong)))
}
