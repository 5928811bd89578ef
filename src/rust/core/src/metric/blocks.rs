//! The units that intervals resample: whole groups, stretches of time, or else rows.

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::scoring::Scoring;
use crate::data::frame::gather;
use crate::data::target::Target;
use crate::numeric::order::distinct_numbers;
use crate::runtime::seed::Seed;
use crate::split::Structure;
use crate::split::groups::Grouping;

const MOST_BLOCKS: usize = 256;
/// The caller's metric is computed again without each block.
const MOST_CUSTOM_BLOCKS: usize = 16;
const FEWEST_TIME_BLOCKS: usize = 6;

/// What a partition keeps together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Unit {
    Row,
    Group,
    Time,
}

#[derive(Clone, Debug)]
pub(super) struct Partition {
    pub unit: Unit,
    /// Empty if there is one block for any rows.
    pub block_of_row: Vec<u8>,
    /// The independent units in each block.
    pub capacity: Vec<u32>,
}

impl Partition {
    pub fn blocks_of(&self, rows: &[u32]) -> Vec<u8> {
        if self.capacity.len() == 1 {
            vec![0; rows.len()]
        } else {
            gather(&self.block_of_row, rows)
        }
    }
}

/// Groups, crossed entities and time each give a partition, and an interval has to hold under each.
#[derive(Clone)]
pub struct Blocks {
    pub(super) partitions: Vec<Partition>,
    /// Numeric targets are summed as `(y - centre) / scale`, which neither cancels nor overflows.
    pub(super) centre: f64,
    /// Also the unit of the costs of classes.
    pub(super) scale: f64,
    pub scoring: Scoring,
}

impl Blocks {
    pub fn new(target: &Target, structure: &Structure, scoring: &Scoring, seed: Seed) -> Self {
        let most = if scoring.custom.is_some() { MOST_CUSTOM_BLOCKS } else { MOST_BLOCKS };
        let mut partitions = Vec::new();
        if let Some(groups) = structure.binding_groups() {
            partitions.push(by_group(groups, most, seed));
        }
        if let Some([_, crossed]) = structure.binding_pair() {
            partitions.push(by_group(crossed, most, seed.child("crossed", 0)));
        }
        if let Some(times) = &structure.times {
            partitions.push(by_time(times, most));
        }
        if partitions.is_empty() {
            partitions.push(deal(Unit::Row, target.n_rows(), most, seed));
        }
        Self::around(target, partitions, scoring.clone())
    }

    /// One block, for scores without intervals. `target` only sets the centre and the scale.
    pub fn single(target: &Target, scoring: &Scoring) -> Self {
        let whole = Partition { unit: Unit::Row, block_of_row: Vec::new(), capacity: vec![0] };
        Self::around(target, vec![whole], scoring.clone())
    }

    fn around(target: &Target, partitions: Vec<Partition>, scoring: Scoring) -> Self {
        let Target::Numeric(values) = target else {
            let scale = scoring.rule.cost_ratio.map_or(1.0, |ratio| ratio.max(1.0));
            return Self { partitions, centre: 0.0, scale, scoring };
        };
        let known = || values.iter().copied().filter(|value| !value.is_nan());
        let share = 1.0 / known().count().max(1) as f64;
        let centre: f64 = known().map(|value| value * share).sum();
        let reach = known().fold(0.0, |reach: f64, value| reach.max((value - centre).abs()));
        let exponent = if reach > 0.0 { reach.log2().clamp(-1000.0, 1000.0) } else { 0.0 };
        Self { partitions, centre, scale: 2f64.powi(exponent as i32), scoring }
    }
}

/// Deals units to blocks at random, evenly.
fn deal(unit: Unit, n_units: usize, most: usize, seed: Seed) -> Partition {
    let n_blocks = n_units.clamp(1, most);
    let mut block_of_row: Vec<u8> = (0..n_units).map(|unit| (unit % most) as u8).collect();
    if n_units > most {
        block_of_row.shuffle(&mut seed.child("blocks", 0).generator());
    }
    let capacity = (0..n_blocks).map(|block| (n_units - block).div_ceil(n_blocks) as u32).collect();
    Partition { unit, block_of_row, capacity }
}

fn by_group(groups: &[u32], most: usize, seed: Seed) -> Partition {
    let Grouping { of_row, count } = Grouping::new(groups);
    let dealt = deal(Unit::Group, count, most, seed);
    Partition { block_of_row: gather(&dealt.block_of_row, &of_row), ..dealt }
}

fn by_time(times: &[f64], most: usize) -> Partition {
    let block_of_row = stretches_of_time(times, most);
    let n_blocks = block_of_row.iter().max().map_or(1, |&last| usize::from(last) + 1);
    Partition { unit: Unit::Time, block_of_row, capacity: vec![1; n_blocks] }
}

/// Each row's group, or else its stretch of time; `None` for independent rows.
pub fn clusters(structure: &Structure) -> Option<Vec<u32>> {
    let groups = structure.binding_groups().map(|groups| Grouping::new(groups).of_row);
    groups.or_else(|| time_clusters(structure))
}

pub fn time_clusters(structure: &Structure) -> Option<Vec<u32>> {
    let stretches = stretches_of_time(structure.times.as_ref()?, MOST_BLOCKS);
    Some(stretches.into_iter().map(u32::from).collect())
}

/// `sqrt(T)` stretches of `T` distinct times, so that both their number and their length grow.
fn stretches_of_time(times: &[f64], most: usize) -> Vec<u8> {
    let distinct = distinct_numbers(times.iter().copied());
    let n_times = distinct.len();
    let n_blocks = n_times.isqrt().clamp(FEWEST_TIME_BLOCKS, most).min(n_times).max(1);
    let starts: Vec<f64> =
        (1..n_blocks).map(|block| distinct[block * n_times / n_blocks]).collect();
    let block = |time: &f64| starts.partition_point(|start| start <= time) as u8;
    times.iter().map(block).collect()
}
