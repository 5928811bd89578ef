//! One 0/1 column for each level that training has.

use super::column::PreparedColumn;
use super::recipe::{ColumnRecipe, Rule};
use crate::data::selection::ValuesView;
use crate::split::Training;
use crate::{Result, fail};

const MOST_LEVELS: u32 = 10_000;

pub(super) fn check_size<'a>(mut columns: impl Iterator<Item = &'a PreparedColumn>) -> Result<()> {
    if let Some(column) = columns.find(|column| column.levels() > MOST_LEVELS) {
        fail!(
            TooLarge,
            "Column `{}` has {} levels, and one-hot encoding stops at {MOST_LEVELS}. \
             Use `prep_target_encode()` on it.",
            column.recipe.name,
            column.levels()
        );
    }
    Ok(())
}

pub(super) fn one_hot(column: PreparedColumn, training: &Training) -> Vec<PreparedColumn> {
    let ColumnRecipe { name, source, rule, .. } = &column.recipe;
    let (Rule::Category { table, missing, .. }, ValuesView::Categories { labels, .. }) =
        (rule, training.predictors().column(*source).values)
    else {
        return vec![column];
    };
    let seen = (0..table.len() as u32).filter(|&level| !table[level as usize].is_nan());
    let indicators = seen.map(|level| {
        let missing = missing.map_or(f64::NAN, |stand_in| f64::from(stand_in == level));
        let name = format!("{name}_{}", labels[level as usize]);
        ColumnRecipe::new(name, *source, Rule::Indicator { level, missing }).into()
    });
    indicators.collect()
}
