explain <- function(data, target, predictors, ...) {
  coefficient_table(data, declare(data, target, ...), predictors)
}

rows_of <- function(result, model) result$table[result$table$model == model, ]

test_that("Cars93 gives least squares and Huber side by side", {
  skip_if_not_installed("MASS")
  predictors <- c("Horsepower", "Fuel.tank.capacity", "EngineSize", "AirBags")
  result <- explain(MASS::Cars93, "Price", predictors)
  plain <- lm(reformulate(predictors, "Price"), MASS::Cars93)
  ols <- rows_of(result, "ols")
  expect_equal(ols$term, names(coef(plain)))
  expect_equal(ols$estimate, unname(coef(plain)))
  expect_equal(cbind(ols$lower, ols$upper), unname(confint(plain)))
  expect_equal(
    round(rows_of(result, "huber")$estimate, 4),
    c(-1.1604, 0.1103, 0.5377, -0.9022, -1.7059, -4.5975)
  )
  expect_equal(result$weight_summary$downweighted, 22)
  expect_false(result$clustered)
  expect_identical(tidy(result), as.data.frame(result))
  expect_output(print(result), "AirBagsNone +-6.947 .* -4.59")
  expect_equal(predict(result$huber, MASS::Cars93), fitted(result$huber))
})

test_that("a declared group gives the sandwich package's errors", {
  skip_if_not_installed("sandwich")
  skip_if_not_installed("MASS")
  chicks <- transform(as.data.frame(ChickWeight), heavy = weight > 150)
  chicks$Time[c(2, 40)] <- NA
  chicks$batch <- as.integer(chicks$Chick) %% 3
  for (group in c("Chick", "batch")) {
    expect_errors <- function(table, model) {
      covariance <- sandwich::vcovCL(model, cluster = chicks[[group]], type = "HC1")
      expect_equal(table$std_error, unname(sqrt(diag(covariance))), tolerance = 1e-6)
      multiple <- qt(0.975, length(unique(chicks[[group]])) - 1)
      expect_equal(table$upper - table$estimate, multiple * table$std_error)
    }
    result <- explain(chicks, "weight", c("Time", "Diet"), group_variable = group)
    expect_errors(rows_of(result, "ols"), lm(weight ~ Time + Diet, chicks))
    expect_errors(rows_of(result, "huber"), MASS::rlm(weight ~ Time + Diet, chicks))
    expect_errors(
      explain(chicks, "heavy", c("Time", "Diet"), group_variable = group)$table,
      glm(heavy ~ Time + Diet, binomial, chicks, epsilon = 1e-14)
    )
  }
  expect_equal(c(result$n_rows, result$n_incomplete), c(576, 2))
  expect_output(print(result), "cluster-robust, over 3 groups")
})

test_that("classes give logistic coefficients", {
  result <- explain(infert, "case", c("age", "education", "spontaneous"))
  peer <- glm(case ~ age + education + spontaneous, binomial, infert, epsilon = 1e-14)
  expect_equal(result$table$estimate, unname(coef(peer)))
  expect_equal(result$table$lower, unname(confint.default(peer)[, 1]), tolerance = 1e-6)
  expect_null(result$huber)

  skip_if_not_installed("nnet")
  table <- explain(iris, "Species", "Sepal.Width")$table
  peer <- nnet::multinom(Species ~ Sepal.Width, iris, trace = FALSE, reltol = 1e-14, Hess = TRUE)
  expect_equal(setNames(table$std_error, table$term), sqrt(diag(vcov(peer))), tolerance = 1e-4)
})

test_that("separated classes get no intervals", {
  data <- data.frame(x = 1:10, y = rep(0:1, each = 5))
  expect_warning(result <- explain(data, "y", "x"), class = "leakguard_separation")
  expect_true(all(is.na(result$table$lower)))
  expect_output(print(result), "no intervals")
})

test_that("contrasts are treatment ones, and odd columns are coped with", {
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  data <- data.frame(
    `the y` = mtcars$mpg, size = ordered(mtcars$cyl), manual = mtcars$am == 1, same = "a",
    `50%s day` = as.Date("2024-01-01") + mtcars$hp,
    check.names = FALSE
  )
  expect_warning(result <- explain(data, "the y", names(data)[-1]), class = "leakguard_aliased")
  ols <- rows_of(result, "ols")
  expect_equal(ols$term, c("(Intercept)", "size6", "size8", "manualTRUE", "same", "`50%s day`"))
  expect_equal(which(is.na(ols$estimate)), 5)
  expect_equal(rows_of(explain(mtcars, "mpg", character()), "ols")$estimate, mean(mtcars$mpg))
  data$same <- NA
  expect_error(explain(data, "the y", "same"), "`same`", class = "leakguard_bad_input")
})
