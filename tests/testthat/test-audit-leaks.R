test_that("copies are blocked in any disguise", {
  data <- amounts()
  copies <- with(data, list(
    -y, round(log(y), 2), rank(y), y^3, as.character(y), replace(y, 1:80, a[1:80]),
    replace(sqrt(y), 1:10, sqrt(a[1:10]))
  ))
  for (copy in copies) expect_leak(cbind(data, z = copy), "z", "target_copy")
  partly <- transform(data, z = replace(y, 1:240, a[1:240] + 0.005), a = NULL)
  expect_leak(partly, "z", "target_copy", "warn", "on 40% of 400 rows")
  recoded <- transform(outcomes(), z = 7 - (y == "no"))
  expect_leak(recoded, "z", "target_copy", text = "6 means \"no\"")
})

test_that("cuts are blocked in both directions, with their cut points", {
  data <- transform(amounts(), y = round(y))
  binned <- transform(data, z = ifelse(y > 20, "hi", "lo"))
  expect_leak(binned, "z", "target_cut", text = "to 20, \"hi\" from 21")
  expect_leak(transform(data, z = c(3, 1, 2)[cut(y, c(0, 15, 30, Inf))]), "z", "target_cut")
  thresholded <- transform(data, z = y, y = y > 30)
  expect_leak(thresholded, "z", "target_cut", text = "to 30, \"TRUE\" from 31")
})

test_that("missingness and special values that give the outcome away are found", {
  data <- outcomes()
  yes <- data$y == "yes"
  expect_leak(transform(data, a = ifelse(yes, a, NA)), "a", "missingness_leakage")
  expect_leak(transform(data, a = ifelse(yes & b > 20, a, NA)), "a", "missingness_leakage", "warn")
  expect_leak(transform(data, a = ifelse(yes & b > 15, a, 0)), "a", "special_value_leakage", "warn")
  expect_leak(transform(amounts(), a = ifelse(y > 20, NA, a)), "a", "missingness_leakage")
})

test_that("a leak in a rare class is found though the sample would miss the class", {
  data <- transform(outcomes(20000L, share = 0.002), a = ifelse(y == "yes", a, NA))
  rules <- audit_ruleset(sample_rows = 200)
  expect_leak(data, "a", "missingness_leakage", text = "19,960", ruleset = rules)
})

test_that("nested categories are a leak, and unique labels are not", {
  data <- outcomes()
  expect_leak(transform(data, z = paste(y, a > 20)), "z", "nested_categories")
  expect_no_leak(transform(data, z = paste("item", a, b)))
})

test_that("an identifier that predicts the outcome is questioned, unless it is a clock", {
  data <- transform(amounts(), z = 1000 + rank(y + a / 3, ties.method = "first"), a = NULL)
  expect_leak(data, "z", "identifier_leakage", "warn")
  expect_no_leak(transform(data, day = as.Date("2020-01-01") + z))
  sorted <- transform(outcomes(), z = paste0("K", rank(y, ties.method = "first")))
  expect_leak(sorted, "z", "identifier_leakage", "warn")
})

test_that("means and ranks of the target within groups are found", {
  data <- transform(amounts(1000L), g = rep(letters[1:20], 50L))
  expect_leak(transform(data, z = ave(y, g)), "z", "target_mean_leakage")
  data$y <- data$y + rep(1:20, 50L)
  expect_leak(transform(data, z = ave(y, g, FUN = rank)), "z", "target_copy", "warn", "Within each")
})

test_that("two columns that decide the class together are found", {
  expect_leak(transform(amounts(), y = a > b), c("a", "b"), "target_comparison")
  data <- transform(outcomes(), b = ifelse(y == "yes", a, b))
  expect_leak(data, c("a", "b"), "target_comparison")
})

test_that("strong and honest predictors get a note at most", {
  for (case in list(list(women, "weight"), list(trees, "Volume"), list(iris, "Species"),
                    list(mtcars, "mpg"), list(longley, "Employed"), list(pressure, "pressure"))) {
    expect_no_leak(case[[1L]], case[[2L]])
  }
  for (seed in 1:5) {
    data <- noise_table(500L, 3L, seed)
    expect_no_leak(transform(data, y = x1 + x2 + y / 100))
    expect_no_leak(transform(data, x1 = y + x1 / 200))
    for (gap in c(4, 6, 10)) expect_no_leak(transform(data, x1 = x1 + gap * (y > 0), y = y > 0))
  }
  audit <- compute_audit(transform(noise_table(200L, 2L), x1 = y + x1 / 10), "y")
  expect_identical(findings_of(audit, "strong_predictor")$severity, "info")
})

test_that("a sticky past value is not a copy", {
  price <- with_seed(1L, 500 + cumsum(rbinom(401L, 1L, 0.15) * round(rnorm(401L, 0, 20))))
  expect_no_leak(data.frame(price = price[-1L], price_lag1 = price[-401L]), "price")
})

test_that("a leave-one-out mean is found after smoothing, rounding and dropping rows or groups", {
  others_mean <- function(y, g, weight = 0) {
    (ave(y, g, FUN = sum) - y + weight * mean(y)) / (ave(y, g, FUN = length) - 1 + weight)
  }
  data <- transform(amounts(1000L), g = rep(letters[1:20], seq(12L, 88L, 4L)))
  size <- match(data$g, letters)
  for (y in list(data$y + size, as.numeric(data$y + size > 30))) {
    data$y <- y
    data$z <- others_mean(y, data$g)
    expect_leak(data, "z", "target_mean_leakage", text = "Within each value of `g`")
    expect_identical(compute_audit(data, "y", "z")$blocks[[1L]]$code, "target_mean_leakage")
    kept <- transform(data, z = round(others_mean(y, g, 10), 3))[1:800, ]
    expect_leak(kept, "z", "target_mean_leakage")
    expect_leak(data[c("a", "z", "y")], "z", "target_mean_leakage", "warn", "has the mean of `y`")
  }
  expect_leak(transform(data, z = 1 - z), "z", "target_mean_leakage")
})

test_that("a copy in each group's own currency is found", {
  data <- transform(amounts(), g = rep(letters[1:4], 100L))
  data$z <- round(data$y * c(1.2, 0.8, 7, 110), 2)
  expect_leak(data, "z", "target_copy", "warn", "Within each value of `g`")
})
