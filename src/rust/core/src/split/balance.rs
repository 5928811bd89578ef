//! Assigns whole groups to parts so that each part gets its share of the rows and of every stratum.
//!
//! A group is a vector `x` of its shares of each stratum and of all rows. A part of weight `w` whose
//! groups sum to `L` has the excess `D = L - w T`, where `T` is the sum of all groups. The search
//! lowers `sum(|D|^2 / w)`: a greedy start, then moves and swaps for as long as they help.

use rand::Rng;
use rand::seq::SliceRandom;

use super::design::{TEST, TRAIN, VALIDATION};
use super::groups::{Buckets, Grouping};
use super::strata::Strata;
use crate::seed::Generator;

/// Rarer classes than these share strata.
const MOST_STRATA: usize = 256;
/// The folds that one group is tried in.
const MOST_FOLDS_TRIED: usize = 64;
/// The groups that one group may swap with in a pass.
const MOST_PARTNERS: usize = 256;
/// The swaps tried in all.
const EFFORT: usize = 100_000;
/// What level sizes count for, beside 1 for each stratum. Level strata already imply level sizes, so
/// this only decides between assignments that are otherwise about as good.
const SIZE_WEIGHT: f64 = 0.3;
/// Few groups leave many poor local optima, so the search starts this often, divided by their count.
const START_EFFORT: usize = 500;
const MOST_STARTS: usize = 8;

pub(super) struct Profiles {
    /// Each group's non-zero elements, the share of all rows first.
    entries: Vec<(u32, f32)>,
    starts: Vec<u32>,
    /// The value of one row, and of all rows, in each dimension.
    units: Vec<f64>,
    totals: Vec<f64>,
}

impl Profiles {
    pub fn new(grouping: &Grouping, strata: Option<&Strata>) -> Self {
        let n_rows = grouping.of_row.len();
        let sizes = strata.map_or(&[][..], |strata| &strata.sizes);
        let dimension = |stratum: usize| 1 + stratum % MOST_STRATA;
        let mut rows = vec![0; 1 + sizes.len().min(MOST_STRATA)];
        sizes.iter().enumerate().for_each(|(stratum, size)| rows[dimension(stratum)] += size);
        let mut units: Vec<f64> = rows.iter().map(|&count| 1.0 / count.max(1) as f64).collect();
        (rows[0], units[0]) = (n_rows, SIZE_WEIGHT / n_rows as f64);
        let totals = rows.iter().zip(&units).map(|(&count, unit)| count as f64 * unit).collect();

        let stratum_of =
            |row: usize| strata.map_or(0, |strata| dimension(strata.of_row[row] as usize));
        let members = Buckets::new(&grouping.of_row, grouping.count, |row| stratum_of(row) as u16);
        let (mut entries, mut starts) = (Vec::with_capacity(grouping.count * 3), vec![0]);
        let mut counts = vec![0_u32; units.len()];
        for group in members.iter() {
            entries.push((0, group.len() as f32));
            if strata.is_some() {
                group.iter().for_each(|&at| counts[at as usize] += 1);
                for &at in group {
                    let count = std::mem::take(&mut counts[at as usize]);
                    entries.push((at.into(), count as f32));
                    entries.truncate(entries.len() - usize::from(count == 0));
                }
            }
            starts.push(entries.len() as u32);
        }
        Self { entries, starts, units, totals }
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn of(&self, group: u32) -> impl Iterator<Item = (usize, f64)> + Clone {
        let range = self.starts[group as usize] as usize..self.starts[group as usize + 1] as usize;
        let scaled =
            |&(at, rows): &(u32, f32)| (at as usize, f64::from(rows) * self.units[at as usize]);
        self.entries[range].iter().map(scaled)
    }

    #[inline]
    fn dot(&self, group: u32, dense: &[f64]) -> f64 {
        self.of(group).map(|(at, value)| value * dense[at]).sum()
    }

    fn square(&self, group: u32) -> f64 {
        self.of(group).map(|(_, value)| value * value).sum()
    }

    /// The fold of each group.
    pub fn folds(&self, k: usize, random: &mut Generator) -> Vec<u32> {
        let mut best = self.search_folds(k, random);
        for _ in 1..(START_EFFORT / self.count()).min(MOST_STARTS) {
            if best.is_level(0.0) {
                break;
            }
            let next = self.search_folds(k, random);
            best = if next.spread() < best.spread() { next } else { best };
        }
        best.part_of
    }

    /// Large groups go first, while there is room to make up for them. Their order is jittered so
    /// that starts and repeats differ.
    fn search_folds(&self, k: usize, random: &mut Generator) -> Search<'_> {
        let mut keyed: Vec<u64> = (0..self.count() as u32)
            .map(|group| {
                let size = self.square(group) as f32 * random.random_range(0.5..1.0_f32);
                (u64::from(!size.to_bits()) << 32) | u64::from(group)
            })
            .collect();
        keyed.sort_unstable();
        let order: Vec<u32> = keyed.into_iter().map(|key| key as u32).collect();
        let mut folds: Vec<usize> = (0..k).collect();
        folds.shuffle(random);
        let mut search = Search::new(self, vec![1.0 / k as f64; k]);
        for (index, &group) in order.iter().enumerate() {
            let first = if k <= MOST_FOLDS_TRIED { 0 } else { index * MOST_FOLDS_TRIED % k };
            let tried = folds[first..].iter().chain(&folds).take(k.min(MOST_FOLDS_TRIED));
            let fold = match index < k {
                true => folds[index],
                false => lowest(tried.map(|&fold| (fold, self.dot(group, search.excess(fold))))),
            };
            search.add(group, fold, 1.0);
        }
        search.refine(&order, 5e-5, random);
        search
    }

