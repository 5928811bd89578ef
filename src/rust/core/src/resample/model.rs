//! A fitted pipeline as it is stored: a weighted sum of parts. Only a stack has more than one.

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

use super::external_column::ExternalColumn;
use crate::data::frame::Frame;
use crate::data::selection::FrameView;
use crate::data::target::{MOST_CLASSES, Predictions};
use crate::learn::Output;
use crate::learn::contributions::Form;
use crate::learn::registry::NativeModel;
use crate::postprocess::{Bounds, Postprocessor};
use crate::preprocess::Recipe;
use crate::store::payload::{MODEL, Payload, damaged, require};
use crate::{Context, Error, Result, fail};

#[derive(Debug, Serialize, Deserialize)]
pub enum Predictor {
    Native(Box<NativeModel>),
    /// The caller keeps the model under this number.
    External(u32),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Part {
    pub(super) recipe: Recipe,
    pub(super) predictor: Predictor,
}

impl Part {
    pub(super) fn form(&self) -> Form<'_> {
        match &self.predictor {
            Predictor::Native(model) => model.as_model().form(),
            Predictor::External(_) => Form::Opaque,
        }
    }

    /// An external part takes the next of the caller's predictions.
    pub(super) fn output(
        &self,
        output: Output,
        frame: &Frame,
        external: &mut impl Iterator<Item = Predictions>,
        context: &Context,
    ) -> Result<Predictions> {
        let Self { recipe, predictor } = self;
        let mut predictions = match predictor {
            Predictor::Native(model) => {
                let features = recipe.apply(FrameView::new(frame, None))?;
                match output {
                    Output::Prediction => model.as_model().predict(&features, context)?,
                    Output::StdDev => model.as_model().std_dev(&features, context)?,
                    Output::Decision => model.as_model().decision_values(&features, context)?,
                }
            }
            Predictor::External(_) => external.next().ok_or_else(damaged)?,
        };
        if output == Output::Prediction {
            recipe.restoration.restore(&mut predictions);
        } else if recipe.restoration.needs_errors() {
            fail!(BadInput, "With a `target_transform`, use `type = \"interval\"` for the spread.");
        }
        Ok(predictions)
    }
}

/// Written from borrowed parts and read into owned ones.
#[derive(Serialize, Deserialize)]
pub struct StoredModel<P> {
    pub(super) width: usize,
    pub(super) parts: Vec<(f64, P)>,
    #[serde(default)]
    pub postprocessor: Postprocessor,
}

pub type FittedModel = StoredModel<Part>;

impl<P: Borrow<Part> + Serialize> StoredModel<P> {
    /// Checks what reading will check, so that no fit succeeds only to be refused later.
    pub(super) fn pack(&self) -> Result<Payload> {
        self.validate().map_err(|_| {
            Error::FitFailed("The fit overflowed. Rescale columns with extreme values.".into())
        })?;
        MODEL.pack(self)
    }

    fn validate(&self) -> Result<()> {
        require((1..=MOST_CLASSES).contains(&self.width) && !self.parts.is_empty())?;
        require(self.postprocessor.is_valid(self.width))?;
        self.parts.iter().try_for_each(|(weight, part)| {
            let Part { recipe, predictor } = part.borrow();
            require((0.0..=1.0 + 1e-9).contains(weight))?;
            recipe.validate(
                !matches!(predictor, Predictor::Native(model) if !model.takes_missing()),
            )?;
            match predictor {
                Predictor::Native(model) => model.as_model().validate(&recipe.kinds(), self.width),
                Predictor::External(_) => Ok(()),
            }
        })
    }
}

impl FittedModel {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let model: Self = MODEL.unpack(bytes)?;
        model.validate()?;
        Ok(model)
    }

    /// The raw columns that some part reads, with repeats.
    pub fn used_columns(&self) -> Vec<u32> {
        self.parts.iter().flat_map(|(_, part)| part.recipe.used_columns()).collect()
    }

    /// The prediction intervals around `predicted`, if the model has any.
    pub fn bounds(
        &self,
        frame: &Frame,
        predicted: &[f64],
        level: f64,
        context: &Context,
    ) -> Result<Option<Bounds>> {
        let Some(conformal) = &self.postprocessor.conformal else { return Ok(None) };
        let mut bounds = conformal.bounds(frame, predicted, level, context)?;
        let floors = self.parts.iter().map(|(_, part)| part.recipe.restoration.floor());
        let floor = floors.fold(f64::INFINITY, f64::min);
        bounds.lower.iter_mut().chain(&mut bounds.upper).for_each(|end| *end = end.max(floor));
        Ok(Some(bounds))
    }

    /// The prepared columns of each external part, in order.
    pub fn external_inputs(&self, frame: &Frame) -> Result<Vec<Vec<ExternalColumn>>> {
        Predictions::check_size(frame.n_rows, self.width)?;
        let parts = self.parts.iter().map(|(_, part)| part);
        let external = parts.filter(|part| matches!(part.predictor, Predictor::External(_)));
        let prepare = |Part { recipe, .. }: &Part| {
            let view = FrameView::new(frame, None);
            ExternalColumn::all(recipe, &recipe.apply(view)?, view)
        };
        external.map(prepare).collect()
    }

    /// `external` holds the caller's predictions from [`Self::external_inputs`].
    pub fn output(
        &self,
        output: Output,
        frame: &Frame,
        external: Vec<Predictions>,
        context: &Context,
    ) -> Result<Predictions> {
        Predictions::check_size(frame.n_rows, self.width)?;
        let mut external = external.into_iter();
        let mut of_part = |part: &Part| part.output(output, frame, &mut external, context);
        if output != Output::Prediction {
            let [(_, lone @ Part { predictor: Predictor::Native(_), .. })] = &self.parts[..] else {
                fail!(
                    BadInput,
                    "A stack or an R learner has no standard deviation or decision values."
                );
            };
            let values = of_part(lone)?;
            return values.check_usable(frame.n_rows, values.width).map(|()| values);
        }
        let mut blended = Predictions::zeros(frame.n_rows, self.width);
        for (weight, part) in &self.parts {
            let predictions = of_part(part)?;
            predictions.check_usable(frame.n_rows, self.width)?;
            blended.add_weighted(*weight, &predictions);
        }
        Ok(self.postprocessor.calibrated(blended))
    }
}
