test_that("one threshold serves the study, its test, its diagnostics and its saved model", {
  study <- guided_model(loans(511), "y", models = "logistic", cost_ratio = 10, seed = 1)
  expect_equal(study$threshold, 1 / 11)
  expect_identical(study$comparison$threshold, study$model$threshold)
  test <- open_test(study)
  flagged <- test$predictions$prob_bad >= study$threshold
  expect_gt(sum(flagged), 100L)
  expect_identical(test$predictions$predicted == "bad", flagged)
  expect_equal(value_of(test$metrics, "recall"), mean(flagged[test$data$y == "bad"]))
  found <- diagnose(test)
  expect_equal(sum(found$confusion[, "bad"]), sum(flagged))
  expect_identical(found$threshold$threshold, rep(study$threshold, 2))
  expect_identical(found$threshold$in_use, c(TRUE, TRUE))
  expect_identical(diagnose(study, cost_ratio = 2)$threshold$in_use, FALSE)
  loaded <- load_pipeline(save_pipeline(test, withr::local_tempfile()))
  expect_identical(predict(loaded, test$data) == "bad", flagged)
  expect_identical(augment(loaded, test$data)$.pred == "bad", flagged)
  expect_equal(diagnose(loaded, data = test$data)$confusion, found$confusion)
  for (result in list(study, study$comparison, test, loaded, found)) {
    expect_output(print(result), "positive class is `bad`")
  }
  # At these costs, the better of flagging all and flagging none is to flag all.
  expect_equal(with(test$metrics, baseline[metric == "cost"]), mean(test$data$y == "good"))
})

test_that("a wanted recall holds on new rows, for either positive class", {
  data <- loans(512, 4000L)
  new <- loans(513, 20000L)
  for (positive in c("bad", "good")) {
    model <- fit(learner_logistic(), data, "y", positive = positive, recall = 0.8, seed = 1)
    expect_equal(mean(predict(model, new)[new$y == positive] == positive), 0.8, tolerance = 0.04)
  }
})

test_that("a wanted recall is reached where the predictions take two values", {
  for (seed in 1:8) {
    data <- withr::with_seed(seed, {
      flag <- stats::rbinom(1000L, 1L, 0.5)
      data.frame(flag, y = factor(stats::rbinom(1000L, 1L, 0.15 + 0.35 * flag)))
    })
    model <- fit(learner_logistic(), data, "y", recall = 0.3, seed = 1)
    expect_identical(as.character(predict(model, data.frame(flag = 0:1))), c("0", "1"))
  }
})

test_that("costs for a common class that nobody named are questioned, once", {
  data <- transform(loans(524, 300L), y = as.character(y))
  study <- function(...) guided_model(data, "y", models = "logistic", cost_ratio = 5, seed = 1, ...)
  expect_length(grep("`positive = \"bad\"`", capture_warnings(study())), 1L)
  expect_silent(study(positive = "good"))
})

test_that("the rows overrule Bayes' threshold where the probabilities are wrong", {
  new <- loans(515, 20000L)
  cost <- function(flagged) mean(ifelse(new$y == "bad", 10 * !flagged, flagged))
  model <- fit(
    distorted_learner(overconfident), loans(514), "y",
    cost_ratio = 10, calibrate = FALSE, seed = 1
  )
  expect_lt(model$threshold, 0.02)
  expect_lt(cost(predict(model, new) == "bad"), 1.05 * cost(attr(new, "risk") >= 1 / 11))
})

test_that("calibration mends wrong probabilities, keeps their order, and leaves right ones", {
  data <- loans(516)
  new <- loans(517, 5000L)
  calibrated <- function(distort) {
    fit(distorted_learner(distort), data, "y", calibrate = TRUE, seed = 1)
  }
  model <- calibrated(overconfident)
  given <- predict(model, new, "prob")[, "bad"]
  expect_lt(mean(abs(given - attr(new, "risk"))), 0.02)
  expect_false(is.unsorted(given[order(attr(new, "risk"))]))
  expect_lt(model$calibration$log_loss_after, 0.7 * model$calibration$log_loss_before)
  expect_null(calibrated(identity)$calibration)
  expect_null(fit(distorted_learner(overconfident), data, "y")$calibration)
})

