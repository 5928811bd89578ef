test_that("odd tables and arguments give a result or a classed error", {
  outcomes <- vapply(1:420, odd_outcome, "")
  expect_setequal(outcomes, c("result", "classed error"))
})

test_that("a damaged model gives predictions or a classed error", {
  for (model in stored_models(test_path("fixtures", "format-1"))) {
    outcomes <- vapply(1:100, damaged_outcome, "", model = model, new_data = visits()[1:5, ])
    expect_setequal(outcomes, c("result", "classed error"))
  }
})
