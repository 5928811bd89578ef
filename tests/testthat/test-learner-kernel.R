# What both learners promise. Each has a file of its own for its results.

fixed_kernel_learners <- function(...) {
  list(
    learner_svm(cost = 2, gamma = 0.3, ...), learner_svm(cost = 1, kernel = "linear", ...),
    learner_gp(lengthscale = 1.5, noise = 0.05, ...)
  )
}

test_that("bad parameters are refused by name", {
  refused <- function(call, arg) expect_error(call, arg, class = "leakguard_bad_input")
  for (bad in list(-1, NA, Inf, "1", numeric())) {
    refused(learner_svm(cost = bad), "`cost`")
    refused(learner_svm(gamma = bad), "`gamma`")
    refused(learner_svm(epsilon = bad), "`epsilon`")
    refused(learner_gp(lengthscale = bad), "`lengthscale`")
    refused(learner_gp(noise = bad), "`noise`")
  }
  refused(learner_svm(cost = c(1, 0)), "`cost`")
  refused(learner_gp(lengthscale = 0), "`lengthscale`")
  refused(learner_svm(kernel = "poly"), "`kernel`")
  refused(learner_svm(gamma = 1, kernel = "linear"), "`gamma`")
  refused(learner_gp(scale = NA), "`scale`")
  refused(fit(learner_gp(), iris, "Species"), "numeric target")
})

test_that("a constant column changes nothing, even if it varies later", {
  train <- kernel_table(80)
  new <- kernel_table(10, seed = 2)
  for (learner in list(learner_svm(), learner_gp(), learner_svm(cost = 1, scale = FALSE))) {
    plain <- fit(learner, train, "y", seed = 1)
    padded <- fit(learner, cbind(train, same = 0.1, word = "x"), "y", seed = 1)
    expect_identical(predict(padded, cbind(new, same = 1:10, word = "x")), predict(plain, new))
  }
})

test_that("default widths follow the columns that vary, and given ones do not", {
  train <- cbind(kernel_table(80), same = 1)
  gamma <- fit(learner_svm(cost = 1), train, "y", seed = 1)
  expect_equal(gamma$details$gamma, as.numeric(gsub("gamma=|/p", "", gamma$chosen)) / 3)
  length <- fit(learner_gp(noise = 0.1), train, "y", seed = 1)
  expect_equal(length$details$lengthscale, as.numeric(gsub("[^0-9.]", "", length$chosen)) * sqrt(3))
  expect_identical(fit(learner_svm(1, gamma = 0.7), train, "y")$details$gamma, 0.7)
  expect_identical(fit(learner_gp(0.7, 0.1), train, "y")$details$lengthscale, 0.7)
})

test_that("the units of the target and the predictors do not matter", {
  train <- kernel_table(80)
  for (learner in fixed_kernel_learners()) {
    expected <- predict(fit(learner, train, "y"), train)
    for (unit in c(1e-150, 1e150)) {
      rescaled <- transform(train, a = a * unit, b = b + 1e9, y = (y + 1000) * unit)
      found <- predict(fit(learner, rescaled, "y"), rescaled) / unit - 1000
      expect_lt(max(abs(found - expected)), 0.01 * sd(train$y))
    }
  }
})

test_that("degenerate tables and far-off rows give finite predictions", {
  for (learner in fixed_kernel_learners()) {
    flat <- data.frame(x = 1:6, y = 2.5)
    expect_equal(predict(fit(learner, flat, "y"), flat), flat$y)
    blind <- data.frame(x = 1, y = c(2, 3, 4))
    expect_equal(predict(fit(learner, blind, "y"), blind), rep(3, 3), tolerance = 0.05)
    model <- fit(learner, kernel_table(30), "y")
    expect_true(all(is.finite(predict(model, data.frame(a = c(1e300, NA), b = -1e300, c = 0)))))
    expect_identical(predict(model, kernel_table(0)), numeric())
  }
})

test_that("a table past the limit is refused, with the limit", {
  long <- data.frame(x = seq_len(100001), y = sqrt(seq_len(100001)))
  too_large <- function(call, limit) expect_error(call, limit, class = "leakguard_too_large")
  too_large(fit(learner_gp(), long[1:100000, ], "y"), "at most 10,000 training rows")
  too_large(fit(learner_gp(1, 0.1), long[1:10001, ], "y"), "at most 10,000 training rows")
  # The tuning folds are within the limits here, and would take minutes.
  took <- system.time({
    too_large(fit(learner_gp(), long[1:10001, ], "y"), "10,000 training rows, not 10,001")
    too_large(fit(learner_svm(), long, "y"), "100,000 training rows, not 100,001")
  })
  expect_lt(took[["elapsed"]], 10)
  many <- data.frame(x = 1:505, y = factor(paste0("class ", 1:101)))
  too_large(fit(learner_svm(1, 1), many, "y"), "at most 100 classes")
})

test_that("a stack of the defaults prices used cars almost as well as their noise of 1 allows", {
  train <- used_cars(600, seed = 1)
  members <- list(svm = learner_svm(), gp = learner_gp(), forest = learner_forest())
  stack <- fit(do.call(learner_stack, members), train, "price", seed = 1)
  rmse <- function(model, test) sqrt(mean((test$price - predict(model, test))^2))
  expect_lt(rmse(stack, used_cars(300, seed = 2)), 1.18)
  many <- used_cars(3000, seed = 3)
  alone <- vapply(members, function(member) rmse(fit(member, train, "price", seed = 1), many), 0)
  expect_lt(rmse(stack, many), min(alone))
})
