//! A counting sort: a value per row, gathered code by code in row order.

use std::cmp::Ordering;
use std::ops::Range;

use rayon::prelude::*;

use crate::data::frame::tabulate;

pub struct Buckets<T> {
    pub values: Vec<T>,
    ends: Vec<u32>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Each code is below `limit`, or else missing for a row to leave out.
    pub fn new(codes: &[u32], limit: usize, value_of_row: impl Fn(usize) -> T) -> Self {
        let mut next = tabulate(codes, limit);
        let total = next.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
        let mut values = vec![T::default(); total as usize];
        for (row, &code) in codes.iter().enumerate() {
            if let Some(slot) = next.get_mut(code as usize) {
                values[*slot as usize] = value_of_row(row);
                *slot += 1;
            }
        }
        Self { values, ends: next }
    }

    pub fn par_sort_each(&mut self, compare: impl Fn(&T, &T) -> Ordering + Sync)
    where
        T: Send,
    {
        let (mut rest, mut start) = (self.values.as_mut_slice(), 0);
        let mut buckets = Vec::with_capacity(self.ends.len());
        for &end in &self.ends {
            let (bucket, later) = rest.split_at_mut((end - start) as usize);
            (rest, start) = (later, end);
            buckets.push(bucket);
        }
        buckets.into_par_iter().for_each(|bucket| bucket.par_sort_unstable_by(&compare));
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Where each bucket lies in `values`.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| start as usize..end as usize)
    }

    pub fn get(&self, code: usize) -> &[T] {
        let start = code.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.values[start as usize..self.ends[code] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.spans().map(|span| &self.values[span])
    }
}
