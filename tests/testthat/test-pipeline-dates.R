weekly_sales <- function(n = 210L, seed = 1) {
  withr::with_seed(seed, {
    table <- data.frame(day = as.Date("2023-01-02") + seq_len(n) - 1L, x = rnorm(n))
    table$y <- seq_len(n) / 20 + 3 * (seq_len(n) %% 7L == 0L) + table$x + rnorm(n, sd = 0.5)
    table
  })
}

test_that("calendar parts are those of R's own calendar, on the column's own clock", {
  for (zone in c("UTC", "America/New_York", "Australia/Lord_Howe")) {
    at <- .POSIXct(c(seq(-3e8, 2e9, length.out = 300), 1710054000 + 1800 * (-4:400)), zone)
    at <- .POSIXct(round(as.double(at)), zone)
    seen <- prepared_by(prep_dates(cycles = FALSE), train = data.frame(at = at))$new_x
    clock <- as.POSIXlt(at)
    expect_equal(seen$at_hour, clock$hour + clock$min / 60 + clock$sec / 3600)
    expect_equal(seen$at_weekday, (clock$wday + 6) %% 7 + 1)
    expect_equal(seen$at_day_of_month, clock$mday)
    expect_equal(seen$at_day_of_year, clock$yday + 1)
  }
})

test_that("only the cycles that training covers are made, and a missing date is filled", {
  names_of <- function(day) names(prepared_by(prep_dates(), train = data.frame(d = day))$x)
  start <- as.Date("2024-01-01")
  expect_identical(names_of(start + 0:9), "d")
  workdays <- start + rep(7 * 0:3, each = 5L) + 0:4
  expect_identical(names_of(workdays), c("d", "d_tue", "d_wed", "d_thu", "d_fri"))
  quarters <- seq(start, by = "quarter", length.out = 9L)
  expect_identical(names_of(quarters), c("d", "d_apr", "d_jul", "d_oct"))
  seen <- prepared_by(prep_dates(), train = data.frame(d = start + c(0:400, NA)))
  expect_equal(seen$x$d_year_sin1[1:366], sin(2 * pi * (0:365) / 366))
  expect_false(anyNA(seen$new_x))
  expect_error(fit(pipeline(prep_dates("speed"), learner_ols()), cars, "dist"), "as.Date")
})

test_that("under time a model follows the trend and the season, as lm does when told of them", {
  table <- weekly_sales()
  model <- fit(learner_ols(), table[1:150, ], "y", time_index_variable = "day")
  oracle <- lm(y ~ x + day + weekdays(day), table[1:150, ])
  expect_equal(predict(model, table[151:210, ]), unname(predict(oracle, table[151:210, ])))
  expect_identical(model[c("predictors", "inputs")], list(predictors = "x", inputs = "day"))
  expect_output(print(model), "also reads the declared day")
  expect_error(predict(model, table["x"]), "`day`", class = "leakguard_bad_input")

  table$day <- seq_len(210L)
  counted <- fit(learner_ols(), table[1:150, ], "y", time_index_variable = "day")
  expect_equal(predict(counted, table[151:210, ]), predict(model, weekly_sales()[151:210, ]))
})

test_that("the time stays out if it shows nothing, or if the predictors are named", {
  table <- weekly_sales()
  named <- fit(learner_ols(), table, "y", "x", time_index_variable = "day")
  expect_equal(coef(named), coef(lm(y ~ x, table)))
  table$y <- table$x + weekly_sales(seed = 2)$x
  idle <- fit(learner_ols(), table, "y", time_index_variable = "day")
  expect_equal(predict(idle, table["x"]), unname(fitted(lm(y ~ x, table))))
  expect_named(prepared_by(train = table, time_index_variable = "day")$x, "x")
})
