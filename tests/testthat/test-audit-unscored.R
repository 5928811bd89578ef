orders <- function(n, seed) {
  withr::local_seed(seed)
  data <- data.frame(
    size = rnorm(n), age = runif(n), site = sample(c("north", "south"), n, TRUE),
    calls = rpois(n, 2), stage = sample(c("sent", "lost", "pending"), n, TRUE), fee = rexp(n)
  )
  cbind(data, y = data$size + rnorm(n))
}

lacking <- function(data, ...) {
  found <- as.data.frame(compute_audit(data, "y", ...))
  found <- found[found$code == "unknown_at_prediction", ]
  stats::setNames(found$severity, found$predictor)
}

test_that("a predictor that is absent, empty or stuck in new data is reported", {
  data <- orders(300, 1)
  new <- orders(60, 2)[1:6]
  expect_length(lacking(data, new_data = new), 0L)
  expect_identical(lacking(data, new_data = new[-6]), c(fee = "block"))
  expect_identical(lacking(data, new_data = transform(new, fee = NA)), c(fee = "block"))
  stuck <- transform(new, calls = 0, stage = "pending")
  expect_identical(lacking(data, new_data = stuck), c(calls = "warn", stage = "warn"))
  expect_identical(lacking(data, new_data = transform(new, stage = "")), c(stage = "warn"))
  expect_identical(lacking(data, new_data = new[-6], goal = "explanation"), c(fee = "info"))
  expect_error(lacking(data, new_data = iris), "none of the", class = "leakguard_bad_input")
  expect_error(lacking(data, new_data = 1), "new_data", class = "leakguard_bad_input")
})

test_that("an answer settles a sign, but not a proof", {
  new <- transform(orders(60, 2), calls = 0, fee = NULL)
  found <- lacking(orders(300, 1), new_data = new, availability = c(.default = "available"))
  expect_identical(found, c(fee = "block"))
})

test_that("one site, new labels, a quiet stretch and a few rows condemn no column", {
  data <- orders(300, 1)
  new <- orders(60, 2)
  expect_identical(lacking(data, new_data = transform(new, site = "north")), c(site = "info"))
  expect_length(lacking(data, new_data = transform(new, site = c("east", "west"))), 0L)
  expect_identical(lacking(data, new_data = transform(new[1:3, ], fee = NA)), c(fee = "info"))
  data$calls[1:80] <- 0
  expect_identical(lacking(data, new_data = transform(new, calls = 0)), c(calls = "info"))
})

test_that("rows without a target are examined too, unless they are few or lack most values", {
  data <- orders(300, 1)
  without <- function(rows, columns) `[<-`(data, rows, c("y", columns), NA)
  expect_identical(lacking(without(1:40, "fee")), c(fee = "warn"))
  expect_length(lacking(without(1:40, NULL)), 0L)
  expect_length(lacking(without(1:4, "fee")), 0L)
  expect_length(lacking(without(1:40, names(data)[1:6])), 0L)
  expect_setequal(lacking(without(1:40, names(data)[2:6])), "info")
  patchy <- without(1:60, NULL)
  patchy[1:60, 1:6][with_seed(3, matrix(runif(360) < 0.7, 60))] <- NA
  expect_length(lacking(patchy), 0L)
})

test_that("a study leaves out what its rows to score lack, and its report reproduces that", {
  data <- orders(200, 1)
  data[1:30, c("y", "calls")] <- NA
  new <- transform(orders(40, 2), fee = NULL, y = NULL)
  study <- guided_model(data, "y", models = "ols", new_data = new, seed = 1, ledger = tempfile())
  expect_setequal(study$left_out$predictor, c("fee", "calls"))
  expect_length(predict(study, new), 40L)

  folder <- withr::local_tempdir()
  run <- list(study = study, seal = study$seal, comparison = study$comparison)
  write_script(run, folder, include_data = FALSE)
  expect_identical(dir(folder), "reproduce.R")
  write_script(run, folder, include_data = TRUE)
  rerun <- new.env()
  utils::capture.output(source(file.path(folder, "reproduce.R"), local = rerun))
  expect_identical(rerun$study$predictors, study$predictors)
})
