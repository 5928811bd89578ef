test_that("each fold gets a group, or the error gives both counts", {
  data <- data.frame(g = rep(1:3, c(6, 1, 1)), y = c(1, 0, 1, 0, 1, 0, 1, 0))
  for (seed in 1:20) {
    folds <- split_folds(data, "y", k = 3, group_variable = "g", seed = seed)
    expect_setequal(test_sides(folds), list(1:6, 7L, 8L))
  }
  expect_split_refused(split_folds(data, "y", k = 4, group_variable = "g"), "4 folds.*3 groups")
  expect_split_refused(split_folds(data, "y", k = 9), "9 folds.*8 rows")
})

test_that("rare positives are spread over level folds", {
  data <- data.frame(y = rep(c(TRUE, FALSE), c(5, 95)))
  for (seed in 1:10) {
    tests <- test_sides(split_folds(data, "y", seed = seed))
    expect_identical(vapply(tests, function(rows) sum(data$y[rows]), 0L), rep(1L, 5))
    expect_identical(lengths(tests), rep(20L, 5))
  }
})

test_that("every repeat is a new partition into whole groups", {
  data <- patient_visits()
  folds <- split_folds(data, "class", k = 4, repeats = 3, group_variable = "patient", seed = 1)
  expect_length(folds, 12)
  for (sides in as.list(folds)) {
    expect_identical(sort(c(sides$train_idx, sides$test_idx)), 1:300)
    expect_length(on_both_sides(data$patient, sides), 0)
    expect_lt(max(abs(table(data$class[sides$test_idx]) / table(data$class) - 0.25)), 0.03)
  }
  expect_identical(tabulate(unlist(test_sides(folds))), rep(3L, 300))
  expect_gt(length(unique(test_sides(folds))), 9)
})

test_that("one group or one row per fold works", {
  data <- data.frame(g = rep(1:100, 2), y = sin(1:200))
  expect_identical(split_folds(data, "y", 100, group_variable = "g", seed = 1)$n_test, rep(2L, 100))
  expect_setequal(unlist(test_sides(split_folds(data, "y", 200, seed = 1))), 1:200)
})

test_that("time folds expand or slide, with a gap, whatever the row order", {
  data <- data.frame(t = c(12:7, 1:6), y = 1:12)
  times <- function(...) {
    folds <- split_folds(data, "y", k = 3, time_index_variable = "t", ...)
    unname(lapply(folds, function(sides) unname(lapply(sides, function(rows) sort(data$t[rows])))))
  }
  expect_identical(times(), list(list(1:3, 4:6), list(1:6, 7:9), list(1:9, 10:12)))
  expect_identical(times(gap = 1), list(list(1:2, 4:6), list(1:5, 7:9), list(1:8, 10:12)))
  expect_identical(times(window = 2)[[3]], list(8:9, 10:12))
  expect_identical(times(window = 2, gap = 1)[[3]], list(7:8, 10:12))
  expect_identical(times(gap = 8)[[1]], list(1L, 10L))
  expect_split_refused(times(gap = 9), "`gap`")
  expect_split_refused(times(window = 0.5), "`window`")
  expect_split_refused(times(repeats = 2), "`repeats`")
})

test_that("heavy ties still give every time fold rows", {
  data <- data.frame(t = c(1, 2, rep(3, 96), 4, 5), y = 1:100)
  expect_identical(split_folds(data, "y", 4, time_index_variable = "t")$n_test, c(1L, 96L, 1L, 1L))
  expect_split_refused(split_folds(data, "y", 5, time_index_variable = "t"), "need 6.*has 5")
})

test_that("time folds with groups test later rows of unseen groups", {
  data <- patient_visits()
  make <- function(f, ...) {
    f(data, "y", ..., group_variable = "patient", time_index_variable = "day", gap = 1, seed = 1)
  }
  for (sides in c(as.list(make(split_folds)), as.list(make(split_repeated_holdout, 4)))) {
    expect_length(on_both_sides(data$patient, sides), 0)
    expect_gt(as.double(min(data$day[sides$test_idx]) - max(data$day[sides$train_idx])), 1)
  }
  known <- tidy(make(split_folds, known_groups = TRUE))
  both <- tidy(make(split_folds))
  expect_identical(both$n_train + both$n_test + both$n_cost, known$n_train + known$n_test)
  data$patient <- "only"
  expect_split_refused(make(split_folds), "known_groups = TRUE")
})

test_that("repeated holdouts differ, and under time move forward", {
  splits <- split_repeated_holdout(iris, "Species", 6, 0.7, seed = 1)
  expect_length(unique(test_sides(splits)), 6)
  for (rows in test_sides(splits)) expect_identical(tabulate(iris$Species[rows]), rep(15L, 3))
  series <- data.frame(t = 1:100, y = sin(1:100))
  splits <- split_repeated_holdout(series, "y", 2, time_index_variable = "t")
  expect_identical(test_sides(splits), list(61:75, 81:100))
})

test_that("splits depend on the seed alone", {
  data <- patient_visits()
  data <- rbind(data, data[1:20, ])
  make <- function(data, ...) split_folds(data, "y", repeats = 3, group_variable = "patient", ...)
  withr::local_seed(1)
  state <- .Random.seed
  folds <- make(data, seed = 7, threads = 1)
  expect_identical(.Random.seed, state)
  expect_identical(make(data, seed = 7, threads = 3), folds)
  expect_identical(make(rev(data), seed = 7), folds)
  expect_identical(make(transform(data, patient = factor(patient)), seed = 7), folds)
  expect_false(identical(test_sides(make(data, seed = 8)), test_sides(folds)))
  expect_identical(withr::with_seed(2, make(data)), withr::with_seed(2, make(data)))
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  expect_identical(make(tibble::as_tibble(data), seed = 7), folds)
  expect_identical(make(data.table::as.data.table(data), seed = 7), folds)
})

test_that("unstratified folds ignore the target's values", {
  make <- function(y) test_sides(split_folds(data.frame(y), "y", stratify = FALSE, seed = 1))
  expect_identical(make(1:50), make(sin(1:50)))
})

test_that("counts that make no sense are refused by name", {
  for (bad in list(-1, 2.5, NA, 1e18, "3")) {
    expect_split_refused(split_folds(iris, "Species", k = bad), "`k`")
    expect_split_refused(split_folds(iris, "Species", repeats = bad), "`repeats`")
    expect_split_refused(split_folds(iris, "Species", seed = bad), "`seed`")
  }
  expect_split_refused(split_folds(iris, "Species", k = 2e9), "150 rows")
  expect_error(split_folds(iris, "Species", 150, 10000), class = "leakguard_too_large")
})
