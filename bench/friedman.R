# Friedman's first function: five of the predictors matter, and the rest are noise.
friedman <- function(n_rows, n_predictors) {
  x <- matrix(runif(n_rows * n_predictors), n_rows)
  signal <- 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  data.frame(x, y = signal + rnorm(n_rows))
}

rmse <- function(predicted, data) sqrt(mean((predicted - data$y)^2))

predictors_of <- function(data) as.matrix(data[names(data) != "y"])

list(friedman = friedman, rmse = rmse, predictors_of = predictors_of)
