//! Wald tests and intervals, on Student's t distribution.

use ndarray::Axis;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::matrix::array;

/// From here on the incomplete beta function loses more digits than the normal series below.
const MANY_DEGREES: f64 = 1e4;

#[derive(Serialize)]
pub struct Wald {
    std_error: Vec<f64>,
    statistic: Vec<f64>,
    p_value: Vec<f64>,
    lower: Vec<f64>,
    upper: Vec<f64>,
}

/// `root` is a matrix `S`, by columns, for which `S S'` is the covariance of the `estimates`.
pub fn wald(estimates: &[f64], root: &[f64], degrees: f64, level: f64) -> Wald {
    let variances = array(root, estimates.len()).fold_axis(Axis(1), 0.0, |sum, x| sum + x * x);
    let std_error = variances.sqrt().to_vec();
    let each = |of: &dyn Fn(f64, f64) -> f64| -> Vec<f64> {
        estimates.iter().zip(&std_error).map(|(&estimate, &error)| of(estimate, error)).collect()
    };
    let student = StudentsT::new(0.0, 1.0, degrees).ok();
    let critical = student.map_or(f64::NAN, |student| quantile(student, (1.0 + level) / 2.0));
    let statistic = each(&|estimate, error| if error > 0.0 { estimate / error } else { f64::NAN });
    let tails = |t: &f64| student.filter(|_| !t.is_nan()).map_or(f64::NAN, |s| 2.0 * s.sf(t.abs()));
    Wald {
        p_value: statistic.iter().map(tails).collect(),
        lower: each(&|estimate, error| estimate - critical * error),
        upper: each(&|estimate, error| estimate + critical * error),
        statistic,
        std_error,
    }
}

#[derive(Serialize, Deserialize)]
pub struct Estimates {
    /// For each outcome, any intercept and then one per feature; `NaN` where aliased.
    pub coefficients: Vec<f64>,
    /// A matrix `S`, one row per coefficient, for which `S S'` is their covariance. Unlike the
    /// covariance itself, it gives accurate standard errors of predictions.
    pub covariance_root: Vec<f64>,
    /// For intervals; infinite for normal ones.
    pub degrees_of_freedom: f64,
}

/// Of the same estimates under several clusterings of the rows, each one's widest 95% interval.
pub fn widest(clusterings: &[Estimates]) -> Option<Wald> {
    let test =
        |it: &Estimates| wald(&it.coefficients, &it.covariance_root, it.degrees_of_freedom, 0.95);
    clusterings.iter().map(test).reduce(|mut kept, other| {
        for at in 0..kept.upper.len() {
            if other.upper[at] > kept.upper[at] {
                (kept.lower[at], kept.upper[at]) = (other.lower[at], other.upper[at]);
                (kept.statistic[at], kept.p_value[at]) = (other.statistic[at], other.p_value[at]);
                kept.std_error[at] = other.std_error[at];
            }
        }
        kept
    })
}

/// With many degrees of freedom, the Cornish-Fisher expansion about the normal quantile.
fn quantile(student: StudentsT, probability: f64) -> f64 {
    let (z, degrees) = (Normal::standard().inverse_cdf(probability), student.freedom());
    if degrees < MANY_DEGREES {
        return student.inverse_cdf(probability);
    }
    let second = (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * degrees);
    z + ((z.powi(3) + z) / 4.0 + second) / degrees
}
