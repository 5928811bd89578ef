//! What the searches for a structure share, and what each of them proposes.

use serde::{Deserialize, Serialize};

use crate::audit::{Finding, Severity, Topic};
use crate::data::frame::{Column, MISSING, tabulate};
use crate::data::target::Target;
use crate::metric::Metric;
use crate::numeric::bits::mix;
use crate::numeric::vector::{largest, mean};
use crate::runtime::seed::Seed;
use crate::split::{Dataset, scattered};

/// The quick model is scored on about this many rows.
pub const SCORED_ROWS: usize = 1500;
/// The commonest classes, each of which is searched for similarity.
const MOST_SIGNALS: usize = 4;
/// A numeric target is clipped at this many standard deviations.
const CLIP: f64 = 3.0;
/// A structure is scored if its similarity is this many standard errors above zero.
pub const LEAST_Z: f64 = 3.0;
/// ... and if this share of the rows is tied to another.
const LEAST_COVERAGE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Entity,
    Clusters,
    Places,
    Time,
    RowOrder,
    Oversampling,
}

#[derive(Debug, Deserialize)]
pub struct Settings {
    /// The audit's, which name further entities and times, and the leaks.
    pub findings: Vec<Finding>,
    /// The columns and the kinds of structure of which new rows will be the same ones.
    pub same: Vec<String>,
    pub same_kinds: Vec<Kind>,
    pub has_coordinates: bool,
    pub metric: Metric,
    pub seed: Seed,
}

impl Settings {
    /// The columns of the findings that `wanted` picks.
    pub(super) fn named(&self, wanted: impl Fn(&Finding) -> bool) -> Vec<&str> {
        let picked = self.findings.iter().filter(|it| wanted(it));
        picked.flat_map(|it| &it.predictors).map(String::as_str).collect()
    }

    /// Waiving the audit's finding about a column is an answer too.
    pub(super) fn answers(&self, kind: Kind, columns: &[String]) -> bool {
        let waived = self.named(|it| it.waived && it.topic == Topic::Split);
        let is_answered = |name: &String| self.same.contains(name) || waived.contains(&&**name);
        self.same_kinds.contains(&kind) || !columns.is_empty() && columns.iter().all(is_answered)
    }
}

/// A structure that could tie rows together.
pub struct Candidate {
    pub kind: Kind,
    pub columns: Vec<String>,
    /// The rows to score, and the unit of each: an entity, a cluster, or a stretch of time.
    pub rows: Vec<u32>,
    pub units: Vec<u32>,
    /// Pairs of rows that it ties.
    pub pairs: Vec<[u32; 2]>,
    /// Equal for tied rows, and known for all rows of the table.
    pub keys: Option<Vec<u64>>,
    pub n_units: usize,
    /// Whether its units are too few to tell from the levels of a category.
    pub could_be_category: bool,
    /// For places, a distance that spans a cluster.
    pub reach: Option<f64>,
}

impl Candidate {
    pub fn new(kind: Kind, columns: Vec<String>, rows: Vec<u32>, units: Vec<u32>) -> Self {
        let keyed = rows.iter().zip(&units).map(|(&row, &unit)| (u64::from(unit), row));
        let sorted = by_key(keyed);
        let n_units = sorted.chunk_by(|a, b| a.0 == b.0).count();
        let tied = sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        let pairs = tied.map(|pair| [pair[0].1, pair[1].1]).collect();
        let (keys, reach) = (None, None);
        Self { kind, columns, rows, units, pairs, keys, n_units, could_be_category: false, reach }
    }
}

/// Keys and their rows, by key and in no order of the table's within one.
pub fn by_key(keyed: impl Iterator<Item = (u64, u32)>) -> Vec<(u64, u32)> {
    let mut keyed: Vec<(u64, u32)> = keyed.collect();
    keyed.sort_unstable_by_key(|&(key, row)| (key, mix(mix(u64::from(row) + 1))));
    keyed
}

/// How alike the targets of tied rows are, over the pairs that the declaration lets a split part.
#[derive(Clone, Copy, Default)]
pub struct Similarity {
    /// The intraclass correlation.
    pub correlation: f64,
    /// The same between units whose keys are next to each other.
    pub of_neighbours: f64,
    pub z: f64,
    /// The share of the rows that are in such a pair.
    pub coverage: f64,
    /// The units that have such a pair, and how many equal ones they are worth.
    pub n_units: usize,
    pub effective_units: f64,
}

impl Similarity {
    pub fn is_evident(&self) -> bool {
        self.z >= LEAST_Z && self.coverage >= LEAST_COVERAGE
    }

    /// The share of the target's variance that memory of the units could explain.
    pub fn strength(&self) -> f64 {
        self.correlation * self.coverage
    }
}

