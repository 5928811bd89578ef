//! Each tree puts a factor's levels in an order of its own, and then splits it like a number.
//!
//! Ordering levels by their mean outcome would make a factor of many rare levels look like a
//! perfect predictor. Instead, take the level effects to be random, with variance `t` between
//! levels and `s` within them, both estimated by analysis of variance. A level of `n` rows whose
//! mean lies `d` above the overall mean is placed by a draw from its posterior (empirical Bayes),
//!
//! `r d + sqrt(t (1 - r)) z`, where `r = n t / (n t + s)` and `z` is standard normal.
//!
//! Such a draw fits the training rows only as well as the true effect would. Well-measured levels
//! end up ordered by their means, and an identifier in random order. Only the tree's own sample is
//! used, so its out-of-bag rows stay unseen.
//!
//! A level's mean is confounded with the other features, whereas the given order, that of the
//! labels, often means something (grades, postcodes). So a node that draws the factor searches both
//! orders, or only the given one if the factor is declared to be ordered.

use rand::Rng;

use super::bootstrap::Sample;
use super::ranks::RankTable;
use crate::learn::tree::binning::MAX_BINS;
use crate::learn::tree::packed::Packed;
use crate::runtime::seed::Generator;

/// For each factor in turn, a rank per level and then the rank of unseen levels.
pub fn draw_level_ranks(
    rows: &RankTable,
    samples: &[Sample],
    many_classes: Option<usize>,
    generator: &mut Generator,
) -> Packed<2> {
    let mut outcomes: Vec<f64> = samples.iter().map(|sample| sample.outcome).collect();
    if let Some(n_classes) = many_classes {
        // Many classes have no one order, so each tree takes a random contrast of them.
        let contrast: Vec<f64> = (0..n_classes).map(|_| near_normal(generator)).collect();
        outcomes.iter_mut().for_each(|outcome| *outcome = contrast[*outcome as usize]);
    }
    let total_squares = standardise(&mut outcomes);

    let random_row = samples[generator.random_range(0..samples.len() as u32) as usize].row;
    let mut ranks = Vec::new();
    for factor in &rows.orders {
        let codes = &rows.codes[factor.feature];
        let order = if factor.keeps_given_order {
            (0..factor.n_levels).collect()
        } else {
            let mut levels = vec![Level::default(); factor.n_levels + 1];
            for (sample, outcome) in samples.iter().zip(&outcomes) {
                let level = &mut levels[codes[sample.row as usize] as usize];
                level.rows += 1.0;
                level.sum += outcome;
            }
            draw_order(&levels, total_squares, generator)
        };
        let mut table = vec![None; factor.n_levels + 1];
        for (place, &level) in order.iter().enumerate() {
            let rank = place as u64 * order.len().min(MAX_BINS) as u64 / order.len() as u64;
            table[level] = Some(rank as u16);
        }
        // Levels that have no place follow a random row: on average, the average effect.
        let unseen = table[codes[random_row as usize] as usize];
        ranks.extend(table.iter().map(|rank| rank.or(unseen).unwrap_or(0).to_le_bytes()));
    }
    Packed(ranks)
}

#[derive(Clone, Copy, Default)]
struct Level {
    rows: f64,
    sum: f64,
}

/// Centres the outcomes, brings them within -1 to 1, and returns their sum of squares.
fn standardise(outcomes: &mut [f64]) -> f64 {
    let mean = outcomes.iter().sum::<f64>() / outcomes.len() as f64;
    let reach = outcomes.iter().fold(f64::MIN_POSITIVE, |reach, y| reach.max((y - mean).abs()));
    outcomes.iter_mut().for_each(|outcome| *outcome = (*outcome - mean) / reach);
    outcomes.iter().map(|outcome| outcome * outcome).sum()
}

/// The levels that have rows, by ascending drawn effect.
fn draw_order(levels: &[Level], total_squares: f64, generator: &mut Generator) -> Vec<usize> {
    let present = || levels.iter().enumerate().filter(|(_, level)| level.rows > 0.0);
    let total = |term: fn(&Level) -> f64| present().map(|(_, level)| term(level)).sum::<f64>();
    let (n_levels, n_rows) = (total(|_| 1.0), total(|level| level.rows));
    let explained = total(|level| level.sum * level.sum / level.rows);
    let within = (total_squares - explained).max(0.0) / (n_rows - n_levels);
    let between = (explained - (n_levels - 1.0) * within)
        / (n_rows - total(|level| level.rows * level.rows) / n_rows);
    let levels_differ = n_levels > 1.0 && n_rows > n_levels && between > 0.0;

    let effect = |(index, level): (usize, &Level)| {
        let noise = near_normal(generator);
        if !levels_differ {
            return (noise, index);
        }
        let reliability = level.rows * between / (level.rows * between + within);
        let deviation = (between * (1.0 - reliability)).sqrt();
        (reliability * level.sum / level.rows + deviation * noise, index)
    };
    let mut effects: Vec<(f64, usize)> = present().map(effect).collect();
    effects.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    effects.into_iter().map(|(_, index)| index).collect()
}

/// Close to standard normal, and free of functions whose last bit differs between platforms.
fn near_normal(generator: &mut Generator) -> f64 {
    2.0 * (0..3).map(|_| generator.random::<f64>()).sum::<f64>() - 3.0
}
