//! Regressions on the columns of a model formula.

use extendr_api::prelude::*;
use leakguard_core::Result;
use leakguard_core::data::features::{FeatureKind, Features};
use leakguard_core::data::frame::{Column, ColumnType, Frame, Values, all_finite};
use leakguard_core::data::target::{Predictions, Target};
use leakguard_core::learn::linear::inference::Regression;
use leakguard_core::numeric::wald::wald;
use leakguard_core::postprocess::{Conformal, OutOfSample};
use leakguard_core::split::{Dataset, Structure};
use rayon::prelude::*;

use crate::columns;
use crate::from_r::from_r;
use crate::guard::guard;
use crate::raw::{self, field, items};
use crate::to_r::to_r;
use crate::value::{Value, list};

/// The columns of what R's `design_columns()` makes, each with its name.
fn design_columns(design: &Robj, n_rows: usize) -> Result<Vec<(String, &[f64])>> {
    let names: Vec<String> = from_r(field(design, "names"))?;
    let order: Vec<usize> = from_r(field(design, "order"))?;
    let parts = items(field(design, "parts")).map(raw::doubles).collect::<Result<Vec<_>>>()?;
    let columns: Vec<&[f64]> = parts.iter().flat_map(|part| part.chunks(n_rows.max(1))).collect();
    Ok(names.into_iter().zip(order).map(|(name, j)| (name, columns[j - 1])).collect())
}

fn design_frame(design: &Robj, n_rows: usize) -> Result<Frame<'_>> {
    let columns = design_columns(design, n_rows)?.into_iter().map(|(name, values)| {
        let values = Values::Numbers(values.into());
        Column { name, column_type: ColumnType::Number, values, has_missing: true }
    });
    Frame::new(n_rows, columns.collect())
}

/// Reads a design, with any `weights` and `clusters` added to it.
fn with_regression<T>(
    design: &Robj,
    n_rows: usize,
    work: impl FnOnce(&Regression) -> Result<T>,
) -> Result<T> {
    let columns = design_columns(design, n_rows)?;
    let features = columns.iter().map(|(name, x)| (name.as_str(), FeatureKind::Numeric, *x));
    let weights = field(design, "weights");
    let clusters: Option<Vec<u32>> = from_r(field(design, "clusters"))?;
    work(&Regression {
        features: &Features::from_columns(n_rows, features),
        intercept: from_r(field(design, "intercept"))?,
        prior_weights: weights.unless_null().map(raw::doubles).transpose()?,
        clusters: clusters.as_deref(),
    })
}

#[extendr]
fn rs_huber_regression(control: Robj, design: Robj, response: Robj, settings: Robj) -> Robj {
    guard(control, |call| {
        let (target, settings) = (raw::doubles(&response)?, from_r(&settings)?);
        let (mut residuals, mut weights) = (vec![0.0; target.len()], vec![0.0; target.len()]);
        let (by_row, robustness) = (&mut residuals[..], &mut weights[..]);
        let fit = with_regression(&design, target.len(), |regression| {
            call.compute(|context| regression.huber(target, settings, by_row, robustness, context))
        })?;
        let (residuals, weights) = (Value::Doubles(residuals), Value::Doubles(weights));
        Ok(list!(fit = to_r(&fit)?, residuals = residuals, weights = weights))
    })
}

// `new` is the design of new rows, with their `predicted` values and the `level`. `NULL` if the fit
// has too few errors.
#[extendr]
fn rs_huber_intervals(
    control: Robj,
    design: Robj,
    response: Robj,
    settings: Robj,
    new: Robj,
) -> Robj {
    guard(control, |call| {
        let (target, settings) = (raw::doubles(&response)?, from_r(&settings)?);
        let (predicted, level) =
            (raw::doubles(field(&new, "predicted"))?, from_r(field(&new, "level"))?);
        let new_rows = design_frame(&new, predicted.len())?;
        let data = Dataset {
            predictors: design_frame(&design, target.len())?,
            target: Target::Numeric(target.into()),
            weights: None,
            structure: Structure::default(),
        };
        with_regression(&design, target.len(), |regression| {
            call.run(|context| {
                let left_out = regression.huber_leave_one_out(target, settings, context)?;
                let conformal = left_out.and_then(|(rows, values)| {
                    Conformal::fit(
                        &OutOfSample::new(&data, rows, Predictions::numeric(values)),
                        &data,
                    )
                });
                conformal.map(|it| it.bounds(&new_rows, predicted, level, context)).transpose()
            })
        })
    })
}

// Least squares for a numeric target, and logistic regression for classes.
#[extendr]
fn rs_classical_regression(control: Robj, design: Robj, target: Robj) -> Robj {
    guard(control, |call| {
        let target = columns::target(&target)?;
        with_regression(&design, target.n_rows(), |regression| {
            call.run(|context| match &target {
                Target::Numeric(values) => regression.least_squares(values, context),
                Target::Classes { codes, labels } => {
                    regression.logistic(codes, labels.len(), context)
                }
            })
        })
    })
}

#[extendr]
fn rs_wald(control: Robj, estimates: Robj, root: Robj, degrees: Robj, level: Robj) -> Robj {
    guard(control, |_| {
        let (estimates, root) = (raw::doubles(&estimates)?, raw::doubles(&root)?);
        to_r(&wald(estimates, root, from_r(&degrees)?, from_r(&level)?))
    })
}

#[extendr]
fn rs_all_finite(control: Robj, vectors: Robj) -> Robj {
    guard(control, |call| {
        let vectors = items(&vectors).map(raw::doubles).collect::<Result<Vec<_>>>()?;
        call.run(|_| {
            Ok(vectors.par_iter().all(|values| values.par_chunks(1 << 16).all(all_finite)))
        })
    })
}

extendr_module! {
    mod linear;
    fn rs_huber_regression;
    fn rs_huber_intervals;
    fn rs_classical_regression;
    fn rs_wald;
    fn rs_all_finite;
}
