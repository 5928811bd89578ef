//! The decimal mark and the order of dates, as the file as a whole shows them.

use serde::{Deserialize, Serialize};

use super::cells::Cell;
use crate::numeric::vector::range;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Convention {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
    Dmy,
    Mdy,
    Ymd,
}

/// A column's values under each convention that is still possible, with `NaN` where none fits.
#[derive(Default)]
pub struct Readings(pub Vec<(Convention, Vec<f64>)>);

impl Readings {
    pub fn new<const N: usize>(
        conventions: [Convention; N],
        cells: &[Option<Cell>],
        mut read: impl FnMut(&Cell) -> Option<[f64; N]>,
    ) -> Self {
        let values =
            |cell: &Option<Cell>| cell.as_ref().and_then(&mut read).unwrap_or([f64::NAN; N]);
        let cells = Vec::from_iter(cells.iter().map(values));
        let under = |at: usize| (conventions[at], cells.iter().map(|cell| cell[at]).collect());
        Self((0..N).map(under).collect())
    }

    /// The cells that the conventions do not read alike.
    pub fn disputed(&self) -> impl Iterator<Item = usize> {
        let first = self.0.first().map_or(&[][..], |it| &it.1);
        let differs = |a: f64, b: f64| a != b && !(a.is_nan() && b.is_nan());
        (0..first.len()).filter(move |&at| self.0.iter().any(|it| differs(first[at], it.1[at])))
    }

    fn under(&self, convention: Convention) -> Option<&[f64]> {
        self.0.iter().find(|it| it.0 == convention).map(|it| &it.1[..])
    }

    /// Keeps the conventions that fit most cells.
    fn narrow(&mut self, given: Option<Convention>, earlier: Option<Convention>) {
        // The one given holds, unless it fits no cell but those that all read alike.
        let fits = |values: &[f64]| self.disputed().any(|at| !values[at].is_nan());
        if let Some(given) = given.filter(|&given| self.under(given).is_some_and(fits)) {
            return self.0.retain(|it| it.0 == given);
        }
        let n_fitting = |values: &[f64]| values.iter().filter(|value| !value.is_nan()).count();
        let most = self.0.iter().map(|it| n_fitting(&it.1)).max();
        self.0.retain(|it| Some(n_fitting(&it.1)) == most);
        // 13.01.23 could have its year first, but a run of days would then be strewn over decades.
        let span = |values: &[f64]| Some(range(values)).map(|(low, high)| high - low);
        let is_strewn = |values| self.0.iter().any(|it| span(&it.1) < span(values));
        if earlier != Some(Convention::Ymd) && self.under(Convention::Ymd).is_some_and(is_strewn) {
            self.0.retain(|it| it.0 != Convention::Ymd);
        }
    }
}

/// A column that fits several conventions follows those that fit one, or else the `earlier` file.
/// Failing both, it stays disputed.
pub fn settle(
    mut columns: Vec<&mut Readings>,
    given: Option<Convention>,
    earlier: Option<Convention>,
) -> Option<Convention> {
    columns.iter_mut().for_each(|column| column.narrow(given, earlier));
    let mut shown = columns.iter().filter(|it| it.0.len() == 1).map(|it| it.0[0].0);
    let mut settled = given.or(shown.next().filter(|&first| shown.all(|other| other == first)));
    for column in columns.into_iter().filter(|column| column.disputed().next().is_some()) {
        let mut known = [settled, earlier].into_iter().flatten();
        if let Some(convention) = known.find(|&it| column.under(it).is_some()) {
            column.0.retain(|it| it.0 == convention);
            settled = Some(convention);
        }
    }
    settled
}
