random_design <- function(n, seed) {
  withr::with_seed(seed, {
    data <- data.frame(
      a = rnorm(n), b = rexp(n), count = sample(20L, n, TRUE), flag = runif(n) < 0.4,
      f = factor(sample(letters[1:3], n, TRUE)), text = sample(c("p", "q"), n, TRUE),
      w = runif(n, 0.2, 3)
    )
    data$y <- 1 + data$a - 2 * data$b + as.integer(data$f) + rt(n, 2)
    data
  })
}

expect_like_rlm <- function(ours, theirs, tolerance = 1e-8) {
  testthat::expect_equal(coef(ours), coef(theirs), tolerance = tolerance)
  testthat::expect_equal(ours$s, theirs$s, tolerance = tolerance)
  testthat::expect_equal(ours$w, theirs$w, tolerance = tolerance)
  testthat::expect_equal(residuals(ours), residuals(theirs), tolerance = tolerance)
  testthat::expect_equal(fitted(ours), fitted(theirs), tolerance = tolerance)
  testthat::expect_equal(vcov(ours), vcov(theirs), tolerance = tolerance)
  testthat::expect_equal(ours$iterations, length(theirs$conv))
}

test_that("the steps end where rlm's do", {
  data <- data.frame(x = 1:10, y = c(2.1, 3.9, 6.2, 7.8, 10.1, 12.2, 13.8, 16.1, 18, 60))
  robust <- huber_regression(y ~ x, data)
  expect_equal(unname(coef(robust)), c(-0.042003857, 2.019385761), tolerance = 1e-8)
  expect_equal(robust$s, 0.19193755, tolerance = 1e-7)
})

test_that("Cars93 gives rlm's fit and weight summary", {
  skip_if_not_installed("MASS")
  formula <- Price ~ Horsepower + Fuel.tank.capacity + EngineSize + AirBags
  ours <- huber_regression(formula, MASS::Cars93)
  theirs <- MASS::rlm(formula, MASS::Cars93)
  expect_like_rlm(ours, theirs)
  expected <- c(n = 93, downweighted = 22, share = 0.237, min_weight = 0.128, median_weight = 1)
  expect_equal(round(unlist(huber_weight_summary(ours)), 3), expected)
  expect_equal(round(unlist(huber_weight_summary(theirs)), 3), expected)
})

test_that("every kind of formula agrees with rlm", {
  skip_if_not_installed("MASS")
  formulas <- list(
    y ~ ., y ~ 1, y ~ a - 1, y ~ 0 + a + f, y ~ f + a + text + count + flag, y ~ b:a + a + f * b,
    y ~ f:text + count + text + f, exp(y / 50) ~ log(b) + poly(a, 3) + ordered(f),
    y ~ a + offset(b), y ~ I(a^2) + a + f:b
  )
  for (i in seq_along(formulas)) {
    data <- random_design(150 + i, seed = i)
    ours <- huber_regression(formulas[[i]], data)
    theirs <- MASS::rlm(formulas[[i]], data)
    expect_like_rlm(ours, theirs)
    expect_equal(predict(ours, data[5:9, ]), fitted(theirs)[5:9])
  }
})

test_that("weights, subset, na.action and k agree with rlm", {
  skip_if_not_installed("MASS")
  data <- random_design(200, seed = 1)
  data$a[c(3, 50)] <- NA
  data$f[7] <- NA
  cutoff <- 3
  ours <- huber_regression(y ~ a + f, data, w, count > cutoff, na.action = na.exclude, k = 2)
  theirs <- MASS::rlm(y ~ a + f, data, w, subset = count > cutoff, na.action = na.exclude, k = 2)
  expect_like_rlm(ours, theirs)
  expect_equal(weights(ours), weights(theirs))
  data$w[1:5] <- 0
  expect_warning(ours <- huber_regression(y ~ b, data, w), class = "leakguard_zero_weights")
  expect_like_rlm(ours, MASS::rlm(y ~ b, data, w))
})

test_that("many blocks agree with rlm, and with any number of threads", {
  skip_if_not_installed("MASS")
  data <- random_design(40001, seed = 2)
  ours <- huber_regression(y ~ a + b + f, data, threads = 3)
  expect_like_rlm(ours, MASS::rlm(y ~ a + b + f, data))
  alone <- huber_regression(y ~ a + b + f, data, threads = 1)
  fields <- c("coefficients", "w", "covariance_root")
  expect_identical(alone[fields], ours[fields])
})

