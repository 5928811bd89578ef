//! The answer to "choose among these candidates, and fit the choice on all rows".

use serde::Serialize;

use super::job::Product;
use super::model::{Part, Predictor, StoredModel};
use super::plan::{Candidate, Provenance, Scope};
use super::planner::{Pending, Planner};
use super::stack::Member;
use super::tuning::Choice;
use crate::data::bins::sample_positions;
use crate::data::selection::FrameView;
use crate::data::target::Predictions;
use crate::learn::baseline::Constant;
use crate::learn::contributions::Form;
use crate::learn::registry::NativeModel;
use crate::learn::tree::forest::OUT_OF_BAG;
use crate::learn::{Detail, Fitted, HeldOut};
use crate::postprocess::{self, USUAL_PREDICTIONS};
use crate::preprocess::Step;
use crate::store::payload::Payload;
use crate::{Error, Result, Warning};

#[derive(Serialize)]
pub struct Fit {
    choice: Choice,
    summary: Summary,
    baseline: Constant,
    postprocessor: postprocess::Summary,
    /// Why there were no out-of-fold predictions, if some were sought.
    unvalidated: Option<String>,
    /// The external learners that the model needs.
    external: Vec<u32>,
    warnings: Vec<Warning>,
    payload: Payload,
}

/// A single model has features and details; a stack has members.
#[derive(Default, Serialize)]
struct Summary {
    features: Vec<String>,
    sources: Vec<u32>,
    details: Vec<Detail>,
    members: Vec<Member>,
}

#[derive(Default)]
struct Blend<'a> {
    parts: Vec<(f64, &'a Part)>,
    /// What each part was fitted from.
    candidates: Vec<&'a Candidate>,
    held_out: Option<&'a HeldOut>,
    summary: Summary,
    warnings: Vec<Warning>,
}

impl<'a> Planner<'a> {
    pub(super) fn fit(&mut self, origin: Provenance) -> Pending<Fit> {
        let (candidates, data) = (&self.study.plan.candidates, &self.study.data);
        let choice = self.choose(&Scope::default(), candidates)?;
        let Blend { parts, candidates: singles, held_out, mut summary, mut warnings } =
            self.fit_candidate(&candidates[choice.chosen as usize])?;
        // Rows that helped to shape the columns or to pick the settings are unseen by no tree.
        let reads_target = |step: &Step| parts.iter().any(|it| step.reads_target(&it.1.recipe));
        let was_chosen = candidates.len().max(origin.n_compared) > 1;
        if was_chosen || origin.after_recipe || candidates[0].has_step(reads_target) {
            summary.details.retain(|detail| detail.name != OUT_OF_BAG);
        }
        let blend = Vec::from_iter(parts.iter().map(|part| part.0).zip(singles));
        let (mut postprocessor, unvalidated) =
            self.postprocessor(&blend, held_out, &mut warnings)?;
        if postprocessor.usual.is_empty() {
            self.fitted_values(&parts)
                .into_iter()
                .for_each(|values| postprocessor.keep_usual(values));
        }
        let training = data.training();
        let external = parts.iter().filter_map(|(_, part)| match part.predictor {
            Predictor::External(id) => Some(id),
            Predictor::Native(_) => None,
        });
        Ok(Fit {
            choice,
            summary,
            baseline: Constant::of(training.target(), training.weights()),
            postprocessor: postprocessor.summary(),
            unvalidated,
            external: external.collect(),
            warnings,
            payload: StoredModel { width: data.target.width(), parts, postprocessor }.pack()?,
        })
    }

    /// A logistic model's predictions of some training rows, which are much like those of new ones.
    fn fitted_values(&self, parts: &[(f64, &Part)]) -> Option<Predictions> {
        let [(_, Part { recipe, predictor: Predictor::Native(model) })] = parts else {
            return None;
        };
        let NativeModel::Logistic(_) = **model else { return None };
        let predictors = &self.study.data.predictors;
        let mut rows = sample_positions(predictors.n_rows, USUAL_PREDICTIONS, self.study.plan.seed);
        rows.retain(|&row| !self.study.data.target.is_missing(row as usize));
        let features = recipe.apply(FrameView::new(predictors, Some(&rows))).ok()?;
        model.as_model().predict(&features, self.context).ok()
    }

    fn fit_candidate(&mut self, candidate: &'a Candidate) -> Pending<Blend<'a>> {
        let scope = Scope::default();
        let members = match candidate {
            Candidate::Stack(stack) => stack,
            Candidate::Single(single) => {
                return Ok(Blend::single(candidate, self.product(&scope, single, false)?)?);
            }
        };
        let mut stack = Blend::default();
        for (member, fitted) in self.blend(&scope, members, Self::fit_candidate)? {
            let Blend { parts, candidates, warnings, .. } = fitted.unwrap_or_default();
            stack.parts.extend(parts.iter().map(|&(share, part)| (share * member.weight, part)));
            stack.candidates.extend(candidates);
            stack.warnings.extend(warnings);
            stack.summary.members.push(member);
        }
        Ok(stack)
    }
}

impl<'a> Blend<'a> {
    fn single(candidate: &'a Candidate, product: &'a Product) -> Result<Self> {
        let Product::Fitted(fitted) = product else {
            return Err(Error::Internal("A score came for a fit.".into()));
        };
        let Fitted { model: part, warnings, details, held_out } = &**fitted;
        let features = part.recipe.names();
        let mut details = details.clone();
        match part.form() {
            Form::Linear(model) if !model.outputs.is_empty() => {
                let labels = [&["(Intercept)".into()], &features[..]].concat();
                let values = model.coefficients();
                details.insert(0, Detail { name: "coefficients".into(), labels, values });
            }
            _ => {}
        }
        let summary =
            Summary { features, sources: part.recipe.sources(), details, members: Vec::new() };
        Ok(Self {
            parts: vec![(1.0, part)],
            candidates: vec![candidate],
            held_out: held_out.as_ref(),
            summary,
            warnings: warnings.clone(),
        })
    }
}
