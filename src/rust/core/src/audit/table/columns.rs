//! Columns that no model should be given: constants, identifiers, free text and numbers as text.

use rayon::prelude::*;

use super::Table;
use crate::audit::profile::{Profile, Role};
use crate::audit::{Finding, Severity, Topic};
use crate::data::frame::{Column, ColumnType};
use crate::data::text::looks_numeric;
use crate::{Result, wording};

const FEWEST_ROWS: usize = 8;
/// With this many consecutive pairs, measurements pass for labels about once in 100,000 columns.
const CONVINCING_PAIRS: usize = 40;
const PAIRS_PER_TIE: usize = 20;
/// Free text has a label for every few rows, or at least this many.
const ROWS_PER_SENTENCE: usize = 4;
const MANY_SENTENCES: usize = 1000;

/// The predictors and the unused columns, in the order of their names.
pub fn describe<'a>(table: &Table<'a>) -> Result<Vec<Profile<'a>>> {
    let predictors = table.input.predictors.columns.iter().map(|column| (column, true));
    let mut all = Vec::from_iter(predictors.chain(table.input.others.iter().map(|it| (it, false))));
    all.sort_by_key(|(column, _)| &column.name);
    let describe = |(column, is_predictor): (&'a Column<'a>, bool)| {
        table.context.check()?;
        let mut it = Profile { is_predictor, ..Profile::new(column, &table.sample) };
        it.numbers_rows = numbers_rows(&it, table);
        Ok(Profile { role: role(&it, table), ..it })
    };
    all.into_par_iter().map(describe).collect()
}

/// Measured whole numbers that lie close together also collide: about one tie is due for every
/// two pairs of consecutive values. Numbers that were handed out have the pairs but no ties.
fn numbers_rows(it: &Profile, Table { input, thresholds, .. }: &Table) -> bool {
    let n = it.n_present();
    let enough =
        |distinct: usize, of: usize| distinct as f64 >= thresholds.identifier_share * of as f64;
    if n < FEWEST_ROWS || input.time.as_ref().is_some_and(|time| time.name == it.column.name) {
        return false;
    }
    let Some(values) = it.column.numbers() else { return enough(it.n_labels(), n) };
    let counted = it.column.column_type == ColumnType::Number && it.whole;
    if !counted || !enough(it.ranks.n_distinct, it.ranks.counts().iter().sum::<u32>() as usize) {
        return false;
    }
    let mut sorted: Vec<i64> = values.iter().filter(|x| !x.is_nan()).map(|&x| x as i64).collect();
    sorted.par_sort_unstable();
    sorted.dedup();
    let pairs = sorted.windows(2).filter(|pair| pair[0] + 1 == pair[1]).count();
    let counts_from_start = (0.0..=5.0).contains(&it.min) && 2 * pairs >= n;
    let handed_out = PAIRS_PER_TIE * (n - sorted.len()) <= pairs
        && (pairs >= CONVINCING_PAIRS || counts_from_start);
    enough(sorted.len(), n) && (it.name.is_entity() || handed_out)
}

fn role(it: &Profile, table: &Table) -> Role {
    let column = it.column;
    let words = |label: &str| label.split_whitespace().count() as f64;
    // The only predictor is a design variable, as in `x = 1:100`.
    let alone = it.is_predictor && table.input.predictors.columns.len() == 1;
    let measured = it.is_numeric()
        && (it.holds_years() || alone || it.name.is_measure())
        && !it.name.is_entity();
    let is_varied =
        it.n_labels() >= (it.n_present() / ROWS_PER_SENTENCE).clamp(FEWEST_ROWS, MANY_SENTENCES);
    let same = |&row: &u32| column.key(row) == column.key(table.known_rows[0]);
    if it.ranks.n_distinct <= 1 && table.known_rows.iter().all(same) {
        Role::Constant
    } else if !it.is_numeric() && looks_numeric(column.labels(), column.column_type, false) {
        Role::NumericText
    } else if is_varied && it.mean_over_labels(words) >= table.thresholds.free_text_words {
        Role::FreeText
    } else if it.numbers_rows && !measured {
        Role::Identifier
    } else {
        Role::Ordinary
    }
}

pub fn findings(table: &Table) -> Vec<Finding> {
    let report = |role, code, title, message: fn(&str) -> String| {
        let found = table.columns.iter().filter(|it| it.is_predictor && it.role == role);
        let evidence: Vec<String> = found.clone().map(|it| evidence(it, &table.sample)).collect();
        let severity = if role == Role::Constant { Severity::Info } else { Severity::Warn };
        let finding =
            Topic::Data.finding(severity, code, title, message(&wording::listed(&evidence, 8)));
        (!evidence.is_empty()).then(|| finding.about(found.map(|it| &it.column.name)))
    };
    let reports = [
        report(Role::Identifier, "identifier", "Identifier-like columns", |columns| {
            let advice = "A model can only memorise such labels, so leave them out.";
            format!("Nearly every row has its own value in {columns}. {advice}")
        }),
        report(Role::FreeText, "free_text", "Free text", |columns| {
            let advice = "Leave such text out, or turn it into features first.";
            format!("Sentences rather than categories fill {columns}. {advice}")
        }),
        report(Role::NumericText, "looks_numeric", "Text that looks numeric", |columns| {
            let advice =
                "Convert them to numbers, or with `factor()` if they are a few categories.";
            format!("Numbers are stored as text in {columns}. {advice}")
        }),
        report(Role::Constant, "constant", "Constant columns", |columns| {
            let advice = "A constant tells a model nothing and can be left out.";
            format!("Every row is the same in {columns}. {advice}")
        }),
    ];
    reports.into_iter().flatten().collect()
}

fn evidence(it: &Profile, sample: &[u32]) -> String {
    let row = sample.iter().map(|&row| row as usize).find(|&row| !it.column.is_missing(row));
    let example = || row.map_or("missing".into(), |row| wording::value(it.column, row));
    let rows = wording::count(it.n_present());
    let detail = match it.role {
        Role::Constant => format!("always {}", example()),
        Role::NumericText if row.is_some() => format!("such as {}", example()),
        _ if it.is_numeric() => format!(
            "whole numbers from {} to {} in {rows} rows",
            wording::number(it.min),
            wording::number(it.max)
        ),
        _ => format!("{} values in {rows} rows", wording::count(it.n_labels())),
    };
    format!("`{}` ({detail})", it.column.name)
}
