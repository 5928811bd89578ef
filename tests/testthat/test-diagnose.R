compare_on <- function(data, learner, ...) {
  cross_validate(learner, data, split_folds(data, "y", seed = 1, ...), seed = 1)
}

test_that("residuals and the worst misses come from the out-of-fold predictions", {
  data <- linear_table(401)
  data$y[c(7, 30)] <- c(40, -25)
  comparison <- compare_on(data, learner_ols(), repeats = 3)
  found <- diagnose(comparison, data = data, worst = 4)
  expect_equal(found$residuals$residual, with(comparison$predictions, observed - predicted))
  expect_identical(found$worst$row[1:2], c(7L, 30L))
  expect_identical(found$worst$x1, data$x1[found$worst$row])
  expect_identical(anyDuplicated(found$worst$row), 0L)
  expect_null(found$roc)
  expect_output(print(found), "100 out-of-fold rows")
})

test_that("repeats share their row's count, and the curve has the area of the AUC", {
  data <- binary_table(402)
  comparison <- compare_on(data, learner_logistic(), repeats = 2)
  found <- diagnose(comparison)
  expect_equal(found$confusion, table(comparison$predictions[c("observed", "predicted")]) / 2)
  area <- with(found$roc, sum(diff(false_positive_rate) * (true_positive_rate[-1])))
  expect_equal(area, with(comparison$estimate, value[metric == "auc"]), tolerance = 0.01)
  diagonal <- diagnose(compare_on(data, learner_baseline(), k = 7))$roc
  expect_equal(diagonal$true_positive_rate, diagonal$false_positive_rate)
})

test_that("calibration tells true probabilities from overconfident ones", {
  data <- withr::with_seed(1, transform(data.frame(p = runif(3000)), y = rbinom(3000, 1, p)))
  calibration <- function(distort) {
    learner <- learner_custom(
      function(x, y) NULL,
      function(model, x) cbind(`0` = 1 - distort(x$p), `1` = distort(x$p))
    )
    splits <- split_folds(data, "y", seed = 1)
    diagnose(cross_validate(learner, data, splits, seed = 1, calibrate = FALSE))$calibration
  }
  n_held <- function(bins) with(bins, sum(lower < predicted & predicted < upper))
  expect_gte(n_held(calibration(identity)), 9L)
  expect_lte(n_held(calibration(function(p) plogis(3 * qlogis(p)))), 2L)
  expect_identical(calibration(identity)$n, rep(300L, 10))
})

test_that("the threshold is the best on development rows, and is only applied to the test", {
  data <- binary_table(403)
  seal <- seal_of(data)
  comparison <- compare_on(seal$development, learner_logistic())
  result <- open_test(seal, fit(comparison, seal$development))
  rates <- function(rows, at) {
    tapply((rows$prob_yes >= at) == (rows$observed == "yes"), rows$observed, mean)
  }
  table <- diagnose(result, comparison = comparison)$threshold
  held_out <- comparison$predictions
  best <- max(vapply(held_out$prob_yes, function(at) mean(rates(held_out, at)), 0))
  expect_equal(table$balanced_accuracy[1], best)
  expect_identical(table$threshold, rep(diagnose(comparison)$threshold$threshold, 2))
  expect_equal(table$sensitivity[2], rates(result$predictions, table$threshold[2])[["yes"]])
  expect_lt(diagnose(comparison, cost_ratio = 20)$threshold$threshold, table$threshold[1])
  expect_null(diagnose(result)$threshold)
  other_target <- replace(comparison, "target", "x1")
  expect_error(diagnose(result, comparison = other_target), "another target")
  on_all_rows <- compare_on(data, learner_logistic())
  expect_error(diagnose(result, comparison = on_all_rows), "has seen the test")
})

test_that("many classes get a curve each and no threshold", {
  data <- stats::setNames(iris, c(letters[1:4], "y"))
  found <- diagnose(compare_on(data, learner_logistic(1)))
  expect_identical(unique(found$roc$class), levels(data$y))
  expect_identical(dim(found$confusion), c(3L, 3L))
  expect_null(found$threshold)
})

test_that("bad arguments are named", {
  data <- linear_table(404)
  comparison <- compare_on(data, learner_ols())
  bad <- function(call, why) expect_error(call, why, class = "leakguard_bad_input")
  bad(diagnose(data), "`x`")
  bad(diagnose(comparison, by = "x1"), "`data`")
  bad(diagnose(comparison, by = "z", data = data), "`z`")
  bad(diagnose(comparison, data = data[100:1, ]), "`y`")
  bad(diagnose(comparison, cost_ratio = 0), "`cost_ratio`")
})

test_that("a study's rows are numbered as in its data", {
  data <- linear_table(405)
  found <- diagnose(guided_model(data, "y", models = "ols", seed = 1))
  expect_identical(found$residuals$observed, data$y[found$residuals$row])
  expect_identical(found$worst$x1, data$x1[found$worst$row])
})

test_that("calibration has no intervals without the groups that they rest on", {
  data <- transform(binary_table(406), ward = seq_along(y) %% 25L)
  comparison <- compare_on(data, learner_logistic(), group_variable = "ward")
  expect_true(all(is.na(diagnose(comparison)$calibration$lower)))
  expect_false(anyNA(diagnose(comparison, data = data)$calibration$lower))
})
