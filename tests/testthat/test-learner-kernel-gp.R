# The posterior mean and latent variance under a unit signal variance.
closed_form <- function(x, y, new_x, lengthscale, noise) {
  kernel <- exp(-as.matrix(dist(rbind(x, new_x)))^2 / (2 * lengthscale^2))
  old <- seq_len(nrow(x))
  inverse <- solve(kernel[old, old] + diag(noise, nrow(x)))
  between <- unname(kernel[-old, old])
  list(
    mean = drop(between %*% inverse %*% y), latent = 1 - rowSums(between %*% inverse * between),
    signal = drop(y %*% inverse %*% y) / length(y)
  )
}

test_that("two outcomes at one point give mean 40/21 and latent variance 1/21", {
  twins <- data.frame(x = c(0, 0), y = c(1, 3))
  model <- fit(learner_gp(lengthscale = 1, noise = 0.1, scale = FALSE), twins, "y")
  expect_equal(predict(model, twins), rep(40 / 21, 2))
  expect_equal(predict(model, twins, type = "sd")^2 - model$details$noise_sd^2, rep(1 / 21, 2))
  expect_equal(model$details$noise_sd^2, 0.1)
})

test_that("means and standard deviations equal the closed form", {
  new <- kernel_table(120, seed = 2)
  for (n in c(5, 64, 203, 1030, 1600)) {
    train <- kernel_table(n)
    unit <- population_sd(train$y)
    expected <- closed_form(
      scale_as(train[1:3], train[1:3]), (train$y - mean(train$y)) / unit,
      scale_as(new[1:3], train[1:3]), 1.3, 0.02
    )
    model <- fit(learner_gp(lengthscale = 1.3, noise = 0.02), train, "y")
    expect_equal(predict(model, new), mean(train$y) + unit * expected$mean, tolerance = 1e-10)
    expected_sd <- unit * sqrt(expected$latent + 0.02)
    expect_equal(predict(model, new, type = "sd"), expected_sd, tolerance = 1e-9)
  }
})

test_that("indicators stay 0 and 1, and `scale = FALSE` leaves everything as it is", {
  x <- cbind(as.matrix(iris[2:3]), model.matrix(~ Species - 1, iris))
  odd <- seq(1, 150, by = 2)
  train <- iris[odd, c(1:3, 5)]
  y <- train$Sepal.Length
  raw <- fit(learner_gp(2, 0.3, scale = FALSE), train, "Sepal.Length")
  expect_equal(predict(raw, iris[-odd, ]), closed_form(x[odd, ], y, x[-odd, ], 2, 0.3)$mean)
  x[, 1:2] <- scale_as(iris[2:3], iris[odd, 2:3])
  expected <- mean(y) + closed_form(x[odd, ], y - mean(y), x[-odd, ], 2, 0.3)$mean
  expect_equal(predict(fit(learner_gp(2, 0.3), train, "Sepal.Length"), iris[-odd, ]), expected)
})

test_that("the default noise goes with the most likely signal variance", {
  train <- kernel_table(100)
  details <- fit(learner_gp(lengthscale = 2), train, "y", seed = 1)$details
  x <- scale_as(train[1:3], train[1:3])
  y <- (train$y - mean(train$y)) / population_sd(train$y)
  expect_equal(details$signal, closed_form(x, y, x, 2, details$noise / details$signal)$signal)
})

test_that("default standard deviations cover new outcomes at any level of noise", {
  for (noise in c(0.1, 0.5, 2)) {
    table <- data.frame(a = runif(1400, -2, 2), b = runif(1400, -2, 2))
    table$y <- sin(2 * table$a) + table$b + rnorm(1400, sd = noise)
    model <- fit(learner_gp(), table[1:400, ], "y", seed = 1)
    new <- table[-(1:400), ]
    covered <- abs(new$y - predict(model, new)) < qnorm(0.95) * predict(model, new, type = "sd")
    expect_lt(abs(mean(covered) - 0.9), 0.05)
  }
})

test_that("no noise interpolates, or fails clearly on rows that coincide", {
  spaced <- data.frame(x = 1:8, y = c(3, 1, 4, 1, 5, 9, 2, 6))
  expect_equal(predict(fit(learner_gp(0.3, noise = 0), spaced, "y"), spaced), spaced$y)
  spaced$x[2] <- 1
  expect_error(fit(learner_gp(0.3, 0), spaced, "y"), "`noise`", class = "leakguard_fit_failed")
})

test_that("the stored model grows with the rows, not with their square", {
  model <- fit(learner_gp(1, 0.1), kernel_table(1000), "y")
  expect_lt(length(model$payload), 1000 * 8 * 6)
})
