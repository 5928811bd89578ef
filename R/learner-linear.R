#' Linear, ridge, Huber and logistic regression
#'
#' Learners that predict from a weighted sum of the features. Missing values are imputed and
#' factors encoded, unless the pipeline has already dealt with them.
#'
#' * `learner_ols()` is least squares, as in [stats::lm()].
#' * `learner_ridge()` shrinks the coefficients, which helps with many or correlated predictors.
#' * `learner_huber()` limits the pull of extreme target values, as in [huber_regression()].
#' * `learner_logistic()` predicts two or more classes, as in [stats::glm()] and `nnet::multinom()`.
#'
#' @section The scale of the penalty:
#' Each feature, indicators included, is standardised on the training rows to mean 0 and population
#' standard deviation 1. The intercept is never penalised. With `b` the coefficients of the
#' standardised features,
#'
#' * ridge minimises `sum((y - fitted)^2) + penalty * sum(b^2)`;
#' * logistic regression minimises `deviance + penalty * sum(b^2)`. With two classes `b` belongs to
#'   the log odds. With more, every class has its own `b`, so no class is a special one.
#'
#' The penalty is thus measured against the number of rows `n`: ridge shrinks the coefficient of an
#' uncorrelated feature by `n / (n + penalty)`. For logistic regression, glmnet's `lambda` with
#' `alpha = 0` is `penalty / n`.
#'
#' @section Coefficients:
#' A fitted model has them in `$details$coefficients`, in the units of the features that the learner
#' was given. For classes they are log odds against the first class, with one column for each later
#' class when there are several. A Huber fit adds `scale` and `share_downweighted`.
#'
#' Every level of a one-hot factor has a coefficient. Without a penalty these average zero over the
#' training rows, so a level that training did not have gets the average effect. A penalty likewise
#' gives such a level an effect of zero, between those of the known levels.
#'
#' Without a penalty, a feature that is constant or a linear combination of others is left
#' out, with a warning that names it. So are the features beyond what the rows can determine.
#' Classes that the features separate perfectly give a warning and probabilities near 0 and 1.
#'
#' @section Limits:
#' At most 5,000 features, counting each level of a factor. With a penalty and at most 5,000 rows,
#' any number. Logistic regression takes 5,000 coefficients (features times classes, less one
#' class) without a penalty, and a million with one.
#'
#' @param penalty A number of at least 0. Several values are tuned.
#' @return A learner, for [pipeline()], [fit()] or [cross_validate()].
#' @family learners
#' @examples
#' fit(learner_ols(), mtcars, target = "mpg", predictors = c("wt", "hp"))$details$coefficients
#' fit(learner_ridge(), mtcars, target = "mpg", seed = 1)
#'
#' species <- fit(learner_logistic(penalty = 1), iris, target = "Species")
#' predict(species, iris[c(1, 51, 101), ], type = "prob")
#' @export
learner_ols <- function() new_learner("ols", "ols", tasks = "regression")

#' @rdname learner_ols
#' @export
learner_ridge <- function(penalty = c(0.01, 0.1, 1, 3, 10, 30, 100, 300, 1000, 10000)) {
  grid <- list(penalty = as_grid(penalty, check_non_negative))
  new_learner("ridge", "ridge", grid, tasks = "regression")
}

#' @rdname learner_ols
#' @export
learner_huber <- function() new_learner("huber", "huber", tasks = "regression")

#' @rdname learner_ols
#' @export
learner_logistic <- function(penalty = 0) {
  grid <- list(penalty = as_grid(penalty, check_non_negative))
  new_learner("logistic", "logistic", grid, "classification")
}
