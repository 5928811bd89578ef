#' From a table to a score that can be promised
#'
#' Runs the whole safe workflow. It seals test rows first, audits the development rows, compares
#' candidate models with a baseline on the same resamples, and refits the winner. It never opens the
#' test: [open_test()] does that, once.
#'
#' With `predictors = NULL`, suspect columns are left out and listed: those with a leakage block or
#' an unanswered leakage warning, identifiers, free text and constants. If you name the predictors,
#' a blocked one is a `leakguard_blocked` error, and an unanswered leakage warning makes the
#' estimate provisional, shown with and without the column. So do rows that depend on one another
#' in a way that you did not declare. The [verdict] beside the estimate says what to answer.
#'
#' @inheritSection guided_candidates Default models
#' @param goal `"prediction"`, or `"explanation_confirmation"`, which seals nothing by default,
#'   compares only linear models, and reports their coefficients with intervals. Under a group or a
#'   time, those come from leaving out each group, or each stretch of time, in turn.
#' @param models `NULL` for the default models, some of their names, or a named list of pipelines.
#' @param train_fraction The share of rows for development: 0.8 for prediction, 1 for explanation.
#' @param k The number of folds. It is lowered if there are too few groups or times.
#' @param split A ready [split_holdout()] of `data`, so that several studies share their test rows,
#'   or an `rsample::initial_split()`.
#' @param splits Ready splits of the development rows, in place of `k` folds. The study takes over
#'   the declaration of either, and refuses one that differs.
#' @param unit,prediction_time,use The task in your own words, for [write_report()]: what one row
#'   is, when the prediction is made, and what it is for.
#' @param predict_for_same Column names, or kinds of structure, whose entities, places or period new
#'   rows will share with these. It answers what the test of [dependence] asks.
#' @param time_budget Seconds for the whole study, kept as in [cross_validate()]. With `NULL` there
#'   is no limit, and the same seed gives the same study on any number of threads.
#' @inheritParams fit.leakguard_pipeline
#' @inheritParams compute_audit
#' @inheritParams seal_test
#' @return A `leakguard_study` with `$audit`, `$predictors` (those used), `$left_out`,
#'   `$comparison`, `$verdict`, `$questions` (as from [availability_questions()]), `$dependence`,
#'   `$model`, `$seal`, and under the explanation goal `$coefficients`. Its `$threshold` and
#'   `$calibration` are the model's. It works with `predict()`,
#'   [open_test()], [diagnose()] and [write_report()], and `fit(study, data)` refits its winner.
#' @examples
#' study <- guided_model(ChickWeight, target = "weight", group_variable = "Chick",
#'                       models = c("ols", "huber"), seed = 1)
#' study
#' predict(study, ChickWeight[1:3, ])
#' @export
guided_model <- function(data, target, predictors = NULL, goal = "prediction",
                         group_variable = NULL, time_index_variable = NULL, availability = NULL,
                         models = NULL, ruleset = gmb_ruleset, seed = NULL, train_fraction = NULL,
                         k = 5, metric = NULL, positive = NULL, split = NULL, splits = NULL,
                         ledger = NULL, unit = NULL, prediction_time = NULL, use = NULL,
                         threads = NULL, new_data = NULL, ..., predict_for_same = NULL,
                         weights = NULL, cost_ratio = NULL, recall = NULL, threshold = NULL,
                         calibrate = NULL, target_transform = NULL, time_budget = NULL) {
  start <- proc.time()[["elapsed"]]
  data_source <- describe_source(substitute(data))
  seed <- resolve_seed(seed)
  settings <- c(mget(setdiff(names(formals()), c("data", "..."))), list(...))
  goal <- check_goal(goal)
  k <- check_count(k, min = 2)
  if (!is.null(time_budget)) check_number(time_budget, min = 0)
  description <- task_description(unit, prediction_time, use)
  decision <- check_decision(cost_ratio, recall, threshold, calibrate)
  declaration <- declare(
    data, target, group_variable, time_index_variable, predictors, ...,
    weights = weights
  )
  weights <- declaration[["weights"]]
  if (is_initial_split(split)) {
    split <- settings$split <- holdout_from_rsample(split, data, declaration)
  }
  declaration <- adopt_declaration(declaration, split, splits, data, ...names())
  declaration$weights <- weights %||% declaration[["weights"]]
  if (!is.null(availability)) settings$availability <- check_availability(availability, data)

  split <- split %||% guided_holdout(data, declaration, goal, train_fraction, seed, threads)
  seal <- if (!is.null(split)) seal_test(data, split, ledger)
  if (!is.null(seal)) seal$answers <- check_answers(settings[answer_names], data)
  development <- seal$development %||% with_declaration(data, declaration)
  audited <- with_unlabelled(development, data, declaration$target)
  screened <- screen_predictors(audited, declaration, predictors, settings)

  problem <- new_problem(development, declaration, screened$predictors, positive, metric, threads)
  problem <- with_decision(problem, decision, positive)
  lineup <- guided_lineup(models, problem, goal)
  splits <- splits %||%
    make_folds(development, declaration, k, seed = seed, threads = threads, at_most = TRUE)
  candidates <- lapply(lineup$models, without_columns, screened$left_out$predictor)
  comparison <- without_fold_warnings(cross_validate(
    candidates, development, splits, with_inputs(screened$predictors, screened$inputs), metric,
    target = target, positive = positive, seed = seed, threads = threads,
    weights = declaration[["weights"]], cost_ratio = cost_ratio, recall = recall,
    threshold = threshold, calibrate = calibrate, target_transform = target_transform,
    race = isTRUE(lineup$race), time_budget = time_left(time_budget, start)
  ))
  checks <- check_study(development, problem, screened$audit, settings, comparison, k)
  comparison$verdict <- new_verdict(checks$evidence)
  training <- if (is.null(rows_for_choosing(comparison$splits))) comparison$chosen_on
  model <- fit_winner(comparison, development, threads, training = training)
  # As it was given, a function would bring all that surrounds it.
  if (is.function(metric)) settings$metric <- attr(comparison$metric, "measure")
  settings["models"] <- list(if (is.character(models) || is.null(models)) models else lineup$models)
  study <- list(
    target = target, goal = goal, declaration = declaration, audit = screened$audit,
    predictors = screened$predictors, left_out = screened$left_out,
    skipped = rbind(lineup$skipped, dropped_models(comparison), make.row.names = FALSE),
    comparison = comparison, model = model,
    verdict = comparison$verdict, evidence = checks$evidence,
    questions = checks$questions, dependence = checks$dependence,
    coefficients = if (goal != "prediction") {
      explained <- with_plain_target(development, target, target_transform)
      coefficient_table(explained, declaration, screened$predictors, threads, positive)
    },
    seal = seal, split = split, development = development, n_rows = nrow(data),
    n_missing = (split %||% problem)$n_missing,
    task_description = description, settings = settings, data_source = data_source,
    reading = reading_of(data)
  )
  structure(c(study, shared_fields(study$model)), class = "leakguard_study")
}

