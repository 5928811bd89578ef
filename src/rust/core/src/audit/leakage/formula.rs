//! Small formulas of two columns, or of one column and its previous row, that give the target.
//!
//! Each formula is tried on a few rows and the best are confirmed on all. A number must equal the
//! formula on a share of rows far beyond chance; a class must be decided by where it falls.

use super::analysis::Analysis;
use super::column::copy::HITS_PER_NEAR_MISS;
use super::column::{MOST_CLASSES, Predictor, cut, design, indicator};
use super::evidence::{COMPARISON, EQUATION, Evidence, Found};
use super::pair::{Pair, RankedTarget};
use super::surprisal;
use crate::audit::source::Source;
use crate::data::frame::{Column, ColumnType};
use crate::data::identity::hash::counts;
use crate::data::ranks::commonest;
use crate::{Result, wording};

/// The strongest columns that are paired, for a target of classes and for a numeric one.
const MOST_COLUMNS: [usize; 2] = [150, 40];
const FEWEST_VALUES: usize = 5;
const SCREENING_ROWS: usize = 48;
/// The screening rows that may be on the wrong side of a class's border.
const MOST_MISPLACED: usize = 2;
const MOST_CONFIRMATIONS: usize = 6;
/// A cut of an arbitrary formula is proof in this many times `proof_rows`.
const AMPLE: usize = 10;