test_that("a model that is selected on its own calls keeps them", {
  data <- loans(523)
  balanced <- distorted_learner(function(p) stats::plogis(stats::qlogis(p) + 2))
  compare <- function(...) cross_validate(balanced, data, split_folds(data, "y", seed = 1), ...)
  expect_null(compare(metric = "balanced_accuracy")$calibration)
  expect_false(is.null(compare(metric = "auc")$calibration))
})

test_that("a forest is calibrated out of bag, with two classes or many", {
  sharp <- function(seed, n_classes) {
    data <- withr::with_seed(seed, as.data.frame(matrix(rnorm(1500 * 12), 1500)))
    transform(data, y = cut(V1, c(-Inf, seq_len(n_classes - 1) - 1, Inf)))
  }
  for (n_classes in 2:3) {
    new <- sharp(2, n_classes)
    loss <- function(...) {
      model <- fit(learner_forest(60, mtry = 1), sharp(1, n_classes), "y", seed = 1, ...)
      given <- predict(model, new, "prob")
      expect_equal(rowSums(given), rep(1, 1500))
      -mean(log(given[cbind(1:1500, as.integer(new$y))]))
    }
    expect_lt(loss(), 0.6 * loss(calibrate = FALSE))
  }
})

test_that("a split's own outcomes shape neither its calibration nor, under time, the past's", {
  data <- transform(loans(518), day = 1:2000)
  learner <- distorted_learner(overconfident)
  compare <- function(data, ...) {
    cross_validate(learner, data, split_folds(data, "y", seed = 1, ...), recall = 0.8, seed = 1)
  }
  timed <- compare(data, time_index_variable = "day")
  poisoned <- data
  poisoned$y[1901:2000] <- "bad"
  moved <- compare(poisoned, time_index_variable = "day")
  expect_false(identical(moved$calibration, timed$calibration))
  expect_identical(moved$predictions$prob_bad, timed$predictions$prob_bad)
  found <- compare(data)
  raw <- with(found$summary, pooled[model == "custom" & metric == "log_loss"])
  expect_lt(value_of(found$estimate, "log_loss"), 0.7 * raw)
  expect_gt(value_of(found$estimate, "log_loss"), found$calibration$log_loss_after)
})

test_that("sealed rows shape nothing that is stored with the model", {
  stored <- function(data, ...) {
    data <- transform(data, day = seq_along(y))
    study <- guided_model(
      data, "y", setdiff(names(data), c("y", "day")),
      time_index_variable = "day", seed = 1, ledger = tempfile(), ...
    )
    study$model$payload
  }
  data <- loans(519, 1000L)
  poisoned <- data
  poisoned[801:1000, c("y", "debt")] <- list(rev(data$y[801:1000]), 100 + 1:200)
  models <- list(distorted_learner(overconfident))
  decided <- function(data) stored(data, models = models, recall = 0.8)
  expect_identical(decided(poisoned), decided(data))
  data <- poisoned <- fanning_table(520, 500L)
  poisoned$y[401:500] <- 1e6 + 1:100
  expect_identical(stored(poisoned, models = "ols"), stored(data, models = "ols"))
})

test_that("a comparison's winner can be given another threshold, which is another look", {
  seal <- seal_of(loans(521))
  rows <- seal$development
  splits <- split_folds(rows, "y", seed = 1)
  comparison <- cross_validate(learner_logistic(), rows, splits, recall = 0.9, seed = 1)
  expect_identical(fit(comparison, rows)$threshold, comparison$threshold)
  expect_false(identical(fit(comparison, rows[-1, ])$threshold, comparison$threshold))
  open_test(seal, fit(comparison, rows, threshold = 0.3, calibrate = FALSE))
  other <- fit(comparison, rows, cost_ratio = 4, calibrate = FALSE)
  expect_identical(other$decision$recall, NULL)
  expect_error(open_test(seal, other), class = "leakguard_second_look")
})

