local_owner <- function(envir = parent.frame()) {
  withr::defer(for (job in app_pool$jobs) app_cancel_job(job), envir)
  app_owner(local_site(envir = envir), FALSE)
}

test_that("a job runs in another process, with the package's options", {
  withr::local_options(leakguard.threads = 1L)
  task <- function() list(Sys.getpid(), getOption("leakguard.threads"))
  environment(task) <- baseenv()
  found <- NULL
  app_start_job(local_owner(), "Asking", task, list(), function(value) found <<- value)
  finish_jobs()
  expect_false(found[[1L]] == Sys.getpid())
  expect_identical(found[[2L]], 1L)
})

test_that("an owner's jobs take turns, and Stop ends the process", {
  owner <- local_owner()
  jobs <- lapply(1:3, \(at) app_start_job(owner, "Sleeping", Sys.sleep, list(600), stop, slot = at))
  expect_match(app_job_progress(jobs[[3L]])$text, "waiting")
  worker <- jobs[[1L]]$worker
  wait_until(what = "the start", function() {
    app_advance_job(jobs[[1L]])
    worker$get_state() == "busy"
  })
  app_stop_job(jobs[[1L]])
  expect_false(worker$is_alive())
  app_advance_job(jobs[[3L]])
  expect_false(is.null(jobs[[3L]]$worker))
  expect_null(shiny::isolate(owner$news$failure))
})

test_that("a worker that dies is reported, and the next job runs", {
  owner <- local_owner()
  app_start_job(owner, "Leaving", quit, list("no"), stop)
  finish_jobs()
  expect_match(shiny::isolate(owner$news$failure), "^Leaving failed. Its R process ended")
  found <- NULL
  app_start_job(owner, "Adding", sum, list(1, 2), function(value) found <<- value)
  finish_jobs()
  expect_identical(found, 3)
})
