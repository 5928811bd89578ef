//! A fitted pipeline's contributions: those of its parts, blended, on the scale of its predictions.

use ndarray::s;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::model::{FittedModel, Predictor};
use crate::data::frame::{Frame, all_finite};
use crate::data::selection::FrameView;
use crate::data::target::Predictions;
use crate::learn::contributions::Explanation;
use crate::learn::contributions::sampled::Walks;
use crate::learn::{Link, Output};
use crate::numeric::matrix::array_mut;
use crate::preprocess::Restoration;
use crate::store::payload::{damaged, require};
use crate::{Context, Result, fail};

const MOST_CLASSES: usize = 100;
/// The contributions to all classes that are held for one batch of rows.
const BATCH_VALUES: usize = 1 << 22;

#[derive(Default, Deserialize)]
pub struct Request {
    /// `None` for the second of two classes, or each row's likeliest of more.
    class: Option<usize>,
    /// Whether to stop at the learner's own scores.
    on_link_scale: bool,
}

#[derive(Default, Serialize)]
pub struct Contributions {
    /// Column by column: one for each raw column, and then the base.
    #[serde(skip)]
    pub values: Vec<f64>,
    /// The class that each row explains.
    classes: Vec<u32>,
    in_log_odds: bool,
}

impl FittedModel {
    /// The raw columns whose contributions have to be sampled, if those of any part do.
    pub fn sampled_columns(&self, n_columns: usize) -> Option<Vec<usize>> {
        let parts = self.parts.iter().map(|(_, part)| part);
        let sampled = Vec::from_iter(parts.filter(|it| it.form().exact(&it.recipe).is_none()));
        // A workflow reads the caller's own columns.
        let reads_all = sampled.iter().any(|part| matches!(part.predictor, Predictor::External(_)));
        let read = FxHashSet::from_iter(sampled.iter().flat_map(|it| it.recipe.used_columns()));
        let is_read = |&column: &usize| reads_all || read.contains(&(column as u32));
        (!sampled.is_empty()).then(|| (0..n_columns).filter(is_read).collect())
    }

    /// `walks` are for [`Self::sampled_columns`]. `external` has the caller's predictions of their
    /// rows, and then `frame` is one of their batches.
    pub fn contributions(
        &self,
        frame: &Frame,
        request: &Request,
        walks: Option<&Walks>,
        mut external: Vec<Predictions>,
        context: &Context,
    ) -> Result<Contributions> {
        let (n_rows, n_columns) = (frame.n_rows, frame.columns.len());
        if self.width > MOST_CLASSES {
            fail!(TooLarge, "Contributions are given for at most {MOST_CLASSES} classes.");
        }
        if request.on_link_scale && (self.parts.len() > 1 || walks.is_some() || self.width > 2) {
            fail!(
                BadInput,
                "`scale = \"link\"` needs one linear or tree model, of a number or of two classes."
            );
        }
        require(request.class.is_none_or(|class| class < self.width))?;
        context.afford(16 * n_rows * (n_columns + 1), "The table of contributions")?;
        let batch = match walks {
            Some(walks) => walks.batch(),
            None => BATCH_VALUES / (n_columns.max(self.width) * self.width) + 1,
        };
        let mut found =
            Contributions { values: vec![0.0; n_rows * (n_columns + 1)], ..Default::default() };
        for start in (0..n_rows).step_by(batch) {
            let rows = frame.take(&Vec::from_iter(start as u32..n_rows.min(start + batch) as u32));
            let explanation = if request.on_link_scale {
                let (scores, link) = self.link_scores(&rows, context)?;
                found.in_log_odds = matches!(link, Link::LogOdds { .. });
                scores
            } else {
                self.explain(&rows, walks, std::mem::take(&mut external), context)?
            };
            let mut table = array_mut(&mut found.values, n_rows);
            let predicted = explanation.distances() + &explanation.base;
            for (row, predicted) in predicted.outer_iter().enumerate() {
                let by_probability = |&a: &usize, &b: &usize| predicted[a].total_cmp(&predicted[b]);
                let likeliest =
                    (0..self.width).rev().max_by(by_probability).filter(|_| self.width > 2);
                let class = request.class.or(likeliest).unwrap_or(self.width - 1);
                let own = explanation.values.slice(s![row, class, ..]);
                table.slice_mut(s![start + row, ..n_columns]).assign(&own);
                table[[start + row, n_columns]] = explanation.base[class];
                found.classes.push(class as u32);
            }
        }
        if !all_finite(&found.values) {
            fail!(FitFailed, "The contributions overflowed. Look for extreme values in the data.");
        }
        Ok(found)
    }

    /// With two classes, one score for each.
    fn link_scores(&self, frame: &Frame, context: &Context) -> Result<(Explanation, Link)> {
        let (part, view) = (&self.parts[0].1, FrameView::new(frame, None));
        let (model, link) = part.form().exact(&part.recipe).ok_or_else(damaged)?;
        let scores = model.explain(&part.recipe, view, context)?;
        if scores.base.is_empty() {
            fail!(BadInput, "The model was fitted on one class, so it has no log odds.");
        }
        let both = |Predictions { n_rows, values, .. }| {
            let against = values.iter().map(|score| f64::from(link == Link::Share) - score);
            let values = against.chain(values.iter().copied()).collect();
            Predictions { n_rows, width: 2, values }
        };
        Ok((if self.width == 2 { scores.through(both) } else { scores }, link))
    }

    fn explain(
        &self,
        frame: &Frame,
        walks: Option<&Walks>,
        external: Vec<Predictions>,
        context: &Context,
    ) -> Result<Explanation> {
        context.afford(walks.map_or(0, |walks| 16 * walks.n_values(frame.n_rows)), "Sampling")?;
        let (walked, mut external) =
            (walks.map(|walks| walks.rows(frame)).transpose()?, external.into_iter());
        let mut blended =
            Explanation::zeros(frame.n_rows, frame.columns.len(), vec![0.0; self.width]);
        for (weight, part) in &self.parts {
            let recipe = &part.recipe;
            let view = FrameView::new(frame, None);
            let is_unchanged = matches!(recipe.restoration, Restoration::Unchanged);
            let explanation = match part.form().exact(recipe) {
                Some((model, Link::Identity)) if is_unchanged => {
                    model.explain(recipe, view, context)?
                }
                Some((model, link)) => model.explain(recipe, view, context)?.through(|scores| {
                    let mut predictions = link.apply(scores);
                    recipe.restoration.restore(&mut predictions);
                    predictions
                }),
                None => {
                    let (walks, walked) = walks.zip(walked.as_ref()).ok_or_else(damaged)?;
                    let predictions =
                        part.output(Output::Prediction, walked, &mut external, context)?;
                    predictions.check_usable(walked.n_rows, self.width)?;
                    walks.explain(&predictions)
                }
            };
            blended.add_weighted(*weight, &explanation);
        }
        let calibrate = |predictions| self.postprocessor.calibrated(predictions);
        Ok(if self.postprocessor.calibrates() { blended.through(calibrate) } else { blended })
    }
}
