test_that("minima, maxima, distances and changes from the previous row are equations", {
  data <- amounts()
  ab <- c("a", "b")
  expect_equation(transform(data, y = abs(a - b)), ab, "`abs(")
  for (extreme in list(pmin, pmax)) {
    expect_identical(leaks_in(transform(data, y = extreme(a, b)))$predictor, ab)
  }
  returns <- transform(data, y = round(100 * (a / c(NA, a[-400L]) - 1), 2))
  expect_equation(returns, "a", "100 * (a / lag(a) - 1)")
  expect_no_leak(transform(returns, y = c(y[-1L], NA)))
})

test_that("a formula that holds on a share of rows warns, and a close fit does not", {
  data <- transform(amounts(), y = a + b + ifelse(c > 18, d, 0), c = NULL, d = NULL)
  expect_leak(data, c("a", "b"), "target_equation", "warn", "equals `")
  withr::local_seed(1)
  counts <- data.frame(a = rpois(2000, 20), b = rpois(2000, 20))
  counts$y <- counts$a + counts$b + round(rnorm(2000))
  for (unit in c(1, 10)) expect_no_leak(unit * counts)
})

test_that("a class that is any or all of several flags is found, and risk factors are not", {
  flags <- as.data.frame(matrix(rbinom(4000, 1, 0.1), 1000, dimnames = list(NULL, letters[1:4])))
  data <- transform(flags, y = a | b | c)
  expect_leak(data, c("a", "b", "c"), "target_any_of", "warn")
  expect_leak(transform(1 - flags, y = a & b & c), c("a", "b", "c"), "target_any_of", "warn")
  expect_no_leak(transform(data, y = runif(1000) < ifelse(y, 0.8, 0.1)))
})

test_that("a column that restates a reported one is reported too", {
  data <- transform(amounts(), e = round(log(a), 3), f = cut(a, c(0, 15, 30, Inf)))
  found <- leaks_in(data, availability = c(a = "post_outcome"))
  expect_identical(found$predictor, c("a", "e", "f"))
  expect_identical(found$severity, c("block", "warn", "warn"))
  expect_no_leak(data)
  found <- leaks_in(transform(amounts(), s = a + b), availability = c(s = "post_outcome"))
  expect_identical(found$code, c("rebuilt_leakage", "rebuilt_leakage", "declared_post_outcome"))
})

test_that("the member of a formula that came first is kept, with a note", {
  kept <- function(data, leak, honest) {
    expect_identical(unique(leaks_in(data)$predictor), leak)
    expect_identical(findings_of(compute_audit(data, "y"), "earlier_member")$predictor, honest)
  }
  data <- amounts()
  kept(with(data, data.frame(y, scheduled = a, b = a + y)), "b", "scheduled")
  kept(with(data, data.frame(y, a, margin = y - a)), "margin", "a")
  kept(with(data, data.frame(y, a, b = y / a)), "b", "a")
  data$y[1:20] <- NA
  kept(with(data, data.frame(y, a, b = a + y)), "b", "a")
})
