flagged <- function(data, code, target = "y", ...) {
  findings_of(compute_audit(data, target, ...), code)$predictor
}

test_that("Cars93 has two identifiers, a skewed target and outliers", {
  skip_if_not_installed("MASS")
  audit <- compute_audit(MASS::Cars93, "Price")
  expect_equal(findings_of(audit, "identifier")$predictor, c("Make", "Model"))
  expect_match(findings_of(audit, "target_skew")$message, "skewness 1.51")
  expect_match(findings_of(audit, "target_outliers")$message, "61.9.*Huber")
  expect_false("split" %in% as.data.frame(audit)$topic)
})

test_that("labels are identifiers; measurements, counts and years are not", {
  data <- transform(
    noise_table(200L, 1L),
    a = sample(200), b = sample(7001:7250, 200), c = paste0("k", 1:200), userId = sample(1e9, 200),
    d = rpois(200, 5000), e = round(rlnorm(200, 11)), f = 1801:2000, dose = 1:200,
    g = as.Date("2024-01-01") + 1:200, h = sample(letters, 200, TRUE)
  )
  expect_setequal(flagged(data, "identifier"), c("a", "b", "c", "userId"))
  expect_length(flagged(datasets::women, "identifier", "weight"), 0L)
  expect_length(flagged(datasets::longley, "identifier", "Employed"), 0L)
  expect_length(flagged(data[c("a", "y")], "identifier"), 0L)
  long <- transform(noise_table(30000L, 1L), a = sample(30000), b = sample(3e5, 30000, TRUE))
  expect_equal(flagged(long, "identifier"), "a")
})

test_that("constants, free text and numbers as text each get their own finding", {
  data <- transform(
    noise_table(6000L, 1L),
    one = 1, none = NA, level = factor("a", c("a", "b")), once = c(1, rep(0, 5999)),
    ticked = sample(c("Y", NA), 6000, TRUE), comma = paste0(1:6000, ",5"),
    note = paste("the caller asked about order", 1:6000),
    answer = sample(c("I agree with most of this", "I agree with none of this"), 6000, TRUE)
  )
  found <- findings_of(
    compute_audit(data, "y"), c("constant", "free_text", "looks_numeric", "identifier")
  )
  expect_mapequal(
    split(found$predictor, found$code),
    list(constant = c("level", "none", "one"), free_text = "note", looks_numeric = "comma")
  )
})

test_that("rescaled and recoded predictors are redundant, and merely correlated ones are not", {
  data <- noise_table(300L, 4L)
  data <- transform(data, fall = -exp(x1), near = x2 + x3 / 2)
  data$kind <- letters[1L + (data$x4 > 0) + (data$x4 > 1)]
  data$code <- match(data$kind, c("b", "c", "a"))
  expect_setequal(flagged(data, "redundant"), c("x1", "fall", "kind", "code"))
  loose <- audit_ruleset(redundant_correlation = 0.85)
  expect_true("near" %in% flagged(data, "redundant", ruleset = loose))
})

test_that("the target's gaps, shape and rare classes are reported", {
  about <- function(y, ...) {
    found <- as.data.frame(compute_audit(data.frame(x = sin(seq_along(y)), y = y), "y", ...))
    stats::setNames(found$message, found$code)[found$topic == "target"]
  }
  normal <- qnorm(ppoints(200))
  expect_length(about(normal), 0L)
  expect_match(about(c(normal, NA, NA))[["missing_target"]], "2 of 202 rows")
  expect_match(about(-exp(normal))[["target_skew"]], "left tail")
  expect_match(about(1e300 * exp(normal))[["target_skew"]], "logarithm")
  expect_named(about(c(normal, -9, 9)), "target_outliers")
  expect_length(about(c(normal, -9, 9), ruleset = audit_ruleset(outlier_distance = 10)), 0L)
  expect_named(about(rep(3, 20)), "constant_target")
  expect_match(about(rep(c("a", "b", "c"), c(50, 50, 3)))[["rare_class"]], "\"c\" \\(3\\)")
  expect_match(about(rep(c("a", "b"), c(980, 20)))[["rare_class"]], "Accuracy")
  expect_length(about(rep(letters, 20)), 0L)
})

test_that("tiny and empty columns do not upset the rules", {
  for (n in 1:12) {
    data <- transform(noise_table(n, 4L), t = seq_len(n), gone = NA_character_, g = "a")
    expect_s3_class(compute_audit(data, "y", row_order_meaningful = TRUE), "leakguard_audit")
    expect_s3_class(compute_audit(data, "y", character(), FALSE, "t", 4), "leakguard_audit")
  }
})
