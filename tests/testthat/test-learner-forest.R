grow <- function(data, ..., trees = 50, seed = 1) {
  fit(learner_forest(trees, ...), data, target = "y", seed = seed)
}

rmse_on <- function(model, data) sqrt(mean((predict(model, data) - data$y)^2))

smooth_table <- function(n_rows, seed = 1) {
  withr::with_seed(seed, {
    table <- data.frame(matrix(stats::runif(n_rows * 6), n_rows))
    table$y <- 10 * sin(pi * table$X1 * table$X2) + 8 * table$X3 + stats::rnorm(n_rows)
    table
  })
}

test_that("test and out-of-bag errors are ranger's, for numbers and for classes", {
  skip_if_not_installed("ranger")
  train <- smooth_table(1000)
  test <- smooth_table(2000, seed = 2)
  peer <- function(...) {
    ranger::ranger(y ~ ., train, num.trees = 150, mtry = 2, num.threads = 2, seed = 1, ...)
  }
  peer_predictions <- function(model) predict(model, test, num.threads = 2)$predictions
  for (size in c(5, 60)) {
    ours <- grow(train, mtry = 2, min_node_size = size, trees = 150)
    theirs <- peer(min.node.size = size)
    their_rmse <- sqrt(mean((peer_predictions(theirs) - test$y)^2))
    expect_equal(rmse_on(ours, test), their_rmse, tolerance = 0.04)
    expect_equal(ours$details$out_of_bag[["rmse"]], sqrt(theirs$prediction.error), tolerance = 0.04)
  }
  for (n_classes in c(2, 6)) {
    train <- with_classes(smooth_table(1000), n_classes)
    forest <- fit(learner_forest(150, mtry = 2), train, "y", seed = 1, calibrate = FALSE)
    ours <- predict(forest, test, type = "prob")
    expect_equal(rowSums(ours), rep(1, nrow(test)))
    expect_lt(mean(abs(ours - peer_predictions(peer(probability = TRUE)))), 0.03)
  }
})

test_that("`mtry` is a count, a share or the square root, and never more than there are", {
  wide <- withr::with_seed(1, data.frame(matrix(stats::runif(2000), 20), y = stats::rnorm(20)))
  used <- function(mtry, data = wide) grow(data, mtry = mtry, trees = 1)$details$mtry
  expect_equal(
    vapply(list(1, 7, 0.29, 0.001, "sqrt", 500), used, 0),
    c(1, 7, 29, 1, 10, 100)
  )
  expect_equal(c(used("sqrt", wide[c(1:3, 101)]), used(NULL, wide[c(1:3, 101)])), c(1, 2))
  selecting <- pipeline(prep_select(c(2, 50)), learner_forest(5, mtry = 20))
  expect_no_warning(model <- fit(selecting, wide, "y", seed = 1))
  expect_equal(nrow(model$failures), 0)
})

test_that("`min_node_size` is the largest node left whole, and `max_depth` counts splits", {
  line <- data.frame(x = 1:40, y = (1:40)^2)
  n_leaves <- function(...) length(unique(predict(grow(line, ..., trees = 1), line)))
  expect_equal(n_leaves(min_node_size = 40), 1)
  expect_equal(n_leaves(min_node_size = 39), 2)
  expect_equal(n_leaves(min_node_size = 1, max_depth = 2), 4)
  expect_equal(n_leaves(max_depth = Inf), n_leaves())
  expect_equal(grow(line)$details$min_node_size, 5)
  expect_equal(grow(with_classes(line))$details$min_node_size, 10)
})

