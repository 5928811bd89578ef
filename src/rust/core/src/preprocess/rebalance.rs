//! Evens out the classes of the training rows: by sampling down, by copying, or by SMOTE (Chawla et
//! al., 2002), which puts each new row between a row and one of its nearest in the same class.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::column::PreparedColumn;
use super::restoration::Restoration;
use super::scale::standardised;
use super::set::PreparedSet;
use crate::data::target::Target;
use crate::numeric::weighted::weight_at;
use crate::runtime::seed::Generator;
use crate::{Result, fail};

/// Neighbours are sought within random parts of a class of this size, so the cost is linear.
const MOST_SEARCHED: usize = 2000;
const MOST_ROWS: usize = 100_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Down,
    Up,
    Smote,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rebalance {
    pub method: Method,
    /// The least share of the largest class's rows that any class has afterwards.
    pub ratio: f64,
    pub neighbours: usize,
}

/// A training row afterwards: `row`, moved by `share` of the way to `towards`.
#[derive(Clone, Copy)]
struct Draw {
    row: u32,
    towards: u32,
    share: f64,
}

impl Rebalance {
    pub(super) fn fit<'a>(&self, set: PreparedSet<'a>) -> Result<PreparedSet<'a>> {
        let Target::Classes { codes, labels } = set.training().target() else {
            fail!(BadInput, "`prep_rebalance()` needs a target with classes.");
        };
        let mut classes = vec![Vec::new(); labels.len()];
        (0..).zip(codes.iter()).for_each(|(row, &code)| classes[code as usize].push(row));
        let sizes = self.sizes(&classes);
        let n_rows: usize = sizes.iter().sum();
        if n_rows > MOST_ROWS {
            fail!(TooLarge, "`prep_rebalance()` would make over 100 million rows. Lower `ratio`.");
        }
        let n_copied = if self.method == Method::Smote { set.columns.len() } else { 0 };
        set.context.afford(8 * n_rows * (8 + n_copied), "Rebalancing the classes")?;

        let (mut draws, mut rates) = (Vec::with_capacity(n_rows), Vec::new());
        let weight = |row: u32| weight_at(set.training().weights(), row as usize);
        for (class, (mut rows, size)) in classes.into_iter().zip(sizes).enumerate() {
            let (mut random, first) = (set.seed.child("rebalance", class).generator(), draws.len());
            rows.shuffle(&mut random);
            let copy = |&row| Draw { row, towards: row, share: 0.0 };
            draws.extend(rows.iter().cycle().take(size).map(copy));
            if self.method == Method::Smote && size > rows.len() {
                let nearest = self.nearest(&set, &rows)?;
                interpolate(&mut draws[first + rows.len()..], &nearest, &mut random);
            }
            let before: f64 = rows.iter().map(|&row| weight(row)).sum();
            let after: f64 = draws[first..].iter().map(|draw| weight(draw.row)).sum();
            rates.push(if size == 0 { 1.0 } else { after / before });
        }
        draws.sort_by_key(|draw| draw.row);
        let blended = (self.method == Method::Smote).then(|| blend(&set, &draws));
        let mut set = set.resample(&Vec::from_iter(draws.iter().map(|draw| draw.row)));
        for (column, values) in set.columns.iter_mut().zip(blended.into_iter().flatten()) {
            column.training_values = values.or(column.training_values.take());
        }
        if let Restoration::Priors { rates: earlier } = &set.restoration {
            rates.iter_mut().zip(earlier).for_each(|(rate, earlier)| *rate *= earlier);
        }
        set.restoration = Restoration::Priors { rates };
        Ok(set)
    }

    fn sizes(&self, classes: &[Vec<u32>]) -> Vec<usize> {
        let present = classes.iter().map(Vec::len).filter(|&size| size > 0);
        let (fewest, most) = (present.clone().min().unwrap_or(0), present.max().unwrap_or(0));
        let wanted = |rows: &Vec<u32>| match self.method {
            _ if rows.is_empty() => 0,
            Method::Down => rows.len().min((fewest as f64 / self.ratio).round() as usize),
            Method::Up | Method::Smote => {
                rows.len().max((most as f64 * self.ratio).round() as usize)
            }
        };
        classes.iter().map(wanted).collect()
    }

    /// For each of the shuffled `rows`, its nearest others by the standardised numeric columns.
    fn nearest(&self, set: &PreparedSet, rows: &[u32]) -> Result<Vec<Vec<u32>>> {
        let of_column = |column: &PreparedColumn| {
            let values = standardised(&column.unscaled(set.training()), None);
            Vec::from_iter(rows.iter().map(|&row| values[row as usize] as f32))
        };
        let numeric = set.columns.par_iter().filter(|column| column.is_numeric());
        let columns: Vec<_> = numeric.map(of_column).collect();
        let n_parts = rows.len().div_ceil(MOST_SEARCHED);
        let of_row = |at: usize| {
            set.context.check()?;
            let part = at * n_parts / rows.len();
            let [start, end] = [part, part + 1].map(|part| (part * rows.len()).div_ceil(n_parts));
            let mut distances = vec![0.0_f32; end - start];
            for column in &columns {
                let (own, others) = (column[at], &column[start..end]);
                distances.iter_mut().zip(others).for_each(|(sum, x)| *sum += (x - own) * (x - own));
            }
            // The bits of numbers that are not negative sort as the numbers do.
            let others = distances.iter().map(|sum| sum.to_bits()).zip(&rows[start..end]);
            let mut others = Vec::from_iter(others.filter(|&(_, &row)| row != rows[at]));
            if others.len() > self.neighbours {
                others.select_nth_unstable(self.neighbours);
                others.truncate(self.neighbours);
            }
            others.sort_unstable();
            Ok(others.iter().map(|&(_, &row)| row).collect())
        };
        (0..rows.len()).into_par_iter().map(of_row).collect()
    }
}

/// `copies` run through the class's rows in the order of `nearest`.
fn interpolate(copies: &mut [Draw], nearest: &[Vec<u32>], random: &mut Generator) {
    for (draw, neighbours) in copies.iter_mut().zip(nearest.iter().cycle()) {
        draw.towards = neighbours.choose(random).copied().unwrap_or(draw.row);
        draw.share = random.random();
    }
}

/// Numbers move towards the neighbour. Categories, indicators and gaps stay those of the row.
fn blend(set: &PreparedSet, draws: &[Draw]) -> Vec<Option<Vec<f64>>> {
    let between = |values: &[f64]| {
        let value = |draw: &Draw| {
            let (own, other) = (values[draw.row as usize], values[draw.towards as usize]);
            if other.is_nan() { own } else { own * (1.0 - draw.share) + other * draw.share }
        };
        Vec::from_iter(draws.iter().map(value))
    };
    let columns = set.columns.par_iter();
    columns.map(|c| c.is_numeric().then(|| between(&c.unscaled(set.training())))).collect()
}
