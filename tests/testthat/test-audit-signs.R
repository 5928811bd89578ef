verdict_of <- function(data, name, target = "y", ...) {
  ranking <- compute_audit(data, target, ...)$ranking
  ranking$verdict[ranking$predictor == name]
}

test_that("a follow-up time warns beside a status, and the same values under a plain name do not", {
  event <- rexp(400)
  end <- runif(400, 0, 3)
  data <- data.frame(died = event < end, futime = pmin(event, end), x = rnorm(400))
  expect_identical(verdict_of(data, "futime", "died"), "warn")
  known <- c(futime = "available")
  expect_identical(verdict_of(data, "futime", "died", availability = known), "info")
  expect_identical(verdict_of(stats::setNames(data, c("died", "z", "x")), "z", "died"), "ok")
})

test_that("a close bound of the target warns, and an equally close measurement does not", {
  data <- amounts()
  late <- transform(data, a = y + a / 50)
  expect_leak(late, "a", "possible_post_outcome", "warn", "never crosses")
  expect_no_leak(transform(data, a = y + (a - b) / 50))
  expect_no_leak(iris, "Petal.Width")
})

test_that("a word count that is mostly zero in one class is a question, not a warning", {
  skip_if_not_installed("kernlab")
  spam <- get(utils::data("spam", package = "kernlab", envir = environment()))
  expect_no_leak(spam, "type")
  expect_true("remove" %in% findings_of(compute_audit(spam, "type"), "weak_sign")$predictor)
})

test_that("a suggestive name on a modest predictor is a note, and on noise nothing", {
  data <- noise_table(1000L, 3L)
  data <- with(data, data.frame(y = y + x1 + x2 / 3, x1, final_check = x2, result = x3))
  expect_identical(verdict_of(data, "final_check"), "info")
  expect_identical(verdict_of(data, "result"), "ok")
})

test_that("nearly unique text is not strong for the few labels that repeat", {
  data <- outcomes()
  data$time <- paste("at", c(1:370, which(data$y[1:370] == "yes")[1:30]))
  data$y[371:400] <- "yes"
  expect_lt(compute_audit(data, "y", "time")$ranking$association, 0.5)
})

test_that("among many classes, values that are unrecorded for a few are no leak", {
  data <- transform(amounts(600L), y = rep(letters[1:15], 40L))
  data[data$y %in% c("a", "b", "c"), c("a", "b")] <- NA
  expect_no_leak(data)
})
