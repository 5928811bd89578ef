//! Indicators that keep missing values visible after imputation.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::column::PreparedColumn;
use super::recipe::{ColumnRecipe, Rule};
use super::set::PreparedSet;
use crate::data::frame::MISSING;
use crate::data::selection::ValuesView;
use crate::numeric::vector::rows_where;

/// Fewer rows on either side could not show an effect, and would often separate classes.
const FEWEST_ROWS: usize = 5;

/// Puts `<column>_missing` after each covered raw column that has gaps in training. Columns that
/// are missing in the very same rows share the indicator of the first.
pub(super) fn mark_missing(
    mut set: PreparedSet,
    covers: impl Fn(&PreparedColumn) -> bool + Sync,
) -> PreparedSet {
    let view = set.training().predictors();
    let gaps_of = |column: &PreparedColumn| {
        let raw = view.column(column.recipe.source);
        let is_raw = matches!(column.recipe.rule, Rule::Number | Rule::Category { .. });
        if !(raw.may_have_missing && is_raw && covers(column)) {
            return None;
        }
        let gaps: Vec<bool> = match raw.values {
            ValuesView::Numbers(values) => values.iter().map(f64::is_nan).collect(),
            ValuesView::Categories { codes, .. } => codes.iter().map(|c| c == MISSING).collect(),
        };
        let gaps = rows_where(gaps.len(), |row| gaps[row]);
        (gaps.len().min(view.n_rows() - gaps.len()) >= FEWEST_ROWS).then_some(gaps)
    };
    let gaps: Vec<_> = set.columns.par_iter().map(gaps_of).collect();
    let marked = set.columns.iter().filter(|column| matches!(column.recipe.rule, Rule::Missing));
    let marked = FxHashSet::from_iter(marked.map(|column| column.recipe.source));
    let mut patterns = FxHashSet::default();
    for (column, gaps) in std::mem::take(&mut set.columns).into_iter().zip(gaps) {
        let ColumnRecipe { ref name, source, .. } = column.recipe;
        let is_new = gaps.is_some_and(|gaps| patterns.insert(gaps)) && !marked.contains(&source);
        let indicator =
            is_new.then(|| ColumnRecipe::new(format!("{name}_missing"), source, Rule::Missing));
        set.columns.push(column);
        set.columns.extend(indicator.map(PreparedColumn::from));
    }
    set
}
