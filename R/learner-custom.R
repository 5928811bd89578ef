#' Use any R model as a learner
#'
#' The model gets the same folds, preprocessing, tuning, stacking and seal as a native learner. A
#' parsnip model or a [workflow][tidymodels] needs no wrapper: give it wherever a learner goes.
#'
#' `x` is a prepared data frame, its columns in the order of the predictors. It has no missing
#' values unless `allow_missing = TRUE`. Factors stay factors, with the levels of the training rows;
#' put [prep_one_hot()] before the learner for numbers only. When predicting, a level that training
#' did not have arrives as one extra level. If the model cannot predict that, it is asked again with
#' the commonest level in its place.
#'
#' R's generator is seeded for each fit from `seed` and the split, and then restored. In your own
#' session the functions run as written. In a fitted model and on workers they have the variables
#' that they name, also within a formula or a glue template, and not all that surrounds them, unless
#' they reach into their surroundings with `<<-`, `get()`, `eval()` or the like. In another process,
#' reading a local variable that was left behind is an error that names it. A fitted model also
#' keeps the global variables that `predict` names, for use in another session.
#'
#' @param fit `function(x, y, ...)` that returns a model. `y` is numeric, or a factor with the
#'   positive class second of two. If `fit` has an argument `folds`, or `...` that it does not pass
#'   on to a package's function, it is also given `folds`: an inner fold label for each row of `x`
#'   that obeys the declaration. Under a time column, the label is `NA` for rows that are never held
#'   out, and each fold may train only on `attr(folds, "train")[[label]]`. That attribute also
#'   binds under crossed entities or a buffer. `folds` is `NULL` if there are
#'   too few groups or times. To take case weights, `fit` needs an argument `weights = NULL`; they
#'   arrive with a mean of 1.
#' @param predict `function(model, x, ...)` that returns a number for each row. For classes: a
#'   matrix of probabilities with the classes as column names, the probability of the second of two
#'   classes, or the classes themselves.
#' @param ... Named parameters to pass to `fit`. Several values mean "tune it"; wrap a vector in
#'   `list()` to pass it whole, and likewise a list such as `rpart.control()`.
#' @param label The learner's name in tables.
#' @param allow_missing `TRUE` for a model that handles missing values itself, as xgboost and rpart
#'   do. No imputation is then added, which keeps the signal in whether a value is missing. A
#'   parsnip model with the xgboost engine gets this unasked; put any other in a workflow.
#' @inherit learner_baseline return
#' @family learners
#' @examples
#' smoother <- learner_custom(
#'   fit = function(x, y, df, ...) smooth.spline(x$speed, y, df = df),
#'   predict = function(model, x, ...) predict(model, x$speed)$y,
#'   df = c(2, 4, 8)
#' )
#' fit(smoother, cars, target = "dist", seed = 1)
#' @export
learner_custom <- function(fit, predict, ..., label = "custom", allow_missing = FALSE) {
  if (!rlang::is_closure(fit)) bad_argument("fit", "a function of `x` and `y`", fit)
  if (!rlang::is_closure(predict)) bad_argument("predict", "a function of `model` and `x`", predict)
  parameters <- rlang::list2(...)
  given <- rlang::names2(parameters)
  if (!all(nzchar(given)) || anyDuplicated(c("x", "y", "folds", given))) {
    bad_input("Each parameter in `...` needs its own name, other than `x`, `y` and `folds`.")
  }
  to_grid <- function(values, name) {
    if (!is.vector(unname(values))) values <- list(values)
    as_grid(values, function(value, arg) value, name)
  }
  grid <- Map(to_grid, parameters, given)
  new_learner(
    "custom", check_string(label), grid,
    fit = fit, predict = predict, allow_missing = check_flag(allow_missing)
  )
}

parsnip_learner <- function(spec) {
  learner <- learner_custom(
    function(x, y, spec, tuned = NULL, weights = NULL) {
      fit_parsnip(x, y, with_tuned_values(spec, tuned), weights)
    },
    function(model, x) predict_parsnip(model, x),
    spec = list(settled_spec(spec)), label = class(spec)[1L],
    allow_missing = identical(spec$engine, "xgboost")
  )
  if (learner$allow_missing) learner$needs <- "one_hot"
  names(learner$grid$spec) <- spec$engine %||% "parsnip"
  if (spec$mode != "unknown") learner$tasks <- spec$mode
  learner
}

settled_spec <- function(spec) {
  need_package("parsnip", "to fit a parsnip model")
  # A quosure would carry its environment, and any data in it, into the stored model.
  settle <- function(arguments) {
    lapply(arguments, function(each) {
      code <- rlang::get_expr(each)
      if (is_tune(code)) {
        return(rlang::new_quosure(code, emptyenv()))
      }
      if (is.call(code) && any(all.names(code) %in% parsnip_descriptors)) {
        slimmed <- portable_function(rlang::new_function(NULL, code, rlang::get_env(each)))
        return(rlang::new_quosure(code, environment(slimmed)))
      }
      rlang::new_quosure(rlang::eval_tidy(each), emptyenv())
    })
  }
  spec$args <- settle(spec$args)
  if (length(spec$eng_args)) spec$eng_args <- settle(spec$eng_args)
  attr(spec, "leakguard_packages") <- on_failure(generics::required_pkgs(spec))
  spec
}

# These describe the training data, so they have no value until a fit.
parsnip_descriptors <- c(".cols", ".preds", ".obs", ".lvls", ".facts", ".x", ".y", ".dat")

# Extensions register their engines on loading. `model.matrix()` looks for contrast functions by
# name on the search path, so those of parsnip and the engine are put there while `code` runs.
with_engine <- function(spec, code) {
  contrasts <- list()
  for (package in union("parsnip", attr(spec, "leakguard_packages"))) {
    need_package(package, "for this parsnip model")
    names <- grep("^contr[._]", getNamespaceExports(package), value = TRUE)
    contrasts[names] <- lapply(names, getExportedValue, ns = package)
  }
  attach(contrasts, length(search()), name = "leakguard_contrasts", warn.conflicts = FALSE)
  on.exit(detach("leakguard_contrasts"))
  code
}

# Stored learners call this and `predict_parsnip()` by name.
fit_parsnip <- function(x, y, spec, weights = NULL) {
  if (!is.null(weights)) weights <- hardhat::importance_weights(weights)
  mode <- if (is.factor(y)) "classification" else "regression"
  formula <- stats::as.formula("leakguard_outcome ~ .", env = baseenv())
  data <- new_table(!!!syntactic(x), leakguard_outcome = y)
  with_engine(spec, {
    spec <- parsnip::set_mode(spec, mode)
    # parsnip's formula interface drops incomplete rows.
    if (anyNA(x)) {
      generics::fit_xy(spec, syntactic(x), y, case_weights = weights)
    } else {
      generics::fit(spec, formula, data, case_weights = weights)
    }
  })
}

predict_parsnip <- function(model, x) {
  type <- if (model$spec$mode == "regression") "numeric" else "prob"
  with_engine(model$spec, stats::predict(model, syntactic(x), type = type))
}

# Several engines refuse other names.
syntactic <- function(x) rlang::set_names(x, make.names(names(x), unique = TRUE))
