# Visits of 40 patients over 30 days, with a class and a number to predict.
patient_visits <- function(n = 300, seed = 1) {
  withr::local_seed(seed)
  data.frame(
    patient = paste0("p", sample(40, n, replace = TRUE, prob = 1 / (3:42))),
    day = as.Date("2024-01-01") + sample(30, n, replace = TRUE),
    x = rnorm(n),
    class = sample(c("a", "b", "c"), n, replace = TRUE, prob = 3:1),
    y = rexp(n)
  )
}

test_sides <- function(splits) unname(lapply(splits, `[[`, "test_idx"))

# The values of `x` that are on both sides of a split.
on_both_sides <- function(x, sides) intersect(x[sides$train_idx], x[sides$test_idx])

expect_split_refused <- function(object, regexp) {
  testthat::expect_error(object, regexp, class = "leakguard_bad_input")
}
