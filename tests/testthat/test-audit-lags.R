back <- function(x, by) c(rep(NA, by), utils::head(x, -by))
series <- with_seed(1L, {
  steps <- rnorm(340L)
  ahead <- vapply(1:300, function(at) sum(steps[at + 1:20]), 0)
  data.frame(day = as.Date("2024-01-01") + 1:300, x = rnorm(300L), y = ahead)
})
named_by <- function(code, data, ...) {
  found <- as.data.frame(compute_audit(data, "y", time_index_variable = "day", ...))
  sort(found$predictor[found$code == code])
}

test_that("a target from inside the gap is blocked under any name, and one from past it is not", {
  built <- function(gap) {
    data <- add_rolling(series, "y", 7, "day", statistic = c("mean", "sd", "max"), gap = gap)
    data <- add_lags(data, "y", 1, "day", gap = gap)
    stats::setNames(data, c(names(series), letters[1:4]))
  }
  for (gap in c(0, 12)) {
    expect_identical(named_by("unfinished_target", built(gap), gap = 13), letters[1:4])
  }
  expect_length(named_by("unfinished_target", built(13), gap = 13), 0L)
  expect_error(
    guided_model(built(0), "y", c("x", "d"), time_index_variable = "day", gap = 13),
    "not yet known", class = "leakguard_blocked"
  )
})

test_that("no question is asked about a lag that the gap rules out", {
  data <- transform(series, yesterday = back(y, 1L))
  asked <- function(gap) {
    availability_questions(data, "y", time_index_variable = "day", gap = gap, seed = 1)$predictor
  }
  expect_true("yesterday" %in% asked(0))
  expect_false("yesterday" %in% asked(13))
})

test_that("lags of classes are found within groups, by uneven outcome times", {
  panel <- with_seed(2L, {
    data <- expand.grid(day = 1:20, shop = paste0("s", 1:15))
    transform(data, known = day + sample(1:4, 300L, TRUE), y = sample(letters[1:3], 300L, TRUE))
  })
  lagged <- function(...) add_lags(panel, "y", 1, "day", "shop", ...)$y_lag1
  panel <- cbind(panel, naive = lagged(), aware = lagged(outcome_time_variable = "known"))[300:1, ]
  for (group in list("shop", NULL)) {
    found <- named_by(
      "unfinished_target", panel, outcome_time_variable = "known", group_variable = group
    )
    expect_identical(found, "naive")
  }
})

test_that("an overlapping target beside its lag is provisional, and a random walk is not", {
  provisional <- function(y, by) {
    data <- data.frame(series[c("day", "x")], y = y, earlier = back(y, by))[-(1:20), ]
    study <- guided_model(
      data, "y", time_index_variable = "day", models = "ols", seed = 1, ledger = tempfile()
    )
    glance(study)$provisional
  }
  expect_true(provisional(series$y, 1))
  expect_false(provisional(series$y, 20))
  expect_false(provisional(with_seed(3L, cumsum(rnorm(300L))), 1))
})

test_that("an event within the coming steps overlaps its neighbours too", {
  events <- with_seed(4L, runif(610L) < 0.05)
  y <- ifelse(vapply(1:600, function(at) any(events[at + 1:7]), NA), "fails", "runs")
  data <- data.frame(day = 1:600, y = y, a = back(y, 1), b = back(y, 7))
  expect_identical(named_by("overlapping_target", data), "a")
})
