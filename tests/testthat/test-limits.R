test_that("input past each limit is refused", {
  calls <- oversized_calls()
  for (name in names(calls)) expect_error(
    calls[[name]](), class = "leakguard_too_large", label = name
  )
})
