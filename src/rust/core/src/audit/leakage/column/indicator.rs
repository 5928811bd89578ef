//! Missingness, or one special value, that settles the outcome.

use super::target_set::{classes, ranges};
use super::{FEW_LEVELS, MOST_CLASSES, Predictor};
use crate::audit::leakage::evidence::{Evidence, Kind, MISSINGNESS, SPECIAL_VALUE};
use crate::audit::leakage::pair::Pair;
use crate::audit::leakage::{Thresholds, surprisal};
use crate::data::frame::tabulate;
use crate::data::ranks::commonest;
use crate::wording::{count, percent};

const BLANKS: &[&str] = &["", "?", "-", ".", "na", "n/a", "nan", "null", "unknown", "missing"];
/// A zero is special only among other values. In a flag it is half of the story.
const FEWEST_VALUES: usize = 5;
/// A side with almost no exceptions needs only this part of the usual coverage.
const SPOTLESS_COVERAGE: f64 = 0.25;
const SPOTLESS: f64 = 0.05;
/// A level can settle the outcome only if chance would give it this many exceptions.
const EXCEPTIONS_DUE: f64 = 5.0;
/// A value is a spike if it has this many times the rows of any other.
const SPIKE: u32 = 10;
/// Below this share of the usual exceptions, the values beside a special one behave as it does.
const FADING: f64 = 0.6;

pub fn evidence(predictor: &Predictor) -> Option<Evidence> {
    let Predictor { pair, thresholds, .. } = predictor;
    if !pair.y.ordered && pair.y.n_levels() > MOST_CLASSES {
        return None;
    }
    let name = pair.x.name();
    let missing = (!pair.absent().is_empty()).then(|| {
        let sides = [format!("`{name}` is missing"), format!("`{name}` is present")];
        judge(pair, thresholds, MISSINGNESS, pair.absent(), &sides, true)
    });
    let special = special_level(pair).map(|level| {
        let value = pair.x.label(level);
        let sides = [format!("`{name}` is {value}"), format!("`{name}` is not {value}")];
        let (inside, abrupt) = (pair.level(level), !fades_out(pair, level));
        judge(pair, thresholds, SPECIAL_VALUE, inside, &sides, abrupt)
    });
    best(missing.into_iter().chain(special).flatten())
}

/// The greatest share of one outcome that lies in all but pure levels of the predictor, and its
/// surprisal. The outcomes of a number are its commonest value and the rest.
pub fn coverage(pair: &Pair, thresholds: &Thresholds) -> (f64, f64) {
    let (n, usual) = (pair.n_rows(), commonest(&pair.y.counts).unwrap_or(0) as u32);
    let outcome = |code: u32| if pair.y.ordered { u32::from(code == usual) } else { code };
    let size = if pair.y.ordered { 2 } else { pair.y.n_levels() };
    if size > MOST_CLASSES {
        return (0.0, 0.0);
    }
    let tabulate =
        |codes: &[u32]| tabulate(&Vec::from_iter(codes.iter().map(|&code| outcome(code))), size);
    let (present, absent) = (tabulate(pair.present()), tabulate(pair.absent()));
    let mode =
        commonest(&pair.x.counts).map_or(present.clone(), |level| tabulate(pair.level(level)));
    let rest = present.iter().zip(&mode).map(|(all, mode)| all - mode).collect();
    let common = pair.levels().filter(|level| level.len() as f64 >= EXCEPTIONS_DUE);
    let levels = common.map(tabulate).chain([absent.clone()]).collect();
    let mut best = (0.0, 0.0);
    for sides in [levels, vec![present.clone()], vec![rest]] {
        for class in 0..size {
            let all = (present[class] + absent[class]) as usize;
            let (mut hits, mut wrong, mut tries) = (0, 0, 0.0);
            for side in &sides {
                let (rows, own) = (side.iter().sum::<u32>() as usize, side[class] as usize);
                let due = (rows * (n - all)) as f64 / n as f64;
                if due >= EXCEPTIONS_DUE
                    && (rows - own) as f64 <= thresholds.giveaway_impurity * due
                {
                    (hits, wrong) = (hits + own, wrong + rows - own);
                    tries += ((3 * size * sides.len()) as f64).ln();
                }
            }
            if hits as f64 > best.0 * all as f64 {
                let surprisal = surprisal::of_two_by_two([hits, all], [wrong, n - all]);
                best = (hits as f64 / all as f64, surprisal - tries);
            }
        }
    }
    best
}

fn best(found: impl Iterator<Item = Evidence>) -> Option<Evidence> {
    found.min_by_key(|evidence| {
        (!evidence.proof, -evidence.surprisal.round() as i64, evidence.text.len())
    })
}

