//! Held-out predictions beside their outcomes, and their scores over any subset.

use rayon::prelude::*;
use serde::Serialize;

use crate::data::frame::{all_finite, gather, tabulate};
use crate::data::target::{Predictions, Target};
use crate::metric::{
    ACCURACY, BlockSums, Blocks, CustomMetric, Estimate, Metric, Scoring, ThresholdRule,
    beats_baseline, some_lack_a_class,
};
use crate::numeric::weighted::weight_at;
use crate::runtime::seed::Seed;
use crate::split::Structure;
use crate::split::groups::Grouping;
use crate::{Context, Result, fail};

/// Blocks are dealt at random, but a second reading has to show the same intervals.
const BLOCK_SEED: Seed = Seed(0);

/// One entry per prediction. With repeated splits, a row has several.
pub struct Scored<'a> {
    pub truth: Target<'a>,
    pub predictions: Predictions,
    /// Each entry's row in `structure`.
    pub rows: Vec<u32>,
    pub folds: Vec<u32>,
    pub structure: Structure,
    pub terms: Terms,
}

/// On what terms the entries are scored.
#[derive(Clone, Default)]
pub struct Terms {
    /// One case weight per entry.
    pub weights: Option<Vec<f64>>,
    /// What was asked of the threshold, which the baseline obeys too.
    pub rule: ThresholdRule,
    /// The model's own.
    pub threshold: Option<f64>,
    pub custom: Option<CustomMetric>,
}

impl Terms {
    /// For the model's predictions of all entries.
    pub fn scoring(&self) -> Scoring {
        Scoring::new(self.weights.clone(), self.own_rule(), self.custom.clone())
    }

    fn own_rule(&self) -> ThresholdRule {
        ThresholdRule { threshold: self.threshold, ..self.rule }
    }

    fn weights_of(&self, entries: &[u32]) -> Option<Vec<f64>> {
        self.weights.as_ref().map(|weights| gather(weights, entries))
    }
}

/// How often intervals hold the outcome, with the 95% interval of that share.
#[derive(Debug, Serialize)]
pub struct Coverage {
    coverage: f64,
    lower: f64,
    upper: f64,
    /// The mean.
    width: f64,
    too_narrow: bool,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    /// Distinct rows.
    pub n: u32,
    pub estimates: Vec<Estimate>,
    /// The mean residual, for a numeric target.
    pub bias: Option<f64>,
    /// Why there are no intervals, if so.
    pub withheld: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct BaselineComparison {
    pub summary: Summary,
    pub baseline: Vec<f64>,
    pub beats_baseline: bool,
}

impl<'a> Scored<'a> {
    pub fn checked(self) -> Result<Self> {
        let Predictions { n_rows, width, values } = &self.predictions;
        let n_weights = self.terms.weights.as_ref().map_or(*n_rows, Vec::len);
        let n_predicted = values.len() / width.max(&1);
        let n_known = self.truth.known_rows().len();
        let lengths = [n_predicted, self.rows.len(), self.folds.len(), n_known, n_weights];
        if *n_rows == 0 || lengths != [*n_rows; 5] || !all_finite(values) {
            fail!(BadInput, "Every scored row needs one outcome and one finite prediction.");
        }
        Ok(self)
    }

    pub(super) fn entries(&self) -> Vec<u32> {
        (0..self.rows.len() as u32).collect()
    }

    pub(super) fn classes(&self) -> Result<&[u32]> {
        match &self.truth {
            Target::Classes { codes, .. } => Ok(codes),
            Target::Numeric(_) => fail!(BadInput, "This diagnostic needs a target with classes."),
        }
    }

    /// One over the number of times that each entry's row was predicted.
    pub(super) fn shares(&self) -> Vec<f64> {
        let rows = Grouping::new(&self.rows);
        rows.expand(&rows.sizes()).into_iter().map(|times| 1.0 / f64::from(times)).collect()
    }

    pub(super) fn weight(&self, entry: usize) -> f64 {
        weight_at(self.terms.weights.as_deref(), entry)
    }

    pub(super) fn mean(&self, entries: &[u32], value: impl Fn(usize) -> f64) -> f64 {
        let weights = || entries.iter().map(|&entry| (self.weight(entry as usize), entry as usize));
        let total: f64 = weights().map(|it| it.0).sum();
        weights().map(|(weight, entry)| weight / total * value(entry)).sum()
    }

    /// The distinct rows among the entries, and the share for which something `holds`. That is the
    /// accuracy of always claiming it, and has that interval.
    pub(super) fn share(&self, entries: &[u32], holds: impl Fn(usize) -> bool) -> (u32, Estimate) {
        let codes = entries.iter().map(|&entry| u32::from(!holds(entry as usize))).collect();
        let truth = Target::Classes { codes, labels: ["holds".into(), "fails".into()].into() };
        let mut claims = self.recast(entries, truth, Predictions::zeros(entries.len(), 2));
        claims.terms = Terms { weights: claims.terms.weights, ..Terms::default() };
        let summary = claims.summary();
        (summary.n, summary.estimates[ACCURACY.position()])
    }

