test_that("missingness stays visible to a linear model, as it does to lm with an indicator", {
  table <- withr::with_seed(1, data.frame(a = rnorm(60), noise = rnorm(60)))
  table$y <- table$a + table$noise + 5 * (1:60 <= 12)
  table[1:12, c("a", "noise")] <- NA
  table$noise <- table$a^2
  model <- fit(learner_ols(), table, "y")
  expect_identical(model$features, c("a", "a_missing", "noise"))
  filled <- transform(table, gap = is.na(a))
  filled[1:12, c("a", "noise")] <- 0
  expect_equal(predict(model, table), unname(fitted(lm(y ~ ., filled))))

  imputed <- fit(pipeline(prep_impute(), learner_ols()), table, "y")
  expect_identical(imputed$features, c("a", "noise"))
  expect_identical(fit(learner_ols(), table[-(1:8), ], "y")$features, c("a", "noise"))
})

test_that("a missing category gets an indicator too", {
  train <- data.frame(k = rep(c("a", "b", NA), c(7, 6, 5)))
  later <- data.frame(k = c("new", NA, "b"))
  seen <- prepared_by(prep_impute(indicators = TRUE), train = train, new_data = later)
  expect_identical(seen$new_x$k_missing, c(0, 1, 0))
})

test_that("a learner that takes missing values gets no imputation", {
  expect_false(any(grepl("impute", capture.output(print(learner_boost())))))
  table <- data.frame(a = c(rep(NA, 40), 1:81), y = rep(c(10, 0.5), c(40, 81)))
  model <- fit(learner_boost(100, 0.3), table, "y", seed = 1)
  expect_equal(predict(model, data.frame(a = c(NA, 41))), c(10, 0.5), tolerance = 0.01)
})
