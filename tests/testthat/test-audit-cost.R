small_forest <- learner_forest(trees = 30)
cost_of <- function(data, ..., model = small_forest) {
  leakage_cost(data, "y", ..., model = model, seed = 1)
}
plain <- noise_table(200L, 3L)

test_that("a leaky column is priced as two plain cross-validations would price it", {
  data <- transform(plain, y_copy = 2 * y)
  cost <- cost_of(data, model = learner_ols())
  expect_named(cost, c("code", "predictors", "metric", "with_leak", "without_leak", "difference"))
  folds <- split_folds(data, "y", seed = 1)
  score <- function(predictors) {
    glance(cross_validate(learner_ols(), data, folds, predictors, seed = 1))$value
  }
  expect_equal(cost$without_leak[1L], score(c("x1", "x2", "x3")))
  expect_lt(cost$with_leak[1L], 0.01)
  expect_equal(cost$difference, cost$with_leak - cost$without_leak)
  expect_output(print(cost), "RMSE with and without each leak")
  expect_equal(nrow(cost_of(data, ruleset = audit_ruleset(waive = "y_copy"))), 0L)
  expect_gt(cost_of(data[c("y_copy", "y")], metric = "r2")$difference, 0.8)
})

test_that("groups, copies and time are priced", {
  flattered <- function(cost, code) {
    expect_equal(cost$code, code)
    expect_lt(cost$with_leak, 0.85 * cost$without_leak)
  }
  visits <- jittered(plain[rep(1:50, each = 4L), ], sd = 0.1)
  visits$patient <- rep(1:50, each = 4L)
  # With one target for all four, the splits would take the visits for copies.
  visits$y <- visits$y + rnorm(200, sd = 0.3 * sd(visits$y))
  rules <- audit_ruleset(waive = "near_duplicates")
  flattered(cost_of(visits, ruleset = rules), "undeclared_group")
  flattered(cost_of(visits, group_variable = "patient"), "ignored_group")
  flattered(cost_of(plain[rep(1:70, 3L), ]), "duplicates")
  walk <- transform(plain, day = as.Date("2024-01-01") + 1:200, y = cumsum(y), x1 = cumsum(1 + x1))
  flattered(cost_of(walk), "undeclared_time")
  flattered(cost_of(transform(walk, day = format(day))), "undeclared_time")
  flattered(cost_of(walk, time_index_variable = "day"), "shuffled_time")
  unpriced <- cost_of(transform(walk, day = format(day, "%d/%m/%Y")))
  expect_output(print(unpriced), "Not priced: undeclared_time. Convert `day`")
})

test_that("clean data has no price, and bad input is named", {
  expect_output(print(cost_of(plain)), "no leak that can be priced")
  expect_equal(nrow(tidy(cost_of(plain))), 0L)
  expect_error(leakage_cost(plain), "`target`", class = "leakguard_bad_input")
  expect_error(cost_of(plain, metric = "auc"), "`metric`", class = "leakguard_bad_input")
  expect_error(cost_of(plain, model = "forest"), "`model`", class = "leakguard_bad_input")
})

test_that("a seal or a study lends its development rows only", {
  data <- transform(plain, y_copy = 2 * y)
  study <- guided_model(data, "y", models = "ols", seed = 1)
  expected <- cost_of(study$development)
  expect_equal(cost_of(study$seal), expected)
  expect_equal(leakage_cost(study, model = small_forest), expected)
  expect_error(leakage_cost(study, "x1"), "`target` differs", class = "leakguard_bad_input")
})
