#' How much a model relies on each predictor
#'
#' Shuffles one raw column at a time, sends the rows through the whole pipeline, and measures how
#' much worse the score gets. Predictors that resemble each other share their importance, and
#' importance says what the model uses, not what causes the outcome.
#'
#' A study is measured on held-out development rows: its winner is fitted again on each of up to
#' five of its splits, and the test stays sealed. A test result is measured on the opened rows.
#'
#' When one predictor has four fifths of all the importance and the score is near perfect (R-squared
#' of at least 0.98, or AUC of at least 0.99), it is pointed out, since that is what a leak looks
#' like.
#'
#' @param x The result of [fit()][fit.leakguard_pipeline], [guided_model()] or [open_test()].
#' @param data For a fitted model, rows with the target and the predictors. Give rows that it was
#'   not fitted on, or noise that it has memorised will look important.
#' @param metric The score to measure; by default the one that selected the model.
#' @param repeats How often each column is shuffled.
#' @param max_rows From more rows than this, a random sample is measured.
#' @param seed A whole number. `NULL` takes the seed of the study or of the tested model, and for a
#'   fitted model draws one from R's generator.
#' @inheritParams split_holdout
#' @return A `leakguard_importance`: a data frame of `predictor`, `importance` and `std_error`, the
#'   most important first. `importance` is the worsening of `metric`, so it is positive for a useful
#'   predictor. `std_error` is over the splits of a study, and otherwise over the repeats. Its
#'   attributes are the `metric`, the unshuffled `score`, which `rows` were measured, and the
#'   `dominant` predictor if there is one.
#' @examples
#' model <- fit(learner_ols(), mtcars[1:20, ], target = "mpg", predictors = c("wt", "hp", "drat"))
#' permutation_importance(model, mtcars[21:32, ], seed = 1)
#' @export
permutation_importance <- function(x, data = NULL, metric = NULL, repeats = 10, max_rows = 10000,
                                   seed = NULL, threads = NULL) {
  check_holds_model(x)
  is_model <- inherits(x, "leakguard_model")
  if (!is_model && !is.null(data)) {
    bad_input("`x` holds its own rows. Leave `data` out, or give `x$model` with it.")
  }
  model <- if (is_model) x else x$model
  metric <- check_metric(metric %||% model$metric, model$task, model$labels)
  settings <- list(
    metric = metric, repeats = check_count(repeats, max = 1000),
    max_rows = check_count(max_rows, min = 2),
    seed = resolve_seed(seed %||% if (!is_model) model$seed), threads = threads
  )
  if (inherits(x, "leakguard_study")) {
    folds <- shuffled_folds(x, settings)
    rows <- "held-out development rows"
  } else {
    folds <- list(shuffled_scores(model, if (is_model) data else x$data, settings))
    rows <- if (is_model) "the given rows" else "the test rows"
  }
  found <- core(rs_summarise_importance, folds, metric, model$task)
  predictors <- as.character(names(model$schema))
  ranked <- order(-as.double(found$importance))
  table <- new_table(
    predictor = predictors[ranked], importance = as.double(found$importance)[ranked],
    std_error = as.double(found$std_error)[ranked]
  )
  structure(
    table,
    metric = metric, score = found$score, rows = rows, positive = model$positive,
    dominant = if (!is.null(found$dominant)) predictors[found$dominant + 1L],
    class = c("leakguard_importance", "data.frame")
  )
}

shuffled_folds <- function(study, settings) {
  comparison <- study_comparison(study)
  splits <- comparison$splits
  is_holdout <- inherits(splits, "leakguard_holdout")
  sizes <- if (is_holdout) length(splits$validation_idx) else splits$n_test
  if (is_holdout) splits <- list(validation_sides(splits))
  samples <- core(rs_sample_held_out, sizes, settings)
  lapply(seq_along(samples), function(at) {
    side <- splits[[at]]
    training <- take_rows(study$development, side$train_idx)
    # The comparison has given this fit's warnings already.
    model <- suppressWarnings(
      fit(comparison, training, threads = settings$threads, calibrate = FALSE, intervals = FALSE),
      classes = "leakguard_warning"
    )
    held_out <- side$test_idx[samples[[at]] + 1L]
    shuffled_scores(model, take_rows(study$development, held_out), settings)
  })
}

shuffled_scores <- function(model, data, settings) {
  check_data(data)
  check_columns(c(model$target, model$predictors), data, "x", where = "`data`")
  rows <- which(!is.na(read_outcomes(model, data)$values))
  if (length(rows) < 2L) bad_input("Shuffling needs at least two held-out rows with a target.")
  rows <- rows[core(rs_sample_held_out, length(rows), settings)[[1L]] + 1L]
  read <- union(c(model$target, model$predictors), intersect(raw_columns(model), names(data)))
  data <- take_columns(data, union(read, intersect(model[["weights"]], names(data))), rows)
  outcomes <- read_outcomes(model, data)
  settings$terms <- scoring_terms(model, scored_weights(model, data))
  custom <- metric_callback(settings$metric, outcomes$labels)
  if (is.null(model$external)) {
    return(core(
      rs_shuffled_scores, model$payload, model_frame(model, data), outcomes, settings,
      threads = settings$threads, progress = "Shuffling", custom = custom
    ))
  }
  score <- function(data, metric) {
    values <- predicted_matrix(model, data, outcomes, settings$threads)
    core(rs_score, new_scored(outcomes, values, terms = settings$terms), metric, custom = custom)
  }
  shuffle_each <- function(index) {
    order <- core(rs_permutation, nrow(data), index, settings$seed) + 1L
    shuffled <- function(name) `[[<-`(data, name, value = data[[name]][order])
    shuffle <- function(name) score(shuffled(name), settings$metric)
    vapply(names(model$schema), shuffle, 0, USE.NAMES = FALSE)
  }
  list(intact = score(data, NULL), shuffled = lapply(seq_len(settings$repeats) - 1L, shuffle_each))
}

#' @export
print.leakguard_importance <- function(x, ..., n = 15L) {
  metric <- attr(x, "metric")
  if (is.null(metric) || !identical(names(x), c("predictor", "importance", "std_error"))) {
    return(NextMethod())
  }
  say(
    "How much worse ", metric_name(metric), " gets, from ", format_number(attr(x, "score")),
    ", when a column is shuffled in ", attr(x, "rows"), ":"
  )
  shown <- utils::head(as.data.frame(x), n)
  say_table(
    predictor = shown$predictor, importance = format_number(shown$importance),
    std_error = format_number(shown$std_error, 2L)
  )
  if (nrow(x) > n) say("... and ", counted(nrow(x) - n, "more predictor"), ".")
  if (!is.null(attr(x, "dominant"))) say(dominance_sentence(attr(x, "dominant")))
  invisible(x)
}

dominance_sentence <- function(predictor) {
  paste(
    quoted(predictor), "carries a near-perfect score almost alone. Confirm that it is known at",
    "prediction time and is not derived from the target."
  )
}

#' @export
as.data.frame.leakguard_importance <- function(x, ...) plain_table(x)
