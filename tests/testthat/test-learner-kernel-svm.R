# e1071 is solved far past its usual tolerance, so that the difference is our error alone.
exact_svm <- function(x, y, kernel, ...) {
  kernel <- c(rbf = "radial", linear = "linear")[[kernel]]
  e1071::svm(x, y, kernel = kernel, scale = FALSE, tolerance = 1e-7, fitted = FALSE, ...)
}

svm_learner <- function(kernel, cost, gamma, ...) {
  learner_svm(cost, if (kernel == "rbf") gamma, kernel = kernel, ...)
}

test_that("regression agrees with e1071", {
  skip_if_not_installed("e1071")
  new <- kernel_table(100, seed = 2)
  cases <- data.frame(
    kernel = c("rbf", "rbf", "rbf", "rbf", "linear"), n = c(200, 200, 200, 2200, 200),
    cost = c(0.01, 1, 30, 1, 1), epsilon = c(0.1, 0, 0.2, 0.05, 0.1)
  )
  for (case in split(cases, seq_len(nrow(cases)))) {
    train <- kernel_table(case$n)
    standardise <- function(y) (y - mean(train$y)) / population_sd(train$y)
    peer <- exact_svm(
      scale_as(train[1:3], train[1:3]), standardise(train$y), case$kernel,
      cost = case$cost, gamma = 0.4, epsilon = case$epsilon
    )
    model <- fit(svm_learner(case$kernel, case$cost, 0.4, epsilon = case$epsilon), train, "y")
    expected <- predict(peer, scale_as(new[1:3], train[1:3]))
    expect_lt(max(abs(standardise(predict(model, new)) - expected)), 0.005)
    expect_equal(model$details$support_vectors, peer$tot.nSV, tolerance = 0.05)
  }
})

test_that("`scale = FALSE` agrees with e1071 on the raw values", {
  skip_if_not_installed("e1071")
  model <- fit(learner_svm(20, 0.05, epsilon = 2, scale = FALSE), cars, "dist")
  peer <- exact_svm(cars["speed"], cars$dist, "rbf", cost = 20, gamma = 0.05, epsilon = 2)
  expect_lt(max(abs(predict(model, cars) - predict(peer, cars["speed"]))), 0.005)
})

test_that("decision values agree with e1071 for two classes and for three", {
  skip_if_not_installed("e1071")
  for (table in list(iris, droplevels(iris[51:150, ]))) {
    x <- scale_as(table[1:4], table[1:4])
    for (kernel in c("rbf", "linear")) {
      model <- fit(svm_learner(kernel, 3, 0.25), table, "Species", seed = 1)
      peer <- exact_svm(x, table$Species, kernel, cost = 3, gamma = 0.25)
      expected <- predict(peer, x, decision.values = TRUE)
      # e1071's values favour the earlier class.
      difference <- predict(model, table, type = "decision") + attr(expected, "decision.values")
      expect_lt(max(abs(difference)), 0.01)
      expect_gt(mean(predict(model, table) == expected), 0.97)
    }
  }
})

test_that("a positive decision value favours the positive class", {
  table <- droplevels(iris[1:100, ])
  for (positive in levels(table$Species)) {
    model <- fit(learner_svm(1, 0.25), table, "Species", positive = positive, seed = 1)
    expect_identical(predict(model, table, type = "decision") > 0, table$Species == positive)
  }
  three <- fit(learner_svm(1, 0.25), iris, "Species", seed = 1)
  signs <- c("versicolor/setosa" = 1, "virginica/versicolor" = -1)
  expect_identical(sign(predict(three, iris[60, ], type = "decision"))[1L, names(signs)], signs)
  regression <- fit(learner_svm(1, 1), cars, "dist")
  expect_error(predict(regression, cars, type = "decision"), class = "leakguard_bad_input")
})

test_that("probabilities are close to the true ones", {
  table <- data.frame(a = rnorm(1500), b = rnorm(1500))
  truth <- exp(cbind(0, 1.5 * table$a, 1.5 * table$b - 0.5))
  truth <- truth / rowSums(truth)
  table$y <- factor(apply(truth, 1L, function(p) sample(letters[1:3], 1L, prob = p)))
  model <- fit(learner_svm(1, kernel = "linear"), table, "y", seed = 1)
  found <- predict(model, table, type = "prob")
  expect_equal(rowSums(found), rep(1, 1500))
  expect_lt(mean(abs(found - truth)), 0.03)
})

test_that("calibration obeys the groups, so memorised groups give no confidence", {
  id <- rep(1:60, each = 5)
  x <- matrix(rnorm(60 * 6), 60)[id, ] + rnorm(300 * 6, sd = 0.05)
  table <- data.frame(x, id = id, y = factor(c("no", "yes"))[id %% 2 + 1])
  # These rows would otherwise be kept together as near copies.
  confidence <- function(...) {
    model <- fit(
      learner_svm(10, 0.5), table, "y", paste0("X", 1:6), seed = 1, group_copies = FALSE, ...
    )
    mean(apply(predict(model, table, type = "prob"), 1L, max))
  }
  expect_gt(confidence(), 0.95)
  expect_lt(confidence(group_variable = "id"), 0.75)
})

test_that("a class that a training fold lacks keeps a column of zeros", {
  table <- iris[c(rbind(1:50, 101:150), 51:60), ]
  table$day <- seq_len(nrow(table))
  splits <- split_folds(table, "Species", k = 3, time_index_variable = "day")
  run <- suppressWarnings(cross_validate(learner_svm(1, 0.25), table, splits, seed = 1))
  found <- run$predictions
  expect_true(any(found$observed == "versicolor"))
  expect_true(all(found$prob_versicolor == 0))
  expect_equal(found$prob_setosa + found$prob_virginica, rep(1, nrow(found)))
})

test_that("a class too rare to calibrate is still predicted, with a warning", {
  table <- iris[c(1, 51:150), ]
  expect_warning(
    model <- fit(learner_svm(10, 0.25), table, "Species", seed = 1),
    class = "leakguard_uncalibrated"
  )
  expect_identical(as.character(predict(model, table[1, ])), "setosa")
})

test_that("a problem that cannot converge ends with a warning", {
  learner <- learner_svm(cost = 1e12, kernel = "linear")
  expect_warning(fit(learner, kernel_table(30), "y"), class = "leakguard_not_converged")
})
