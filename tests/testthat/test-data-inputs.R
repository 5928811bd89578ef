test_that("a known group is a predictor from the comparison to the saved file", {
  panel <- withr::with_seed(1, {
    panel <- expand.grid(shop = 101:115, week = 1:24)
    panel$x <- rnorm(360)
    transform(panel, y = rnorm(15, sd = 3)[shop - 100] + x + rnorm(360, sd = 0.5))
  })
  study <- guided_model(
    panel, "y",
    group_variable = "shop", time_index_variable = "week", known_groups = TRUE, models = "ols",
    seed = 1, ledger = tempfile()
  )
  test <- open_test(study)
  oracle <- unname(predict(lm(y ~ x + factor(shop), study$development), test$data))
  expect_equal(test$predictions$predicted, oracle)
  expect_lt(glance(study$comparison)$value, 0.65)
  path <- save_pipeline(test, tempfile())
  expect_equal(predict(load_pipeline(path), transform(test$data, shop = factor(shop))), oracle)
  expect_identical(permutation_importance(test, seed = 1)$predictor[1L], "shop")

  new_shops <- fit(
    learner_ols(), panel, "y",
    group_variable = "shop", time_index_variable = "week", known_groups = FALSE
  )
  expect_identical(new_shops$inputs, "week")
})

test_that("a table of a time and a target alone can be studied", {
  series <- withr::with_seed(1, data.frame(t = 1:150, y = (1:150) / 10 + rnorm(150, sd = 0.5)))
  study <- guided_model(
    series, "y",
    time_index_variable = "t", models = "ols", seed = 1, ledger = tempfile()
  )
  expect_lt(glance(open_test(study))$value, 0.6)
  expect_no_warning(predict(study, data.frame(t = 1000:1100)))
})

test_that("a time that shows nothing stays if there is no other column", {
  noise <- withr::with_seed(1, data.frame(t = 1:80, y = rnorm(80)))
  for (learner in list(learner_boost(), learner_forest(5))) {
    expect_identical(fit(learner, noise, "y", time_index_variable = "t", seed = 1)$features, "t")
  }
})
