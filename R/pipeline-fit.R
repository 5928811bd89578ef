#' Fit a pipeline
#'
#' Fits every step and the learner on `data`. Parameters with several values are chosen on inner
#' folds that obey the declaration, and the choice is refitted on all rows. Rows with a missing
#' target are left out and counted.
#'
#' The result is plain data: it survives [saveRDS()], and holds no training rows beyond what the
#' learner needs to predict. It is the same for any number of threads, any `future` plan, and any
#' order of columns or of a predictor's levels; only a [learner_custom()] sees the columns' order.
#'
#' @param object A [pipeline()], which may hold a [workflow][tidymodels], or a learner. Or a result
#'   of [cross_validate()] or [guided_model()], to fit its winner with the same declaration,
#'   predictors and seed. Once a study's test is done, refit it on all rows for use.
#' @param data A data frame.
#' @param target The name of the column to predict. Numbers mean regression; a factor, text, a
#'   logical or only 0 and 1 mean classification, with up to 1,000 classes. A [difftime] is
#'   predicted and scored in its own units.
#' @param predictors Column names. `NULL` takes all but the target, group and time columns. The
#'   model may then still use the time's trend and season, and known groups: see [prep_dates()].
#' @param group_variable The column that names the entity, such as a patient, whose rows must stay
#'   on one side of every split.
#' @param time_index_variable The column of dates or numbers by which every split trains on the past
#'   and tests on the future.
#' @param seed A whole number. It leaves R's generator alone; `NULL` draws one from it.
#' @param metric The metric that selects: `"rmse"` (the default), `"mae"` or `"r2"`; for classes
#'   `"log_loss"` (the default), `"accuracy"`, `"balanced_accuracy"`, `"auc"`, `"brier"`,
#'   `"pr_auc"`, `"f1"`, `"precision"`, `"recall"` or `"cost"`. Or a yardstick metric, or a
#'   function; see [decisions].
#' @param positive The positive one of two classes; by default the second level.
#' @param weights The name of a column of positive case weights, for every fit and score. Only their
#'   ratios matter. A column of hardhat's case weights is used unasked.
#' @param cost_ratio,recall,threshold For two classes, what sets the model's threshold: how many
#'   false alarms one miss is worth, the share of positive rows to find, or the probability itself.
#'   With none, the likelier class is predicted. See [decisions].
#' @param calibrate Whether to calibrate probabilities where that lowers the out-of-fold log loss.
#'   `NULL` does so if it costs no further fits.
#' @param intervals Whether to keep out-of-sample errors for `predict(type = "interval")`. Some
#'   models pay for them with up to `inner_folds` further fits.
#' @param inner_folds The number of folds for tuning and stacking.
#' @param threads The number of threads; by default `getOption("leakguard.threads", 2)`.
#' @param ... Further parts of the declaration, as in [split_folds()]: `coordinates`,
#'   `known_groups`, `gap`, `outcome_time_variable`, `row_order` and so on.
#' @param target_transform `"log"`, `"log1p"` or `"sqrt"`, to model that of a numeric target.
#'   Predictions and scores stay in the target's own units; see [target_transform].
#' @return A `leakguard_model`, for [predict()][predict.leakguard_model]. `$details` holds what the
#'   learner reports, such as `coefficients` or a stack's `weights`; `$chosen` the tuned values; and
#'   `$tuning` the inner scores. These flatter the choice, so take a score from [cross_validate()]
#'   or [open_test()]. `$threshold`, `$calibration` and `$intervals` are described in [decisions].
#' @examples
#' model <- fit(learner_ridge(penalty = c(1, 10, 100)), mtcars, target = "mpg", seed = 1)
#' model
#' tidy(model)
#' @export
fit.leakguard_pipeline <- function(object, data, target, predictors = NULL, group_variable = NULL,
                                   time_index_variable = NULL, seed = NULL, metric = NULL,
                                   positive = NULL, inner_folds = 5, threads = NULL, ...,
                                   weights = NULL, cost_ratio = NULL, recall = NULL,
                                   threshold = NULL, calibrate = NULL, intervals = TRUE,
                                   target_transform = NULL) {
  decision <- check_decision(cost_ratio, recall, threshold, calibrate)
  declaration <- declare(
    data, target, group_variable, time_index_variable, predictors, ...,
    weights = weights
  )
  object <- with_target_transform(as_pipeline(object, "object"), target_transform)
  claimed <- claim_columns(list(object), data, declaration, predictors)
  problem <- new_problem(data, declaration, claimed$predictors, positive, metric, threads)
  problem <- with_decision(problem, decision, positive, intervals)
  fit_problem(claimed$pipelines[[1L]], problem, data, inner_folds, resolve_seed(seed), threads)
}

