test_that("input past each limit is refused", {
  calls <- oversized_calls()
  for (name in names(calls)) expect_error(
    calls[[name]](), class = "leakguard_too_large", label = name
  )
})

test_that("a call that needs more memory than there is gives an error, and R lives on", {
  skip_on_cran()
  skip_if_not_installed("callr")
  skip_if_not(nzchar(Sys.which("prlimit")), "Capping memory needs Linux's prlimit")
  # Memory that this process has freed would not count towards the cap, so a new one is started.
  outcomes <- callr::r(function(helper) {
    library(leakguard)
    source(helper, local = TRUE)
    calls <- c(hungry_calls(), modest = function() function() fit(learner_ols(), cars, "dist"))
    vapply(calls, function(make) outcome_with_memory(make(), 150), "")
  }, list(normalizePath(test_path("helper-memory.R"))))
  expect_identical(outcomes[outcomes != "refused"], c(modest = "result"))
})

test_that("R survives everyday calls however little memory is left", {
  skip_on_cran()
  skip_if_not_installed("callr")
  skip_if_not(nzchar(Sys.which("prlimit")), "Capping memory needs Linux's prlimit")
  outcomes <- callr::r(function(helper) {
    library(leakguard)
    source(helper, local = TRUE)
    set.seed(1)
    n <- 3e5
    data <- data.frame(x = matrix(rnorm(5 * n), n), y = rnorm(n), t = sample(n), g = n:1 %/% 10)
    calls <- list(
      function() compute_audit(data, "y"),
      function() audit_split(data[1:2e5, ], data[-(1:2e5), ], "y"),
      function() add_rolling(data, "y", 5, "t", "g")
    )
    lapply(calls, outcomes_until_result, megabytes = 5 * 1.5^(0:14))
  }, list(normalizePath(test_path("helper-memory.R"))))
  for (found in outcomes) {
    expect_setequal(setdiff(found, "no memory"), c("refused", "result"))
  }
})
