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
  # Set once Rust is at work: on a slow machine it would fall due in R's compiler, which ignores it.
  withr::local_options(leakguard.progress = function(done, total) {
    options(leakguard.progress = NULL)
    setTimeLimit(elapsed = 0.2, transient = TRUE)
  })
  expect_true(is_time_limit(tryCatch(long_fit(), error = identity)))
  expect_s3_class(fit(learner_ols(), cars, "dist"), "leakguard_model")
})

test_that("a time limit is an error that the caller can catch, whenever it falls due", {
  skip_on_cran()
  skip_if_not_installed("callr")
  # R looks at the clock every so many steps, so each try starts at another point of that count.
  # The limit is set in the first poll, so that every try meets it while Rust is at work.
  stop_often <- function() {
    loadNamespace("leakguard")
    table <- as.data.frame(matrix(stats::rnorm(3000), ncol = 3))
    stopped <- function(steps) {
      options(leakguard.progress = function(done, total) {
        options(leakguard.progress = NULL)
        for (step in seq_len(steps)) eval(quote(identity(step)))
        setTimeLimit(elapsed = 1e-6, transient = TRUE)
      })
      leakguard::fit(leakguard::learner_forest(3000), table, "V1", threads = 1)
    }
    # A try mostly waits for R to look at the clock. `R CMD check` allows two processes.
    attempt <- function(steps) tryCatch(stopped(steps), error = conditionMessage)
    at_once <- if (.Platform$OS.type == "unix") 2L else 1L
    unlist(parallel::mclapply(7L * 1:150, attempt, mc.cores = at_once))
  }
  messages <- callr::r(stop_often)
  expect_length(messages, 150L)
  expect_match(messages, "time limit")
})

test_that("a jump out of a poll arrives where it was aimed, and the next fit works", {
  jump_by <- function(leave) {
    withr::local_options(leakguard.progress = function(done, total) leave())
    long_fit()
  }
  expect_error(jump_by(function() rlang::abort("", class = "mine")), class = "mine")
  expect_identical(withRestarts(jump_by(function() invokeRestart("out", 7)), out = identity), 7)
  expect_s3_class(fit(learner_ols(), cars, "dist"), "leakguard_model")
})

test_that("when R cannot allocate a result or expand an argument, Rust frees what it held", {
  skip_on_cran()
  skip_if_not_installed("callr")
  skip_if_not(file.exists("/proc/self/status"))
  fail_often <- function() {
    core <- asNamespace("leakguard")
    table <- data.frame(a = 1:200, y = gl(20, 10))
    model <- leakguard::fit(leakguard::learner_baseline(), table, "y")
    rows <- data.frame(a = numeric(1e6))
    column <- core$read_column(rep(1L, 5e6), "a")
    # The first column is widened to 40 MB before the second, a compact sequence, is read.
    frame <- list(n_rows = 5e6, columns = list(column, `$<-`(column, "values", 1:1e9)))
    mem.maxVSize(140)
    attempt <- function() {
      errors <- c(
        tryCatch(predict(model, rows, "prob"), error = conditionMessage),
        tryCatch(core$core(core$rs_csv, frame), error = conditionMessage)
      )
      gc()
      held <- grep("VmRSS", readLines("/proc/self/status"), value = TRUE)
      list(errors = errors, megabytes = as.double(gsub("\\D", "", held)) / 1024)
    }
    replicate(4L, attempt(), simplify = FALSE)
  }
  tries <- callr::r(fail_often)
  expect_match(unlist(lapply(tries, `[[`, "errors")), "vector memory")
  expect_lt(tries[[4L]]$megabytes - tries[[1L]]$megabytes, 60)
})

test_that("a time limit is not blamed on the code or the file that met it", {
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
