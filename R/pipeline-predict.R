#' Predict from a fitted pipeline or a study
#'
#' Gives one prediction for each row of `new_data`, the same alone as in a batch. Columns are found
#' by name and levels by label; other columns are ignored. Missing values and unseen levels are
#' handled by the fitted steps. Each column is converted to its type and units in training, where
#' that has one meaning, and is refused otherwise.
#'
#' A batch in which a column is mostly missing, has mostly unseen labels, or lies far outside its
#' training range gives one warning of class `leakguard_drift`. Its field `columns` names them, and
#' `drift` is a data frame of what was seen. One unusual row never warns.
#'
#' @param object The result of [fit()][fit.leakguard_pipeline] or [guided_model()].
#' @param new_data A data frame with the model's predictors.
#' @param type `"response"` for numbers, or for classes at the model's threshold; `"prob"` for a
#'   matrix with a column per class; `"interval"` for prediction intervals (see [decisions]);
#'   `"contributions"` for each predictor's [part in each prediction][contributions];
#'   `"sd"` for the standard deviation of a [learner_gp()]; `"decision"` for the decision values of
#'   a [learner_svm()].
#' @param level The share of new outcomes that the intervals should hold.
#' @param class,scale For [contributions]: the class to explain, and `"response"` or `"link"`.
#' @param newdata Another spelling of `new_data`, as base R has it.
#' @param ... Must be empty.
#' @inheritParams fit.leakguard_pipeline
#' @return A numeric vector, a factor with the target's levels, a matrix, or for intervals a data
#'   frame of `lower` and `upper`. `augment()` returns
#'   `new_data` with `.pred`, and for classes a `.pred_<class>` column each.
#' @examples
#' model <- fit(learner_logistic(penalty = 1), iris, target = "Species")
#' predict(model, iris[c(1, 51, 101), ])
#' predict(model, iris[c(1, 51, 101), ], type = "prob")
#' @export
predict.leakguard_model <- function(object, new_data = newdata, type = "response", threads = NULL,
                                    ..., newdata = NULL, level = 0.95, class = NULL,
                                    scale = "response") {
  check_no_dots(...)
  outputs <- c(
    response = "prediction", prob = "prediction", interval = "prediction", sd = "std_dev",
    decision = "decision"
  )
  type <- check_choice(type, c(names(outputs), "contributions"))
  if (type == "prob" && object$task == "regression") {
    bad_input("`type = \"prob\"` needs classes, but ", quoted(object$target), " is numeric.")
  }
  level <- check_level(level)
  if (type == "interval") check_has_intervals(object)
  frame <- model_frame(object, new_data)
  if (type == "contributions") {
    warn_of_drift(watched_columns(object)$profile, frame, threads)
    return(predict_contributions(object, frame, new_data, class, scale, threads))
  }
  if (!is.null(class) || !identical(scale, "response")) {
    bad_input("`class` and `scale` are used only with `type = \"contributions\"`.")
  }
  found <- predict_frame(object, frame, new_data, outputs[[type]], threads)
  warn_of_drift(watched_columns(object)$profile, frame, threads)
  if (type == "interval") {
    return(interval_bounds(object, frame, found$values, level, threads))
  }
  present_predictions(object, matrix(found$values, ncol = found$width), type)
}

# In the core's form. Only a workflow or a recipe reads `new_data` itself.
predict_frame <- function(model, frame, new_data, output, threads) {
  external <- external_predictions(model, frame, new_data)
  found <- core(rs_predict, model$payload, frame, output, external, threads = threads)
  c(found, n_rows = frame$n_rows)
}

#' @rdname predict.leakguard_model
#' @param x The result of [fit()][fit.leakguard_pipeline].
#' @export
augment.leakguard_model <- function(x, new_data, ...) {
  check_no_dots(...)
  predicted <- stats::predict(x, new_data, type = if (is.null(x$classes)) "response" else "prob")
  if (is.null(x$classes)) {
    new_data$.pred <- predicted
    return(new_data)
  }
  new_data$.pred <- present_predictions(x, predicted[, match(x$labels, x$classes), drop = FALSE])
  for (at in seq_along(x$classes)) new_data[[paste0(".pred_", x$classes[at])]] <- predicted[, at]
  new_data
}

# `values` has a column for each of `model$labels`, the core's order of the classes.
present_predictions <- function(model, values, type = "response") {
  if (type == "decision" && ncol(values) > 1L) {
    pairs <- utils::combn(model$labels, 2L)
    colnames(values) <- paste0(pairs[2L, ], "/", pairs[1L, ])
    values
  } else if (is.null(model$classes) || type == "decision") {
    as.vector(values)
  } else if (type == "prob") {
    colnames(values) <- model$labels
    values[, match(model$classes, model$labels), drop = FALSE]
  } else {
    levels <- model$outcome$levels %||% model$classes
    called <- core(rs_called_classes, values, ncol(values), model[["threshold"]])
    codes <- match(model$labels, levels)[called]
    kind <- c(if (isTRUE(model$ordered)) "ordered", "factor")
    structure(codes, levels = levels, class = kind)
  }
}

baseline_predictions <- function(model, n_rows, type = "response") {
  values <- matrix(rep(model$baseline, each = n_rows), ncol = length(model$baseline))
  present_predictions(model, values, type)
}

external_predictions <- function(model, frame, new_data) {
  if (is.null(model$external)) {
    return(list())
  }
  predict_part <- function(fitted, columns) {
    output <- attempt_learner(with_seed(model$seed, {
      rows <- seq_len(frame$n_rows)
      list(predictions = predict_external(fitted, columns, new_data, rows, model$labels))
    }))
    for (text in output$warnings) raise_warning("custom_learner", text)
    output$predictions %||% raise("fit_failed", "The R model could not predict: ", output$error)
  }
  inputs <- core(rs_external_inputs, model$payload, frame)
  if (length(inputs) != length(model$external)) {
    raise("bad_payload", "The stored model is damaged. Restore it from a copy, or fit it again.")
  }
  unname(Map(predict_part, model$external, inputs))
}