test_that("adjacent doubles and extreme values split correctly", {
  pairs <- list(
    1 + c(0, 1) * 2^-52, 1 + c(1, 2) * 2^-52, c(1.7e308, 1.79e308), c(-1.79e308, 1.79e308),
    c(0, 5e-324), c(-5e-324, 0)
  )
  for (pair in pairs) {
    table <- data.frame(x = rep(pair, 30), y = c(2, 4))
    expect_identical(predict(grow(table), table), table$y)
  }
  zeros <- data.frame(x = rep(c(0, -0, 1), 20), y = c(2, 4, 9))
  expect_length(unique(predict(grow(zeros), zeros)), 2)
  for (size in c(8e307, 1e-310)) {
    table <- data.frame(x = rep(1:3, 30), y = c(-2, 1, 2) * size)
    expect_equal(predict(grow(table), table) / size, table$y / size)
  }
  expect_identical(predict(grow(data.frame(x = 1:9, y = 0.1)), data.frame(x = 3)), 0.1)
})

test_that("more distinct values than ranks still find a step", {
  table <- data.frame(x = seq_len(70000), y = rep(c(2, 4), c(12345, 57655)))
  expect_equal(predict(grow(table, trees = 3), data.frame(x = c(12330, 12360))), c(2, 4))
})

test_that("a 70-level factor is split by its effects, and an unseen level gets their average", {
  table <- data.frame(k = factor(rep(1:70, 20)), y = c(10, 20))
  stumps <- grow(table, max_depth = 1, trees = 400)
  expect_identical(predict(stumps, table), table$y)
  unseen <- suppressMessages(suppressWarnings(predict(stumps, data.frame(k = "new"))))
  expect_equal(unseen, 15, tolerance = 0.05)

  table$y <- letters[as.integer(table$k) %% 5 + 1]
  expect_identical(as.character(predict(grow(table), table)), table$y)
})

test_that("an ordered factor is split along its order", {
  sizes <- c("tiny", "small", "medium", "large", "huge")
  table <- data.frame(k = ordered(rep(sizes, 20), sizes), y = c(2, 2, 9, 9, 9))
  expect_identical(predict(grow(table, max_depth = 1), table), table$y)
  table$y <- c(2, 9, 2, 9, 2)
  expect_false(identical(predict(grow(table, max_depth = 1), table), table$y))
  expect_identical(predict(grow(table), table), table$y)
  table$k <- factor(table$k, ordered = FALSE)
  expect_identical(predict(grow(table, max_depth = 1), table), table$y)
})

test_that("a wide table's model does not store every training value", {
  wide <- withr::with_seed(1, data.frame(matrix(stats::runif(1e5), 500), y = stats::rnorm(500)))
  expect_lt(length(grow(wide, trees = 5)$payload), 1e5)
})

test_that("many rare levels neither overfit nor flatter the out-of-bag error", {
  with_levels <- function(table, n_levels, effect) {
    codes <- withr::with_seed(nrow(table), sample(n_levels, nrow(table), replace = TRUE))
    table$k <- factor(codes, seq_len(n_levels))
    table$y <- table$y + effect * withr::with_seed(3, stats::rnorm(n_levels))[codes]
    table
  }
  test_error <- function(model, test) suppressMessages(suppressWarnings(rmse_on(model, test)))
  train <- smooth_table(2000)
  test <- smooth_table(3000, seed = 2)
  plain <- rmse_on(grow(train, mtry = 3, trees = 100), test)
  for (n_levels in c(400, 5000)) {
    model <- grow(with_levels(train, n_levels, 0), mtry = 4, trees = 100)
    error <- test_error(model, with_levels(test, n_levels, 0))
    expect_lt(error, 1.04 * plain)
    expect_equal(model$details$out_of_bag[["rmse"]], error, tolerance = 0.06)
  }
  # Ignoring this factor would leave an error above 5.
  model <- grow(with_levels(train, 400, 5), mtry = 4, trees = 100)
  expect_lt(test_error(model, with_levels(test, 400, 5)), 3.5)
})

test_that("the out-of-bag scores are withheld under groups and time", {
  details <- function(...) fit(learner_forest(20), visits(), "y", c("dose", "age"), ...)$details
  expect_named(details(seed = 1)$out_of_bag, c("rmse", "mae", "r2"))
  expect_null(details(group_variable = "person", seed = 1)$out_of_bag)
  expect_null(details(time_index_variable = "day", seed = 1)$out_of_bag)
})

