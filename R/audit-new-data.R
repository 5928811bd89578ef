#' Check a batch of new rows against training
#'
#' Compares rows that are about to be scored with what a model kept of its training rows. Each
#' predictor is reported once, on its first sign, and those that the model relies on come first.
#'
#' * `unknown_at_prediction`: a predictor that was filled in training is absent, empty or at a
#'   default such as 0. It is a likely leak. A declared time that the model reads is needed too.
#' * `more_missing`, `unseen_labels`: many more missing values, or labels that are new.
#' * `out_of_range`, `other_scale`: values far outside the training range, or in other units.
#' * `stuck`: one value throughout, in a column that used to vary.
#' * `shifted`, `predictions_shifted`: a population stability index of at least 0.1.
#' * `score_below_promise`: a score whose interval is wholly worse than the promised one.
#' * `unscorable`: something keeps the rows from being scored, such as a negative weight.
#'
#' Every sign must be both large enough to matter and unlikely by chance, so fewer than 5% of
#' ordinary batches get a warning, whatever their size. A short batch can therefore hide a small
#' shift. Under a declared group or time, a shift that a few groups or one period could make by
#' chance is only a note.
#'
#' The promise is the test's score if there is one, and otherwise the study's estimate. A model
#' from [load_pipeline()] has the one that it was saved with.
#'
#' @param x The result of [fit()][fit.leakguard_pipeline], [guided_model()], [open_test()] or
#'   [load_pipeline()]; or a data frame of training rows, which has no predictions to check.
#' @param new_data A data frame of new rows. If it has the target, the rows where that is known are
#'   scored.
#' @param target For a data frame `x`, the name of its target, which `new_data` need not have.
#' @inheritParams fit.leakguard_pipeline
#' @return A `leakguard_audit`, as from [compute_audit()], with two more fields:
#'   * `$columns`: each `predictor`; its `reliance`, the share of the change in predictions that
#'     comes from drawing it anew; its `shift`, the population stability index; and the code of its
#'     `sign`, if any. Of more than 200 predictors, only those with a sign have a `reliance`.
#'   * `$score`: with outcomes, each `metric` with its `value`, `lower` and `upper`, and what was
#'     `promised`, from `promised_lower` to `promised_upper`.
#' @seealso [diagnose()], which takes a model and rows with outcomes.
#' @examples
#' model <- fit(learner_ols(), quakes[1:700, ], target = "mag")
#' batch <- quakes[701:1000, c("lat", "long", "depth", "stations")]
#' audit_new_data(model, batch)
#' audit_new_data(model, transform(batch, depth = depth * 1000, stations = NA))
#' @export
audit_new_data <- function(x, new_data, target = NULL, threads = NULL) {
  check_data(if (!missing(new_data)) new_data, "new_data")
  is_model <- !is.data.frame(x)
  model <- if (is_model) profiled_model(x, target) else profiled_table(x, target, threads)
  watched <- watched_columns(model)
  absent <- setdiff(names(watched$schema), names(new_data))
  if (length(absent) > 0L && length(absent) == length(watched$schema)) {
    bad_input("`new_data` has none of the predictors.", facts = list(arg = "new_data"))
  }
  blanks <- rlang::rep_named(absent, list(rep(NA, nrow(new_data))))
  filled <- new_table(!!!as.list(new_data), !!!blanks)
  batch <- batch_frame(watched$schema, filled)
  request <- list(
    profiles = watched$profile, absent = absent, is_model = is_model, empty_inputs = list()
  )
  score <- NULL
  if (is_model) {
    plan <- core(rs_plan_new_data, request, batch, model$profile, threads = threads)
    request$redrawn <- predict_draws(model, plan$draws, filled, threads)
    inputs <- setdiff(intersect(model$inputs, used_columns(model)), names(watched$schema))
    request$empty_inputs <- Filter(\(name) all(is.na(.subset2(new_data, name))), as.list(inputs))
  }
  # Without a predictor, there are no predictions to judge.
  if (is_model && length(c(absent, request$empty_inputs)) == 0L) {
    tryCatch(leakguard_bad_input = \(cause) request$refusal <<- conditionMessage(cause), {
      request$predicted <- predict_batch(model, new_data, plan$rows, threads)
      score <- score_table(model, new_data, latest_scores(x), threads)
      request$score <- score_request(score, model$metric)
    })
  }
  found <- core(rs_audit_new_data, request, batch, threads = threads)
  audit <- new_audit(as.list(found$findings), model$target, n_rows = nrow(new_data))
  columns <- new_table(
    predictor = names(watched$schema), reliance = found$reliance, shift = found$shift,
    sign = replace(found$sign, !nzchar(found$sign), NA)
  )
  audit$columns <- `row.names<-`(columns[order(-columns$reliance, -columns$shift), ], NULL)
  audit["score"] <- list(score)
  class(audit) <- c("leakguard_new_data_audit", class(audit))
  audit
}

profiled_model <- function(x, target) {
  made_by <- "`fit()`, `guided_model()` or `open_test()`, or a data frame"
  check_class(x, c("leakguard_model", "leakguard_study", "leakguard_test"), made_by)
  if (!is.null(target)) bad_input("`x` knows its target, so leave `target` out.")
  model <- if (inherits(x, "leakguard_model")) x else x$model
  if (is.null(model$profile)) {
    raise(
      c("needs_refit", "bad_input"), "An earlier version fitted this model, and kept no profile ",
      "of its training columns. Fit it again, or give its training table as `x`."
    )
  }
  model
}