type Operation = (&'static str, fn(f64, f64) -> f64);

/// Classes are tried against the first `DECIDING`, and numbers against all but the first.
const OPERATIONS: [Operation; 11] = [
    ("{a} == {b}", |a, b| f64::from(a == b)),
    ("{a} - {b}", |a, b| a - b),
    ("{a} + {b}", |a, b| a + b),
    ("{a} / {b}", |a, b| a / b),
    ("{a} * {b}", |a, b| a * b),
    ("abs({a} - {b})", |a, b| (a - b).abs()),
    ("pmin({a}, {b})", f64::min),
    ("pmax({a}, {b})", f64::max),
    ("100 * {a} / {b}", |a, b| 100.0 * a / b),
    ("{a} / {b} - 1", |a, b| a / b - 1.0),
    ("100 * ({a} / {b} - 1)", |a, b| 100.0 * (a / b - 1.0)),
];
const DECIDING: usize = 8;
/// Those that measure a change, and so suit a column and its previous row.
const CHANGES: [usize; 5] = [1, 3, 8, 9, 10];

/// With the same predictor twice, the second operand is its value in the previous row.
#[derive(Clone, Copy)]
struct Formula<'a> {
    operation: usize,
    members: [(usize, &'a [f64]); 2],
}

impl Formula<'_> {
    fn is_lagged(&self) -> bool {
        self.members[0].0 == self.members[1].0
    }

    fn operands(&self, row: u32) -> [f64; 2] {
        let ([(_, a), (_, b)], row) = (self.members, row as usize);
        [a[row], *b.get(row.wrapping_sub(self.is_lagged().into())).unwrap_or(&f64::NAN)]
    }

    /// `NaN` where it is missing or undefined.
    fn value(&self, row: u32) -> f64 {
        let [a, b] = self.operands(row);
        let value = OPERATIONS[self.operation].1(a, b);
        if (a + b + value).is_finite() { value } else { f64::NAN }
    }

    fn text(&self, analysis: &Analysis) -> String {
        let [a, b] = self.members.map(|(index, _)| analysis.name(index));
        let b = if self.is_lagged() { format!("lag({b})") } else { b.into() };
        OPERATIONS[self.operation].0.replace("{b}", &b).replacen("{a}", a, 1)
    }
}

/// `pool` has the predictors to try, strongest first.
pub fn find(analysis: &Analysis, pool: &[usize]) -> Result<Option<Found>> {
    let (target, numeric) = (&analysis.sampled, analysis.sampled.levels.ordered);
    let numbers = |&index: &usize| {
        let values = analysis.columns()[index].numbers()?;
        let varied = analysis.profiles[index].ranks.n_distinct >= FEWEST_VALUES;
        varied.then_some((index, values))
    };
    let columns: Vec<_> =
        pool.iter().filter_map(numbers).take(MOST_COLUMNS[usize::from(numeric)]).collect();
    let rows = |level: usize, inside: bool| -> Vec<u32> {
        let rows = target.rows.iter().zip(&target.codes);
        let rows = rows.filter(|(_, code)| (**code as usize == level) == inside);
        rows.map(|(&row, _)| row).take(SCREENING_ROWS).collect()
    };
    let levels = match target.levels.n_levels() {
        _ if numeric => Vec::from_iter(commonest(&target.levels.counts)),
        2 => vec![1],
        classes => (0..classes).filter(|_| classes <= MOST_CLASSES).collect(),
    };
    let y = analysis.target_source();
    let (mut candidates, mut tries) = (Vec::new(), 0);
    for level in levels {
        let (inside, outside) = (rows(level, true), rows(level, false));
        let misses = |formula: &Formula| match &y {
            Some(y) => {
                let hits = outside.iter().filter(|&&row| steps_off(y, formula, row) == 0.0).count();
                let least = analysis.thresholds.partial_copy_share / 2.0 * outside.len() as f64;
                (hits as f64 > least).then_some(outside.len() - hits)
            }
            None => misplaced(&inside, &outside, |row| formula.value(row)),
        };
        // A column that separates the class alone would make any partner look guilty.
        let alone = |(_, x): &(usize, &[f64])| misplaced(&inside, &outside, |row| x[row as usize]);
        let alone: Vec<bool> = columns.iter().map(|it| !numeric && alone(it).is_some()).collect();
        for a in 0..columns.len() {
            analysis.table.context.check()?;
            for b in (0..columns.len()).filter(|&b| numeric || b >= a) {
                let deciding = if alone[a] || alone[b] { 1 } else { DECIDING };
                let operations = if numeric { 1..OPERATIONS.len() } else { 0..deciding };
                for operation in operations.filter(|it| a != b || CHANGES.contains(it)) {
                    let formula = Formula { operation, members: [columns[a], columns[b]] };
                    candidates.extend(misses(&formula).map(|misses| (misses, formula, level)));
                    tries += 1;
                }
            }
        }
    }
    candidates.sort_by_key(|(misses, formula, _)| (*misses, formula.operation));
    for (_, formula, level) in candidates.into_iter().take(MOST_CONFIRMATIONS) {
        analysis.table.context.check()?;
        let evidence = match &y {
            Some(y) => equals(analysis, y, &formula, target.levels.number(level)),
            None => decides(analysis, &formula, level)?,
        };
        if let Some(evidence) = evidence.filter(|it| analysis.is_significant(it.surprisal, tries)) {
            let mut members = formula.members.map(|(index, _)| index).to_vec();
            members.dedup();
            return Ok(Some(Found { members, multiplied: false, evidence }));
        }
    }
    Ok(None)
}

/// The residual, in units of the target's last digit.
fn steps_off(y: &Source, formula: &Formula, row: u32) -> f64 {
    let value = y.values[row as usize];
    ((value - formula.value(row)) / (2.001 * y.slack(value))).round() + 0.0
}

/// Under any honest relation, some other residual is about as common as zero. Rows at the target's
/// `usual` value are no evidence, and each operand must matter in some of the rest.
fn equals(analysis: &Analysis, y: &Source, formula: &Formula, usual: f64) -> Option<Evidence> {
    let (thresholds, mut rows) = (analysis.thresholds, analysis.table.known_rows.clone());
    rows.retain(|&row| y.values[row as usize] != usual && !formula.value(row).is_nan());
    let mut residuals = counts(rows.iter().map(|&row| steps_off(y, formula, row).to_bits()));
    let hits = residuals.remove(&0)? as usize;
    let rival = residuals.into_values().max().unwrap_or(0) as usize;
    let beyond = |side: usize| {
        let differs = |row: u32| formula.operands(row)[side] != formula.value(row);
        rows.iter().filter(|&&row| differs(row) && steps_off(y, formula, row) == 0.0).count()
    };
    let (share, telling) = (hits as f64 / rows.len() as f64, beyond(0).min(beyond(1)));
    let text = format!(
        "`{}` equals `{}` on {} where it is not {}.",
        y.name,
        formula.text(analysis),
        wording::rows(hits, rows.len()),
        wording::number(usual)
    );
    let convinces = share >= thresholds.partial_copy_share && hits >= HITS_PER_NEAR_MISS * rival;
    convinces.then(|| Evidence {
        kind: EQUATION,
        proof: share >= 1.0 - thresholds.wrong_rows && telling >= thresholds.proof_rows,
        exact: hits == rows.len(),
        surprisal: surprisal::of_excess(telling as f64, (rival + 1) as f64),
        text,
    })
}

/// The rows out of place, if `value` all but separates the rows `inside` a class from the others.
fn misplaced(inside: &[u32], outside: &[u32], value: impl Fn(u32) -> f64) -> Option<usize> {
    let (mut not_above, mut not_below, mut sides) = (0, 0, [[0.0; SCREENING_ROWS]; 2]);
    let pairs = inside.iter().zip(outside).map(|(&a, &b)| [value(a), value(b)]);
    let mut n = 0;
    for [inside, outside] in pairs.filter(|[a, b]| !(a + b).is_nan()) {
        not_above += usize::from(inside <= outside);
        not_below += usize::from(inside >= outside);
        if not_above.min(not_below) > MOST_MISPLACED {
            return None;
        }
        (sides[0][n], sides[1][n], n) = (inside, outside, n + 1);
    }
    sides.rotate_left(usize::from(not_above >= not_below));
    sides.iter_mut().for_each(|side| side[..n].sort_unstable_by(f64::total_cmp));
    let ends = sides[0][..n].iter().zip(sides[1][..n].iter().rev());
    let overlap = ends.take_while(|(high, low)| high <= low).count();
    (n >= 5 * MOST_MISPLACED && overlap <= MOST_MISPLACED).then_some(overlap)
}

fn decides(analysis: &Analysis, formula: &Formula, class: usize) -> Result<Option<Evidence>> {
    let (thresholds, levels) = (analysis.thresholds, &analysis.sampled.levels);
    let all = 0..analysis.target().n_rows() as u32;
    let (chosen, label) = (levels.column.key(levels.examples[class]), levels.text(class));
    let rest = if levels.n_levels() == 2 { levels.text(0).into() } else { format!("not {label}") };
    let codes: Vec<u32> =
        all.clone().map(|row| (levels.column.key(row) == chosen).into()).collect();
    let target =
        Column::categorical(levels.name(), ColumnType::Factor, codes, [rest, label.into()])?;
    let values: Vec<f64> = all.map(|row| formula.value(row)).collect();
    let column = Column::numeric(&formula.text(analysis), ColumnType::Number, values)?;
    let examine = |rows: &[u32]| {
        let target = RankedTarget::new(&target, rows);
        let pair = &Pair::new(&column, &target);
        if formula.operation == 0 {
            let sides = ["true", "false"].map(|truth| format!("`{}` is {truth}", column.name));
            let equal = (pair.x.n_levels() == 2).then(|| pair.level(1))?;
            return indicator::judge(pair, thresholds, COMPARISON, equal, &sides, true);
        }
        // So many formulas are tried that, in a small table, an honest one may pass for a cut. A cut
        // exactly where one column overtakes the other is no such accident.
        let cut = cut::find(&Predictor::nameless(pair, thresholds))?;
        let ample = pair.n_present() >= AMPLE * thresholds.proof_rows;
        let natural = formula.operation == 1 && changes_class_at_zero(pair);
        let small = design::is_small(pair.n_present(), thresholds);
        let sound = cut.proof && (ample || natural || cut.exact && !small);
        sound.then_some(Evidence { kind: COMPARISON, proof: ample || natural && !small, ..cut })
    };
    Ok(examine(analysis.sampled.rows).and_then(|_| examine(&analysis.table.known_rows)))
}

fn changes_class_at_zero(pair: &Pair) -> bool {
    let levels = || 0..pair.x.n_levels();
    let below = levels().rfind(|&level| pair.x.number(level) < 0.0);
    let above = levels().find(|&level| pair.x.number(level) > 0.0);
    below.zip(above).is_some_and(|(below, above)| pair.level(below)[0] != pair.level(above)[0])
}
