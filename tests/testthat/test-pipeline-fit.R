test_that("tuning picks by inner folds and refits the pick on all rows", {
  model <- fit(learner_ridge(penalty = c(1e5, 1)), mtcars, "mpg", seed = 1)
  expect_identical(model$chosen, "penalty=1")
  expect_identical(predict(model, mtcars), predict(fit(learner_ridge(1), mtcars, "mpg"), mtcars))
  expect_output(print(model), "ridge (penalty=1)", fixed = TRUE)
})

test_that("the winner of a comparison is fitted under the splits' declaration", {
  table <- visits()
  splits <- split_folds(table, "y", group_variable = "person", seed = 1)
  comparison <- cross_validate(list(mine = learner_ridge(c(1, 1e5))), table, splits, seed = 1)
  model <- fit(comparison, table)
  expect_identical(model$declaration$group_variable, "person")
  expect_identical(glance(model)[1:2], data.frame(model = "mine", candidate = "penalty=1"))
  expect_false("person" %in% model$predictors)
})

test_that("the positive class is the second level unless named, and classes keep their order", {
  model <- fit(learner_logistic(), mtcars, "am", "wt")
  flipped <- fit(learner_logistic(), mtcars, "am", "wt", positive = 0)
  expected <- fitted(glm(am ~ wt, binomial, mtcars))
  expect_equal(predict(model, mtcars, "prob")[, "1"], unname(expected), tolerance = 1e-6)
  expect_equal(predict(flipped, mtcars, "prob"), predict(model, mtcars, "prob"))
  expect_identical(predict(flipped, mtcars), predict(model, mtcars))
  expect_equal(tidy(flipped)$estimate, -tidy(model)$estimate)
  expect_identical(augment(flipped, mtcars)$.pred, predict(model, mtcars))
})

test_that("new data of the wrong shape is named", {
  model <- fit(learner_ols(), mtcars, "mpg", c("wt", "hp"))
  expect_error(predict(model, mtcars["wt"]), "`hp`", class = "leakguard_bad_input")
  expect_error(predict(model, transform(mtcars, hp = "x")), "`hp`", class = "leakguard_bad_input")
  expect_error(predict(model, mtcars, type = "prob"), class = "leakguard_bad_input")
  expect_error(predict(model, mtcars, tpye = "prob"), "`tpye`", class = "leakguard_bad_input")
  expect_identical(predict(model, newdata = mtcars), predict(model, mtcars))
})

test_that("numbers are matched to the levels that spell them", {
  table <- data.frame(k = factor(c(0.1, 1e5, 0.1, 1e5)), y = c(1, 5, 1, 5))
  expect_equal(predict(fit(learner_ols(), table, "y"), data.frame(k = c(1e5, 0.1))), c(5, 1))
})

test_that("a seed leaves R's generator alone, and set.seed() governs without one", {
  before <- .Random.seed
  noisy <- learner_custom(function(x, y) runif(1), function(model, x) model + runif(nrow(x)))
  for (learner in list(learner_forest(10), noisy)) predict(
    fit(learner, cars, "dist", seed = 1), cars
  )
  expect_identical(.Random.seed, before)
  unseeded <- function(seed) withr::with_seed(seed, fit(learner_forest(10), cars, "dist")$payload)
  expect_identical(unseeded(1), unseeded(1))
  expect_false(identical(unseeded(1), unseeded(2)))
  for (bad in list(-1, 2.5, NA, 1e18)) {
    expect_error(
      fit(learner_ols(), cars, "dist", seed = bad), "`seed`", class = "leakguard_bad_input"
    )
    expect_error(fit(learner_ols(), cars, "dist", threads = bad), "`threads`")
  }
})

test_that("a damaged or newer payload is an error", {
  model <- fit(learner_ols(), cars, "dist")
  with_payload <- function(payload) predict(`$<-`(model, "payload", payload), cars)
  flipped <- replace(model$payload, 30, !model$payload[30])
  for (payload in list(flipped, model$payload[1:20], raw(), "text")) {
    expect_error(with_payload(payload), "damaged", class = "leakguard_bad_payload")
  }
  expect_error(with_payload(replace(model$payload, 5, as.raw(99))), "newer")
})

test_that("a model does not keep the objects around it", {
  size_with <- function(ballast) {
    force(ballast)
    degree <- 2
    custom <- learner_custom(
      function(x, y) {
        ballast <- cbind(x, y)
        lm(y ~ poly(speed, degree), ballast)
      },
      function(model, x) predict(model, x)
    )
    length(serialize(fit(learner_stack(custom, learner_ridge()), cars, "dist", seed = 1), NULL))
  }
  expect_lt(size_with(seq_len(1e6) + 0.5), 1e5)
})

test_that("predictions of an ordered target can be compared with it", {
  table <- transform(iris, Species = ordered(Species))
  model <- fit(learner_logistic(1), table, "Species")
  expect_gt(mean(predict(model, table) == table$Species), 0.9)
})

test_that("a winner picked with sealed rows in view is refused, though refitted without them", {
  split <- split_holdout(mtcars, "mpg", 0.5, 0.25, seed = 1)
  seal <- seal_test(mtcars, split, tempfile())
  winner <- function(splits) {
    fit(cross_validate(learner_ridge(), mtcars, splits, seed = 1), seal$development[-1, ])
  }
  peeked <- winner(split_folds(mtcars, "mpg", seed = 1))
  expect_error(open_test(seal, peeked), "chosen", class = "leakguard_seal_broken")
  expect_false(open_test(seal, winner(split))$second_look)
})

test_that("a factor with codes past its levels is refused", {
  data <- data.frame(y = 1:4 + 0.5)
  data$k <- structure(c(1L, 2L, 3L, 1L), levels = c("a", "b"), class = "factor")
  expect_error(fit(learner_ols(), data, "y"), "without a level", class = "leakguard_bad_input")
})
