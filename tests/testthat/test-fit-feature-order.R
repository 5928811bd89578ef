test_that("coefficients and an R learner's columns follow the predictors' order", {
  table <- data.frame(z = mtcars$wt, k = c("b", "a"), B = mtcars$hp, y = mtcars$mpg)
  model <- fit(learner_ols(), table, "y")
  expect_identical(tidy(model)$term, c("(Intercept)", "z", "k_a", "k_b", "B"))
  expect_equal(coef(model)[c("z", "B")], coef(lm(y ~ ., table))[c("z", "B")])
  expect_identical(coef(fit(learner_ols(), table, "y", c("B", "k", "z")))[5], coef(model)[2])
  given <- prepared_by(prep_one_hot(), train = table)
  expect_named(given$x, c("z", "k_a", "k_b", "B"))
  expect_identical(given$new_x, given$x)
  expect_identical(given$x$z, table$z)
})

test_that("the coefficients of several classes are named by class", {
  model <- fit(learner_logistic(1), iris, "Species")
  expect_identical(
    dimnames(coef(model)), list(c("(Intercept)", names(iris)[1:4]), c("versicolor", "virginica"))
  )
})
