weighted <- function(data, seed = 1) {
  data$w <- withr::with_seed(seed, sample(c(1, 2, 7), nrow(data), replace = TRUE))
  data
}

repeated_by_weight <- function(data) data[rep(seq_len(nrow(data)), data$w), names(data) != "w"]

test_that("linear fits equal those of lm(), glm() and rlm() with weights", {
  skip_if_not_installed("MASS")
  data <- weighted(linear_table(501))
  data$y[1:5] <- data$y[1:5] + 20
  ours <- function(learner, rows = data) coef(fit(learner, rows, "y", weights = "w"))
  expect_equal(ours(learner_ols()), coef(lm(y ~ x1 + x2, data, weights = w)))
  robust <- MASS::rlm(y ~ x1 + x2, data, weights = w, wt.method = "case")
  expect_equal(ours(learner_huber()), coef(robust), tolerance = 1e-4)
  classes <- weighted(binary_table(502))
  expect_equal(ours(learner_logistic(), classes), coef(glm(y ~ x1 + x2, binomial, classes, w)))
  expect_equal(predict(fit(learner_baseline(), data, "y", weights = "w"), data[1, ]), with(
    data, weighted.mean(y, w)
  ))
})

test_that("whole weights act as repeated rows", {
  data <- weighted(linear_table(503, 60L))
  mean_weight <- mean(data$w)
  same <- function(ours, theirs, short = data, type = "response", tolerance = 1e-6) {
    predicted <- function(model) predict(model, short, type)
    expect_equal(
      predicted(fit(ours, short, "y", weights = "w", seed = 1)),
      predicted(fit(theirs, repeated_by_weight(short), "y", seed = 1, intervals = FALSE)),
      tolerance = tolerance
    )
  }
  same(learner_ridge(5), learner_ridge(5 * mean_weight))
  wide <- cbind(data, withr::with_seed(1, matrix(rnorm(60 * 70), 60)))
  same(learner_ridge(5), learner_ridge(5 * mean_weight), wide)
  same(learner_gp(1, 0.3, scale = FALSE), learner_gp(1, 0.3 * mean_weight, scale = FALSE))
  same(
    learner_svm(2, 0.5, scale = FALSE), learner_svm(2 / mean_weight, 0.5, scale = FALSE),
    tolerance = 0.01
  )
  three <- transform(data, y = cut(y + 3 * sin(seq_along(y)), 3))
  same(learner_logistic(2), learner_logistic(2 * mean_weight), three, "prob")
})

test_that("a forest, a classifying machine and a stack follow the heavier rows", {
  data <- withr::with_seed(1, data.frame(x = rnorm(400), y = factor(rep(c("a", "b"), 200))))
  data$w <- ifelse(data$y == "b", 9, 1)
  share <- function(learner) {
    model <- fit(learner, data, "y", weights = "w", seed = 1, calibrate = FALSE)
    mean(predict(model, data, "prob")[, "b"])
  }
  expect_equal(share(learner_forest(50, min_node_size = 200)), 0.9, tolerance = 0.03)
  expect_equal(share(learner_svm(1, 0.1)), 0.9, tolerance = 0.03)
  members <- lapply(c(low = 0, high = 1), function(level) {
    learner_custom(function(x, y, weights) level, function(model, x) rep(model, nrow(x)))
  })
  expect_equal(share(learner_stack(!!!members)), 0.9)
})

test_that("every score is weighted, and only the weights' ratios matter", {
  skip_if_not_installed("yardstick")
  data <- weighted(binary_table(504))
  seal <- seal_of(data)
  model <- fit(learner_logistic(), seal$development, "y", weights = "w", cost_ratio = 3)
  test <- open_test(seal, model)
  rows <- test$predictions
  expect_identical(rows$weight, test$data$w)
  oracle <- function(name, estimate) {
    metric <- getExportedValue("yardstick", paste0(name, "_vec"))
    metric(rows$observed, estimate, case_weights = rows$weight, event_level = "second")
  }
  expected <- c(
    auc = oracle("roc_auc", rows$prob_yes), pr_auc = oracle("average_precision", rows$prob_yes),
    log_loss = oracle("mn_log_loss", rows$prob_yes), f1 = oracle("f_meas", rows$predicted),
    precision = oracle("precision", rows$predicted), recall = oracle("recall", rows$predicted),
    balanced_accuracy = oracle("bal_accuracy", rows$predicted)
  )
  costs <- (rows$observed != rows$predicted) * ifelse(rows$observed == "yes", 3, 1)
  expected["cost"] <- weighted.mean(costs, rows$weight)
  expect_equal(test$metrics$value[match(names(expected), test$metrics$metric)], unname(expected))
  expect_equal(c(diagnose(test)$confusion), c(xtabs(weight ~ observed + predicted, rows)))

  numbers <- weighted(linear_table(505))
  splits <- split_folds(numbers, "y", seed = 1)
  compare <- function(data) cross_validate(learner_ridge(3), data, splits, weights = "w", seed = 1)
  found <- compare(numbers)
  errors <- with(found$predictions, weighted.mean((observed - predicted)^2, weight))
  expect_equal(value_of(found$estimate, "rmse"), sqrt(errors))
  expect_equal(compare(transform(numbers, w = w * 1e200))$estimate, found$estimate)
})

