//! Whether the columns of a wide table were picked for their relation to the target.
//!
//! Each column's association with the target is a z-score with a sampling error of about one, so
//! however alike the true associations are, the scores spread that much. The best of many unrelated
//! columns do not: they crowd just above the cut. This is a test for that underdispersion, with
//! Satterthwaite's chi-squared approximation for columns that are correlated.

use ndarray::{Array2, Axis};
use statrs::distribution::{ChiSquared, Continuous, ContinuousCDF, Normal};
use statrs::statistics::Statistics;

use super::verdict::Concern;
use crate::data::frame::{Column, Frame, tabulate};
use crate::data::target::Target;
use crate::numeric::median::median;
use crate::numeric::vector::{centred, dot, unit};
use crate::numeric::weighted::sums_by_code;
use crate::{Context, Result, wording};

const FEWEST_COLUMNS: usize = 8;
const FEWEST_ROWS: usize = 16;
/// With more rows a column than this, chance associations add up to little.
const ROWS_PER_COLUMN: usize = 100;
/// The spread is measured on at most this many columns, and their correlations on this many rows.
const MOST_COLUMNS: usize = 200;
const MOST_ROWS: usize = 1000;
/// The columns count as related if the median one has a p-value under the first, and as no more
/// than chance could make them if it is above the second.
const RELATED: f64 = 0.1;
const BEYOND_CHANCE: f64 = 1e-8;
/// The share of columns that the second test ignores, since an id or an age may have been kept.
const TRIMMED: f64 = 0.1;
/// The degrees of freedom that a column gives to a variance so trimmed.
const TRIMMED_EFFICIENCY: f64 = 0.7;
/// The level of each of the two tests.
const LEVEL: f64 = 0.005;

/// One column regressed on the target.
struct Regression {
    /// Fisher's z of the multiple correlation.
    z: f64,
    /// Its sampling variance.
    variance: f64,
    /// Unit vectors, whose products give the correlation of two columns' scores.
    fitted: Vec<f64>,
    residuals: Vec<f64>,
}

/// Centred and of length one, with missing values at the mean. `None` for over two categories.
fn numbers(column: &Column, rows: &[u32]) -> Option<Vec<f64>> {
    let values = rows.iter().map(|&row| column.number(row));
    (column.numbers().is_some() || column.labels().len() == 2).then(|| unit(&centred(values)))
}

/// `target` has no missing value, and a numeric one is standardised.
fn regress(x: &[f64], target: &Target, df: f64) -> Option<Regression> {
    let fitted: Vec<f64> = match target {
        Target::Numeric(y) => {
            let slope = dot(x, y);
            y.iter().map(|y| slope * y).collect()
        }
        Target::Classes { codes, labels } => {
            let sums = sums_by_code(codes, labels.len(), |row| x[row]);
            let sizes = tabulate(codes, labels.len());
            let mean = |class: usize| sums[class] / f64::from(sizes[class]);
            codes.iter().map(|&code| mean(code as usize)).collect()
        }
    };
    let r2 = dot(&fitted, &fitted);
    let z = r2.sqrt().atanh() * (x.len() as f64 - 2.0 - df).sqrt();
    // That of a noncentral chi; fixed classes take away a little more (Tate, 1954).
    let variance = (1.0 - df / (2.0 * (z * z).max(df))) * (1.0 - r2 / 2.0);
    let fitted = &fitted[..fitted.len().min(MOST_ROWS)];
    let residuals = Vec::from_iter(x.iter().zip(fitted).map(|(x, fitted)| x - fitted));
    let (fitted, residuals) = (unit(fitted), unit(&residuals));
    (z.is_finite() && z > 0.0).then_some(Regression { z, variance, fitted, residuals })
}

