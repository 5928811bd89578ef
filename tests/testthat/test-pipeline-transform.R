prices <- function(n, seed = 1) {
  withr::with_seed(seed, {
    x <- runif(n, 0, 3)
    data.frame(x = x, y = exp(x + rnorm(n, sd = 0.7)))
  })
}

test_that("a linear model gives lm's fit, with Duan's smearing unless the median is wanted", {
  table <- prices(60)
  predicted <- function(...) predict(fit(learner_ols(), table, "y", ...), table)
  of_log <- lm(log(y) ~ x, table)
  median <- unname(exp(fitted(of_log)))
  expect_equal(predicted(target_transform = "log"), median * mean(exp(resid(of_log))))
  expect_equal(predicted(target_transform = "log", metric = "mae"), median)
  of_log1p <- lm(log1p(y) ~ x, table)
  expected <- exp(fitted(of_log1p)) * mean(exp(resid(of_log1p))) - 1
  expect_equal(predicted(target_transform = "log1p"), unname(expected))
  of_root <- lm(sqrt(y) ~ x, table)
  expected <- fitted(of_root)^2 + mean(resid(of_root)^2)
  expect_equal(predicted(target_transform = "sqrt"), unname(expected))
})

test_that("flexible models, R learners and stacks predict the mean, not the median", {
  own <- learner_custom(function(x, y) lm(y ~ x, cbind(x, y = y)), function(m, x) predict(m, x))
  stack <- learner_stack(learner_ols(), learner_forest(20))
  table <- cbind(prices(1500), z = prices(1500, 3)$x)
  fresh <- cbind(prices(500, 2), z = prices(500, 4)$x)
  for (learner in list(learner_forest(50), learner_boost(), own, stack)) {
    model <- fit(learner, table, "y", target_transform = "log", seed = 1)
    expect_equal(mean(predict(model, fresh)), mean(exp(fresh$x + 0.7^2 / 2)), tolerance = 0.1)
  }
})

test_that("scores are in the target's units, and the transform stays with the winner", {
  table <- prices(90)
  splits <- split_folds(table, "y", k = 3, seed = 1)
  found <- cross_validate(learner_ols(), table, splits, target_transform = "log", seed = 1)
  side <- splits[[1L]]
  by_hand <- fit(learner_ols(), table[side$train_idx, ], "y", target_transform = "log")
  expect_equal(
    found$predictions$predicted[seq_along(side$test_idx)], predict(by_hand, table[side$test_idx, ])
  )
  plain <- cross_validate(learner_ols(), table, splits, seed = 1)
  expect_identical(found$estimate$baseline, plain$estimate$baseline)

  study <- guided_model(
    table, "y",
    models = "ols", target_transform = "log", seed = 1, ledger = tempfile()
  )
  loaded <- load_pipeline(save_pipeline(study, tempfile()))
  of_log <- lm(log(y) ~ x, study$development)
  expect_equal(diff(log(predict(loaded, data.frame(x = 1:2)))), coef(of_log)[["x"]])
  expect_identical(predict(loaded, table), predict(study, table))
  expect_output(print(loaded), "log of the target")
})

test_that("a workflow and a learner after a recipe see the transformed target", {
  skip_if_not_installed("workflows")
  skip_if_not_installed("recipes")
  table <- prices(60)
  recipe <- recipes::recipe(y ~ x, table)
  for (learner in list(learner_ols(), parsnip::linear_reg())) {
    model <- fit(pipeline(recipe, learner), table, "y", metric = "mae", target_transform = "log")
    expect_equal(predict(model, table), unname(exp(fitted(lm(log(y) ~ x, table)))))
  }
})

test_that("a target that cannot be transformed is refused with the reason", {
  refused <- function(table, transform, text) {
    expect_error(
      fit(learner_forest(5), table, "y", target_transform = transform), text,
      class = "leakguard_bad_input"
    )
  }
  refused(transform(prices(20), y = y - min(y)), "log", "log1p")
  refused(transform(prices(20), y = -y), "sqrt", "at least 0")
  refused(with_classes(prices(20)), "log", "numeric target")
  refused(prices(20), "exp", "`target_transform`")
})
