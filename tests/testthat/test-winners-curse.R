test_that("the best of 50 candidates on noise is flattered, and its corrected estimate is not", {
  learner <- learner_custom(
    function(x, y, column) column,
    function(model, x) stats::plogis(x[[model]]),
    column = 1:50
  )
  one_run <- function() {
    data <- data.frame(matrix(rnorm(5000), 100), y = gl(2, 50))
    comparison <- cross_validate(learner, data, split_folds(data, "y", k = 2), metric = "accuracy")
    unlist(glance(comparison)[c("naive", "value", "beats_baseline")])
  }
  means <- rowMeans(replicate(30, one_run()))
  expect_gt(means[["naive"]], 0.58)
  expect_lt(abs(means[["value"]] - 0.5), 0.03)
  expect_lte(means[["beats_baseline"]], 0.1)
})

test_that("the interval covers the true error, plain and grouped", {
  withr::local_seed(2)
  learner <- learner_ridge(c(0.1, 3, 30, 100))
  covers <- function(size) {
    id <- (0:119) %/% size + 1L
    draw <- function() (rnorm(max(id))[id] + rnorm(120)) / sqrt(2)
    data <- data.frame(x1 = draw(), x2 = draw(), x3 = draw(), id)
    data$y <- data$x1 + draw()
    comparison <- cross_validate(learner, data, split_folds(data, "y", group_variable = "id"))
    # The model is linear and the predictors standard, so its true error has a closed form.
    probes <- stats::setNames(as.data.frame(rbind(0, diag(3))), c("x1", "x2", "x3"))
    at <- predict(fit(comparison, data), probes)
    truth <- sqrt(1 + at[1]^2 + sum((at[-1] - at[1] - c(1, 0, 0))^2))
    with(glance(comparison), lower < truth && truth < upper)
  }
  for (size in c(1L, 8L)) expect_gte(mean(replicate(100, covers(size))), 0.9)
})

test_that("a winner whose predictions all tie keeps chance within its interval", {
  table <- data.frame(x = rnorm(300), y = gl(2, 1, 300))
  table$x <- table$x - ave(table$x, table$y)
  models <- list(flat = learner_elastic_net(100), line = learner_logistic(1))
  folds <- split_folds(table, "y", seed = 1)
  found <- glance(cross_validate(models, table, folds, metric = "auc", calibrate = FALSE, seed = 1))
  expect_identical(found$model, "flat")
  expect_lt(found$value, 0.5)
  expect_equal(found$upper, 0.5)
})
