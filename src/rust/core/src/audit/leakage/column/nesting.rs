//! Categories that each belong to one class: a recoding of the target, or a subdivision of it.

use super::design::{self, FEWEST_ENTITIES, ROWS_PER_LEVEL};
use super::{FEW_LEVELS, Predictor};
use crate::audit::leakage::evidence::{COPY, Evidence, NESTING};
use crate::audit::leakage::surprisal::{ln_choose, ln_factorial, of_table};
use crate::numeric::order::distinct;
use crate::wording;

pub fn evidence(predictor: &Predictor) -> Option<Evidence> {
    let Predictor { pair, thresholds, .. } = predictor;
    let (x, y, n) = (&pair.x, pair.y, pair.n_present());
    let (levels, classes) = (x.n_levels(), pair.n_targets_present());
    let few = levels <= FEW_LEVELS.max(classes);
    let codes = (few || !x.is_numeric()) && (!y.ordered || classes <= FEW_LEVELS);
    if !codes || classes < 2 || n < ROWS_PER_LEVEL * levels {
        return None;
    }
    let mut homes = Vec::with_capacity(levels);
    // A level with one row is pure whatever its class, so it is no evidence.
    let mut repeated = vec![0; y.n_levels()];
    for (level, targets) in pair.levels().enumerate() {
        let home = targets.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
        homes.push((level, home[0] as usize, home.len()));
        if targets.len() > 1 {
            targets.iter().for_each(|&class| repeated[class as usize] += 1);
        }
    }
    let wrong = n - homes.iter().map(|home| home.2).sum::<usize>();
    let minority = repeated.iter().sum::<usize>() - repeated.iter().max()?;
    let error = wrong as f64 / minority.max(1) as f64;
    // Slips in recording fall on every level. One level that is truly mixed is nature's doing.
    let mixed = homes.iter().filter(|home| home.2 < x.counts[home.0] as usize).count();
    let slips = error <= thresholds.stray_rows && 2 * mixed >= levels.min(wrong);
    if minority == 0 || (error > thresholds.wrong_rows && !slips) {
        return None;
    }

    let reached = distinct(homes.iter().map(|home| home.1));
    let recoded = reached.len() == levels;
    // Ranges of a quantity are the cut rule's to judge, since it can tell a valley from a cut.
    let ranges = homes.chunk_by(|a, b| a.1 == b.1).count() == reached.len();
    let least = *x.counts.iter().min()? as usize;
    if x.is_numeric() && ranges && !recoded && (wrong > 0 || least < ROWS_PER_LEVEL) {
        return None;
    }
    let entities = marks_entities(predictor, &homes, recoded);
    let tries = if recoded { ln_factorial(classes) } else { levels as f64 * (classes as f64).ln() };
    let surprisal = of_table(homes.iter().copied()) - ln_choose(n, wrong) - tries;
    homes.sort_by_cached_key(|home| (usize::MAX - home.2, x.label(home.0)));
    let examples = reached.iter().take(3).filter_map(|&class| {
        let home = homes.iter().find(|home| home.1 == class)?;
        Some(format!("{} means {}", x.label(home.0), y.label(class)))
    });
    let examples = examples.collect::<Vec<_>>().join(", ");
    let (name, target, rows) = (x.name(), y.name(), wording::rows(n - wrong, n));
    let text = if recoded && !entities {
        format!("`{name}` is `{target}` recoded, on {rows}: {examples}.")
    } else {
        format!(
            "Each of the {} values of `{name}` goes with one value of `{target}`, on {rows}: \
             {examples}. If these are repeated entities, make it the `group_variable`.",
            wording::count(levels)
        )
    };
    let ample = n >= thresholds.proof_rows || recoded;
    Some(Evidence {
        kind: if recoded && !entities { COPY } else { NESTING },
        proof: few && ample && !entities && error <= thresholds.wrong_rows && !predictor.is_time,
        exact: wrong == 0,
        surprisal,
        text,
    })
}

/// `homes` has each level of the predictor in turn, with its usual level of the target.
fn marks_entities(predictor: &Predictor, homes: &[(usize, usize, usize)], recoded: bool) -> bool {
    let (x, y) = (&predictor.pair.x, predictor.pair.y);
    // Any trait of a few entities recodes their one measurement, but only a copy keeps its order.
    let targets = || homes.iter().map(|home| home.1);
    let copied = || match x.is_numeric() {
        true => targets().is_sorted() || targets().rev().is_sorted(),
        false => homes.iter().all(|home| x.text(home.0).trim() == y.label(home.1)),
    };
    if design::repeats_measurements(y) && !copied() {
        return true;
    }
    let fractional = || (0..x.n_levels()).any(|level| x.number(level).fract() != 0.0);
    let measured = x.is_numeric() && (x.n_levels() >= FEWEST_ENTITIES || fractional());
    !recoded && (measured || design::repeats_measurements(x) || design::labels_entities(predictor))
}
