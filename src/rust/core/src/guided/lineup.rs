//! The families of models that a study compares, their grids, and when each is skipped.

use serde::{Deserialize, Serialize};

use crate::data::target::Task;
use crate::wording::count;

/// Linear and kernel models get a target encoding of factors with more levels.
const MOST_ONE_HOT_LEVELS: usize = 10;
const MOST_UNPENALISED_COLUMNS: usize = 500;
const AMPLE_ROWS_PER_COLUMN: usize = 10;
const MOST_SVM_ROWS: usize = 4000;
const MOST_GP_ROWS: usize = 2000;
/// Past this, further tree models add little to boosting, and take most of the time.
const MOST_FOREST_ROWS: usize = 50_000;
const FEWEST_STACK_ROWS: usize = 50;

/// On fewer rows a race could tell few candidates apart, and would save little.
const FEWEST_RACE_ROWS: usize = 500;

/// A boosted tree sees about this many of a wide table's columns.
const BOOST_COLUMNS: f64 = 150.0;

#[derive(Deserialize)]
pub struct Shape {
    task: Task,
    n_rows: usize,
    n_classes: usize,
    /// Of each predictor; zero for numbers.
    n_levels: Vec<usize>,
    seeks_explanation: bool,
}

#[derive(Serialize)]
pub struct Lineup {
    families: Vec<Family>,
    race: bool,
}

#[derive(Default, Serialize)]
pub struct Family {
    name: &'static str,
    /// As in `learner_<name>()`.
    learner: &'static str,
    arguments: Arguments,
    /// If given, factors with this many levels are target encoded, and all columns are scaled.
    encode_from: Option<usize>,
    in_stack: bool,
    /// Whether it serves the study's goal. Only some linear models serve an explanation.
    is_wanted: bool,
    /// Why it does not suit the data or the goal.
    skipped: Option<String>,
}

/// The values to try. `NaN` stands for the learner's default, as does having none.
#[derive(Default, Serialize)]
struct Arguments {
    penalty: Vec<f64>,
    trees: Vec<f64>,
    mtry: Vec<f64>,
    min_node_size: Vec<f64>,
    column_share: Vec<f64>,
    random_cuts: Option<bool>,
}

/// The seconds that a study has for its line-up. The checks after the comparison take about as long
/// as those before it.
pub fn time_left(budget: f64, spent: f64) -> f64 {
    (budget - 2.0 * spent).max(0.0)
}

pub fn lineup(Shape { task, n_rows, n_classes, n_levels, seeks_explanation }: Shape) -> Lineup {
    let width = |&levels: &usize| if levels > MOST_ONE_HOT_LEVELS { 1 } else { levels.max(2) - 1 };
    let n_columns: usize = n_levels.iter().map(width).sum();
    let too_wide = (2 * n_columns > n_rows || n_columns > MOST_UNPENALISED_COLUMNS)
        .then(|| format!("{} columns are too many to fit without a penalty", count(n_columns)));
    let too_long = |most| (n_rows > most).then(|| format!("slow above {} rows", count(most)));
    let too_short =
        (n_rows < FEWEST_STACK_ROWS).then(|| "too few rows to weigh its members".into());

    let raw = |name| Family { name, learner: name, in_stack: true, ..Family::default() };
    let scaled = |name| Family { encode_from: Some(MOST_ONE_HOT_LEVELS + 1), ..raw(name) };
    let unpenalised = |name| Family { is_wanted: true, skipped: too_wide.clone(), ..scaled(name) };
    let mut families = match task {
        Task::Regression => {
            // Shrunken coefficients explain less, so ridge only stands in for least squares.
            let ridge = Family { is_wanted: too_wide.is_some(), ..scaled("ridge") };
            vec![Family { in_stack: false, ..unpenalised("ols") }, ridge, unpenalised("huber")]
        }
        Task::Classification => {
            let arguments =
                Arguments { penalty: vec![0.1, 1.0, 10.0, 100.0], ..Default::default() };
            vec![Family { arguments, is_wanted: true, ..scaled("logistic") }]
        }
    };
    let n_predictors = n_levels.len() as f64;
    let share = (BOOST_COLUMNS / n_predictors).clamp(0.05, 0.7);
    let boost = || Arguments { column_share: vec![share], ..Default::default() };
    let arguments = forest_grid(n_rows as f64, n_predictors);
    let smooth = Arguments { random_cuts: Some(true), ..boost() };
    let needless_lasso = (n_classes > 2 && n_rows > AMPLE_ROWS_PER_COLUMN * n_columns).then(|| {
        "slow for many classes, and with this many rows no better than logistic regression".into()
    });
    let skipped = || too_long(MOST_FOREST_ROWS);
    families.extend([
        Family { skipped: needless_lasso, ..scaled("elastic_net") },
        Family { arguments, skipped: skipped(), ..raw("forest") },
        Family { arguments: boost(), ..raw("boost") },
        Family { name: "smooth_boost", arguments: smooth, skipped: skipped(), ..raw("boost") },
        Family { skipped: too_long(MOST_SVM_ROWS), ..scaled("svm") },
    ]);
    if task == Task::Regression {
        families.push(Family { skipped: too_long(MOST_GP_ROWS), ..scaled("gp") });
    }
    families.push(Family { in_stack: false, skipped: too_short, ..raw("stack") });
    for family in &mut families {
        family.in_stack &= family.skipped.is_none();
        family.is_wanted |= !seeks_explanation;
        if !family.is_wanted {
            family.skipped = Some("has no intervals to explain with".into());
        }
    }
    Lineup { families, race: n_rows >= FEWEST_RACE_ROWS }
}

/// Each `mtry` costs a forest, whereas node sizes share one. Time grows with trees x rows x `mtry`,
/// so large tables get fewer trees.
fn forest_grid(n_rows: f64, n_predictors: f64) -> Arguments {
    let many = (4.0 * n_predictors.sqrt()).floor();
    let affordable = (3e4 / n_rows / (many / 17.0).max(1.0)).round_ties_even() * 10.0;
    let trees = affordable.clamp(80.0, 500.0).min((5e8 / n_rows).floor());
    let mtry = if many < 0.75 * n_predictors { many } else { 0.75 };
    let mtry = vec![f64::NAN, mtry];
    let min_node_size = vec![2.0, 5.0, 20.0];
    Arguments { trees: vec![trees], mtry, min_node_size, ..Default::default() }
}
