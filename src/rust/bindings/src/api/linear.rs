//! Regressions on the columns of a model formula.

use leakguard_core::Result;
use leakguard_core::data::features::{FeatureKind, Features};
use leakguard_core::data::frame::{Column, ColumnType, Frame, all_finite};
use leakguard_core::data::target::Target;
use leakguard_core::learn::linear::WeightSummary;
use leakguard_core::learn::linear::inference::Regression;
use leakguard_core::numeric::median::quantiles;
use leakguard_core::numeric::wald::wald;
use leakguard_core::postprocess::{Conformal, OutOfSample};
use leakguard_core::split::{Dataset, Structure};
use rayon::prelude::*;

use crate::entry::{optional, part};
use crate::from_r::from_r;
use crate::raw::{self, View, field, items};
use crate::to_r::to_r;
use crate::value::{Value, list};

/// The columns of what R's `design_columns()` makes, each with its name.
fn design_columns(design: View<'_>, n_rows: usize) -> Result<Vec<(String, &[f64])>> {
    let names: Vec<String> = part(design, "names")?;
    let order: Vec<usize> = part(design, "order")?;
    let parts = items(field(design, "parts")).map(raw::doubles).collect::<Result<Vec<_>>>()?;
    let columns: Vec<&[f64]> = parts.iter().flat_map(|part| part.chunks(n_rows.max(1))).collect();
    Ok(names.into_iter().zip(order).map(|(name, j)| (name, columns[j - 1])).collect())
}

fn design_frame(design: View<'_>, n_rows: usize) -> Result<Frame<'_>> {
    let column = |(name, values): (String, _)| Column::unchecked(&name, ColumnType::Number, values);
    Frame::new(n_rows, design_columns(design, n_rows)?.into_iter().map(column).collect())
}

/// Reads a design, with any `weights` and `clusters` added to it.
fn with_regression<T>(
    design: View,
    n_rows: usize,
    work: impl FnOnce(&Regression) -> Result<T>,
) -> Result<T> {
    let columns = design_columns(design, n_rows)?;
    let features = columns.iter().map(|(name, x)| (name.as_str(), FeatureKind::Numeric, *x));
    let clusters: Option<Vec<u32>> = part(design, "clusters")?;
    work(&Regression {
        features: &Features::from_columns(n_rows, features),
        intercept: part(design, "intercept")?,
        prior_weights: optional(design, "weights")?,
        clusters: clusters.as_deref(),
    })
}

entry_points!(
    mod linear;

    fn rs_huber_regression(call: &Call, design: View, target: &[f64], settings: View) {
        let settings = from_r(settings)?;
        let fit = with_regression(design, target.len(), |regression| {
            call.compute(|context| regression.huber(target, settings, context))
        })?;
        Ok(list!(
            fit = to_r(&fit)?,
            residuals = Value::Doubles(fit.residuals),
            weights = Value::Doubles(fit.weights)
        ))
    }

    /// `new` is the design of new rows, with their `predicted` values and the `level`. `NULL` if the
    /// fit has too few errors.
    fn rs_huber_intervals(call: &Call, design: View, target: &[f64], settings: View, new: View) {
        let (predicted, level): (&[f64], _) = (part(new, "predicted")?, part(new, "level")?);
        let (new_rows, settings) = (design_frame(new, predicted.len())?, from_r(settings)?);
        let data = Dataset {
            predictors: design_frame(design, target.len())?,
            target: Target::Numeric(target.into()),
            weights: None,
            structure: Structure::default(),
        };
        with_regression(design, target.len(), |regression| {
            call.run(|context| {
                let left_out = regression.huber_leave_one_out(target, settings, context)?;
                let errors = left_out.map(|(rows, values)| OutOfSample::new(&data, rows, values));
                let conformal = errors.and_then(|errors| Conformal::fit(&errors, &data));
                conformal.map(|it| it.bounds(&new_rows, predicted, level, context)).transpose()
            })
        })
    }

    /// Least squares for a numeric target, and logistic regression for classes.
    fn rs_classical_regression(call: &Call, design: View, target: Target) {
        with_regression(design, target.n_rows(), |regression| {
            call.run(|context| match &target {
                Target::Numeric(values) => regression.least_squares(values, context),
                Target::Classes { codes, labels } => {
                    regression.logistic(codes, labels.len(), context)
                }
            })
        })
    }

    fn rs_quantiles(call: &Call, values: &[f64], shares: &[f64]) {
        call.run(|_| Ok(quantiles(values, shares)))
    }

    fn rs_weight_summary(call: &Call, weights: &[f64]) {
        call.run(|_| Ok(WeightSummary::of(weights)))
    }

    fn rs_wald(_: &Call, estimates: &[f64], root: &[f64], degrees: f64, level: f64) {
        to_r(&wald(estimates, root, degrees, level))
    }

    fn rs_all_finite(call: &Call, vectors: View) {
        let vectors = items(vectors).map(raw::doubles).collect::<Result<Vec<_>>>()?;
        call.run(|_| Ok(vectors.par_iter().all(|all| all.par_chunks(1 << 16).all(all_finite))))
    }
);
