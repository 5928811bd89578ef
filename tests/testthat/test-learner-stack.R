truthful <- data.frame(truth = 1:30 + 0.5, y = 1:30 + 0.5)

test_that("opposite errors get equal weight, and a broken member is named and dropped", {
  stack <- learner_stack(up = offset_learner(1), down = offset_learner(-1), bad = broken_learner())
  expect_warning(model <- fit(stack, truthful, "y", seed = 1), "bad: 100% {broken}", fixed = TRUE)
  expect_equal(model$details$weights, c(up = 0.5, down = 0.5, bad = 0))
  expect_equal(predict(model, truthful), truthful$y)
  expect_output(print(model), "up: weight 0.50")
})

test_that("each member is tuned before it is weighed", {
  stack <- learner_stack(up = offset_learner(c(9, 3)), down = offset_learner(c(-1, -7)))
  members <- tidy(fit(stack, truthful, "y", seed = 1))
  expect_identical(members$chosen, c("offset=3", "offset=-1"))
  expect_equal(members$weight, c(0.25, 0.75))
})

test_that("a member that fails only in the refit is dropped, and the rest are weighed again", {
  late <- learner_custom(function(x, y) if (nrow(x) == 30) stop("too many"), function(m, x) x$truth)
  stack <- learner_stack(late = late, up = offset_learner(1), down = offset_learner(-3))
  expect_warning(model <- fit(stack, truthful, "y", seed = 1), "late: too many")
  expect_equal(model$details$weights, c(late = 0, up = 0.75, down = 0.25))
})

test_that("a member that memorises gets no credit for it", {
  table <- withr::with_seed(1, data.frame(x = runif(200), noise = rnorm(200)))
  table <- data.frame(x = table$x, y = table$x + table$noise)
  nearest <- learner_custom(
    function(x, y) list(x = x$x, y = y),
    function(model, x) model$y[max.col(-abs(outer(x$x, model$x, "-")), "first")]
  )
  model <- fit(learner_stack(nearest = nearest, ols = learner_ols()), table, "y", seed = 1)
  expect_lt(model$details$weights[["nearest"]], 0.25)
})

test_that("a stack of classifiers gives probabilities, and can be cross-validated", {
  stack <- learner_stack(learner_logistic(1), learner_forest(30))
  expect_equal(rowSums(predict(fit(stack, iris, "Species", seed = 1), iris, "prob")), rep(1, 150))
  comparison <- cross_validate(stack, iris, split_folds(iris, "Species", seed = 1), seed = 1)
  expect_gt(comparison$estimate$value[comparison$estimate$metric == "accuracy"], 0.9)
})
