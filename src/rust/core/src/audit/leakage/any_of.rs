//! A class that occurs exactly when any of several flags is raised, found by greedy set cover.
//!
//! By De Morgan's law, this also finds a class that needs all of its flags.

use super::analysis::Analysis;
use super::evidence::{ANY_OF, Evidence, Found};
use super::surprisal;
use crate::wording;

/// The rows in which a column has one value, or has any but that one.
struct Flag {
    index: usize,
    example: u32,
    equal: bool,
}

pub fn find(analysis: &Analysis, pool: &[usize]) -> Option<Found> {
    let two_classes = analysis.sampled.levels.n_levels() == 2;
    let mut flags = Vec::new();
    for &index in pool.iter().filter(|_| two_classes) {
        let (column, it) = (&analysis.columns()[index], analysis.profiles[index]);
        let first = |test: fn(f64) -> bool| {
            analysis.sampled.rows.iter().copied().find(|&row| test(column.number(row)))
        };
        let two_valued = first(|value| !value.is_nan()).filter(|_| it.ranks.n_distinct == 2);
        let absent = two_valued.or(first(|value| value == 0.0).filter(|_| it.min == 0.0));
        flags.extend(absent.map(|example| Flag { index, example, equal: false }));
        flags.extend(two_valued.map(|example| Flag { index, example, equal: true }));
        flags.extend(first(f64::is_nan).map(|example| Flag { index, example, equal: false }));
    }
    (0..2).filter(|_| flags.len() > 1).find_map(|class| cover(analysis, &flags, class))
}

fn cover(analysis: &Analysis, flags: &[Flag], class: usize) -> Option<Found> {
    let (thresholds, levels) = (analysis.thresholds, &analysis.sampled.levels);
    let chosen = levels.column.key(levels.examples[class]);
    let (mut left, others): (Vec<u32>, Vec<u32>) =
        analysis.table.known_rows.iter().partition(|&&row| levels.column.key(row) == chosen);
    let is_raised = |flag: &Flag, row: u32| {
        let column = &analysis.columns()[flag.index];
        !column.is_missing(row as usize)
            && (column.key(row) == column.key(flag.example)) == flag.equal
    };
    let count = |flag, rows: &[u32]| rows.iter().filter(|&&row| is_raised(flag, row)).count();
    let (size, allowed) =
        (left.len(), (thresholds.wrong_rows * left.len().min(others.len()) as f64) as usize);
    let is_pure =
        |flag: &&Flag| others.iter().filter(|&&row| is_raised(flag, row)).nth(allowed).is_none();
    let mut pure: Vec<(&Flag, usize)> =
        flags.iter().filter(is_pure).map(|it| (it, count(it, &left))).collect();
    pure.sort_by_key(|(_, hits)| usize::MAX - hits);
    let (mut members, mut total) = (Vec::new(), 0.0);
    for &(flag, _) in &pure {
        let (hits, wrong) = (count(flag, &left), count(flag, &others));
        let surprisal = surprisal::of_two_by_two([hits, left.len()], [wrong, others.len()]);
        if wrong as f64 <= thresholds.stray_rows * hits as f64
            && analysis.is_significant(surprisal, flags.len())
        {
            left.retain(|&row| !is_raised(flag, row));
            members.push(flag.index);
            total += surprisal;
        }
    }
    members.dedup();
    let enough = |rows: usize| rows as f64 >= thresholds.equation_share * size as f64;
    let text = format!(
        "`{}` is {} when any of {} is set, with hardly an exception. That accounts for {} of the class.",
        levels.name(),
        levels.label(class),
        wording::names(&analysis.names(&members)),
        wording::rows(size - left.len(), size)
    );
    let evidence = Evidence::hint(ANY_OF, total, text);
    let is_joint = members.len() > 1 && enough(size - left.len()) && !enough(pure[0].1);
    is_joint.then_some(Found { members, multiplied: false, evidence })
}