test_that("held-out weights shape no fit, and uneven weights widen an interval", {
  data <- weighted(linear_table(506, 300L))
  splits <- split_folds(data, "y", seed = 1)
  compare <- function(data) cross_validate(learner_ridge(30), data, splits, weights = "w", seed = 1)
  first <- function(comparison) with(comparison$predictions, predicted[split == split[1L]])
  poisoned <- data
  poisoned$w[splits[[1]]$test_idx] <- 1000
  expect_identical(first(compare(poisoned)), first(compare(data)))
  width <- function(data) with(compare(data)$estimate, (upper - lower)[metric == "mae"])
  uneven <- transform(data, w = exp(2 * sin(seq_along(w))))
  expect_gt(width(uneven), 1.2 * width(transform(data, w = 1)))
})

test_that("a study takes hardhat's weights unasked, and its coefficients are weighted", {
  skip_if_not_installed("hardhat")
  data <- weighted(linear_table(507))
  expected <- coef(lm(y ~ x1 + x2, data, weights = w))
  named <- guided_model(data, "y", goal = "explanation_confirmation", weights = "w", seed = 1)
  expect_equal(named$coefficients$table$estimate, unname(expected))
  data$w <- hardhat::frequency_weights(data$w)
  study <- guided_model(data, "y", models = "ols", seed = 1)
  expect_identical(c(study$weights, study$predictors), c("w", "x1", "x2"))
  oracle <- lm(y ~ x1 + x2, study$development, weights = as.integer(w))
  expect_equal(predict(study, study$development), unname(fitted(oracle)))
  expect_output(print(open_test(study)), "weight in `w`")
})

test_that("R learners, parsnip models, workflows and recipes get the weights", {
  skip_if_not_installed("workflows")
  skip_if_not_installed("recipes")
  data <- weighted(linear_table(508))
  expected <- unname(fitted(lm(y ~ x1 + x2, data, weights = w)))
  recipe <- recipes::recipe(y ~ x1 + x2, data) |> recipes::step_mutate(x1 = 2 * x1)
  models <- list(
    learner_custom(function(x, y, weights) lm(y ~ ., x, weights = weights), stats::predict),
    parsnip::linear_reg(), workflows::workflow(y ~ ., parsnip::linear_reg()),
    workflows::workflow(recipe, parsnip::linear_reg()), pipeline(recipe, learner_ols())
  )
  for (model in models) {
    fitted <- fit(pipeline(model), data, "y", weights = "w", intervals = FALSE)
    expect_equal(predict(fitted, data[1:2]), expected)
  }
  data$w <- hardhat::importance_weights(data$w)
  marked <- workflows::workflow(recipes::recipe(y ~ ., data), parsnip::linear_reg())
  for (model in list(marked, workflows::add_case_weights(marked, w))) {
    expect_equal(predict(fit(pipeline(model), data, "y", intervals = FALSE), data[1:2]), expected)
  }
})

test_that("weights that cannot be used are refused", {
  data <- weighted(linear_table(509))
  with_third <- function(value) fit(learner_ols(), `[<-`(data, 3, "w", value), "y", weights = "w")
  unweighted <- function(truth, estimate) mean(abs(truth - estimate))
  plain <- learner_custom(function(x, y, ...) 0, function(model, x) rep(0, nrow(x)))
  expect_refusals(
    with_third(0) ~ "zero or negative in row 3", with_third(NA) ~ "missing in row 3",
    with_third(1e101) ~ "more than 100 powers of ten",
    with_third(Inf) ~ "infinite", with_third("a") ~ "must hold numbers",
    fit(learner_ols(), data, "y", weights = "y") ~ "names the target",
    fit(learner_ols(), data, "y", weights = data$w) ~ "`weights` must be one column name",
    fit(learner_stack(plain, learner_ols()), data, "y", weights = "w") ~ "cannot use case weights",
    fit(learner_ridge(1:2), data, "y", weights = "w", metric = unweighted) ~ "`metric` cannot"
  )
  data[3, c("y", "w")] <- NA
  expect_identical(fit(learner_ols(), data, "y", weights = "w")$n_rows, 99L)
})
