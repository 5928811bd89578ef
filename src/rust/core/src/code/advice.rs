//! The words of a finding: what happened, and the fix in the idiom of the package at fault.
//! In a fix, `{f}` stands for the function's name.

use super::leak::{Fault, Leak, Overlap};

pub fn title(fault: Fault) -> &'static str {
    match fault {
        Fault::Oversampling => "Rows are copied or synthesised before they are held out",
        Fault::Supervised => "Predictors are chosen or encoded with the held-out targets",
        Fault::Overlap(Overlap::FittedOnAll) => "The model is fitted on rows that include its test",
        Fault::Overlap(Overlap::FittedOnTest) => "The model is fitted on the test rows",
        Fault::Overlap(Overlap::ScoredOnAll) => "The score includes the training rows",
        Fault::Overlap(Overlap::SeparateDraws) => "Training and test rows come from separate draws",
        Fault::Overlap(Overlap::Ranges) => "The training and test ranges overlap",
        Fault::Overlap(Overlap::NegatedMask) => "A minus sign on a logical mask drops one row only",
        Fault::Overlap(Overlap::OneModelForAllFolds) => "One fold's model is scored on every fold",
        Fault::TestChoice => "The test score chooses a setting",
        Fault::EarlyStopping => "The test rows decide when training stops",
        Fault::TunedOnTest => "A setting is tuned on rows that include the test",
        Fault::Preprocessing => "Preprocessing learns from the held-out rows",
        Fault::Screening => "A filter of rows or columns learns from the held-out rows",
        Fault::BeforeFolds => "Preprocessing comes before the folds of the training set",
        Fault::OwnStatistics => "The test rows are prepared with their own statistics",
        Fault::SharedEnd => "The training and test ranges share one row",
        Fault::RandomTimeSplit => "A time series is split at random",
        Fault::FutureWindow => "A predictor reads later rows",
    }
}

/// The first step of the path, which its line follows.
pub fn action(leak: &Leak) -> String {
    let call = match &*leak.origin.function {
        "[" => "An index".to_string(),
        "if" => "A comparison".to_string(),
        function => format!("`{function}()`"),
    };
    let does = match leak.fault {
        Fault::Oversampling => "adds rows",
        Fault::Supervised => "uses the target of rows that are later held out",
        Fault::Overlap(_) | Fault::SharedEnd => "is fitted",
        Fault::TestChoice => "picks the best test score",
        Fault::EarlyStopping => "watches the test rows",
        Fault::TunedOnTest => "tunes on rows that are later held out",
        Fault::Preprocessing | Fault::Screening | Fault::BeforeFolds => {
            "learns from rows that are later held out"
        }
        Fault::OwnStatistics => "learns from the test rows",
        Fault::RandomTimeSplit => "treats the rows as a series",
        Fault::FutureWindow => "looks ahead",
    };
    format!("{call} {does}")
}

pub fn fix(leak: &Leak) -> String {
    let package = leak.origin.package;
    let function = &*leak.origin.function;
    let fault = match leak.fault {
        Fault::Supervised if function.starts_with("step_") => Fault::Preprocessing,
        other => other,
    };
    let text = match fault {
        Fault::Preprocessing | Fault::Screening | Fault::OwnStatistics if leak.resampled => {
            &format!("Let each fold learn it: {}.", inside_folds(leak))
        }
        Fault::Preprocessing | Fault::Screening => &format!("Split first, then {}.", reuse(leak)),
        Fault::OwnStatistics => &format!("Reuse what the training rows gave: {}.", reuse(leak)),
        Fault::BeforeFolds => &format!("To keep the folds honest too, {}.", inside_folds(leak)),
        Fault::Oversampling => oversampling(leak),
        Fault::Supervised if package == "mlr3" => {
            "Put it in the learner, as in `po(\"filter\", ...) %>>% learner` or `auto_tuner()`."
        }
        Fault::Supervised if leak.resampled => {
            "Repeat the selection or encoding inside each fold: as a recipe step, with caret's \
             `sbf()` or `rfe()`, or with `prep_select()` or `prep_target_encode()` in a \
             `pipeline()`."
        }
        Fault::Supervised => {
            "Split first, give `{f}()` the training rows only, and apply its result to the test rows."
        }
        Fault::Overlap(overlap) => separation(overlap),
        Fault::SharedEnd => "Start the test range one row later, as in `(n + 1):nrow(data)`.",
        Fault::TestChoice => {
            "Choose on a validation part of the training rows, or by cross-validating them, and \
             score the test rows once."
        }
        Fault::EarlyStopping => early_stopping(package),
        Fault::TunedOnTest => "Give `{f}()` the training rows only.",
        Fault::RandomTimeSplit => {
            "Train on earlier rows and test on later ones, as `initial_time_split()` does, or \
             `split_holdout()` with a `time_index_variable`."
        }
        Fault::FutureWindow => {
            "Use a window that ends at the current row (`align = \"right\"`, `sides = 1`), or \
             `add_rolling()`."
        }
    };
    text.replace("{f}", function)
}

