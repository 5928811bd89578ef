bumps <- function(n, seed = 1) {
  withr::local_seed(seed)
  table <- data.frame(a = runif(n), b = runif(n), c = runif(n), noise = runif(n))
  table$signal <- 4 * sin(pi * table$a * table$b) + 8 * (table$c - 0.5)^2
  table$y <- table$signal + rnorm(n, sd = 0.5)
  table
}

inputs <- c("a", "b", "c", "noise")

boosted <- function(table, ..., predictors = inputs, threads = NULL) {
  fit(learner_boost(...), table, "y", predictors, seed = 1, threads = threads)
}

miss <- function(predicted, truth) sqrt(mean((predicted - truth)^2))

exact_settings <- list(row_share = 1, column_share = 1, min_leaf_size = 1)

test_that("with few distinct values, the trees are those of xgboost", {
  skip_if_not_installed("xgboost", "3.0")
  table <- bumps(600)
  table[inputs] <- round(table[inputs] * 20)
  table$a[1:100] <- NA
  x <- as.matrix(table[inputs])
  theirs <- function(y, objective) {
    settings <- list(
      objective = objective, grow_policy = "lossguide", max_leaves = 6, max_depth = 0, eta = 0.3,
      lambda = 1, min_child_weight = 0, base_score = mean(y), nthread = 1
    )
    predict(xgboost::xgb.train(settings, xgboost::xgb.DMatrix(x, label = y), 5), x)
  }
  settings <- c(exact_settings, trees = 5, learning_rate = 0.3, max_leaves = 6)
  ours <- function(table) do.call(boosted, c(list(table), settings))
  expect_equal(predict(ours(table), table), theirs(table$y, "reg:squarederror"), tolerance = 1e-5)
  table$y <- table$y > 2
  expect_equal(
    predict(ours(table), table, type = "prob")[, "TRUE"], theirs(table$y, "binary:logistic"),
    tolerance = 1e-4
  )
})

test_that("one stump gives the means on both sides of the best cut", {
  table <- data.frame(x = 1:40, y = rep(c(1, 5), c(25, 15)) + rep_len(c(-0.5, 0.5), 40))
  settings <- c(exact_settings, trees = 1, learning_rate = 1, max_leaves = 2, penalty = 0)
  model <- do.call(boosted, c(list(table, predictors = "x"), settings))
  expect_equal(predict(model, table), ave(table$y, table$x > 25), tolerance = 1e-6)
})

test_that("early stopping fits a signal closely, and stops at once on noise", {
  table <- bumps(1500)
  new <- bumps(1000, 2)
  for (random_cuts in c(FALSE, TRUE)) {
    expect_lt(miss(predict(boosted(table, random_cuts = random_cuts), new), new$signal), 0.27)
  }
  table$y <- table$y - table$signal
  model <- boosted(table)
  expect_lt(model$details$trees, 40)
  expect_lt(sd(predict(model, new)), 0.06)
  expect_identical(boosted(table, trees = 77)$details$trees, 77)
})

test_that("early stopping obeys the groups, and sees no target through a step", {
  person <- rep(1:100, each = 8)
  table <- data.frame(person, trait = rnorm(100)[person] + rnorm(800, sd = 1e-3))
  table$y <- rnorm(100)[person] + rnorm(800, sd = 0.1)
  trees <- function(...) fit(learner_boost(), table, "y", "trait", seed = 1, ...)$details$trees
  expect_gt(trees(), 300)
  expect_lt(trees(group_variable = "person"), 60)

  wide <- data.frame(matrix(rnorm(150 * 1500), 150), y = rnorm(150))
  selected <- fit(pipeline(prep_select(20), learner_boost()), wide, "y", seed = 1)
  expect_lt(selected$details$trees, 60)
  expect_gt(fit(learner_boost(), wide[c(selected$features, "y")], "y", seed = 1)$details$trees, 100)
})

