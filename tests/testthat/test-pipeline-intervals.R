test_that("on a short table the half-width is a quantile of the leave-one-out errors", {
  data <- linear_table(531, 39L)
  half_width <- function(learner, ...) {
    bounds <- predict(fit(learner, data, "y", seed = 1), data[1, ], "interval", level = 0.9)
    (bounds$upper - bounds$lower) / 2
  }
  by_refits <- function(learner) {
    error <- function(i) data$y[i] - predict(fit(learner, data[-i, ], "y"), data[i, ])
    sort(abs(vapply(1:39, error, 0)))[36]
  }
  for (learner in list(learner_ols(), learner_gp(2, 0.5, scale = FALSE))) {
    expect_equal(half_width(learner), by_refits(learner))
  }
  for (learner in list(learner_ridge(3), learner_huber())) {
    expect_equal(half_width(learner), by_refits(learner), tolerance = 0.03)
  }
})

test_that("every kind of model holds its level, and is wider where errors are larger", {
  data <- fanning_table(532, 1500L)
  new <- fanning_table(533, 10000L)
  learners <- list(
    learner_ols(), learner_huber(), learner_ridge(c(1, 100)), learner_forest(60),
    learner_gp(3, 0.5), learner_svm(1, 0.2), learner_stack(learner_ols(), learner_forest(20)),
    learner_custom(function(x, y) lm(y ~ ., x), stats::predict)
  )
  models <- c(lapply(learners, fit, data, "y", seed = 1), list(huber_regression(y ~ ., data)))
  for (model in models) {
    bounds <- predict(model, new, type = "interval", level = 0.9)
    expect_named(bounds, c("lower", "upper"))
    expect_lt(abs(coverage_of(bounds, new$y) - 0.9), 0.025)
    for (side in list(new$size < 0.8, new$size > 2.4)) {
      expect_lt(abs(coverage_of(bounds[side, ], new$y[side]) - 0.9), 0.07)
    }
    alone <- predict(model, new[7, ], type = "interval", level = 0.9)
    expect_equal(alone, bounds[7, ], ignore_attr = TRUE)
  }
  expect_identical(models[[1]]$intervals$varies_with, "size")
  expect_identical(dim(predict(models[[1]], new[0, ], "interval")), c(0L, 2L))
})

test_that("predictions that hardly differ do not give their own errors away", {
  arms <- function(seed, n) {
    withr::with_seed(seed, {
      arm <- sample(2L, n, replace = TRUE)
      data.frame(arm = factor(arm), y = arm + arm^2 * stats::rnorm(n))
    })
  }
  new <- arms(539, 10000L)
  for (learner in list(learner_ols(), learner_huber(), learner_ridge(1e7), learner_gp(1, 0.5))) {
    bounds <- predict(fit(learner, arms(538, 1600L), "y", seed = 1), new, "interval", level = 0.9)
    covered <- bounds$lower <= new$y & new$y <= bounds$upper
    expect_lt(max(abs(tapply(covered, new$arm, mean) - 0.9)), 0.04)
  }
})

test_that("rounding in the predictions does not set the widths", {
  noise <- \(seed, n) withr::with_seed(seed, data.frame(x = rnorm(n), z = rnorm(n), y = rnorm(n)))
  new <- noise(541, 5000L)
  for (seed in 1:4) {
    model <- fit(learner_gp(1e-4, 0.5), noise(seed, 600L), "y", seed = 1)
    expect_lt(abs(coverage_of(predict(model, new, "interval", level = 0.9), new$y) - 0.9), 0.04)
  }
})

test_that("intervals widen with the prediction under a weak signal", {
  claims <- function(seed, n) {
    withr::with_seed(seed, {
      x <- matrix(rnorm(20L * n), n)
      data.frame(x, y = exp(0.3 * rowSums(x) / sqrt(20)) * stats::rexp(n))
    })
  }
  new <- claims(543, 20000L)
  model <- fit(learner_ols(), claims(542, 4000L), "y", seed = 1)
  highest <- new[rank(predict(model, new)) > 18000L, ]
  expect_gt(coverage_of(predict(model, highest, "interval", level = 0.9), highest$y), 0.86)
})

