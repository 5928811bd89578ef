//! The target itself: missing values, skew, outliers and rare classes.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Table, chance_of_at_least};
use crate::audit::{Finding, Severity, Topic};
use crate::data::frame::gather;
use crate::numeric::median::median;
use crate::wording;

/// Below this, the shape of a distribution cannot be judged.
const FEWEST_ROWS: usize = 10;
/// These findings only suggest a model to compare, so they need less evidence than others do.
const SHAPE_ALPHA: f64 = 0.02;

pub fn findings(table: &Table) -> Vec<Finding> {
    let (target, profile) = (&table.input.target, &table.target);
    let name = &target.name;
    let mut found = Vec::new();
    if profile.n_missing > 0 {
        let message = format!(
            "`{name}` is missing in {} of {} rows. Those rows are left out of fitting and scoring.",
            wording::count(profile.n_missing),
            wording::count(target.n_rows())
        );
        found.push(Topic::Target.note("missing_target", "Rows without a target", message));
    }
    if profile.min == profile.max || profile.n_labels() == 1 {
        let value = wording::value(target, table.known_rows[0] as usize);
        let message = format!("`{name}` is always {value}. Choose a target that varies.");
        found.push(Topic::Target.warn("constant_target", "Nothing to predict", message));
    } else if profile.n_labels() > 1 {
        found.extend(rare_classes(table));
    } else if let Some(values) = target.numbers().filter(|_| table.known_rows.len() >= FEWEST_ROWS)
    {
        found.extend(skew(table, values));
        found.extend(outliers(table, values));
    }
    found
}

/// `m3 / m2^1.5`, whose standard error for normal data is about `sqrt(6 / n)`.
fn skew(table: &Table, values: &[f64]) -> Option<Finding> {
    let (profile, n) = (&table.target, table.known_rows.len() as f64);
    let scale = profile.min.abs().max(profile.max.abs()).recip();
    let scaled = || values.iter().filter(|value| !value.is_nan()).map(|value| value * scale);
    let mean = scaled().sum::<f64>() / n;
    let (m2, m3) = scaled().fold((0.0, 0.0), |(m2, m3), value| {
        (m2 + (value - mean).powi(2), m3 + (value - mean).powi(3))
    });
    let skewness = (m3 / n) / (m2 / n).powf(1.5);
    let advice = match (skewness > 0.0, profile.min) {
        (true, min) if min > 0.0 => "Consider modelling its logarithm, and compare",
        (true, 0.0) => "Consider modelling `log1p()` of it, and compare",
        _ => "Compare",
    };
    let message = format!(
        "`{}` has a long {} tail (skewness {skewness:.2}), so a few rows will dominate squared \
         error. {advice} models by mean absolute error too.",
        table.input.target.name,
        if skewness > 0.0 { "right" } else { "left" },
    );
    let marked = skewness.abs() >= table.thresholds.target_skewness.max(2.0 * (6.0 / n).sqrt());
    marked.then(|| Topic::Target.warn("target_skew", "Skewed target", message))
}

/// Rows many robust standard deviations from the median, if normal data would not have them.
fn outliers(table: &Table, values: &[f64]) -> Option<Finding> {
    let mut sampled = gather(values, &table.sample);
    let centre = median(&sampled);
    sampled.iter_mut().for_each(|value| *value = (*value - centre).abs());
    let mean_deviation = sampled.iter().sum::<f64>() / sampled.len() as f64;
    // Where most values are tied, the median deviation is 0 and the mean one stands in.
    let spread = match median(&sampled) {
        0.0 => 1.2533 * mean_deviation,
        deviation => 1.4826 * deviation,
    };
    let limit = table.thresholds.outlier_distance;
    let count = values.iter().filter(|&value| (value - centre).abs() > limit * spread).count();
    if count == 0 || spread == 0.0 || !spread.is_finite() {
        return None;
    }
    let profile = &table.target;
    let farthest =
        if profile.max - centre >= centre - profile.min { profile.max } else { profile.min };
    // The median deviation is as precise as a standard deviation from 37% of the rows.
    let tail = StudentsT::new(0.0, 1.0, 0.37 * sampled.len() as f64).ok()?;
    let n = table.known_rows.len();
    let due = |distance: f64| 2.0 * n as f64 * tail.sf(distance.min(1e6));
    let many = chance_of_at_least(count, 1.5 * due(limit)) < SHAPE_ALPHA;
    let extreme = due((farthest - centre).abs() / spread) < SHAPE_ALPHA;
    let message = format!(
        "In {} of {} rows, `{}` is more than {} robust standard deviations from its median of {}; \
         the farthest is {}. Check those values, and compare Huber regression (`learner_huber()`), \
         which they pull less than they pull least squares.",
        wording::count(count),
        wording::count(n),
        table.input.target.name,
        wording::number(limit),
        wording::significant(centre, 4),
        wording::significant(farthest, 4),
    );
    (many || extreme)
        .then(|| Topic::Target.warn("target_outliers", "Outliers in the target", message))
}

fn rare_classes(table: &Table) -> Option<Finding> {
    let thresholds = table.thresholds;
    let labels = table.input.target.labels();
    let counts = table.target.level_counts.iter().map(|&count| count as usize);
    let mut classes: Vec<(usize, &String)> = counts.zip(labels).filter(|(n, _)| *n > 0).collect();
    classes.sort();
    let n = table.known_rows.len();
    // With many classes, each is a small share without being rare.
    let small = thresholds.rare_class_share * 2.0 * n as f64 / classes.len() as f64;
    classes.retain(|&(count, _)| count < thresholds.rare_class_rows || (count as f64) < small);
    let (severity, advice) = if classes.first()?.0 < thresholds.rare_class_rows {
        (Severity::Warn, "Some folds will have none or one of them. Merge classes or add rows.")
    } else {
        (Severity::Info, "Accuracy will flatter a model that ignores them; prefer log loss or AUC.")
    };
    let size = |(count, label): &(usize, _)| format!("\"{label}\" ({})", wording::count(*count));
    let message = format!(
        "Few of the {} rows have `{}` equal to {}. {advice}",
        wording::count(n),
        table.input.target.name,
        wording::listed(&Vec::from_iter(classes.iter().map(size)), 6)
    );
    Some(Topic::Target.finding(severity, "rare_class", "Rare classes", message))
}