time_left <- function(budget, start) {
  if (!is.null(budget)) core(rs_time_left, budget, proc.time()[["elapsed"]] - start)
}

# Coefficients are in the units of a time difference, as predictions are, and on the scale of any
# transform.
with_plain_target <- function(data, target, transform) {
  if (inherits(data[[target]], "difftime")) data[[target]] <- as.double(data[[target]])
  if (!is.null(transform)) data[[target]] <- get(transform, baseenv())(data[[target]])
  data
}

# Under `do.call()` the argument is the data itself, which is no description of a source.
describe_source <- function(expression) {
  if (is.language(expression)) deparse1(expression, nlines = 5L) else "data"
}

task_description <- function(unit, prediction_time, use) {
  stated <- list(unit = unit, prediction_time = prediction_time, use = use)
  Map(function(text, arg) if (!is.null(text)) check_string(text, arg), stated, names(stated))
}

# Ready splits carry a declaration. They have to agree with each other, and with whatever was
# declared beside them; `stated` names the further settings that were.
adopt_declaration <- function(declaration, split, splits, data, stated) {
  check_against <- function(made, declaration) {
    parts <- c("target", tying_roles, if (declaration$gap > 0) "gap", stated)
    check_same_declaration(made, declaration[intersect(parts, names(declaration))])
    made$declaration
  }
  if (!is.null(split)) {
    check_split_data(check_class(split, "leakguard_holdout", "`split_holdout()`"), data)
    declaration <- check_against(split, declaration)
  }
  completed <- declaration
  if (inherits(splits, "rset")) {
    completed <- complete_declaration(declaration, splits, data)
  } else if (!is.null(splits)) {
    check_against(check_split(splits), declaration)
    completed <- inherit_declaration(declaration, splits$declaration, data)
  }
  if (is.null(split)) completed else check_against(split, completed)
}

guided_holdout <- function(data, declaration, goal, train_fraction, seed, threads) {
  fraction <- train_fraction %||% if (goal == "prediction") 0.8 else 1
  if (goal == "prediction" || check_number(fraction, "train_fraction", 0, 1) < 1) {
    split <- make_holdout(data, declaration, fraction, seed, threads = threads)
    ask_known_groups(declaration, split$n_cost)
    split
  }
}

# The study's print-out reports failed candidates, and the refit repeats any warning of the winner.
without_fold_warnings <- function(work) suppressWarnings(work, classes = "leakguard_warning")

# The pipeline with no step that names one of `columns`.
without_columns <- function(pipeline, columns) {
  steps <- lapply(pipeline$steps, function(step) {
    if (!is.null(step$columns)) step$columns <- setdiff(step$columns, columns)
    step
  })
  pipeline$steps <- Filter(function(step) !identical(step$columns, character()), steps)
  if (is_stack(pipeline)) {
    pipeline$learner$members <- lapply(pipeline$learner$members, without_columns, columns)
  }
  pipeline
}
