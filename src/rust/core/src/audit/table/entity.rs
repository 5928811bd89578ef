//! A column that names something with several rows, such as a patient, and is not the group.
//!
//! Many repeated values are not enough, since a category has those too. The column must be named
//! like an entity, or show several signs of one: targets that are alike within a value, labels like
//! codes, equal numbers of rows, other columns that never change within a value, or one that never
//! repeats.

use rayon::prelude::*;

use super::Table;
use crate::audit::names::is_code;
use crate::audit::partition::{Anova, Partition, is_constant_within};
use crate::audit::profile::{Profile, Role};
use crate::audit::{Finding, Severity, Topic};
use crate::data::frame::ColumnType;
use crate::numeric::bits::mix;
use crate::{Result, wording};

/// A named entity is believed with this few values.
const FEWEST_NAMED: usize = 5;
/// Months, hours, days of a month, weeks and minutes repeat as regularly as entities do.
const CALENDAR_SIZES: [usize; 7] = [12, 24, 30, 31, 52, 53, 60];
/// Each candidate is compared with every column, so only the likeliest are.
const CANDIDATES: usize = 40;
/// In a larger table, whole levels are chosen by a hash: about this many rows, or more if needed
/// for `LEVELS_READ` levels.
const ROWS_READ: f64 = 10_000.0;
const LEVELS_READ: f64 = 60.0;
/// The share of rows whose value repeats, without and with the name of an entity.
const LEAST_REPEATED: [f64; 2] = [0.3, 0.05];
const MOST_SMOOTHNESS: f64 = 0.4;
/// A share of the variation this large counts as two signs.
const TELLING_LIKENESS: f64 = 0.8;
const MOST_REPORTED: usize = 3;

struct Candidate<'a> {
    it: &'a Profile<'a>,
    levels: Partition,
    /// The share of all levels that `levels` holds.
    share_read: f64,
    anova: Anova,
    named: bool,
    alike: bool,
    /// Whether it could as well be a measurement, a dose or a day of the month.
    doubtful: bool,
    signs: usize,
    evidence: Vec<String>,
}

pub fn findings(table: &Table) -> Result<Vec<Finding>> {
    let input = table.input;
    let possible: Vec<&Profile> = table.columns.iter().filter(|it| could_be_entity(it)).collect();
    let alpha = table.thresholds.table_alpha / possible.len().max(1) as f64;
    let read = |it| table.context.check().map(|()| candidate(table, it, alpha)).transpose();
    let mut candidates: Vec<_> =
        possible.into_par_iter().filter_map(read).collect::<Result<_>>()?;
    if let Some(group) = &input.group {
        let crosses = |pair: &[u32; 2]| group.key(pair[0]) != group.key(pair[1]);
        candidates.retain(|found| found.named && found.levels.pairs().iter().any(crosses));
    }
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    candidates
        .sort_by(|a, b| b.named.cmp(&a.named).then(a.anova.chance.total_cmp(&b.anova.chance)));
    candidates.truncate(CANDIDATES);
    let agreements: Vec<f64> = table.columns.par_iter().map(agreement).collect();
    let weigh = |it: &mut Candidate| table.context.check().map(|()| it.weigh(table, &agreements));
    candidates.par_iter_mut().try_for_each(weigh)?;
    candidates.retain(|found| {
        found.named || (!found.doubtful && found.signs >= table.thresholds.entity_signs)
    });
    candidates.sort_by_key(|it| {
        (!it.named, it.it.is_numeric(), usize::MAX - it.signs, usize::MAX - it.n_levels())
    });
    // A patient's age and town repeat just as the patient does, and need no finding of their own.
    let mut kept: Vec<Candidate> = Vec::new();
    for found in candidates {
        let follows =
            |entity: &Candidate| is_constant_within(&entity.levels.pairs(), found.it.column, 0.0);
        if kept.is_empty() || (!found.it.is_numeric() || found.named) && !kept.iter().any(follows) {
            kept.push(found);
        }
    }
    Ok(kept.iter().take(MOST_REPORTED).map(|found| found.finding(table)).collect())
}

fn could_be_entity(it: &Profile) -> bool {
    let coded = !it.is_numeric() || it.column.column_type == ColumnType::Number && it.whole;
    let measured = it.name.is_measure() && !it.name.is_key();
    coded
        && it.ranks.n_distinct >= FEWEST_NAMED
        && (matches!(it.role, Role::Ordinary | Role::FreeText)
            || it.role == Role::Identifier && it.name.is_entity())
        && !measured
        && !it.holds_dates()
}

