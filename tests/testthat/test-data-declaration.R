test_that("a declaration names columns that exist, each in a possible role", {
  data <- patient_visits()
  expect_split_refused(split_folds(data), "`target`")
  expect_split_refused(declare(data, "Y"), "Did you mean `y`")
  expect_split_refused(declare(data, "y", "y"), "`group_variable` names the target")
  expect_split_refused(declare(data, "y", predictors = c("x", "y")), "`predictors`")
  expect_split_refused(declare(data, "y", known_groups = TRUE), "`time_index_variable`")
  expect_split_refused(declare(data, "y", gap = 1), "`time_index_variable`")
  expect_split_refused(declare(data, "y", block_size = 1), "`coordinates`")
  expect_split_refused(declare(data, "y", coordinates = "x"), "two columns")
  expect_split_refused(declare(data, "y", coordinates = c("x", "class")), "`class`")
  expect_identical(default_predictors(data, declare(data, "y", "patient", "day")), c("x", "class"))
})

test_that("a gap is read in the units of the time column", {
  week <- as.difftime(1, units = "weeks")
  gap <- function(t, gap) declare(data.frame(t, y = 1:3), "y", NULL, "t", gap = gap)$gap
  expect_identical(gap(as.Date("2024-01-01") + 1:3, week), 7)
  expect_identical(gap(as.POSIXct("2024-01-01", "UTC") + 1:3, week), 7 * 86400)
  expect_identical(gap(as.difftime(1:3, units = "hours"), 2), 7200)
  expect_split_refused(gap(1:3, week), "Give a number")
  expect_split_refused(gap(1:3, -1), "`gap`")
})

test_that("a bare column name, and an unknown or missing argument, are named", {
  refused <- function(call, text) expect_error(call, text, class = "leakguard_bad_input")
  refused(split_folds(chickwts, weight), "`target` must be a column name in quotes")
  refused(split_holdout(chickwts, "weight", group_variable = feed), "`group_variable`")
  refused(add_lags(ChickWeight, "weight", 1, Time), "`time_index_variable`")
  refused(mask_target(chickwts, weight), "`target`")
  refused(fit(learner_ols(), chickwts, "weight", groups = "feed"), "Unknown argument: `groups`")
  refused(target_encode(chickwts, "weight", "feed", newdata = chickwts), "`newdata`")
  refused(target_encode(chickwts, "weight"), "`columns`")
  refused(fit(learner_ols(), target = "weight"), "`data`")
  refused(seal_test(chickwts), "`split`")
  refused(restore_target(chickwts), "`vault`")
})

test_that("the default side of a block has two digits", {
  side <- function(width) {
    declare(data.frame(a = c(0, width), b = 0, y = 1:2), "y", coordinates = c("a", "b"))$block_size
  }
  expect_equal(vapply(c(0.0617, 50, 6170, 4999), side, 0), c(0.0012, 1, 120, 100))
})