pub struct Table<'a> {
    pub data: &'a Dataset<'a>,
    pub settings: &'a Settings,
    /// The predictors and the other columns, but for leaks.
    pub columns: Vec<&'a Column<'a>>,
    /// Columns that follow from the target. They tie no rows, but the rows may be sorted by one.
    pub leaks: Vec<&'a Column<'a>>,
    /// The rows whose target is known.
    pub rows: Vec<u32>,
    /// The target, or the indicators of its classes, standardised.
    pub signals: Vec<Vec<f64>>,
}

fn standardised(values: Vec<f64>) -> Vec<f64> {
    let size = largest(&values);
    let centre = mean(values.iter().map(|x| x / size));
    let spread = mean(values.iter().map(|x| (x / size - centre).powi(2))).sqrt();
    values.iter().map(|x| (x / size - centre) / spread).collect()
}

fn signals(target: &Target) -> Vec<Vec<f64>> {
    match target {
        Target::Numeric(values) => {
            let clipped = standardised(values.to_vec()).into_iter().map(|x| x.clamp(-CLIP, CLIP));
            vec![standardised(clipped.collect())]
        }
        Target::Classes { codes, labels } => {
            let sizes = tabulate(codes, labels.len());
            let mut classes: Vec<u32> = (0..labels.len() as u32).collect();
            classes.sort_by_key(|&class| std::cmp::Reverse(sizes[class as usize]));
            classes.truncate(if labels.len() == 2 { 1 } else { MOST_SIGNALS });
            let indicator = |class| {
                let is = |&code| if code == MISSING { f64::NAN } else { f64::from(code == class) };
                standardised(codes.iter().map(is).collect())
            };
            classes.into_iter().map(indicator).collect()
        }
    }
}

impl<'a> Table<'a> {
    pub fn new(data: &'a Dataset<'a>, others: &'a [Column<'a>], settings: &'a Settings) -> Self {
        let leaks =
            settings.named(|it| it.topic == Topic::Leakage && it.severity != Severity::Info);
        let all = data.predictors.columns.iter().chain(others);
        let (leaks, columns) = all.partition(|column| leaks.contains(&&*column.name));
        let (rows, signals) = (data.target.known_rows(), signals(&data.target));
        Self { data, settings, columns, leaks, rows, signals }
    }

    /// At most `most` of the rows, from all over the table.
    pub fn spread(&self, most: usize) -> impl Iterator<Item = u32> {
        scattered(self.rows.len(), most).map(|at| self.rows[at])
    }

    pub fn column(&self, name: &str) -> Option<&'a Column<'a>> {
        self.columns.iter().copied().find(|column| column.name == name)
    }

    pub fn is_predictor(&self, name: &str) -> bool {
        self.data.predictors.columns.iter().any(|column| column.name == name)
    }

    /// The declared group of a row, or else the row.
    pub fn group(&self, row: u32) -> u32 {
        self.data.structure.groups.as_ref().map_or(row, |groups| groups[row as usize])
    }

    /// Of rows that are tied if their keys are equal. Each unit's pairs are weighted by one over its
    /// size, as in a one-way analysis of variance.
    pub fn similarity(&self, keyed: impl Iterator<Item = (u64, u32)>) -> Similarity {
        let mut keyed: Vec<_> = keyed.map(|(key, row)| (key, self.group(row), row)).collect();
        keyed.sort_unstable();
        let of_signal = |signal: &Vec<f64>| {
            let sum =
                |rows: &[(u64, u32, u32)]| rows.iter().map(|it| signal[it.2 as usize]).sum::<f64>();
            let (mut products, mut weight, mut variance) = (0.0, 0.0, 0.0);
            let (mut sizes, mut means) = (Vec::new(), Vec::new());
            for unit in keyed.chunk_by(|a, b| a.0 == b.0) {
                let groups = || unit.chunk_by(|a, b| a.1 == b.1);
                let size = unit.len() as f64;
                let within: f64 = groups().map(|rows| (rows.len() as f64).powi(2)).sum();
                if within == size * size {
                    continue;
                }
                let squares: f64 = groups().map(|rows| sum(rows).powi(2)).sum();
                products += (sum(unit).powi(2) - squares) / size;
                weight += (size * size - within) / size;
                variance += 2.0 * (size * size - within) / (size * size);
                sizes.push(size);
                means.push(sum(unit) / size);
            }
            let adjacent =
                (1..means.len()).map(|at| (sizes[at] + sizes[at - 1], means[at] * means[at - 1]));
            let (total, across) = adjacent.fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.0 * b.1));
            let tied: f64 = sizes.iter().sum();
            Similarity {
                correlation: products / weight,
                of_neighbours: across / total,
                z: products / variance.sqrt(),
                coverage: tied / keyed.len() as f64,
                n_units: sizes.len(),
                effective_units: tied * tied / sizes.iter().map(|size| size * size).sum::<f64>(),
            }
        };
        let defined = self.signals.iter().map(of_signal).filter(|found| found.z.is_finite());
        defined.max_by(|a, b| a.z.total_cmp(&b.z)).unwrap_or_default()
    }
}