test_that("missing values and levels are learned from, and an identifier is not", {
  draw <- function(n) {
    table <- data.frame(x = runif(n), shop = sample(400, n, TRUE), id = sample(1e5, n))
    absent <- runif(n) < 0.3
    table$signal <- 3 * absent + 2 * sin(table$shop^2)
    table$x[absent] <- NA
    transform(table, y = signal + rnorm(n), shop = paste0("s", shop), id = paste0("i", id))
  }
  model <- boosted(draw(6000), predictors = c("x", "shop", "id"))
  new <- draw(1000)
  expect_lt(miss(suppressWarnings(predict(model, new)), new$signal), 0.4)
})

test_that("the quantile loss covers its share, and Huber's resists outliers", {
  table <- bumps(3000)
  new <- bumps(3000, 2)
  for (level in c(0.1, 0.9)) {
    upper <- predict(boosted(table, loss = "quantile", quantile = level), new)
    expect_lt(abs(mean(new$y < upper) - level), 0.04)
  }
  table$y[1:150] <- 1e6
  expect_lt(miss(predict(boosted(table, loss = "huber"), new), new$signal), 0.3)
})

test_that("a target's offset and unit change nothing", {
  table <- bumps(300)
  plain <- predict(boosted(table, trees = 20), table)
  for (unit in c(1e-150, 1e150)) {
    moved <- transform(table, y = (y + 1e6) * unit)
    expect_equal(predict(boosted(moved, trees = 20), table) / unit - 1e6, plain, tolerance = 1e-4)
  }
  expect_equal(predict(boosted(transform(table, y = 7), trees = 3), table), rep(7, 300))
})

test_that("many classes get probabilities that sum to one", {
  model <- fit(learner_boost(), iris, "Species", seed = 1)
  probabilities <- predict(model, iris, type = "prob")
  expect_equal(unname(rowSums(probabilities)), rep(1, 150))
  expect_gt(mean(predict(model, iris) == iris$Species), 0.95)
})

test_that("a long table gives the same model on any number of threads", {
  table <- bumps(270000)
  table <- table[order(table$y), ]
  models <- lapply(1:2, function(threads) {
    boosted(table, trees = 12, learning_rate = 0.4, row_share = 0.3, threads = threads)
  })
  expect_identical(models[[1L]]$payload, models[[2L]]$payload)
  new <- bumps(1000, 2)
  expect_lt(miss(predict(models[[1L]], new), new$signal), 0.25)
})

test_that("settings that make no sense are refused", {
  refused <- function(call, text) expect_error(call, text, class = "leakguard_bad_input")
  refused(learner_boost(max_leaves = 300), "max_leaves")
  refused(learner_boost(learning_rate = 0), "learning_rate")
  refused(learner_boost(quantile = 0.9), "only with")
  refused(fit(learner_boost(loss = "huber"), iris, "Species"), "numeric target")
  expect_error(fit(learner_boost(5e5), iris, "Species"), "million", class = "leakguard_too_large")
})

test_that("a quantile of a transformed target is not corrected as a mean would be", {
  skewed <- function(seed) transform(bumps(2000, seed), y = exp(a + 2 * (y - signal)))
  median <- learner_boost(50, max_leaves = 3, loss = "quantile")
  model <- fit(median, skewed(1), "y", inputs, target_transform = "log", seed = 1)
  new <- skewed(2)
  expect_lt(abs(mean(new$y < predict(model, new)) - 0.5), 0.04)
  expect_identical(min(predict(model, new, type = "interval", level = 0.8)$lower), 0)
})

test_that("a long table's intervals come from rows that the trees did not see", {
  model <- boosted(bumps(50000), trees = 30, learning_rate = 0.5, max_leaves = 256)
  expect_identical(model$intervals$n, 2000L)
  new <- bumps(20000, 2)
  bounds <- predict(model, new, type = "interval", level = 0.8)
  expect_lt(abs(mean(new$y >= bounds$lower & new$y <= bounds$upper) - 0.8), 0.02)
})