/// A blank label; or the commonest number, if it is zero, a code such as -1 or 999, or a spike.
fn special_level(pair: &Pair) -> Option<usize> {
    let x = &pair.x;
    if x.n_levels() < FEWEST_VALUES - if x.is_numeric() { 0 } else { 2 } {
        return None;
    }
    let level = commonest(&x.counts)?;
    if !x.is_numeric() {
        let blank = |&level: &usize| BLANKS.contains(&x.text(level).trim().to_lowercase().as_str());
        let common =
            (0..x.n_levels()).filter(|&level| 20 * x.counts[level] >= pair.n_rows() as u32);
        return common.filter(blank).max_by_key(|&level| x.counts[level]);
    }
    let value = x.number(level);
    let nines = [9.0, 99.0, 999.0, 9999.0, 99_999.0].contains(&value.abs());
    let code = (level == 0 && (value == -1.0 || nines))
        || (level + 1 == x.n_levels() && nines && value > 9.0);
    let rival =
        (0..x.n_levels()).filter(|&other| other != level).map(|other| x.counts[other]).max()?;
    let spike = x.n_levels() > FEW_LEVELS && x.counts[level] >= SPIKE * rival;
    (value == 0.0 || code || spike).then_some(level)
}

/// Whether the values next to the special one share its usual outcome, as they do at the floor of
/// a strong and honest scale.
fn fades_out(pair: &Pair, level: usize) -> bool {
    let inside = pair.level(level);
    let (usual, all) = (inside[inside.len() / 2], pair.present());
    let reach = (all.len() - inside.len()).div_ceil(8);
    let nearest = match level {
        0 if pair.x.is_numeric() => &all[inside.len()..][..reach],
        _ if pair.x.is_numeric() && level + 1 == pair.x.n_levels() => {
            &all[all.len() - inside.len() - reach..][..reach]
        }
        _ => return false,
    };
    let others = |targets: &[u32]| targets.iter().filter(|&&target| target != usual).count() as f64;
    let overall = (others(all) - others(inside)) / (all.len() - inside.len()) as f64;
    others(nearest) / (reach as f64) < FADING * overall
}

/// Tries each side of a division of the rows against each outcome that it might settle. `inside`
/// is the first side's targets. It may settle the outcome on its own only if it is `abrupt`.
pub fn judge(
    pair: &Pair,
    thresholds: &Thresholds,
    kind: Kind,
    inside: &[u32],
    sides: &[String; 2],
    abrupt: bool,
) -> Option<Evidence> {
    let totals = if kind == MISSINGNESS { &pair.y.counts } else { &pair.target_counts };
    let inside = tabulate(inside, totals.len());
    let outside: Vec<u32> = totals.iter().zip(&inside).map(|(all, inside)| all - inside).collect();
    let n = totals.iter().sum::<u32>() as usize;
    let mut found = Vec::new();
    for (counts, side, alone) in [(&inside, &sides[0], abrupt), (&outside, &sides[1], true)] {
        let size = counts.iter().sum::<u32>() as usize;
        if size == 0 || size == n {
            return None;
        }
        let outcomes = if pair.y.ordered {
            ranges(pair.y, counts, totals, kind == MISSINGNESS)
        } else {
            classes(pair.y, counts, totals)
        };
        for outcome in outcomes {
            let (hits, all) = (outcome.rows_of(counts), outcome.rows_of(totals));
            let (strays, missed, minority) = (size - hits, all - hits, all.min(n - all));
            let both_ways = (strays + missed) as f64 <= thresholds.wrong_rows * minority as f64;
            let impurity = strays as f64 / (size as f64 * (n - all) as f64 / n as f64);
            let coverage = hits as f64 / all as f64 / thresholds.giveaway_coverage;
            // An honest count or amount is often zero in most of one class.
            let one_way = (impurity <= thresholds.giveaway_impurity
                && coverage >= 1.0
                && kind != SPECIAL_VALUE)
                || (impurity <= SPOTLESS * thresholds.giveaway_impurity
                    && coverage >= SPOTLESS_COVERAGE);
            if minority == 0 || !(both_ways || (one_way && alone && outcome.one_way)) {
                continue;
            }
            let weighed = n.min(minority * if pair.y.ordered { 2 } else { 5 });
            let tries = (8 * (strays + 1) * totals.len().min(FEW_LEVELS)) as f64;
            found.push(Evidence {
                kind,
                proof: both_ways && weighed >= thresholds.proof_rows,
                exact: strays + missed == 0,
                surprisal: surprisal::of_two_by_two([hits, all], [strays, n - all]) - tries.ln(),
                text: format!(
                    "{side} in {} rows, and `{}` is {} in {} of them, against {} of the other {}.",
                    count(size),
                    pair.y.name(),
                    outcome.text,
                    percent(hits as f64 / size as f64),
                    percent(missed as f64 / (n - size) as f64),
                    count(n - size)
                ),
            });
        }
    }
    best(found.into_iter())
}