/// How to apply to the test rows what the training rows gave.
fn reuse(leak: &Leak) -> &'static str {
    match (leak.origin.package, &*leak.origin.function) {
        ("recipes" | "embed", _) => {
            "`prep(recipe, training = train)` and `bake()` each part, or fit a `workflow()`"
        }
        ("mlr3", _) => "put the operator in the learner, as in `as_learner(po(...) %>>% learner)`",
        (_, "scale") => {
            "`x <- scale(train)` and `scale(test, attr(x, \"scaled:center\"), \
             attr(x, \"scaled:scale\"))`"
        }
        (_, "mice") => "mark the test rows in `mice(data, ignore = is_test)`",
        (_, "preProcess" | "prcomp" | "princomp") => {
            "`learned <- {f}(train)` and `predict(learned, test)`"
        }
        _ => "give `{f}()` the training rows only, and apply what it learns to both parts",
    }
}

fn inside_folds(leak: &Leak) -> &'static str {
    match leak.origin.package {
        "recipes" | "embed" => "resample a `workflow()` that holds the recipe unprepared",
        "mlr3" => "resample `po(...) %>>% learner`",
        _ => "use `train(preProcess = )`, a recipe in a `workflow()`, or a step of a `pipeline()`",
    }
}

fn oversampling(leak: &Leak) -> &'static str {
    match (leak.origin.package, &*leak.origin.function) {
        ("themis", step) if step.starts_with("step_") => {
            "Keep the step in a `workflow()`, and split or resample the original rows."
        }
        ("mlr3", _) => "Resample `po(...) %>>% learner` on the original task.",
        _ if leak.resampled => {
            "Resample the original rows and rebalance inside each fold, as \
             `trainControl(sampling = )` or a themis step does."
        }
        (_, "[") => "Split first, and repeat training rows only.",
        _ => "Split first, and give `{f}()` the training rows only.",
    }
}

fn separation(overlap: Overlap) -> &'static str {
    match overlap {
        Overlap::FittedOnAll | Overlap::FittedOnTest => "Fit on the training rows only.",
        Overlap::ScoredOnAll => "Score only the rows that were left out of the fit.",
        Overlap::SeparateDraws => {
            "Draw once, and take both parts from it: `data[rows, ]` and `data[-rows, ]`."
        }
        Overlap::Ranges => "Start the test range after the training range ends.",
        Overlap::NegatedMask => "Write `data[!mask, ]` for `data[-mask, ]`.",
        Overlap::OneModelForAllFolds => "Score each fold in the loop that fits its model.",
    }
}

fn early_stopping(package: &str) -> &'static str {
    match package {
        "xgboost" => {
            "Watch a validation part of the training rows, or take `nrounds` from `xgb.cv()`."
        }
        "lightgbm" => {
            "Give `valids` a part of the training rows, or take `nrounds` from `lgb.cv()`."
        }
        "h2o" => {
            "Split three ways with `h2o.splitFrame()`, and keep the test frame out of the fit."
        }
        _ => "Stop on a part of the training rows, as `validation_split` does.",
    }
}