fn candidate<'a>(table: &Table, it: &'a Profile<'a>, alpha: f64) -> Option<Candidate<'a>> {
    let ranks = &it.ranks;
    let named = it.name.is_entity();
    // An entity has more values than rows per value, give or take; a category has far fewer.
    let root = (it.n_present() as f64).sqrt();
    let fewest =
        if named { root / 4.0 } else { (root / 2.0).max(table.thresholds.entity_levels as f64) };
    if (ranks.n_distinct as f64) < fewest.min(table.sample.len() as f64 / 10.0 + 10.0) {
        return None;
    }
    let target = &table.input.target;
    let bare_number = it.is_numeric() && !named;
    let (mut rows, mut share_read) = (table.sample.clone(), 1.0);
    if rows.len() < table.known_rows.len() {
        let sampled = Partition::new(&rows, ranks);
        if bare_number && sampled.share_repeated() > 0.2 && sampled.anova(target).chance > 0.01 {
            return None;
        }
        let n_known = table.known_rows.len() as f64;
        share_read = (ROWS_READ / n_known).max(LEVELS_READ / ranks.n_distinct as f64).min(1.0);
        let limit = (share_read * u64::MAX as f64) as u64;
        let chosen = |&row: &u32| mix(mix(it.column.key(row)) ^ 1) <= limit;
        rows = table.known_rows.iter().copied().filter(chosen).collect();
        rows.sort_unstable_by_key(|&row| table.row_hashes[row as usize]);
    }
    // Copies of rows would make any detailed column look like an entity.
    rows.dedup_by_key(|row| table.row_hashes[*row as usize]);
    let levels = Partition::by(it.column, &rows);
    if levels.share_repeated() < LEAST_REPEATED[usize::from(named)] || levels.is_mostly_one() {
        return None;
    }
    let anova = levels.anova(target);
    let alike = anova.chance < alpha && anova.share >= table.thresholds.entity_likeness;
    // Close values of a measurement have close targets; close codes need not.
    let doubtful = bare_number && (!alike || anova.smoothness > MOST_SMOOTHNESS);
    let (signs, evidence) = (0, Vec::new());
    let found =
        Candidate { it, levels, share_read, anova, named, alike, doubtful, signs, evidence };
    (!doubtful || found.levels.is_balanced()).then_some(found)
}

/// The chance that two rows with a value have the same one.
fn agreement(it: &Profile) -> f64 {
    let counts = it.ranks.counts();
    let pairs = |count: u32| f64::from(count) * (f64::from(count) - 1.0);
    counts.iter().map(|&count| pairs(count)).sum::<f64>() / pairs(counts.iter().sum()).max(1.0)
}

impl Candidate<'_> {
    fn n_levels(&self) -> usize {
        match self.it.n_labels() {
            0 => (self.levels.count() as f64 / self.share_read) as usize,
            n_labels => n_labels,
        }
    }

    fn note(&mut self, signs: usize, evidence: String) {
        self.signs += signs;
        self.evidence.push(evidence);
    }

    fn weigh(&mut self, table: &Table, agreements: &[f64]) {
        let (it, pairs) = (self.it, self.levels.pairs());
        if self.alike {
            let (share, target) = (wording::percent(self.anova.share), &table.input.target.name);
            let text = format!("it accounts for {share} of the variation in `{target}`");
            self.note(1 + usize::from(self.anova.share >= TELLING_LIKENESS), text);
        }
        let serial = it.is_numeric() && it.max - it.min < 1.5 * self.n_levels() as f64;
        if serial || it.labels_mostly(is_code) {
            let telling = !serial && (self.alike || 10 * self.n_levels() >= it.n_present());
            self.note(1 + usize::from(telling), "its values look like codes".into());
        }
        if self.levels.is_balanced() {
            self.note(1, "each value has about as many rows".into());
        }
        let others = || {
            let all = table.columns.iter().zip(agreements);
            all.filter(|(other, _)| other.column.name != it.column.name)
        };
        // A recoding of the column, such as its square, says nothing about it.
        let constant = others()
            .filter(|(other, _)| !it.is_numeric() || other.ranks.n_distinct != it.ranks.n_distinct)
            .filter(|(other, by_chance)| is_constant_within(&pairs, other.column, **by_chance));
        let constant: Vec<&str> = constant.map(|(other, _)| other.column.name.as_str()).collect();
        if !constant.is_empty() {
            let shown: Vec<String> = constant.iter().map(|name| format!("`{name}`")).collect();
            let text = format!("its rows agree in {}", wording::listed(&shown, 3));
            self.note(1 + usize::from(constant.len() >= 3), text);
        }
        let visits = others()
            .find(|(other, by_chance)| self.levels.never_repeats(other.column, **by_chance));
        // In a grid of two columns, the one with more values is the likelier entity.
        let visits = visits.filter(|(other, _)| other.ranks.n_distinct <= 2 * self.n_levels());
        if let Some((other, _)) = visits {
            self.note(1, format!("its rows never share a value of `{}`", other.column.name));
        }
        self.doubtful = if self.doubtful {
            constant.is_empty() || visits.is_none()
        } else {
            constant.is_empty() && !self.alike && CALENDAR_SIZES.contains(&self.n_levels())
        };
    }

    fn finding(&self, table: &Table) -> Finding {
        let (name, input) = (&self.it.column.name, table.input);
        let advice = match (&input.group, &input.time) {
            (Some(group), _) => format!(
                "Groups of `{}` divide it. If you will predict for new values of `{name}`, make it \
                 the group.",
                group.name
            ),
            (None, Some(_)) => format!(
                "A split by time scores entities that the model has met. To score new ones, also \
                 set `group_variable = \"{name}\"`."
            ),
            (None, None) => format!(
                "A random split would put the same entity on both sides. If you will predict for \
                 new ones, set `group_variable = \"{name}\"`."
            ),
        };
        let is_random = input.group.is_none() && input.time.is_none();
        let severity = if is_random { Severity::Warn } else { Severity::Info };
        let estimated = self.it.is_numeric() && self.share_read < 1.0;
        let message = format!(
            "`{name}` looks like an entity with repeated rows: it has {}{} values in {} rows{}{}. \
             {advice}",
            if estimated { "about " } else { "" },
            wording::count(self.n_levels()),
            wording::count(self.it.n_present()),
            if self.evidence.is_empty() { "" } else { "; " },
            self.evidence.join("; "),
        );
        let title = "Repeated entity that is not the group";
        Topic::Split.finding(severity, "undeclared_group", title, message).about([name])
    }
}