    /// The part of each group. Groups fill the training side in a random order, or in `order`, and
    /// not by size, which would leave only small groups to test on.
    pub fn parts(
        &self,
        counts: [usize; 3],
        order: Option<&[u32]>,
        random: &mut Generator,
    ) -> Vec<u32> {
        let mut shuffled: Vec<u32> = (0..self.count() as u32).collect();
        shuffled.shuffle(random);
        let order = order.unwrap_or(&shuffled);
        let mut parts = vec![TRAIN, VALIDATION, TEST];
        parts.retain(|&part| counts[part as usize] > 0);
        let n_rows = counts.iter().sum::<usize>() as f64;
        let weights = parts.iter().map(|&part| counts[part as usize] as f64 / n_rows);
        let mut search = Search::new(self, weights.collect());
        let last = parts.len() - 1;
        for &group in order {
            let wanted = |&part: &usize| search.change(group, part, 1.0) < 0.0;
            search.add(group, (0..last).find(wanted).unwrap_or(last), 1.0);
        }
        search.fill_empty_parts(order);
        // Closer than this gains nothing, and would make repeats alike.
        search.refine(order, 0.002, random);
        search.part_of.iter().map(|&part| parts[part as usize]).collect()
    }
}

/// The first item of the lowest cost.
#[inline]
fn lowest<T: Default>(costs: impl Iterator<Item = (T, f64)>) -> T {
    let lower = |best: (T, f64), next: (T, f64)| if next.1 < best.1 { next } else { best };
    costs.fold((T::default(), f64::INFINITY), lower).0
}

struct Search<'a> {
    profiles: &'a Profiles,
    weights: Vec<f64>,
    /// `D`, part by part.
    excesses: Vec<f64>,
    members: Vec<isize>,
    part_of: Vec<u32>,
}

impl<'a> Search<'a> {
    fn new(profiles: &'a Profiles, weights: Vec<f64>) -> Self {
        let empty = |&weight: &f64| profiles.totals.iter().map(move |total| -weight * total);
        let excesses = weights.iter().flat_map(empty).collect();
        let (members, part_of) = (vec![0; weights.len()], vec![0; profiles.count()]);
        Self { profiles, weights, excesses, members, part_of }
    }

    #[inline]
    fn excess(&self, part: usize) -> &[f64] {
        &self.excesses[part * self.profiles.units.len()..][..self.profiles.units.len()]
    }

