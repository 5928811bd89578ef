#' Compare and tune models on the same splits
#'
#' Scores every candidate of every model, and the baseline, on `splits`, with all preprocessing
#' refitted in each. The target, group and time come from the splits.
#'
#' The winner has the best pooled score: that of all held-out rows together, not the mean of the
#' splits' scores. AUC compares rows within their split, unless some split lacks a class; then it
#' ranks all rows together, which tends to understate it, and `$ranked_across_splits` is `TRUE`.
#'
#' The best of many scores is partly luck, so `$estimate` corrects it by bootstrap bias-corrected
#' cross-validation, which resamples whole groups or blocks of time and needs no refits.
#' `nested = TRUE` repeats the choice on inner folds of every split instead, and scores what was
#' chosen. The baseline is the yardstick and does not compete. A candidate that fails on any split
#' cannot win.
#'
#' The winner is then calibrated and given its threshold; see [decisions]. `$estimate` and
#' `$predictions` include that, while `$summary` and `$scores` compare the candidates without it.
#'
#' Under a [future::plan()] the same jobs go to its workers, with identical results.
#'
#' @param models A [pipeline()], a learner, a parsnip model or a [workflow][tidymodels]; or a named
#'   list of them, or a workflow set.
#' @param data The data that the splits were made on. Columns other than the declared ones may have
#'   changed since.
#' @param splits The result of [split_folds()] or [split_repeated_holdout()]; a three-way
#'   [split_holdout()], of which the validation rows are scored; or an rsample `rset`, which is
#'   audited first.
#' @param nested Whether to estimate by nested resampling.
#' @param race Whether to try all candidates on two splits first, and drop those that another of the
#'   same model clearly beats. Past 20,000 rows that trial is on a sample, and also drops a
#'   non-linear model that is over 10% worse than the best. A [learner_stack()] is left whole.
#' @param time_budget Seconds, or `NULL` for no limit. The trial of a race is timed, and only the
#'   best candidates that fit in the time go on. If the best alone does not, every fit is on a
#'   sample of the rows. It is a forecast, not a hard stop; it leaves time for the final fit, and
#'   does not count learners written in R. Results then depend on the machine.
#' @param target,group_variable,time_index_variable,outcome_time_variable The declaration, as in
#'   [split_holdout()]. Only an `rset` needs it.
#' @param seed A whole number. It leaves R's generator alone; `NULL` draws one from it.
#' @inheritParams fit.leakguard_pipeline
#' @return A `leakguard_comparison`:
#'   * `$summary`: for each `model`, `candidate` and `metric`, the `pooled` score, and the `mean`
#'     and `std_error` over the splits. Splits overlap, so take an interval from `$estimate`, not
#'     from `std_error`.
#'   * `$scores`: each split's scores.
#'   * `$best`: the winning `model` and `candidate`, and its `pipeline` with the tuned values fixed.
#'   * `$estimate`: for each `metric`, the winner's pooled score as `naive`, the corrected
#'     `value`, its 95% interval from `lower` to `upper`, and the `baseline`'s pooled score.
#'   * `$baseline_method`: what the [baseline][learner_baseline()] predicts.
#'   * `$predictions`: the winner's out-of-fold predictions.
#'   * `$threshold` and `$calibration`, which `fit()` gives the winner on the same rows.
#'   * `$verdict`: unconfirmed, since no check for leaks is run here; see [verdict].
#'   * `$failures`, `$dropped`: the candidates that failed or that a race left out, with the cause.
#' @examples
#' splits <- split_folds(mtcars, "mpg", seed = 1)
#' models <- list(ols = learner_ols(), ridge = learner_ridge(penalty = c(1, 10, 100)))
#' comparison <- cross_validate(models, mtcars, splits, seed = 1)
#' comparison
#' fit(comparison, mtcars)
#' @export
cross_validate <- function(models, data, splits, predictors = NULL, metric = NULL, nested = FALSE,
                           target = NULL, group_variable = NULL, time_index_variable = NULL,
                           positive = NULL, inner_folds = 5, seed = NULL, threads = NULL,
                           outcome_time_variable = NULL, weights = NULL, cost_ratio = NULL,
                           recall = NULL, threshold = NULL, calibrate = NULL,
                           target_transform = NULL, race = FALSE, time_budget = NULL) {
  decision <- check_decision(cost_ratio, recall, threshold, calibrate)
  pipelines <- with_baseline_last(as_pipelines(models, "models"))
  pipelines <- lapply(pipelines, with_target_transform, target_transform)
  check_data(data)
  if (missing(splits)) bad_input("`splits` is missing. Make them with `split_folds()`.")
  stated <- mget(c("target", "group_variable", "time_index_variable", "outcome_time_variable"))
  splits <- usable_splits(splits, data, predictors, stated)
  declaration <- split_declaration(splits)
  declaration$weights <- declared_weights(weights, data, declaration, declaration)
  claimed <- claim_columns(pipelines, data, declaration, predictors %||% declaration$predictors)
  pipelines <- lapply(claimed$pipelines, portable_pipeline, names(data))
  predictors <- claimed$predictors
  shown <- rows_for_choosing(splits)
  used <- c(declaration$target, choose_predictors(data, declaration, predictors))
  hidden <- if (is.null(shown)) data else blank_other_rows(data, shown, used)
  problem <- new_problem(hidden, declaration, predictors, positive, metric, threads)
  problem <- with_decision(problem, decision, positive)
  problem$n_missing <- splits$n_missing
  goal <- list(compare = list(nested = check_flag(nested)))
  problem$race <- race_settings(race, time_budget, nested)
  seed <- resolve_seed(seed)
  problem <- with_target_units(problem, data)
  run <- run_study(problem, data, pipelines, goal, splits, inner_folds, seed, threads)
  comparison <- new_comparison(run$answer, run$candidates, problem, splits)
  comparison[c("nested", "inner_folds", "seed")] <- list(nested, inner_folds, seed)
  seen <- training_record(if (is.null(shown)) data else take_rows(data, shown), problem, threads)
  comparison$chosen_on <- seen
  weights <- problem$dataset$weights[shown %||% TRUE]
  comparison$ready <- list(rows = weighted_rows_key(seen, weights), payload = run$answer$ready)
  warn_of_run(run$answer$warnings, comparison$failures)
  warn_of_undefined_scores(comparison)
  comparison
}