# The `target`, `schema` and `profile` that a model of this table would keep.
profiled_table <- function(data, target, threads) {
  check_data(data, "x")
  target <- declared_column(target, data, "target") %||% carried_declaration(data)$target
  declaration <- if (!is.null(target)) declare(data, target, notify = FALSE)
  frame <- read_frame(data, default_predictors(data, declaration))
  frame$columns <- lapply(frame$columns, canonical_labels, NULL)
  structure <- if (!is.null(target)) read_structure(data, declaration)
  c(list(target = target), describe_columns(frame, data, NULL, structure, threads))
}

# As `schema_frame()`, but a new label keeps its spelling.
batch_frame <- function(schema, new_data) {
  read <- function(expected) {
    x <- if (isTRUE(expected$empty)) rep(NA, nrow(new_data)) else .subset2(new_data, expected$name)
    own <- conform_column(x, expected)
    if (is.null(expected$labels)) own else recode_column(own, union(expected$labels, own$labels))
  }
  list(n_rows = nrow(new_data), columns = unname(lapply(schema, read)))
}

# `NULL` if the model cannot predict such rows.
predict_draws <- function(model, draws, new_data, threads) {
  on_failure(suppressWarnings({
    columns <- with_values(model$schema, draws$columns)
    frame <- list(n_rows = length(draws$columns[[1L]]), columns = columns)
    found <- predict_frame(
      model, frame, frame_as_data(frame, model$schema, new_data), "prediction", threads
    )
    list(measured = draws$measured, predictions = found)
  }))
}

# Columns like `columns` that hold the core's numbers, in which labels count from 0.
with_values <- function(columns, numbers) {
  fill <- function(column, values) {
    if (!is.null(column$labels)) values <- as.integer(values) + 1L
    c(column[c("name", "meaning", "labels")], list(values = values))
  }
  unname(Map(fill, columns, numbers))
}

# For a workflow, which reads the user's own columns. Those that are no predictor repeat a new row.
frame_as_data <- function(frame, schema, new_data, rows = rep(1L, frame$n_rows)) {
  restore <- function(column, expected) {
    values <- column$values
    switch(column$meaning,
      text = column$labels[values], flag = values > 0, date = .Date(values),
      date_time = .POSIXct(values, expected$zone),
      duration = `units<-`(.difftime(values, "secs"), expected$units %||% "secs"),
      number = if ("integer" %in% expected$class) as.integer(values) else values,
      factor(column$labels[values], column$labels, ordered = column$meaning == "ordered")
    )
  }
  data <- take_columns(new_data, names(new_data), rows)
  data[names(schema)] <- Map(restore, frame$columns, schema)
  data
}

predict_batch <- function(model, new_data, rows, threads) {
  data <- take_columns(new_data, names(new_data), rows)
  found <- predict_frame(model, model_frame(model, data), data, "prediction", threads)
  n_classes <- length(model$labels)
  noun <- if (n_classes == 2L) {
    paste("predicted probability of", quoted(model$positive))
  } else {
    paste(if (n_classes == 0L) "prediction of" else "predicted class of", quoted(model$target))
  }
  usual <- core(rs_usual_predictions, model$payload)
  list(usual = usual, batch = found, noun = noun, labels = if (n_classes > 2L) model$labels)
}

latest_scores <- function(x) {
  if (inherits(x, "leakguard_model")) {
    x$saved$scores$test %||% x$saved$scores$estimate
  } else if (inherits(x, "leakguard_test")) {
    x$metrics
  } else {
    x$comparison$estimate
  }
}

# `NULL` unless some new rows have an outcome.
score_table <- function(model, new_data, promised, threads) {
  has_outcomes <- model$target %in% names(new_data) && !all(is.na(new_data[[model$target]]))
  if (!has_outcomes) {
    return(NULL)
  }
  source <- suppressWarnings(labelled_source(model, new_data, threads), classes = "leakguard_drift")
  scored <- read_scored(source$result, source$structure %||% list())
  found <- score_against_baseline(model, scored, threads)$metrics
  promise <- function(name) as.double(promised[[name]])[match(found$metric, promised$metric)]
  new_table(
    !!!found[c("metric", "value", "lower", "upper")], promised = promise("value"),
    promised_lower = promise("lower"), promised_upper = promise("upper")
  )
}

score_request <- function(score, metric) {
  if (!is.null(score)) {
    row <- unlist(score[score$metric == metric, -1L], use.names = FALSE)
    list(metric = metric, found = row[1:3], promised = row[4:6])
  }
}

#' @export
print.leakguard_new_data_audit <- function(x, most = 10L, ...) {
  most <- check_count(most)
  say(
    "Audit of ", counted(x$n_rows, "new row"), " and ", counted(nrow(x$columns), "predictor"),
    " against training: ", finding_counts(x), "."
  )
  if (is.null(x$score) && !"unscorable" %in% as.data.frame(x)$code) {
    needed <- c(if (all(is.na(x$columns$reliance))) "a model", if (length(x$blocks)) "every input")
    say("The score itself was not checked, which takes ", listed(c(needed, "outcomes")), ".")
  }
  say_audit(x, most)
  invisible(x)
}
