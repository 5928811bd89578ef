values_of <- function(x) as.double(unclass(read_column(x, "x")$values))

test_that("every class of duration is read in seconds", {
  skip_if_not_installed("lubridate")
  skip_if_not_installed("data.table")
  seconds <- c(4325, NA, 60)
  durations <- list(
    lubridate::seconds_to_period(seconds), lubridate::dseconds(seconds),
    data.table::as.ITime(seconds), I(as.difftime(seconds / 60, units = "mins")),
    structure(seconds, units = "secs", class = c("hms", "difftime"))
  )
  for (x in durations) {
    expect_identical(read_column(x, "x")$meaning, "duration")
    expect_equal(values_of(x), seconds)
  }
  long <- lubridate::period(years = 1, months = 2, days = 3)
  expect_equal(values_of(long), lubridate::period_to_seconds(long))
  span <- lubridate::interval("2024-01-01", "2024-02-01")
  expect_error(read_column(span, "x"), "<Interval>", class = "leakguard_bad_input")
})

test_that("classes that only change the display are read through", {
  for (x in list(I(c(1, 2)), ts(c(1, 2)), matrix(c(1, 2)), table(c("a", "b", "b")))) {
    expect_identical(values_of(x), c(1, 2))
  }
  moment <- as.POSIXlt("2024-01-01 12:00", tz = "Asia/Tokyo")
  expect_identical(values_of(moment), as.double(as.POSIXct(moment)))
})

test_that("an unknown class is refused by name, also after rows are set aside", {
  table <- cars
  table$speed <- structure(table$speed, class = "furlongs")
  refused <- function(code, text) expect_error(code, text, class = "leakguard_bad_input")
  refused(fit(learner_ols(), table, "dist"), "`speed`.*<furlongs>")
  refused(guided_model(table, "dist", models = "ols", ledger = tempfile()), "<furlongs>")
  table$speed <- structure(cbind(time = cars$speed, status = 1), class = "Surv")
  refused(fit(learner_ols(), table, "speed"), "survival")
})

test_that("classes survive in a process that has not loaded their packages", {
  for (package in c("callr", "bit64", "haven", "lubridate")) skip_if_not_installed(package)
  table <- data.frame(big = bit64::as.integer64(c(5, -1, NA)))
  table$score <- haven::labelled_spss(c(3, 99, 5), na_values = 99)
  table$clock <- lubridate::seconds_to_period(c(4000, 70, 1))
  path <- withr::local_tempfile()
  saveRDS(table, path)
  read <- callr::r(args = list(path), function(path) {
    package <- asNamespace("leakguard")
    rows <- package$take_rows(readRDS(path), 2:1)
    lapply(package$read_frame(rows, names(rows))$columns, function(x) as.double(x$values))
  })
  expect_identical(read, list(c(-1, 5), c(NA, 3), c(70, 4000)))
})

test_that("case weights are no predictor", {
  table <- cars
  table$w <- structure(cars$dist, class = c("hardhat_importance_weights", "hardhat_case_weights"))
  for (predictors in list(NULL, "speed")) {
    model <- fit(learner_ols(), table, "dist", predictors)
    expect_identical(model$weights, "w")
    expect_identical(model$predictors, "speed")
  }
  expect_error(fit(learner_ols(), table, "dist", "w"), "case weights")
})
