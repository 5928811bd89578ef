# The leakage blocks and warnings, one row per predictor, sorted by it.
leaks_in <- function(data, target = "y", ...) {
  found <- as.data.frame(compute_audit(data, target, ...))
  found <- found[found$topic == "leakage" & found$severity != "info", ]
  found[order(found$predictor, method = "radix"), ]
}

# Expects just `predictors` to be reported, under one code and severity, in a message with `text`.
expect_leak <- function(data, predictors, code, severity = "block", text = NULL, ...) {
  found <- leaks_in(data, ...)
  testthat::expect_identical(found$predictor, predictors)
  testthat::expect_identical(unique(paste(found$code, found$severity)), paste(code, severity))
  if (!is.null(text)) testthat::expect_match(found$message, text, fixed = TRUE)
}

expect_no_leak <- function(data, ...) {
  testthat::expect_identical(leaks_in(data, ...)$message, character())
}

# Amounts to the cent: `y`, and `a` to `d`, all independent.
amounts <- function(n = 400L, seed = 1L) {
  draw <- function(name) round(stats::rlnorm(n, 3, 0.6), 2)
  with_seed(seed, as.data.frame(sapply(c("a", "b", "c", "d", "y"), draw, simplify = FALSE)))
}

# The same, with classes "no" and "yes" in `y`.
outcomes <- function(n = 400L, share = 0.3, seed = 1L) {
  data <- amounts(n, seed)
  data$y <- ifelse(data$y > stats::quantile(data$y, 1 - share), "yes", "no")
  data
}

expect_equation <- function(data, members, text, ...) {
  expect_leak(data, members, "target_equation", text = text, ...)
}
