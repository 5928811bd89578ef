noisy_table <- function(n, p, seed = 1) {
  withr::with_seed(seed, {
    x <- matrix(stats::rnorm(n * p), n) %*% diag(stats::runif(p, 0.1, 10), p) + 5
    data.frame(x, y = x[, 1] / stats::sd(x[, 1]) + stats::rnorm(n))
  })
}

predictors_of <- function(data) as.matrix(data[setdiff(names(data), "y")])

population_sd <- function(x) sqrt(colMeans(scale(x, scale = FALSE)^2))

coefficients_of <- function(learner, data, target = "y", ...) {
  fit(learner, data, target = target, seed = 1, ...)$details$coefficients
}

# The largest slope of a logistic model's stated objective, which is zero at its minimum.
logistic_slope <- function(model, data, penalty) {
  x <- predictors_of(data)
  b <- cbind(0, as.matrix(model$details$coefficients)[colnames(x), ] * population_sd(x))
  if (nlevels(data$y) > 2) b <- b - rowMeans(b)
  errors <- stats::model.matrix(~ y - 1, data) - stats::predict(model, data, type = "prob")
  pull <- crossprod(scale(x, scale = population_sd(x)), errors)
  max(abs((pull - penalty * b)[, -1]), abs(colSums(errors)))
}

noisy_classes <- function(n, p, n_classes) {
  data <- noisy_table(n, p)
  data$y <- cut(rank(data$y), n_classes, labels = letters[seq_len(n_classes)])
  data
}