test_that("ill-conditioned designs and gross outliers stay accurate", {
  skip_if_not_installed("MASS")
  ours <- huber_regression(Employed ~ ., longley, max_iterations = 100)
  expect_like_rlm(ours, MASS::rlm(Employed ~ ., longley, maxit = 100), 1e-7)
  data <- random_design(1500, seed = 3)
  data$near <- data$a + 1e-5 * data$b
  for (formula in list(y ~ a + near, y ~ poly(b, 7, raw = TRUE))) {
    expect_like_rlm(huber_regression(formula, data), MASS::rlm(formula, data), 1e-6)
  }
  data[1:2, c("a", "y")] <- list(c(1e5, 1e5), c(1e9, -1e9))
  expect_like_rlm(huber_regression(y ~ a + b, data), MASS::rlm(y ~ a + b, data), 1e-6)

  exact <- huber_regression(y ~ t, data.frame(t = 1.7e9 + 0:9, y = 3 + 2 * (0:9)))
  expect_equal(coef(exact)[["t"]], 2, tolerance = 1e-13)
  expect_equal(exact$w, rep(1, 10))
})

test_that("the units of the data do not matter", {
  plain <- huber_regression(mpg ~ wt, mtcars)
  for (unit in c(1e-200, 1e200)) {
    scaled <- huber_regression(I(mpg * unit) ~ I(wt * unit), mtcars)
    expect_equal(unname(coef(scaled)) / c(unit, 1), unname(coef(plain)))
    expect_equal(scaled$w, plain$w)
  }
})

test_that("degenerate data gives finite results", {
  zero <- huber_regression(y ~ x, data.frame(x = 1:10, y = 0))
  expect_equal(unname(c(coef(zero), zero$s, vcov(zero), confint(zero))), numeric(11))
  expect_equal(zero$w, rep(1, 10))

  two <- huber_regression(Sepal.Length ~ Species, iris[1:100, ])
  expect_named(coef(two), c("(Intercept)", "Speciesversicolor"))

  data <- transform(mtcars, twin = wt)
  expect_warning(
    twins <- huber_regression(mpg ~ wt + twin + hp, data), "`twin`",
    class = "leakguard_aliased"
  )
  single <- huber_regression(mpg ~ wt + hp, data)
  expect_equal(coef(twins)[-3], coef(single))
  expect_equal(vcov(twins)[-3, -3], vcov(single))
  expect_true(is.na(coef(twins)[["twin"]]))
  expect_equal(predict(twins, data), fitted(single))

  expect_warning(wide <- huber_regression(mpg ~ ., mtcars[1:4, ]), "too few rows")
  expect_equal(unname(fitted(wide)), mtcars$mpg[1:4])
  expect_output(print(summary(wide)), "on 0 degrees")
})

test_that("running out of steps is a warning", {
  expect_warning(
    robust <- huber_regression(stack.loss ~ ., stackloss, max_iterations = 1),
    class = "leakguard_not_converged"
  )
  expect_false(robust$converged)
})

test_that("a saved fit holds what predicting needs and no more", {
  fit_within <- function(through_call, large = numeric(2e5), degree = 2) {
    force(large)
    formula <- mpg ~ poly(wt, degree)
    if (through_call) {
      do.call(huber_regression, list(formula, mtcars))
    } else {
      huber_regression(formula, mtcars)
    }
  }
  for (through_call in c(FALSE, TRUE)) {
    robust <- fit_within(through_call)
    bytes <- serialize(robust, NULL)
    expect_lt(length(bytes), 3e4)
    expect_equal(predict(unserialize(bytes), mtcars), fitted(robust))
  }
})

test_that("bad input is named", {
  refused <- function(code, name) expect_error(code, name, class = "leakguard_bad_input")
  refused(huber_regression(~wt, mtcars), "`formula`")
  refused(huber_regression(mpg ~ absent, mtcars), "absent")
  refused(huber_regression(mpg ~ wt, as.matrix(mtcars)), "`data`")
  refused(huber_regression(Species ~ ., iris), "`Species`")
  refused(huber_regression(mpg ~ log(am), mtcars), "`log\\(am\\)`")
  refused(huber_regression(Ozone ~ Wind, airquality, na.action = na.pass), "`Ozone`")
  refused(huber_regression(mpg ~ wt, mtcars, weights = -hp), "`weights`")
  refused(huber_regression(mpg ~ wt, mtcars, subset = hp < 0), "No rows")
  refused(huber_regression(mpg ~ 0, mtcars), "nothing to estimate")
  refused(huber_regression(mpg ~ wt, mtcars, k = 0), "`k`")
  refused(huber_regression(Sepal.Length ~ Species, iris[1:50, ]), "`Species`")
  refused(huber_weight_summary(lm(mpg ~ wt, mtcars)), "`fit`")
  ids <- data.frame(y = 1:6000, id = as.character(1:6000))
  expect_error(huber_regression(y ~ id, ids), "`id`", class = "leakguard_too_large")
})
