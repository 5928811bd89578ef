# Predictions beside their outcomes, in the form that the core scores.

# The target of `data` in the model's classes, followed by any that it never saw.
read_outcomes <- function(model, data) {
  column <- conform_target(model, .subset2(data, model$target))
  if (model$task == "regression") {
    return(in_units(column, model$units))
  }
  unseen <- setdiff(used_labels(column), model$labels)
  column$classes <- c(model$classes, unseen)
  recode_column(column, c(model$labels, unseen))
}

# One column per label of `outcomes`, or one of numbers. `predict` is called with a `type`.
prediction_matrix <- function(model, outcomes, predict) {
  if (model$task == "regression") {
    return(matrix(predict("response")))
  }
  values <- matrix(0, length(outcomes$values), length(outcomes$labels))
  values[, match(model$classes, outcomes$labels)] <- predict("prob")
  values
}

predicted_matrix <- function(model, data, outcomes, threads) {
  predict <- function(type) stats::predict(model, data, type = type, threads = threads)
  prediction_matrix(model, outcomes, predict)
}

scored_structure <- function(data, declaration, predictors, threads) {
  columns <- enc2utf8(as.character(intersect(predictors, names(data))))
  read_dataset(data, declaration, in_byte_order(columns), threads = threads)$structure
}

# What the core needs to score the predictions of `x`, a model or a result.
scoring_terms <- function(x, weights) {
  list(weights = weights, rule = threshold_rule(x[["decision"]]), threshold = x[["threshold"]])
}

# `rows` index `structure`, and repeat where a row was predicted more than once.
new_scored <- function(outcomes, values, structure = list(), rows = seq_along(outcomes$values),
                       folds = integer(length(rows)), terms = NULL) {
  list(
    truth = outcomes, values = as.double(values), structure = structure, rows = rows - 1L,
    folds = folds, terms = terms
  )
}

# The `metrics` of a model's `scored` predictions, and whether it `beats_baseline`.
# `baseline` has the values of another than the model's own.
score_against_baseline <- function(model, scored, threads, baseline = NULL) {
  labels <- scored$truth$labels
  guess <- function(type) baseline_predictions(model, length(scored$rows), type)
  baseline <- baseline %||% as.double(prediction_matrix(model, scored$truth, guess))
  found <- core(
    rs_score_test, scored, baseline, model$metric,
    threads = threads, custom = metric_callback(model$metric, labels)
  )
  metrics <- estimates_table(list(found$summary))
  metrics <- new_table(!!!metrics[-5L], baseline = found$baseline, note = metrics$note)
  list(metrics = without_idle_metrics(metrics, model), beats_baseline = found$beats_baseline)
}

# A model's predictions of the rows of `data` that have an outcome, as a `result` like a test's.
# `structure` is `NULL` if they lack a declared column.
labelled_source <- function(model, data, threads) {
  check_data(data)
  check_columns(c(model$target, model$predictors), data, "x", where = "`data`")
  rows <- which(!is.na(read_outcomes(model, data)$values))
  if (length(rows) == 0L) bad_input("No row of `data` has a value of ", quoted(model$target), ".")
  data <- take_rows(data, rows)
  outcomes <- read_outcomes(model, data)
  values <- predicted_matrix(model, data, outcomes, threads)
  columns <- prediction_columns(outcomes, TRUE, values, model[["threshold"]])
  result <- c(
    list(predictions = new_table(row = rows, !!!columns, weight = scored_weights(model, data))),
    list(classes = outcomes$classes), model[c("target", "task", "metric")], shared_fields(model)
  )
  structure <- if (all(declared_columns(model$declaration) %in% names(data))) {
    scored_structure(data, model$declaration, model$predictors, threads)
  }
  list(result = result, data = data, structure = structure)
}

# From the `$predictions` of a comparison or of a test result, `x`.
read_scored <- function(x, structure = list()) {
  predictions <- x$predictions
  outcomes <- read_column(predictions$observed, x$target)
  values <- predictions$predicted
  if (is_classification(outcomes)) {
    # Classes that the model never saw come last, so that its positive class is still the second.
    own <- if (!is.null(x$positive)) order_classes(outcomes$labels[1:2], x$positive, x$target)
    outcomes <- recode_column(outcomes, union(own, outcomes$labels))
    values <- unlist(predictions[paste0("prob_", outcomes$labels)], use.names = FALSE)
  }
  terms <- scoring_terms(x, predictions[["weight"]])
  if (is.null(predictions$split)) {
    return(new_scored(outcomes, values, structure, terms = terms))
  }
  folds <- match(predictions$split, unique(predictions$split))
  new_scored(outcomes, values, structure, predictions$row, folds, terms)
}

# `metric`, `value`, `lower`, `upper`, and in `note` why a score or its interval is missing.
estimates_table <- function(summaries) {
  estimates <- join_fields(unlist(pluck_all(summaries, "estimates"), recursive = FALSE))
  too_few <- vapply(summaries, function(summary) summary$withheld %||% NA_character_, "")
  note <- rep(too_few, each = length(summaries[[1L]]$estimates))
  note[is.na(note) & is.na(estimates$lower)] <- "The score rests on a single row or group."
  note[is.na(estimates$value)] <- "The score is undefined, since the outcome does not vary."
  new_table(!!!estimates[c("metric", "value", "lower", "upper")], note = note)
}
