//! A fitted forest, and its out-of-bag error.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::keys::{Keyed, Scale};
use super::sample::{OutOfBag, Response};
use super::tree::Tree;
use super::vote::add_votes;
use crate::features::{FeatureKind, Features};
use crate::learn::{Detail, Model};
use crate::metric::{Metric, score};
use crate::payload::require;
use crate::target::{Predictions, Target};
use crate::{Context, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedForest {
    pub(super) scales: Vec<Scale>,
    pub(super) response: Response,
    pub(super) trees: Vec<Tree>,
    pub(super) details: Vec<Detail>,
}

impl Model for FittedForest {
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions> {
        let rows = Keyed::new(&self.scales, features, context)?;
        let mut sums = vec![0.0; rows.n_rows * self.response.n_sums()];
        add_votes(&self.trees, None, &rows, &self.response, &mut sums, context)?;
        Ok(self.response.average(&sums, |_| self.trees.len() as f64))
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        require(!kinds.is_empty() && kinds.len() == self.scales.len())?;
        require(self.scales.iter().zip(kinds).all(|(scale, &kind)| scale.suits(kind)))?;
        require(self.response.suits(width) && !self.trees.is_empty())?;
        let level_keys = self.scales.iter().map(|scale| match scale {
            Scale::Levels(levels) => *levels as usize + 1,
            Scale::Cuts(_) => 0,
        });
        let (n_level_keys, classes) = (level_keys.sum(), self.response.many_classes());
        require(self.trees.par_iter().all(|tree| tree.is_sound(kinds.len(), n_level_keys, classes)))
    }

    fn details(&self, _names: &[String]) -> Vec<Detail> {
        self.details.clone()
    }
}

/// Scores each training row by the trees that did not draw it; rows that all trees drew are left
/// out.
pub fn out_of_bag_details(
    trees: &[Tree],
    out_of_bag: &[OutOfBag],
    rows: &Keyed,
    response: &Response,
    target: &Target,
    context: &Context,
) -> Result<Vec<Detail>> {
    let n_sums = response.n_sums();
    let mut sums = vec![0.0; rows.n_rows * n_sums];
    add_votes(trees, Some(out_of_bag), rows, response, &mut sums, context)?;
    let n_votes = OutOfBag::count(out_of_bag, rows.n_rows);
    let scored: Vec<u32> =
        (0..rows.n_rows as u32).filter(|&row| n_votes[row as usize] > 0).collect();
    if scored.is_empty() {
        return Ok(Vec::new());
    }
    let sums_of = |&row: &u32| sums[row as usize * n_sums..][..n_sums].iter().copied();
    let sums: Vec<f64> = scored.iter().flat_map(sums_of).collect();
    let predictions = response.average(&sums, |index| n_votes[scored[index] as usize].into());
    let values = score(&target.take(&scored), &predictions);
    let labels = Metric::all(target).iter().map(|metric| metric.name().into()).collect();
    Ok(vec![Detail { name: "out_of_bag".into(), labels, values }])
}
