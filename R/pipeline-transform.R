#' Model a transformed target
#'
#' With `target_transform`, in [fit()][fit.leakguard_pipeline], [cross_validate()] or
#' [guided_model()], the steps and the learner see `log(y)`, `log1p(y)` or `sqrt(y)`. That suits
#' prices, counts and other targets whose errors grow with their size. Predictions and scores stay
#' in the target's own units, so they can be compared with those of any other model. Coefficients
#' are on the transformed scale.
#'
#' Undoing the transform of a mean gives about the median, which is too low as a mean. So
#' predictions are corrected by Duan's smearing estimate: they are multiplied by `mean(exp(e))`, or
#' for the square root raised by `mean(e^2)`, where `e` are the model's errors on the transformed
#' scale. For a linear model with at least five rows a feature, these are its residuals. Any other
#' model is fitted once more without some rows, chosen as the declaration says, and its errors on
#' them are used. With `metric = "mae"` there is no correction, since the median is then the best
#' prediction.
#'
#' @references Duan, N. (1983). Smearing estimate: a nonparametric retransformation method.
#'   *Journal of the American Statistical Association*, 78, 605-610.
#' @examples
#' model <- fit(learner_ols(), trees, "Volume", target_transform = "log")
#' predict(model, trees[1:3, ])
#' @name target_transform
NULL

target_transforms <- c(log = "log", log1p = "log1p", sqrt = "square root")

# A stack hands the transform to its members, and blends them in the target's own units.
with_target_transform <- function(pipeline, target_transform) {
  if (!is.null(target_transform)) {
    target_transform <- check_choice(target_transform, names(target_transforms))
    if (pipeline$learner$kind != "baseline") pipeline$target_transform <- target_transform
  }
  pipeline
}

transform_steps <- function(pipeline) {
  transform <- pipeline$target_transform
  if (!is.null(transform)) list(list(columns = NULL, action = list(transform_target = transform)))
}

transform_line <- function(pipeline) {
  transform <- pipeline$target_transform
  if (!is.null(transform)) paste(target_transforms[[transform]], "of the target [undone later]")
}

# An R learner's predictions of the last inner fold from the rest, for the smearing estimate.
validate_external <- function(learner, work, input, x, y) {
  if (!input$needs_errors || length(input$folds) == 0L) {
    return(NULL)
  }
  fold <- lapply(input$folds[[length(input$folds)]], `+`, 1L)
  inner <- c(lapply(input[c("rows", "weights")], `[`, fold$train), seed = input$seed)
  fitted <- if (is.null(learner$given)) {
    labels <- fold_labels(input$folds, length(y))[fold$train]
    fit_external(learner, x[fold$train, , drop = FALSE], y[fold$train], labels, inner$weights)
  } else {
    fit_raw(learner, work, inner, y[fold$train])
  }
  columns <- lapply(input$x, \(column) replace(column, "values", list(column$values[fold$test])))
  predicted <- predict_external(fitted, columns, work$raw, input$rows[fold$test] + 1L, NULL)
  list(rows = fold$test - 1L, predicted = predicted$values)
}
