# Whether rows 1 and 2 of `train` are predicted the same when they arrive as `new`.
expect_same_meaning <- function(train, new) {
  model <- fit(learner_ols(), new_table(x = train, y = c(10, 20, 40)), "y", seed = 1)
  testthat::expect_equal(
    predict(model, new_table(x = new)), predict(model, new_table(x = train))[1:2]
  )
}

test_that("labels are known in the type that a file reader gives them", {
  expect_same_meaning(c("F", "T", "M"), c(FALSE, TRUE))
  expect_same_meaning(c("007", "1.50", "x"), c(7, 1.5))
  expect_same_meaning(factor(c(0.1 + 0.2, 1e5, 2)), c(0.1 + 0.2, 1e5))
  expect_same_meaning(c("2024-01-01", "2024-01-02", "x"), as.Date("2024-01-01") + 0:1)
  expect_same_meaning(c(TRUE, FALSE, TRUE), c("true", "F"))
  expect_same_meaning(c(30, 10, 5), factor(c("30", "10")))
  expect_error(expect_same_meaning(c("01", "1", "2"), 1:2), "\"01\"", class = "leakguard_bad_input")
  expect_error(expect_same_meaning(1:3, c("1", "two")), "`x`", class = "leakguard_bad_input")
})

test_that("a day is the same day in any zone", {
  days <- c("2018-11-04", "2018-11-05", "2018-11-09")
  for (zone in c("Pacific/Auckland", "America/Los_Angeles")) {
    expect_same_meaning(as.Date(days), as.POSIXct(days[1:2], zone))
    expect_same_meaning(as.Date(days), as.POSIXct(paste(days[1:2], "23:00"), zone))
    expect_same_meaning(as.POSIXct(days, zone), as.Date(days[1:2]))
  }
  starts <- as.POSIXct(paste(days, c("01:00", "00:00", "00:00")), "America/Sao_Paulo")
  expect_same_meaning(starts, as.Date(days[1:2]))
  expect_same_meaning(as.Date(days), days[1:2])
  expect_error(expect_same_meaning(as.Date(days), c("04/11/2018", "05/11/2018")), "dates")
})

test_that("labelled codes are known with or without their labels", {
  skip_if_not_installed("haven")
  coded <- haven::labelled(c(1, 2, 3), c(low = 1, mid = 2, high = 3))
  recoded <- haven::labelled(c(2, 1), c(low = 2, mid = 1))
  for (new in list(1:2, c("1", "2"), c("low", "mid"), recoded)) expect_same_meaning(coded, new)
  expect_same_meaning(factor(1:3), coded[1:2])
  expect_same_meaning(c(1, 2, 3), coded[1:2])
  score <- haven::labelled_spss(c(99, 2, 7), c(refused = 99), na_values = 99)
  for (new in list(c(99, 2), haven::as_factor(score[1:2]))) expect_same_meaning(score, new)
})

test_that("other units are never read as those of training", {
  measured <- function(x, unit) {
    unit <- structure(list(numerator = unit, denominator = character()), class = "symbolic_units")
    structure(x, units = unit, class = "units")
  }
  expect_same_meaning(measured(1:3, "m"), measured(1:2, "m"))
  expect_error(expect_same_meaning(measured(1:3, "m"), measured(1:2, "kg")), "other units")
})

test_that("a column that was empty in training may hold anything later", {
  for (empty in list(NA, NA_real_, NA_character_)) {
    model <- fit(learner_ols(), cbind(cars, note = empty), "dist")
    for (filled in list("spring", 3, Sys.Date())) {
      expect_equal(
        predict(model, data.frame(speed = 9, note = filled)),
        predict(model, data.frame(speed = 9, note = NA))
      )
    }
  }
})

test_that("predicted classes keep the target's levels", {
  two <- iris[51:150, ]
  model <- fit(learner_logistic(penalty = 1), two, "Species")
  expect_gt(mean(predict(model, two) == two$Species), 0.9)
  expect_identical(levels(augment(model, two)$.pred), levels(iris$Species))
})

test_that("a date-time's zone is that of the column as it is read", {
  clock <- as.POSIXlt("2024-03-01 12:00:00", tz = "Asia/Tokyo")
  zone_of <- function(x) column_schema(x, read_column(x, "at"))$zone
  expect_identical(zone_of(clock), "Asia/Tokyo")
  expect_identical(zone_of(structure(0, class = c("nanotime", "integer64"))), "UTC")
})
