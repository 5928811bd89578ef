#' Reasons for each prediction
#'
#' `predict(model, new_data, type = "contributions")` divides each prediction among the raw
#' predictors, by their Shapley values. The result is a matrix with a column for each predictor, and
#' a last column `(base)`. A row sums to the prediction. All that the steps made of a column, such
#' as its indicators or calendar parts, counts as that column.
#'
#' A contribution says what the model does with a value, not what would happen if the value changed.
#' Predictors that stand in for one another share their credit.
#'
#' | Model | Method | The base is |
#' |---|---|---|
#' | Linear | Exact: slope times distance from the training mean | the prediction at the means |
#' | Forest, boosting | Exact: TreeSHAP | the mean over the training rows |
#' | Kernel, R learner, workflow, trees after [prep_pca()] | Sampled | the mean over made-up rows |
#' | Stack | Its members', blended | likewise |
#'
#' Sampling takes 40 predictions for each predictor and row, for up to 1,000 predictors. It compares
#' a row with 20 made-up ones, drawn column by column from the deciles and commonest labels that the
#' model keeps, so no training row is stored for it. A row gets the same result alone as in a batch.
#'
#' @section The scale:
#' By default rows sum to what [predict()][predict.leakguard_model] gives: a number in the target's
#' own units, or the probability of one class, after any calibration. That class is the positive
#' one of two, or each row's likeliest of more, unless you name a `class`.
#'
#' Many models add up on another scale: the log odds, or that of a [target_transform]. Their
#' contributions are found there, and then stretched by a common factor for each row, so that they
#' sum to the prediction. With `scale = "link"` one linear or tree model, of a number or of two
#' classes, gives them as found, before any calibration or correction for rebalancing.
#'
#' The attributes `scale` and `explained` give the scale in words and each row's class.
#'
#' @section Plots:
#' `plot(x, row = 3)` shows the reasons for one row. Without `row`, several rows are summarised by
#' the mean size of each predictor's contribution.
#'
#' @section Stored models:
#' A forest, kernel model or R learner that version 0.1.0 fitted lacks what is needed, and gives an
#' error of class `leakguard_needs_refit`. A linear one has a typical row as its base.
#'
#' @references Lundberg, S. M. and others (2020). From local explanations to global understanding
#'   with explainable AI for trees. *Nature Machine Intelligence*, 2, 56-67.
#' @examples
#' model <- fit(learner_boost(50), mtcars, "mpg", c("wt", "hp", "qsec"), seed = 1)
#' reasons <- predict(model, mtcars[1:3, ], type = "contributions")
#' reasons
#' rowSums(reasons) - predict(model, mtcars[1:3, ])
#' plot(reasons, row = 3)
#' @name contributions
NULL

base_column <- "(base)"

predict_contributions <- function(model, frame, new_data, class, scale, threads) {
  request <- list(
    class = if (!is.null(class)) explained_class(model, class),
    on_link_scale = check_choice(scale, c("response", "link")) == "link"
  )
  explain <- function(frame, external = list()) {
    found <- core(
      rs_contributions, model$payload, frame, model$profile, request, external,
      threads = threads, progress = "Explaining"
    )
    if (is.null(found)) refuse_unexplained()
    c(found$about, list(values = matrix(found$values, frame$n_rows, length(frame$columns) + 1L)))
  }
  is_native <- is.null(model$external) || is.null(model$profile) || request$on_link_scale
  found <- if (is_native) explain(frame) else explain_external(model, frame, new_data, explain)
  names <- c(model$predictors, model$inputs)
  places <- c(match(enc2utf8(names), names(model$schema)), ncol(found$values))
  values <- found$values[, places, drop = FALSE]
  colnames(values) <- make.unique(c(names, base_column))
  structure(
    values,
    scale = scale_words(model, isTRUE(found$in_log_odds), request),
    explained = model$labels[found$classes + 1L],
    data = take_columns(new_data, intersect(names, names(new_data))),
    class = c("leakguard_contributions", "matrix", "array")
  )
}

