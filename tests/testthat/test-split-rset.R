skip_if_not_installed("rsample")

from_rset <- function(rset, data, ...) splits_from_rset(rset, data, declare(data, "y", ...))

test_that("splits go to rsample and back with their rows and their declaration", {
  data <- patient_visits()
  folds <- split_folds(data, "y", 3, 1, "patient", "day", seed = 1, gap = 2, known_groups = TRUE)
  rset <- as_rset(folds, data)
  expect_identical(rsample::assessment(rset$splits[[1]])$y, data$y[folds[[1]]$test_idx])
  back <- from_rset(rset, data, "patient", "day")
  expect_identical(as.list(back), as.list(folds))
  expect_identical(split_declaration(back), split_declaration(folds))
  expect_error(as_rset(folds, data[300:1, ]), class = "leakguard_other_data")
})

test_that("a holdout's test rows never reach rsample's sides", {
  split <- split_holdout(iris, "Species", 0.6, 0.2, seed = 1)
  expect_identical(rsample::complement(as_rset(split, iris)$splits[[1]]), split$validation_idx)
  expect_split_refused(as_rset(split_holdout(iris, "Species"), iris), "no validation rows")
})

test_that("an rset that breaks the declaration is blocked", {
  data <- patient_visits()
  blocked <- function(regexp, ...) expect_error(from_rset(...), regexp, class = "leakguard_blocked")
  random <- rsample::vfold_cv(data, v = 3, repeats = 2)
  expect_identical(names(from_rset(random, data))[4], "Repeat2/Fold1")
  blocked("whose `patient` also trains", random, data, "patient")
  blocked("not later in `day`", random, data, NULL, "day")
  blocked("training rows too: 300 rows", rsample::apparent(data), data)
  data <- data[order(data$day), ]
  by_position <- rsample::rolling_origin(data, 100, 50, skip = 20)
  blocked("not later in `day`", by_position, data, NULL, "day")
  expect_error(from_rset(random, data), class = "leakguard_other_data")
})

test_that("what only the rset knows joins the declaration", {
  data <- patient_visits()
  data <- data[order(data$day), ]
  expect_message(splits <- from_rset(rsample::group_vfold_cv(data, patient, 3), data), "`patient`")
  expect_identical(split_declaration(splits)$group_variable, "patient")
  weekly <- rsample::sliding_period(data, day, "week", lookback = 1)
  assessed <- lapply(weekly$splits, rsample::complement)
  expect_identical(test_sides(from_rset(weekly, data, NULL, "day")), assessed)
})

test_that("repeated rows, missing targets and divided copies are dealt with", {
  data <- patient_visits()
  data$y[1:10] <- NA
  boots <- rsample::bootstraps(data, times = 2)
  expect_message(splits <- from_rset(boots, data), "used once")
  expect_identical(splits[[1]]$train_idx, setdiff(sort(boots$splits[[1]]$in_id), 1:10))
  twice <- rbind(data, data)
  expect_warning(from_rset(rsample::vfold_cv(twice, 2), twice), class = "leakguard_duplicates")
})

test_that("tune scores our folds as a direct fit does", {
  skip_if_not_installed("tune")
  skip_if_not_installed("parsnip")
  data <- patient_visits()
  folds <- split_folds(data, "y", k = 2, repeats = 2, group_variable = "patient", seed = 1)
  fits <- tune::fit_resamples(parsnip::linear_reg(), y ~ x, as_rset(folds, data))
  scores <- tune::collect_metrics(fits, summarize = FALSE)
  direct <- vapply(folds, function(sides) {
    test <- data[sides$test_idx, ]
    sqrt(mean((test$y - predict(lm(y ~ x, data[sides$train_idx, ]), test))^2))
  }, 0)
  expect_equal(scores$.estimate[scores$.metric == "rmse"], unname(direct))
})

test_that("the index is the declared time however it was written", {
  data <- data.frame(x = sin(1:40), day = as.Date("2024-01-01") + 1:40, y = cos(1:40))
  slide <- function(index) {
    rlang::inject(rsample::sliding_index(data, !!index, lookback = 19, assess_stop = 5, step = 5))
  }
  time_of <- function(rset) suppressMessages(from_rset(rset, data))$declaration$time_index_variable
  for (index in rlang::exprs(day, "day", 2, starts_with("d"))) {
    expect_identical(time_of(slide(index)), "day")
  }
  forgotten <- function(rset) structure(rset, index = quote(all_of(removed_variable)))
  expect_identical(time_of(forgotten(slide("day"))), "day")
  data$id <- 1:40
  expect_identical(time_of(forgotten(rsample::sliding_period(data, day, "week"))), "day")
  expect_split_refused(time_of(forgotten(slide("day"))), "`time_index_variable`")
})

test_that("resamples that go by the order of the rows get forward inner folds", {
  data <- data.frame(x = sin(1:60), y = cos(1:60))
  forward <- function(x, y, folds) stopifnot(!is.unsorted(folds, na.rm = TRUE))
  spy <- list(spy = learner_custom(forward, function(model, x) rep(0, nrow(x))))
  rsets <- list(
    rsample::rolling_origin(data, 30, 10, skip = 9), rsample::rolling_origin(data, 50, 10),
    rsample::sliding_window(data, lookback = 29, assess_stop = 10, step = 10)
  )
  for (rset in rsets) {
    expect_identical(cross_validate(spy, data, rset, target = "y", seed = 1)$best$model, "spy")
  }
  expect_null(from_rset(rsample::vfold_cv(data, 3), data)$declaration$row_order)
})
