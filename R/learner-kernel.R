#' Support vector machine
#'
#' Epsilon-insensitive regression, or soft-margin classification with one machine for each pair of
#' classes.
#'
#' @section Scaling:
#' Factors become 0/1 indicators. With `scale = TRUE`, numeric predictors and a numeric target are
#' centred and divided by their population standard deviation, and indicators are left as they are.
#' Predictions are always in the target's own units. A predictor that is constant in the training
#' rows has no effect.
#'
#' @section Defaults:
#' A parameter left as `NULL` is tuned over a small grid; a value that you give is used as it
#' stands. The default kernel widths follow `p`, the number of prepared columns that vary. Each
#' column counts by its variance, so a scaled predictor counts as one, and a factor's indicators
#' together as less than one, however many levels it has.
#'
#' @section Classes:
#' Decision values become probabilities through a sigmoid for each pair of classes (Platt scaling),
#' fitted on five inner folds that obey the declared groups and time, and then through pairwise
#' coupling. The predicted class is the most probable one, which near the boundary can differ from
#' the sign of the decision value. A class with no training rows has probability zero.
#'
#' `predict(type = "decision")` gives one column for each pair of classes; a value above zero in
#' column `b/a` favours `b`. With two classes it gives a vector that favours the positive one.
#'
#' @section Accuracy and limits:
#' The kernel is computed in single precision, and the solver stops when no optimality condition is
#' violated by more than 0.001. More than 100,000 training rows, 50 million prepared values or 100
#' classes are refused with a `leakguard_too_large` error. Time grows at least with the square of
#' the number of rows, and with `cost`.
#'
#' @param cost The price of a unit of error beyond the margin: higher fits the training rows more
#'   closely. Several values are tuned. `NULL` tries 1, 8 and 64, or 0.1 and 1 if `kernel` is
#'   `"linear"`.
#' @param gamma The rate in the radial kernel `exp(-gamma * |x - y|^2)`: higher gives a rougher
#'   fit. Several values are tuned. `NULL` tries `0.1 / p`, `0.3 / p` and `1 / p`.
#' @param epsilon In regression, the error that costs nothing, in units of the standardised target.
#'   Several values are tuned.
#' @param kernel `"rbf"`, the default, or `"linear"`. Give both to tune the choice.
#' @param scale `FALSE` leaves the predictors and the target as they are. A [prep_scale()] step of
#'   your own still applies.
#' @return A learner, for [pipeline()], [fit()] or [cross_validate()]. A fitted model's `$details`
#'   hold the parameters used and the number of `support_vectors`.
#' @family learners
#' @examples
#' model <- fit(learner_svm(cost = c(1, 10)), iris, target = "Species", seed = 1)
#' predict(model, iris[c(1, 51, 101), ], type = "prob")
#'
#' model <- fit(learner_svm(cost = 1, kernel = "linear"), mtcars, target = "mpg")
#' predict(model, mtcars[1:3, ])
#' @export
learner_svm <- function(cost = NULL, gamma = NULL, epsilon = 0.1, kernel = c("rbf", "linear"),
                        scale = TRUE) {
  if (missing(kernel)) kernel <- "rbf"
  kernels <- as_grid(kernel, check_choice, choices = c("rbf", "linear"))
  radial <- "rbf" %in% kernels
  if (!radial && !is.null(gamma)) {
    bad_input("A linear kernel has no `gamma`. Leave it out, or use `kernel = \"rbf\"`.")
  }
  costs <- if (radial) c(1, 8, 64) else c(0.1, 1)
  gammas <- if (radial) relative_grid(c(0.1, 0.3, 1), "/p") else list(none = list(absolute = 1))
  new_kernel_learner("svm", "support vector machine", scale, list(
    cost = as_grid(cost %||% costs, check_positive, "cost"),
    gamma = absolute_grid(gamma, check_positive, "gamma") %||% gammas,
    epsilon = as_grid(epsilon, check_non_negative),
    kernel = kernels
  ))
}

#' Gaussian process regression
#'
#' The exact posterior of a Gaussian process with zero mean and the kernel
#' `exp(-|x - y|^2 / (2 * lengthscale^2))`.
#'
#' @inheritSection learner_svm Scaling
#' @inheritSection learner_svm Defaults
#'
#' @section Standard deviations:
#' `predict(type = "sd")` is the standard deviation of a new outcome, so it **includes the noise**.
#' For the underlying function alone, take `sqrt(sd^2 - model$details$noise_sd^2)`.
#'
#' A `noise` that you give goes with a signal variance of 1. The default grid instead sets the
#' noise as a share of the signal variance, which is then estimated by maximum likelihood. The mean
#' depends on that share alone, so tuning could not otherwise get the size of the errors right.
#'
#' A model stores its training predictors but not their kernel matrix, so each call for standard
#' deviations takes at least as long as one fit. Ask for many rows at once.
#'
#' @section Limits:
#' More than 10,000 training rows or 50 million prepared values are refused with a
#' `leakguard_too_large` error. A fit on `n` rows takes up to `8 * n^2` bytes, 800 MB at the limit,
#' and several folds may run at once. Time grows with the cube of `n`.
#'
#' @param lengthscale The distance over which outcomes stay alike: higher gives a smoother fit.
#'   Several values are tuned. `NULL` tries 0.5, 1, 2 and 4 times `sqrt(p)`.
#' @param noise The variance, not the standard deviation, of the noise in the standardised target.
#'   Several values are tuned. `NULL` tries 0.001, 0.01, 0.1 and 1 times the signal variance.
#' @inheritParams learner_svm
#' @return A learner for a numeric target, for [pipeline()], [fit()] or [cross_validate()]. A fitted
#'   model's `$details` hold the `lengthscale`, the `signal` and `noise` variances, and `noise_sd`
#'   in the target's own units.
#' @family learners
#' @examples
#' model <- fit(learner_gp(), cars, target = "dist", seed = 1)
#' new_cars <- data.frame(speed = c(10, 20, 40))
#' predict(model, new_cars)
#' predict(model, new_cars, type = "sd")
#' @export
learner_gp <- function(lengthscale = NULL, noise = NULL, scale = TRUE) {
  grid <- list(
    lengthscale = absolute_grid(lengthscale, check_positive, "lengthscale") %||%
      relative_grid(c(0.5, 1, 2, 4), "*sqrt(p)"),
    noise = absolute_grid(noise, check_non_negative, "noise") %||%
      relative_grid(c(0.001, 0.01, 0.1, 1), "*signal")
  )
  new_kernel_learner("gp", "Gaussian process", scale, grid, tasks = "regression")
}

new_kernel_learner <- function(kind, label, scale, grid, ...) {
  grid$scale <- as_grid(check_flag(scale), check_flag, "scale")
  new_learner(kind, label, grid, ...)
}

# The values that the user gave, if any.
absolute_grid <- function(values, check, arg) {
  if (!is.null(values)) as_grid(values, function(x, arg) list(absolute = check(x, arg)), arg)
}

# Multiples that the core resolves on each set of training rows.
relative_grid <- function(multiples, unit) {
  stats::setNames(lapply(multiples, function(x) list(relative = x)), paste0(multiples, unit))
}