explained_class <- function(model, class) {
  if (model$task == "regression") {
    bad_input("`class` needs a target with classes, but ", quoted(model$target), " is numeric.")
  }
  if (is.atomic(class)) class <- as.character(class)
  match(check_choice(class, model$classes), model$labels) - 1L
}

refuse_unexplained <- function() {
  raise(
    c("needs_refit", "bad_input"), "An earlier version fitted this model, and did not keep what ",
    "contributions need. Fit it again."
  )
}

# R learners predict the rows that the core's sampling asks for, a batch at a time.
explain_external <- function(model, frame, new_data, explain) {
  others <- take_columns(new_data, intersect(raw_columns(model), names(new_data)))
  frame_rows <- function(rows) {
    take <- function(column) replace(column, "values", list(.subset(column$values, rows)))
    list(n_rows = length(rows), columns = lapply(frame$columns, take))
  }
  explain_rows <- function(rows) {
    walked <- core(rs_walked_rows, frame_rows(rows), model$profile)
    walked$columns <- with_values(frame$columns, walked$columns)
    origins <- rep(rows, each = walked$n_rows / length(rows))
    data <- frame_as_data(walked, model$schema, others, origins)
    explain(frame_rows(rows), external_predictions(model, walked, data))
  }
  if (frame$n_rows == 0L) {
    return(explain(frame))
  }
  rows <- seq_len(frame$n_rows)
  batch <- core(rs_walked_rows, frame_rows(integer()), model$profile)$batch
  found <- lapply(unname(split(rows, (rows - 1L) %/% batch)), explain_rows)
  values <- do.call(rbind, pluck_all(found, "values"))
  classes <- unlist(pluck_all(found, "classes"))
  check_sums(model, frame, new_data, rowSums(values), classes)
  list(values = values, classes = classes)
}

# A learner that is random, or that looks at the other rows of a batch, has no Shapley values.
check_sums <- function(model, frame, new_data, sums, classes) {
  found <- predict_frame(model, frame, new_data, "prediction", NULL)
  predicted <- found$values[seq_along(sums) + classes * length(sums)]
  if (!isTRUE(all.equal(predicted, sums, tolerance = 1e-5))) {
    raise(
      "fit_failed", "The R model predicts these rows differently when they are among others, so ",
      "its predictions cannot be divided among the predictors."
    )
  }
}

# Completes "Each row sums to ...".
scale_words <- function(model, in_log_odds, request) {
  if (model$task == "regression") {
    transform <- if (request$on_link_scale) model$pipeline$target_transform
    of <- if (!is.null(transform)) paste(target_transforms[[transform]], "of ")
    return(paste0("the predicted ", of, model$target))
  }
  class <- if (!is.null(request$class)) model$labels[request$class + 1L] else model$positive
  paste0(
    if (in_log_odds) "the log odds of " else "the probability of ",
    if (is.null(class)) "its likeliest class" else class_literal(class),
    if (request$on_link_scale && !is.null(model[["calibration"]])) ", before calibration"
  )
}

contribution_values <- function(x) matrix(as.double(x), nrow(x), ncol(x), dimnames = dimnames(x))

#' @export
print.leakguard_contributions <- function(x, ..., n = 10L) {
  say("Contributions for ", counted(nrow(x), "row"), ". Each row sums to ", attr(x, "scale"), ".")
  print(zapsmall(utils::head(contribution_values(x), n)), digits = 3L)
  if (nrow(x) > n) say("... and ", counted(nrow(x) - n, "more row"), ".")
  invisible(x)
}

#' @export
as.data.frame.leakguard_contributions <- function(x, ...) as.data.frame(contribution_values(x), ...)

#' @export
t.leakguard_contributions <- function(x) t(contribution_values(x))