/// The variance among the columns' scores that sampling alone gives, and its degrees of freedom.
fn sampling_spread(fits: &[Regression]) -> (f64, f64) {
    let p = fits.len() as f64;
    let correlation = |a: &Regression, b: &Regression| {
        dot(&a.fitted, &b.fitted) * dot(&a.residuals, &b.residuals)
    };
    let matrix = Array2::from_shape_fn([fits.len(); 2], |(a, b)| correlation(&fits[a], &fits[b]));
    let means = matrix.sum_axis(Axis(1)) / p;
    let mean = means.sum() / p;
    // The trace of the doubly centred matrix, and that of its square less what noise adds to it.
    let trace = p * (1.0 - mean);
    let squares = matrix.pow2().sum() - 2.0 * p * means.pow2().sum() + (p * mean).powi(2)
        - trace * trace / fits[0].residuals.len() as f64;
    let variance = fits.iter().map(|fit| fit.variance).sum::<f64>() / p;
    (variance * trace / (p - 1.0), (trace * trace / squares.max(0.0)).min(p - 1.0))
}

/// The variance of the scores, and one that ignores the outermost, each with its efficiency.
fn observed_spreads(scores: &[f64]) -> [(f64, f64); 2] {
    let (median, mut inner) = (median(scores), scores.to_vec());
    inner.sort_by(|a, b| (a - median).abs().total_cmp(&(b - median).abs()));
    inner.truncate(scores.len() - (TRIMMED * scores.len() as f64).ceil() as usize);
    let (kept, normal) = (inner.len() as f64 / scores.len() as f64, Normal::standard());
    let cut = normal.inverse_cdf((1.0 + kept) / 2.0);
    let consistency = 1.0 - 2.0 * cut * normal.pdf(cut) / kept;
    [(scores.variance(), 1.0), (inner.variance() / consistency, TRIMMED_EFFICIENCY)]
}

/// With `may_be_blind`, the choice may have been made without the rows that give the score.
pub fn preselection(
    predictors: &Frame,
    target: Target,
    may_be_blind: bool,
    context: &Context,
) -> Result<Option<Concern>> {
    let rows = target.known_rows();
    if rows.len() < FEWEST_ROWS || rows.len() > ROWS_PER_COLUMN * predictors.columns.len() {
        return Ok(None);
    }
    let (target, df) = match target.take(&rows) {
        Target::Numeric(y) => (Target::Numeric(unit(&centred(y.iter().copied())).into()), 1.0),
        Target::Classes { codes, labels } => {
            let counts = tabulate(&codes, labels.len());
            let df = counts.iter().filter(|&&count| count > 0).count() as f64 - 1.0;
            (Target::Classes { codes, labels }, df)
        }
    };
    // By a hash of the name, since selected columns often come with the best first.
    let mut columns = Vec::from_iter(&predictors.columns);
    columns.sort_by_cached_key(|column| xxhash_rust::xxh3::xxh3_64(column.name.as_bytes()));
    let mut fits = Vec::new();
    for column in columns.into_iter().take(MOST_COLUMNS) {
        context.check()?;
        fits.extend(numbers(column, &rows).and_then(|x| regress(&x, &target, df)));
    }
    let scores = Vec::from_iter(fits.iter().map(|fit| fit.z));
    let Some(null) = ChiSquared::new(df).ok().filter(|_| scores.len() >= FEWEST_COLUMNS) else {
        return Ok(None);
    };
    let median = median(&scores);
    if !(BEYOND_CHANCE..RELATED).contains(&null.sf(median * median)) {
        return Ok(None);
    }
    let (expected, df) = sampling_spread(&fits);
    let is_crowded = |&(observed, efficiency): &(f64, f64)| {
        let df = df * efficiency;
        ChiSquared::new(df).is_ok_and(|law| law.cdf(df * observed / expected) < LEVEL)
    };
    let found = observed_spreads(&scores).into_iter().find(is_crowded);
    Ok(found.map(|(observed, _)| Concern {
        code: "selected_columns".into(),
        message: format!(
            "The {} predictors are related to the target more evenly than sampling allows: their \
             z-scores lie around {} with a spread of {}, where at least {} is expected. Columns \
             that were picked for that relation look so, and even noise then scores well on the \
             rows that picked it. Give all columns and select with `prep_select()`; if they were \
             picked without the scored rows, waive `selected_columns`.",
            wording::count(predictors.columns.len()),
            wording::significant(median, 2),
            wording::significant(observed.sqrt(), 2),
            wording::significant(expected.sqrt(), 2),
        ),
        flatters: !may_be_blind,
    }))
}
