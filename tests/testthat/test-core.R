long_fit <- function() {
  table <- withr::with_seed(1, as.data.frame(matrix(stats::rnorm(2e5), ncol = 10)))
  splits <- split_folds(table, "V1", repeats = 20, seed = 1)
  cross_validate(list(learner_forest(2000), learner_ols()), table, splits, seed = 1)
}

# SIGINT is the second bit of Linux's mask of ignored signals.
ignores_interrupts <- function() {
  status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
  any(grepl("^SigIgn:.*[2367abef]$", status))
}

test_that("a time limit stops a long fit, and the next fit works", {
  withr::defer(setTimeLimit())
  setTimeLimit(elapsed = 0.5, transient = TRUE)
  expect_true(is_time_limit(tryCatch(long_fit(), error = identity)))
  expect_s3_class(fit(learner_ols(), cars, "dist"), "leakguard_model")
})

test_that("a time limit is an error that the caller can catch, whenever it falls due", {
  skip_on_cran()
  skip_if_not_installed("callr")
  # R looks at the clock every so many steps, so each try starts at another point of that count.
  stop_often <- function() {
    loadNamespace("leakguard")
    table <- as.data.frame(matrix(stats::rnorm(6e4), ncol = 3))
    stopped <- function(steps) {
      for (step in seq_len(steps)) eval(quote(identity(step)))
      setTimeLimit(elapsed = 0.02, transient = TRUE)
      leakguard::fit(leakguard::learner_forest(5000), table, "V1")
    }
    vapply(7L * 1:150, function(steps) tryCatch(stopped(steps), error = conditionMessage), "")
  }
  expect_match(callr::r(stop_often), "time limit")
})

test_that("a time limit is not blamed on the code or the file that met it", {
  expired <- function(...) {
    setTimeLimit(elapsed = 0.01, transient = TRUE)
    for (step in 1:200) Sys.sleep(0.01)
  }
  expect_time_limit <- function(code) {
    error <- expect_error(code, "time limit")
    expect_no_match(class(error), "leakguard")
  }
  expect_time_limit(probe_leakage(expired, mtcars, "mpg"))
  expect_time_limit(split_folds(mtcars, expired()))
  expect_time_limit(write_file(withr::local_tempfile(), expired))
  expect_time_limit(fit(learner_custom(expired, expired), cars, "dist"))
})

test_that("a threaded fit gives the same in a forked child", {
  skip_on_os("windows")
  work <- function(...) {
    model <- fit(learner_forest(20), mtcars, "mpg", seed = 1, threads = 2)
    # One row is predicted on R's own thread, and many on a pool.
    list(model$payload, predict(model, mtcars[1, ]), predict(model, mtcars[rep(1:32, 200), ]))
  }
  here <- work()
  expect_identical(here[[2L]], here[[3L]][1L])
  expect_identical(parallel::mclapply(1:2, work, mc.cores = 2), list(here, here))
})

test_that("a saved model predicts the same in a new process", {
  skip_on_cran()
  skip_if_not_installed("callr")
  model <- fit(learner_stack(learner_ridge(), learner_forest(20)), mtcars, "mpg", seed = 1)
  path <- withr::local_tempfile()
  saveRDS(model, path)
  elsewhere <- callr::r(function(path) {
    loadNamespace("leakguard")
    stats::predict(readRDS(path), datasets::mtcars)
  }, list(path))
  expect_identical(elsewhere, predict(model, mtcars))
})

test_that("Ctrl-C stops a long fit as an interrupt, and the next fit works", {
  skip_on_cran()
  skip_if_not_installed("callr")
  skip_if(ignores_interrupts(), "A shell's background job and its children ignore Ctrl-C")
  started <- withr::local_tempfile()
  interrupted <- function(long_fit, started) {
    library(leakguard)
    options(leakguard.progress = function(done, total) file.create(started))
    c(
      tryCatch(long_fit(), interrupt = function(cause) "stopped"),
      class(fit(learner_ols(), cars, "dist"))
    )
  }
  child <- callr::r_bg(interrupted, list(rlang::set_env(long_fit, globalenv()), started))
  withr::defer(child$kill())
  while (child$is_alive() && !file.exists(started)) Sys.sleep(0.05)
  child$interrupt()
  child$wait(20000)
  expect_identical(child$get_result(), c("stopped", "leakguard_model"))
})
