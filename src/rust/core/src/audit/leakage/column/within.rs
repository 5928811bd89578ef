//! A predictor made from the target one group at a time, such as a rank within each year.

use super::chain::{Point, longest, steps};
use crate::audit::leakage::association::Association;
use crate::audit::leakage::case::Case;
use crate::audit::leakage::chance;
use crate::audit::leakage::trace::{Kind, Trace};
use crate::audit::profile::Ranks;
use crate::audit::wording;
use crate::frame::{Column, MISSING};

const MOST_GROUPINGS: usize = 30;

pub fn trace(case: &Case, index: usize, association: Association) -> Option<Trace> {
    let survey = case.survey;
    let (x, y) = (&survey.profiles[index].ranks, &survey.target_profile.ranks);
    let fewest = case.thresholds.monotone_values;
    if !case.sampled.levels.ordered || x.n_distinct < fewest || case.names[index].tells_time() {
        return None;
    }
    let declared = survey.input.group.iter().chain(&survey.input.time);
    let declared: Vec<_> =
        declared.map(|column| (column, Ranks::new(column, &survey.sample.rows))).collect();
    let profiled = case.columns().iter().zip(survey.profiles.iter().map(|profile| &profile.ranks));
    let mut groupings: Vec<(&Column, &Ranks)> =
        profiled.chain(declared.iter().map(|(column, ranks)| (*column, ranks))).collect();
    groupings.retain(|(_, groups)| (2..=x.codes.len() / fewest).contains(&groups.n_distinct));
    groupings.sort_by_key(|(column, groups)| (groups.n_distinct, &column.name));
    let holds = |x: &Ranks, y: &Ranks, groups: &Ranks| {
        ordered_within(case, x, y, groups, association.falling)
    };
    groupings.into_iter().take(MOST_GROUPINGS).find_map(|(grouping, groups)| {
        holds(x, y, groups)?;
        let all = |column| Ranks::new(column, &survey.known_rows);
        let (kept, n, surprise) =
            holds(&all(&case.columns()[index]), &all(case.target()), &all(grouping))?;
        let evidence = format!(
            "Within each value of `{}`, `{}` is in the same order as `{}`, on {}, as a rank or a \
             rescaling within groups would be.",
            grouping.name,
            case.name(index),
            case.target().name,
            wording::rows(kept, n)
        );
        let tries = MOST_GROUPINGS * case.columns().len();
        case.convinces(surprise, tries).then(|| Trace::hint(Kind::Copy, surprise, evidence))
    })
}

/// The rows in order, the rows tried and the surprise, if nearly all are in order.
fn ordered_within(
    case: &Case,
    x: &Ranks,
    y: &Ranks,
    groups: &Ranks,
    falling: bool,
) -> Option<(usize, usize, f64)> {
    let mut by_group: Vec<Vec<Point>> = vec![Vec::new(); groups.n_distinct];
    for ((&x, &y), &group) in x.codes.iter().zip(&y.codes).zip(&groups.codes) {
        if x != MISSING && group != MISSING {
            by_group[group as usize].push([if falling { MISSING - x } else { x }, y]);
        }
    }
    let n: usize = by_group.iter().map(Vec::len).sum();
    let (mut wrong, mut n_steps, mut surprise) = (0, 0, 0.0);
    for mut points in by_group {
        points.sort_unstable();
        let (kept, strays) = longest(&points);
        let steps = steps(&kept).len();
        (wrong, n_steps) = (wrong + strays.len(), n_steps + steps);
        surprise += chance::ln_factorial(steps);
        if wrong as f64 > case.thresholds.wrong_rows * n as f64 {
            return None;
        }
    }
    let ample = n_steps >= case.thresholds.monotone_values * groups.n_distinct;
    ample.then(|| (n - wrong, n, surprise - chance::ln_choose(n, wrong)))
}
