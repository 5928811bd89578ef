//! Group codes: numbering, joining, and labels that differ only in how they were typed.

use rustc_hash::FxHashMap;

use crate::data::frame::{MISSING, gather, tabulate};
use crate::data::text::fold_label;
use crate::numeric::vector::range;
use crate::{Result, fail};

/// Groups numbered from zero as they first appear, so that their labels cannot matter.
#[derive(Clone, Debug, PartialEq)]
pub struct Grouping {
    pub of_row: Vec<u32>,
    pub count: usize,
}

impl Grouping {
    pub fn new(codes: &[u32]) -> Self {
        let mut numbers = vec![MISSING; code_limit(codes)];
        let mut count = 0;
        let number = |&code: &u32| {
            let number = &mut numbers[code as usize];
            if *number == MISSING {
                *number = count;
                count += 1;
            }
            *number
        };
        let of_row = codes.iter().map(number).collect();
        Self { of_row, count: count as usize }
    }

    /// The smallest groups that divide no group of either coding: connected components, by union-find.
    pub fn join(first: &[u32], second: &[u32]) -> Self {
        let mut parents: Vec<u32> = (0..code_limit(first) as u32).collect();
        let mut met = vec![MISSING; code_limit(second)];
        for (&code, &link) in first.iter().zip(second) {
            let earlier = std::mem::replace(&mut met[link as usize], code);
            if earlier != MISSING {
                let (a, b) = (root(&mut parents, earlier), root(&mut parents, code));
                parents[a.max(b) as usize] = a.min(b);
            }
        }
        Self::new(&first.iter().map(|&code| root(&mut parents, code)).collect::<Vec<_>>())
    }

    pub fn sizes(&self) -> Vec<u32> {
        tabulate(&self.of_row, self.count)
    }

    /// The row in which each group first appears.
    pub fn first_rows(&self) -> Vec<u32> {
        let mut firsts = Vec::with_capacity(self.count);
        for (&group, row) in self.of_row.iter().zip(0..) {
            firsts.extend((group as usize == firsts.len()).then_some(row));
        }
        firsts
    }

    /// From one label per group, to one per row.
    pub(crate) fn expand(&self, labels: &[u32]) -> Vec<u32> {
        gather(labels, &self.of_row)
    }
}

/// One more than the highest code.
pub(crate) fn code_limit(codes: &[u32]) -> usize {
    codes.iter().fold(0, |limit, &code| limit.max(code + 1)) as usize
}

fn root(parents: &mut [u32], mut code: u32) -> u32 {
    while parents[code as usize] != code {
        parents[code as usize] = parents[parents[code as usize] as usize];
        code = parents[code as usize];
    }
    code
}

/// For each label, the position of the first that is the same once folded.
pub fn first_look_alikes(labels: &[&str]) -> Vec<u32> {
    let mut seen = FxHashMap::with_capacity_and_hasher(labels.len(), Default::default());
    let folded = labels.iter().map(|label| fold_label(label));
    folded.zip(0..).map(|(folded, position)| *seen.entry(folded).or_insert(position)).collect()
}

/// The square of side `size` that holds each point, on a grid through the origin.
pub fn spatial_blocks(x: &[f64], y: &[f64], size: f64) -> Vec<u32> {
    let cell = |value: f64| ((value / size).floor() + 0.0).to_bits().swap_bytes();
    let mut seen = FxHashMap::default();
    let block = |(&x, &y): (&f64, &f64)| {
        let next = seen.len() as u32;
        *seen.entry((cell(x), cell(y))).or_insert(next)
    };
    x.iter().zip(y).map(block).collect()
}

/// The side at which about `BLOCKS` squares cover the points' bounding box, however thin it is.
pub fn default_block_size(x: &[f64], y: &[f64]) -> f64 {
    const BLOCKS: f64 = 50.0;
    let [width, height] = [x, y].map(range).map(|(low, high)| high - low);
    (width.sqrt() * height.sqrt() / BLOCKS.sqrt()).max(width.max(height) / BLOCKS)
}

/// [`default_block_size`] to two digits, since a split shows it and a user may type it.
pub fn rounded_block_size(x: &[f64], y: &[f64]) -> Result<f64> {
    let side = default_block_size(x, y);
    if side == 0.0 {
        fail!(BadInput, "All rows have the same `coordinates`, so there is one block.");
    }
    // Only whole powers of ten are exact, so one of these is 1.
    let decimals = 1.0 - side.log10().floor();
    let [up, down] = [decimals, -decimals].map(|power| 10_f64.powf(power.clamp(0.0, 308.0)));
    Ok((side * up / down).round_ties_even() / up * down)
}