with_baseline_last <- function(pipelines) {
  is_baseline <- vapply(pipelines, function(each) each$learner$kind == "baseline", NA)
  if (any(is_baseline)) {
    return(c(pipelines[!is_baseline], pipelines[is_baseline][1L]))
  }
  name <- utils::tail(make.unique(c(names(pipelines), "baseline"), sep = "_"), 1L)
  c(pipelines, rlang::set_names(list(pipeline(learner_baseline())), name))
}

# `stated` is what the caller declared beside the splits.
usable_splits <- function(splits, data, predictors, stated) {
  if (inherits(splits, "rset")) {
    if (is.null(stated$target)) {
      bad_input("An `rset` does not know the target. Give `target` beside it.")
    }
    declaration <- rlang::inject(declare(data, predictors = predictors, !!!stated))
    return(splits_from_rset(splits, data, declaration))
  }
  check_class(splits, c("leakguard_splits", "leakguard_holdout"), "`split_folds()` or the like")
  check_split_data(splits, data)
  check_same_declaration(splits, stated)
  check_keeps_carried(splits, data)
  splits
}

# `NULL` for all. A holdout's test rows, and those that it set aside to protect them, take no part.
rows_for_choosing <- function(splits) {
  if (inherits(splits, "leakguard_holdout")) development_of(splits)
}

# Rows that take no part must not travel to a worker.
blank_other_rows <- function(data, rows, names) {
  shown <- replace(rep(NA_integer_, nrow(data)), rows, rows)
  columns <- as.list(data)
  columns[names] <- lapply(names, function(name) {
    column <- columns[[name]]
    (if (is.object(column) || is.array(column)) plain_vector(column, name) else column)[shown]
  })
  new_table(!!!columns)
}

warn_of_undefined_scores <- function(comparison) {
  scores <- comparison$scores
  best <- scores$model == comparison$best$model & scores$candidate == comparison$best$candidate
  undefined <- scores[best & is.na(scores$value), ]
  if (nrow(undefined) > 0L) {
    raise_warning(
      "undefined_metric", undefined_subject(unique(undefined$metric)), " on ",
      counted(length(unique(undefined$split)), "split"), ", whose held-out rows all have one ",
      if (comparison$task == "regression") "value" else "class",
      ". `mean` leaves those splits out; the winner is chosen on `pooled`.",
      if (comparison$ranked_across_splits) paste0(" ", ranked_across_note)
    )
  }
}