    /// Of one interval per entry, meant to hold the share `level`.
    pub fn coverage(&self, from: &[f64], to: &[f64], level: f64) -> Result<Coverage> {
        let entries = self.entries();
        let (Target::Numeric(truth), true) =
            (&self.truth, [from.len(), to.len()] == [entries.len(); 2])
        else {
            fail!(BadInput, "Every scored row needs a numeric outcome and an interval.");
        };
        let (_, share) =
            self.share(&entries, |entry| (from[entry]..=to[entry]).contains(&truth[entry]));
        let width = self.mean(&entries, |entry| to[entry] - from[entry]);
        let Estimate { value: coverage, lower, upper, .. } = share;
        Ok(Coverage { coverage, lower, upper, width, too_narrow: upper < level })
    }

    /// The given entries, with other outcomes and predictions.
    fn recast<'b>(
        &self,
        entries: &[u32],
        truth: Target<'b>,
        predictions: Predictions,
    ) -> Scored<'b> {
        let rows = gather(&self.rows, entries);
        let folds = gather(&self.folds, entries);
        let distinct = Grouping::new(&rows);
        let structure = self.structure.take(&gather(&rows, &distinct.first_rows()));
        let weights = self.terms.weights_of(entries);
        let custom = self.terms.custom.clone();
        let terms = Terms { weights, custom, ..self.terms };
        Scored { truth, predictions, rows: distinct.of_row, folds, structure, terms }
    }

    fn take(&self, entries: &[u32]) -> Scored<'static> {
        self.recast(entries, self.truth.take(entries), self.predictions.take(entries))
    }

    pub(super) fn n_distinct_rows(&self) -> usize {
        Grouping::new(&self.rows).count
    }

    /// Pooled as a comparison pools them. A row's repeats stay together.
    fn block_sums(&self, predictions: &Predictions, rule: ThresholdRule) -> BlockSums {
        let distinct = Grouping::new(&self.rows);
        let (firsts, rows) = (distinct.first_rows(), distinct.of_row);
        let structure = self.structure.take(&gather(&self.rows, &firsts));
        let scoring = Scoring::new(self.terms.weights_of(&firsts), rule, self.terms.custom.clone());
        let blocks = Blocks::new(&self.truth.take(&firsts), &structure, &scoring, BLOCK_SEED);
        let sums_of = |entries: &[u32]| {
            let truth = self.truth.take(entries);
            let predictions = predictions.take(entries);
            BlockSums::new(&blocks, &gather(&rows, entries), &truth, &predictions)
        };
        let folds = entries_by(&self.folds);
        let mut sums = sums_of(&folds[0]);
        folds[1..].iter().for_each(|entries| sums.merge(&sums_of(entries)));
        if self.ranked_together().len() < folds.len() {
            sums.rank(&blocks, &rows, &self.truth, predictions);
        }
        sums
    }

    /// The entries of each fold, or all as one if some fold lacks a class.
    pub(super) fn ranked_together(&self) -> Vec<Vec<u32>> {
        let folds = entries_by(&self.folds);
        let Ok(codes) = self.classes() else { return folds };
        let counts = |fold: &Vec<u32>| tabulate(&gather(codes, fold), self.truth.width());
        if some_lack_a_class(folds.iter().map(counts)) { vec![self.entries()] } else { folds }
    }

    pub fn summary(&self) -> Summary {
        self.summary_of(&self.block_sums(&self.predictions, self.terms.own_rule()))
    }

    fn summary_of(&self, sums: &BlockSums) -> Summary {
        let bias = matches!(self.truth, Target::Numeric(_)).then(|| {
            let residuals = self.residuals();
            self.mean(&self.entries(), |entry| residuals[entry])
        });
        let n = self.n_distinct_rows() as u32;
        Summary { n, estimates: sums.estimates(), bias, withheld: sums.too_few_blocks() }
    }

    /// `baseline` is laid out like the predictions.
    pub fn against(&self, baseline: Vec<f64>, metric: Metric) -> BaselineComparison {
        let ours = self.block_sums(&self.predictions, self.terms.own_rule());
        let theirs =
            self.block_sums(&Predictions { values: baseline, ..self.predictions }, self.terms.rule);
        let summary = self.summary_of(&ours);
        let value = summary.estimates[metric.position()].value;
        let beats_baseline = beats_baseline(&ours, &theirs, metric, value);
        BaselineComparison { summary, baseline: theirs.scores(), beats_baseline }
    }

    /// One summary for each distinct level, in ascending order of `levels`.
    pub fn subgroups(&self, levels: &[u32], context: &Context) -> Result<Vec<Summary>> {
        if levels.len() != self.rows.len() {
            fail!(BadInput, "Every scored row needs one subgroup.");
        }
        let summary = |entries: &Vec<u32>| context.check().map(|()| self.take(entries).summary());
        entries_by(levels).par_iter().map(summary).collect()
    }

    /// Observed less predicted; for classes, one less the probability of the observed class.
    pub(super) fn residuals(&self) -> Vec<f64> {
        let given = |class: u32, entry: usize| self.predictions.column(class as usize)[entry];
        match &self.truth {
            Target::Numeric(values) => (0..).zip(&**values).map(|(e, y)| y - given(0, e)).collect(),
            Target::Classes { codes, .. } => {
                (0..).zip(&**codes).map(|(entry, &class)| 1.0 - given(class, entry)).collect()
            }
        }
    }
}

/// The entries of each distinct key, by ascending key.
fn entries_by(keys: &[u32]) -> Vec<Vec<u32>> {
    let mut entries = std::collections::BTreeMap::<u32, Vec<u32>>::new();
    (0..).zip(keys).for_each(|(entry, &key)| entries.entry(key).or_default().push(entry));
    entries.into_values().collect()
}