test_that("settings that make no sense are refused", {
  data <- cbind(loans(522, 200L), site = 1)
  with_settings <- function(...) fit(learner_logistic(), data, "y", ...)
  expect_refusals(
    with_settings(recall = 0.8, threshold = 0.2) ~ "Give one",
    with_settings(recall = 80) ~ "`recall`",
    with_settings(cost_ratio = 0) ~ "`cost_ratio`", with_settings(threshold = NA) ~ "`threshold`",
    with_settings(metric = "cost") ~ "needs `cost_ratio`",
    fit(learner_ols(), cars, "dist", cost_ratio = 2) ~ "is numeric",
    fit(learner_ols(), cars, "dist", calibrate = TRUE) ~ "needs classes",
    fit(learner_forest(), iris, "Species", recall = 0.5) ~ "has 3",
    with_settings(group_variable = "site", recall = 0.8) ~ "out-of-fold"
  )
})

test_that("with no other split to set a threshold on, a split's own outcomes do not set it", {
  table <- data.frame(x = rnorm(1200), day = 1:1200)
  table$y <- factor(table$x + rnorm(1200) > 1)
  folds <- split_folds(table, "y", time_index_variable = "day", seed = 1)[1L]
  comparison <- cross_validate(learner_logistic(1), table, folds, "x", recall = 0.8, seed = 1)
  found <- comparison$predictions
  ranked <- found[order(-found$prob_TRUE), ]
  n_called <- which(cumsum(ranked$prob_TRUE) >= 0.8 * sum(ranked$prob_TRUE))[1L]
  expect_equal(
    comparison$estimate$value[comparison$estimate$metric == "recall"],
    sum(ranked$observed[seq_len(n_called)] == "TRUE") / sum(ranked$observed == "TRUE")
  )
})

test_that("a comparison's intervals are not reused under other weights", {
  table <- transform(mtcars[c("mpg", "wt")], w = 1)
  folds <- split_folds(table, "mpg", seed = 1)
  comparison <- cross_validate(learner_ols(), table, folds, weights = "w", seed = 1)
  table$w <- table$mpg^2
  reused <- fit(comparison, table)
  comparison$ready <- NULL
  expect_identical(reused$payload, fit(comparison, table)$payload)
})

test_that("a rebalanced forest predicts the true rate by default", {
  table <- data.frame(x = rnorm(3000), z = rnorm(3000))
  table$y <- factor(table$x + rnorm(3000) > 1.7)
  forest <- pipeline(prep_rebalance("up"), learner_forest(30))
  model <- fit(forest, table[1:1500, ], "y", seed = 1)
  predicted <- predict(model, table[-(1:1500), ], type = "prob")[, "TRUE"]
  expect_equal(mean(predicted) / mean(table$y == "TRUE"), 1, tolerance = 0.15)
})

test_that("a stack calibrates by default if a member rebalances, whatever it is selected by", {
  table <- data.frame(x = rnorm(1500), z = rnorm(1500))
  table$y <- factor(table$x + rnorm(1500) > 1.7)
  calibration <- function(..., calibrate = NULL) {
    forests <- lapply(c(one = 10, other = 12), \(trees) pipeline(..., learner_forest(trees)))
    stack <- do.call(learner_stack, forests)
    fit(stack, table, "y", metric = "accuracy", calibrate = calibrate, seed = 1)$calibration
  }
  expect_false(is.null(calibration(prep_rebalance("up"))))
  expect_null(calibration(prep_rebalance("up"), calibrate = FALSE))
  expect_null(calibration())
})
