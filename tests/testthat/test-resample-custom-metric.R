compare_by <- function(metric, data, models = learner_ridge(c(0.1, 30, 3000)), ...) {
  cross_validate(models, data, split_folds(data, "y", seed = 1), metric = metric, seed = 1, ...)
}

test_that("a function scores, selects and gets an interval as the built-in metric does", {
  data <- linear_table(551, 400L)
  own <- compare_by(function(truth, estimate) mean(abs(truth - estimate)), data)
  expect_identical(as.vector(own$metric), "custom_loss")
  pooled <- function(metric) own$summary$pooled[own$summary$metric == metric]
  expect_equal(pooled("custom_loss"), pooled("mae"))
  estimate <- function(metric) unlist(own$estimate[own$estimate$metric == metric, 3:4])
  expect_equal(estimate("custom_loss"), estimate("mae"), tolerance = 0.01)
  expect_true(own$beats_baseline)
  expect_false("custom_score" %in% own$estimate$metric)
  expect_output(print(own), "custom loss")
})

test_that("the function decides tuning, within stacks and for R learners too", {
  data <- transform(linear_table(552), truth = y)
  # Falling short costs nine times as much, which the squared error does not know.
  pinball <- function(truth, estimate) -mean(pmax(9 * (truth - estimate), estimate - truth))
  chosen <- function(learner, ...) fit(learner, data, "y", seed = 1, ...)
  learner <- offset_learner(c(-1, 2))
  expect_identical(chosen(learner)$chosen, "offset=-1")
  expect_identical(chosen(learner, metric = pinball)$chosen, "offset=2")
  stack <- chosen(learner_stack(learner, learner_baseline()), metric = pinball)
  expect_identical(stack$details$members$chosen[1], "offset=2")
})

test_that("yardstick's metrics of numbers, classes and probabilities agree with ours", {
  skip_if_not_installed("yardstick")
  agree <- function(metric, ours, data, models, ...) {
    found <- compare_by(metric, data, models, ...)
    of <- function(metric) found$scores$value[found$scores$metric == metric]
    expect_equal(of(as.vector(found$metric)), of(ours))
  }
  agree(yardstick::mae, "mae", linear_table(553), learner_ols())
  data <- transform(binary_table(554), w = 1:3)
  agree(yardstick::recall, "recall", data, learner_logistic(), weights = "w", threshold = 0.2)
  agree(yardstick::average_precision, "pr_auc", data, learner_logistic(), positive = "no")
  agree(yardstick::recall_vec, "recall", data, learner_logistic())
  agree(\(truth, prob) mean((prob - (truth == "yes"))^2), "brier", data, learner_logistic())
})

test_that("a study carries the function to its test, subgroups and importance", {
  hits <- function(truth, estimate) mean(truth == estimate)
  study <- guided_model(binary_table(555), "y", models = "logistic", metric = hits, seed = 1)
  test <- open_test(study)
  expect_equal(value_of(test$metrics, "custom_score"), value_of(test$metrics, "accuracy"))
  groups <- diagnose(test, by = "x2")$subgroups
  expect_equal(value_of(groups, "custom_score"), value_of(groups, "accuracy"))
  importance <- function(...) permutation_importance(test, repeats = 2, ...)$importance
  expect_equal(importance(), importance(metric = "accuracy"))
})

test_that("a function that fails or is no metric is named, and the next fit works", {
  data <- linear_table(556)
  late <- function(y, estimate) if (length(y) > 8) stop("100% {no}") else mad(y - estimate)
  expect_refusals(
    compare_by(late, data) ~ "`metric` failed: 100% {no}",
    compare_by(function(truth, estimate) 1, data) ~ "direction",
    compare_by(function(truth, estimate) truth, data) ~ "one number",
    compare_by(sum, data) ~ "`metric`", compare_by("custom_loss", data) ~ "`metric`"
  )
  expect_true(compare_by("rmse", data)$beats_baseline)
})
