# The baseline's RMSE in a comparison, beside that of `forecast(row)` on the same rows.
expect_baseline <- function(table, method, forecast, ...) {
  splits <- split_folds(table, "y", k = 3, time_index_variable = "t", seed = 1, ...)
  found <- cross_validate(learner_ols(), table, splits, "x", seed = 1)
  rows <- found$predictions$row
  expected <- sqrt(mean((table$y[rows] - vapply(rows, forecast, 0))^2))
  testthat::expect_identical(found$baseline_method$name, method)
  testthat::expect_equal(glance(found)$baseline, expected)
  invisible(found)
}

series <- function(y) data.frame(t = as.Date("2024-01-01") + seq_along(y), x = sin(seq_along(y)), y)
noise <- withr::with_seed(1, rnorm(160))

test_that("a walk is held to its last known value, past the gap and the outcome's delay", {
  walk <- series(cumsum(noise))
  expect_baseline(walk, "last_value", function(row) walk$y[row - 1L])
  expect_baseline(walk, "last_value", function(row) walk$y[row - 3L], gap = 2)
  walk$known <- walk$t + rep_len(c(1, 3), 160)
  latest <- function(row) walk$y[max(which(walk$known <= walk$t[row]))]
  expect_baseline(walk, "last_value", latest, outcome_time_variable = "known")
})

test_that("a season is held to the seasonal naive forecast, and noise to the mean", {
  weekly <- series(rep_len(c(9, 0, 4, 1, 7, 2, 0), 160) + cumsum(noise) / 5)
  found <- expect_baseline(weekly, "seasonal_naive", function(row) weekly$y[row - 7L])
  expect_match(estimate_sentence(found), "one season (7 days) earlier", fixed = TRUE)
  expect_baseline(weekly, "seasonal_naive", function(row) weekly$y[row - 14L], gap = 7)
  trained_on <- function(row) seq_len((row - 1L) %/% 40L * 40L)
  expect_baseline(series(noise), "mean", function(row) mean(noise[trained_on(row)]))
})

test_that("a known group has its own past, and a new one only that of others", {
  panel <- series(cumsum(noise[1:40]))[rep(1:40, each = 4L), ]
  panel$g <- rep(1:4, 40)
  own <- transform(panel, y = y + 10 * g)
  last <- function(row) own$y[row - 4L]
  expect_baseline(own, "last_value", last, group_variable = "g", known_groups = TRUE)
  panel$y <- panel$y + panel$g / 10
  others <- function(row) mean(panel$y[panel$t == panel$t[row] - 1 & panel$g != panel$g[row]])
  expect_baseline(panel, "last_value", others, group_variable = "g", known_groups = FALSE)
})

test_that("the test has the same baseline, in whatever order the rows come", {
  walk <- series(cumsum(noise))
  shuffled <- walk[order(noise), ]
  split <- split_holdout(shuffled, "y", time_index_variable = "t", gap = 1, seed = 1)
  seal <- seal_test(shuffled, split, ledger = tempfile())
  test <- open_test(seal, fit(learner_ols(), seal$development, "y"))
  rows <- match(test$data$t, walk$t)
  expect_equal(glance(test)$baseline, sqrt(mean((walk$y[rows] - walk$y[rows - 2L])^2)))
  expect_output(print(test), "The baseline predicts the last known value")
})
