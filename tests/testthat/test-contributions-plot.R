test_that("a row's bars lead from the base to its prediction, and many rows are summarised", {
  table <- withr::with_seed(1, data.frame(matrix(rnorm(750), 50), y = rnorm(50)))
  model <- fit(learner_ols(), table, "y")
  found <- predict(model, table[1:4, ], type = "contributions")
  bars <- ggplot2::autoplot(found, row = 3)$data
  expect_equal(c(bars$from[1L], bars$to[13L]), c(mean(table$y), predict(model, table[3L, ])))
  expect_identical(as.character(bars$name[13L]), "3 other predictors")
  sizes <- ggplot2::autoplot(found)$data
  expect_equal(sizes$size[1L], max(colMeans(abs(found[, 1:15]))))
  expect_no_error(ggplot2::ggplot_build(ggplot2::autoplot(found, "row")))
  expect_error(plot(found, row = 5), "`row`", class = "leakguard_bad_input")
})
