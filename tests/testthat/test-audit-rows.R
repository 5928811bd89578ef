row_findings <- function(data, codes, target = "y", ...) {
  findings_of(compute_audit(data, target, ...), codes)
}
copy_codes <- c("duplicates", "near_duplicates")

test_that("copies are found, and coincidences are not", {
  data <- noise_table(300L, 5L)
  copied <- transform(data[c(1:300, 1:40), ], source = c(1:300, 1:40) + 0.5)
  expect_match(row_findings(copied, copy_codes)$message, "^40 of 340 rows")
  expect_equal(nrow(row_findings(copied, copy_codes, group_variable = "source")), 0L)
  expect_equal(nrow(row_findings(sign(data), copy_codes)), 0L)
})

test_that("near copies are found beyond chance", {
  data <- noise_table(400L, 6L)
  near <- rbind(data, jittered(data[1:50, ]))
  expect_match(row_findings(near, copy_codes)$message, "About 2\\d% of the rows have a near copy")
  edited <- rbind(data, transform(data[1:50, ], x3 = 0))
  expect_equal(row_findings(edited, copy_codes)$code, "near_duplicates")
  near$source <- c(1:400, 1:50)
  expect_equal(nrow(row_findings(near, copy_codes, group_variable = "source")), 0L)
  along_a_curve <- transform(data, x2 = x1^2, x3 = x1^3, x4 = exp(x1), x5 = -x1, x6 = sin(x1))
  for (clean in list(data, round(data, 1L), exp(2 * data), along_a_curve)) {
    expect_equal(nrow(row_findings(clean, "near_duplicates")), 0L)
  }
  long <- noise_table(10000L, 6L)
  long <- rbind(long, jittered(long[1:2000, ]))
  expect_equal(row_findings(long, copy_codes)$code, "near_duplicates")
})

test_that("a repeated entity is found under any name, and a category is not", {
  entity <- function(...) row_findings(..., codes = "undeclared_group")
  chicks <- as.data.frame(datasets::ChickWeight)
  expect_equal(entity(chicks, target = "weight")$predictor, "Chick")
  expect_equal(entity(chicks, target = "weight", predictors = "Time")$predictor, "Chick")
  expect_equal(nrow(entity(chicks, target = "weight", group_variable = "Chick")), 0L)
  expect_equal(entity(chicks, target = "weight", time_index_variable = "Time")$severity, "info")

  withr::local_seed(1)
  for (n_units in c(60L, 6000L)) {
    unit <- rep(sample(n_units), each = 5L)
    data <- transform(noise_table(5L * n_units, 2L), k = unit)
    data$age <- sample(20:80, n_units, TRUE)[unit]
    data$y <- data$y + rnorm(n_units)[unit] + data$age / 20
    expect_equal(entity(data)$predictor, "k")
  }
  data <- transform(noise_table(600L, 1L), town = sample(state.name[1:30], 600, TRUE))
  data$v <- rpois(600, 90)
  data$y <- data$y + data$v / 5 + nchar(data$town) / 3
  expect_equal(nrow(entity(data)), 0L)
  data$patient <- sample(200, 600, TRUE)
  expect_match(entity(data)$message, "group_variable = \"patient\"", fixed = TRUE)
})

series <- transform(noise_table(200L, 1L), day = as.Date("2024-01-01") + 0:199, y = cumsum(y))
time_codes <- c(
  "undeclared_time", "row_order", "time_order", "time_gaps", "too_few_seasons", "missing_time"
)

test_that("time that splits would ignore is pointed out", {
  code <- function(...) row_findings(..., codes = time_codes)$code
  expect_equal(code(series), "undeclared_time")
  expect_equal(code(transform(series, day = format(day))), "undeclared_time")
  expect_equal(code(series[c("x1", "y")]), "row_order")
  plain <- noise_table(200L, 1L)
  expect_length(code(transform(plain, birth_date = series$day)), 0L)
  expect_length(code(plain[order(plain$y), ]), 0L)
  expect_equal(code(plain, row_order_meaningful = TRUE), "undeclared_time")
  expect_equal(code(plain, seasonal_period = 12), "undeclared_time")
  expect_true("too_few_seasons" %in% code(plain, row_order_meaningful = TRUE, seasonal_period = 99))
})

test_that("declared time is checked for order, gaps and seasons", {
  about <- function(data, ...) {
    found <- row_findings(data, time_codes, time_index_variable = "day", ...)
    stats::setNames(found$message, found$code)
  }
  expect_length(about(series, seasonal_period = 7), 0L)
  expect_named(about(series, seasonal_period = 365), "too_few_seasons")
  expect_match(about(series[c(2, 1, 3:200), ])[["time_order"]], "row 2 (2024-01-01)", fixed = TRUE)
  expect_match(about(series[-(11:15), ])[["time_gaps"]], "skips 5 .* 2024-01-10 to 2024-01-16")
  expect_named(about(transform(series, day = replace(day, 200L, NA))), "missing_time")
  expect_length(about(series[!format(series$day, "%u") %in% 6:7, ]), 0L)
  months <- seq(series$day[1L], by = "month", length.out = 200L)
  for (times in list(months, as.integer(format(months, "%Y%m")), cumsum(exp(series$x1)))) {
    expect_length(about(transform(series, day = times)), 0L)
  }
})

