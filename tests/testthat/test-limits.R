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