#' @rdname fit.leakguard_pipeline
#' @export
fit.leakguard_learner <- fit.leakguard_pipeline

#' @rdname fit.leakguard_pipeline
#' @export
fit.leakguard_comparison <- function(object, data, threads = NULL, ..., cost_ratio = NULL,
                                     recall = NULL, threshold = NULL, calibrate = NULL,
                                     intervals = TRUE) {
  check_no_dots(...)
  check_data(data)
  decision <- check_decision(cost_ratio, recall, threshold, calibrate)
  fit_winner(object, data, threads, decision, intervals)
}

# `training` is the record of the rows of `data`, if it is at hand.
fit_winner <- function(object, data, threads, decision = NULL, intervals = TRUE, training = NULL) {
  declaration <- split_declaration(object$splits)
  check_columns(declared_columns(declaration), data, "object")
  declaration$weights <- object[["weights"]]
  predictors <- with_inputs(object$predictors, object$inputs)
  problem <- new_problem(data, declaration, predictors, object$positive, object$metric, threads)
  problem <- with_inherited_decision(problem, object, decision, intervals)
  problem$most_rows <- object$most_rows
  n_tried <- n_rivals(object) + NROW(object[["dropped"]])
  problem$origin <- list(n_compared = n_tried, was_calibrated = !is.null(object[["calibration"]]))
  problem$training <- training
  model <- fit_problem(
    object$best$pipeline, problem, data, object$inner_folds, object$seed, threads
  )
  model$label <- object$best$model
  model$chosen <- object$best$candidate
  if (n_tried == 1L && !isTRUE(object$best$pipeline$learner$shares_splits)) {
    return(model)
  }
  # Rows that helped to pick the winner or to weigh it count as seen, though the refit lacks them.
  if (!identical(object$chosen_on, model$training)) model$chosen_on <- object$chosen_on
  model
}

#' @rdname fit.leakguard_pipeline
#' @export
fit.leakguard_study <- function(object, data, threads = NULL, ...) {
  fit(upgrade(object)$comparison, data, threads, ...)
}

# What the caller leaves out is as in the comparison. Its own postprocessor serves for its own rows.
with_inherited_decision <- function(problem, comparison, asked, intervals) {
  decision <- comparison[["decision"]] %||% asked
  if (!is.null(asked$cost_ratio)) decision[c("cost_ratio", "recall", "threshold")] <- asked[1:3]
  if (!is.null(threshold_rule(asked))) decision[c("recall", "threshold")] <- asked[2:3]
  decision["calibrate"] <- list(asked$calibrate %||% decision$calibrate)
  problem <- with_decision(problem, decision, comparison$positive, intervals)
  if (intervals && identical(decision, comparison[["decision"]])) problem$ready <- comparison$ready
  problem
}