    /// Adds the group, or with a `sign` of -1 takes it away.
    fn add(&mut self, group: u32, part: usize, sign: f64) {
        let excess = &mut self.excesses[part * self.profiles.units.len()..];
        self.profiles.of(group).for_each(|(at, value)| excess[at] += sign * value);
        self.members[part] += sign as isize;
        self.part_of[group as usize] = part as u32;
    }

    /// What [`Self::add`] would do to the objective.
    #[inline]
    fn change(&self, group: u32, part: usize, sign: f64) -> f64 {
        let excess = self.excess(part);
        let terms =
            self.profiles.of(group).map(|(at, value)| value * (2.0 * sign * excess[at] + value));
        terms.sum::<f64>() / self.weights[part]
    }

    fn part(&self, group: u32) -> usize {
        self.part_of[group as usize] as usize
    }

    fn change_of_move(&self, group: u32, to: usize) -> f64 {
        self.change(group, self.part(group), -1.0) + self.change(group, to, 1.0)
    }

    fn relocate(&mut self, group: u32, to: usize) {
        self.add(group, self.part(group), -1.0);
        self.add(group, to, 1.0);
    }

    fn fill_empty_parts(&mut self, order: &[u32]) {
        while let Some(empty) = self.members.iter().position(|&members| members == 0) {
            let spare = order.iter().filter(|&&group| self.members[self.part(group)] > 1);
            let group = lowest(spare.map(|&group| (group, self.change_of_move(group, empty))));
            self.relocate(group, empty);
        }
    }

    /// The sum over dimensions of the parts' root sum of squared excesses.
    fn spread(&self) -> f64 {
        let width = self.profiles.units.len();
        let squares = |at: usize| self.excesses[at..].iter().step_by(width).map(|x| x * x).sum();
        (0..width).map(squares).map(f64::sqrt).sum()
    }

    /// Whether every part is within a row, or a share `tolerance`, of its due in every dimension.
    fn is_level(&self, tolerance: f64) -> bool {
        let Profiles { units, totals, .. } = self.profiles;
        let allowed =
            units.iter().zip(totals).map(|(unit, total)| (0.99 * unit).max(tolerance * total));
        self.excesses.iter().zip(allowed.cycle()).all(|(excess, allowed)| excess.abs() < allowed)
    }

    fn refine(&mut self, order: &[u32], tolerance: f64, random: &mut Generator) {
        let partners = order.len().min(MOST_PARTNERS);
        let mut everyone = order.to_vec();
        let (mut idle, mut changed) = (0, true);
        // With too many groups to visit each, the visits are spread over all sizes.
        let stride = order.len().div_ceil(EFFORT / partners);
        let visits = order.iter().step_by(stride);
        for &group in visits.clone().cycle().take(EFFORT / partners) {
            if idle == visits.len() || (changed && self.is_level(tolerance)) {
                break;
            }
            changed = self.improve(group, everyone.partial_shuffle(random, partners).0);
            idle = if changed { 0 } else { idle + 1 };
        }
    }

    /// Makes the best move of `group` to a partner's part, alone or in exchange, if any helps.
    fn improve(&mut self, group: u32, partners: &[u32]) -> bool {
        let from = self.part(group);
        let mut dense = vec![0.0; self.profiles.units.len()];
        self.profiles.of(group).for_each(|(at, value)| dense[at] = value);
        let leaving = self.change(group, from, -1.0);
        // Rounding must not pass for a gain.
        let mut best = (None, -1e-9 * self.profiles.square(group));
        for &partner in partners.iter().filter(|&&partner| self.part(partner) != from) {
            let to = self.part(partner);
            let moved = leaving + self.change(group, to, 1.0);
            let overlap = self.profiles.dot(partner, &dense);
            let swapped = moved + self.change_of_move(partner, from)
                - 2.0 * overlap * (1.0 / self.weights[from] + 1.0 / self.weights[to]);
            if moved < best.1 && self.members[from] > 1 {
                best = (Some((to, None)), moved);
            }
            if swapped < best.1 {
                best = (Some((to, Some(partner))), swapped);
            }
        }
        let Some((to, partner)) = best.0 else { return false };
        self.relocate(group, to);
        partner.into_iter().for_each(|partner| self.relocate(partner, from));
        true
    }
}