test_that("predictors that look ahead are told from lags and early indicators", {
  shift <- function(x, by) x[replace(seq_along(x) + by, seq_along(x) + by < 1L, NA)]
  window <- function(x, sides) as.vector(stats::filter(x, rep(1 / 7, 7), sides = sides))
  features <- function(data) {
    y <- data$y
    cbind(
      data,
      a = shift(y, 2L), b = round(window(y, 2), 2L), c = window(y, 1), d = y - shift(y, -1L),
      lag = shift(y, -1L), trailing = shift(window(y, 1), -1L), hint = shift(y, 1L) + data$x1
    )
  }
  found <- row_findings(features(series), "look_ahead", time_index_variable = "day")
  leaky <- function(...) {
    found <- as.data.frame(compute_audit(..., target = "y"))
    sort(unique(found$predictor[found$topic == "leakage" & found$severity != "info"]))
  }
  expect_match(found$message[found$predictor == "a"], "exactly from `y` 2 steps later")
  expect_match(found$message[found$predictor == "b"], "3 steps earlier to 3 steps later")
  expect_false(any(c("lag", "trailing", "hint") %in% found$predictor))
  present <- transform(series, now = y + 0.1 * shift(y, -1L))
  found <- row_findings(present, "look_ahead", time_index_variable = "day")
  expect_match(found$message, "exactly from `y` in the same row")
  expect_true(all(letters[1:4] %in% leaky(features(series), row_order_meaningful = TRUE)))

  shops <- lapply(1:3, function(shop) {
    features(transform(noise_table(200L, 1L, shop), day = series$day, shop = letters[shop]))
  })
  panel <- do.call(rbind, shops)
  found <- row_findings(panel[order(panel$x1), ], "look_ahead", time_index_variable = "day")
  expect_true(all(c("a", "b", "c") %in% found$predictor))
  expect_false(any(c("lag", "trailing", "hint") %in% found$predictor))
})

test_that("findings do not depend on the order of rows or columns, or on threads", {
  data <- noise_table(7000L, 4L)
  data <- rbind(data, jittered(data[1:900, ], 0.001), data[901:1000, ])
  data <- transform(data, y = exp(y), twin = 2 * x1, user = as.integer(100 * abs(x2)), one = 1)
  ours <- function(data, threads) {
    found <- as.data.frame(compute_audit(data, "y", threads = threads))
    as.list(found[found$topic != "leakage", ])
  }
  first <- ours(data, 1L)
  expect_true(all(c(copy_codes, "undeclared_group", "redundant", "target_skew") %in% first$code))
  expect_identical(ours(data[sample(nrow(data)), sample(ncol(data))], 2L), first)
})

test_that("near copies are found in whichever region of a long table they lie", {
  data <- noise_table(10000L, 6L)
  for (side in c(-1, 1)) {
    oversampled <- rbind(data, jittered(data[side * data$x1 > 1, ]))
    expect_equal(row_findings(oversampled, copy_codes)$code, "near_duplicates")
  }
})

test_that("running means and totals are found if they include the present, and only then", {
  over <- function(k, f) {
    function(y, w) {
      vapply(seq_along(y), function(t) f(y[max(1, t - k + 1):t], w[max(1, t - k + 1):t]), 0)
    }
  }
  running <- list(
    mean = function(y, w) cumsum(y) / seq_along(y), total = function(y, w) cumsum(y),
    rounded = function(y, w) round(cumsum(y) / seq_along(y), 1),
    thousands = function(y, w) cumsum(y) / 1000,
    weighted = function(y, w) cumsum(w * y) / cumsum(w), revenue = function(y, w) cumsum(w * y),
    recent = function(y, w) cumsum(seq_along(y) * y) / cumsum(seq_along(y)),
    smoothed = function(y, w) Reduce(function(s, v) 0.95 * s + 0.05 * v, y, accumulate = TRUE),
    to_date = function(y, w) ave(y, (seq_along(y) - 1) %/% 7, FUN = cumsum),
    nine = over(9, function(y, w) mean(y)), ninety = over(90, function(y, w) sum(y)),
    by_volume = over(5, weighted.mean)
  )
  withr::local_seed(1)
  for (length in c(12L, 360L)) {
    for (y in list(20 + 3 * rnorm(360), cumsum(rnorm(360, 0.2)), rbinom(360, 1, 0.4))) {
      data <- data.frame(shop = 0:359 %/% length, t = 1:length, y, w = runif(360, 1, 9))
      data$sensor <- y + rnorm(360, sd = 0.2)
      for (name in names(running)) {
        each <- lapply(split(data, data$shop), function(it) running[[name]](it$y, it$w))
        data[[name]] <- unsplit(each, data$shop)
        data[[paste0("old_", name)]] <- unsplit(lapply(each, \(x) c(NA, x[-length])), data$shop)
      }
      found <- leaks_in(data[sample(360), ], time_index_variable = "t", group_variable = "shop")
      expect_identical(setdiff(names(running), found$predictor), character())
      expect_true(all(found$predictor[found$code == "look_ahead"] %in% names(running)))
    }
  }
})
