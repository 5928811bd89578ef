# Sizes at which the linear learners change their method.

test_that("fits that are factorised in strips agree with lm, on any number of threads", {
  for (p in c(70, 300, 1100)) {
    data <- noisy_table(2 * p, p)
    expected <- coef(lm(y ~ ., data))
    found <- coefficients_of(learner_ols(), data, threads = 1)
    expect_equal(found[names(expected)], expected)
    expect_identical(coefficients_of(learner_ols(), data, threads = 3), found)
  }
  wide <- noisy_table(300, 700)
  z <- scale(predictors_of(wide), scale = population_sd(predictors_of(wide)))
  kernel <- tcrossprod(z)
  expected <- mean(wide$y) + kernel %*% solve(kernel + diag(50, 300), wide$y - mean(wide$y))
  expect_equal(predict(fit(learner_ridge(50), wide, "y"), wide), as.vector(expected))
})

test_that("aliased columns are told from nearly aliased ones, as lm tells them", {
  for (p in c(6, 150)) {
    data <- noisy_table(900, p)
    data$z_sum <- data$X1 - 3 * data$X2
    data$z_twin <- data$X3
    for (noise in c(0, 1e-5, 1e-2)) {
      data$z_near <- data$X4 + data$X5 + noise * sin(seq_len(900))
      peer <- lm(y ~ ., data)
      found <- expect_warning(model <- fit(learner_ols(), data, "y"), class = "leakguard_aliased")
      named <- vapply(names(coef(peer)), grepl, NA, conditionMessage(found), fixed = TRUE)
      expect_identical(named, is.na(coef(peer)))
      expect_equal(predict(model, data), unname(fitted(peer)), tolerance = 1e-7)
    }
  }
})

test_that("logistic fits of many rows and coefficients end at their minimum", {
  # Rows, columns, classes and penalty: with and without a sample, and Newton's last steps.
  sizes <- list(c(2e4, 8, 14, 0), c(8e4, 8, 14, 0), c(8e4, 8, 14, 2), c(8e4, 19, 17, 2))
  for (size in sizes) {
    data <- noisy_classes(size[1], size[2], size[3])
    for (rows in list(data, data[order(data$y), ])) {
      expect_silent(model <- fit(learner_logistic(size[4]), rows, "y"))
      expect_lt(logistic_slope(model, rows, size[4]) / size[1], 1e-6)
    }
  }
})

test_that("separation is still found after the quasi-Newton steps", {
  data <- noisy_classes(2e4, 8, 14)
  data$X8 <- as.double(data$y == "c")
  expect_warning(fit(learner_logistic(), data, "y"), class = "leakguard_separation")
})

test_that("what a sample of the rows misses does not change a logistic fit", {
  n <- 1e5
  data <- data.frame(a = rnorm(n), b = rnorm(n))
  data$y <- rbinom(n, 1, plogis(data$a - data$b))
  # The sample is the first of every twelve blocks, and holds none of these rows.
  missed <- 5001:5200
  tables <- list(
    rare = transform(data, c = replace(0 * a, missed, 1)),
    aliased_in_sample = transform(data, c = replace(a + b, missed, rnorm(200))),
    outlier = transform(
      data,
      a = replace(a, 5001, 1e4), b = replace(b, 5001, 5e3), y = replace(y, 5001, 0)
    )
  )
  for (table in tables) {
    expect_silent(model <- fit(learner_logistic(), table, "y"))
    theirs <- coef(glm(y ~ ., binomial, table, control = list(epsilon = 1e-14)))
    expect_equal(model$details$coefficients, theirs, tolerance = 1e-7, ignore_attr = TRUE)
  }
  huge <- transform(data, a = replace(a, 5001, 1e200))
  expect_error(fit(learner_logistic(), huge, "y"), class = "leakguard_fit_failed")
  aliased <- transform(data, c = a + b)
  expect_warning(fit(learner_logistic(), aliased, "y"), class = "leakguard_aliased")
  separated <- transform(data, c = replace(0 * a, c(1, missed), 1), y = replace(y, c(1, missed), 1))
  expect_warning(fit(learner_logistic(), separated, "y"), class = "leakguard_separation")
})