fit_problem <- function(pipeline, problem, data, inner_folds, seed, threads) {
  pipeline <- portable_pipeline(pipeline, names(data))
  pipelines <- stats::setNames(list(pipeline), pipeline$learner$label)
  problem <- with_target_units(problem, data)
  training <- problem[["training"]] %||% training_record(data, problem, threads)
  if (identical(problem$ready$rows, weighted_rows_key(training, problem$dataset$weights))) {
    problem$postprocess$ready <- problem$ready$payload
  }
  goal <- list(fit = as.list(problem[["origin"]]))
  run <- run_study(problem, data, pipelines, goal, NULL, inner_folds, seed, threads)
  answer <- run$answer
  chosen <- run$candidates[[answer$choice$chosen + 1L]]
  metrics <- task_metrics(problem$task)
  choice <- describe_choice(answer$choice, run$candidates, metrics)
  if (is_stack(pipeline)) choice <- describe_members(answer, chosen, metrics)
  choice["tuning"] <- list(without_idle_metrics(choice$tuning, problem))
  warn_of_run(answer$warnings, choice$failures)
  shown <- feature_order(answer$summary$sources, problem$dataset)
  model <- c(
    list(target = problem$declaration$target, labels = problem$dataset$target$labels),
    list(ordered = is.ordered(.subset2(data, problem$declaration$target)), units = problem$units),
    problem[c("task", "classes", "positive", "predictors", "declaration", "metric")],
    describe_training(problem, data, threads), describe_decision(answer$postprocessor, problem),
    list(intervals = describe_intervals(answer$postprocessor$intervals, problem)),
    answer["unvalidated"],
    list(label = pipeline$learner$label, pipeline = slim_pipeline(pipeline)),
    choice[c("chosen", "tuning", "failures")],
    list(
      features = as.character(answer$summary$features)[shown],
      details = choice$details %||% present_details(answer$summary$details, shown, problem),
      baseline = answer$baseline, seed = seed,
      n_rows = problem$n_rows, n_missing = problem$n_missing, most_rows = problem$most_rows,
      training = training,
      payload = answer$payload,
      external = if (length(answer$external)) {
        lapply(run$fitted[as.character(answer$external)], portable_fit)
      }
    )
  )
  model$pipeline$facts <- column_facts(problem$schema)
  structure(with_inner_details(model), class = "leakguard_model")
}

describe_choice <- function(choice, candidates, metrics) {
  performances <- choice$performances
  list(
    chosen = candidates[[choice$chosen + 1L]]$label,
    tuning = if (length(performances)) performance_table(performances, candidates, metrics),
    failures = failures_table(as.list(performances), candidates[seq_along(performances)])
  )
}

describe_members <- function(answer, stack, metrics) {
  candidates <- stack$members
  describe <- function(member, candidates, name) {
    if (is.null(member$failure)) {
      return(describe_choice(member$choice, lapply(candidates, c, model = name), metrics))
    }
    cause <- member$failure[[1L]]
    dropped <- new_table(model = name, candidate = "default", split = NA_integer_, cause = cause)
    list(chosen = NA_character_, failures = dropped)
  }
  names <- names(candidates)
  members <- Map(describe, answer$summary$members, candidates, names)
  weights <- vapply(answer$summary$members, `[[`, 0, "weight")
  chosen <- vapply(members, `[[`, "", "chosen")
  chosen[!is.na(chosen)] <- (stack$pipeline$learner$chosen %||% chosen)[!is.na(chosen)]
  list(
    chosen = "default",
    tuning = do.call(rbind, pluck_all(members, "tuning")),
    failures = do.call(rbind, pluck_all(members, "failures")),
    details = list(
      weights = rlang::set_names(weights, names),
      members = new_table(member = names, weight = weights, chosen = chosen)
    )
  )
}

# A time difference is read in seconds, but is predicted and scored in the units that it came in.
with_target_units <- function(problem, data) {
  target <- .subset2(data, problem$declaration$target)
  if (inherits(target, "difftime")) {
    problem$units <- units(target)
    problem$dataset$target <- in_units(problem$dataset$target, problem$units)
  }
  problem
}

in_units <- function(column, units) {
  if (!is.null(units) && column$meaning == "duration") {
    column$values <- as.double(column$values) / as.double(.difftime(1, units), units = "secs")
  }
  column
}

portable_fit <- function(fitted) {
  if (!is.null(fitted$predict)) fitted$predict <- portable_function(fitted$predict)
  fitted
}

# Coefficients follow the predictors' order, with a column for each class but the first.
present_details <- function(details, shown, problem) {
  details <- read_details(details)
  found <- details$coefficients
  terms <- c(1L, 1L + shown)
  if (is.matrix(found)) {
    colnames(found) <- utils::tail(problem$dataset$target$labels, ncol(found))
    details$coefficients <- found[terms, , drop = FALSE]
  } else if (!is.null(found)) {
    details$coefficients <- found[terms]
  }
  details
}

read_details <- function(details) {
  read <- function(detail) {
    values <- as.double(detail$values)
    if (length(detail$labels) == 0L) {
      values
    } else if (length(values) == length(detail$labels)) {
      stats::setNames(values, detail$labels)
    } else {
      matrix(values, length(detail$labels), dimnames = list(detail$labels, NULL))
    }
  }
  stats::setNames(lapply(details, read), vapply(details, `[[`, "", "name"))
}