test_that("spans stand in for the refits of a long support vector regression", {
  new <- fanning_table(535, 10000L)
  model <- fit(learner_svm(1, 8), fanning_table(534, 5000L), "y", seed = 1)
  expect_identical(model$intervals$n, 1334L)
  expect_lt(abs(coverage_of(predict(model, new, "interval", level = 0.8), new$y) - 0.8), 0.025)
})

test_that("intervals for new groups come from whole held-out groups", {
  people <- function(seed, n_groups) {
    withr::with_seed(seed, {
      id <- rep(seq_len(n_groups), each = 8L)
      age <- runif(n_groups)[id]
      data.frame(id, age, x = rnorm(length(id)), y = 3 * rnorm(n_groups)[id] + rnorm(length(id)))
    })
  }
  new <- people(537, 1000L)
  coverage <- function(...) {
    model <- fit(learner_forest(60), people(536, 200L), "y", c("age", "x"), seed = 1, ...)
    coverage_of(predict(model, new, "interval", level = 0.9), new$y)
  }
  expect_lt(abs(coverage(group_variable = "id") - 0.9), 0.04)
  expect_lt(coverage(), 0.8)
})

test_that("intervals follow the weights, and the skew of the errors", {
  data <- withr::with_seed(1, data.frame(x = rnorm(3000), y = c(rexp(1500), rnorm(1500, 1, 9))))
  data$w <- rep(c(1000, 1), each = 1500)
  model <- fit(learner_ols(), data, "y", weights = "w")
  bounds <- predict(model, data.frame(x = 0), "interval", level = 0.8)
  expect_equal(unlist(bounds, use.names = FALSE), qexp(c(0.1, 0.9)), tolerance = 0.1)
})

test_that("a long table pays for one refit, and a short one for all", {
  n_fits <- function(n, ...) {
    log <- new.env()
    fit(spy_learner(log), linear_table(538, n), "y", seed = 1, ...)
    length(log$calls)
  }
  expect_identical(c(n_fits(100L), n_fits(10000L), n_fits(100L, intervals = FALSE)), c(6L, 2L, 1L))
})

test_that("a test reports the coverage of its model's intervals", {
  test <- open_test(guided_model(fanning_table(539, 1000L), "y", models = "ols", seed = 1))
  bounds <- predict(test, test$data, "interval", level = 0.9)
  found <- test$coverage[test$coverage$level == 0.9, ]
  expect_equal(found$coverage, coverage_of(bounds, test$data$y))
  expect_equal(found$width, mean(bounds$upper - bounds$lower))
  expect_true(found$lower < 0.9 && 0.9 < found$upper)
  expect_output(print(test), "90% prediction intervals hold")
  expect_identical(test$coverage$too_narrow, test$coverage$upper < test$coverage$level)
})

test_that("a Huber regression gives prediction intervals as lm() does, with offsets and gaps", {
  data <- transform(linear_table(540, 500L), k = letters[1:2], shift = 10 * x2)
  robust <- huber_regression(I(y + shift) ~ x1 + k + offset(shift), data)
  new <- data[1:3, ]
  new$x1[2] <- NA
  expected <- predict(lm(I(y + shift) ~ x1 + k + offset(shift), data), new, interval = "prediction")
  expect_equal(predict(robust, new, interval = "prediction"), expected, tolerance = 0.05)
})

test_that("a level that the errors cannot assure warns, and a model without errors says why", {
  model <- fit(learner_ols(), cars[1:15, ], "dist")
  expect_silent(sure <- predict(model, cars[1, ], "interval", level = 0.9))
  expect_warning(
    wide <- predict(model, cars[1, ], "interval", level = 0.99),
    class = "leakguard_few_errors"
  )
  expect_gt(wide$upper, sure$upper)
  interval <- function(..., data = cars) {
    predict(fit(learner_ols(), data, "dist", ...), cars, "interval")
  }
  expect_refusals(
    interval(intervals = FALSE) ~ "Fit it again",
    interval(data = cbind(cars, g = 1), group_variable = "g") ~ "Inner folds need",
    class = "leakguard_needs_refit"
  )
  expect_refusals(
    predict(model, cars, "interval", level = 95) ~ "`level`",
    predict(fit(learner_forest(5), iris, "Species"), iris, "interval") ~ "has classes"
  )
})
