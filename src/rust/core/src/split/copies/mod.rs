//! Finds real copies of rows, and tells them from rows that are equal by chance.
//!
//! A copy on each side of a split lets a model score by memory. Rows that coincide because the
//! columns are few, discrete or correlated are another matter: new data will coincide with them
//! too, and keeping them together would hide what a model rightly learns.
//! Where the predictors leave doubt, the target settles it: a copy shares its original's.

mod chance;
pub(crate) mod linkage;
mod matching;
mod near;
mod oversampled;
pub(crate) mod points;
pub mod synthetic;
mod verdict;

use super::Structure;
use super::groups::Grouping;
use crate::data::frame::{Column, Frame};
use crate::data::target::Target;
use crate::{Context, Result, Warning};

pub(crate) use matching::cell;
pub use matching::may_repeat;

/// Sets of rows that are copies of each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Copies {
    /// For each row, the first row of its set: itself, unless it copies an earlier one.
    pub original: Vec<u32>,
    /// The identifier-like columns that matching ignored.
    pub ignored: Vec<String>,
}

impl Copies {
    /// The rows that copy an earlier row, ascending.
    pub fn repeats(&self) -> impl Iterator<Item = u32> {
        self.original.iter().zip(0..).filter(|(first, row)| *first != row).map(|(_, row)| row)
    }
}

/// `false` if these measurements alone rule out both equal and near copies. `is_labelled` tells
/// of each predictor whether it is a category.
pub fn may_exist(measurements: &Frame, is_labelled: &[bool]) -> bool {
    if matches!(is_labelled, [] | [true]) {
        return false;
    }
    let (equal, near) = rayon::join(|| may_repeat(measurements), || near::may_exist(measurements));
    equal || near
}

/// The equal and the near copies among the rows of `predictors`, or `None` if there are none.
pub fn find(predictors: &Frame, target: &Target, context: &Context) -> Result<Option<Copies>> {
    let (equal, near) = rayon::join(
        || find_equal(predictors, target, context),
        || near::find(predictors, target, context),
    );
    let (equal, ignored) = equal?.map(|found| (found.original, found.ignored)).unzip();
    let ignored = ignored.unwrap_or_default();
    Ok(either(equal, near?).map(|original| Copies { original, ignored }))
}

/// The sets that hold those of both.
fn either(first: Option<Vec<u32>>, second: Option<Vec<u32>>) -> Option<Vec<u32>> {
    let (Some(first), Some(second)) = (&first, &second) else { return first.or(second) };
    let sets = Grouping::join(first, second);
    Some(sets.expand(&sets.first_rows()))
}

/// The copies that equal their original.
pub fn find_equal(
    predictors: &Frame,
    target: &Target,
    context: &Context,
) -> Result<Option<Copies>> {
    if !may_repeat(predictors) {
        return Ok(None);
    }
    let (mut columns, mut ignored, mut ambiguous) = (Vec::new(), Vec::new(), Vec::new());
    for column in &predictors.columns {
        context.check()?;
        match matching::identifier_share(column) {
            None => columns.push(column),
            Some(share) => {
                ignored.push(column.name.clone());
                ambiguous.extend((share < 1.0).then_some(column));
            }
        }
    }
    let mut found = copies_on(&columns, target, context)?;
    // A nearly distinct column may be a measurement, and the evidence that the others lack.
    if !ambiguous.is_empty() {
        columns.extend(ambiguous);
        found = either(found, copies_on(&columns, target, context)?);
    }
    Ok(found.map(|original| Copies { original, ignored }))
}

fn copies_on(columns: &[&Column], target: &Target, context: &Context) -> Result<Option<Vec<u32>>> {
    // Rules out, without a pass over the rows, a lone column that can only be a category.
    if columns.is_empty() || matches!(columns, [only] if matching::can_label(only)) {
        return Ok(None);
    }
    let Some(first_equal) = matching::first_equal_rows(columns) else { return Ok(None) };
    let of_one_class = match target {
        Target::Classes { codes, .. } => oversampled::find(columns, &first_equal, codes),
        Target::Numeric(_) => None,
    };
    Ok(either(verdict::keep_real(columns, first_equal, target, context)?, of_one_class))
}

/// The groups of `structure` with the copies joined to them, or `None` if they should not be.
pub fn join(structure: &Structure, copies: &Copies, context: &Context) -> Option<Vec<u32>> {
    let n_rows = copies.original.len();
    if let Some(times) = &structure.times {
        // Copies of one time are never divided anyway. When most rows recur at other times, they
        // describe the things being followed, and forecasting those is the task.
        let recur =
            |&row: &u32| times[row as usize] != times[copies.original[row as usize] as usize];
        let recurring = copies.repeats().filter(recur).count();
        if structure.known_groups || recurring == 0 || 2 * recurring > n_rows {
            return None;
        }
    }
    let Some(groups) = &structure.groups else { return Some(copies.original.clone()) };
    let (declared, joined) = (Grouping::new(groups), Grouping::join(groups, &copies.original));
    let largest = |grouping: &Grouping| grouping.sizes().into_iter().max().unwrap_or(0) as usize;
    if 2 * largest(&joined) > n_rows && 2 * joined.count <= declared.count {
        context.warn(Warning::new(
            "copies_across_groups",
            "Copies of the same rows occur across most groups, so they cannot be kept on one side \
             of a split. Only the groups are kept apart; scores may be optimistic for new rows.",
        ));
        return None;
    }
    (joined.count < declared.count).then_some(joined.of_row)
}