test_that("the out-of-bag scores are withheld once every row's target has shaped a choice", {
  scores <- function(model, ...) fit(model, visits(), ...)$details$out_of_bag
  of_pipeline <- function(...) scores(pipeline(...), "y", c("dose", "age", "site"), seed = 1)
  expect_length(of_pipeline(prep_impute("mean"), learner_forest(20)), 3L)
  expect_null(of_pipeline(prep_select(1), learner_forest(20)))
  expect_null(of_pipeline(prep_target_encode(), learner_forest(20)))
  expect_null(of_pipeline(learner_forest(20, mtry = 1:2)))
  of_winner <- function(learner) {
    splits <- split_folds(visits(), "y", seed = 1)
    scores(cross_validate(learner, visits(), splits, c("dose", "age"), seed = 1))
  }
  expect_length(of_winner(learner_forest(20)), 3L)
  expect_null(of_winner(learner_forest(20, mtry = 1:2)))
})

test_that("the out-of-bag scores are withheld if the target chose a cycle of a date", {
  table <- data.frame(day = as.Date("2020-01-06") + sample(200), x = rnorm(200), flat = rnorm(200))
  table$weekly <- table$flat + 3 * (as.POSIXlt(table$day)$wday == 0L)
  grow <- function(target, ...) {
    fit(pipeline(..., learner_forest(20)), table, target, c("day", "x"), seed = 1)
  }
  chosen <- grow("weekly")
  expect_true("day_weekday" %in% chosen$features)
  expect_null(chosen$details$out_of_bag)
  expect_length(grow("flat")$details$out_of_bag, 3L)
  expect_length(grow("weekly", prep_dates())$details$out_of_bag, 3L)
})

test_that("a candidate scores the same in a grid as alone", {
  table <- with_classes(visits(), 3)
  folds <- split_folds(table, "y", k = 2, seed = 1)
  losses <- function(learner) {
    columns <- c("dose", "age", "site", "ward")
    scores <- cross_validate(list(forest = learner), table, folds, columns, seed = 1)$scores
    scores$value[scores$model == "forest" & scores$metric == "log_loss"]
  }
  grid <- losses(learner_forest(c(8, 20), list(1, 0.8), c(1, 25), list(2, NULL)))
  expect_length(grid, 32)
  expect_true(all(losses(learner_forest(8, 0.8, 25)) %in% grid))
  expect_true(all(losses(learner_forest(20, 1, 1, 2)) %in% grid))
})

test_that("the number of threads changes nothing", {
  table <- smooth_table(3000)
  table$k <- letters[seq_len(3000) %% 26 + 1]
  models <- lapply(1:2, function(n) fit(learner_forest(12), table, "y", seed = 1, threads = n))
  expect_identical(models[[1]]$payload, models[[2]]$payload)
  predictions <- predict(models[[1]], table, threads = 2)
  expect_identical(predict(models[[1]], table, threads = 1), predictions)
  expect_identical(predict(models[[1]], table[2999, ]), predictions[2999])
  expect_length(predict(models[[1]], table[0, ]), 0)
})

test_that("a forest past the limit is refused, with the number of trees that would fit", {
  expect_error(
    grow(smooth_table(10000), trees = 1e5), "`trees` to 50000",
    class = "leakguard_too_large"
  )
})

test_that("bad settings are named", {
  bad <- list(
    trees = list(0, -1, 2.5, NA, 1e18, NULL), mtry = list(0, -1, 2.5, NA, 1e18, "log2", TRUE),
    min_node_size = list(0, 2.5, NA, 1e18), max_depth = list(0, -1, 2.5, NA, 1e18)
  )
  for (arg in names(bad)) {
    for (value in bad[[arg]]) {
      expect_error(
        do.call(learner_forest, rlang::set_names(list(value), arg)), paste0("`", arg, "`"),
        class = "leakguard_bad_input"
      )
    }
  }
  expect_error(learner_forest(mtry = c("sqrt", 2)), "`list()`", fixed = TRUE)
})
