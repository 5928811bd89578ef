//! A fitted pipeline's predictions with one raw column shuffled.

use super::model::{FittedModel, Part, Predictor};
use crate::data::frame::{Column, Frame};
use crate::data::selection::FrameView;
use crate::data::target::Predictions;
use crate::learn::permuted::PermutedPredictor;
use crate::preprocess::Restoration;
use crate::store::payload::damaged;
use crate::{Context, Result};

impl FittedModel {
    /// Lends `work` a permuted predictor of `frame`, which has rows. Every part of the model is native.
    pub fn with_permuted<T>(
        &self,
        frame: &Frame,
        context: &Context,
        work: impl FnOnce(PermutedPredictor) -> Result<T>,
    ) -> Result<T> {
        let mut prepared = Vec::new();
        for (weight, Part { recipe, predictor }) in &self.parts {
            let Predictor::Native(model) = predictor else { return Err(damaged()) };
            let features = recipe.apply(FrameView::new(frame, None))?;
            let by_column = recipe.by_column(frame.columns.len());
            prepared.push((*weight, model.as_model(), recipe, features, by_column));
        }
        let mut parts: Vec<(f64, &Restoration, PermutedPredictor)> = Vec::new();
        for (weight, model, recipe, features, by_column) in &prepared {
            let shortcut = by_column.as_ref().map(|made| model.permuted(features, made, context));
            let afresh = move |column: usize, order: &[u32]| {
                let mut columns: Vec<Column> = frame.columns.iter().map(Column::borrowed).collect();
                columns[column] = frame.columns[column].take(order);
                let shuffled = Frame { n_rows: frame.n_rows, columns };
                let features = recipe.apply(FrameView::new(&shuffled, None))?;
                model.predict(&features, context)
            };
            let predict = match shortcut.transpose()?.flatten() {
                Some(shortcut) => shortcut,
                None => {
                    let intact = model.predict(features, context)?;
                    Box::new(move |column: usize, order: &[u32]| {
                        let is_unused =
                            by_column.as_ref().is_some_and(|made| made[column].is_empty());
                        if is_unused { Ok(intact.clone()) } else { afresh(column, order) }
                    })
                }
            };
            parts.push((*weight, &recipe.restoration, predict));
        }
        work(Box::new(|column, order| {
            let mut blended = Predictions::zeros(frame.n_rows, self.width);
            for (weight, restoration, predict) in &parts {
                let mut predictions = predict(column, order)?;
                restoration.restore(&mut predictions);
                predictions.check_usable(frame.n_rows, self.width)?;
                blended.add_weighted(*weight, &predictions);
            }
            Ok(self.postprocessor.calibrated(blended))
        }))
    }
}
